//! `errors run`: runs a command as if dshlens were not there, and notes cards on stderr.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::{OsStr, OsString};
use std::io;
use std::process::ExitCode;

pub(super) use system::run;

use super::observe::Options;
use crate::output::tell;

const EXAMPLES: &str = "\
Examples:
  dshlens errors run -- pytest -x
  dshlens errors run -- tail -f app.log";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Says why, and gives the status that a shell would.
fn cannot_run(program: &OsStr, error: &io::Error) -> ExitCode {
    tell(&format!("dshlens: cannot run {program:?}: {error}"));
    ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
}
