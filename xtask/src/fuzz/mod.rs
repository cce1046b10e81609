//! `cargo xtask fuzz`: runs the targets in fuzz/ under libFuzzer. Stable Rust is enough, since the
//! parsers are safe code and need no sanitizer.

mod seeds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::shell::{self, command, root};

const MANIFEST: &str = "--manifest-path=fuzz/Cargo.toml";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// All of them, in turn, if none is named
    targets: Vec<Target>,
    /// How long each runs
    #[arg(long, default_value_t = 300)]
    seconds: u32,
    /// Run this one input instead, such as a finding
    #[arg(long, value_name = "FILE", requires = "targets")]
    replay: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Target {
    Scanner,
    CiLog,
    Rules,
    Command,
    Keys,
    SessionLog,
    Instructions,
    Protocol,
    Markdown,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let folder = root().join("target/fuzz");
    let programs = build(&folder)?;
    let targets = if args.targets.is_empty() { Target::value_variants() } else { &args.targets };
    for &target in targets {
        let name = target.to_possible_value().context("a hidden target")?.get_name().to_owned();
        let mut fuzzer = Command::new(programs.join(&name));
        fuzzer.args(["-timeout=10", "-rss_limit_mb=1024"]).env("TMPDIR", &folder);
        if let Some(input) = &args.replay {
            shell::run(fuzzer.arg(input))?;
            continue;
        }
        let corpus = folder.join("corpus").join(&name);
        fs::create_dir_all(&corpus)?;
        for (index, seed) in seeds::of(target)?.iter().enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
        let dictionary = root().join(format!("fuzz/dictionaries/{name}.dict"));
        fuzzer.args(dictionary.exists().then(|| format!("-dict={}", dictionary.display())));
        fuzzer.arg(format!("-artifact_prefix={}/{name}-", folder.display()));
        fuzzer.arg(format!("-max_total_time={}", args.seconds));
        shell::run(fuzzer.args(["-max_len=8192", "-print_final_stats=1"]).arg(corpus))?;
    }
    Ok(())
}

/// Keeps the targets compiling.
pub(crate) fn lint() -> Result<()> {
    copy_lock_file()?;
    shell::run(&mut command("cargo", &["fmt", MANIFEST, "--check"]))?;
    let clippy = ["clippy", MANIFEST, "--target-dir=target", "--", "-D", "warnings"];
    shell::run(&mut command("cargo", &clippy))
}

/// Returns the folder of the programs.
fn build(folder: &Path) -> Result<PathBuf> {
    copy_lock_file()?;
    let mut cargo = command("cargo", &["build", MANIFEST, "--release", "--features=link"]);
    cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
    shell::run(cargo.env("RUSTC_WRAPPER", root().join("fuzz/instrument.sh")))?;
    Ok(folder.join("release"))
}

/// The targets then use the very libraries that ship, and have no lock file of their own to go stale.
fn copy_lock_file() -> Result<u64> {
    Ok(fs::copy(root().join("Cargo.lock"), root().join("fuzz/Cargo.lock"))?)
}
