//! Whether an integration is installed, trusted and working.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use dshlens_errors::redact;
use dshlens_project::private;
use serde_json::{Value, json};

use crate::{Agent, install};

/// Its time is that of the latest hook, and its text that hook's failure.
const LAST_CALL: &str = "last-call";
const TRUST_DEADLINE: Duration = Duration::from_secs(20);

pub struct Status {
    /// `None` if the agent did not say.
    pub is_trusted: Option<bool>,
    pub last_fired: Option<SystemTime>,
    /// Of the latest hook.
    pub failure: Option<String>,
}

/// `None` if the plugin is not installed.
pub fn of(agent: Agent, state_folder: &Path) -> Result<Option<Status>> {
    if !install::marketplace(agent, state_folder).exists() || !install::is_installed(agent)? {
        return Ok(None);
    }
    let last_call = agent.folder_in(state_folder).join(LAST_CALL);
    Ok(Some(Status {
        is_trusted: if agent == Agent::Codex { codex_trusts_the_hooks() } else { Some(true) },
        last_fired: fs::metadata(&last_call).and_then(|file| file.modified()).ok(),
        failure: fs::read_to_string(&last_call)
            .ok()
            .map(|it| it.trim().to_owned())
            .filter(|it| !it.is_empty()),
    }))
}

/// If even this cannot be written, `doctor` finds that no hook has fired.
pub fn record_call(agent: Agent, state_folder: &Path, failure: Option<&str>) {
    failure.inspect(|failure| tracing::warn!("the hook of {} failed: {failure}", agent.name()));
    let folder = agent.folder_in(state_folder);
    let text = format!("{}\n", redact(failure.unwrap_or_default()));
    // Emptying the file first would make some file systems flush it when it is closed.
    let _ = private::create_folder(&folder)
        .and_then(|()| private::file().create(true).open(folder.join(LAST_CALL)))
        .and_then(|mut file| {
            file.write_all(text.as_bytes()).and_then(|()| file.set_len(text.len() as u64))
        });
}

fn codex_trusts_the_hooks() -> Option<bool> {
    let mut command = Command::new("codex");
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().ok()?;
    let client = json!({"clientInfo": {"name": "dshlens", "version": env!("CARGO_PKG_VERSION")}});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {}}),
    ];
    let (sender, answer) = mpsc::channel();
    if let Some((stdin, stdout)) = server.stdin.as_mut().zip(server.stdout.take()) {
        let _ = requests.iter().try_for_each(|request| writeln!(stdin, "{request}"));
        std::thread::spawn(move || {
            let lines = BufReader::new(stdout).lines().map_while(Result::ok);
            let mut replies = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
            sender.send(replies.find(|reply| reply["id"] == 2))
        });
    }
    let reply = answer.recv_timeout(TRUST_DEADLINE);
    let _ = server.kill().and_then(|()| server.wait());
    let reply = reply.ok()??;
    let hooks = reply.pointer("/result/data/0/hooks")?.as_array()?.iter();
    let own: Vec<&Value> = hooks
        .filter(|hook| hook["command"].as_str().is_some_and(|it| it.contains(" hook codex ")))
        .collect();
    (!own.is_empty()).then(|| own.iter().all(|hook| hook["trustStatus"] == "trusted"))
}
