//! How the terminal feels, beside Codex's native binary: start-up, key echo, memory, long sessions.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dshlens_scripted::{Reply, Script};
use pty_process::blocking::Command;

use super::long_session;
use super::pty::Program;
use super::scratch::Scratch;
use crate::shell::tool;

const STARTS: usize = 5;
const LONG_SESSION_EVENTS: u64 = 200_000;
const IDLE: &str = "idle";

struct Feel {
    first_key: f64,
    echo: f64,
    idle_bytes: usize,
    memory: f64,
    child_memory: f64,
}

pub(super) fn run(dshlens: &Path) -> Result<()> {
    let scratch = Scratch::new(Script::new())?;
    configure_codex(&scratch)?;
    let codex = feel(|| scratch.command(&tool("codex")).env("SCRIPTED_KEY", "dummy"), None)?;
    let empty = feel(|| scratch.command(dshlens), Some(IDLE))?;

    let cwd = scratch.project.to_str().context("the scratch folder's name is not UTF-8")?;
    let turns = long_session::write(&scratch.home.join(".dsh"), cwd, LONG_SESSION_EVENTS)?;
    let mut resumed =
        Program::start(scratch.command(dshlens).args(["--resume", long_session::ID]))?;
    let shown = resumed.wait_for(&format!("request {turns}"))?;
    let ready = resumed.wait_for(IDLE)?;
    let long = settled(&mut resumed, 0.0)?;
    drop(resumed);

    println!("| Figure | dshlens | Beside | Ratio | Target |\n|---|---|---|---|---|");
    let row = |figure: &str, unit: &str, ours: f64, (name, theirs): (&str, f64), target: f64| {
        println!(
            "| {figure} | {ours:.2} {unit} | {name} {theirs:.2} {unit} | {:.2} | ≤ {target} |",
            ours / theirs
        );
    };
    row("Start to first key drawn", "ms", empty.first_key, ("Codex", codex.first_key), 0.5);
    row("Key echo, p95", "ms", empty.echo, ("Codex", codex.echo), 0.25);
    row("Own memory", "MB", empty.memory, ("Codex", codex.memory), 0.2);
    row("200,000 events: echo, p95", "ms", long.echo, ("empty", empty.echo), 1.5);
    row("200,000 events: own memory", "MB", long.memory, ("empty", empty.memory), 1.5);
    row(
        "200,000 events: latest turns shown",
        "s",
        shown.as_secs_f64(),
        ("DSH ready", ready.as_secs_f64()),
        1.0,
    );
    println!(
        "\nBytes written in 3 idle seconds: dshlens {}, Codex {}.",
        empty.idle_bytes + long.idle_bytes,
        codex.idle_bytes
    );
    println!(
        "DSH's own memory: {:.0} MB empty, {:.0} MB at 200,000 events.\n",
        empty.child_memory, long.child_memory
    );
    scaling(dshlens)
}

/// `ready` is what the program writes when its start-up is over.
fn feel(command: impl Fn() -> Command, ready: Option<&str>) -> Result<Feel> {
    let starts = (0..STARTS).map(|_| Program::start(command())?.first_key());
    let mut first_keys = starts.collect::<Result<Vec<_>>>()?;
    first_keys.sort();
    let mut program = Program::start(command())?;
    match ready {
        Some(text) => drop(program.wait_for(text)?),
        None => drop(program.first_key()?),
    }
    settled(&mut program, millis(first_keys[STARTS / 2]))
}

fn settled(program: &mut Program, first_key: f64) -> Result<Feel> {
    program.bytes_in(Duration::from_secs(3))?;
    let echo = millis(program.echo_p95()?);
    program.bytes_in(Duration::from_secs(1))?;
    let idle_bytes = program.bytes_in(Duration::from_secs(3))?;
    let (memory, child_memory) = program.memory()?;
    Ok(Feel { first_key, echo, idle_bytes, memory, child_memory: child_memory.unwrap_or_default() })
}

/// Hard input at a tenth of its size and at its whole size. Linear cost gives a ratio of 10 or less.
fn scaling(dshlens: &Path) -> Result<()> {
    println!("| Input | A tenth | Whole | Ratio |\n|---|---|---|---|");
    let row = |input: &str, time: &dyn Fn(usize) -> Result<Duration>, size: usize| {
        let tenth = millis(time(size / 10)?);
        let whole = millis(time(size)?);
        println!("| {input} | {tenth:.2} ms | {whole:.2} ms | {:.1} |", whole / tenth);
        anyhow::Ok(())
    };
    row(
        "Key echo in an opened 5,000-line draft, p95",
        &|lines| echo_in_draft(dshlens, lines),
        5000,
    )?;
    row(
        "A 1 MB reply in one paragraph",
        &|words| reply_time(dshlens, "word ".repeat(words)),
        200_000,
    )?;
    row("A reply of 128,000 `[`", &|count| reply_time(dshlens, "[".repeat(count)), 128_000)
}

fn echo_in_draft(dshlens: &Path, lines: usize) -> Result<Duration> {
    let scratch = Scratch::new(Script::new())?;
    let mut program = Program::start(scratch.command(dshlens))?;
    program.wait_for(IDLE)?;
    program.send(&format!(
        "\x1b[200~{}last\x1b[201~\x0f",
        "one line of a long draft\n".repeat(lines)
    ))?;
    program.wait_for("last")?;
    program.echo_p95()
}

/// From the reply's first word to its last, through DSH.
fn reply_time(dshlens: &Path, text: String) -> Result<Duration> {
    let gate = dshlens_scripted::Gate::default();
    let reply = Reply::new()
        .text("FIRST\n")
        .wait(&gate)
        .text(text)
        .text(" LAST")
        .paced(256, Duration::ZERO);
    let scratch = Scratch::new(Script::new().on("go", [reply]))?;
    let mut program = Program::start(scratch.command(dshlens).arg("go"))?;
    program.wait_for("FIRST")?;
    let start = Instant::now();
    gate.open();
    program.wait_for("LAST")?;
    Ok(start.elapsed())
}

/// A trusted project and a model on loopback, so that Codex opens straight on its composer.
pub(super) fn configure_codex(scratch: &Scratch) -> Result<()> {
    let config = format!(
        "model_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
         [analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n\
         [model_providers.scripted]\nname = 'scripted'\nbase_url = '{}/v1'\nenv_key = 'SCRIPTED_KEY'\n\
         wire_api = 'responses'\n[projects.'{}']\ntrust_level = 'trusted'\n",
        scratch.endpoint.url(),
        scratch.project.display(),
    );
    fs::create_dir(scratch.home.join(".codex"))?;
    Ok(fs::write(scratch.home.join(".codex/config.toml"), config)?)
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
