//! Views that open by themselves, above everything else: approvals, questions and offers.
//!
//! The user may be typing when one opens, and those keys must decide nothing. So an ask takes no
//! key until the keyboard has been still for a moment; and over a draft or a view, where even a
//! late enter was probably meant for that, none until shift-tab, which nothing else uses.

pub(crate) mod approval;
pub(crate) mod questions;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use dshlens_harness::SessionId;
use dshlens_harness::link::RequestId;
use dshlens_term::{Input, Key, Line};

use crate::context::{Context, State};
use crate::views::{Area, Flow, View};
use crate::work;

const STILLNESS: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(crate) struct Asks {
    /// Each with the plugin's request that it answers, if any.
    queue: VecDeque<(Option<RequestId>, Box<dyn View>)>,
    /// When the first was painted after it appeared, or after a key last went past it.
    still_since: Option<Instant>,
    entered: bool,
}

impl Asks {
    pub(crate) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(crate) fn front(&self) -> Option<&dyn View> {
        self.queue.front().map(|(_, view)| view.as_ref())
    }

    pub(crate) fn armed_at(&self) -> Option<Instant> {
        self.still_since.filter(|_| !self.is_empty()).map(|at| at + STILLNESS)
    }

    /// The wait runs only while the ask can be seen.
    pub(crate) fn painted(&mut self) {
        self.still_since.get_or_insert_with(Instant::now);
    }

    /// The part of the first request that does not fit, to be printed above it.
    pub(crate) fn overflow(&mut self, area: Area) -> Vec<Line> {
        self.queue.front_mut().map(|(_, view)| view.overflow(area)).unwrap_or_default()
    }

    /// Only the first request can hold typed text.
    pub(crate) fn draft(&self) -> String {
        self.front().map(View::draft).unwrap_or_default()
    }

    pub(crate) fn disturb(&mut self) {
        self.still_since = None;
        self.entered = false;
    }

    pub(crate) fn push(&mut self, request: Option<RequestId>, view: Box<dyn View>) {
        if self.is_empty() {
            self.disturb();
        }
        self.queue.push_back((request, view));
    }

    /// Closes asks that can no longer be answered, and returns any half-written answer.
    pub(crate) fn withdraw(&mut self, is_moot: impl Fn(Option<RequestId>) -> bool) -> String {
        let mut draft = String::new();
        if self.queue.front().is_some_and(|(request, _)| is_moot(*request)) {
            draft = self.draft();
            self.disturb();
        }
        self.queue.retain(|(request, _)| !is_moot(*request));
        draft
    }

    /// `is_alone` means that there is no draft and no view under the ask.
    pub(crate) fn has_focus(&self, now: Instant, is_alone: bool) -> bool {
        self.is_armed(now) && (self.entered || is_alone)
    }

    fn is_armed(&self, now: Instant) -> bool {
        self.armed_at().is_some_and(|at| at <= now)
    }

    /// The hint under an ask that does not have the keys.
    pub(crate) fn hint_without_focus(&self, now: Instant) -> String {
        if self.is_armed(now) { "Press shift-tab to answer this." } else { "" }.to_owned()
    }

    /// Returns whether the input stops here.
    pub(crate) fn input(
        &mut self,
        input: &Input,
        has_focus: bool,
        now: Instant,
        cx: &mut Context,
    ) -> bool {
        if has_focus && let Some((_, view)) = self.queue.front_mut() {
            match view.input(input, cx) {
                Flow::Close => {
                    self.queue.pop_front();
                    self.disturb();
                    return true;
                }
                Flow::Handled => return true,
                Flow::Ignored => {}
            }
        } else if self.is_armed(now) && *input == Input::Key(Key::BackTab) {
            self.entered = true;
            return true;
        }
        self.disturb();
        // Sending now would take the draft off the screen just as attention moves.
        matches!(input, Input::Key(Key::Enter | Key::CtrlEnter))
    }
}

fn asker(state: &State, session: &SessionId) -> String {
    match &state.session {
        Some(own) if own.id == *session => "The agent".to_owned(),
        _ => match work::child_label(state, session) {
            Some(label) => format!("Subagent “{label}”"),
            None => format!("Agent {session}"),
        },
    }
}
