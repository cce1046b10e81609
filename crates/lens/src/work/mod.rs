//! Everything that a session has set going: subagents, background jobs and workflows.
//!
//! It is folded from Harness's generic contracts, and knows no provider. Active work is bounded by
//! Harness's own limits, finished work by [`MAX_FINISHED`], and each item's text by its own cap.

mod agent;
mod children;
mod item;
mod jobs;
mod journal;
mod timeline;
mod tree;
mod workflows;

pub use agent::{Agent, Doing};
use dshlens_harness::SessionId;
use dshlens_harness::event::{Body, Event};
use dshlens_harness::protocol::Notification;
use dshlens_harness::work::WorkEvent;
pub use item::{Child, Id, Inside, Interval, Item, Job, Kind, Member, Outcome, State, Workflow};
pub use journal::{Bookmark, Journal};
pub use timeline::Timeline;
pub use tree::Row;

use crate::transcript::Entry;

pub const MAX_FINISHED: usize = 100;

pub struct Work {
    root: SessionId,
    /// In the order of their first start.
    items: Vec<Item>,
    /// Whether finished work has been dropped to stay within the cap.
    has_dropped: bool,
}

/// How much is running.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub children: usize,
    pub jobs: usize,
    pub workflows: usize,
}

impl Counts {
    pub fn total(&self) -> usize {
        self.children + self.jobs + self.workflows
    }
}

/// Where an event comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Live,
    Log,
}

impl Work {
    /// Starts from the events in the session's log that tell of work.
    pub fn restore(root: SessionId, log: &[Event]) -> Self {
        let mut work = Self { root: root.clone(), items: Vec::new(), has_dropped: false };
        work.replay(&root, log);
        work
    }

    pub fn get(&self, id: &Id) -> Option<&Item> {
        self.items.iter().rfind(|item| item.id == *id)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for item in self.items.iter().filter(|item| item.is_active() && !item.is_hidden()) {
            *match item.kind {
                Kind::Child(_) => &mut counts.children,
                Kind::Job(_) => &mut counts.jobs,
                Kind::Workflow(_) => &mut counts.workflows,
            } += 1;
        }
        counts
    }

    pub fn has_dropped(&self) -> bool {
        self.has_dropped
    }

    /// Handles a notification, unless it is about another session's work.
    pub fn apply(&mut self, news: &Notification) {
        match news {
            Notification::Event(news) if self.owns(&news.session) => {
                self.child_event(&news.session, &news.presented);
                self.event(Some(&news.session), &news.presented.event, Source::Live);
            }
            Notification::Delta(delta) => {
                if let Some(agent) = self.agent_mut(&delta.session) {
                    agent.delta(delta);
                }
            }
            Notification::Projection(projection) => {
                if let Some(agent) = self.agent_mut(&projection.session) {
                    agent.projections.set(&projection.key, projection.value.clone());
                }
            }
            Notification::ChildStarted(started) if self.owns(&started.parent) => {
                self.child_started(started)
            }
            Notification::ChildEnded(ended) => self.child_ended(ended),
            Notification::JobOutput(output) => self.job_output(output),
            Notification::JobChanged(changed) => self.job_changed(changed),
            Notification::WorkflowEvent(news) => self.event(None, &news.event, Source::Live),
            Notification::WorkflowLog(log) => self.workflow_log(log),
            _ => {}
        }
        self.trim();
    }

    /// Notes that Harness has been asked to stop it, or has refused to.
    pub fn set_stopping(&mut self, id: &Id, is_stopping: bool) {
        if let Some(item) = self.get_mut(id).filter(|item| item.is_active()) {
            item.state = if is_stopping { State::Stopping } else { State::Running };
        }
    }

    /// Ends whatever was running when DSH ended.
    pub fn abandon(&mut self) {
        self.lose_from(0);
    }

    /// Harness's notices and receipts name an agent by its id. This puts its label there.
    pub fn name_agents(&self, entries: &mut [Entry]) {
        for entry in entries {
            let text = match entry {
                Entry::Notice(text) => text,
                // A receipt of one line, from a tool that has no presentation of its own.
                Entry::Tool(run) if run.call_card.is_none() => match &mut run.result {
                    Some(result) if !result.text.contains('\n') => &mut result.text,
                    _ => continue,
                },
                _ => continue,
            };
            *text = text.replace(&format!("Agent {}", self.root), "The main agent");
            for item in self.items.iter().filter(|item| !item.label.is_empty()) {
                if let Id::Child(child) = &item.id {
                    *text = text.replace(&child.0, &format!("“{}”", item.label));
                }
            }
        }
    }

    fn event(&mut self, owner: Option<&SessionId>, event: &Event, source: Source) {
        match &event.body {
            Body::JobRegistered(job) => self.job_registered(owner, job, source),
            Body::JobSettled(job) => self.job_state(job),
            Body::ToolResult(result) => self.call_returned(result),
            Body::TurnEnd(_) => self.drop_held_jobs(owner),
            Body::Work(WorkEvent::Catalogued(child)) => self.catalogued(owner, child),
            // Live, `subagent/end` says the same, and of workflows' members too.
            Body::Work(WorkEvent::Settled(settled)) if source == Source::Log => {
                self.settled(settled, event.time)
            }
            Body::Work(work) => self.workflow_event(owner, work, event.time),
            _ => {}
        }
    }

    /// Nothing in a log is still running: DSH restarts neither children nor jobs.
    fn replay(&mut self, owner: &SessionId, log: &[Event]) {
        let known = self.items.len();
        log.iter().for_each(|event| self.event(Some(owner), event, Source::Log));
        self.drop_held_jobs(Some(owner));
        self.lose_from(known);
        self.trim();
    }

    fn lose_from(&mut self, first: usize) {
        for item in self.items.iter_mut().skip(first) {
            item.end(Outcome::Lost, None);
            if let Kind::Child(Child { inside: Inside::Observed(agent), .. }) = &mut item.kind {
                agent.close();
            }
        }
    }

    fn trim(&mut self) {
        while self.items.len() > MAX_FINISHED {
            let finished = || {
                let items = self.items.iter().enumerate();
                items.filter(|(_, item)| !item.is_active() && !item.is_hidden())
            };
            match finished().min_by_key(|(_, item)| item.last_seen()) {
                Some((oldest, _)) if finished().count() > MAX_FINISHED => {
                    self.items.remove(oldest);
                    self.has_dropped = true;
                }
                _ => return,
            }
        }
    }

    fn owns(&self, session: &SessionId) -> bool {
        *session == self.root || self.items.iter().any(|item| is_child(item, session))
    }

    fn get_mut(&mut self, id: &Id) -> Option<&mut Item> {
        self.items.iter_mut().rfind(|item| item.id == *id)
    }

    /// The item, which starts as `new` gives it if it is not known yet.
    fn get_or_add(&mut self, id: Id, new: impl FnOnce(Id) -> Item) -> &mut Item {
        let index = self.items.iter().rposition(|item| item.id == id).unwrap_or_else(|| {
            self.items.push(new(id));
            self.items.len() - 1
        });
        &mut self.items[index]
    }

    fn agent_mut(&mut self, session: &SessionId) -> Option<&mut Agent> {
        match &mut self.items.iter_mut().rfind(|item| is_child(item, session))?.kind {
            Kind::Child(Child { inside: Inside::Observed(agent), .. }) => Some(agent),
            _ => None,
        }
    }
}

fn is_child(item: &Item, session: &SessionId) -> bool {
    matches!(&item.id, Id::Child(child) if child == session)
}

#[cfg(test)]
mod tests;
