//! Which cards `/errors` lists: those of one status that fit a search and a filter.

use dshlens_errors::{Card, Category, Language, Status};
use dshlens_lens::boards::{Scope, Snapshot};
use dshlens_term::editor::Editor;

const LISTS: [Status; 4] = [Status::Active, Status::Stale, Status::Resolved, Status::Ignored];

#[derive(Default)]
pub(super) struct Filter {
    /// An index into [`LISTS`].
    list: usize,
    pub(super) scope: Scope,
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
    pub(super) fn status(&self) -> Status {
        LISTS[self.list]
    }

    /// The list of stale cards is left out while it is empty.
    pub(super) fn lists(&self, snapshot: &Snapshot) -> impl Iterator<Item = Status> {
        let shows_stale = snapshot.counts.stale > 0 || self.status() == Status::Stale;
        LISTS.into_iter().filter(move |status| shows_stale || *status != Status::Stale)
    }

    pub(super) fn change_list(&mut self, is_forward: bool, snapshot: &Snapshot) {
        let step = if is_forward { 1 } else { LISTS.len() - 1 };
        self.list = (self.list + step) % LISTS.len();
        if self.status() == Status::Stale && snapshot.counts.stale == 0 {
            self.change_list(is_forward, snapshot);
        }
    }

    pub(super) fn toggle_scope(&mut self) {
        self.scope = if self.scope == Scope::Project { Scope::Session } else { Scope::Project };
    }

    pub(super) fn widen(&mut self) {
        *self = Self { list: self.list, ..Self::default() };
    }

    pub(super) fn is_narrowed(&self) -> bool {
        self.facet.is_some() || self.scope == Scope::Session || !self.search.is_empty()
    }

    /// The fitting cards of every list.
    pub(super) fn fitting<'a>(&self, snapshot: &'a Snapshot) -> Vec<&'a Card> {
        let search = self.search.text();
        let fits = |card: &&Card| {
            (self.scope == Scope::Project || card.shown_in(&snapshot.session.0))
                && self.facet.is_none_or(|facet| Facet::of(card).contains(&facet))
                && card.matches(search)
        };
        snapshot.cards().iter().filter(fits).collect()
    }

    pub(super) fn listed<'a>(&self, snapshot: &'a Snapshot) -> Vec<&'a Card> {
        let mut cards = self.fitting(snapshot);
        cards.retain(|card| card.status == LISTS[self.list]);
        cards
    }

    /// Goes through the languages on this list, then its categories, and then back to all.
    pub(super) fn next_facet(&mut self, snapshot: &Snapshot) {
        let mut facets = Vec::new();
        let cards = snapshot.cards().iter().filter(|card| card.status == LISTS[self.list]);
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
