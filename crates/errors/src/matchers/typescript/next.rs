//! Next.js build errors, from webpack or Turbopack: a path on one line, the message under it.

use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::Matcher;
use crate::matchers::node::stack::frame;
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Flow, Opened, block};
use crate::text::{
    Lookbehind, Place, is_blank_or_indented, is_code_frame, starts_with_any, strip_any,
};

const TOOL: Tool = Tool::new("next", Language::TypeScript, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/next",
    priority: 116,
    triggers: &["not found", "Error:", "Type error", "Syntax error", "file had"],
    signs: &[SignRule {
        triggers: &["✓ Compiled"],
        is_match: |line| line.starts_with("✓ Compiled "),
        sign: Sign::Success(
            Scope::Bundle,
            Speaker::Languages(&[Language::JavaScript, Language::TypeScript]),
        ),
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let starts =
        ["Module not found", "Type error: ", "Error: ", "Syntax error", "Ecmascript file had"];
    if !starts_with_any(line, &starts) && line != "Error:" {
        return None;
    }
    let above = behind.lines().next()?;
    let path = above.trim_start_matches([' ', '⨯']);
    let mut place = Some(Place::parse_or_file(path))
        .filter(|place| place.is_source() && !place.file.contains(' '))?;
    if !path.starts_with("./") && !line.starts_with("Type error") {
        return None;
    }
    behind.claim(1);
    let message = strip_any(line, &["Type error: ", "Error:"]).unwrap_or(line);
    let mut message = message.trim_ascii_start().trim_start_matches("x ").trim_start_matches("× ");
    // A stylesheet's error comes once more, with its position at the end of the message.
    if let Some((said, at)) = message.rfind(" (").map(|at| message.split_at(at))
        && let Some(at) = Place::parse(at).filter(|at| place.line.is_none() && at.column.is_some())
    {
        message = said;
        place = Place { file: place.file, ..at };
    }
    let category = if line.starts_with("Type error") { Category::Compile } else { Category::Build };
    let mut finding = Finding::new(Tool { category, ..TOOL }, None, message).at(place.location());
    if path == above && is_among_warnings(behind) {
        finding.weight = Weight::Suspect;
    }
    let mut quoted = false;
    let mut explained = false;
    block(finding, move |finding, line| {
        let text = line.trim_ascii_start();
        if let Some(place) = strip_any(text, &[",-[", "╭─["]).and_then(|it| it.strip_suffix(']'))
        {
            finding.location =
                Place::parse(place).and_then(Place::location).or(finding.location.take());
            quoted = true;
        } else if is_code_frame(text) || text.starts_with([':', '`']) || frame(text).is_some() {
            quoted = true;
        } else if starts_with_any(text, &["./", "⨯", "> Build", "Error: "]) {
            return Flow::End;
        } else if text.is_empty() {
            return Flow::Pass(6);
        } else if !quoted && is_blank_or_indented(line) {
            finding.root.add(text.trim_start_matches("x "));
        } else if quoted && !explained && is_generic(&finding.root.message) {
            // Turbopack gives the particular reason under the quoted source.
            explained = true;
            finding.root = Cause::new(None, &format!("{text}\n{}", finding.root.message));
        } else {
            return Flow::Pass(6);
        }
        Flow::Take
    })
}

/// Warnings look just like errors, but for the heading of their list.
fn is_among_warnings(behind: &Lookbehind) -> bool {
    const WARNED: &str = "Compiled with warnings";
    let is_heading = |line: &str| line.contains("ompile") || line.contains("Build error");
    behind.mentions("warnings")
        && behind.lines().find(|line| is_heading(line)).is_some_and(|it| it.contains(WARNED))
}

fn is_generic(message: &str) -> bool {
    starts_with_any(message, &["Parsing ecmascript", "Ecmascript file had", "Parsing CSS"])
}
