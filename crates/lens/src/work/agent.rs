//! A local child, folded from its own events. Nothing here comes from its parent.

use std::time::Duration;

use dshlens_harness::card::CardBody;
use dshlens_harness::event::{Body, Event, text_of};
use dshlens_harness::projection::Projections;
use dshlens_harness::protocol::{ChildLog, Delta, Presented, Route};
use dshlens_harness::work::{Described, WorkEvent};

use super::item::{Interval, Outcome, push_run};
use super::journal::Journal;
use crate::transcript::{Activity, Entry, ToolRun, Transcript, Voice};

#[derive(Default)]
pub struct Agent {
    pub cwd: String,
    /// From its own `request/header`, so `None` until its first request.
    pub route: Option<Route>,
    /// The tokens that it used itself. `None` if they cannot be told from inherited ones.
    pub tokens: Option<u64>,
    pub transcript: Transcript,
    pub journal: Journal,
    pub(super) projections: Projections,
    pub(super) described: Option<Described>,
    pub(super) turns: Vec<Interval>,
    pub(super) last_outcome: Option<Outcome>,
}

/// What a child is doing, as in "reading" and "src/cart.py".
#[derive(Debug, PartialEq, Eq)]
pub struct Doing<'a> {
    pub word: &'static str,
    pub target: Option<&'a str>,
}

impl Agent {
    pub(super) fn from_log(log: &ChildLog) -> Self {
        let tokens = log.boundary_known.then_some(0);
        let mut agent = Self { cwd: log.cwd.clone(), tokens, ..Self::default() };
        agent.journal.joined_late = !log.earlier.is_empty();
        log.earlier.iter().for_each(|event| agent.count(event));
        for presented in &log.latest {
            let entries = agent.event(presented);
            agent.journal.extend(entries);
        }
        // A turn that is still open in the log was cut off when an earlier DSH exited.
        agent.close();
        agent
    }

    pub fn is_in_turn(&self) -> bool {
        self.transcript.turn_started().is_some()
    }

    pub fn doing(&self) -> Doing<'_> {
        let (word, target) = match (self.transcript.running_calls(), self.transcript.activity()) {
            ([run, ..], _) => return doing_with(run),
            _ if !self.is_in_turn() => ("waiting", None),
            (_, Activity::Waiting) => ("working", None),
            (_, Activity::Speaking(Voice::Reasoning)) => ("thinking", None),
            (_, Activity::Speaking(Voice::Reply)) => ("writing", None),
            (_, Activity::Preparing(call)) => ("preparing", Some(call.tool.as_str())),
            (_, Activity::Retrying(_)) => ("retrying", None),
            (_, Activity::Compacting) => ("compacting", None),
        };
        Doing { word, target }
    }

    /// The time that it has spent in turns, by Harness's count.
    pub fn active_time(&self, now: u64) -> Option<Duration> {
        let timing = self.projections.timing?;
        // Harness moves `through` only with an event, and a turn goes on between events.
        let open = timing.active.map_or(0, |turn| {
            (if self.is_in_turn() { now } else { turn.through }).saturating_sub(turn.since)
        });
        Some(Duration::from_millis(timing.settled_ms + open))
    }

    /// The user's follow-ups that it has not taken yet.
    pub fn queued(&self) -> impl Iterator<Item = String> {
        let inbox = &self.projections.inbox;
        let messages = inbox.next_step.iter().chain(&inbox.next_turn);
        messages.filter(|message| message.is_from_user()).map(|message| text_of(&message.content))
    }

    pub(super) fn event(&mut self, presented: &Presented) -> Vec<Entry> {
        self.count(&presented.event);
        self.transcript.event(presented)
    }

    pub(super) fn delta(&mut self, delta: &Delta) {
        self.journal.extend(self.transcript.delta(delta));
    }

    pub(super) fn close(&mut self) {
        self.journal.extend(self.transcript.abandon());
        self.projections.inbox = Default::default();
    }

    fn count(&mut self, event: &Event) {
        match &event.body {
            Body::RequestHeader(request) => self.route = Some(request.header.config.clone()),
            Body::AssistantMessage(message) => {
                let spent = message.usage.map_or(0, |usage| usage.total());
                self.tokens = self.tokens.map(|tokens| tokens + spent);
            }
            Body::Work(WorkEvent::Described(described)) => self.described = Some(described.clone()),
            Body::TurnStart(_) => {
                push_run(&mut self.turns, event.time);
                self.last_outcome = Some(Outcome::Lost);
            }
            // A turn that was cut off is closed when its log is next opened, so that time is not its end.
            Body::TurnEnd(end) if end.reason.kind != "interrupted" => {
                if let Some(turn) = self.turns.last_mut() {
                    turn.end = Some(event.time);
                    self.last_outcome = Some(Outcome::of(&end.reason.kind));
                }
            }
            _ => {}
        }
    }
}

/// From the tool's presentation alone. No tool is known by name.
fn doing_with(run: &ToolRun) -> Doing<'_> {
    let Some(card) = &run.call_card else {
        return Doing { word: "calling", target: Some(&run.call.name) };
    };
    let title = card.title.as_deref();
    let subject = card.subject.as_deref().or(title);
    let (word, target) = match (card.kind.as_deref(), &card.body) {
        _ if run.is_command() => ("running", title),
        (_, CardBody::Diff { diffs }) => {
            ("editing", diffs.first().map(|diff| diff.path.as_str()).or(subject))
        }
        (Some("edit"), _) => ("editing", subject),
        (Some("read"), _) => ("reading", subject),
        (Some("search"), _) => ("searching", subject),
        (Some("fetch"), _) => ("fetching", subject),
        _ => ("calling", title.or(Some(&run.call.name))),
    };
    Doing { word, target }
}
