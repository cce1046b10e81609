//! Turns the output of the command of `errors run` into cards, and cards into text for stderr.
//! It writes nothing itself: the caller knows where the command's output leaves room.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use dshlens_errors::{Board, Capture, CardId, Exit, Scanner};

use super::report::{Palette, note, summary};
use super::{Caps, now};

/// The flags of `errors run` that concern cards.
#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    caps: Caps,
}

pub(super) struct Observer {
    scanner: Scanner,
    board: Board,
    /// Cards that were raised and not yet noted.
    raised: Vec<CardId>,
}

impl Observer {
    /// Cannot fail: the command runs whatever happens to its cards.
    pub(super) fn start(command: &[OsString], capture: Capture, options: &Options) -> Self {
        let scanner = Scanner::new(&command_line(command), capture, now()).even_if_only_reading();
        Self { scanner, board: options.caps.board(), raised: Vec::new() }
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        let raised = self.scanner.feed(bytes, now(), &mut self.board);
        self.remember(raised);
    }

    /// How long until `tick` has work to do, if no more output comes.
    pub(super) fn deadline(&self) -> Option<Duration> {
        let due = self.scanner.deadline()?;
        Some(Duration::from_millis(due.0.saturating_sub(now().0)))
    }

    pub(super) fn tick(&mut self) {
        let raised = self.scanner.tick(now(), &mut self.board);
        self.remember(raised);
    }

    /// Whole lines about the cards raised since the last call.
    pub(super) fn take_notes(&mut self) -> String {
        let cards = self.raised.drain(..).filter_map(|id| self.board.card(id));
        cards.map(|card| note(card, Palette::of(&io::stderr()))).collect()
    }

    /// The summary, as whole lines. It is printed after a blank line, unless it is empty.
    pub(super) fn finish(mut self, exit: Exit) -> String {
        self.scanner.finish(exit, now(), &mut self.board);
        summary(&self.board, Palette::of(&io::stderr()))
    }

    fn remember(&mut self, raised: Vec<CardId>) {
        for id in raised {
            if !self.raised.contains(&id) {
                self.raised.push(id);
            }
        }
    }
}

/// The command as a shell would take it.
fn command_line(words: &[OsString]) -> String {
    let quoted = words.iter().map(|word| word.to_string_lossy()).map(|word| {
        let is_plain = |c: char| c.is_alphanumeric() || "-_./=:,@%+".contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            word.into_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
