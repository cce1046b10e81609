//! Lets a parser read backwards from the line that woke it.
//!
//! Most lines are skipped unread, and a trace's heading often has no word that gives it away. So
//! the lines before are only cleaned when a parser asks for them.

use std::cell::Cell;

use super::input::{END_BYTES, HISTORY_BYTES};
use super::{Input, Line, Names, decode, lines_of};

/// The most lines kept of those that carriage returns overwrote within one raw line.
const MAX_OVERWRITTEN: usize = 64;

pub(crate) struct Lookbehind<'a> {
    raw: &'a [u8],
    /// The lines between `raw` and the current one, which carriage returns overwrote.
    overwritten: &'a [String],
    names: Names<'a>,
    claimed: Cell<usize>,
}

impl<'a> Lookbehind<'a> {
    /// `raw` is whole lines. Only those from `names` are seen.
    pub(crate) fn new(raw: &'a [u8], overwritten: &'a [String], names: Names<'a>) -> Self {
        Self { raw: Input::history(raw, HISTORY_BYTES), overwritten, names, claimed: Cell::new(0) }
    }

    /// Looks back from the end of the output, further than a matcher may.
    pub(crate) fn from_end(raw: &'a [u8]) -> Self {
        Self { raw: Input::history(raw, END_BYTES), ..Self::new(&[], &[], ["", ""]) }
    }

    /// The earlier lines without their prefixes, nearest first.
    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        self.numbered_lines().map(|(_, line)| line)
    }

    /// Each with how many line feeds back it is.
    pub(crate) fn numbered_lines(&self) -> impl Iterator<Item = (u64, String)> {
        let mut raw = self.raw;
        let mut distance = 0;
        let mut waiting =
            self.overwritten[self.overwritten.len().saturating_sub(MAX_OVERWRITTEN)..].to_vec();
        let whole_lines = std::iter::from_fn(move || {
            if waiting.is_empty() {
                let (_, rest) = raw.split_last()?;
                let start = memchr::memrchr(b'\n', rest).map_or(0, |end| end + 1);
                lines_of(decode(&rest[start..]), |line| waiting.push(line.into_owned()));
                raw = &rest[..start];
                distance += 1;
            }
            waiting.pop().map(|line| (distance, line))
        });
        whole_lines.filter_map(|(distance, mut whole)| {
            let line = Line::split(&whole);
            let wanted = line.is_from(self.names);
            let prefix =
                (wanted && !line.is_shell_noise()).then(|| whole.len() - line.text.len())?;
            whole.drain(..prefix);
            Some((distance, whole))
        })
    }

    /// Whether any earlier line has `word`. This is far cheaper than reading them.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        memchr::memmem::find(self.raw, word.as_bytes()).is_some()
            || self.overwritten.iter().rev().take(MAX_OVERWRITTEN).any(|line| line.contains(word))
    }

    /// The nearest line that is not blank.
    pub(crate) fn previous(&self) -> Option<String> {
        self.lines().take(3).find(|line| !line.is_empty())
    }

    /// Says that the nearest `lines` belong to the block being opened, and so to its context.
    pub(crate) fn claim(&self, lines: usize) {
        self.claimed.set(lines);
    }

    pub(crate) fn claimed(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.lines().take(self.claimed.get()).collect();
        lines.reverse();
        lines
    }
}
