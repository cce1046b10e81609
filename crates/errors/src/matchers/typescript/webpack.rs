//! webpack's errors, with those of ts-loader and the type-checking plugin.

use super::{tsc, vite};
use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::Matcher;
use crate::matchers::node::stack::{error_heading, frame};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Flow, Opened, block};
use crate::text::{
    Lookbehind, Place, is_blank_or_indented, is_code_frame, split_once, starts_with_any, strip_any,
};

pub(super) const TOOL: Tool = Tool::new("webpack", Language::TypeScript, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/webpack",
    priority: 118,
    triggers: &["RROR", "rror"],
    signs: &[SignRule {
        triggers: &["piled success"],
        is_match: |line| line.contains("ompiled successfully"),
        sign: Sign::Success(
            Scope::Compilation,
            Speaker::Languages(&[Language::JavaScript, Language::TypeScript]),
        ),
    }],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    // The second spelling is Vue CLI's.
    let rest = strip_any(line, &["ERROR", " error "])?;
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
    let subject = rest.strip_prefix(" in ")?;
    // Flask logs `ERROR in app: message`.
    if subject.contains(": ") {
        return None;
    }
    // A module's name may be followed by its loaders in brackets, then by `line:from-to`.
    let (file, span) = subject.split_once(' ').unwrap_or((subject, ""));
    let mut place = Place::parse_or_file(file.split('?').next()?);
    if let Some((line, columns)) = span.rsplit(' ').next()?.split_once(':') {
        place.line = line.parse().ok();
        place.column = columns.split('-').next()?.parse().ok();
    }
    let location = Some(place).filter(Place::is_source).and_then(Place::location);
    let is_lint = file == "[eslint]";
    let mut blanks = 0;
    let mut in_message = true;
    let mut is_in_importers = false;
    block(Finding::new(TOOL, None, "").at(location), move |finding, line| {
        let text = line.trim_ascii_start();
        blanks = if text.is_empty() { blanks + 1 } else { 0 };
        // The modules that import the file come last.
        is_in_importers |= line.starts_with(" @ ");
        if blanks > 1
            || is_in_importers && !is_blank_or_indented(line)
            || line.starts_with("Found ") && line.ends_with(" ms.")
            || starts_with_any(line, &["ERROR", "WARNING", "webpack ", " error ", " ERROR "])
        {
            return Flow::End;
        }
        if let Some(place) = strip_any(text, &["[tsl] ERROR in ", "ERROR in "]) {
            finding.location = Place::parse_or_file(place).location();
        } else if is_lint {
            read_lint(finding, text);
        } else if finding.root == Cause::default() {
            read_heading(finding, text);
        } else {
            in_message &= !text.is_empty()
                && !starts_with_any(text, &["resolve '", "@ ", "You may need", "File was"]);
            if in_message
                && is_blank_or_indented(line)
                && !is_code_frame(text)
                && frame(text).is_none()
            {
                finding.root.add(text);
            }
        }
        Flow::Take
    })
}

fn read_heading(finding: &mut Finding, text: &str) {
    let text = strip_any(text, &["Module build failed: ", "Syntax Error: "]).unwrap_or(text);
    // The span has a line of its own where there is no module's name to follow.
    if text.starts_with("Module build failed")
        || text.bytes().all(|byte| matches!(byte, b'0'..=b':' | b'-'))
        || Place::parse(text).is_some_and(|it| it.is_source())
        || text.starts_with("./")
    {
        return;
    }
    let coded = split_once(text, ": ")
        .filter(|(code, _)| code.strip_prefix("TS").is_some_and(crate::text::is_number));
    if let Some((code, message)) = coded {
        finding.tool = tsc::TOOL;
        finding.root = Cause::new(Some(code), message);
        return;
    }
    finding.root = error_heading(text).unwrap_or_else(|| Cause::new(None, text));
    if let Some(location) = vite::place_in_message(&finding.root.message) {
        finding.location = Some(location);
    }
}

/// The ESLint plugin lists a file, then `Line 12:7:  message` for each problem in it.
fn read_lint(finding: &mut Finding, text: &str) {
    let Some((numbers, message)) = text.strip_prefix("Line ").and_then(|it| split_once(it, ": "))
    else {
        return finding
            .locate(Some(Place::file(text)).filter(Place::is_source).and_then(Place::own));
    };
    if let Some(location) = finding.location.as_mut().filter(|it| it.line.is_none()) {
        let mut numbers = numbers.split(':').map(|number| number.parse().ok());
        location.line = numbers.next().flatten();
        location.column = numbers.next().flatten();
    }
    finding.root.add(message);
}
