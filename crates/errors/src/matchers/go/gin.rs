//! The panics that Gin recovers from, which it prints in a form of its own.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, contains_any, split_once};

const TOOL: Tool = Tool::new("gin", Language::Go, Category::Runtime);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "go/gin", priority: 113, triggers: &["panic"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    if !line.ends_with("panic recovered:") {
        return None;
    }
    // The request comes first, so the message is known only once a frame follows it.
    let mut previous = String::new();
    let mut framed = false;
    block(Finding::new(TOOL, Some("panic"), ""), move |finding, line| {
        if let Some(place) = split_once(line, " (0x").and_then(|(place, _)| Place::parse(place)) {
            if !std::mem::replace(&mut framed, true) {
                finding.root.add(&previous);
            }
            if !contains_any(place.file, &["/src/runtime/", "/src/net/", "/usr/local/go/"]) {
                finding.locate(place.own());
            }
        } else if !framed {
            line.clone_into(&mut previous);
            return Flow::Pass(60);
        } else if !line.starts_with('\t') {
            return Flow::End;
        }
        Flow::Take
    })
}
