//! A multi-line editor that moves by grapheme. A key costs the same however many lines it holds.

mod layout;
mod undo;

use std::cell::Cell;
use std::ops::Range;

use undo::{Edit, UndoLog};
use unicode_segmentation::GraphemeCursor;

use crate::Key;

pub const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;
const FOLD_LINES: usize = 8;
pub const FOLD_BYTES: usize = 1000;
const MAX_OPEN_LINE_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Editor {
    text: String,
    cursor: usize,
    /// Large pastes that are drawn as one label, in order. The cursor is never inside one.
    folds: Vec<Range<usize>>,
    undo: UndoLog,
    killed: String,
    /// The offset of the first row that was last drawn.
    scroll: Cell<usize>,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Replaces everything, as one step that can be undone.
    pub fn set_text(&mut self, text: &str) {
        self.replace(0..self.text.len(), text);
        // Each key lays the cursor's line out again, so a very long line is slow.
        if text.lines().any(|line| line.len() > MAX_OPEN_LINE_BYTES) {
            self.folds.push(0..text.len());
        }
    }

    /// Returns the text, and clears the editor and its undo history.
    pub fn take(&mut self) -> String {
        let killed = std::mem::take(&mut self.killed);
        std::mem::replace(self, Self { killed, ..Self::default() }).text
    }

    /// Replaces the `length` bytes before the cursor.
    pub fn complete(&mut self, length: usize, text: &str) {
        self.replace(self.cursor.saturating_sub(length)..self.cursor, text);
    }

    /// Inserts `text`, folded if it is large. Returns false if the whole would pass the cap.
    pub fn paste(&mut self, text: &str) -> bool {
        if self.text.len() + text.len() > MAX_TEXT_BYTES {
            return false;
        }
        let start = self.cursor;
        self.insert(text);
        if text.len() > FOLD_BYTES || text.lines().nth(FOLD_LINES).is_some() {
            let index = self.folds.partition_point(|fold| fold.start < start);
            self.folds.insert(index, start..self.cursor);
        }
        true
    }

    /// Shows every folded paste as text. Returns whether there was one.
    pub fn unfold(&mut self) -> bool {
        !std::mem::take(&mut self.folds).is_empty()
    }

    /// Applies an editing key. Returns false for any other, and for up or down past the end.
    pub fn press(&mut self, key: Key, width: usize) -> bool {
        let at = self.cursor;
        match key {
            Key::Char(character) => self.insert(character.encode_utf8(&mut [0; 4])),
            Key::Newline => self.insert("\n"),
            Key::Backspace => self.replace(self.previous(at)..at, ""),
            Key::Delete | Key::Ctrl('d') => self.replace(at..self.next(at), ""),
            Key::WordBackspace => self.kill(self.word_start(is_word)..at),
            Key::Ctrl('w') => self.kill(self.word_start(|letter| !letter.is_whitespace())..at),
            Key::WordDelete | Key::Alt('d') => self.kill(at..self.word_end()),
            Key::Ctrl('u') => self.kill(self.line_start(at).min(self.previous(at))..at),
            Key::Ctrl('k') => self.kill(at..self.line_end(at).max(self.next(at))),
            Key::Ctrl('y') => self.insert(&self.killed.clone()),
            Key::Ctrl('_') => self.revert(UndoLog::undo),
            Key::Alt('_') => self.revert(UndoLog::redo),
            Key::Left | Key::Ctrl('b') => self.cursor = self.previous(at),
            Key::Right | Key::Ctrl('f') => self.cursor = self.next(at),
            Key::WordLeft | Key::Alt('b') => self.cursor = self.word_start(is_word),
            Key::WordRight | Key::Alt('f') => self.cursor = self.word_end(),
            Key::Home | Key::Ctrl('a') => self.cursor = self.line_start(at),
            Key::End | Key::Ctrl('e') => self.cursor = self.line_end(at),
            Key::Alt('<') | Key::PageUp => self.cursor = 0,
            Key::Alt('>') | Key::PageDown => self.cursor = self.text.len(),
            Key::Up | Key::Ctrl('p') => return self.move_rows(-1, width),
            Key::Down | Key::Ctrl('n') => return self.move_rows(1, width),
            _ => return false,
        }
        true
    }

    fn insert(&mut self, text: &str) {
        self.replace(self.cursor..self.cursor, text);
    }

    fn kill(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.killed = self.text[range.clone()].to_owned();
            self.replace(range, "");
        }
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        if range.is_empty() && text.is_empty() {
            return;
        }
        let removed = self.text[range.clone()].to_owned();
        let edit = Edit { at: range.start, removed, inserted: text.to_owned() };
        self.apply(&edit);
        self.undo.record(edit);
    }

    fn revert(&mut self, step: fn(&mut UndoLog) -> Option<Edit>) {
        if let Some(edit) = step(&mut self.undo) {
            self.apply(&edit);
        }
    }

    fn apply(&mut self, edit: &Edit) {
        let old_end = edit.at + edit.removed.len();
        self.text.replace_range(edit.at..old_end, &edit.inserted);
        self.cursor = edit.at + edit.inserted.len();
        self.folds.retain(|fold| fold.end <= edit.at || fold.start >= old_end);
        for fold in self.folds.iter_mut().filter(|fold| fold.start >= old_end) {
            *fold = fold.start - old_end + self.cursor..fold.end - old_end + self.cursor;
        }
    }

    fn fold_over(&self, offset: usize) -> Option<&Range<usize>> {
        self.folds.iter().find(|fold| fold.contains(&offset))
    }

    /// The start of the grapheme or fold before `at`.
    fn previous(&self, at: usize) -> usize {
        let boundary = GraphemeCursor::new(at, self.text.len(), true).prev_boundary(&self.text, 0);
        let start = boundary.ok().flatten().unwrap_or(0);
        self.fold_over(start).map_or(start, |fold| fold.start)
    }

    /// The end of the grapheme or fold after `at`.
    fn next(&self, at: usize) -> usize {
        let boundary = GraphemeCursor::new(at, self.text.len(), true).next_boundary(&self.text, 0);
        let end = boundary.ok().flatten().unwrap_or(self.text.len());
        self.fold_over(end.saturating_sub(1)).map_or(end, |fold| fold.end)
    }

    fn line_start(&self, mut at: usize) -> usize {
        while let Some(newline) = self.text[..at].rfind('\n') {
            match self.fold_over(newline) {
                Some(fold) => at = fold.start,
                None => return newline + 1,
            }
        }
        0
    }

    fn line_end(&self, mut at: usize) -> usize {
        while let Some(distance) = self.text[at..].find('\n') {
            match self.fold_over(at + distance) {
                Some(fold) => at = fold.end,
                None => return at + distance,
            }
        }
        self.text.len()
    }

    fn word_start(&self, in_word: fn(char) -> bool) -> usize {
        let mut at = self.cursor;
        for wanted in [false, true] {
            while at > 0 && self.text[self.previous(at)..].starts_with(in_word) == wanted {
                at = self.previous(at);
            }
        }
        at
    }

    fn word_end(&self) -> usize {
        let mut at = self.cursor;
        for wanted in [false, true] {
            while at < self.text.len() && self.text[at..].starts_with(is_word) == wanted {
                at = self.next(at);
            }
        }
        at
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests;
