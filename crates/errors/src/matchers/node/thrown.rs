//! A thrown value that is no error, and so has no stack: only the quoted source and the value.

use super::trace::NODE;
use crate::finding::Finding;
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{Lookbehind, Place, is_blank_or_indented};

const MAX_OBJECT_BYTES: usize = 4096;

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/thrown",
    priority: 123,
    triggers: &["uncaught", "throw {"],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    if line.starts_with("(Use `node --trace-uncaught") {
        let above: Vec<_> = behind.lines().take(4).collect();
        let [value, _, _, place] = &above[..] else { return None };
        behind.claim(4);
        return one_line(Finding::new(NODE, None, value).at(Place::parse(place)?.own()));
    }
    let above = line.trim_ascii_start().starts_with("throw {").then(|| behind.previous())??;
    let location = Place::parse(&above).filter(Place::is_source)?.own();
    behind.claim(1);
    let mut object = String::new();
    block(Finding::new(NODE, None, "").at(location), move |finding, line| {
        let text = line.trim_ascii_start();
        if object.is_empty() && !text.starts_with('{') {
            return if text.is_empty() || text.starts_with('^') { Flow::Take } else { Flow::End };
        }
        object.extend([text, " "]);
        if is_blank_or_indented(line) && object.len() < MAX_OBJECT_BYTES || line == "{" {
            return Flow::Take;
        }
        finding.root.add(&object);
        Flow::Last
    })
}
