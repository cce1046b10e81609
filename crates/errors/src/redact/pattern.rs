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

/// A text to be searched by many patterns.
pub(super) struct Searched<'a> {
    pub(super) text: &'a str,
    /// Most hints are ruled out by a byte that the text lacks.
    has_byte: [bool; 256],
}

impl<'a> Searched<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut has_byte = [false; 256];
        text.bytes().for_each(|byte| has_byte[usize::from(byte)] = true);
        Self { text, has_byte }
    }

    fn contains(&self, hint: &str) -> bool {
        hint.bytes().all(|byte| self.has_byte[usize::from(byte)]) && contains(self.text, hint)
    }
}

impl Pattern {
    pub(super) const fn new(hints: &'static [&'static str], source: &'static str) -> Self {
        Self { hints, source, compiled: OnceLock::new() }
    }

    /// The last group of each match, or the whole match if it has no group.
    pub(super) fn find(&self, searched: &Searched) -> Vec<Range<usize>> {
        if !self.hints.iter().any(|hint| searched.contains(hint)) {
            return Vec::new();
        }
        let text = searched.text;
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
