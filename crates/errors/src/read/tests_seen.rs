//! Which tests' failures have come in full, so that a summary of them adds no card.

use std::collections::HashSet;

use super::run::MAX_REMEMBERED;
use crate::card::Category;
use crate::card_id::CardId;
use crate::finding::Finding;
use crate::fingerprint;

const MAX_UNNAMED: usize = 64;

#[derive(Default)]
pub(super) struct TestsSeen {
    named: HashSet<CardId>,
    /// The headlines of failures whose tests the output does not name.
    unnamed: Vec<String>,
    /// Whether something cut lines out of the output.
    pub(super) is_cut: bool,
}

fn name(finding: &Finding) -> Option<CardId> {
    finding.test.as_deref().map(|test| fingerprint::of_words([test]))
}

impl TestsSeen {
    pub(super) fn add(&mut self, finding: &Finding) {
        match name(finding) {
            Some(name) if self.named.len() < MAX_REMEMBERED => drop(self.named.insert(name)),
            None if finding.tool.category == Category::Test && self.unnamed.len() < MAX_UNNAMED => {
                self.unnamed.push(finding.root.headline().to_owned())
            }
            _ => {}
        }
    }

    /// Whether the failure that `echo` sums up has come in full. Runners spell a test's name
    /// differently in the two places, so names are only compared where a cut leaves no choice.
    pub(super) fn accounts_for(&self, echo: &Finding) -> bool {
        if !self.is_cut {
            return !self.named.is_empty() || !self.unnamed.is_empty();
        }
        if name(echo).is_some_and(|name| self.named.contains(&name)) {
            return true;
        }
        let said = echo.root.headline().trim_end_matches("...");
        self.unnamed.iter().any(|headline| headline.contains(said))
    }
}
