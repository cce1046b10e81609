//! `cargo xtask test`: every check that a change must pass.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT};

use crate::shell::{self, command};
use crate::{fuzz, plugin, setup};

pub(crate) fn run() -> Result<()> {
    restore_signals()?;
    setup::run()?;
    plugin::check()?;
    lint()?;
    fuzz::lint()?;
    cargo(&["test", "--workspace", "--locked", "--no-run"])?;
    shell::run(offline("cargo").args(["test", "--workspace", "--frozen", "--no-fail-fast"]))
}

/// The unit tests, the error engine's logs and the commands that need no DSH.
pub(crate) fn quick() -> Result<()> {
    lint()?;
    let tests = ["engine", "screen", "standalone", "store", "tidy"].map(|name| ["--test", name]);
    cargo(&[&["test", "--workspace", "--locked", "--lib"], tests.as_flattened()].concat())
}

fn lint() -> Result<()> {
    cargo(&["fmt", "--all", "--check"])?;
    cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"])
}

/// `nohup` and `&` leave signals ignored, and every program that a test starts would inherit that.
/// One that is handled here goes back to its default in them.
fn restore_signals() -> Result<()> {
    for signal in [SIGHUP, SIGINT, SIGQUIT] {
        signal_hook::flag::register_conditional_default(signal, Arc::new(AtomicBool::new(true)))?;
    }
    Ok(())
}

fn cargo(args: &[&str]) -> Result<()> {
    shell::run(&mut command("cargo", args))
}

/// Runs `program` with loopback as its only network, where the system allows that.
pub(crate) fn offline(program: &str) -> Command {
    const PRIVATE_NETWORK: [&str; 5] =
        ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
    // DSH's own sandbox must still work inside.
    let nested = ["bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"];
    if shell::succeeds(command("bwrap", &PRIVATE_NETWORK).args(nested)) {
        let mut isolated = command("bwrap", &PRIVATE_NETWORK);
        isolated.arg(program);
        return isolated;
    }
    eprintln!("This system allows no private network namespace; running without one.");
    command(program, &[])
}
