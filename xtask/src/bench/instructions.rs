//! `dshlens instructions` beside Codex's own way to show its prompt, and `check` beside ripgrep.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dshlens_scripted::Script;

use super::scratch::Scratch;
use super::terminal::configure_codex;
use crate::shell::tool;

const ROUNDS: usize = 31;
/// 200 packages of 50 directories of 10 files.
const PACKAGES: usize = 200;
const DIRECTORIES: usize = 50;
const FILES: usize = 10;

pub(super) fn run(dshlens: &Path) -> Result<()> {
    let ripgrep = which::which("rg").context("this benchmark needs ripgrep")?;
    let scratch = Scratch::new(Script::new())?;
    configure_codex(&scratch)?;
    let home = &scratch.home;
    let repo = &scratch.project;
    lay_out(home, repo)?;
    let command = |program: &Path, args: &[&str], dir: &str| {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(repo.join(dir))
            .env_clear()
            .env("HOME", home)
            .env("SCRIPTED_KEY", "dummy")
            .stdin(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let package = "packages/p7";

    println!("| Task | dshlens | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|");
    let mut report = command(dshlens, &["instructions"], package);
    let mut codex = command(&tool("codex"), &["debug", "prompt-input"], package);
    expect_in_output(&mut report, "packages/p7/AGENTS.md")?;
    expect_in_output(&mut codex, "Rules of package 7.")?;
    race("Report, three agents", report, "codex debug prompt-input", codex, 0.1)?;

    let mut check = command(dshlens, &["instructions", "check"], "");
    let mut list = command(&ripgrep, &["--files", "--hidden"], "");
    expect_in_output(&mut check, "No findings from 402 starting directories")?;
    expect_in_output(&mut list, "packages/p199/d6/d49/f9.rs")?;
    race("`check`, 100,000 files", check, "rg --files --hidden", list, 2.0)
}

/// A monorepo in which every package has instructions, and nothing is wrong.
fn lay_out(home: &Path, repo: &Path) -> Result<()> {
    let write = |path: &Path, text: &str| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, text)
    };
    let instructions = |dir: &Path, title: &str| {
        write(
            &dir.join("AGENTS.md"),
            &format!("{title}\n\n{}", "- Run `cargo test` before you finish.\n".repeat(100)),
        )?;
        std::os::unix::fs::symlink("AGENTS.md", dir.join("CLAUDE.md"))
    };
    for global in [".codex/AGENTS.md", ".claude/CLAUDE.md", ".dsh/AGENTS.md"] {
        write(&home.join(global), "Be brief.\n")?;
    }
    write(&repo.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    write(&repo.join(".gitignore"), "/target/\nnode_modules/\ndist/\n*.log\n*.local.md\n.env*\n")?;
    instructions(repo, "Rules of the repository.")?;
    for language in ["rs", "ts", "py"] {
        write(
            &repo.join(format!(".claude/rules/{language}.md")),
            &format!("---\npaths: \"*.{language}\"\n---\nKeep it short.\n"),
        )?;
    }
    for package in 0..PACKAGES {
        let top = repo.join(format!("packages/p{package}"));
        instructions(&top, &format!("Rules of package {package}."))?;
        for directory in 0..DIRECTORIES {
            // Seven at the package's top, and the rest below them.
            let dir = top.join(if directory < 7 {
                format!("d{directory}")
            } else {
                format!("d{}/d{directory}", (directory - 1) % 7)
            });
            fs::create_dir_all(&dir)?;
            (0..FILES).try_for_each(|file| fs::write(dir.join(format!("f{file}.rs")), ""))?;
        }
    }
    Ok(())
}

/// A program that does not do the job would be fast too. This also warms the caches.
fn expect_in_output(command: &mut Command, text: &str) -> Result<()> {
    let output = command.output()?;
    ensure!(
        String::from_utf8_lossy(&output.stdout).contains(text),
        "{command:?} did not print `{text}`"
    );
    Ok(())
}

/// Runs the two in turns, so that both meet the same load, and prints their median times.
fn race(
    task: &str,
    mut ours: Command,
    rival: &str,
    mut theirs: Command,
    target: f64,
) -> Result<()> {
    let mut times: [Vec<Duration>; 2] = Default::default();
    for _ in 0..ROUNDS {
        for (command, times) in [&mut ours, &mut theirs].into_iter().zip(&mut times) {
            let started = Instant::now();
            ensure!(command.stdout(Stdio::null()).status()?.success(), "{command:?} failed");
            times.push(started.elapsed());
        }
    }
    let [ours, theirs] =
        times.map(|mut times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1000.0);
    println!(
        "| {task} | {ours:.1} ms | `{rival}` | {theirs:.1} ms | {:.3} | at most {target} |",
        ours / theirs
    );
    Ok(())
}
