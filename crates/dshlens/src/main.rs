//! The `dshlens` binary: arguments, wiring and exit codes.

mod cli;
mod demo;
mod doctor;
mod dsh;
mod errors;

mod instructions;
mod output;
mod signals;
mod terminal;
mod web;

use std::process::ExitCode;

use dshlens_project::folders;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        output::tell(&format!("dshlens: {error:#}"));
        ExitCode::from(output::EXIT_TROUBLE)
    })
}
