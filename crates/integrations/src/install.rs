//! Installs one plugin, with the hooks and the MCP server, through an agent's own commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use dshlens_project::private;
use serde_json::{Map, Value, json};

use crate::Agent;

/// Both the marketplace's name and the plugin's.
const NAME: &str = "dshlens";
const PLUGIN: &str = "dshlens@dshlens";
const HOOK_SECONDS: u32 = 10;

/// What the user agrees to.
pub fn description(agent: Agent) -> String {
    let name = agent.name();
    format!(
        "This installs the plugin `dshlens` into {name}, with hooks and an MCP server.\n\n\
         dshlens will read:    each shell command that {name} runs, its output and status, and\n\
         \x20                     {name}'s own files that hold them. Only redacted cards are kept.\n\
         The model will get:   a short note on each error that it has not seen, such as one from\n\
         \x20                     your dev server, and four read-only tools: the board, one card,\n\
         \x20                     the brief of a log in the project, and the instruction report.\n"
    )
}

pub fn next_step(agent: Agent) -> &'static str {
    match agent {
        Agent::Claude => {
            "Start a new Claude Code session. It asks before it first calls each tool."
        }
        Agent::Codex => {
            "Start `codex` and trust dshlens's hooks when it asks. Until then they do not run."
        }
    }
}

/// The plugin names the store's folder, as an agent may not pass on the variables that locate it.
pub fn install(agent: Agent, binary: &Path, state_folder: &Path) -> Result<()> {
    let folder = marketplace(agent, state_folder);
    let files = files(agent, &binary.to_string_lossy(), &state_folder.to_string_lossy());
    let text_of = |content: &Value| format!("{content:#}\n");
    let is_current = |(path, content): &(&str, Value)| {
        fs::read_to_string(folder.join(path)).is_ok_and(|it| it == text_of(content))
    };
    if is_installed(agent)? {
        if files.iter().all(is_current) {
            return Ok(());
        }
        // An agent runs its own copy of the plugin.
        remove(agent, state_folder)?;
    }
    for (path, content) in &files {
        let path = folder.join(path);
        let written = private::create_folder(path.parent().unwrap_or(&folder))
            .and_then(|()| fs::write(&path, text_of(content)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    plugin_command(agent, &["marketplace", "add", &folder.to_string_lossy()])?;
    let verb = if agent == Agent::Claude { "install" } else { "add" };
    plugin_command(agent, &[verb, PLUGIN]).map(drop)
}

/// Says whether it was installed.
pub fn remove(agent: Agent, state_folder: &Path) -> Result<bool> {
    let was_installed = is_installed(agent)?;
    if was_installed {
        plugin_command(agent, &["remove", PLUGIN])?;
    }
    if plugin_command(agent, &["marketplace", "list"])?.contains(NAME) {
        plugin_command(agent, &["marketplace", "remove", NAME])?;
    }
    let folder = agent.folder_in(state_folder);
    if folder.exists() {
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(was_installed)
}

pub(crate) fn is_installed(agent: Agent) -> Result<bool> {
    let listed = plugin_command(agent, &["list"])?;
    Ok(listed.lines().any(|line| line.contains(PLUGIN) && !line.contains("not installed")))
}

pub(crate) fn marketplace(agent: Agent, state_folder: &Path) -> PathBuf {
    agent.folder_in(state_folder).join("marketplace")
}

fn files(agent: Agent, binary: &str, state: &str) -> [(&'static str, Value); 4] {
    // Another program at that path might exit 2, which blocks a prompt.
    let command =
        shell_words::join([binary, "hook", agent.program(), "--state", state]) + " || true";
    let hook =
        json!([{"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}]);
    // Codex tells of a background command's end only in its transcript, which the stop's hook reads.
    let last = if agent == Agent::Claude { "PostToolUseFailure" } else { "Stop" };
    let events = ["SessionStart", "UserPromptSubmit", "PostToolUse", last];
    let hooks: Map<String, Value> =
        events.into_iter().map(|event| (event.to_owned(), hook.clone())).collect();
    let description = "The project's error board";
    [
        (
            ".claude-plugin/marketplace.json",
            json!({"name": NAME, "owner": {"name": NAME}, "plugins": [{"name": NAME, "source": "./plugin"}]}),
        ),
        (
            "plugin/.claude-plugin/plugin.json",
            json!({"name": NAME, "version": env!("CARGO_PKG_VERSION"), "description": description}),
        ),
        ("plugin/hooks/hooks.json", json!({"hooks": hooks})),
        (
            "plugin/.mcp.json",
            json!({"mcpServers": {"board": {"command": binary, "args": ["mcp", "--state", state]}}}),
        ),
    ]
}

fn plugin_command(agent: Agent, args: &[&str]) -> Result<String> {
    let program = agent.program();
    let output = Command::new(program).arg("plugin").args(args).stdin(Stdio::null()).output();
    let output =
        output.with_context(|| format!("cannot run `{program}`; is {} on PATH?", agent.name()))?;
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said).into_owned();
    ensure!(
        output.status.success(),
        "`{program} plugin {}` failed: {}",
        args.join(" "),
        said.trim()
    );
    Ok(said)
}
