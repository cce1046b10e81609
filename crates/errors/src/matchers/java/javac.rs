//! The Java and Kotlin compilers.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{Lookbehind, Place, has_extension, indent, is_blank_or_indented, strip_any};

pub(super) const JAVAC: Tool = Tool::new("javac", Language::Java, Category::Compile);
const KOTLINC: Tool = Tool::new("kotlinc", Language::Java, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "java/javac",
    priority: 127,
    triggers: &["error: ", "错误", "e: file", ".kt:", ".kts:"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if let Some(rest) = line.strip_prefix("e: ") {
        let (place, message) = kotlin_place(rest)?;
        return one_line(Finding::new(KOTLINC, None, message).at(place.location()));
    }
    let (place, rest) = Place::leading(line)?;
    let message = strip_any(rest, &["error: ", "错误: ", "错误："])?;
    if !has_extension(place.file, &["java", "kt"]) {
        return None;
    }
    // Gradle quotes diagnostics indented.
    let margin = indent(line);
    let mut under_caret = false;
    block(Finding::new(JAVAC, None, message).at(place.location()), move |finding, line| {
        if !under_caret {
            // The quoted source may look like anything, so it counts only once its caret follows.
            under_caret = line.trim_ascii_start() == "^";
            return if under_caret || is_blank_or_indented(line) {
                Flow::Take
            } else {
                Flow::Pass(1)
            };
        }
        if indent(line) <= margin {
            return Flow::End;
        }
        finding.root.add(line);
        Flow::Take
    })
}

/// `A.kt:14:21 message`, or `A.kt: (14, 21): message` from older compilers.
fn kotlin_place(text: &str) -> Option<(Place<'_>, &str)> {
    if let Some(found) = regex!(r"^(.+\.kts?): \(([0-9]+), ([0-9]+)\): (.+)").captures(text) {
        let (_, [file, line, column, message]) = found.extract();
        return Some((
            Place { column: column.parse().ok(), ..Place::on_line(file, line) },
            message,
        ));
    }
    let (place, message) = text.split_once(' ')?;
    Some((Place::parse(place)?, message))
}
