//! `cargo xtask cross`: from Linux, tests the Windows build under Wine and lints the macOS one.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::setup;
use crate::shell::{self, command, root, tools};

const WINDOWS: &str = "x86_64-pc-windows-gnu";
const MACOS: &str = "aarch64-apple-darwin";
const MINGW: &str = "x86_64-w64-mingw32-gcc";
/// From conda-forge. The standard library for Windows is built from its source.
const TOOLCHAIN: [&str; 3] = ["rust=1.96", "rust-src=1.96", "rust-std-aarch64-apple-darwin=1.96"];
/// Rust's standard library takes random bytes from here, and Wine 8 lacks the library.
const RANDOM_SOURCE: &str = "
    unsigned char SystemFunction036(void *bytes, unsigned long length);
    __declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long length) {
        return SystemFunction036(bytes, length);
    }";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Both, if neither is named
    system: Option<System>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum System {
    Windows,
    Macos,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let toolchain = tools().join("cross/toolchain");
    shell::once(&tools().join("cross"), &TOOLCHAIN.join(" "), |_| {
        which::which("micromamba")
            .context("this needs micromamba, to install Rust for other systems")?;
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        shell::run(command("micromamba", &create).arg(&toolchain).args(TOOLCHAIN))
    })?;
    if args.system != Some(System::Macos) {
        test_windows(&toolchain)?;
    }
    if args.system != Some(System::Windows) {
        lint_macos(&toolchain)?;
    }
    Ok(())
}

fn cargo(toolchain: &Path, args: &[&str]) -> Result<Command> {
    let mut cargo = command(toolchain.join("bin/cargo"), args);
    cargo.env("PATH", shell::path_with(&toolchain.join("bin"))?);
    cargo.env("CARGO_TARGET_DIR", root().join("target/cross"));
    // Nothing here is timed, and unoptimised libraries build sooner.
    cargo.args(["--locked", "--config", "profile.dev.package.\"*\".opt-level=0"]);
    Ok(cargo)
}

fn test_windows(toolchain: &Path) -> Result<()> {
    setup::system_packages(&[
        (MINGW, "gcc-mingw-w64-x86-64"),
        ("wine", "wine"),
        ("/usr/lib/wine/wine64", "wine64"),
    ])?;
    let libraries = tools().join("wine/libraries");
    shell::once(&libraries, RANDOM_SOURCE, |folder| {
        fs::write(folder.join("random.c"), RANDOM_SOURCE)?;
        let build = ["-shared", "-o", "bcryptprimitives.dll", "random.c", "-ladvapi32"];
        shell::run(command(MINGW, &build).current_dir(folder))
    })?;
    let test = |args: &[&str]| {
        let mut cargo =
            cargo(toolchain, &["test", "-Zbuild-std", "--target", WINDOWS, "--no-fail-fast"])?;
        cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine");
        cargo.env("WINEPREFIX", tools().join("wine/prefix")).env("WINEPATH", &libraries);
        shell::run(cargo.env("WINEDEBUG", "-all").args(args))
    };
    let packages = ["dshlens", "dshlens-errors", "dshlens-instructions", "dshlens-project"];
    let packages = packages.into_iter().flat_map(|name| ["--package", name]);
    let tests = ["--lib", "--test", "standalone", "--test", "engine", "--test", "store"];
    test(&packages.chain(tests).collect::<Vec<_>>())
}

/// Clippy links nothing, so the C libraries need no compiler and no SDK.
fn lint_macos(toolchain: &Path) -> Result<()> {
    let mut clippy =
        cargo(toolchain, &["clippy", "--target", MACOS, "--workspace", "--all-targets"])?;
    clippy.env("CC_aarch64_apple_darwin", "true").env("AR_aarch64_apple_darwin", "true");
    shell::run(clippy.args(["--", "-D", "warnings"]))
}
