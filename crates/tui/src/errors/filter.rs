//! Which cards `/errors` lists: those of one status that fit a search and a filter.

use dshlens_errors::{Card, Category, Language, Status};
use dshlens_lens::boards::Snapshot;
use dshlens_term::editor::Editor;

pub(super) const LISTS: [Status; 3] = [Status::Active, Status::Resolved, Status::Ignored];

#[derive(Default)]
pub(super) struct Filter {
    /// An index into [`LISTS`].
    pub(super) list: usize,
    pub(super) search: Editor,
    pub(super) facet: Option<Facet>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Facet {
    Language(Language),
    Category(Category),
}

impl Facet {
    pub(super) fn name(self) -> String {
        match self {
            Self::Language(language) => format!("language {language}"),
            Self::Category(category) => format!("category {category}"),
        }
    }

    fn of(card: &Card) -> [Self; 2] {
        [Self::Language(card.language), Self::Category(card.category)]
    }
}

impl Filter {
    pub(super) fn is_narrowed(&self) -> bool {
        self.facet.is_some() || !self.search.is_empty()
    }

    /// The fitting cards of every list.
    pub(super) fn fitting<'a>(&self, snapshot: &'a Snapshot) -> Vec<&'a Card> {
        let search = self.search.text();
        let fits = |card: &&Card| {
            self.facet.is_none_or(|facet| Facet::of(card).contains(&facet)) && card.matches(search)
        };
        snapshot.cards.iter().filter(fits).collect()
    }

    pub(super) fn listed<'a>(&self, snapshot: &'a Snapshot) -> Vec<&'a Card> {
        let mut cards = self.fitting(snapshot);
        cards.retain(|card| card.status == LISTS[self.list]);
        cards
    }

    /// Goes through the languages on this list, then its categories, and then back to all.
    pub(super) fn next_facet(&mut self, snapshot: &Snapshot) {
        let mut facets = Vec::new();
        let cards = snapshot.cards.iter().filter(|card| card.status == LISTS[self.list]);
        for facet in cards.flat_map(Facet::of) {
            if !facets.contains(&facet) {
                facets.push(facet);
            }
        }
        facets.sort_by_key(|facet| matches!(facet, Facet::Category(_)));
        let at = facets.iter().position(|facet| Some(*facet) == self.facet);
        self.facet = facets.get(at.map_or(0, |at| at + 1)).copied();
    }
}
