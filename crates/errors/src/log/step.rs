//! One step of a log. Most steps pass and give no card, so a step's output is read only when the
//! step fails, or when there is too much of it to hold.

use std::mem::replace;
use std::sync::Arc;

use memchr::memchr_iter;

use super::{LogOptions, Scan, rank};
use crate::board::Board;
use crate::card::{Capture, Card};
use crate::command::Exit;
use crate::read::RunReader;
use crate::time::UnixMillis;

const MAX_HELD_BYTES: usize = 4 << 20;
const MAX_HELD_OUTSIDE: usize = 64 << 10;
const MAX_HELD_PIECES: usize = 1024;
const MAX_MARKED_LINES: usize = 20;
const MAX_NAME_BYTES: usize = 400;

pub(super) struct Step {
    /// Not yet redacted.
    name: Option<String>,
    command: String,
    state: State,
    /// The lines that the CI system has marked as errors.
    marked_lines: Vec<String>,
    options: Arc<LogOptions>,
    now: UnixMillis,
}

enum State {
    Holding(HeldOutput),
    Reading(Box<Reading>),
    /// Its cards are not wanted.
    Skipping,
}

struct Reading {
    reader: RunReader,
    board: Board,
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
    /// All that is in no step.
    pub(super) fn outside(options: &Arc<LogOptions>, now: UnixMillis) -> Self {
        Self::new(None, options.command.clone(), options, now)
    }

    pub(super) fn new(
        name: Option<String>,
        command: String,
        options: &Arc<LogOptions>,
        now: UnixMillis,
    ) -> Self {
        let state = State::Holding(HeldOutput::default());
        Self { name, command, state, marked_lines: Vec::new(), options: Arc::clone(options), now }
    }

    /// From now on it only counts lines.
    pub(super) fn skip(&mut self) {
        self.state = State::Skipping;
    }

    /// Takes text that follows `lines_before` lines of the log, and says how many there are after it.
    pub(super) fn feed(&mut self, text: &str, lines_before: u64) -> u64 {
        let lines_after = || lines_before + memchr_iter(b'\n', text.as_bytes()).count() as u64;
        match &mut self.state {
            State::Skipping => lines_after(),
            State::Reading(reading) => reading.read(text, lines_before),
            State::Holding(held) => {
                if held.pieces.is_empty() || held.lines_read != lines_before {
                    held.pieces.push((held.text.len(), lines_before));
                }
                held.text.push_str(text);
                held.lines_read = lines_after();
                let lines_read = held.lines_read;
                // For most logs the outside is everything, so little of that is held.
                let max_bytes = if self.name.is_some() { MAX_HELD_BYTES } else { MAX_HELD_OUTSIDE };
                if held.text.len() > max_bytes || held.pieces.len() > MAX_HELD_PIECES {
                    self.state = State::Reading(self.take_reading());
                }
                lines_read
            }
        }
    }

    pub(super) fn mark_error(&mut self, line: &str) {
        if self.marked_lines.len() < MAX_MARKED_LINES {
            self.marked_lines.push(line.trim().to_owned());
        }
    }

    /// Whether the CI system has marked an error in it.
    pub(super) fn has_error(&self) -> bool {
        !self.marked_lines.is_empty()
    }

    pub(super) fn finish(mut self, exit: Exit) -> Scan {
        let Reading { mut reader, mut board, now } = *self.take_reading();
        reader.set_marked_lines(self.marked_lines);
        let (totals, shows_success) = reader.summary();
        let last_line = reader.lines_read();
        board.apply(&reader.finish(exit, now), now);
        let name = self.name.map(|name| self.options.secrets.presentable(&name, MAX_NAME_BYTES));
        let mut cards: Vec<Card> = board.retain(|_| false);
        for card in &mut cards {
            card.step = card.step.take().or_else(|| name.clone());
        }
        rank::order(&mut cards, last_line);
        rank::fold(cards).into_iter().for_each(|card| board.insert(card));
        Scan { board, totals, shows_success, has_invalid_bytes: false }
    }

    /// Reads all the output that was held. The step skips until it is given the reading back.
    fn take_reading(&mut self) -> Box<Reading> {
        let HeldOutput { text, pieces, .. } = match replace(&mut self.state, State::Skipping) {
            State::Reading(reading) => return reading,
            State::Holding(held) => held,
            State::Skipping => HeldOutput::default(),
        };
        let board = Board::new(self.options.limits);
        let mut reading = Reading { reader: self.new_reader(), board, now: self.now };
        let ends = pieces.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
        for (&(start, lines_before), end) in pieces.iter().zip(ends) {
            reading.read(&text[start..end], lines_before);
        }
        Box::new(reading)
    }

    fn new_reader(&self) -> RunReader {
        let options = &self.options;
        let capture = if options.is_stream { Capture::Stream } else { Capture::File };
        let mut reader = RunReader::new(&self.command, capture, self.now)
            .with_secrets(options.secrets.clone())
            .with_rules(options.rules.clone())
            .apart_from_others();
        reader.set_limits(options.limits);
        if self.name.is_some() {
            reader = reader.even_if_only_reading();
        }
        match &options.files {
            Some(files) => reader.in_project(Arc::clone(files)),
            None => reader,
        }
    }
}

impl Reading {
    fn read(&mut self, text: &str, lines_before: u64) -> u64 {
        self.reader.skip_to_line(lines_before);
        self.reader.feed_text(text, self.now);
        if let Some(report) = self.reader.take_report() {
            self.board.apply(&report, self.now);
        }
        self.reader.lines_read()
    }
}
