//! One session's board, with what is under way for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use dshlens_errors::{Board, Card, CardId, Limits, UnixMillis, redact};
use dshlens_harness::SessionId;
use dshlens_harness::link::CallError;
use dshlens_harness::protocol::SettingValues;

use super::ledger::Ledger;
use super::{Action, Diagnosis, Refusal, Snapshot};

pub(super) type Waiter = Box<dyn FnOnce(Arc<Snapshot>) + Send>;

#[derive(Default)]
pub(super) struct Desk {
    pub(super) board: Board,
    pub(super) ledger: Ledger,
    pub(super) diagnoses: BTreeMap<CardId, Diagnosis>,
    pub(super) waiters: Vec<Waiter>,
    cleared: Vec<Card>,
    pub(super) last_used: UnixMillis,
    /// The board's revision in the latest snapshot. `None` after any other change.
    shown: Option<u64>,
}

impl Desk {
    /// Nothing is scanned before the saved cards are in, or a count would start again at one.
    pub(super) fn is_open(&self) -> bool {
        self.ledger.storage.is_some()
    }

    pub(super) fn configure(&mut self, settings: SettingValues) {
        let mut limits = Limits::default();
        limits.max_context_lines = settings.max_context_lines;
        limits.max_active = settings.max_active;
        limits.max_resolved = settings.max_resolved;
        limits.max_ignored = settings.max_ignored;
        self.board.set_limits(limits);
    }

    pub(super) fn act(&mut self, action: Action, now: UnixMillis) -> Result<(), Refusal> {
        if matches!(action, Action::Clear | Action::ClearResolved) {
            self.cleared = self.board.cards().to_vec();
        }
        match action {
            Action::UndoClear => self.cleared.drain(..).for_each(|card| self.board.restore(card)),
            Action::Resolve(card) => self.board.resolve(card, now)?,
            Action::Ignore(card) => self.board.ignore(card, now)?,
            Action::Unignore(card) => self.board.unignore(card, now)?,
            Action::ClearResolved => self.board.clear_resolved(),
            Action::Clear => self.board.clear(),
        }
        Ok(())
    }

    pub(super) fn diagnosed(
        &mut self,
        card: CardId,
        reply: Result<String, CallError>,
        now: UnixMillis,
    ) {
        self.touch();
        let reason = match reply {
            Ok(text) if text.trim().is_empty() => "the model's answer was empty".to_owned(),
            Ok(text) => {
                self.diagnoses.remove(&card);
                // The card may have been cleared meanwhile.
                return self.board.set_diagnosis(card, text.trim(), now).unwrap_or_default();
            }
            Err(CallError::TimedOut(deadline)) => {
                format!("the model did not answer within {} s", deadline.as_secs())
            }
            Err(error) => redact(&error.to_string()).into_owned(),
        };
        self.diagnoses.insert(card, Diagnosis::Failed { reason });
    }

    /// Notes a change that the board's revision does not show.
    pub(super) fn touch(&mut self) {
        self.shown = None;
    }

    pub(super) fn has_news(&self) -> bool {
        self.is_open() && self.shown != Some(self.board.revision())
    }

    pub(super) fn snapshot(
        &mut self,
        session: &SessionId,
        revision: u64,
        settings: SettingValues,
    ) -> Option<Snapshot> {
        let board = &self.board;
        self.shown = Some(board.revision());
        self.diagnoses
            .retain(|&id, state| *state == Diagnosis::Waiting || board.card(id).is_some());
        let mut cards = board.cards().to_vec();
        if !settings.explanations {
            cards.iter_mut().for_each(|card| card.explanation = None);
        }
        Some(Snapshot {
            schema: 1,
            session: session.clone(),
            revision,
            enabled: settings.enabled,
            health: board.health(),
            counts: board.counts(),
            dropped: board.dropped(),
            storage: self.ledger.storage.clone()?,
            unreadable: self.ledger.unreadable.len(),
            diagnoses: self.diagnoses.clone(),
            cards,
        })
    }
}
