//! Whether a project is healthy, and what time does to its board.

use serde::{Deserialize, Serialize};

use super::Board;
use crate::card::{Card, Status};
use crate::check::Check;
use crate::report::{Trial, Verdict};
use crate::time::UnixMillis;

/// How long a fault or a pass is believed with nothing to confirm it.
const DAY_MILLIS: u64 = 24 * 60 * 60 * 1000;
const MAX_DOUBTS: usize = 16;

/// What the output seen so far says about the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// No active card, and no check that vouches for the project either.
    Unknown,
    /// No active card, and a check has passed since the last fault and within a day.
    Healthy,
    /// There is an active card.
    Broken,
}

/// The check that makes a board healthy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Pass {
    /// The program and its arguments, or the line of success that it printed.
    pub check: String,
    /// When it passed.
    pub at: UnixMillis,
}

/// What is known of the project besides its cards.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub(super) pass: Option<Pass>,
    doubts: Vec<Doubt>,
}

/// A check that had failures which nobody saw, so that no card stands for them.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Doubt {
    check: Check,
    at: UnixMillis,
    tests_run: Option<u64>,
}

impl Board {
    /// Whether anything is broken.
    pub fn health(&self) -> Health {
        if self.list(Status::Active).next().is_some() {
            Health::Broken
        } else if self.standing.pass.is_some() && self.standing.doubts.is_empty() {
            Health::Healthy
        } else {
            Health::Unknown
        }
    }

    /// The check that passed last, if the board is healthy.
    pub fn last_pass(&self) -> Option<&Pass> {
        self.standing.pass.as_ref().filter(|_| self.health() == Health::Healthy)
    }

    /// Lets time pass: what nothing has confirmed for a day no longer counts.
    pub fn age(&mut self, now: UnixMillis) {
        if self.next_aging().is_none_or(|due| now < due) {
            return;
        }
        let is_old = |at: UnixMillis| at.plus(DAY_MILLIS) <= now;
        self.revision += 1;
        self.standing.pass.take_if(|pass| is_old(pass.at));
        self.standing.doubts.retain(|doubt| !is_old(doubt.at));
        for card in &mut self.cards {
            if card.status == Status::Active && is_old(card.tracking.confirmed) {
                card.status = Status::Stale;
                card.settling_command = settling_command(card);
                card.revision = self.revision;
                // What passed while that fault stood says nothing about it.
                let went_stale = card.tracking.confirmed.plus(DAY_MILLIS);
                self.standing.pass.take_if(|pass| pass.at < went_stale);
            }
        }
    }

    /// When [`Board::age`] next has something to do.
    pub fn next_aging(&self) -> Option<UnixMillis> {
        let cards = self.list(Status::Active).map(|card| card.tracking.confirmed);
        let pass = self.standing.pass.iter().map(|pass| pass.at);
        let doubts = self.standing.doubts.iter().map(|doubt| doubt.at);
        cards.chain(pass).chain(doubts).min().map(|oldest| oldest.plus(DAY_MILLIS))
    }

    pub(super) fn record_pass(&mut self, check: &str, now: UnixMillis) {
        self.standing.pass = Some(Pass { check: check.to_owned(), at: now });
        self.revision += 1;
    }

    /// Notes failures that a trial had and did not show, or that it has now accounted for them.
    pub(super) fn weigh_doubts(&mut self, trial: &Trial, now: UnixMillis) {
        let doubts = &mut self.standing.doubts;
        let before = doubts.len();
        let tests_run = trial.totals.map(|totals| totals.ran()).filter(|count| *count > 0);
        let has_unseen = trial.verdict == Verdict::Failed && !trial.is_complete;
        if has_unseen || trial.verdict == Verdict::Passed {
            let has_run_as_many = |doubt: &Doubt| {
                trial.check.overlaps(&doubt.check)
                    && doubt.tests_run.is_some_and(|then| tests_run >= Some(then))
            };
            doubts.retain(|doubt| {
                !super::coverage::stands_in_for(&trial.check, &doubt.check)
                    && !has_run_as_many(doubt)
            });
        }
        if has_unseen && trial.check.purpose.is_check() && !trial.check.is_guessed {
            doubts.drain(..(doubts.len() + 1).saturating_sub(MAX_DOUBTS));
            doubts.push(Doubt { check: trial.check.clone(), at: now, tests_run });
        }
        if has_unseen || doubts.len() != before {
            self.revision += 1;
        }
    }
}

fn settling_command(card: &Card) -> Option<String> {
    let open = card.tracking.witnesses.iter().rev().filter(|it| !it.is_cleared);
    let mut commands = open.map(|witness| &witness.command).filter(|it| !it.is_empty());
    commands.next().or(card.command.as_ref()).cloned()
}
