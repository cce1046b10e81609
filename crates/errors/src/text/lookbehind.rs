//! Lets a parser read backwards from the line that woke it.
//!
//! Most lines are skipped unread, and a trace's heading often has no word that gives it away. So
//! the lines before are only cleaned when a parser asks for them.

use std::borrow::Cow;
use std::cell::Cell;

use super::input::{END_BYTES, HISTORY_BYTES};
use super::{Line, Names, RawLine};

/// The most lines kept of those that carriage returns overwrote within one raw line.
const MAX_OVERWRITTEN: usize = 64;

pub(crate) struct Lookbehind<'a> {
    raw: &'a str,
    /// How many bytes at the end of `raw` are seen.
    reach: usize,
    /// The lines between `raw` and the current one, which carriage returns overwrote.
    overwritten: &'a [String],
    names: Names<'a>,
    claimed: Cell<usize>,
}

/// The lines of a [`Lookbehind`], each with how many line feeds back it is.
pub(crate) struct NumberedLines<'a> {
    raw: &'a str,
    /// No line is read that starts before this.
    first_start: usize,
    names: Names<'a>,
    /// The lines that are left of the last raw line.
    waiting: Vec<String>,
    distance: u64,
}

impl<'a> NumberedLines<'a> {
    fn next_with_prefixes(&mut self) -> Option<Cow<'a, str>> {
        if self.waiting.is_empty() {
            let raw = RawLine::last_of(self.raw.strip_suffix('\n')?);
            let start = Some(self.raw.len() - raw.size()).filter(|&it| it >= self.first_start)?;
            self.raw = &self.raw[..start];
            self.distance += 1;
            if let Some(line) = raw.as_plain() {
                return Some(Cow::Borrowed(line));
            }
            raw.for_each(|line| self.waiting.push(line.into_owned()));
        }
        self.waiting.pop().map(Cow::Owned)
    }
}

impl<'a> Iterator for NumberedLines<'a> {
    type Item = (u64, Cow<'a, str>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut whole = self.next_with_prefixes()?;
            let line = Line::split(&whole);
            if line.is_from(self.names) && !line.is_shell_noise() {
                let prefix = whole.len() - line.text.len();
                match &mut whole {
                    Cow::Borrowed(whole) => *whole = &whole[prefix..],
                    Cow::Owned(whole) => drop(whole.drain(..prefix)),
                }
                return Some((self.distance, whole));
            }
        }
    }
}

impl<'a> Lookbehind<'a> {
    /// `raw` is whole lines. Only those from `names` are seen.
    pub(crate) fn new(raw: &'a str, overwritten: &'a [String], names: Names<'a>) -> Self {
        let overwritten = &overwritten[overwritten.len().saturating_sub(MAX_OVERWRITTEN)..];
        Self { raw, reach: HISTORY_BYTES, overwritten, names, claimed: Cell::new(0) }
    }

    /// Looks back from the end of the output, further than a matcher may.
    pub(crate) fn from_end(raw: &'a str) -> Self {
        Self { reach: END_BYTES, ..Self::new(raw, &[], ["", ""]) }
    }

    /// The earlier lines without their prefixes, nearest first.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.numbered_lines().map(|(_, line)| line)
    }

    pub(crate) fn numbered_lines(&self) -> NumberedLines<'a> {
        NumberedLines {
            raw: self.raw,
            first_start: (self.raw.len() + 1).saturating_sub(self.reach),
            names: self.names,
            waiting: self.overwritten.to_vec(),
            distance: 0,
        }
    }

    /// Whether any earlier line has `word`. This is far cheaper than reading them all.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        let recent = &self.raw.as_bytes()[self.raw.len().saturating_sub(self.reach)..];
        memchr::memmem::find(recent, word.as_bytes()).is_some()
            || self.overwritten.iter().any(|line| line.contains(word))
    }

    /// The nearest line that is not blank.
    pub(crate) fn previous(&self) -> Option<Cow<'a, str>> {
        self.lines().take(3).find(|line| !line.is_empty())
    }

    /// Says that the nearest `lines` belong to the block being opened, and so to its context.
    pub(crate) fn claim(&self, lines: usize) {
        self.claimed.set(lines);
    }

    pub(crate) fn claimed(&self) -> Vec<Cow<'a, str>> {
        let mut lines: Vec<_> = self.lines().take(self.claimed.get()).collect();
        lines.reverse();
        lines
    }
}
