//! What a parser reports: one occurrence of a fault, not yet redacted or counted.

use crate::card::{Category, Cause, Language, Location};
use crate::text::{clip, find_byte};

const MAX_MESSAGE_LINES: usize = 8;
/// More than a card shows, so that redaction sees the whole of a secret at the card's edge.
const MAX_MESSAGE_BYTES: usize = 4096;
const MAX_CHAIN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) language: Language,
    pub(crate) category: Category,
}

impl Tool {
    pub(crate) const fn new(name: &'static str, language: Language, category: Category) -> Self {
        Self { name, language, category }
    }
}

/// How far a finding deserves a card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weight {
    Certain,
    /// A short repeat of a test's failure: counts only if that test was not reported in full.
    Echo,
    /// A test's set-up failed: counts only if no fault in the configuration has said why.
    Setup,
    /// A build tool's verdict: counts only if nothing before it explained the failure.
    Verdict,
    /// A verdict that only points back, as "exit value 1" does: counts only if no line of the
    /// output calls itself an error.
    Pointer,
    /// A bare line logged at error level: counts only if nothing better turns up.
    Logged,
    /// Normally harmless, such as a warning's trace: counts only if the command then fails
    /// with nothing better.
    Suspect,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) tool: Tool,
    pub(crate) root: Cause,
    pub(crate) wrappers: Vec<Cause>,
    pub(crate) wrappers_omitted: u64,
    /// Errors of the same group that there was no room for. Only one member carries the count.
    pub(crate) members_omitted: u64,
    pub(crate) location: Option<Location>,
    pub(crate) test: Option<String>,
    pub(crate) weight: Weight,
}

impl Finding {
    #[inline]
    pub(crate) fn new(tool: Tool, kind: Option<&str>, message: &str) -> Self {
        Self::of(tool, Cause::new(kind, message))
    }

    pub(crate) fn of(tool: Tool, root: Cause) -> Self {
        Self {
            tool,
            root,
            wrappers: Vec::new(),
            wrappers_omitted: 0,
            members_omitted: 0,
            location: None,
            test: None,
            weight: Weight::Certain,
        }
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    pub(crate) fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub(crate) fn in_test(self, test: &str) -> Self {
        Self { test: Some(test.trim().to_owned()), ..self }
    }

    /// Sets the location unless an earlier one is known.
    pub(crate) fn locate(&mut self, location: Option<Location>) {
        if self.location.is_none() {
            self.location = location;
        }
    }

    /// Makes `cause` the root. The location stays, as the nearest wrapper's.
    pub(crate) fn caused_by(&mut self, cause: Cause) {
        if self.wrappers.len() == MAX_CHAIN {
            self.wrappers.remove(MAX_CHAIN / 2);
            self.wrappers_omitted += 1;
        }
        self.wrappers.push(std::mem::replace(&mut self.root, cause));
    }

    /// Puts `outer` around this finding, whose own location has priority.
    pub(crate) fn wrap_in(&mut self, outer: &Self) {
        let added = outer.wrappers.iter().chain([&outer.root]);
        let room = MAX_CHAIN - self.wrappers.len();
        self.wrappers.splice(0..0, added.take(room).cloned());
        self.wrappers_omitted +=
            outer.wrappers_omitted + (outer.wrappers.len() + 1).saturating_sub(room) as u64;
        self.locate(outer.location.clone());
    }
}

/// Notes on a group's last kept member that `omitted` others followed.
pub(crate) fn omit_members(kept: &mut [Finding], omitted: usize) {
    if let Some(last) = kept.last_mut() {
        last.members_omitted += omitted as u64;
    }
}

impl Cause {
    pub(crate) fn new(kind: Option<&str>, message: &str) -> Self {
        let (first, rest) = message.split_at(find_byte(message, b'\n').unwrap_or(message.len()));
        let message = clip(first.trim_ascii(), MAX_MESSAGE_BYTES).to_owned();
        let mut cause = Self { kind: kind.map(String::from), message, ..Self::default() };
        if !rest.is_empty() {
            rest.lines().for_each(|line| cause.add(line));
        }
        cause
    }

    /// Adds a line to the message, while there is room.
    pub(crate) fn add(&mut self, line: &str) {
        let line = line.trim_ascii();
        let room = MAX_MESSAGE_BYTES.saturating_sub(self.message.len());
        let lines = memchr::memchr_iter(b'\n', self.message.as_bytes()).count() + 1;
        if line.is_empty() || room == 0 || lines == MAX_MESSAGE_LINES {
            self.lines_omitted += u64::from(!line.is_empty());
            return;
        }
        if !self.message.is_empty() {
            self.message.push('\n');
        }
        self.message.push_str(clip(line, room));
    }
}
