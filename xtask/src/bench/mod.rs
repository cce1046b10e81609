//! `cargo xtask bench`: speed as ratios to other programs, measured in one run.

mod board;
mod errors;
mod flood;
mod instructions;
mod long_session;
mod pty;
mod scratch;
mod terminal;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::{setup, shell};

/// A benchmark is given the release build of dshlens and prints its own table.
type Benchmark = fn(&Path) -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("board", board::run),
    ("errors", errors::run),
    ("flood", flood::run),
    ("instructions", instructions::run),
    ("terminal", terminal::run),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these
    names: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    for name in &args.names {
        ensure!(known.contains(&name.as_str()), "no benchmark `{name}`; try {}", known.join(", "));
    }
    setup::run()?;
    setup::system_packages(&[("rg", "ripgrep")])?;
    let dshlens = shell::build_dshlens("release")?;
    for (name, benchmark) in BENCHMARKS {
        if args.names.is_empty() || args.names.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            benchmark(&dshlens)?;
        }
    }
    Ok(())
}
