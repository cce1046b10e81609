//! Gradle: "What went wrong", and its short form of a failed test.

use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::signs::{Sign, SignRule};
use crate::matchers::{Flow, Matcher, Opened, block, muted, take_if};
use crate::text::{Lookbehind, Place, contains_any, is_blank_or_indented, starts_with_any};

const GRADLE: Tool = Tool::new("gradle", Language::Java, Category::Build);
const JUNIT: Tool = Tool::new("junit", Language::Java, Category::Test);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "java/gradle",
    priority: 128,
    triggers: &["went wrong", "STANDARD_", "xception", "rror", "FAIL"],
    signs: &[SignRule {
        triggers: &["output below."],
        is_match: |line| line.ends_with("see the compiler output below."),
        sign: Sign::Recap,
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    if line == "* What went wrong:" {
        return went_wrong(behind);
    }
    // What a test prints is no failure.
    if line.ends_with(" STANDARD_ERROR") || line.ends_with(" STANDARD_OUT") {
        return muted(|line| take_if(is_blank_or_indented(line)));
    }
    // `--stacktrace` only repeats what went wrong.
    if line == "* Exception is:" {
        return muted(|line| take_if(!starts_with_any(line, &["* ", "BUILD FAILED", "====="])));
    }
    let (cause, place) = short_throwable(line.strip_prefix("    ")?)?;
    let test = behind.previous()?;
    let finding = Finding::of(JUNIT, cause).at(place.location());
    behind.claim(1);
    block(finding.in_test(test.strip_suffix(" FAILED")?), |finding, line| {
        let cause = line.trim_ascii_start().strip_prefix("Caused by: ");
        let Some((cause, _)) = cause.and_then(short_throwable) else { return Flow::End };
        // A cause's place is mostly in a library, and a bare file name cannot tell.
        finding.caused_by(cause);
        Flow::Take
    })
}

/// `java.lang.AssertionError at BasketTest.java:24`.
fn short_throwable(text: &str) -> Option<(Cause, Place<'_>)> {
    let (kind, place) = crate::text::split_once(text, " at ")?;
    Some((super::frame::throwable(kind).filter(|it| it.message.is_empty())?, Place::parse(place)?))
}

fn went_wrong(behind: &Lookbehind) -> Opened {
    let script = behind.previous().and_then(|line| {
        let (_, [file, line]) = regex!(r"'(.+)' line: ([0-9]+)$").captures(&line)?.extract();
        Place::on_line(file, line).location()
    });
    let finding = Finding::new(GRADLE, None, "").at(script).weighing(Weight::Verdict);
    let is_one_of_many =
        behind.lines().take(5).any(|it| it.ends_with(": Task failed with an exception."));
    let mut depth = None;
    block(finding, move |finding, line| {
        if starts_with_any(line, &["* Try:", "* Exception is:", "BUILD FAILED"]) {
            return Flow::End;
        }
        if line.ends_with("see the compiler output below.") {
            // The diagnostics follow, and the recap drops those that were seen.
            finding.root = Cause::default();
            return Flow::End;
        }
        match line.trim_ascii_start().strip_prefix("> ") {
            // Each deeper level is the cause of the one above; a second at one level is a sibling.
            Some(cause) if depth < Some(crate::text::indent(line)) => {
                depth = Some(crate::text::indent(line));
                finding.caused_by(Cause::new(None, cause));
                // Another task's failure does not explain this one, unless it points back itself.
                let points_back = contains_any(
                    cause,
                    &[
                        "Compilation ",
                        "failing tests",
                        "exit value",
                        "work action",
                        "failure occurred",
                    ],
                );
                finding.weight = match (points_back, is_one_of_many) {
                    (true, _) => Weight::Pointer,
                    (false, true) => Weight::Certain,
                    (false, false) => Weight::Verdict,
                };
            }
            Some(sibling) => finding.root.add(sibling),
            None if depth.is_none() || is_blank_or_indented(line) => finding.root.add(line),
            None => return Flow::Pass(2),
        }
        Flow::Take
    })
}
