//! The cards of one project and their life cycle, within fixed caps.
//!
//! A board is a pure function of runs' reports, people's actions and the time. Identity,
//! resolution and health are decided here and nowhere else.

mod actions;
mod apply;
mod coverage;
mod health;
mod identity;
mod import;

use std::collections::HashMap;

pub use actions::{Change, Changed, UnknownCard};
pub(crate) use health::Standing;
pub use health::{Health, Pass};
use serde::{Deserialize, Serialize};

use crate::card::{Card, Resolution, Status};
use crate::card_id::CardId;
use crate::dropped::Dropped;
use crate::time::UnixMillis;

/// A full list keeps cards this recent rather than a new one: in a flood of errors the first ones
/// are the cause of the rest.
pub(crate) const BURST_MILLIS: u64 = 10_000;

/// How much a board keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Lines of context on a new card.
    pub max_context_lines: usize,
    /// Active and stale cards together.
    pub max_active: usize,
    /// Resolved cards.
    pub max_resolved: usize,
    /// Ignored cards.
    pub max_ignored: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_context_lines: 30, max_active: 100, max_resolved: 100, max_ignored: 100 }
    }
}

/// The length of each list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Counts {
    /// Active cards.
    pub active: usize,
    /// Stale cards.
    pub stale: usize,
    /// Resolved cards.
    pub resolved: usize,
    /// Ignored cards.
    pub ignored: usize,
}

/// A prefix that names no single card.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FindError {
    /// No fingerprint starts with it.
    #[error("no card's fingerprint starts with {0:?}; see `dshlens errors list --all`")]
    None(String),
    /// This many do.
    #[error("{0:?} is the start of {1} cards' fingerprints; give more of it")]
    Several(String, usize),
}

/// The cards of one project.
#[derive(Clone, Debug, Default)]
pub struct Board {
    pub(crate) limits: Limits,
    cards: Vec<Card>,
    /// Where each card is in `cards`.
    places: HashMap<CardId, usize>,
    pub(crate) dropped: Dropped,
    pub(crate) standing: Standing,
    pub(crate) revision: u64,
}

impl Board {
    /// An empty board.
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// The caps in force.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Changes the caps. A list that is now too long loses no card until another needs its place.
    pub fn set_limits(&mut self, limits: Limits) {
        if self.limits != limits {
            self.limits = limits;
            self.revision += 1;
        }
    }

    /// Every card, in order of first appearance.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// The cards of one list.
    pub fn list(&self, status: Status) -> impl Iterator<Item = &Card> {
        self.cards.iter().filter(move |card| card.status == status)
    }

    /// The card with this fingerprint.
    pub fn card(&self, id: CardId) -> Option<&Card> {
        self.places.get(&id).map(|&place| &self.cards[place])
    }

    /// The one card whose fingerprint starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<&Card, FindError> {
        let start = prefix.to_ascii_lowercase();
        let has_prefix =
            |card: &&Card| !start.is_empty() && card.fingerprint.to_string().starts_with(&start);
        match self.cards.iter().filter(has_prefix).collect::<Vec<_>>()[..] {
            [card] => Ok(card),
            [] => Err(FindError::None(prefix.to_owned())),
            ref several => Err(FindError::Several(prefix.to_owned(), several.len())),
        }
    }

    /// A number that grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The cards that were added or changed after `revision`.
    pub fn changed_since(&self, revision: u64) -> impl Iterator<Item = &Card> {
        self.cards.iter().filter(move |card| card.revision > revision)
    }

    /// The length of each list.
    pub fn counts(&self) -> Counts {
        Counts {
            active: self.list(Status::Active).count(),
            stale: self.list(Status::Stale).count(),
            resolved: self.list(Status::Resolved).count(),
            ignored: self.list(Status::Ignored).count(),
        }
    }

    /// What was dropped or lost since the board was last cleared.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }

    /// The board with only the cards that a session's commands have shown. It is not healthy while
    /// the rest of the project is broken.
    #[must_use]
    pub fn of_session(&self, session: &str) -> Self {
        let cards = self.cards.iter().filter(|card| card.shown_in(session)).cloned().collect();
        let is_broken = self.health() == Health::Broken;
        let standing = if is_broken { Standing::default() } else { self.standing.clone() };
        let mut board = Self { cards, standing, places: HashMap::new(), ..*self };
        board.reindex();
        board
    }

    /// Adds the cards of another log's board after its own.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.dropped.add(other.dropped);
        if other.standing.pass.is_some() {
            self.standing = other.standing;
        }
        for card in other.cards {
            match self.places.get(&card.fingerprint) {
                Some(&place) => self.cards[place].count += card.count,
                None if self.next_to_go(card.status).is_some() => self.dropped.cards += 1,
                None => self.insert(card),
            }
        }
    }

    /// Becomes `other`, with a revision that is still higher than any before.
    pub fn replace(&mut self, other: Self) {
        *self = Self { revision: self.revision.max(other.revision) + 1, ..other };
    }

    /// Takes in a saved card, whatever the caps. Of two versions of one card, the one updated later
    /// stays.
    pub fn restore(&mut self, card: Card) {
        if self.card(card.fingerprint).is_none_or(|known| known.updated < card.updated) {
            self.insert(card);
        }
    }

    /// Adds a saved card, or replaces the one with its fingerprint, whatever the caps.
    pub fn insert(&mut self, mut card: Card) {
        self.revision += 1;
        card.revision = self.revision;
        if let Some(&place) = self.places.get(&card.fingerprint) {
            self.cards[place] = card;
        } else if self.cards.last().is_none_or(|last| last.first_seen <= card.first_seen) {
            self.places.insert(card.fingerprint, self.cards.len());
            self.cards.push(card);
        } else {
            let place = self.cards.partition_point(|known| known.first_seen <= card.first_seen);
            self.cards.insert(place, card);
            self.reindex();
        }
    }

    /// Removes the cards that `keep` refuses, and returns them.
    pub fn retain(&mut self, keep: impl Fn(&Card) -> bool) -> Vec<Card> {
        let removed: Vec<Card> = self.cards.extract_if(.., |card| !keep(card)).collect();
        if !removed.is_empty() {
            self.reindex();
            self.revision += 1;
        }
        removed
    }

    fn reindex(&mut self) {
        self.places = self.cards.iter().map(|card| card.fingerprint).zip(0..).collect();
    }

    fn edit(&mut self, id: CardId, now: UnixMillis) -> Option<&mut Card> {
        let card = &mut self.cards[*self.places.get(&id)?];
        self.revision += 1;
        card.revision = self.revision;
        card.updated = now;
        Some(card)
    }

    /// Puts a card on another list, which drops its stalest card if it is full.
    fn relist(&mut self, id: CardId, status: Status, now: UnixMillis) -> Option<&mut Card> {
        if list_of(self.card(id)?.status) != list_of(status) {
            self.make_room(status);
        }
        let card = self.edit(id, now)?;
        card.status = status;
        card.settling_command = None;
        Some(card)
    }

    /// The card that a full list would give up for another.
    fn next_to_go(&self, status: Status) -> Option<&Card> {
        let cap = match status {
            Status::Active | Status::Stale => self.limits.max_active,
            Status::Resolved => self.limits.max_resolved,
            Status::Ignored => self.limits.max_ignored,
        };
        let members = || self.cards.iter().filter(|card| list_of(card.status) == list_of(status));
        if self.cards.len() < cap || members().count() < cap {
            return None;
        }
        members().min_by_key(|card| (card.status != Status::Stale, card.updated, card.revision))
    }

    /// Ends the resolving of a card, which a board that keeps no resolved cards drops.
    fn set_resolution(&mut self, id: CardId, status: Status, resolution: Resolution) {
        if let Some(card) = self.relist(id, status, resolution.at) {
            card.resolution = Some(resolution);
        }
        if status == Status::Resolved && self.limits.max_resolved == 0 {
            self.retain(|card| card.fingerprint != id);
        }
    }

    fn make_room(&mut self, status: Status) {
        if let Some(id) = self.next_to_go(status).map(|card| card.fingerprint) {
            self.retain(|card| card.fingerprint != id);
            self.dropped.cards += 1;
        }
    }
}

/// Stale cards share the cap of the active ones.
fn list_of(status: Status) -> Status {
    if status == Status::Stale { Status::Active } else { status }
}
