//! Follows DSH's shell commands from their start to their end.

use std::path::Path;

use dshlens_errors::{Capture, Exit, Rules, RunReader, Source, UnixMillis, only_reads};
use dshlens_harness::protocol::{
    Chunk, JobOutput, ShellCommand, ShellEnded, ShellReturned, ShellStarted, Spills,
};

use super::exit_of;
use super::output::CommandOutput;
use super::runs::RunId;
use super::service::BoardService;

/// Who ran a command, as its cards say.
#[derive(Clone, Copy)]
pub enum Runner {
    Agent,
    /// With `!command`.
    User,
}

impl BoardService {
    /// Returns the output, unless the command is known already or there is nothing to learn from it.
    pub(super) fn start(
        &mut self,
        id: RunId,
        command: &ShellCommand,
        runner: Runner,
        capture: Capture,
        now: UnixMillis,
    ) -> Option<&mut CommandOutput> {
        let settings = self.settings.as_ref().map(|it| it.values).filter(|it| it.enabled)?;
        // A failure makes no card either, since looking for a file breaks nothing.
        if only_reads(&command.line) || self.runs.running(&id).is_some() {
            return None;
        }
        let project = self.follow(&command.session, &command.session_directory, now);
        let project = project.or_worktree_of(Path::new(&command.directory));
        let name = match runner {
            Runner::Agent => "DSH's agent",
            Runner::User => "you, in DSH",
        };
        let secrets = self.published.lock().secrets.clone();
        let rules = project.rules().unwrap_or_else(|error| {
            let board = self.project(&project, now);
            board.notice = Some(error.to_string());
            board.mark_changed();
            Rules::default()
        });
        let mut reader = RunReader::new(&command.line, capture, now)
            .with_rules(rules)
            .in_project(self.project(&project, now).files.clone())
            .in_directory(&command.directory)
            .with_secrets(secrets)
            .started_by(Source { name: name.to_owned(), session: Some(command.session.0.clone()) });
        reader.set_limits(settings.limits());
        if self.runs.is_full() {
            reader.gap(None, now);
            self.apply(&project, reader.take_report()?, now);
            return None;
        }
        Some(self.runs.add(id, &command.session, project, CommandOutput::new(reader, now)))
    }

    pub(super) fn output(&mut self, id: &RunId, chunks: &[Chunk], spills: &Spills) {
        if let Some(output) = self.runs.running(id) {
            output.push(chunks, spills);
        }
    }

    pub(super) fn end(&mut self, id: &RunId, exit: Exit, now: UnixMillis) {
        if let Some(output) = self.runs.running(id) {
            output.end(exit, now);
        }
    }

    pub(super) fn job_started(&mut self, started: &ShellStarted, now: UnixMillis) {
        let id = RunId::Job(started.job.clone());
        if let Some(output) = self.start(id, &started.command, Runner::Agent, Capture::Stream, now)
            && started.joined_late
        {
            output.join_late();
        }
    }

    pub(super) fn job_output(&mut self, output: &JobOutput, _: UnixMillis) {
        self.output(&RunId::Job(output.job.clone()), &output.chunks, &output.spills);
    }

    pub(super) fn job_ended(&mut self, ended: &ShellEnded, now: UnixMillis) {
        let exit = ended.end.ending().map_or(Exit::Unknown, exit_of);
        self.end(&RunId::Job(ended.job.clone()), exit, now);
    }

    pub(super) fn call_returned(&mut self, returned: &ShellReturned, now: UnixMillis) {
        let progress = returned.result.progress();
        let id = progress.job.map_or(RunId::Call, RunId::Job);
        if !progress.continues {
            self.start(id.clone(), &returned.command, Runner::Agent, Capture::Result, now);
        }
        self.output(&id, &progress.chunks, &progress.spills);
        if let Some(ending) = progress.ending {
            self.end(&id, exit_of(ending), now);
        }
    }
}
