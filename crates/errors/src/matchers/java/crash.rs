//! The banner of a JVM that crashed.

use super::trace::JAVA;
use crate::finding::Finding;
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, split_once, starts_with_any};

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "java/crash", priority: 130, triggers: &["A fatal error"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    if !line.starts_with("# A fatal error has been detected by the Java") {
        return None;
    }
    block(Finding::new(JAVA, None, ""), |finding, line| {
        let Some(text) = line.strip_prefix('#').map(str::trim_ascii) else { return Flow::End };
        // The signal comes first, and later the frame that it hit.
        if finding.root.message.is_empty() || starts_with_any(text, &["C  ", "V  ", "J ", "j  "]) {
            finding.root.add(split_once(text, " at pc=").map_or(text, |(signal, _)| signal));
        }
        Flow::Take
    })
}
