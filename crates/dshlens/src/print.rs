//! `dshlens --print`: one task on the terminal's profile, with nobody there to ask.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use dshlens_harness::event::EndReason;
use dshlens_harness::launch::{self, Dsh};
use dshlens_harness::link::{Incoming, Link, RequestId};
use dshlens_harness::protocol::{
    Answer, Delivery, Hello, Message, Notification, OpenSession, Origin, Prompt, Request, Verdict,
};
use dshlens_lens::boards::{self, Boards};
use dshlens_lens::terminal_runs::TerminalRuns;
use dshlens_lens::transcript::Entry;
use dshlens_lens::{Session, instructions};
use dshlens_term::text::visible;
use dshlens_tui::{Options, Start};
use serde_json::json;

use crate::output::{deliver, tell};

const MAX_INPUT_BYTES: u64 = 8 << 20;

struct Task {
    boards: Boards,
    runs: TerminalRuns,
    session: Option<Session>,
    ending: Option<EndReason>,
    /// The tools whose calls needed approval.
    refused: Vec<String>,
}

pub(crate) fn run(options: Options, as_json: bool) -> Result<ExitCode> {
    let text = prompt(options.prompt.clone())?;
    let origin = match options.start.clone() {
        Start::New => Origin::New,
        Start::Resume(id) => Origin::Resume(id),
        Start::Browse => bail!("with --print, --resume needs the session's id"),
    };
    let mut dsh = options.launch.start(|| ())?;
    greet(&mut dsh)?;
    let boards = Boards::new(options.state_folder.clone(), || ());
    boards.connect(&dsh.link);
    let mut task = Task {
        boards,
        runs: TerminalRuns::default(),
        session: None,
        ending: None,
        refused: Vec::new(),
    };

    let cwd = options.launch.cwd.to_string_lossy().into_owned();
    dsh.link.call(&OpenSession { cwd, origin }).context("cannot open the session")?;
    task.follow(&dsh, |task| task.session.is_some())?;
    let session = task.session.as_ref().context("DSH opened no session")?;
    let applied = options
        .flags
        .apply(&dsh.link, &session.id, &session.presets)
        .map_err(|cause| anyhow!(cause))?;
    let message = Message { text, images: applied.images };
    dsh.link.call(&Prompt { session: session.id.clone(), message, delivery: Delivery::Queue })?;
    task.follow(&dsh, Task::has_ended)?;
    task.report(as_json)
}

fn prompt(argument: Option<String>) -> Result<String> {
    let mut piped = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin()
            .take(MAX_INPUT_BYTES + 1)
            .read_to_end(&mut piped)
            .context("cannot read the input")?;
    }
    ensure!(
        piped.len() as u64 <= MAX_INPUT_BYTES,
        "the input is over {} MiB",
        MAX_INPUT_BYTES >> 20
    );
    let text =
        format!("{}\n\n{}", argument.unwrap_or_default(), encoding_rs::UTF_8.decode(&piped).0);
    ensure!(!text.trim().is_empty(), "--print needs a prompt, as an argument or piped in");
    Ok(text.trim_matches('\n').to_owned())
}

fn greet(dsh: &mut Dsh) -> Result<()> {
    let greeting = dsh.link.call(&Hello {}).map_err(|error| {
        dsh.stop();
        let said = dsh.complaints();
        anyhow!(
            launch::refusal_of_env_file(&said)
                .unwrap_or_else(|| format!("DSH did not start: {error}\n{said}"))
        )
    })?;
    if let Some(refusal) = greeting.refusal() {
        bail!(refusal);
    }
    greeting.notice().into_iter().chain(dsh.warnings()).for_each(|warning| tell(&warning));
    Ok(())
}

impl Task {
    fn follow(&mut self, dsh: &Dsh, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        while !is_done(self) {
            match dsh.inbox.recv().unwrap_or(Incoming::Closed) {
                Incoming::Notification(news) => self.hear(news),
                Incoming::Request(id, request) => self.answer(&dsh.link, id, request),
                Incoming::Closed => bail!("DSH stopped unexpectedly.\n{}", dsh.complaints()),
                _ => {}
            }
        }
        Ok(())
    }

    /// A subagent that still runs will wake the agent with its result.
    fn has_ended(&self) -> bool {
        let is_idle = |session: &Session| {
            !session.running
                && session.work.counts().children + session.work.counts().workflows == 0
        };
        self.ending.is_some() && self.session.as_ref().is_some_and(is_idle)
    }

    fn hear(&mut self, news: Notification) {
        if let Notification::Opened(opened) = news {
            let mut session = Session::open(*opened, u64::MAX).0;
            session.last_reply.clear();
            self.boards.open(&session.id, &session.cwd);
            return self.session = Some(session);
        }
        self.boards.hear(&news);
        self.runs.hear(&news);
        // Its end is followed by the turn that it starts.
        if matches!(news, Notification::ChildEnded(_)) {
            self.ending = None;
        }
        for entry in self.session.iter_mut().flat_map(|session| session.apply(&news)) {
            if let Entry::TurnEnd(reason, _) = entry {
                self.ending = Some(reason);
            }
        }
    }

    fn answer(&mut self, link: &Link, id: RequestId, request: Request) {
        match request {
            Request::Approval(asked) => {
                tell(&format!("Refused a call of {} that needs approval.", visible(&asked.tool)));
                self.refused.push(asked.tool);
                link.respond(id, &Verdict::Reject);
            }
            Request::Questions(_) => link.respond(id, &None::<Vec<Answer>>),
            Request::Tool(call) if call.tool == instructions::TOOL => {
                instructions::answer_tool(link, id, &call.session)
            }
            Request::Tool(call) if call.tool == boards::TOOL => {
                self.boards.answer_tool(link, id, &call)
            }
            Request::RunStarted(run) => self.runs.start(link, id, &self.boards, *run),
            Request::RunEnded(run) => self.runs.end(link, id, &self.boards, *run),
            _ => link.refuse(id, "nobody is there to answer"),
        }
    }

    fn report(self, as_json: bool) -> Result<ExitCode> {
        let (session, ending) = self.session.zip(self.ending).context("the turn did not end")?;
        let error = ending.error.map(|failure| failure.message);
        let has_failed = ending.kind != "completed";
        if has_failed {
            tell(&format!("The turn ended: {}", visible(error.as_ref().unwrap_or(&ending.kind))));
        }
        let output = if as_json {
            let result = json!({
                "schema": 1,
                "session": session.id,
                "end": ending.kind,
                "error": error,
                "reply": session.last_reply,
                "refused": self.refused,
            });
            format!("{result:#}\n")
        } else {
            let is_text = |c: &char| !c.is_control() || matches!(c, '\n' | '\t');
            session
                .last_reply
                .lines()
                .flat_map(|line| line.chars().filter(is_text).chain(['\n']))
                .collect()
        };
        deliver(io::stdout(), &output, has_failed)
    }
}
