//! GoogleTest's failures.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place};

const TOOL: Tool = Tool::new("gtest", Language::C, Category::Test);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "c/gtest", priority: 104, triggers: &["Failure"], signs: &[], open };

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let place = line.strip_suffix(": Failure")?;
    let location = match place {
        "unknown file" => None,
        _ => Place::parse(place).filter(Place::is_source)?.own(),
    };
    let mut finding = Finding::new(TOOL, None, "").at(location);
    let running = |line: &str| Some(line.strip_prefix("[ RUN      ] ")?.to_owned());
    finding.test = behind.lines().take(40).find_map(|line| running(&line));
    block(finding, |finding, line| {
        if line.is_empty() || line.starts_with("[ ") || line.ends_with(": Failure") {
            return Flow::End;
        }
        finding.root.add(line);
        Flow::Take
    })
}
