//! A regular expression that costs nothing until a text might match it.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::text::contains;

pub(super) struct Pattern {
    /// Every match holds one of these. Compiling costs more than scanning most logs does.
    hints: &'static [&'static str],
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(hints: &'static [&'static str], source: &'static str) -> Self {
        Self { hints, source, compiled: OnceLock::new() }
    }

    /// The last group of each match, or the whole match if it has no group.
    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        if !self.hints.iter().any(|hint| contains(text, hint)) {
            return Vec::new();
        }
        // Patterns over bytes are much smaller, and keep the fast engines usable on Chinese text.
        let compile = || RegexBuilder::new(self.source).unicode(false).build();
        let regex = self.compiled.get_or_init(|| compile().expect("the pattern is a constant"));
        (regex.captures_iter(text.as_bytes()))
            .filter_map(|groups| groups.iter().flatten().last())
            .map(|found| {
                text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end())
            })
            .collect()
    }
}
