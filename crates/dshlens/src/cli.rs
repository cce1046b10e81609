//! The command line and its dispatch.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::output::deliver;

const EXAMPLES: &str = "\
Examples:
  dshlens --demo                 try it, with no key
  dshlens \"why does CI fail?\"    start with a prompt
  dshlens -C ~/shop --resume     pick an earlier session there
  git diff | dshlens -p review   run one task, with no terminal";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(dshlens completions bash)    in ~/.bashrc
  source <(dshlens completions zsh)     in ~/.zshrc, after compinit
  dshlens completions fish | source     in ~/.config/fish/config.fish";

/// A terminal for DeepSeek Harness: what agents are doing, what they were told, what is broken.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    terminal: crate::terminal::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Turn a command's output into one card per root cause
    #[command(subcommand, after_help = crate::errors::EXAMPLES)]
    Errors(crate::errors::Command),
    /// Show which instruction files and skills each agent loads, and why
    Instructions(crate::instructions::Args),
    /// Open DSH's Web UI with the error HUD and the instruction comparison in it
    Web(crate::web::Args),
    /// Let Claude Code or Codex feed and read the project's error board
    Integrate(crate::integrations::IntegrateArgs),
    /// Serve the error board and the instruction report to an MCP client
    Mcp(crate::integrations::McpArgs),
    /// Take one event of an agent's; `integrate` sets this up
    Hook(crate::integrations::HookArgs),
    /// Check DSH, the sandbox, the key and the terminal, with a fix for each failure
    Doctor(crate::doctor::Args),
    /// Print a shell's completion script
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell to complete in
        shell: Shell,
    },
    /// Answer the Web UI's plugin on stdio
    #[command(hide = true)]
    Serve,
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Some(Command::Errors(command)) => command.run(),
            Some(Command::Instructions(args)) => args.run(),
            Some(Command::Web(args)) => args.run(),
            Some(Command::Integrate(args)) => args.run(),
            Some(Command::Mcp(args)) => args.run(),
            Some(Command::Hook(args)) => Ok(args.run()),
            Some(Command::Doctor(args)) => args.run(),
            Some(Command::Completions { shell }) => print_completions(shell),
            Some(Command::Serve) => crate::web::serve::run(),
            None => {
                refuse_near_miss(self.terminal.prompt.as_deref().unwrap_or_default())?;
                self.terminal.run()
            }
        }
    }
}

fn print_completions(shell: Shell) -> anyhow::Result<ExitCode> {
    let whole = Cli::command();
    // The generator would offer hidden commands too.
    let mut public = clap::Command::new("dshlens")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments())
        .subcommands(public_commands(&whole));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public, "dshlens", &mut script);
    deliver(std::io::stdout(), &String::from_utf8(script)?, false)
}

fn public_commands(cli: &clap::Command) -> impl Iterator<Item = &clap::Command> {
    cli.get_subcommands().filter(|command| !command.is_hide_set())
}

/// A mistyped subcommand would otherwise go to the model as a prompt.
fn refuse_near_miss(word: &str) -> anyhow::Result<()> {
    if word.is_empty() || word.contains(char::is_whitespace) {
        return Ok(());
    }
    let cli = Cli::command();
    // Nobody types `hook`, and it is one slip from "look".
    for name in public_commands(&cli).map(clap::Command::get_name).filter(|name| *name != "hook") {
        anyhow::ensure!(
            word != name,
            "flags go after the command: `dshlens {name} …`. To send {name:?} as a prompt, put `--` \
             before it"
        );
        let slips = strsim::damerau_levenshtein(&word.to_lowercase(), name);
        anyhow::ensure!(
            slips > name.len().div_ceil(8),
            "there is no command {word:?}. Did you mean `dshlens {name}`? To send it as a prompt, \
             put `--` before it"
        );
    }
    Ok(())
}
