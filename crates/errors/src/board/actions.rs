//! What people and runs can do to a board.

use super::{Board, Dropped, Limits, Standing};
use crate::card::{Card, Evidence, Resolution, Status};
use crate::card_id::CardId;
use crate::redact::presentable;
use crate::report::Report;
use crate::time::UnixMillis;

pub(super) const MAX_DIAGNOSIS_BYTES: usize = 16 * 1024;

/// No card on the board has this fingerprint.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no card {0}")]
pub struct UnknownCard(CardId);

/// One change as a value, so that a store can apply it to the latest state of a board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// See [`Board::apply`].
    Report(Report),
    /// See [`Board::resolve`].
    Resolve(CardId),
    /// See [`Board::reopen`].
    Reopen(CardId),
    /// See [`Board::ignore`].
    Ignore(CardId),
    /// See [`Board::unignore`].
    Unignore(CardId),
    /// See [`Board::set_diagnosis`].
    Diagnose(CardId, String),
    /// Removes cards.
    Clear {
        /// Only those that this session has shown.
        session: Option<String>,
        /// Only the resolved ones.
        only_resolved: bool,
    },
    /// Puts back the cards that a clear removed.
    Restore(Vec<Card>),
    /// See [`Board::import`].
    Import(Vec<Card>),
    /// See [`Board::set_limits`].
    SetLimits(Limits),
    /// Files were exchanged for other versions, so what had passed no longer vouches for them.
    FilesSwapped,
}

/// What a change did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changed {
    /// The cards that a report made active, whether new or reopened.
    pub raised: Vec<CardId>,
    /// The cards that a clear removed.
    pub removed: Vec<Card>,
}

impl Board {
    /// Carries out one change.
    pub fn change(&mut self, change: &Change, now: UnixMillis) -> Result<Changed, UnknownCard> {
        self.age(now);
        let mut changed = Changed::default();
        match change {
            Change::Report(report) => changed.raised = self.apply(report, now),
            Change::Resolve(id) => self.resolve(*id, now)?,
            Change::Reopen(id) => self.reopen(*id, now)?,
            Change::Ignore(id) => self.ignore(*id, now)?,
            Change::Unignore(id) => self.unignore(*id, now)?,
            Change::Diagnose(id, diagnosis) => self.set_diagnosis(*id, diagnosis, now)?,
            Change::Clear { session, only_resolved } => {
                changed.removed = self.remove_cards(session.as_deref(), *only_resolved);
            }
            Change::Restore(cards) => cards.iter().for_each(|card| self.put_back(card)),
            Change::Import(cards) => cards.iter().for_each(|card| self.import(card.clone(), now)),
            Change::SetLimits(limits) => self.set_limits(*limits),
            Change::FilesSwapped => self.forget_pass(),
        }
        Ok(changed)
    }

    pub(super) fn forget_pass(&mut self) {
        self.revision += u64::from(self.standing.pass.take().is_some());
    }

    /// Marks a card as resolved on the user's word, which is no check that passed.
    pub fn resolve(&mut self, id: CardId, now: UnixMillis) -> Result<(), UnknownCard> {
        let card = self.card(id).ok_or(UnknownCard(id))?;
        if card.status == Status::Resolved {
            return Ok(());
        }
        if card.status == Status::Active && !card.tracking.is_one_off() {
            self.standing.pass = None;
        }
        self.set_resolution(id, Status::Resolved, Resolution { at: now, evidence: Evidence::User });
        Ok(())
    }

    /// Makes a resolved or stale card active again. Any other card stays as it is.
    pub fn reopen(&mut self, id: CardId, now: UnixMillis) -> Result<(), UnknownCard> {
        if matches!(self.status_of(id)?, Status::Resolved | Status::Stale) {
            self.activate(id, now);
        }
        Ok(())
    }

    /// Hides a card, also when it recurs.
    pub fn ignore(&mut self, id: CardId, now: UnixMillis) -> Result<(), UnknownCard> {
        if self.status_of(id)? != Status::Ignored {
            self.relist(id, Status::Ignored, now);
        }
        Ok(())
    }

    /// Makes an ignored card active again, or resolved if it was fixed meanwhile. Any other card
    /// stays as it is.
    pub fn unignore(&mut self, id: CardId, now: UnixMillis) -> Result<(), UnknownCard> {
        let card = self.card(id).ok_or(UnknownCard(id))?;
        match (card.status, &card.resolution) {
            (Status::Ignored, Some(_)) => drop(self.relist(id, Status::Resolved, now)),
            (Status::Ignored, None) => self.activate(id, now),
            _ => {}
        }
        Ok(())
    }

    /// Attaches a model's diagnosis to a card.
    pub fn set_diagnosis(
        &mut self,
        id: CardId,
        diagnosis: &str,
        now: UnixMillis,
    ) -> Result<(), UnknownCard> {
        let card = self.edit(id, now).ok_or(UnknownCard(id))?;
        card.diagnosis = Some(presentable(diagnosis, MAX_DIAGNOSIS_BYTES));
        Ok(())
    }

    /// Removes the resolved cards.
    pub fn clear_resolved(&mut self) {
        self.remove_cards(None, true);
    }

    /// Removes every card and forgets the health.
    pub fn clear(&mut self) {
        self.remove_cards(None, false);
    }

    fn status_of(&self, id: CardId) -> Result<Status, UnknownCard> {
        self.card(id).map(|card| card.status).ok_or(UnknownCard(id))
    }

    pub(super) fn activate(&mut self, id: CardId, now: UnixMillis) {
        if let Some(card) = self.relist(id, Status::Active, now) {
            card.resolution = None;
            card.tracking.confirmed = now;
            card.tracking.witnesses.iter_mut().for_each(|witness| witness.is_cleared = false);
        }
    }

    fn remove_cards(&mut self, session: Option<&str>, only_resolved: bool) -> Vec<Card> {
        if !only_resolved {
            self.standing = Standing::default();
            self.dropped = Dropped::default();
            self.revision += 1;
        }
        self.retain(|card| {
            only_resolved && card.status != Status::Resolved
                || session.is_some_and(|session| !card.shown_in(session))
        })
    }

    /// The fault may have recurred since the clear, and have a new card.
    fn put_back(&mut self, card: &Card) {
        let key = card.tracking.traits.key;
        let is_same =
            |it: &Card| it.fingerprint == card.fingerprint || it.tracking.traits.key == key;
        match self.retain(|known| !is_same(known)).pop() {
            Some(newer) if newer.first_seen > card.first_seen => {
                self.insert(super::import::merged(card.clone(), newer));
            }
            Some(same) => self.insert(same),
            None => self.insert(card.clone()),
        }
    }
}
