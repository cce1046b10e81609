//! Takes in the cards that release 0.1.0 saved for each session.

use super::Board;
use crate::card::{Card, Status};
use crate::time::UnixMillis;

impl Board {
    /// Adds a card from a session's own board, whatever the caps. If the project has a card for
    /// that fault already, the two become one.
    pub fn import(&mut self, mut card: Card, now: UnixMillis) {
        // A card would otherwise be stale on arrival, and its status would not be the saved one.
        card.tracking.confirmed = now;
        let known = self.cards.iter().find(|known| {
            known.fingerprint == card.fingerprint || super::identity::is_imported_as(&card, known)
        });
        let card = match known.cloned() {
            Some(known) if known.last_seen < card.last_seen && known.tracking.is_imported => {
                merged(known, card)
            }
            Some(known) => Card { fingerprint: known.fingerprint, ..merged(card, known) },
            None => card,
        };
        self.retain(|known| known.fingerprint != card.fingerprint);
        self.insert(card);
    }
}

/// One card for two of the same fault, with the fingerprint of the older and the text of the newer.
pub(super) fn merged(older: Card, mut newer: Card) -> Card {
    newer.fingerprint = older.fingerprint;
    newer.count = newer.count.saturating_add(older.count);
    newer.first_seen = newer.first_seen.min(older.first_seen);
    if older.status == Status::Ignored {
        newer.status = Status::Ignored;
        newer.settling_command = None;
    }
    newer.diagnosis = match (older.diagnosis, newer.diagnosis.take()) {
        (Some(first), Some(second)) if !first.contains(&second) => Some(first + "\n\n" + &second),
        (first, second) => first.or(second),
    };
    let later = std::mem::replace(&mut newer.sessions, older.sessions);
    for session in later {
        if !newer.shown_in(&session) {
            newer.sessions.push(session);
        }
    }
    newer
}
