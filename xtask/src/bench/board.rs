//! What the board costs a single command: `errors list`, `errors run`, a short scan and a hook.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

const RUNS: usize = 100;
const FULL_BOARD: usize = 100;
const FAILURE_BYTES: usize = 30_000;

pub(super) fn run(dshlens: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let home = scratch.path();
    let command =
        |program: &Path, args: &[&str], stdin: Option<&str>| -> Result<Command> {
            let mut command = Command::new(program);
            command
                .args(args)
                .env_clear()
                .env("HOME", home)
                .env("PATH", "/usr/bin:/bin")
                .current_dir(home);
            command.stdout(Stdio::null()).stderr(Stdio::null());
            command.stdin(stdin.map_or(Ok(Stdio::null()), |name| {
                fs::File::open(home.join(name)).map(Stdio::from)
            })?);
            Ok(command)
        };
    write_inputs(home)?;
    command(dshlens, &["errors", "run", "--", "sh", "fill.sh"], None)?.status()?;
    ensure!(
        command(dshlens, &["errors", "list"], None)?.status()?.code() == Some(1),
        "the board is empty"
    );

    let node = which::which("node")?;
    let cases: [(&Path, &[&str], Option<&str>); 6] = [
        (dshlens, &["--version"], None),
        (dshlens, &["errors", "list"], None),
        (dshlens, &["errors", "run", "--", "true"], None),
        (dshlens, &["errors", "scan"], Some("line.log")),
        (dshlens, &["hook", "claude"], Some("payload.json")),
        (&node, &["-e", "0"], None),
    ];
    let mut times: [Vec<Duration>; 6] = Default::default();
    for _ in 0..RUNS {
        for ((program, args, stdin), times) in cases.iter().zip(&mut times) {
            let mut command = command(program, args, *stdin)?;
            let start = Instant::now();
            command.status()?;
            times.push(start.elapsed());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    let percentile =
        |percent: usize| times.each_ref().map(|it| it[RUNS * percent / 100].as_secs_f64() * 1000.0);
    let [version, list, run, scan, ..] = percentile(50);
    let [.., hook, node] = percentile(95);
    println!("`--version`: {version:.1} ms");
    println!("`errors list`, full board: {list:.1} ms (target {:.1})", 2.0 * version + 5.0);
    println!("`errors run -- true`: {run:.1} ms (target {:.1})", 2.0 * version + 5.0);
    println!("`errors scan`, one line: {scan:.1} ms (target {:.1})", version + 5.0);
    println!(
        "hook, p95: {hook:.1} ms, {:.2} of `node -e 0` at {node:.1} ms (target 0.20)",
        hook / node
    );
    Ok(())
}

fn write_inputs(home: &Path) -> Result<()> {
    let error =
        |line: usize| format!("src/a.ts({line},1): error TS2304: Cannot find name 'x{line}'.\n");
    fs::write(home.join("line.log"), error(1))?;
    fs::write(home.join("errors.txt"), (1..=FULL_BOARD).map(error).collect::<String>())?;
    fs::write(home.join("fill.sh"), "awk 1 errors.txt; python3 -c 'exit(2)'")?;
    let ordinary = "compiling one more module of this project\n";
    let output = ordinary.repeat(FAILURE_BYTES / ordinary.len()) + &error(1);
    let payload = json!({
        "session_id": "bench", "cwd": home, "hook_event_name": "PostToolUseFailure", "tool_name": "Bash",
        "tool_input": {"command": "./build"}, "error": format!("Exit code 2\n{output}"),
    });
    Ok(fs::write(home.join("payload.json"), payload.to_string())?)
}
