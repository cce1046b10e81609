//! One project's board, with the diagnoses that are under way for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use dshlens_errors::{
    Board, CardId, Change, Changed, Files, Limits, UnixMillis, UnknownCard, redact,
};
use dshlens_harness::link::CallError;
use dshlens_project::SharedBoard;

use super::{Diagnosis, SettingValues, Storage};

pub(super) struct ProjectBoard {
    pub(super) shared: SharedBoard,
    pub(super) files: Arc<dyn Files>,
    pub(super) diagnoses: BTreeMap<CardId, Diagnosis>,
    /// Such as that a damaged store was set aside.
    pub(super) notice: Option<String>,
    pub(super) last_used: UnixMillis,
    /// What the latest snapshots were made from. `None` after a change that it would not show.
    published: Option<(u64, Storage)>,
}

impl ProjectBoard {
    pub(super) fn new(shared: SharedBoard, files: Arc<dyn Files>) -> Self {
        Self {
            shared,
            files,
            diagnoses: BTreeMap::new(),
            notice: None,
            last_used: UnixMillis(0),
            published: None,
        }
    }

    /// Applies a change under this profile's caps, which another profile may have replaced.
    pub(super) fn change(
        &mut self,
        change: Change,
        limits: Limits,
        now: UnixMillis,
    ) -> Result<Changed, UnknownCard> {
        if self.shared.board().limits() != limits {
            self.shared.change(Change::SetLimits(limits), now)?;
        }
        self.shared.change(change, now)
    }

    pub(super) fn finish_diagnosis(
        &mut self,
        card: CardId,
        reply: Result<String, CallError>,
        now: UnixMillis,
    ) {
        self.mark_changed();
        let reason = match reply {
            Ok(text) if text.trim().is_empty() => "the model's answer was empty".to_owned(),
            Ok(text) => {
                self.diagnoses.remove(&card);
                // The card may have been cleared meanwhile.
                let _ = self.shared.change(Change::Diagnose(card, text.trim().to_owned()), now);
                return;
            }
            Err(CallError::TimedOut(deadline)) => {
                format!("the model did not answer within {} s", deadline.as_secs())
            }
            Err(error) => redact(&error.to_string()).into_owned(),
        };
        self.diagnoses.insert(card, Diagnosis::Failed { reason });
    }

    pub(super) fn storage(&self) -> Storage {
        match self.shared.failure() {
            _ if !self.shared.saves() => Storage::Absent,
            Some(reason) => Storage::Failing { reason: reason.to_owned() },
            None => Storage::Working,
        }
    }

    /// Whether forgetting the board now would lose nothing that can be saved.
    pub(super) fn is_idle(&self) -> bool {
        !self.shared.has_unsaved_changes()
            && self.diagnoses.values().all(|state| *state != Diagnosis::Waiting)
    }

    /// Notes a change that the board's revision does not show.
    pub(super) fn mark_changed(&mut self) {
        self.published = None;
    }

    pub(super) fn has_news(&self) -> bool {
        self.published != Some((self.shared.board().revision(), self.storage()))
    }

    /// The board for the next snapshots.
    pub(super) fn publish(&mut self, settings: SettingValues) -> Arc<Board> {
        // A failure is in every snapshot while it lasts.
        if let Some(notice) = self.shared.take_notice()
            && self.shared.failure() != Some(&notice)
        {
            self.notice = Some(notice);
        }
        let board = self.shared.board();
        self.published = Some((board.revision(), self.storage()));
        self.diagnoses
            .retain(|&id, state| *state == Diagnosis::Waiting || board.card(id).is_some());
        let mut shown = board.clone();
        if !settings.explanations {
            for mut card in board.cards().iter().cloned() {
                card.explanation = None;
                shown.insert(card);
            }
        }
        Arc::new(shown)
    }
}
