//! One step of a log. Most steps pass and give no card, so a step's output is read only when the
//! step fails, or when there is too much of it to hold.

use std::sync::Arc;

use super::{LogOptions, Scan, rank};
use crate::board::Board;
use crate::card::{Capture, Card};
use crate::command::Exit;
use crate::read::RunReader;
use crate::time::UnixMillis;

const MAX_HELD_BYTES: usize = 4 << 20;
const MAX_HELD_PIECES: usize = 1024;

pub(super) struct Step {
    name: Option<String>,
    reader: RunReader,
    board: Board,
    /// Output that is not read yet. `None` once reading has begun.
    held: Option<HeldOutput>,
    /// Whether the CI system has marked an error in it.
    pub(super) has_error: bool,
    now: UnixMillis,
}

#[derive(Default)]
struct HeldOutput {
    text: String,
    /// Where each stretch starts in `text`, and how many lines of the log precede it.
    pieces: Vec<(usize, u64)>,
    lines_read: u64,
}

impl Step {
    /// All that is in no step. For most logs that is everything, so it is read as it comes.
    pub(super) fn outside(options: &LogOptions, now: UnixMillis) -> Self {
        let reader = reader_of(&options.command, options, now);
        let board = Board::new(options.limits);
        Self { name: None, reader, board, held: None, has_error: false, now }
    }

    pub(super) fn named(
        name: String,
        command: &str,
        options: &LogOptions,
        now: UnixMillis,
    ) -> Self {
        let reader = reader_of(command, options, now).even_if_only_reading();
        let board = Board::new(options.limits);
        let held = Some(HeldOutput::default());
        Self { name: Some(name), reader, board, held, has_error: false, now }
    }

    /// Takes text that follows `lines_before` lines of the log, and says how many there are after it.
    pub(super) fn feed(&mut self, text: &str, lines_before: u64) -> u64 {
        let Some(held) = &mut self.held else { return self.read(text, lines_before) };
        if held.pieces.is_empty() || held.lines_read != lines_before {
            held.pieces.push((held.text.len(), lines_before));
        }
        held.text.push_str(text);
        held.lines_read = lines_before + memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        let lines_read = held.lines_read;
        if held.text.len() > MAX_HELD_BYTES || held.pieces.len() > MAX_HELD_PIECES {
            self.read_held();
        }
        lines_read
    }

    pub(super) fn mark_error(&mut self, line: &str) {
        self.has_error = true;
        self.reader.mark(line);
    }

    pub(super) fn finish(mut self, exit: Exit) -> Scan {
        self.read_held();
        let (totals, shows_success) = self.reader.summary();
        let last_line = self.reader.lines_read();
        self.board.apply(&self.reader.finish(exit, self.now), self.now);
        let mut cards: Vec<Card> = self.board.retain(|_| false);
        for card in &mut cards {
            card.step = card.step.take().or_else(|| self.name.clone());
        }
        rank::order(&mut cards, last_line);
        rank::fold(cards).into_iter().for_each(|card| self.board.insert(card));
        Scan { board: self.board, totals, shows_success, has_invalid_bytes: false }
    }

    fn read_held(&mut self) {
        let Some(HeldOutput { text, pieces, .. }) = self.held.take() else { return };
        let ends = pieces.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
        for (&(start, lines_before), end) in pieces.iter().zip(ends) {
            self.read(&text[start..end], lines_before);
        }
    }

    fn read(&mut self, text: &str, lines_before: u64) -> u64 {
        self.reader.skip_to_line(lines_before);
        self.reader.feed_text(text, self.now);
        if let Some(report) = self.reader.take_report() {
            self.board.apply(&report, self.now);
        }
        self.reader.lines_read()
    }
}

fn reader_of(command: &str, options: &LogOptions, now: UnixMillis) -> RunReader {
    let capture = if options.is_stream { Capture::Stream } else { Capture::File };
    let mut reader = RunReader::new(command, capture, now)
        .with_secrets(options.secrets.clone())
        .with_rules(options.rules.clone())
        .apart_from_others();
    reader.set_limits(options.limits);
    match &options.files {
        Some(files) => reader.in_project(Arc::clone(files)),
        None => reader,
    }
}
