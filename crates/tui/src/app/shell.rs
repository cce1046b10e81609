//! `!command`: the user's own command, through Harness's shell.

use dshlens_errors::Capture;
use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{Call, RunShell, ShellCommand, ShellOutput};
use dshlens_harness::shell::Ending;
use dshlens_lens::boards::{Runner, Stream, exit_of};
use dshlens_lens::own_command::{OutputStart, notice};
use dshlens_lens::transcript::ToolRun;

use super::App;

pub(super) struct OwnCommand {
    pub(super) run: ToolRun,
    pub(super) call: RequestId,
    to_board: Stream,
    start: OutputStart,
}

/// The command in a line that starts with `!`.
pub(super) fn parse(text: &str) -> Option<&str> {
    text.strip_prefix('!').map(str::trim).filter(|command| !command.is_empty())
}

impl App {
    pub(super) fn run_own_command(&mut self, command: &str) {
        let (Some(session), Some(dsh)) = (&self.state.session, &self.host.dsh) else { return };
        let directory = session.projections.working_directory.as_ref().unwrap_or(&session.cwd);
        let params = RunShell {
            command: ShellCommand {
                session: session.id.clone(),
                session_directory: directory.clone(),
                line: command.to_owned(),
                directory: directory.clone(),
            },
        };
        let to_board =
            self.host.boards.stream(params.command.clone(), Runner::User, Capture::Stream);
        let ran = params.command.clone();
        let call =
            self.host.pending.send(&dsh.link, &params, RunShell::DEADLINE, move |app, exit| {
                let Some(OwnCommand { mut run, to_board, start, .. }) = app.own_command.take()
                else {
                    return;
                };
                let exit = match exit {
                    Ok(exit) => exit,
                    Err(error) => {
                        return app.printer.error(&format!("Cannot run the command: {error}"));
                    }
                };
                to_board.finish(exit_of(Ending::of(exit.code, exit.signal.as_deref())));
                let notice =
                    notice(&ran, &exit, &start, run.tail.text(), &app.host.boards.secrets());
                app.run(|cx| cx.call("tell the agent of the command", &notice, |_, ()| ()));
                run.finish_own_command(exit, app.state.wall_clock());
                app.printer.own_command(run);
            });
        // Its cards belong to the session.
        self.created = None;
        let run = ToolRun::own_command(command, self.state.wall_clock());
        self.own_command = Some(OwnCommand { run, call, to_board, start: OutputStart::default() });
    }

    pub(super) fn own_command_printed(&mut self, output: &ShellOutput) {
        if let Some(command) = &mut self.own_command {
            output.chunks.iter().for_each(|chunk| command.run.tail.push(chunk));
            command.start.push(output);
            command.to_board.feed(&output.chunks, &output.spills);
            self.last_output = Some(self.now);
        }
    }
}
