//! Maven: compiler errors as it rewrites them, Surefire's summary, and failed goals.

use super::javac::JAVAC;
use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Flow, Matcher, Opened, block, muted, one_line};
use crate::text::{Lookbehind, Place, contains_any, split_once, starts_with_any, strip_any};

const MAVEN: Tool = Tool::new("maven", Language::Java, Category::Build);
const SUREFIRE: Tool = Tool::new("junit", Language::Java, Category::Test);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "java/maven",
    priority: 129,
    triggers: &["RROR", "FATAL"],
    signs: &[
        SignRule {
            triggers: &["SUCCESS"],
            is_match: |line| line.contains("BUILD SUCCESS"),
            sign: Sign::Success(Scope::Compilation, Speaker::Languages(&[Language::Java])),
        },
        SignRule {
            triggers: &["Errors: 0"],
            is_match: |line| line.contains("Failures: 0, Errors: 0"),
            sign: Sign::Success(Scope::SomeTests, Speaker::Tool("junit")),
        },
        SignRule {
            triggers: &["FAILURE", "pilation failure"],
            is_match: |line| {
                line == "[INFO] BUILD FAILURE"
                    || line.starts_with("[ERROR] Failed to execute")
                        && line.contains("Compilation failure")
            },
            sign: Sign::Recap,
        },
    ],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    let text = strip_any(line, &["[ERROR] ", "[FATAL] "])?;
    if let Some(finding) = compiler_error(text).or_else(|| checkstyle(text)) {
        return block(finding, |finding, line| {
            let detail = line.strip_prefix("[ERROR] ").unwrap_or(line);
            if !detail.starts_with("  ") {
                return Flow::End;
            }
            finding.root.add(detail);
            Flow::Take
        });
    }
    if let Some(finding) = test_summary(text) {
        return one_line(finding);
    }
    if let Some(finding) = model_problem(text.trim_ascii_start()) {
        return one_line(finding);
    }
    if text.starts_with("To see the full stack trace") {
        return muted(|line| super::super::take_if(line.starts_with("[ERROR]")));
    }
    let is_verdict = text.starts_with("Failed to execute goal") || text.ends_with("-> [Help 1]");
    let message = verdict(text);
    if !is_verdict || message.is_empty() {
        return None;
    }
    let finding = Finding::new(MAVEN, None, message).weighing(Weight::Verdict);
    let mut ended = text.ends_with("[Help 1]");
    block(finding, move |finding, line| {
        let Some(text) = line.strip_prefix("[ERROR]") else { return Flow::End };
        if !ended {
            finding.root.add(verdict(text));
        }
        ended |= text.ends_with("[Help 1]");
        Flow::Take
    })
}

/// `/src/A.java:[7,21] cannot find symbol`.
fn compiler_error(text: &str) -> Option<Finding> {
    let (file, rest) = split_once(text, ":[")?;
    let (numbers, message) = rest.split_once("] ")?;
    let (line, column) = numbers.split_once(',').unwrap_or((numbers, ""));
    let place = Place { column: column.parse().ok(), ..Place::on_line(file, line) };
    let message = strip_any(message, &["error: ", "错误: "]).unwrap_or(message);
    (place.line.is_some() && place.is_source())
        .then(|| Finding::new(JAVAC, None, message).at(place.location()))
}

/// `/src/A.java:12:5: Missing a Javadoc comment. [MissingJavadocMethod]`.
fn checkstyle(text: &str) -> Option<Finding> {
    let (said, rule) = text.strip_suffix(']')?.rsplit_once(" [")?;
    let (place, message) = Place::leading(said).filter(|(place, _)| place.is_source())?;
    let tool = Tool { name: "checkstyle", ..JAVAC };
    Some(Finding::new(tool, Some(rule), message).at(place.location()))
}

/// `  SlugTest.lowerCases:10 expected…`, which is all there is when traces go to files.
fn test_summary(text: &str) -> Option<Finding> {
    let summary = regex!(r"^  ([A-Z][A-Za-z0-9_]*)\.([A-Za-z0-9_]+):([0-9]+)[^ ]* (?:» )?(.+)");
    let (_, [class, method, line, message]) = summary.captures(text)?.extract();
    let location = Place::on_line(&format!("{class}.java"), line).location();
    let finding = Finding::new(SUREFIRE, None, message).at(location);
    Some(finding.in_test(&format!("{class}.{method}")).weighing(Weight::Echo))
}

/// A fault in a POM. Maven lists each twice, the second time indented.
fn model_problem(text: &str) -> Option<Finding> {
    let (message, place) = text.contains(" @ ").then(|| text.rsplit_once(" @ "))??;
    let (_, [line, column]) = regex!(r"line ([0-9]+), column ([0-9]+)").captures(place)?.extract();
    let file = regex!(r"[^ ]*pom\.xml").find(text).map_or("pom.xml", |file| file.as_str());
    let place = Place { column: column.parse().ok(), ..Place::on_line(file, line) };
    let tool = Tool { category: Category::Configuration, ..MAVEN };
    Some(Finding::new(tool, None, message).at(place.location()).weighing(Weight::Verdict))
}

/// The reason, without the goal before it and the pointer to help after it.
fn verdict(text: &str) -> &str {
    let text = text.trim_end_matches("-> [Help 1]").trim();
    let is_goal =
        starts_with_any(text, &["Failed to execute goal"]) && contains_any(text, &[" on project "]);
    let reason = split_once(text, " on project ").and_then(|(_, rest)| rest.split_once(':'));
    reason.filter(|(_, reason)| is_goal && !reason.is_empty()).map_or(text, |(_, it)| it.trim())
}
