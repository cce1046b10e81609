//! The project's error board in the terminal: `/errors`, its health, and news of its cards.

mod columns;
mod detail;
mod export;
mod filter;
mod news;
mod view;

use std::path::Path;

use dshlens_errors::{Card, Health};
use dshlens_term::{Role, text};
pub(crate) use news::News;

use crate::context::{Context, State};
use crate::format;

/// `/errors [WORDS]`.
pub(crate) fn browse(cx: &mut Context, search: &str) {
    cx.open(view::BoardView::new(search));
}

/// For the status line, with its rank there. Unknown health is left out.
pub(crate) fn health(state: &State) -> Option<(u8, String, Role)> {
    let snapshot = state.board.as_ref().filter(|snapshot| snapshot.enabled)?;
    match snapshot.health {
        Health::Unknown => None,
        Health::Healthy => Some((5, "healthy".to_owned(), Role::Success)),
        Health::Broken => Some((1, format::count(snapshot.counts.active, "error"), Role::Error)),
    }
}

/// A card's `file:line`, from the project's root where the file is inside it.
fn place_of(card: &Card, root: &str) -> String {
    let Some(location) = &card.location else { return String::new() };
    let file = Path::new(&location.file);
    let file = file.strip_prefix(root).unwrap_or(file).display();
    location.line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
}

/// Of a long path, the file and line matter most.
fn end_of(place: &str, width: usize) -> String {
    if text::width(place) <= width {
        return place.to_owned();
    }
    let mut ends = place.char_indices().map(|(at, _)| &place[at..]);
    format!("…{}", ends.find(|end| text::width(end) < width).unwrap_or_default())
}
