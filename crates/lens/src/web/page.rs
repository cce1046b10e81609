//! What the page is sent of a board.

use std::collections::BTreeMap;

use dshlens_errors::{Card, CardId, explanation_in_chinese};
use serde::Serialize;

use super::markdown::{self, MarkdownNode};
use crate::boards::{CUT_NOTE, Snapshot};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct BoardMessage<'a> {
    #[cfg_attr(test, ts(type = "'board'"))]
    kind: &'static str,
    snapshot: &'a Snapshot,
    /// The page saves this as its export, which thus reads the same as the terminal's.
    markdown: String,
    extras: BTreeMap<CardId, CardExtras>,
}

/// What the page needs of a card besides its public JSON.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CardExtras {
    search_text: String,
    chinese_explanation: Option<&'static str>,
    diagnosis: Vec<MarkdownNode>,
    is_diagnosis_cut: bool,
}

impl<'a> BoardMessage<'a> {
    pub(super) fn of(snapshot: &'a Snapshot) -> Self {
        let extras = snapshot.cards().iter().map(|card| (card.fingerprint, CardExtras::of(card)));
        Self { kind: "board", snapshot, markdown: snapshot.to_markdown(), extras: extras.collect() }
    }
}

impl CardExtras {
    fn of(card: &Card) -> Self {
        let diagnosis = card.diagnosis.as_deref().unwrap_or_default();
        // The page says it in its own language.
        let cut_diagnosis = diagnosis.strip_suffix(CUT_NOTE);
        Self {
            search_text: card.search_text(),
            chinese_explanation: card.explanation.as_deref().and_then(explanation_in_chinese),
            diagnosis: markdown::parse(cut_diagnosis.unwrap_or(diagnosis)),
            is_diagnosis_cut: cut_diagnosis.is_some(),
        }
    }
}

#[test]
fn the_pages_typescript_is_current() {
    let mut types = dshlens_harness::typescript::Types::default();
    types.declare::<BoardMessage>();
    types.declare::<dshlens_instructions::Portable>();
    types.assert_current("page.ts", "crates/lens/src/web/page.rs", "");
}
