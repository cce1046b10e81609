//! `errors scan` beside `rg -c 'Error|Exception'`, on logs made of ordinary lines with the labelled
//! failures mixed in.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::shell::root;

const LOG_BYTES: usize = 100_000_000;
/// The targets are for a log with this many different failures, however many the tests hold.
const SOME_FAILURES: usize = 73;
const RUNS: usize = 7;
const MAX_MIB: f64 = 32.0;

/// `@` is a time, `%` a noun and `#` a number. One line in twenty mentions errors harmlessly.
const ORDINARY: [&str; 20] = [
    "@ INFO  [http-3] GET /api/%/# 200 41ms request_id=7f3a9c#e1b2",
    "@ INFO  [http-7] POST /api/% 201 120ms request_id=09bc11#aa4f",
    "@ DEBUG [pool-2] SELECT id, name FROM % WHERE id = # (3 ms)",
    "@ DEBUG [cache] hit key=%:# ttl=600",
    "@ WARN  [pool-5] slow query on % took # us",
    "@ INFO  [jobs] % batch # finished, 0 errors, 0 failed",
    "@ INFO  [调度-1] 已同步 # 条记录 table=%",
    r#"{"time":"@","level":"info","msg":"request completed","path":"/%"}"#,
    r#"127.0.0.1 - - [@] "GET /static/%.js HTTP/1.1" 304 -"#,
    "web-1    | @ rendered /%/# in 12 ms",
    "db-1     | @ [61] LOG:  checkpoint complete: wrote # buffers",
    "\x1b[2m@\x1b[0m \x1b[36m[vite]\x1b[0m hmr update /src/%/List.tsx",
    "tests/test_%.py::test_case_# PASSED",
    "test %::tests::case_# ... ok",
    "--- PASS: Test_%_# (0.01s)",
    " ✓ src/%/list.test.ts (4 tests) 87ms",
    "   Compiling shop-% v0.3.0 (/home/dev/app/crates/%)",
    "[INFO] Compiling # source files to /home/dev/app/%/target/classes",
    "dist/assets/%-#.js   212.4 kB",
    "cc -O2 -Wall -c -o build/%_#.o src/%_#.c",
];
const NOUNS: [&str; 6] = ["orders", "users", "carts", "invoices", "coupons", "shipments"];

/// Appends the next piece of a log.
type Piece<'a> = Box<dyn FnMut(&mut Vec<u8>) + 'a>;

struct Usage {
    cpu: Duration,
    mib: f64,
}

pub(super) fn run(dshlens: &Path) -> Result<()> {
    let failures = failures()?;
    let some = fastrand::Rng::with_seed(1).choose_multiple(failures.iter().cloned(), SOME_FAILURES);
    let mut line = 0;
    let distinct = move |piece: &mut Vec<u8>| {
        line += 1;
        piece.extend(format!("src/a.ts({line},1): error TS2304: Cannot find name 'x'.\n").bytes());
    };
    let logs: [(&str, Option<f64>, Piece); 6] = [
        ("one line", None, Box::new(|piece| piece.extend([b'x'; 1000]))),
        ("all distinct", Some(50.0), Box::new(distinct)),
        ("sparse, every failure", None, mixed(&failures, 2000)),
        ("dense, every failure", None, mixed(&failures, 5)),
        ("sparse", Some(5.0), mixed(&some, 2000)),
        ("dense", Some(25.0), mixed(&some, 5)),
    ];
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("big.log");
    let scan = || {
        let mut command = Command::new(dshlens);
        command.args(["errors", "scan", "--json"]);
        command
    };

    println!(
        "| Log | dshlens CPU | rg CPU | Ratio | Target | Peak memory |\n|---|---|---|---|---|---|"
    );
    let mut on_target = true;
    for (name, target, piece) in logs {
        write_log(&log, piece)?;
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        let mut mib = 0.0_f64;
        for _ in 0..RUNS {
            let usage = measure(scan().arg(&log), None)?;
            mib = mib.max(usage.mib);
            ours.push(usage.cpu);
            theirs.push(
                measure(Command::new("rg").args(["-c", "Error|Exception"]).arg(&log), None)?.cpu,
            );
        }
        let ours = median(ours);
        let theirs = median(theirs);
        let ratio = ours.div_duration_f64(theirs);
        on_target &= target.is_none_or(|target| ratio <= target) && mib <= MAX_MIB;
        let target = target.map(|target| format!("{target}×")).unwrap_or_default();
        println!(
            "| {name}, 100 MB | {ours:.1?} | {theirs:.1?} | {ratio:.1}× | {target} | {mib:.1} MiB |"
        );
    }
    let Usage { cpu, mib } = measure(&mut scan(), Some(&log))?;
    println!("| dense, 1 GB piped | {cpu:.1?} | | | | {mib:.1} MiB |");
    ensure!(on_target && mib <= MAX_MIB, "a ratio or the {MAX_MIB} MiB of memory was exceeded");
    Ok(())
}

/// The labelled logs that give cards.
fn failures() -> Result<Vec<Vec<u8>>> {
    let entries = fs::read_dir(root().join("crates/errors/tests/cases"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut logs = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "json")) {
        let label: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
        if !label["cards"][0].is_null() {
            logs.push([fs::read(path.with_extension("log"))?.trim_ascii_end(), b"\n"].concat());
        }
    }
    Ok(logs)
}

/// About `gap` ordinary lines, then one failure.
fn mixed(failures: &[Vec<u8>], gap: usize) -> Piece<'_> {
    let mut random = fastrand::Rng::with_seed(1);
    Box::new(move |piece| {
        for _ in 0..random.usize(gap / 2 + 1..=gap * 3 / 2) {
            let time =
                format!("2026-03-09T10:14:{:02}.{:03}Z", random.u8(..60), random.u16(..1000));
            let line = ORDINARY[random.usize(..ORDINARY.len())]
                .replace('@', &time)
                .replace('%', NOUNS[random.usize(..NOUNS.len())])
                .replace('#', &random.u32(1000..1_000_000).to_string());
            piece.extend(line.bytes().chain([b'\n']));
        }
        piece.extend(&failures[random.usize(..failures.len())]);
    })
}

fn write_log(path: &Path, mut next: Piece) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut piece = Vec::new();
    let mut written = 0;
    while written < LOG_BYTES {
        piece.clear();
        next(&mut piece);
        file.write_all(&piece)?;
        written += piece.len();
    }
    Ok(file.flush()?)
}

/// Runs `command`, with `piped` ten times over as its input.
fn measure(command: &mut Command, piped: Option<&Path>) -> Result<Usage> {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
    let mut child = started.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    if let (Some(mut input), Some(log)) = (child.stdin.take(), piped) {
        for _ in 0..10 {
            io::copy(&mut File::open(log)?, &mut input)?;
        }
    }
    let ended = child.wait4()?;
    ensure!(matches!(ended.status.code(), Some(0 | 1)), "{command:?} failed ({})", ended.status);
    let usage = ended.rusage;
    Ok(Usage { cpu: usage.utime + usage.stime, mib: usage.maxrss as f64 / f64::from(1 << 20) })
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
