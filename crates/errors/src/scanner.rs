//! A reader and a board together, for a caller that has both at hand.

use crate::board::Board;
use crate::card::Capture;
use crate::card_id::CardId;
use crate::command::Exit;
use crate::read::RunReader;
use crate::time::UnixMillis;

/// Turns one command's output into cards on a board. It is a [`RunReader`] whose reports are
/// applied at once.
///
/// The methods return the cards that became active, whether new or reopened.
pub struct Scanner {
    reader: RunReader,
}

impl From<RunReader> for Scanner {
    fn from(reader: RunReader) -> Self {
        Self { reader }
    }
}

impl Scanner {
    /// Starts on the output of `command`, which is empty if unknown. The output of a command that
    /// [`only_reads`](crate::only_reads) is not parsed.
    pub fn new(command: &str, capture: Capture, now: UnixMillis) -> Self {
        RunReader::new(command, capture, now).into()
    }

    /// Names the command's directory. A run only resolves cards from where it looked.
    #[must_use]
    pub fn in_directory(self, directory: &str) -> Self {
        self.reader.in_directory(directory).into()
    }

    /// Reads the output even of a command that [`only_reads`](crate::only_reads), for a user who
    /// asked to watch that very command.
    #[must_use]
    pub fn even_if_only_reading(self) -> Self {
        self.reader.even_if_only_reading().into()
    }

    /// Reads the next bytes. How the output is split into calls makes no difference.
    pub fn feed(&mut self, bytes: &[u8], now: UnixMillis, board: &mut Board) -> Vec<CardId> {
        self.step(now, board, |reader| reader.feed(bytes, now))
    }

    /// Notes that output was lost here, with its size if known. The run then counts as no
    /// evidence of success, and its cards say that output is missing.
    pub fn gap(&mut self, bytes: Option<u64>, now: UnixMillis, board: &mut Board) -> Vec<CardId> {
        self.step(now, board, |reader| reader.gap(bytes, now))
    }

    /// When [`Scanner::tick`] next has something to do, unless more output comes first.
    pub fn deadline(&self) -> Option<UnixMillis> {
        self.reader.deadline()
    }

    /// Says that time has passed, so that a block followed by silence becomes a card.
    pub fn tick(&mut self, now: UnixMillis, board: &mut Board) -> Vec<CardId> {
        self.step(now, board, |reader| reader.tick(now))
    }

    /// Ends the stream. A failure that nothing explained gets a plain card, and the cards that the
    /// run covered and did not show are resolved.
    pub fn finish(mut self, exit: Exit, now: UnixMillis, board: &mut Board) -> Vec<CardId> {
        self.reader.set_limits(board.limits());
        board.apply(&self.reader.finish(exit, now), now)
    }

    fn step(
        &mut self,
        now: UnixMillis,
        board: &mut Board,
        read: impl FnOnce(&mut RunReader),
    ) -> Vec<CardId> {
        self.reader.set_limits(board.limits());
        read(&mut self.reader);
        self.reader.take_report().map(|report| board.apply(&report, now)).unwrap_or_default()
    }
}
