//! One call of a hook: it puts the agent's commands on the board, and says what is news to the model.

mod claude;
mod codex;
mod memory;
mod news;

use std::path::Path;

use anyhow::{Context, Result, bail};
use dshlens_errors::{Capture, CardId, Change, Exit, RunReader, Secrets, Source, UnixMillis};
use dshlens_project::{Project, SharedBoard};
use memory::MemoryFile;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Agent;

/// The fields that both agents send.
#[derive(Deserialize)]
struct Payload {
    session_id: String,
    hook_event_name: String,
    cwd: String,
    /// Present when a subagent's tool has fired the hook.
    agent_id: Option<String>,
    #[serde(flatten)]
    rest: Value,
}

/// A command that an agent has run.
struct Execution {
    command: String,
    directory: String,
    output: String,
    /// Whether the agent cut some of it out and kept no copy.
    has_gap: bool,
    /// `None` while it runs on.
    exit: Option<Exit>,
    /// What the model was shown, if not all.
    shown: Option<String>,
}

/// What a hook did.
#[derive(Default)]
pub struct Outcome {
    /// The JSON for the agent, if there is news.
    pub reply: Option<String>,
    /// What went wrong on the way, if anything.
    pub failure: Option<String>,
}

pub fn run(agent: Agent, stdin: &[u8], state_folder: &Path, now: UnixMillis) -> Result<Outcome> {
    let payload: Payload =
        serde_json::from_slice(stdin).context("the agent sent no hook payload")?;
    if !Path::new(&payload.cwd).is_absolute() {
        bail!("the payload's cwd is no absolute path");
    }
    let event = payload.hook_event_name.as_str();
    let mut file = MemoryFile::lock(
        &agent.folder_in(state_folder),
        &payload.session_id,
        event == "SessionStart",
    )?;
    let memory = &mut file.memory;
    let first_directory = memory.first_directory.get_or_insert_with(|| payload.cwd.clone());
    let home = Project::containing(Path::new(first_directory));
    let project = home.or_worktree_of(Path::new(&payload.cwd));
    let executions = match agent {
        Agent::Claude => claude::executions(&payload, memory),
        Agent::Codex => codex::executions(&payload, memory),
    };

    let mut board = SharedBoard::unread(state_folder, &project);
    let mut outcome = Outcome::default();
    let mut unseen = Vec::new();
    for execution in &executions {
        let source =
            Source { name: agent.name().to_owned(), session: Some(payload.session_id.clone()) };
        let rules = project.rules().inspect_err(|error| outcome.failure = Some(error.to_string()));
        let reader = RunReader::new(&execution.command, Capture::Result, now)
            .in_project(project.files())
            .in_directory(&execution.directory)
            .with_secrets(Secrets::from_env(std::env::vars_os()))
            .with_rules(rules.unwrap_or_default())
            .started_by(source);
        unseen.extend(put_on_board(execution, reader, &mut board, now));
    }
    board.flush(now);
    board.refresh(now);

    // What is said at a stop, or to a subagent, never reaches the main conversation.
    let is_heard = event != "Stop" && payload.agent_id.is_none();
    memory.unseen.extend(unseen);
    if event == "SessionStart" && payload.rest["source"] != "resume" {
        memory.told.clear();
    }
    let news = is_heard.then(|| news::take(board.board(), &payload, memory)).flatten();
    outcome.reply = news.map(|text| {
        json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            .to_string()
    });
    outcome.failure = board.failure().map(String::from).or(outcome.failure);
    file.save()?;
    Ok(outcome)
}

/// Returns the cards that it raised and whose cause the model was not shown.
fn put_on_board(
    execution: &Execution,
    mut reader: RunReader,
    board: &mut SharedBoard,
    now: UnixMillis,
) -> Vec<CardId> {
    if execution.exit.is_none() {
        reader = reader.apart_from_others();
    }
    reader.feed(execution.output.as_bytes(), now);
    if execution.has_gap {
        reader.gap(None, now);
    }
    let report = reader.finish(execution.exit.unwrap_or(Exit::Interrupted), now);
    if report.is_empty() {
        return Vec::new();
    }
    let mut raised = board.change(Change::Report(report), now).unwrap_or_default().raised;
    raised.retain(|&id| {
        let card = board.board().card(id);
        execution.shown.as_ref().zip(card).is_some_and(|(shown, card)| !news::is_in(card, shown))
    });
    raised
}

impl Payload {
    fn text(&self, pointer: &str) -> Option<&str> {
        self.rest.pointer(pointer)?.as_str()
    }

    /// The command of the shell call that has just ended, if one has.
    fn command(&self) -> Option<&str> {
        let is_shell =
            self.hook_event_name.starts_with("PostToolUse") && self.rest["tool_name"] == "Bash";
        self.text("/tool_input/command").filter(|_| is_shell)
    }
}
