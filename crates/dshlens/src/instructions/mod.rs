//! `dshlens instructions`: arguments in, one of three answers out.

mod check;
mod dsh_log;
mod fix;
mod github;
mod sarif;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use dshlens_instructions::{Agent, Environment, LocalDisk, Records, Request};

use crate::output::deliver;

const EXAMPLES: &str = "\
Examples:
  dshlens instructions -C packages/api      what each agent would load there
  dshlens instructions --touch src/db.rs    and after reading that file
  dshlens instructions --observed           what the last sessions really got";

const WHY_EXAMPLES: &str = "\
Examples:
  dshlens instructions why AGENTS.md
  dshlens instructions why ../CLAUDE.md -C pkg --agent claude";

const CHECK_EXAMPLES: &str = "\
Examples:
  dshlens instructions check
  dshlens instructions check --diff            preview the safe repairs
  dshlens instructions check --format github --strict";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    question: Option<Question>,

    /// Where the agents start
    #[arg(
        short = 'C',
        value_name = "DIR",
        default_value = ".",
        hide_default_value = true,
        global = true
    )]
    dir: PathBuf,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Only this agent; repeatable
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',', value_parser = agent(), global = true)]
    agents: Vec<Agent>,
    /// Add what reading this file brings in; repeatable, in order
    #[arg(long, value_name = "FILE", global = true)]
    touch: Vec<PathBuf>,

    /// Read each agent's newest record for this directory instead of predicting
    #[arg(long, conflicts_with = "touch", global = true)]
    observed: bool,
    /// Observe the session whose id starts with this
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new(), global = true)]
    session: Option<String>,

    /// An --add-dir that Claude Code is started with; repeatable
    #[arg(long, value_name = "DIR", global = true, help_heading = OVERRIDES)]
    claude_add_dir: Vec<PathBuf>,
    /// The --profile that Codex is started with
    #[arg(long, value_name = "NAME", global = true, help_heading = OVERRIDES)]
    codex_profile: Option<String>,
    /// In place of Codex's project_doc_fallback_filenames; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', global = true, help_heading = OVERRIDES)]
    codex_fallback: Option<Vec<String>>,
    /// In place of Codex's project_doc_max_bytes
    #[arg(long, value_name = "BYTES", global = true, help_heading = OVERRIDES)]
    codex_max_bytes: Option<u64>,
    /// The --profile that DSH is started with [default: headless]
    #[arg(long, value_name = "NAME", global = true, help_heading = OVERRIDES)]
    dsh_profile: Option<String>,
}

const OVERRIDES: &str = "How the agents are started";

#[derive(clap::Subcommand)]
enum Question {
    /// Explain why each agent loads or skips one file, and how to fix it
    #[command(after_help = WHY_EXAMPLES)]
    Why {
        /// Relative to the starting directory
        file: PathBuf,
    },
    /// Look for faults from every directory of the repository; exit 1 on errors
    #[command(after_help = CHECK_EXAMPLES)]
    Check(check::Args),
}

fn agent() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.iter().map(|agent| agent.as_str()))
        .try_map(|name| Agent::named(&name).ok_or("no such agent"))
}

impl Args {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let request = self.request()?;
        let (output, has_findings) = match &self.question {
            None => {
                let report = dshlens_instructions::report(&LocalDisk, &request)?;
                (if self.json { json(&report)? } else { text::report(&report) }, false)
            }
            Some(Question::Why { file }) => {
                let why = dshlens_instructions::why(&LocalDisk, &request, file)?;
                (if self.json { json(&why)? } else { text::why(&why) }, false)
            }
            Some(Question::Check(check)) => {
                ensure!(
                    !self.observed && self.touch.is_empty(),
                    "check predicts every start; it takes neither --observed nor --touch"
                );
                check.run(&request, self.json)?
            }
        };
        deliver(anstream::stdout(), &output, has_findings)
    }

    fn request(&self) -> Result<Request> {
        let cwd = dunce::canonicalize(&self.dir)
            .with_context(|| format!("cannot start in {}", self.dir.display()))?;
        let mut request = Request::new(&cwd, Environment::from_process()?);
        request.agents.clone_from(&self.agents);
        request.claude_add_dirs.clone_from(&self.claude_add_dir);
        for file in &self.touch {
            ensure!(
                !cwd.join(file).is_dir(),
                "--touch takes a file, and {} is a directory",
                file.display()
            );
        }
        request.touch.clone_from(&self.touch);
        request.codex_profile.clone_from(&self.codex_profile);
        request.codex_fallbacks.clone_from(&self.codex_fallback);
        request.codex_max_bytes = self.codex_max_bytes;
        if let Some(profile) = &self.dsh_profile {
            request.dsh_profile.clone_from(profile);
        }
        // Not left to clap, which misses a flag that stands before the subcommand.
        ensure!(self.observed || self.session.is_none(), "--session needs --observed");
        if self.observed {
            self.observe(&mut request, &cwd);
        }
        Ok(request)
    }

    fn observe(&self, request: &mut Request, cwd: &Path) {
        request.records = Some(self.session.clone().map_or(Records::Newest, Records::Session));
        if self.agents.is_empty() || self.agents.contains(&Agent::Dsh) {
            let home = request.environment.dsh_home(cwd);
            request.dsh_provenance = Some(dsh_log::provenance(&home, cwd, self.session.as_deref()));
        }
    }
}

/// JSON allows raw DEL and C1 controls, which a terminal would obey and a colour filter would eat.
fn json(document: &impl serde::Serialize) -> Result<String> {
    let mut output = String::new();
    for c in serde_json::to_string_pretty(document)?.chars().chain(['\n']) {
        match c {
            '\u{7F}'..='\u{9F}' => output += &format!("\\u{:04x}", u32::from(c)),
            _ => output.push(c),
        }
    }
    Ok(output)
}
