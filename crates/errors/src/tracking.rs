//! What the board keeps with a card to know its fault again, and to tell when it is fixed.
//!
//! All of it is saved, so a field that is added needs a default.

use serde::{Deserialize, Serialize};

use crate::card_id::CardId;
use crate::check::{Check, TestId};
use crate::time::UnixMillis;

/// How far a tool has to get to find a fault. A fault of an earlier stage can hide a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// The program is missing, or was called wrongly.
    Start,
    /// Its configuration or the dependencies.
    Setup,
    Syntax,
    /// Imports and includes.
    Load,
    Compile,
    /// What a compiler looks for once the types are right, such as borrows and lints.
    Late,
    Link,
    #[default]
    Run,
}

/// How much of a fault the output gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detail {
    #[default]
    Full,
    /// One line of a test runner's summary.
    Summary,
    /// Only that something failed.
    Placeholder,
}

/// One round of one run. A watcher has many rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub(crate) run: CardId,
    pub(crate) number: u32,
    pub(crate) started: UnixMillis,
}

/// How many tests a run reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) skipped: u64,
}

impl Totals {
    pub(crate) fn ran(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }
}

/// The latest occurrence of a fault, in the terms that identity and coverage go by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Traits {
    /// A digest of the type, the message and the place.
    pub(crate) key: CardId,
    /// A digest of the type and the message.
    pub(crate) shape: CardId,
    /// The path from the project's root.
    pub(crate) file: Option<String>,
    /// A digest of the source line, which stays the same when the line moves.
    pub(crate) line_text: Option<CardId>,
    /// The function or test around that line. Empty at the top level.
    pub(crate) function: Option<String>,
    pub(crate) stage: Stage,
    pub(crate) detail: Detail,
    /// Whether only a build of the tests compiles that line.
    pub(crate) is_in_test_code: bool,
    /// Whether the compiler alone would not report it.
    pub(crate) is_lint: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tracking {
    pub(crate) traits: Traits,
    pub(crate) witnesses: Vec<Witness>,
    /// The round that showed it last.
    pub(crate) shown: Round,
    /// How much of the card's count is from that round.
    pub(crate) count_in_round: u64,
    /// The round that made it active.
    pub(crate) raised: Round,
    /// The run that made the card.
    pub(crate) made_by: CardId,
    /// When a run or a user last said that it holds.
    pub(crate) confirmed: UnixMillis,
    /// Whether it comes from a version 1 record, whose paths are as the tool printed them.
    pub(crate) is_imported: bool,
    /// The key that it had before the round that showed it last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) previous_key: Option<CardId>,
}

/// A check that showed a fault. The fault is fixed when that check has been covered again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Witness {
    pub(crate) check: Check,
    /// The check as a command for the project's root.
    pub(crate) command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) test: Option<TestId>,
    /// The package, as the check's tool sees packages, of the test or else of the fault's file.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) home: String,
    /// The tests of that run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) totals: Option<Totals>,
    /// The earliest stage of any fault of that run, which therefore did not hide this one.
    pub(crate) earliest_stage: Stage,
    /// Its place among the failures of a run that did not stop at the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) order: Option<Order>,
    /// Milliseconds from the program's start to the fault, unless it had come up by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) crashed_after: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_in_script: bool,
    /// Whether the test is a `unittest.TestCase`, which both of Python's runners run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_test_case: bool,
    /// Whether it is one of several programs that may have shown the fault.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_joint: bool,
    /// Whether it has been covered since, and did not show the fault.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_cleared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) run: CardId,
    pub(crate) position: u64,
}

impl Witness {
    pub(crate) fn has_test(&self, test: &TestId) -> bool {
        self.test.as_ref().is_some_and(|own| own.is_same(test))
    }
}

impl Tracking {
    pub(crate) fn tests(&self) -> impl Iterator<Item = &TestId> {
        self.witnesses.iter().filter_map(|witness| witness.test.as_ref())
    }

    /// Whether only experiments, chores and mistyped commands have shown it.
    pub(crate) fn is_one_off(&self) -> bool {
        let is_one_off = |witness: &Witness| {
            !witness.is_in_script
                && (witness.check.purpose.is_one_off() || self.traits.stage == Stage::Start)
        };
        !self.witnesses.is_empty() && self.witnesses.iter().all(is_one_off)
    }
}
