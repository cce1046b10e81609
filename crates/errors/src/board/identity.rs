//! Decides which card, if any, an occurrence of a fault belongs to.

use std::cmp::Reverse;

use super::Board;
use crate::card::{Card, Status};
use crate::card_id::CardId;
use crate::check::{Purpose, TestId};
use crate::files::has_suffix;
use crate::report::Occurrence;
use crate::tracking::{Detail, Stage, Traits};

/// The reasons to take an occurrence for a card's fault, from the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// One of the two only says that the other's check failed.
    SameCheck,
    /// The same type of fault on the same line, with other values.
    SamePlace,
    /// The same test fails in the same way, with other values.
    SameTest,
    /// The same words in the same function.
    SameShape,
    /// The same words on the same line number.
    SameKey,
    /// The same words on the same line of source, wherever that has moved.
    SameSource,
    Identical,
}

impl Board {
    pub(super) fn identify(&self, occurrence: &Occurrence, is_apart: bool) -> Option<CardId> {
        let key = occurrence.fault.tracking.traits.key;
        let has_key = |card: &&Card| card.tracking.traits.key == key;
        let is_taken = |card: &&Card| card.tracking.shown == occurrence.round;
        let with_key: Vec<&Card> = self.cards.iter().filter(has_key).collect();
        if let Some(repeated) = with_key.iter().copied().find(is_taken) {
            return Some(repeated.fingerprint);
        }
        let has_other_values = |card: &&Card| is_another_case_of(card, occurrence);
        if let Some(repeated) = self.cards.iter().filter(is_taken).find(has_other_values) {
            return Some(repeated.fingerprint);
        }
        let rank = |card: &Card| {
            let is_foreign = is_apart && card.tracking.shown.run != occurrence.round.run;
            let likeness = likeness(card, occurrence).filter(|_| !is_foreign || has_key(&card))?;
            let distance = card.line().abs_diff(occurrence.fault.line());
            let is_open = card.status != Status::Resolved;
            // Lines move together, so of several alike the first one left is the right one.
            let order = if likeness >= Likeness::SameShape { card.line() } else { distance };
            Some(((likeness, is_open, Reverse(order)), card.fingerprint))
        };
        // Only a card with the key can be identical, and then no other needs comparing.
        let best = with_key.into_iter().filter_map(rank).max();
        let identical = best.filter(|((likeness, ..), _)| *likeness == Likeness::Identical);
        let best = identical
            .or_else(|| self.cards.iter().filter(|card| !is_taken(card)).filter_map(rank).max());
        best.map(|(_, id)| id)
    }

    /// A card that this round has given to a similar fault, though this one is exactly its own.
    pub(super) fn wrongly_taken(&self, occurrence: &Occurrence) -> Option<CardId> {
        let key = Some(occurrence.fault.tracking.traits.key);
        let is_its = |card: &&Card| {
            card.tracking.shown == occurrence.round && card.tracking.previous_key == key
        };
        self.cards.iter().find(is_its).map(|card| card.fingerprint)
    }
}

/// Whether one run of the tests has reached the card's line again, with other values.
fn is_another_case_of(card: &Card, occurrence: &Occurrence) -> bool {
    let fault = &*occurrence.fault;
    let old = &card.tracking.traits;
    // A repeat comes without witnesses.
    let mut witnesses = occurrence.witnesses.iter().chain(&card.tracking.witnesses);
    witnesses.any(|witness| witness.check.purpose == Purpose::Tests)
        && old.stage == Stage::Run
        && card.line() > 0
        && card.location == fault.location
        && card.root_cause.kind == fault.root_cause.kind
        && card.root_cause.kind.is_some()
        && says_much_the_same(card, fault, old)
}

/// Whether two values are equal, if both are known.
fn agree<T: PartialEq>(first: &Option<T>, second: &Option<T>) -> Option<bool> {
    first.as_ref().zip(second.as_ref()).map(|(first, second)| first == second)
}

fn likeness(card: &Card, occurrence: &Occurrence) -> Option<Likeness> {
    let fault = &*occurrence.fault;
    let old = &card.tracking.traits;
    let new = &fault.tracking.traits;
    if card.tracking.is_imported {
        return is_imported_as(card, fault).then_some(Likeness::SameKey);
    }
    if old.detail == Detail::Placeholder || new.detail == Detail::Placeholder {
        return by_check(card, occurrence);
    }
    let tests = || occurrence.witnesses.iter().filter_map(|witness| witness.test.as_ref());
    let is_known = |test: &TestId| card.tracking.tests().any(|it| it.is_same_function(test));
    let same_test = tests().any(is_known);
    if old.detail == Detail::Summary || new.detail == Detail::Summary {
        let same_kind = agree(&card.root_cause.kind, &fault.root_cause.kind) != Some(false);
        return (same_test && same_kind).then_some(Likeness::SameTest);
    }
    let same_source = agree(&old.line_text, &new.line_text);
    if old.key == new.key {
        return Some(if same_source == Some(false) {
            Likeness::SameKey
        } else {
            Likeness::Identical
        });
    }
    if old.file != new.file || card.root_cause.kind != fault.root_cause.kind {
        return None;
    }
    let same_function = match agree(&old.function, &new.function) {
        Some(same) => same,
        // Without the source, only the names of two tests tell their bodies apart.
        None => same_test || tests().next().is_none() || card.tracking.tests().next().is_none(),
    };
    if old.shape == new.shape && same_function {
        return Some(if same_source == Some(true) {
            Likeness::SameSource
        } else {
            Likeness::SameShape
        });
    }
    if same_test && same_function {
        return Some(Likeness::SameTest);
    }
    let same_line = same_source == Some(true) || card.line() == fault.line() && card.line() > 0;
    let is_one_place = same_line && same_function && says_much_the_same(card, fault, old);
    (is_one_place && card.status != Status::Resolved).then_some(Likeness::SamePlace)
}

/// Whether two messages differ in their values alone. A compiler's values are the names that it
/// complains of, and another name is another fault unless the line is the same.
fn says_much_the_same(card: &Card, fault: &Card, old: &Traits) -> bool {
    let without_values = |card: &Card| {
        let value = regex!(r#"'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’|[0-9]+"#);
        value.replace_all(card.root_cause.headline(), "").into_owned()
    };
    let column = |card: &Card| card.location.as_ref().and_then(|location| location.column);
    without_values(card) == without_values(fault)
        && (old.stage == Stage::Run || column(card) == column(fault))
}

/// A placeholder is the same as any open card of its check.
fn by_check(card: &Card, occurrence: &Occurrence) -> Option<Likeness> {
    let old = &card.tracking.traits;
    let new = &occurrence.fault.tracking.traits;
    if old.key == new.key {
        return Some(Likeness::Identical);
    }
    let mut open = card.tracking.witnesses.iter().filter(|witness| !witness.is_cleared);
    let is_related =
        open.any(|old| occurrence.witnesses.iter().any(|it| it.check.overlaps(&old.check)));
    let started = old.stage > Stage::Start && new.stage > Stage::Start;
    (is_related && started && card.resolution.is_none()).then_some(Likeness::SameCheck)
}

/// Whether a card of a version 1 record is for the fault of `other`. Its path is as the tool
/// printed it, and its message may have been redacted otherwise.
pub(super) fn is_imported_as(imported: &Card, other: &Card) -> bool {
    let old = &imported.tracking.traits;
    let new = &other.tracking.traits;
    let same_file = match (&old.file, &new.file) {
        (Some(old), Some(new)) => has_suffix(old, new) || has_suffix(new, old),
        (old, new) => old == new,
    };
    let same_shape = old.shape == new.shape || imported.title() == other.title();
    let same_line = imported.line() == other.line() && other.line() > 0;
    let was_redacted = imported.root_cause.headline().contains("[REDACTED]");
    let same_test = agree(&imported.test, &other.test) != Some(false);
    let is_alike = if other.tracking.is_imported {
        same_shape && (same_line || old.file.is_none())
    } else {
        same_shape && (same_line || same_test) || same_line && was_redacted
    };
    same_file && imported.root_cause.kind == other.root_cause.kind && is_alike
}
