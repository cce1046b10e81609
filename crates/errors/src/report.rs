//! What a run showed, as its reader tells it to a board.

use std::sync::Arc;

use crate::card::Card;
use crate::card_id::CardId;
use crate::check::{Check, TestId};
use crate::dropped::Dropped;
use crate::time::UnixMillis;
use crate::tracking::{Round, Totals, Witness};

/// What one run has shown since its last report. Its text is redacted.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) run: CardId,
    /// Whether the run says nothing about the cards of other runs.
    pub(crate) is_apart: bool,
    pub(crate) events: Vec<Event>,
    pub(crate) dropped: Dropped,
    pub(crate) shows_fault: bool,
}

impl Report {
    /// Whether the run has shown a fault that it has not taken back, in this report or before.
    pub fn shows_fault(&self) -> bool {
        self.shows_fault
    }

    /// Whether it has nothing for a board to decide on.
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.dropped == Dropped::default()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Fault(Occurrence),
    /// The run printed a line of success that speaks for the faults with these keys.
    Answered {
        keys: Vec<CardId>,
        line: String,
    },
    /// That line turned out to be about something else.
    TakenBack {
        keys: Vec<CardId>,
    },
    /// Tests that passed printed these faults on purpose.
    Withdrawn {
        keys: Vec<CardId>,
        command: String,
    },
    OutputLost,
    /// Git has put another version of the files in place.
    FilesSwapped,
    /// The trials speak of the project as it was at `since`.
    Proof {
        round: Round,
        since: UnixMillis,
        trials: Vec<Trial>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    /// A card with no history. Its fingerprint is the fault's key.
    pub(crate) fault: Arc<Card>,
    /// Those that earlier occurrences in the run did not bring.
    pub(crate) witnesses: Vec<Witness>,
    pub(crate) count: u64,
    pub(crate) round: Round,
}

/// How one program's check came out.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub(crate) check: Check,
    /// The program and its arguments.
    pub(crate) command: String,
    pub(crate) verdict: Verdict,
    /// Whether its passing speaks for the project's health.
    pub(crate) is_real_check: bool,
    /// Whether it is one round of a watcher, which also speaks for the watcher's earlier rounds.
    pub(crate) is_a_round: bool,
    /// Whether every fault that it found was seen.
    pub(crate) is_complete: bool,
    /// The faults that it showed, or may have.
    pub(crate) faults: Vec<Arc<Card>>,
    /// The tests that it showed to fail.
    pub(crate) failed_tests: Vec<TestId>,
    pub(crate) totals: Option<Totals>,
    pub(crate) mentions: Arc<Mentions>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Passed,
    /// Its status is not known, and it showed no sign of failure.
    Quiet,
    /// It ran for this many milliseconds with no fault, and was stopped or runs on.
    Lasted(u64),
    Failed,
}

/// What the output named on the way. Paths are as it printed them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    pub(crate) passed_tests: Vec<TestId>,
    pub(crate) skipped_tests: Vec<TestId>,
    /// Files and Go packages whose tests all passed.
    pub(crate) passed_groups: Vec<String>,
    /// Source files, and folders of Rust packages, that a compiler started on.
    pub(crate) compiled: Vec<String>,
}
