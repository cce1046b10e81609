//! The TypeScript compiler's diagnostics, plain or pretty.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, contains, is_blank_or_indented, split_once, strip_any};

pub(super) const TOOL: Tool = Tool::new("tsc", Language::TypeScript, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/tsc",
    priority: 120,
    triggers: &["error TS"],
    signs: &[
        SignRule {
            triggers: &["Watching for"],
            is_match: |line| line.contains("Found 0 errors. Watching"),
            sign: Sign::Success(Scope::Compilation, Speaker::Tool("tsc")),
        },
        SignRule {
            triggers: &["Watching for"],
            is_match: |line| line.contains(". Watching for file changes"),
            sign: Sign::FailedRound,
        },
    ],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    let (before, rest) = split_once(line, "error TS")?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let message = rest[digits..].strip_prefix(": ").filter(|_| digits > 0)?;
    let place = before.trim_end_matches([' ', '-', ':']).trim_ascii_start();
    // Angular and Maven put a word before the place.
    let place = strip_any(place, &["Error: ", "[INFO] ", "[ERROR] "]).unwrap_or(place);
    let location = match place {
        "" => None,
        // ts-node prints the diagnostics once more, as a quoted property.
        _ if place.starts_with(['"', '\'', '`']) || contains(place, "Text: ") => return None,
        _ => Place::parse(place)?.location(),
    };
    let is_pretty = before.ends_with(" - ");
    let mut in_message = true;
    let code = &line[before.len() + "error ".len()..][.."TS".len() + digits];
    let finding = Finding::new(TOOL, Some(code), message).at(location);
    block(finding, move |finding, line| {
        in_message &= !line.is_empty();
        let quotes = line.starts_with(|c: char| c.is_ascii_digit()) && !line.contains(" - ");
        if !(is_blank_or_indented(line) || quotes)
            || contains(line, "error TS")
            || !in_message && !is_pretty
        {
            return Flow::End;
        }
        if in_message {
            finding.root.add(line);
        }
        Flow::Take
    })
}
