//! Background jobs. A foreground command is a job too, with no flag to tell it apart, so each job
//! stays hidden until the call that started it returns and leaves it behind.

use dshlens_harness::event::{LoggedJob, ToolResult};
use dshlens_harness::protocol::{JobChanged, JobOutput};
use dshlens_harness::shell::Ending;
use dshlens_harness::{JobId, SessionId};

use super::item::empty_output;
use super::{Id, Item, Job, Kind, Outcome, Source, State, Work};

impl Work {
    pub(super) fn job_registered(
        &mut self,
        owner: Option<&SessionId>,
        logged: &LoggedJob,
        source: Source,
    ) {
        if self.join_workflow(logged) {
            return;
        }
        let item = self.get_or_add(Id::Job(logged.job_id.clone()), |id| {
            let job = Job {
                kind: logged.kind.clone(),
                progress: None,
                detail: None,
                output: (source == Source::Live).then(empty_output),
                held_by: logged.tool_call.as_ref().map(|call| call.outermost().clone()),
            };
            Item::new(id, owner, logged.started_at, Kind::Job(job))
        });
        item.label.clone_from(&logged.label);
    }

    pub(super) fn job_changed(&mut self, changed: &JobChanged) {
        // Harness shows a job that has no owner to every session.
        if !changed.owned && self.job_mut(&changed.job.job_id).is_none() {
            self.job_registered(None, &changed.job, Source::Live);
        }
        self.job_state(&changed.job);
    }

    pub(super) fn job_state(&mut self, logged: &LoggedJob) {
        let Some(item) = self.job_mut(&logged.job_id).filter(|item| item.is_active()) else {
            return;
        };
        if let Kind::Job(job) = &mut item.kind {
            job.progress = logged.progress.clone();
            job.detail = logged.detail.clone();
        }
        let status = logged.status.as_deref().unwrap_or_default();
        let outcome = match logged.ending() {
            None if status == "stopping" => return item.state = State::Stopping,
            None => return,
            Some(Ending::Code(0)) => Outcome::Completed,
            Some(Ending::Code(code)) => Outcome::Failed(format!("exit {code}")),
            Some(Ending::Signal(signal)) => Outcome::Failed(format!("signal {signal}")),
            Some(Ending::Stopped) => Outcome::Stopped,
            Some(Ending::Unknown) => Outcome::of(status),
        };
        item.end(outcome, logged.finished_at);
    }

    pub(super) fn job_output(&mut self, output: &JobOutput) {
        if let Some(agent) = self.agent_mut(&output.session) {
            agent.transcript.job_output(output);
        }
        if let Some(Item { kind: Kind::Job(Job { output: Some(tail), .. }), .. }) =
            self.job_mut(&output.job)
        {
            output.chunks.iter().for_each(|chunk| tail.push(chunk));
        }
    }

    pub(super) fn call_returned(&mut self, result: &ToolResult) {
        self.items.retain_mut(|item| {
            let is_active = item.is_active();
            let (Id::Job(id), Kind::Job(job)) = (&item.id, &mut item.kind) else { return true };
            if job.held_by.take_if(|call| *call == result.call_id).is_none() {
                return true;
            }
            // A quick job can be over before its call, which still hands the model the job's id.
            // A failed call leaves no background job: its command is being killed, or exited with DSH.
            (is_active && !result.is_error) || result.text.contains(&id.0)
        });
    }

    /// For calls that will never return.
    pub(super) fn drop_held_jobs(&mut self, owner: Option<&SessionId>) {
        self.items.retain(|item| !(item.is_hidden() && item.owner.as_ref() == owner));
    }

    /// Returns whether the job is a workflow that has its row already. They share only the name.
    fn join_workflow(&mut self, logged: &LoggedJob) -> bool {
        let workflow = self.items.iter_mut().rev().find_map(|item| {
            let fits = logged.kind == "workflow" && item.is_active() && item.label == logged.label;
            match &mut item.kind {
                Kind::Workflow(workflow) if fits && workflow.job.is_none() => Some(workflow),
                _ => None,
            }
        });
        workflow.map(|workflow| workflow.job = Some(logged.job_id.clone())).is_some()
    }

    fn job_mut(&mut self, id: &JobId) -> Option<&mut Item> {
        self.items.iter_mut().rfind(|item| match (&item.id, &item.kind) {
            (Id::Job(job), _) => job == id,
            (_, Kind::Workflow(workflow)) => workflow.job.as_ref() == Some(id),
            _ => false,
        })
    }
}
