//! Reads one run: its command, its output as that comes, and its end. It knows no board.

mod attribution;
mod ending;
mod fault;
mod held;
mod lines;
mod origin;
mod paths;
mod place;
mod progress;
mod proof;
mod run;
mod sightings;
mod source;
mod stage;
mod tally;
mod test_id;
mod tests_seen;

use std::sync::Arc;

pub(crate) use fault::tracking_of_version_1;
use lines::Lines;
use origin::Origin;
use run::RunState;

use crate::board::Limits;
use crate::card::{Capture, Source};
use crate::command::Exit;
use crate::files::{Files, Tree};
use crate::plain;
use crate::redact::Secrets;
use crate::report::Report;
use crate::rules::Rules;
use crate::text::{Decoder, Input, Lookbehind};
use crate::time::UnixMillis;

/// Silence for this long ends a block.
const QUIET_MILLIS: u64 = 300;
const MAX_TOTALS: usize = 3;

/// Reads one command's output into [`Report`]s, for a [`Board`](crate::Board) to decide on.
pub struct RunReader {
    decoder: Decoder,
    input: Input,
    lines: Lines,
    run: RunState,
    /// When output last came. `None` once `tick` has handled the pause after it.
    last_fed: Option<UnixMillis>,
}

impl RunReader {
    /// Starts on the output of `command`, which is empty if unknown. The output of a command that
    /// [`only_reads`](crate::only_reads) is not parsed.
    pub fn new(command: &str, capture: Capture, now: UnixMillis) -> Self {
        let run = RunState::new(Origin::new(command, capture, now));
        Self {
            decoder: Decoder::default(),
            input: Input::default(),
            lines: Lines::default(),
            run,
            last_fed: None,
        }
    }

    /// Names the command's directory: absolute, or relative to the project's root.
    #[must_use]
    pub fn in_directory(mut self, directory: &str) -> Self {
        directory.clone_into(&mut self.run.origin.directory);
        self
    }

    /// Lets the reader look at the project's files. Cards' paths are then relative to its root.
    #[must_use]
    pub fn in_project(mut self, files: Arc<dyn Files>) -> Self {
        self.run.origin.tree = Tree(Some(files));
        self
    }

    /// Says who ran the command.
    #[must_use]
    pub fn started_by(mut self, source: Source) -> Self {
        self.run.origin.source = Some(source);
        self
    }

    /// Also hides the secrets of the command's environment.
    #[must_use]
    pub fn with_secrets(mut self, secrets: Secrets) -> Self {
        self.run.origin.secrets = secrets;
        self
    }

    /// Reads the output even of a command that [`only_reads`](crate::only_reads), for a user who
    /// asked to watch that very command.
    #[must_use]
    pub fn even_if_only_reading(mut self) -> Self {
        self.run.origin.reads_any_command = true;
        self
    }

    /// Makes the run no evidence about the cards of other runs, as with one of several saved logs.
    #[must_use]
    pub fn apart_from_others(mut self) -> Self {
        self.run.origin.is_apart = true;
        self
    }

    /// Also goes by a user's own rules.
    #[must_use]
    pub fn with_rules(mut self, rules: Rules) -> Self {
        self.run.origin.rules = rules;
        self
    }

    /// Takes the caps of the board that the reports are for.
    pub fn set_limits(&mut self, limits: Limits) {
        self.run.origin.limits = limits;
    }

    /// Reads the next bytes. How the output is split into calls makes no difference.
    pub fn feed(&mut self, bytes: &[u8], now: UnixMillis) {
        let mut decoder = std::mem::take(&mut self.decoder);
        for chunk in bytes.chunks(Input::MAX_CHUNK) {
            self.feed_text(decoder.decode(chunk), now);
        }
        self.decoder = decoder;
    }

    pub(crate) fn feed_text(&mut self, mut text: &str, now: UnixMillis) {
        self.run.advance(now);
        while !text.is_empty() {
            let (chunk, rest) = text.split_at(text.floor_char_boundary(Input::MAX_CHUNK));
            self.input.push(chunk);
            self.read_lines();
            self.last_fed = Some(now);
            text = rest;
        }
    }

    /// Says how many lines of a longer log precede the next one that is fed.
    pub(crate) fn skip_to_line(&mut self, lines_before: u64) {
        self.run.lines_before = lines_before;
    }

    pub(crate) fn lines_read(&self) -> u64 {
        self.run.lines_before
    }

    /// Takes the lines that a CI system has marked as errors.
    pub(crate) fn set_marked_lines(&mut self, lines: Vec<String>) {
        self.run.origin.marked_lines = lines;
    }

    /// The last lines that give totals, and whether anything has shown success.
    pub(crate) fn summary(&mut self) -> (Vec<String>, bool) {
        let end = Lookbehind::new(self.input.all_lines());
        let totals = end.lines().filter(|line| plain::is_total(line)).take(MAX_TOTALS);
        let secrets = &self.run.origin.secrets;
        let mut totals: Vec<String> =
            totals.map(|it| secrets.presentable(it.trim_matches([' ', '=']), 200)).collect();
        totals.reverse();
        (totals, self.run.success_line.is_some())
    }

    /// Notes that output was lost here, with its size if known. The run then proves nothing, and
    /// its cards say that output is missing.
    pub fn gap(&mut self, bytes: Option<u64>, now: UnixMillis) {
        self.run.advance(now);
        self.run.lose_output(bytes);
        self.input.end_line();
        self.input.insert_line("[output truncated]");
        self.read_lines();
    }

    /// When [`RunReader::tick`] next has something to do, unless more output comes first.
    pub fn deadline(&self) -> Option<UnixMillis> {
        let quiet = self.last_fed.map(|fed| fed.plus(QUIET_MILLIS));
        quiet.into_iter().chain(self.run.deadline()).min()
    }

    /// Says that time has passed, so that a block followed by silence is reported.
    pub fn tick(&mut self, now: UnixMillis) {
        self.run.advance(now);
        self.run.origin.rules.ownership.put_in_force();
        if self.last_fed.take_if(|fed| fed.plus(QUIET_MILLIS) <= now).is_some() {
            let registry = self.run.origin.rules.registry();
            if registry.find_trigger(self.input.unfinished_line(), |_| true).is_some() {
                self.input.end_line();
                self.read_lines();
            }
            self.lines.close_ready_blocks(&mut self.run);
            self.run.end_recap();
        }
        self.run.tick();
    }

    /// What the run has shown since the last report, if anything.
    pub fn take_report(&mut self) -> Option<Report> {
        self.run.has_news().then(|| self.run.take_report())
    }

    /// Ends the run. The report has what is left of its faults, and what it checked.
    pub fn finish(mut self, exit: Exit, now: UnixMillis) -> Report {
        self.run.advance(now);
        self.input.end_line();
        self.read_lines();
        self.lines.close_all_blocks(&mut self.run);
        ending::finish(&mut self.run, exit, &Lookbehind::from_end(self.input.all_lines()));
        self.run.take_report()
    }

    fn read_lines(&mut self) {
        self.run.origin.rules.ownership.put_in_force();
        self.run.dropped.line_bytes += self.input.take_dropped_bytes();
        let breaks = self.input.take_breaks();
        let (lines, mut start) = self.input.take_lines();
        if self.run.origin.skips_output() {
            return;
        }
        // The parts of a line that was too long share its number.
        for part in lines[start..].split_inclusive('\n').take(breaks) {
            self.lines.read(&lines[..start + part.len()], start, &mut self.run);
            self.run.lines_before -= 1;
            start += part.len();
        }
        self.lines.read(lines, start, &mut self.run);
    }
}
