//! The commands that the `errors_run` tool runs in a terminal: their output goes to a board as it
//! comes, and its end to the agent.

use std::collections::HashMap;

use dshlens_errors::{Capture, Exit, Health};
use dshlens_harness::link::{Link, RequestId};
use dshlens_harness::protocol::{
    Notification, RunEnd, RunEnded, RunStarted, ShellCommand, Spills, ToolAnswer,
};
use serde_json::json;

use crate::Tail;
use crate::boards::{Boards, Runner, Stream};

const MAX_TAIL_BYTES: usize = 16 * 1024;

/// The plugin ends every run that it starts. Dropping this interrupts the rest.
#[derive(Default)]
pub struct TerminalRuns {
    runs: HashMap<u64, TerminalRun>,
}

struct TerminalRun {
    command: ShellCommand,
    stream: Stream,
    tail: Tail,
    bytes: usize,
}

impl TerminalRuns {
    pub fn start(&mut self, link: &Link, id: RequestId, boards: &Boards, started: RunStarted) {
        let run = TerminalRun {
            command: started.command.clone(),
            stream: boards.stream(started.command, Runner::Agent, Capture::Terminal),
            tail: Tail::new(MAX_TAIL_BYTES),
            bytes: 0,
        };
        self.runs.insert(started.run, run);
        link.respond(id, &());
    }

    pub fn hear(&mut self, news: &Notification) {
        if let Notification::RunOutput(output) = news
            && let Some(run) = self.runs.get_mut(&output.run)
        {
            run.stream.feed(std::slice::from_ref(&output.chunk), &Spills::default());
            run.tail.push(&output.chunk);
            run.bytes += output.chunk.text.len();
        }
    }

    pub fn end(&mut self, link: &Link, id: RequestId, boards: &Boards, ended: RunEnded) {
        let meta = match &ended.end {
            RunEnd::Exited { code } => json!({"exitCode": code}),
            RunEnd::Killed { signal } => json!({"signal": signal}),
            RunEnd::TimedOut { .. } | RunEnd::Abandoned => json!({"signal": "the time limit"}),
        };
        let (exit, marker) = match ended.end {
            RunEnd::Exited { code } => (Exit::Code(code), format!("[exit code: {code}]")),
            RunEnd::Killed { signal } => (Exit::Unknown, format!("[killed by signal: {signal}]")),
            RunEnd::TimedOut { millis } => {
                (Exit::Interrupted, format!("[timed out after {millis}ms]"))
            }
            RunEnd::Abandoned => (Exit::Interrupted, "[stopped]".to_owned()),
        };
        let Some(run) = self.runs.remove(&ended.run) else {
            return link.refuse(id, &format!("dshlens restarted, so the output is lost. {marker}"));
        };
        run.stream.finish(exit);
        let output = match run.tail.text().trim_end() {
            "" => "(no output)".to_owned(),
            end if run.bytes > MAX_TAIL_BYTES => format!("[only the end is shown]\n{end}"),
            all => all.to_owned(),
        };
        let link = link.clone();
        boards.open(&run.command.session, &run.command.session_directory);
        boards.when_settled(&run.command.session, move |snapshot| {
            let cards = (snapshot.health == Health::Broken).then(|| snapshot.for_agent());
            let parts: Vec<String> =
                [Some(output), cards, Some(marker)].into_iter().flatten().collect();
            link.respond(id, &ToolAnswer { text: parts.join("\n\n"), meta });
        });
    }
}
