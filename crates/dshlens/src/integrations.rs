//! `dshlens integrate`, `hook` and `mcp`: the project's board for Claude Code, Codex and others.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dshlens_integrations::{Agent, hook, install, mcp, status};
use dshlens_project::folders;

use crate::output::{confirm, tell};

const NO_HOME: &str = "there is no home folder to keep the board in";
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dshlens integrate claude\n  dshlens integrate codex --remove")]
pub(crate) struct IntegrateArgs {
    #[arg(value_parser = agent())]
    agent: Agent,
    /// Take the plugin out again
    #[arg(long)]
    remove: bool,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

#[derive(clap::Parser)]
#[command(after_help = "Examples:\n  dshlens hook claude < payload.json")]
pub(crate) struct HookArgs {
    #[arg(value_parser = agent())]
    agent: Agent,
    #[command(flatten)]
    store: Store,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  claude mcp add board -- dshlens mcp")]
pub(crate) struct McpArgs {
    #[command(flatten)]
    store: Store,
}

#[derive(clap::Args)]
struct Store {
    /// dshlens's state folder, for an agent that does not pass XDG_STATE_HOME on
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

impl Store {
    fn folder(&self) -> Result<PathBuf> {
        self.state.clone().or_else(folders::state).context(NO_HOME)
    }
}

fn agent() -> impl TypedValueParser<Value = Agent> {
    let programs = PossibleValuesParser::new(Agent::ALL.map(Agent::program));
    programs.try_map(|program| Agent::from_program(&program).ok_or("no such agent"))
}

impl IntegrateArgs {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let Self { agent, remove, yes } = self;
        let state = folders::state().context(NO_HOME)?;
        if remove {
            let place = if install::remove(agent, &state)? { "out of" } else { "not in" };
            tell(&format!("The plugin is {place} {}.", agent.name()));
            return Ok(ExitCode::SUCCESS);
        }
        tell(&install::description(agent));
        ensure!(yes || confirm("Install it?")?, "nothing was installed; pass --yes to install it");
        let binary = std::env::current_exe().context("cannot find dshlens's own path")?;
        install::install(agent, &binary, &state)?;
        tell(&format!("Installed. {}", install::next_step(agent)));
        Ok(ExitCode::SUCCESS)
    }
}

impl McpArgs {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let directory = std::env::current_dir().context("cannot tell the current folder")?;
        mcp::serve(directory, self.store.folder()?).map(|()| ExitCode::SUCCESS)
    }
}

/// Runs a hook, if that is what the arguments ask for. It comes before they are checked, since a
/// usage error's status 2 would block the agent's prompt.
pub(crate) fn intercept_hook(arguments: &[OsString]) -> Option<ExitCode> {
    let words = arguments.get(1..).filter(|words| words.first().is_some_and(|it| it == "hook"))?;
    match <HookArgs as clap::Parser>::try_parse_from(words) {
        Ok(args) => Some(args.run()),
        Err(error) if !error.use_stderr() => None,
        Err(error) => {
            tracing::warn!("a hook got wrong arguments: {error}");
            let _ = error.print();
            Some(ExitCode::SUCCESS)
        }
    }
}

impl HookArgs {
    pub(crate) fn run(self) -> ExitCode {
        let Ok(state) = self.store.folder() else { return ExitCode::SUCCESS };
        let outcome = std::panic::catch_unwind(|| {
            let mut payload = Vec::new();
            io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload)?;
            hook::run(self.agent, &payload, &state, SystemTime::now().into())
        });
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("dshlens panicked")));
        let outcome = outcome.unwrap_or_else(|error| hook::Outcome {
            reply: None,
            failure: Some(format!("{error:#}")),
        });
        if let Some(reply) = outcome.reply {
            let _ = writeln!(io::stdout(), "{reply}");
        }
        status::record_call(self.agent, &state, outcome.failure.as_deref());
        ExitCode::SUCCESS
    }
}
