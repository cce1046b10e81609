//! Valgrind's Memcheck.

use crate::card::{Category, Language, Location};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, contains_any, is_number, split_once, starts_with_any};

const TOOL: Tool = Tool::new("valgrind", Language::C, Category::Memory);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "c/valgrind", priority: 109, triggers: &["\tat ", "  at "], signs: &[], open };

/// Opens at a first frame, if the line above names a fault and not, say, a block's origin.
fn open(line: &str, behind: &Lookbehind) -> Opened {
    let call = said(line)?.strip_prefix("at 0x")?;
    let above = behind.lines().next()?;
    let heading = said(&above)?;
    let faults = ["Invalid ", "Mismatched ", "Conditional ", "Use of ", "Syscall ", "Source and "];
    if !starts_with_any(heading, &faults) && !heading.contains("definitely lost") {
        return None;
    }
    behind.claim(1);
    block(Finding::new(TOOL, None, heading).at(place(call)), |finding, line| {
        let Some(call) = said(line).and_then(|text| text.strip_prefix("by 0x")) else {
            return Flow::End;
        };
        finding.locate(place(call));
        Flow::Take
    })
}

/// What follows `==123==`.
fn said(line: &str) -> Option<&str> {
    let (pid, text) = split_once(line.strip_prefix("==")?, "==")?;
    is_number(pid).then(|| text.trim_ascii_start())
}

/// `109163: main (a.c:4)`.
fn place(call: &str) -> Option<Location> {
    let place = Place::parse(call.strip_suffix(')')?.rsplit_once('(')?.1)?;
    let is_runtime = contains_any(call, &["(vg_replace_", ": _IO_", ": __", "printf ("]);
    if is_runtime { None } else { place.own() }
}
