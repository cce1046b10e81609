//! An example that fails under `python -m doctest`.

use super::traceback;
use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, is_blank_or_indented};

const TOOL: Tool = Tool::new("doctest", Language::Python, Category::Test);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/doctest",
    priority: 135,
    triggers: &["Failed example"],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let above = (line == "Failed example:").then(|| behind.previous())??;
    let (place, test) = above.rsplit_once(", in ")?;
    let finding = Finding::new(TOOL, None, "").at(traceback::frame(place)?.own());
    behind.claim(1);
    block(finding.in_test(test), |finding, line| {
        if line == "Exception raised:" {
            // The traceback that follows says more.
            finding.root.message.clear();
            return Flow::Last;
        }
        if !is_blank_or_indented(line) && !line.starts_with("Expected") && !line.starts_with("Got")
        {
            return Flow::End;
        }
        finding.root.add(line);
        Flow::Take
    })
}
