//! The end of a child's transcript, which a reader follows without going over it again.

use std::collections::VecDeque;

use crate::transcript::Entry;

const MAX_BYTES: usize = 256 * 1024;
/// Streamed text is joined up to this size, and dropped in pieces of it.
const PIECE_BYTES: usize = 2048;
/// What an entry costs besides its text.
const ENTRY_BYTES: usize = 128;

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    bytes: usize,
    dropped: usize,
    /// Whether its log began before the first entry that it was given.
    pub(super) joined_late: bool,
}

/// How far a reader has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bookmark {
    /// The entries that it has seen, dropped ones included.
    entries: usize,
    /// The length that the last of them had, if that is text.
    bytes: usize,
}

impl Journal {
    pub fn is_whole(&self) -> bool {
        self.dropped == 0 && !self.joined_late
    }

    /// Whether something that the reader has not seen is gone already.
    pub fn has_outrun(&self, bookmark: Bookmark) -> bool {
        self.dropped > 0 && bookmark.entries <= self.dropped
    }

    /// What was added since `bookmark`, which moves to the end.
    pub fn read(&self, bookmark: &mut Bookmark) -> Vec<Entry> {
        let seen = bookmark.entries.saturating_sub(self.dropped).min(self.entries.len());
        let grown = match seen.checked_sub(1).map(|last| &self.entries[last]) {
            Some(Entry::Text(voice, text)) => (text.get(bookmark.bytes..))
                .filter(|rest| !rest.is_empty())
                .map(|rest| Entry::Text(*voice, rest.to_owned())),
            _ => None,
        };
        let bytes = match self.entries.back() {
            Some(Entry::Text(_, text)) => text.len(),
            _ => 0,
        };
        *bookmark = Bookmark { entries: self.dropped + self.entries.len(), bytes };
        grown.into_iter().chain(self.entries.range(seen..).cloned()).collect()
    }

    pub(super) fn extend(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            match (self.entries.back_mut(), entry) {
                // A fork's turns are numbered on from its parent's, which are not its own.
                (_, Entry::EarlierTurns(_)) => {}
                (Some(Entry::Text(voice, text)), Entry::Text(same, more))
                    if *voice == same && text.len() < PIECE_BYTES =>
                {
                    self.bytes += more.len();
                    text.push_str(&more);
                }
                (_, entry) => {
                    self.bytes += weight(&entry);
                    self.entries.push_back(entry);
                }
            }
        }
        while self.bytes > MAX_BYTES && self.entries.len() > 1 {
            self.bytes -= self.entries.pop_front().as_ref().map_or(0, weight);
            self.dropped += 1;
        }
    }
}

fn weight(entry: &Entry) -> usize {
    let text = match entry {
        Entry::Prompt(text) | Entry::Text(_, text) | Entry::Notice(text) => text.len(),
        // Its cards repeat the arguments and the result.
        Entry::Tool(run) => {
            2 * (run.call.arguments.len()
                + run.result.as_ref().map_or(0, |result| result.text.len()))
        }
        _ => 0,
    };
    ENTRY_BYTES + text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::Voice;

    fn say(journal: &mut Journal, text: &str) {
        journal.extend(vec![Entry::Text(Voice::Reply, text.to_owned())]);
    }

    fn read(journal: &Journal, bookmark: &mut Bookmark) -> String {
        let text = |entry| if let Entry::Text(_, text) = entry { text } else { "|".to_owned() };
        journal.read(bookmark).into_iter().map(text).collect()
    }

    #[test]
    fn a_reader_gets_each_byte_once() {
        let mut journal = Journal::default();
        let mut bookmark = Bookmark::default();
        say(&mut journal, "你");
        assert_eq!(read(&journal, &mut bookmark), "你");
        say(&mut journal, "好");
        journal.extend(vec![Entry::TextEnd]);
        say(&mut journal, "next");
        assert_eq!(read(&journal, &mut bookmark), "好|next");
        assert_eq!(read(&journal, &mut bookmark), "");
    }

    #[test]
    fn a_flood_keeps_the_end_and_tells_a_slow_reader() {
        let (mut journal, mut slow, mut quick) = <(Journal, Bookmark, Bookmark)>::default();
        say(&mut journal, "first");
        journal.read(&mut slow);
        for _ in 0..200_000 {
            say(&mut journal, "8 bytes ");
            assert!(!journal.has_outrun(quick));
            journal.read(&mut quick);
        }
        say(&mut journal, "last");
        assert!(journal.has_outrun(slow) && !journal.is_whole());
        let kept = read(&journal, &mut Bookmark::default());
        assert!(kept.ends_with("last") && (MAX_BYTES / 2..MAX_BYTES).contains(&kept.len()));
    }
}
