//! The `dshlens` binary: arguments, wiring and exit codes.

mod cli;
mod demo;
mod doctor;
mod dsh;
mod errors;
mod instructions;
mod integrations;
mod logging;
mod output;
mod print;
mod signals;
mod terminal;
mod web;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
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
