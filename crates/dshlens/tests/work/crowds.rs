//! Small windows, many rows, and more news than the terminal can take.

use std::time::Duration;

use dshlens_scripted::{Gate, Reply, Script};
use rustix::process::Signal;

use crate::support::{World, bash, eventually, keys, processes, say};
use crate::view::{END, HOME, Starts};

#[test]
fn it_stays_usable_at_forty_columns_with_more_rows_than_the_window() {
    let never = Gate::default();
    let mut start = Reply::new();
    for number in 1..=8 {
        start =
            start.delegate("subagent", &format!("Child {number} 检查购物车的每一个价格"), "@wait");
    }
    for number in 1..=6 {
        start = start.background(&format!("true {number}"));
    }
    let script = Script::new().on("@go", [start]).on("@wait", [say("Line.\n\n").wait(&never)]);
    let world = World::new(script);
    let terminal = world.ready();
    terminal.resize(40, 12);
    terminal.submit("@go");
    terminal.wait_status("background · 8 subagents");
    terminal.open_work();
    terminal.wait_active("Child 1", &["writing"]);
    terminal.wait_for("1 of 8");
    terminal.wait_for("1 of 6");
    terminal.wait_for("x stops · esc closes");
    terminal.wait_finished("true", &["done", "s ", "━"]);

    terminal.send(END);
    terminal.wait_for("6 of 6");
    terminal.send(HOME);
    terminal.wait_until("the first row", |terminal| terminal.lists()[0].starts_with('❯'));
    terminal.open_row("Child 8");
    terminal.wait_for("Line.");
    terminal.wait_for("Send it a follow-up");
    terminal.back_to_list();
    terminal.stop_row("Child 8");
    // The pointer goes with its row, so a second stop cannot hit a neighbour.
    assert!(terminal.wait_finished("Child 8", &["stopped"]).starts_with('❯'));
    terminal.wait_status("background · 7 subagents");
    assert_eq!(terminal.text().matches("Work · ").count(), 1, "a frame overflowed the window");

    for (columns, rows) in [(20, 5), (8, 3), (40, 12)] {
        let written = terminal.raw().len();
        terminal.resize(columns, rows);
        terminal.send(keys::DOWN);
        terminal.wait_until("a frame of the new size", |terminal| terminal.raw().len() > written);
    }
    terminal.wait_status("background · 7 subagents");
}

/// Makes the file `all-wait` once eight agents are held between steps while DSH's output is blocked.
const WATCH_STEPS: &str = "import { writeFileSync } from 'node:fs';
    export function apply(ctx) {
      let held = 0;
      ctx.on('agent/pre-step', async (_step, next) => {
        if (++held === 8 && process.stdout.writableNeedDrain) writeFileSync('all-wait', '');
        return next().finally(() => held--);
      }, { prepend: true });
    }";

#[test]
fn children_wait_for_a_terminal_that_has_stopped_reading_and_nothing_is_lost() {
    const STEPS: usize = 6;
    let flood = Gate::default();
    let words = "a flood of words ".repeat(3000);
    let step = || {
        let todo = serde_json::json!({"pattern": "*.none"});
        Reply::new().wait(&flood).text(&words).call("glob", todo).paced(64, Duration::ZERO)
    };
    let steps = (0..STEPS).map(|_| step()).chain([bash("true"), say("The last word.")]);
    let start = (1..=8).fold(Reply::new(), |start, number| {
        start.delegate("subagent", &format!("Child {number}"), "@flood")
    });
    let mut world = World::new(Script::new().on("@go", [start]).on("@flood", steps));
    world.add_plugin("watch-steps", WATCH_STEPS);
    let terminal = world.start(&["@go"]);
    terminal.wait_status("background · 8 subagents");
    let requests = || world.endpoint.requests().len();
    assert!(eventually(|| requests() == 2 + 8));

    processes::signal(terminal.pid(), Signal::STOP);
    flood.open();
    assert!(eventually(|| world.project.join("all-wait").exists()), "the children never waited");
    let seen = requests();
    processes::signal(terminal.pid(), Signal::CONT);
    assert!(seen <= 2 + 8 * 3, "{seen} requests were made for a reader that had stopped");

    terminal.send("typed meanwhile");
    terminal.wait_for("› typed meanwhile");
    terminal.send(keys::CTRL_U);
    terminal.open_work();
    terminal.wait_for("nothing is running");
    terminal.open_row("Child 5");
    terminal.wait_for("The last word.");
    terminal.wait_for(&format!("{:.1}k tokens", (STEPS + 2) as f64 * 0.13));
    terminal.send(HOME);
    terminal.wait_for("[… the start is not kept …]");
}
