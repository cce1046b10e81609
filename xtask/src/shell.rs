//! Running other programs from the repository's root.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The ignored folder that `setup` fills.
pub(crate) fn tools() -> PathBuf {
    root().join(".tools")
}

/// `dsh`, `codex` or `claude`: the native program, at its pinned version.
pub(crate) fn tool(name: &str) -> PathBuf {
    tools().join("bin").join(name)
}

pub(crate) fn command(program: impl AsRef<OsStr>, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(root());
    command
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// Builds dshlens with cargo's `dev` or `release` profile, and gives its path.
pub(crate) fn build_dshlens(profile: &str) -> Result<PathBuf> {
    let target = root().join("target");
    let build = ["build", "--locked", "--profile", profile, "--target-dir"];
    run(command("cargo", &build).arg(&target))?;
    Ok(target.join(if profile == "dev" { "debug" } else { profile }).join("dshlens"))
}

pub(crate) fn printed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// This process's PATH with `folder` in front.
pub(crate) fn path_with(folder: &Path) -> Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths([folder.to_owned()].into_iter().chain(std::env::split_paths(&path)))?)
}

pub(crate) fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// Fills `folder` unless it was already filled from the same `recipe`.
pub(crate) fn once(
    folder: &Path,
    recipe: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let stamp = folder.join(".recipe");
    if fs::read_to_string(&stamp).is_ok_and(|done| done == recipe) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fill(folder)?;
    Ok(fs::write(stamp, recipe)?)
}
