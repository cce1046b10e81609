//! The interpreter's own crashes, as `faulthandler` prints them.

use super::traceback::PYTHON;
use crate::finding::Finding;
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, split_once, starts_with_any};

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "python/fatal", priority: 138, triggers: &["Fatal Python"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    let (_, message) = split_once(line, "Fatal Python error: ")?;
    let mut in_current = false;
    block(Finding::new(PYTHON, None, message), move |finding, line| {
        if starts_with_any(line, &["Current thread ", "Thread 0x", "Stack (most"]) {
            in_current = !line.starts_with("Thread");
        } else if let Some(frame) = line.strip_prefix("  File \"") {
            // The innermost frame comes first.
            let place = split_once(frame, "\", line ").filter(|_| in_current);
            finding.locate(
                place.and_then(|(file, rest)| Place::on_line(file, rest.split(' ').next()?).own()),
            );
        } else {
            return Flow::Pass(2);
        }
        Flow::Take
    })
}
