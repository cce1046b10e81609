//! Reads a saved log. A CI job's is split into its steps, and the cards come likeliest cause first.

mod ci;
mod rank;
mod step;

use std::sync::Arc;

use ci::{Marker, Splitter};
use encoding_rs::Encoding;
use step::Step;

use crate::board::{Board, Limits};
use crate::card::Card;
use crate::command::Exit;
use crate::files::Files;
use crate::redact::Secrets;
use crate::rules::Rules;
use crate::text::Decoder;
use crate::time::UnixMillis;

/// A longer line is no marker of a step.
const MAX_MARKER_BYTES: usize = 16 * 1024;
const MAX_FAILED_STEPS: usize = 32;

/// How to read a log.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// The command that printed it, if known.
    pub command: String,
    /// Whether it comes through a pipe.
    pub is_stream: bool,
    /// UTF-8 if none is named. A byte order mark overrides it.
    pub encoding: Option<&'static Encoding>,
    /// The project's files, to make paths relative to its root.
    pub files: Option<Arc<dyn Files>>,
    /// The user's own rules.
    pub rules: Rules,
    /// Values to hide, besides those that look like secrets.
    pub secrets: Secrets,
    /// The caps.
    pub limits: Limits,
}

/// What one log, or several, showed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scan {
    /// Its cards, the likeliest cause first.
    pub board: Board,
    /// The runners' own totals, such as `3 failed, 12 passed`.
    pub totals: Vec<String>,
    /// Whether a status or any line says that something succeeded.
    pub shows_success: bool,
    /// Whether some bytes were not of the encoding.
    pub has_invalid_bytes: bool,
}

/// Reads one log into a [`Scan`].
pub struct LogReader {
    options: Arc<LogOptions>,
    now: UnixMillis,
    decoder: Decoder,
    splitter: Splitter,
    /// The text after the last line feed.
    unfinished: String,
    lines_read: u64,
    /// All that is in no step. For most logs that is everything.
    outside: Step,
    step: Option<Step>,
    /// Whether the step's output goes on. Its outcome may come later.
    is_in_step: bool,
    failed: Vec<Scan>,
    /// Those that failed after the most that are read.
    unread_steps: u64,
    has_passed_step: bool,
}

impl LogReader {
    /// `now` stands for the whole log, so that its cards do not depend on how long it takes to read.
    pub fn new(options: LogOptions, now: UnixMillis) -> Self {
        let options = Arc::new(options);
        Self {
            decoder: options.encoding.map(Decoder::new).unwrap_or_default(),
            splitter: Splitter::new(!options.command.is_empty()),
            unfinished: String::new(),
            lines_read: 0,
            outside: Step::outside(&options, now),
            step: None,
            is_in_step: false,
            failed: Vec::new(),
            unread_steps: 0,
            has_passed_step: false,
            options,
            now,
        }
    }

    /// Reads the next bytes. How the log is split into calls makes no difference.
    pub fn feed(&mut self, bytes: &[u8]) {
        let mut decoder = std::mem::take(&mut self.decoder);
        let mut text = decoder.decode(bytes);
        if let Some((rest_of_line, after)) = text.find('\n').map(|end| text.split_at(end + 1)) {
            let first = std::mem::take(&mut self.unfinished) + rest_of_line;
            self.read_lines(&first);
            let (whole, last) = after.split_at(after.rfind('\n').map_or(0, |end| end + 1));
            self.read_lines(whole);
            text = last;
        }
        self.unfinished += text;
        if self.unfinished.len() > MAX_MARKER_BYTES {
            let long = std::mem::take(&mut self.unfinished);
            self.pass_on(&long);
        }
        self.decoder = decoder;
    }

    /// `exit` is the status of the whole, if it is known.
    pub fn finish(mut self, exit: Exit) -> Scan {
        let last = std::mem::take(&mut self.unfinished);
        self.read_lines(&last);
        match &self.step {
            Some(step) if step.has_error() => self.end_step(Exit::Code(1)),
            // The log ends in the middle of it.
            Some(_) if self.is_in_step && !self.has_step_with_cards() => self.end_step(exit),
            _ => {}
        }
        let is_explained = self.has_step_with_cards();
        let mut scans = self.failed;
        if !is_explained {
            scans.push(self.outside.finish(exit));
        }
        let mut scan = Scan::joined(scans, self.options.limits);
        scan.board.dropped.steps = self.unread_steps;
        scan.shows_success |= exit == Exit::Code(0) || self.has_passed_step;
        scan.has_invalid_bytes = self.decoder.has_replaced_bytes;
        scan
    }

    fn has_step_with_cards(&self) -> bool {
        self.failed.iter().any(|scan| !scan.board.cards().is_empty())
    }

    fn read_lines(&mut self, mut text: &str) {
        while let Some(line) = self.splitter.next_candidate(text) {
            self.pass_on(&text[..line.start]);
            let whole = &text[line.clone()];
            let mut is_output = true;
            for marker in self.splitter.read(whole) {
                is_output = matches!(marker, Marker::Error(_));
                self.follow(marker);
            }
            if is_output {
                self.pass_on(whole);
            } else {
                self.lines_read += 1;
            }
            text = &text[line.end..];
        }
        self.pass_on(text);
    }

    fn pass_on(&mut self, text: &str) {
        let step = self.step.as_mut().filter(|_| self.is_in_step).unwrap_or(&mut self.outside);
        self.lines_read = step.feed(text, self.lines_read);
    }

    fn follow(&mut self, marker: Marker) {
        match marker {
            Marker::Start { name, command } => {
                let has_error = self.step.as_ref().is_some_and(Step::has_error);
                self.end_step(Exit::Code(has_error.into()));
                let step =
                    self.step.insert(Step::new(Some(name), command, &self.options, self.now));
                if self.failed.len() == MAX_FAILED_STEPS {
                    step.skip();
                }
                self.is_in_step = true;
            }
            Marker::Output(output) => {
                self.pass_on(&output);
                // The rest of its line is counted with the marker.
                self.lines_read -= 1;
            }
            Marker::EndOfOutput => self.is_in_step = false,
            Marker::Status(code) => self.end_step(Exit::Code(code)),
            Marker::CutOff => self.end_step(Exit::Unknown),
            Marker::Error(line) => {
                let step =
                    self.step.as_mut().filter(|_| self.is_in_step).unwrap_or(&mut self.outside);
                step.mark_error(&line);
            }
            Marker::Skip => {}
        }
    }

    fn end_step(&mut self, exit: Exit) {
        self.is_in_step = false;
        let Some(step) = self.step.take() else { return };
        if exit == Exit::Code(0) {
            self.has_passed_step = true;
        } else if self.failed.len() == MAX_FAILED_STEPS {
            self.unread_steps += 1;
        } else {
            self.failed.push(step.finish(exit));
            // What is outside the steps counts only if none of them gives a card.
            if self.has_step_with_cards() {
                self.outside.skip();
            }
        }
    }
}

impl Scan {
    /// One scan of several, in their order. A fault that more than one shows has one card.
    pub fn joined(scans: Vec<Self>, limits: Limits) -> Self {
        let mut all = Self { board: Board::new(limits), ..Self::default() };
        for scan in scans {
            all.board.absorb(scan.board);
            all.totals.extend(scan.totals);
            all.shows_success |= scan.shows_success;
            all.has_invalid_bytes |= scan.has_invalid_bytes;
        }
        all
    }
}

impl Card {
    /// Which matcher took a scanned card, and why it ranks where it does.
    pub fn explain_reading(&self) -> String {
        format!("taken by {}; {}", self.reading.matcher, self.reading.reason)
    }
}
