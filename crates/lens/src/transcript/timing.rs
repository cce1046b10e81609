//! Where a turn's time went, from the times of its events.

use std::time::Duration;

use super::{Activity, ToolRun};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timing {
    /// Includes Harness's own work between requests.
    pub model: Duration,
    pub tools: Duration,
    /// Waiting for an approval or an answer.
    pub approvals: Duration,
    pub retries: Duration,
    counted_until: u64,
}

impl Timing {
    pub(super) fn starting(time: u64) -> Self {
        Self { counted_until: time, ..Self::default() }
    }

    /// Adds the time since the last event to the current activity.
    pub(super) fn advance(&mut self, time: u64, calls: &[ToolRun], activity: &Activity) {
        let share = match activity {
            _ if calls.iter().any(|run| run.approval_id.is_some() || run.is_question()) => {
                &mut self.approvals
            }
            _ if !calls.is_empty() => &mut self.tools,
            Activity::Retrying(_) => &mut self.retries,
            _ => &mut self.model,
        };
        *share += Duration::from_millis(time.saturating_sub(self.counted_until));
        self.counted_until = self.counted_until.max(time);
    }
}
