//! Lets a parser read backwards from the line that woke it.
//!
//! Most lines are skipped unread, and a trace's heading often has no word that gives it away. So
//! the lines before are only cleaned when a parser asks for them.

use std::borrow::Cow;
use std::cell::Cell;

use super::input::{END_BYTES, HISTORY_BYTES};
use super::{Line, Names, RawLine, RecentLines, contains};

pub(crate) struct Lookbehind<'a> {
    raw: &'a str,
    /// How many bytes at the end of `raw` are seen.
    reach: usize,
    recent: Option<&'a RecentLines>,
    names: Names<'a>,
    claimed: Cell<usize>,
}

/// The lines of a [`Lookbehind`], each with how many line feeds back it is.
pub(crate) struct NumberedLines<'a> {
    raw: &'a str,
    /// Where in `raw` the line starts that was given last.
    start: usize,
    /// No line is read that starts before this.
    first_start: usize,
    recent: Option<&'a RecentLines>,
    recent_taken: usize,
    names: Names<'a>,
    /// The lines that are left of the last raw line.
    waiting: Vec<String>,
    distance: u64,
}

impl<'a> NumberedLines<'a> {
    /// Moves to the start of the raw line before, if that is within reach.
    fn step_back(&mut self, size: usize) -> Option<()> {
        self.start = self.start.checked_sub(size).filter(|&it| it >= self.first_start)?;
        self.distance += 1;
        Some(())
    }

    /// The next of the lines that were skipped, or are not recent.
    fn read_raw(&mut self) -> Option<Cow<'a, str>> {
        if self.waiting.is_empty() {
            let raw = RawLine::last_of(self.raw[..self.start].strip_suffix('\n')?);
            self.step_back(raw.size())?;
            if let Some(line) = raw.as_plain() {
                return Some(Cow::Borrowed(line));
            }
            raw.for_each(|line| self.waiting.push(line.into_owned()));
        }
        self.waiting.pop().map(Cow::Owned)
    }

    /// `whole` without its prefixes, if it is wanted.
    fn text_of(&self, mut whole: Cow<'a, str>) -> Option<Cow<'a, str>> {
        if !self.names[0].is_empty() && !contains(&whole, self.names[0]) {
            return None;
        }
        let line = Line::split(&whole);
        let is_wanted = is_from(line.names, self.names) && !line.is_shell_noise();
        let prefix = is_wanted.then(|| whole.len() - line.text.len())?;
        match &mut whole {
            Cow::Borrowed(whole) => *whole = &whole[prefix..],
            Cow::Owned(whole) => drop(whole.drain(..prefix)),
        }
        Some(whole)
    }
}

/// Whether `wanted` are a line's `names`, or the first of them.
fn is_from(names: [impl AsRef<str>; 2], wanted: Names) -> bool {
    names.iter().zip(wanted).all(|(name, wanted)| wanted.is_empty() || name.as_ref() == wanted)
}

impl<'a> Iterator for NumberedLines<'a> {
    type Item = (u64, Cow<'a, str>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let kept = self.recent.and_then(|recent| recent.get(self.recent_taken));
            let text = match kept.filter(|_| self.waiting.is_empty()) {
                Some((distance, line)) if distance <= self.distance + 1 => {
                    if distance > self.distance {
                        self.step_back(line.raw_size)?;
                    }
                    self.recent_taken += 1;
                    let is_wanted = is_from(line.names.each_ref(), self.names);
                    is_wanted.then(|| Cow::from(line.text(&self.raw[self.start..])))
                }
                _ => {
                    let whole = self.read_raw()?;
                    self.text_of(whole)
                }
            };
            if let Some(text) = text {
                return Some((self.distance, text));
            }
        }
    }
}

impl<'a> Lookbehind<'a> {
    /// `raw` is whole lines.
    pub(crate) fn new(raw: &'a str) -> Self {
        Self { raw, reach: HISTORY_BYTES, recent: None, names: ["", ""], claimed: Cell::new(0) }
    }

    /// Sees only the lines from `names`. `recent` has those that were read of `raw`, and any that
    /// the current line has overwritten.
    pub(crate) fn of_service(raw: &'a str, recent: &'a RecentLines, names: Names<'a>) -> Self {
        Self { recent: Some(recent), names, ..Self::new(raw) }
    }

    /// Looks back from the end of the output, further than a matcher may.
    pub(crate) fn from_end(raw: &'a str) -> Self {
        Self { reach: END_BYTES, ..Self::new(raw) }
    }

    /// The earlier lines without their prefixes, nearest first.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.numbered_lines().map(|(_, line)| line)
    }

    pub(crate) fn numbered_lines(&self) -> NumberedLines<'a> {
        NumberedLines {
            raw: self.raw,
            start: self.raw.len(),
            first_start: (self.raw.len() + 1).saturating_sub(self.reach),
            names: self.names,
            recent: self.recent,
            recent_taken: 0,
            waiting: Vec::new(),
            distance: 0,
        }
    }

    /// Whether any earlier line has `word`. This is far cheaper than reading them all.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        let seen = &self.raw.as_bytes()[self.raw.len().saturating_sub(self.reach)..];
        let kept = (0..).map_while(|later| self.recent?.get(later));
        let mut overwritten = kept.take_while(|&(distance, _)| distance == 0);
        memchr::memmem::find(seen, word.as_bytes()).is_some()
            || overwritten.any(|(_, line)| line.text("").contains(word))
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

#[test]
fn recent_lines_change_nothing_that_is_seen() {
    let random = &mut fastrand::Rng::with_seed(1);
    let lines =
        ["", "plain", "web-1 | named", "\x1b[1mweb-1 | bold", "At line:1", "a\rb\rweb-1 | c"];
    let mut raw = String::new();
    let mut recent = RecentLines::default();
    for number in 0..2000 {
        let start = raw.len();
        raw += &format!("{}{}\n", lines[random.usize(..lines.len())], "!".repeat(number % 30));
        let raw_line = RawLine::first_of(&raw[start..]);
        let is_skipped = random.u8(..4) == 0;
        raw_line.for_each(|whole| {
            let line = Line::split(&whole);
            let range = whole.len() - line.text.len()..whole.len();
            if !is_skipped && !line.is_shell_noise() {
                recent.keep(line, raw_line.as_plain().map(|_| range), raw_line.size());
            }
        });
        recent.advance(1);
        for names in [["", ""], ["web-1", ""]].into_iter().filter(|_| number % 20 == 0) {
            let with = Lookbehind::of_service(&raw, &recent, names).numbered_lines();
            let without = Lookbehind { names, ..Lookbehind::new(&raw) }.numbered_lines();
            assert!(with.eq(without), "after line {number}");
        }
    }
}
