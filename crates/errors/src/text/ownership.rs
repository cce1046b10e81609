//! What a user's rules say about whose code a file is.

use std::cell::RefCell;
use std::sync::Arc;

use globset::GlobSet;

thread_local! {
    /// Every matcher asks whose a file is, so the answer is not passed to each.
    static IN_FORCE: RefCell<Ownership> = RefCell::default();
}

#[derive(Clone, Default)]
pub(crate) struct Ownership(Vec<Arc<(GlobSet, bool)>>);

impl Ownership {
    pub(crate) fn add(&mut self, first_party: GlobSet, third_party: GlobSet) {
        let sets = [(third_party, false), (first_party, true)];
        self.0.extend(sets.into_iter().filter(|(set, _)| !set.is_empty()).map(Arc::new));
    }

    /// Makes these the rules of this thread, until the next reader puts its own in force.
    pub(crate) fn put_in_force(&self) {
        IN_FORCE.with_borrow_mut(|rules| rules.clone_from(self));
    }

    /// `None` if no rule names the file. A later rule wins.
    pub(super) fn is_own(file: &str) -> Option<bool> {
        IN_FORCE.with_borrow(|Self(rules)| {
            rules.iter().rfind(|rule| rule.0.is_match(file.replace('\\', "/"))).map(|rule| rule.1)
        })
    }
}
