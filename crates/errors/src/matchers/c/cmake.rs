//! CMake's errors.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, block, take_if};
use crate::text::{Lookbehind, Place, is_blank_or_indented};

const TOOL: Tool = Tool::new("cmake", Language::C, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "c/cmake", priority: 106, triggers: &["CMake Error"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    let rest = line.strip_prefix("CMake Error")?;
    let own = |text: &str| Place::parse(text.split(" (").next()?.trim_end_matches(':'))?.own();
    let finding = Finding::new(TOOL, None, rest.strip_prefix(": ").unwrap_or_default());
    let mut in_call_stack = false;
    block(finding.at(rest.strip_prefix(" at ").and_then(own)), move |finding, line| {
        in_call_stack |= line.starts_with("Call Stack");
        if in_call_stack {
            finding.locate(own(line));
        } else if is_blank_or_indented(line) {
            finding.root.add(line);
        }
        take_if(is_blank_or_indented(line) || line.starts_with("Call Stack"))
    })
}
