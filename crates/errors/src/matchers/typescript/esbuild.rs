//! esbuild's errors, as it logs them and as its API words them.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, block, one_line, take_if};
use crate::text::{Lookbehind, Place, is_blank_or_indented, is_number, split_once, strip_any};

const TOOL: Tool = Tool::new("esbuild", Language::TypeScript, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "typescript/esbuild", priority: 119, triggers: &["RROR"], signs: &[], open };

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let Some(message) = logged(line) else {
        // The API logs an error and then throws it.
        let finding = thrown(line)?;
        let was_logged =
            behind.lines().take(100).any(|it| logged(&it) == Some(&finding.root.message));
        return if was_logged { None } else { one_line(finding) };
    };
    // Angular reports its compiler's diagnostics through esbuild.
    let coded = split_once(message, ": ")
        .filter(|(code, _)| strip_any(code, &["TS", "NG"]).is_some_and(is_number));
    let finding = match coded {
        Some((code, message)) => Finding::new(TOOL, Some(code), message),
        None => Finding::new(TOOL, None, message),
    };
    block(finding, |finding, line| {
        finding.locate(line.strip_suffix(':').and_then(Place::parse).and_then(Place::location));
        take_if(is_blank_or_indented(line))
    })
}

fn logged(line: &str) -> Option<&str> {
    strip_any(line, &["✘ [ERROR] ", "X [ERROR] "])
}

/// `src/a.ts:3:2: ERROR: message`.
pub(super) fn thrown(line: &str) -> Option<Finding> {
    let (place, message) = split_once(line, ": ERROR: ")?;
    let place = Place::parse(place).filter(Place::is_source)?;
    Some(Finding::new(TOOL, None, message).at(place.location()))
}
