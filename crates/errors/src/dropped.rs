//! Counts of what was left out.

use serde::{Deserialize, Serialize};

/// What the caps dropped, and what never arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Dropped {
    /// Cards that a full list had no room for. A fault that is turned away twice counts twice.
    pub cards: u64,
    /// Errors beyond the most that are read of one group, such as an `AggregateError`.
    pub group_members: u64,
    /// Failed steps of a CI log beyond the most that are read.
    pub steps: u64,
    /// Bytes cut from the ends of over-long lines.
    pub line_bytes: u64,
    /// Gaps in the output.
    pub gaps: u64,
    /// The bytes in those gaps whose size is known.
    pub gap_bytes: u64,
}

impl Dropped {
    pub(crate) fn add(&mut self, more: Self) {
        self.cards = self.cards.saturating_add(more.cards);
        self.group_members = self.group_members.saturating_add(more.group_members);
        self.steps = self.steps.saturating_add(more.steps);
        self.line_bytes = self.line_bytes.saturating_add(more.line_bytes);
        self.gaps = self.gaps.saturating_add(more.gaps);
        self.gap_bytes = self.gap_bytes.saturating_add(more.gap_bytes);
    }
}
