//! Puts the cards of one step in order, and folds a flood of one kind into one.

use std::collections::HashMap;

use crate::card::{Card, Category, Member, Status};
use crate::plain;

/// A program that prints more than this after an error has probably gone on.
const LAST_LINES: u64 = 60;
/// More cards of one kind than this become one.
const MAX_OF_A_KIND: usize = 50;
const MAX_MEMBERS: usize = 200;

pub(super) fn order(cards: &mut [Card], last_line: u64) {
    cards.iter_mut().for_each(|card| card.reading.reason = tier(card, last_line).1);
    cards.sort_by_key(|card| (tier(card, last_line).0, card.log_line));
}

/// The lowest comes first. Within a tier the earliest does, as it may have caused the rest.
fn tier(card: &Card, last_line: u64) -> (u8, &'static str) {
    let is_last = last_line <= card.reading.last_line + LAST_LINES;
    let is_finding = matches!(card.category, Category::Compile | Category::Build | Category::Test);
    match card.reading.matcher {
        _ if card.status != Status::Active => (5, "the log later shows that it was fixed"),
        plain::MATCHER => (2, "no matcher knew the output, and this reads most like its reason"),
        _ if card.test.is_some() => (0, "a failed test comes first"),
        _ if is_finding && !card.reading.is_weak => {
            (0, "what a compiler, linter or build rejects comes first")
        }
        _ if is_last && !card.reading.is_weak => (1, "the output ends soon after it"),
        _ if is_last => (3, "it is only a line that was logged near the end"),
        _ => (4, "the output goes on long after it, so it may have been handled"),
    }
}

pub(super) fn fold(cards: Vec<Card>) -> Vec<Card> {
    let kind_of = |card: &Card| (card.status, card.tool.clone(), card.root_cause.kind.clone());
    let mut sizes = HashMap::new();
    cards.iter().for_each(|card| *sizes.entry(kind_of(card)).or_insert(0) += 1);
    let mut firsts = HashMap::new();
    let mut folded: Vec<Card> = Vec::new();
    for card in cards {
        let kind = kind_of(&card);
        let first = *firsts.entry(kind.clone()).or_insert(folded.len());
        if sizes[&kind] <= MAX_OF_A_KIND || first == folded.len() {
            folded.push(card);
            continue;
        }
        let group = folded[first].group.get_or_insert_default();
        group.others += 1;
        if group.members.len() < MAX_MEMBERS {
            let title = card.title();
            group.members.push(Member {
                title,
                location: card.location,
                test: card.test,
                log_line: card.log_line,
            });
        }
    }
    folded
}
