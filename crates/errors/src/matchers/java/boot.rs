//! Spring Boot's failure banner.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, is_log_entry};

const TOOL: Tool = Tool::new("spring-boot", Language::Java, Category::Configuration);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "java/boot", priority: 131, triggers: &["FAIL"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    if line.trim_ascii_start() != "APPLICATION FAILED TO START" {
        return None;
    }
    let mut at_action = false;
    block(Finding::new(TOOL, None, ""), move |finding, line| match line.trim_ascii_start() {
        "" | "Description:" => Flow::Take,
        "Action:" => {
            at_action = true;
            Flow::Take
        }
        _ if at_action => Flow::Last,
        text if is_log_entry(text) || text.starts_with("> Task") => Flow::End,
        text => {
            if text.contains(char::is_alphabetic) {
                finding.root.add(text);
            }
            Flow::Take
        }
    })
}
