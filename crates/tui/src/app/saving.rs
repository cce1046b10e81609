//! Keeps what the user has written, and DSH does not have, on disk.

use std::time::Duration;

use dshlens_harness::protocol::Message;
use dshlens_term::editor::Editor;

use super::App;
use crate::{Draft, format};

/// The most typing that a kill can lose.
const SAVE_DELAY: Duration = Duration::from_millis(250);

impl App {
    pub(super) fn restore_saved_draft(&mut self) {
        let mut damaged = Vec::new();
        if let Some(draft) = self.drafts.adopt(&mut damaged) {
            self.composer.restore_message(draft);
        }
        for path in damaged {
            let path = format::home_relative(&path);
            self.printer
                .warn(&format!("A saved draft is damaged. What is left of it is in {path}"));
        }
    }

    pub(super) fn save_draft_soon(&mut self) {
        self.save_draft_at.get_or_insert(self.now + SAVE_DELAY);
    }

    pub(super) fn save_draft_if_due(&mut self) {
        if self.save_draft_at.take_if(|at| *at <= self.now).is_some() {
            // A failure is reported at exit, where the draft is printed.
            self.save_draft();
        }
    }

    pub(super) fn save_draft(&mut self) -> Draft {
        let draft = self.unsent_message();
        let is_empty = draft.is_empty();
        match self.drafts.save(draft) {
            _ if is_empty => Draft::Empty,
            Ok(()) => Draft::Saved,
            Err(cause) => Draft::Unsaved(self.unsent_message().text, cause),
        }
    }

    fn unsent_message(&self) -> Message {
        let answer = self.asks.draft();
        let follow_ups = self.state.follow_ups.values().map(Editor::text);
        let texts =
            self.unsent.texts().chain(self.composer.drafts()).chain([&*answer]).chain(follow_ups);
        Message {
            text: texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n"),
            images: self.unsent.images().chain(&self.composer.images).cloned().collect(),
        }
    }
}
