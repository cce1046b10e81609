//! Workflows. A member is announced as a subagent too, and its one row moves under the workflow.
//!
//! Live, most facts come twice, from the engine and from the log, so each step can be repeated.

use dshlens_harness::SessionId;
use dshlens_harness::protocol::{Chunk, WorkflowLog};
use dshlens_harness::work::{MemberStart, WorkEvent, WorkflowStart};

use super::item::empty_output;
use super::{Id, Item, Kind, Member, Outcome, Work, Workflow};

impl Work {
    pub(super) fn workflow_event(
        &mut self,
        owner: Option<&SessionId>,
        event: &WorkEvent,
        time: u64,
    ) {
        match event {
            WorkEvent::WorkflowStart(start) => self.workflow_started(owner, start, time),
            WorkEvent::WorkflowPhase(phase) => {
                if let Some(workflow) = self.workflow_mut(&phase.run_id) {
                    workflow.phase = Some(phase.title.clone());
                }
            }
            WorkEvent::MemberStart(start) => self.member_started(owner, start, time),
            WorkEvent::MemberEnd(end) => {
                let ended =
                    |member: &Member| member.workflow == end.run_id && member.seq == end.seq;
                let member = self.items.iter_mut().find(|item| item.member().is_some_and(ended));
                // The workflow's end does not end a member that has been started again.
                if let Some(item) = member.filter(|item| item.runs.len() == 1) {
                    item.end(Outcome::of(&end.outcome), Some(time));
                }
            }
            WorkEvent::WorkflowEnd(end) => {
                if let Some(workflow) = self.workflow_mut(&end.run_id) {
                    workflow.error = workflow.error.take().or_else(|| end.error.clone());
                }
                if let Some(item) = self.get_mut(&Id::Workflow(end.run_id.clone())) {
                    item.end(Outcome::of(&end.stop_reason), Some(time));
                }
            }
            WorkEvent::Catalogued(_) | WorkEvent::Described(_) | WorkEvent::Settled(_) => {}
        }
    }

    pub(super) fn workflow_log(&mut self, log: &WorkflowLog) {
        if let Some(workflow) = self.workflow_mut(&log.run) {
            let text = log.text.clone();
            workflow.log.push(&Chunk { text, channel: None, gap_before: log.gap_before });
        }
    }

    fn workflow_started(&mut self, owner: Option<&SessionId>, start: &WorkflowStart, time: u64) {
        let item = self.get_or_add(Id::Workflow(start.run_id.clone()), |id| {
            let workflow = Workflow {
                description: start.description.clone(),
                phase: None,
                members_started: 0,
                error: None,
                log: empty_output(),
                job: None,
            };
            Item::new(id, owner, time, Kind::Workflow(workflow))
        });
        item.label.clone_from(&start.name);
        item.owner = owner.cloned().or(item.owner.take());
    }

    fn member_started(&mut self, owner: Option<&SessionId>, start: &MemberStart, time: u64) {
        let Some(workflow) = self.workflow_mut(&start.run_id) else { return };
        workflow.members_started = workflow.members_started.max(start.seq);
        let item = self.child(&start.child_id, owner, time);
        item.label.clone_from(&start.label);
        if let Kind::Child(child) = &mut item.kind {
            let workflow = start.run_id.clone();
            let phase = start.phase.clone();
            child.member = Some(Member { workflow, seq: start.seq, phase });
        }
        // The engine's own events name no owner, but a member's parent is the workflow's.
        let parent = item.owner.clone();
        if let Some(workflow) = self.get_mut(&Id::Workflow(start.run_id.clone())) {
            workflow.owner = workflow.owner.take().or(parent);
        }
    }

    fn workflow_mut(&mut self, run: &str) -> Option<&mut Workflow> {
        match &mut self.get_mut(&Id::Workflow(run.to_owned()))?.kind {
            Kind::Workflow(workflow) => Some(workflow),
            _ => None,
        }
    }
}
