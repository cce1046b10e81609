//! Weak findings, kept in case nothing better comes.

use crate::card_id::CardId;
use crate::context::Transcript;
use crate::finding::{Finding, Weight};
use crate::plain::Reading;
use crate::time::UnixMillis;

/// How long a logged error waits for the trace that would explain it better.
pub(super) const HOLD_MILLIS: u64 = 2000;
const MAX_HELD: usize = 32;

pub(super) struct Held {
    pub(super) id: CardId,
    pub(super) finding: Finding,
    pub(super) text: Transcript,
    pub(super) service: String,
    pub(super) count: u64,
    pub(super) since: UnixMillis,
}

impl Held {
    fn is_logged(&self) -> bool {
        matches!(self.finding.weight, Weight::Logged | Weight::Pointer)
    }
}

#[derive(Default)]
pub(super) struct Holding(Vec<Held>);

impl Holding {
    /// Returns the logged error that had to make room, if any.
    pub(super) fn add(&mut self, new: Held) -> Option<Held> {
        if let Some(known) = self.0.iter_mut().find(|known| known.id == new.id) {
            known.count += new.count;
            return None;
        }
        self.0.push(new);
        (self.0.len() > MAX_HELD).then(|| self.0.remove(0)).filter(Held::is_logged)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Forgets the logged errors of a service that has come up in spite of them.
    pub(super) fn outlive(&mut self, service: &str) {
        self.0.retain(|held| !held.is_logged() || held.service != service);
    }

    /// When the oldest logged error has waited long enough.
    pub(super) fn deadline(&self) -> Option<UnixMillis> {
        self.0.iter().find(|held| held.is_logged()).map(|held| held.since.plus(HOLD_MILLIS))
    }

    pub(super) fn take_logged(&mut self) -> Vec<Held> {
        self.0.extract_if(.., |held| held.is_logged()).collect()
    }

    /// Those that explain a failed command better than the end of its output would. A suspect that
    /// ends before `first_line` does not.
    pub(super) fn take_best(&mut self, end: &Reading, first_line: u64) -> Vec<Held> {
        let is_suspect = |held: &Held| !held.is_logged() && held.text.last_line >= first_line;
        if let Some(last) = self.0.iter().rposition(is_suspect) {
            // One tool's errors on consecutive lines are one list.
            let is_listed = |pair: &&[Held]| {
                is_suspect(&pair[0])
                    && pair[0].finding.tool == pair[1].finding.tool
                    && pair[0].text.first_line + 1 == pair[1].text.first_line
            };
            let earlier = self.0[..=last].windows(2).rev().take_while(is_listed).count();
            return self.0.drain(last - earlier..=last).collect();
        }
        let is_alone = self.0.len() == 1;
        let is_better = |last: &mut Held| match last.finding.weight {
            Weight::Logged => !end.is_telling || is_alone && last.count > 1,
            Weight::Pointer => !end.is_certain,
            _ => false,
        };
        self.0.pop_if(is_better).into_iter().collect()
    }
}
