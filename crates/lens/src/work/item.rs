//! One child, job or workflow, with the fields that Harness reports for its kind.

use std::time::Duration;

use dshlens_harness::{CallId, JobId, SessionId};

use super::Agent;
use crate::Tail;

const OUTPUT_BYTES: usize = 64 * 1024;
const MAX_RUNS: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Id {
    Child(SessionId),
    Job(JobId),
    Workflow(String),
}

pub struct Item {
    pub id: Id,
    /// The session that started it.
    pub owner: Option<SessionId>,
    pub label: String,
    pub state: State,
    /// When it ran, oldest first. A follow-up gives a child another run.
    pub runs: Vec<Interval>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Running,
    Stopping,
    Ended(Outcome),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Completed,
    Stopped,
    /// With the cause, in a word or two.
    Failed(String),
    /// It was running when DSH ended.
    Lost,
    /// It is over, and nothing says how it went.
    Unknown,
}

/// In milliseconds since the epoch. `end` is `None` while it runs, or if no end was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub start: u64,
    pub end: Option<u64>,
}

pub enum Kind {
    Child(Child),
    Job(Job),
    Workflow(Workflow),
}

pub struct Child {
    /// The name that its provider has in Harness. A parent's log does not record it.
    pub backend: Option<String>,
    pub member: Option<Member>,
    pub inside: Inside,
}

/// How much Harness shows of a child.
pub enum Inside {
    /// It is a local Agent, and its events are folded here.
    Observed(Box<Agent>),
    /// It is a local Agent from before a resume, whose log has not been read.
    Unread,
    /// Its provider tells only of its start, its end and its final message.
    Managed { message: Option<String> },
}

pub struct Member {
    pub workflow: String,
    pub(super) seq: u64,
    pub phase: Option<String>,
}

pub struct Job {
    pub kind: String,
    pub progress: Option<String>,
    /// Harness's words for how it ended.
    pub detail: Option<String>,
    /// `None` after a resume: no log holds it.
    pub output: Option<Tail>,
    /// The call that started it, while that is open. Until then it may be a foreground command.
    pub(super) held_by: Option<CallId>,
}

pub struct Workflow {
    pub description: Option<String>,
    pub phase: Option<String>,
    pub members_started: u64,
    pub error: Option<String>,
    pub log: Tail,
    /// A workflow in the background is a job too, and is stopped as one.
    pub job: Option<JobId>,
}

impl Item {
    pub(super) fn new(id: Id, owner: Option<&SessionId>, start: u64, kind: Kind) -> Self {
        let runs = vec![Interval { start, end: None }];
        Self { id, owner: owner.cloned(), label: String::new(), state: State::Running, runs, kind }
    }

    pub fn is_active(&self) -> bool {
        !matches!(self.state, State::Ended(_))
    }

    /// How long it has run in all, unless the end of a run went unrecorded.
    pub fn elapsed(&self, now: u64) -> Option<Duration> {
        let open_end = self.is_active().then_some(now);
        let runs = self.runs.iter().enumerate().map(|(index, run)| {
            let end = run.end.or(open_end.filter(|_| index + 1 == self.runs.len()))?;
            Some(Duration::from_millis(end.saturating_sub(run.start)))
        });
        runs.sum()
    }

    pub fn agent(&self) -> Option<&Agent> {
        match &self.kind {
            Kind::Child(Child { inside: Inside::Observed(agent), .. }) => Some(agent),
            _ => None,
        }
    }

    pub fn member(&self) -> Option<&Member> {
        match &self.kind {
            Kind::Child(child) => child.member.as_ref(),
            _ => None,
        }
    }

    pub(super) fn is_under(&self, parent: &Id) -> bool {
        match (self.member(), parent) {
            (Some(member), Id::Workflow(run)) => member.workflow == *run,
            (None, Id::Child(session)) => self.owner.as_ref() == Some(session),
            _ => false,
        }
    }

    pub(super) fn is_hidden(&self) -> bool {
        matches!(&self.kind, Kind::Job(job) if job.held_by.is_some())
    }

    /// The latest time at which it is known to have run.
    pub(super) fn last_seen(&self) -> u64 {
        self.runs.last().map_or(0, |run| run.end.unwrap_or(run.start))
    }

    pub(super) fn run_again(&mut self, start: u64) {
        self.state = State::Running;
        push_run(&mut self.runs, start);
    }

    /// Keeps the first outcome reported.
    pub(super) fn end(&mut self, outcome: Outcome, time: Option<u64>) {
        if let (true, Some(run)) = (self.is_active(), self.runs.last_mut()) {
            self.state = State::Ended(outcome);
            run.end = time;
        }
    }
}

/// Past the cap, the two oldest runs are merged into one, which keeps the total time.
pub(super) fn push_run(runs: &mut Vec<Interval>, start: u64) {
    if runs.len() == MAX_RUNS {
        let oldest = runs.remove(0);
        let length = oldest.end.map(|end| end.saturating_sub(oldest.start));
        runs[0].start = runs[0].start.saturating_sub(length.unwrap_or(0));
        runs[0].end = length.and(runs[0].end);
    }
    runs.push(Interval { start, end: None });
}

pub(super) fn empty_output() -> Tail {
    Tail::new(OUTPUT_BYTES)
}

impl Outcome {
    /// Parses Harness's stop reason for a child, a turn, a job or a workflow.
    pub(super) fn of(reason: &str) -> Self {
        match reason {
            "completed" => Self::Completed,
            "aborted" | "cancelled" | "killed" => Self::Stopped,
            "interrupted" => Self::Lost,
            "error" => Self::Failed("failed".to_owned()),
            "max-tokens" => Self::Failed("output limit".to_owned()),
            "refusal" | "blocked" => Self::Failed("declined".to_owned()),
            other => Self::Failed(other.to_owned()),
        }
    }
}
