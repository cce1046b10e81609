//! The commands whose output is being read, and whose turn it is.

use dshlens_errors::{Exit, Report, UnixMillis};
use dshlens_harness::{JobId, SessionId};
use dshlens_project::Project;

use super::output::CommandOutput;

/// A command beyond these is counted as a gap.
const MAX_RUNS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum RunId {
    Job(JobId),
    /// A tool call that came whole, in its result.
    Call,
    Stream(u64),
}

struct Entry {
    id: RunId,
    session: SessionId,
    project: Project,
    output: CommandOutput,
}

pub(super) struct Step {
    pub(super) read: Option<Reading>,
    /// When the next step is due.
    pub(super) next: Option<UnixMillis>,
}

/// What a run has shown, for its project's board.
pub(super) struct Reading {
    pub(super) project: Project,
    pub(super) report: Report,
    pub(super) at: UnixMillis,
}

#[derive(Default)]
pub(super) struct Runs(Vec<Entry>);

impl Runs {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MAX_RUNS
    }

    pub(super) fn add(
        &mut self,
        id: RunId,
        session: &SessionId,
        project: Project,
        output: CommandOutput,
    ) -> &mut CommandOutput {
        &mut self.0.push_mut(Entry { id, session: session.clone(), project, output }).output
    }

    pub(super) fn running(&mut self, id: &RunId) -> Option<&mut CommandOutput> {
        let is_it = |entry: &&mut Entry| entry.id == *id && entry.output.ended_at().is_none();
        self.0.iter_mut().find(is_it).map(|entry| &mut entry.output)
    }

    pub(super) fn interrupt_all(&mut self, now: UnixMillis) {
        self.0.iter_mut().for_each(|entry| entry.output.end(Exit::Interrupted, now));
    }

    pub(super) fn of(&self, session: &SessionId) -> impl Iterator<Item = &CommandOutput> {
        self.0.iter().filter(move |entry| entry.session == *session).map(|entry| &entry.output)
    }

    /// Does one step of one run of an open session.
    ///
    /// Runs that have ended go first and in that order, so that a clean run is never judged
    /// before the failure that it answers. The others take turns.
    pub(super) fn step(&mut self, is_open: impl Fn(&SessionId) -> bool, now: UnixMillis) -> Step {
        let due = |entry: &Entry| entry.output.due().filter(|_| is_open(&entry.session));
        let next = (0..self.0.len())
            .filter(|&index| due(&self.0[index]).is_some_and(|at| at <= now))
            .min_by_key(|&index| self.0[index].output.ended_at().unwrap_or(UnixMillis(u64::MAX)));
        let Some(index) = next else {
            return Step { read: None, next: self.0.iter().filter_map(due).min() };
        };

        let Entry { project, output, .. } = &mut self.0[index];
        let project = project.clone();
        // However long the scan takes, a later run of the command is newer than these cards.
        let at = output.ended_at().unwrap_or(now);
        let report = match output.ended_at() {
            Some(_) if output.has_backlog() => output.step(now),
            Some(_) => self.0.remove(index).output.finish(),
            None => {
                let report = output.step(now);
                self.0[index..].rotate_left(1);
                report
            }
        };
        Step { read: report.map(|report| Reading { project, report, at }), next: Some(now) }
    }
}
