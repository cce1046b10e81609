//! Typing, and memory on both sides, while eight children stream as fast as DSH can take it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dshlens_scripted::{Gate, Reply, Script};
use rustix::process::Signal;
use serde_json::json;

use super::pty::Program;
use super::scratch::Scratch;

const CHILDREN: usize = 8;
const DELTA: &str = "8 bytes ";
const DELTAS_PER_REPLY: usize = 5000;
/// More than the benchmark gets through.
const REPLIES: usize = 60;
const STALL: Duration = Duration::from_secs(10);

pub(super) fn run(dshlens: &Path) -> Result<()> {
    let flood = Gate::default();
    let scratch = Scratch::new(script(&flood))?;
    let mut program = Program::start(scratch.command(dshlens).arg("@go"))?;
    program.wait_for("background")?;
    program.bytes_in(Duration::from_secs(2))?;
    let replies = || scratch.endpoint.requests().len();

    println!(
        "| While | Deltas/s | Key echo, p95 | To quiet | dshlens | DSH |\n|---|---|---|---|---|---|"
    );
    let mut quiet = None;
    let mut row = |program: &mut Program, situation: &str| {
        let start = Instant::now();
        let before = replies();
        let echo = program.echo_p95()?.as_secs_f64() * 1000.0;
        let rate = ((replies() - before) * DELTAS_PER_REPLY) as f64 / start.elapsed().as_secs_f64();
        let ratio = echo / *quiet.get_or_insert(echo);
        let (own, dsh) = program.memory()?;
        let dsh = dsh.unwrap_or_default();
        println!(
            "| {situation} | {rate:.0} | {echo:.2} ms | {ratio:.1} | {own:.1} MB | {dsh:.0} MB |"
        );
        anyhow::Ok(rate)
    };
    row(&mut program, "the children are held")?;
    flood.open();
    program.bytes_in(Duration::from_secs(3))?;
    row(&mut program, "they stream")?;
    program.send("\x1b[200~/work\x1b[201~\r")?;
    program.wait_for("x stops")?;
    program.send("\r")?;
    program.wait_for("follow-up")?;
    row(&mut program, "one's transcript is open")?;

    program.signal(Signal::STOP)?;
    let before = replies();
    std::thread::sleep(STALL);
    let during_stall = replies() - before;
    program.signal(Signal::CONT)?;
    let rate = row(&mut program, "they go on after a stall")?;
    ensure!(rate > 0.0, "the flood was over before the benchmark was");
    println!(
        "\nWhile dshlens was stopped for {} s, the {CHILDREN} children began {during_stall} more replies.",
        STALL.as_secs()
    );
    Ok(())
}

fn script(flood: &Gate) -> Script {
    let start = (1..=CHILDREN).fold(Reply::new(), |reply, number| {
        reply
            .call("subagent", json!({"description": format!("Child {number}"), "prompt": "@flood"}))
    });
    let paragraph = DELTA.repeat(49) + "stop. \n\n";
    let text = paragraph.repeat(DELTAS_PER_REPLY / 50);
    // A call keeps the turn going. Its input varies, or DSH would remind the child not to repeat it.
    let steps = (0..REPLIES).map(|step| {
        let reply = Reply::new().wait(flood).text(&text).paced(DELTA.len(), Duration::ZERO);
        reply.call("glob", json!({"pattern": format!("*.{step}")}))
    });
    Script::new().on("@go", [start]).on("@flood", steps)
}
