//! `dshlens doctor`: what is in the way of working, and how to mend it. It installs nothing.

mod agents;
#[cfg(unix)]
mod host;
mod integrations;
#[cfg(unix)]
mod terminal;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use dshlens_term::text;
use serde::Serialize;

use crate::output::deliver;

const EXAMPLES: &str = "\
Examples:
  dshlens doctor
  dshlens doctor --json --dsh ~/bin/dsh";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Print one JSON document
    #[arg(long)]
    json: bool,

    /// The DSH to check [default: the one that dshlens would run]
    #[arg(long, value_name = "PATH")]
    dsh: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    checks: &'a [Check],
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Worth knowing, and no fault.
    Note,
    Warning,
    Failed,
    /// An earlier failure kept it from being checked.
    Unavailable,
}

impl Check {
    fn new(name: &'static str, status: Status, detail: impl Into<String>) -> Self {
        Self { name, status, detail: detail.into(), fix: None }
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let mut checks = Vec::new();
        #[cfg(unix)]
        checks.extend(host::checks(self.dsh.as_deref())?.into_iter().chain([terminal::check()]));
        #[cfg(windows)]
        checks.extend([Check::new("dsh", Status::Unavailable, crate::windows::NO_DSH)]);
        checks.extend(agents::checks());
        checks.extend(integrations::checks());
        checks.push(privacy());
        checks.extend(log());
        let report = match self.json {
            true => serde_json::to_string_pretty(&Report { schema: 1, checks: &checks })? + "\n",
            false => checks.iter().map(rows).collect(),
        };
        deliver(io::stdout(), &report, checks.iter().any(|check| check.status == Status::Failed))
    }
}

fn rows(check: &Check) -> String {
    let mark = match check.status {
        Status::Ok => '✓',
        Status::Note => '·',
        Status::Warning => '!',
        Status::Failed => '✗',
        Status::Unavailable => '?',
    };
    let mut margin = format!("{mark} {}", check.name);
    let fix = check.fix.as_ref().map(|fix| format!("→ {fix}")).unwrap_or_default();
    let row = |line| format!("{:13}{}\n", std::mem::take(&mut margin), text::visible(line));
    check.detail.lines().chain(fix.lines()).map(row).collect()
}

fn privacy() -> Check {
    let detail = "by default DSH attaches the session's log and the list of its plugins to every\n\
        request to DeepSeek, with an anonymous user id and the session's id";
    Check::new("privacy", Status::Note, detail).fix(
        "To keep the first two back, add to $DSH_HOME/cordis.patch.yml:\n  \
         - { id: session-log-deepseek, disabled: true }\n  \
         - { id: plugin-package-inventory-deepseek, disabled: true }\n  \
         DSH_TELEMETRY_DISABLED=1 turns its feedback telemetry off.",
    )
}

fn log() -> Option<Check> {
    let path = dshlens_project::folders::log_file()?;
    let detail = format!("{}=debug writes {}", crate::logging::VARIABLE, path.display());
    Some(Check::new("log", Status::Note, detail))
}
