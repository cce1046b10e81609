//! One line in the transcript when a card appears, and one when it resolves by itself.
//!
//! While a call runs or a reply is being written the lines wait in the live region, so that they
//! follow the output that caused them and never split a paragraph.

use std::sync::Arc;

use dshlens_errors::{Card, Evidence, Status};
use dshlens_lens::boards::Snapshot;
use dshlens_term::{Line, Role};

use super::{end_of, place_of};
use crate::context::State;

const MAX_ROWS: usize = 3;
/// Caps the notes, so that a server that keeps failing in new ways does not fill the screen.
const MAX_PRINTS_WHILE_IDLE: usize = 5;

#[derive(Default)]
pub(crate) struct News {
    /// The board as it was at the last announcement.
    told: Option<Arc<Snapshot>>,
    untold: Vec<Change>,
    prints_while_idle: usize,
}

struct Change {
    head: Line,
    place: String,
    remark: &'static str,
}

impl News {
    pub(crate) fn compare(&mut self, latest: Option<&Arc<Snapshot>>) {
        self.untold.clear();
        match (&self.told, latest) {
            (Some(told), Some(latest))
                if told.session == latest.session && told.project == latest.project =>
            {
                let change =
                    |card: &Card| change(told.card(card.fingerprint), card, &latest.project);
                self.untold.extend(latest.cards().iter().filter_map(change));
            }
            // Cards that were already saved are not announced.
            _ => {}
        }
        if self.untold.is_empty() {
            self.told = latest.cloned();
        }
    }

    /// The rows to print, once the waiting lines may leave the live region.
    pub(crate) fn take(&mut self, state: &State, must_wait: bool) -> Option<Vec<Line>> {
        let session = state.session.as_ref()?;
        if session.running {
            self.prints_while_idle = 0;
        }
        if self.untold.is_empty() || must_wait || !session.transcript.running_calls().is_empty() {
            return None;
        }
        self.prints_while_idle += 1;
        let is_welcome = self.prints_while_idle <= MAX_PRINTS_WHILE_IDLE;
        let rows = if is_welcome { self.rows(state.size.text_width()) } else { Vec::new() };
        self.untold.clear();
        self.told.clone_from(&state.board);
        Some(rows)
    }

    pub(crate) fn rows(&self, width: usize) -> Vec<Line> {
        let shown = if self.untold.len() > MAX_ROWS { MAX_ROWS - 1 } else { self.untold.len() };
        let row = |Change { head, place, remark }: &Change| {
            let place = end_of(place, width / 4);
            let facts = [place.as_str(), remark].into_iter().filter(|fact| !fact.is_empty());
            let tail = Line::muted(facts.flat_map(|fact| [" · ", fact]).collect::<String>());
            let room = width.saturating_sub(tail.width()).max(width / 2);
            head.clipped(room).then(&tail).clipped(width)
        };
        let more = self.untold.len() - shown;
        let more = (more > 0).then(|| Line::muted(format!("  … and {more} more in /errors")));
        self.untold[..shown].iter().map(row).chain(more).collect()
    }
}

fn change(before: Option<&Card>, card: &Card, root: &str) -> Option<Change> {
    let evidence = card.resolution.as_ref().map(|resolution| &resolution.evidence);
    // A card that the user reopened has not occurred again.
    let has_recurred = before.is_some_and(|before| before.count < card.count);
    let (mark, role, remark) = match (before.map(|card| card.status), card.status, evidence) {
        (None, Status::Active, _) => ("● Error", Role::Error, "/errors"),
        (Some(Status::Resolved | Status::Stale), Status::Active, _) if has_recurred => {
            ("● Error again", Role::Error, "/errors")
        }
        (Some(Status::Active), _, Some(Evidence::CleanRun { .. })) => {
            ("● Resolved", Role::Success, "ran clean")
        }
        (Some(Status::Active), _, Some(Evidence::SuccessLine { .. })) => {
            ("● Resolved", Role::Success, "recovered")
        }
        (Some(Status::Active), _, Some(Evidence::NotShown { .. })) => {
            ("● Resolved", Role::Success, "no longer shown")
        }
        (Some(Status::Active), _, Some(Evidence::ChecksPassed { .. })) => {
            ("● Resolved", Role::Success, "a one-off")
        }
        _ => return None,
    };
    let title = card.title();
    // The type `Error` is left out, since the line already starts with that word.
    let title = title.strip_prefix("Error: ").unwrap_or(&title);
    let head = Line::styled(mark, role).and(format!(" {title}"), Role::Plain);
    Some(Change { head, place: place_of(card, root), remark })
}
