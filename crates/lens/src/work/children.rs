//! Subagents: their runs, from the lifecycle events or from the parent's log.

use dshlens_harness::SessionId;
use dshlens_harness::protocol::{ChildEnded, ChildLog, ChildStarted, Presented};
use dshlens_harness::work::{Catalogued, Settled};

use super::{Agent, Child, Id, Inside, Item, Kind, Outcome, State, Work};

const MAX_MESSAGE_BYTES: usize = 64 * 1024;

impl Work {
    /// Completes a child from before a resume with details that only its own log has.
    pub fn child_read(&mut self, child: &SessionId, log: &ChildLog) {
        let Some(item) = self.get_mut(&Id::Child(child.clone())) else { return };
        if !matches!(item.kind, Kind::Child(Child { inside: Inside::Unread, .. })) {
            return;
        }
        let agent = Agent::from_log(log);
        if let Some(outcome) = &agent.last_outcome {
            item.state = State::Ended(outcome.clone());
            item.runs = agent.turns.clone();
        }
        observe(item, agent);
        self.replay(child, &log.work);
    }

    pub(super) fn child_started(&mut self, started: &ChildStarted) {
        let item = self.child(&started.child, Some(&started.parent), started.time);
        if !item.is_active() {
            item.run_again(started.time);
        }
        if let Kind::Child(child) = &mut item.kind {
            child.backend = Some(started.backend.clone());
        }
        if let Some(log) = &started.log {
            observe(item, Agent::from_log(log));
        }
    }

    pub(super) fn child_event(&mut self, session: &SessionId, presented: &Presented) {
        let Some(agent) = self.agent_mut(session) else { return };
        let mut entries = agent.event(presented);
        self.name_agents(&mut entries);
        if let Some(agent) = self.agent_mut(session) {
            agent.journal.extend(entries);
        }
    }

    pub(super) fn child_ended(&mut self, ended: &ChildEnded) {
        let Some(item) = self.get_mut(&Id::Child(ended.child.clone())) else { return };
        let outcome = match Outcome::of(&ended.stop_reason) {
            // Harness judges by the last turn, and a child can be stopped while it waits between two.
            Outcome::Completed if item.state == State::Stopping => Outcome::Stopped,
            outcome => outcome,
        };
        item.end(outcome, Some(ended.time));
        close(item, ended.message.as_deref());
        self.drop_held_jobs(Some(&ended.child));
    }

    pub(super) fn catalogued(&mut self, parent: Option<&SessionId>, entry: &Catalogued) {
        let item = self.child(&entry.child_id, parent, entry.child_created_at);
        let Kind::Child(child) = &mut item.kind else { return };
        if entry.is_local() && matches!(child.inside, Inside::Managed { .. }) {
            child.inside = Inside::Unread;
        }
        if let (None, Some(label)) = (&child.member, &entry.label) {
            item.label.clone_from(label);
        }
    }

    pub(super) fn settled(&mut self, settled: &Settled, time: u64) {
        let Some(item) = self.get_mut(&Id::Child(settled.child.clone())) else { return };
        // The parent's log has the end of a later run, but not its start.
        let end = item.is_active().then_some(time);
        if end.is_none() {
            item.run_again(time);
        }
        item.end(settled.stop_reason.map_or(Outcome::Unknown, Outcome::of), end);
        close(item, settled.message.as_deref());
    }

    /// A child counts as provider-managed until Harness shows a session for it.
    pub(super) fn child(
        &mut self,
        child: &SessionId,
        parent: Option<&SessionId>,
        start: u64,
    ) -> &mut Item {
        self.get_or_add(Id::Child(child.clone()), |id| {
            let inside = Inside::Managed { message: None };
            Item::new(id, parent, start, Kind::Child(Child { backend: None, member: None, inside }))
        })
    }
}

fn observe(item: &mut Item, agent: Agent) {
    let Kind::Child(child) = &mut item.kind else { return };
    if let Some(described) = &agent.described {
        child.backend.get_or_insert_with(|| described.provider.clone());
        if item.label.is_empty() {
            item.label = described.label.clone().unwrap_or_default();
        }
    }
    child.inside = Inside::Observed(Box::new(agent));
}

fn close(item: &mut Item, last_words: Option<&str>) {
    let Kind::Child(child) = &mut item.kind else { return };
    match &mut child.inside {
        Inside::Observed(agent) => agent.close(),
        Inside::Managed { message } => {
            *message = last_words.map(|text| match text.floor_char_boundary(MAX_MESSAGE_BYTES) {
                kept if kept < text.len() => format!("{}\n\n[… the rest is cut …]", &text[..kept]),
                _ => text.to_owned(),
            });
        }
        Inside::Unread => {}
    }
}
