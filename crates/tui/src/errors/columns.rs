//! A card as one row of a list: its type and message, `file:line` and count.

use dshlens_errors::Card;
use dshlens_term::{Line, Role, Style, text};

use super::{end_of, place_of};
use crate::format;

/// The widths of a list's title and place. A count follows them.
pub(super) struct Columns {
    title: usize,
    place: usize,
}

impl Columns {
    pub(super) fn fit(cards: &[&Card], root: &str, width: usize) -> Self {
        let widest = |cell: &dyn Fn(&Card) -> String| {
            cards.iter().map(|card| text::width(&cell(card))).max().unwrap_or(0)
        };
        let place = widest(&|card| place_of(card, root)).min(width / 3);
        // The pointer and the space after each of the two columns take two cells each.
        let room = width.saturating_sub(place + widest(&times) + 6);
        Self { title: widest(&Card::title).min(room), place }
    }

    pub(super) fn row(&self, card: &Card, root: &str, style: Style) -> Line {
        Line::styled(card.title(), style)
            .fitted(self.title)
            .and("  ", Role::Plain)
            .then(&Line::muted(end_of(&place_of(card, root), self.place)).fitted(self.place))
            .and(format!("  {}", times(card)), Role::Muted)
    }
}

fn times(card: &Card) -> String {
    format!("×{}", format::short(card.count))
}
