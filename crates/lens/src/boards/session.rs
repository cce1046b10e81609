//! What the boards keep for one session of DSH's.

use std::collections::BTreeMap;
use std::sync::Arc;

use dshlens_errors::{Card, UnixMillis};
use dshlens_harness::link::CallError;
use dshlens_project::{Project, SharedBoard};

use super::Snapshot;

pub(super) type Waiter = Box<dyn FnOnce(Arc<Snapshot>) + Send>;

/// Release 0.1.0 kept each session's cards in Harness's storage. They are read, never changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Import {
    Due,
    UnderWay,
    Done,
}

pub(super) struct SessionState {
    pub(super) project: Project,
    pub(super) import: Import,
    /// How many of its old cards are damaged or from a later release.
    pub(super) unreadable: usize,
    pub(super) import_failure: Option<String>,
    /// What the last clear removed.
    pub(super) cleared: Vec<Card>,
    pub(super) waiters: Vec<Waiter>,
    pub(super) last_used: UnixMillis,
}

impl SessionState {
    pub(super) fn new(project: Project) -> Self {
        Self {
            project,
            import: Import::Due,
            unreadable: 0,
            import_failure: None,
            cleared: Vec::new(),
            waiters: Vec::new(),
            last_used: UnixMillis(0),
        }
    }

    /// No output is read before the old cards are in, or an ignored one would be news again.
    pub(super) fn is_open(&self) -> bool {
        self.import == Import::Done
    }

    pub(super) fn finish_import(
        &mut self,
        id: &str,
        reply: Result<BTreeMap<String, String>, CallError>,
        board: &mut SharedBoard,
        now: UnixMillis,
    ) {
        self.import = Import::Done;
        self.import_failure = reply.as_ref().err().map(ToString::to_string);
        let records = reply.unwrap_or_default();
        let mut cards: Vec<Card> =
            records.values().filter_map(|record| Card::from_record(record).ok()).collect();
        self.unreadable = records.len() - cards.len();
        cards.sort_by_key(|card| card.first_seen);
        if !cards.is_empty() {
            board.import(id, cards, now);
        }
    }
}
