//! The `dshlens` binary: arguments, wiring and exit codes.

mod cli;
#[cfg(unix)]
mod demo;
mod doctor;
#[cfg(unix)]
mod dsh;
mod errors;
mod instructions;
mod integrations;
mod logging;
mod output;
#[cfg(unix)]
mod print;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod web;
#[cfg(windows)]
mod windows;

use std::process::ExitCode;

use clap::Parser;
#[cfg(windows)]
use windows::{terminal, web};

fn main() -> ExitCode {
    #[cfg(windows)]
    anstyle_query::windows::enable_ansi_colors();
    logging::start();
    let arguments: Vec<_> = std::env::args_os().collect();
    if let Some(code) = integrations::intercept_hook(&arguments) {
        return code;
    }
    cli::Cli::parse_from(arguments).run().unwrap_or_else(|error| {
        tracing::error!("{error:#}");
        output::tell(&format!("dshlens: {error:#}"));
        ExitCode::from(output::EXIT_TROUBLE)
    })
}
