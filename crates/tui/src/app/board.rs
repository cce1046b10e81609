//! Keeps the state in step with the error boards, and passes requests on to them.

use std::sync::Arc;

use super::App;
use crate::context::BoardRequest;

impl App {
    /// Fetches the latest snapshot and settings. Returns whether anything changed.
    pub(super) fn follow_board(&mut self) -> bool {
        let is_first = self.state.settings.is_none();
        let new_settings = renew(&mut self.state.settings, self.host.boards.settings());
        let fields = self.state.settings.iter().filter(|_| is_first).flat_map(|it| &it.fields);
        for field in fields {
            if let Some(complaint) = &field.complaint {
                self.printer.warn(&format!("The setting {complaint}. Using {}.", field.value));
            }
        }
        let Some(session) = &self.state.session else { return new_settings };
        let new_cards = renew(&mut self.state.board, self.host.boards.snapshot(&session.id));
        if new_cards {
            self.board_news.compare(self.state.board.as_ref());
        }
        let must_wait = self.own_command.is_some() || self.printer.is_mid_text();
        let news = self.board_news.take(&self.state, must_wait);
        let had_news = news.is_some();
        self.printer.block(news.unwrap_or_default());
        had_news || new_cards || new_settings
    }

    pub(super) fn ask_board(&mut self, request: BoardRequest) {
        let Some(session) = &self.state.session else { return };
        let boards = &self.host.boards;
        let (verb, outcome) = match request {
            BoardRequest::Change(verb, action, scope) => {
                (verb, boards.act(&session.id, action, scope))
            }
            BoardRequest::Diagnose(card) => {
                ("diagnose", boards.diagnose(&session.id, card, Some(session.route.clone())))
            }
        };
        self.flash = outcome.err().map(|refusal| format!("Cannot {verb}: {refusal}."));
        self.follow_board();
    }
}

/// Replaces `held`, and says whether that changed it.
fn renew<T>(held: &mut Option<Arc<T>>, latest: Option<Arc<T>>) -> bool {
    let before = std::mem::replace(held, latest);
    before.as_ref().map(Arc::as_ptr) != held.as_ref().map(Arc::as_ptr)
}
