//! `/context`, `/usage`, `/todos`, `/skills` and the status line.

use dshlens_scripted::{Reply, Script};
use serde_json::json;

use crate::support::{World, bash, keys};

#[test]
fn context_usage_and_todos_show_what_harness_publishes() {
    let todos = json!({"todos": [
        {"content": "Read the code", "status": "completed"},
        {"content": "Fix the bug", "status": "in_progress"},
        {"content": "Ship it", "status": "pending"},
    ]});
    let world = World::new(
        Script::new().on("go", [Reply::new().call("todo_write", todos), bash("seq 9000")]),
    );
    let terminal = world.ready();
    terminal.turn("/usage", "No tokens have been used yet.");
    terminal.turn("go", "Done.");
    terminal.wait_for("Todos · 1 of 3 done\n  │ ✓ Read the code\n  │ ▸ Fix the bug\n  │ ○ Ship it");
    terminal.turn("/todos", "Todos\n  ✓ Read the code\n  ▸ Fix the bug\n  ○ Ship it");
    terminal.turn("/usage", "Tokens 390 in all · 16% of the input came from the cache");
    terminal.wait_for_words("300 77% cache read");
    terminal.wait_for("The last turn's time\n  model");
    terminal.turn("/context", "What fills it as Harness estimates\n  tool results  █");
    for part in ["of 1.0M tokens", "tool schemas", "system prompt", "your prompts"] {
        terminal.wait_for(part);
    }

    terminal.turn("/plan", " · plan mode · todo 1/3");
    terminal.resize(40, 24);
    terminal.wait_until("whole segments", |terminal| {
        terminal.status() == "idle · workspace-write · plan mode"
    });
    terminal.submit("/goal Ship it");
    terminal.wait_until("the goal", |terminal| terminal.status().contains(" · goal "));
}

#[test]
fn a_skill_is_listed_and_invoked() {
    let world = World::new(Script::new());
    let skill = "---\nname: tidy-up\ndescription: Remove dead code\n---\nSweep every module.\n";
    world.write(".agents/skills/tidy-up/SKILL.md", skill);
    let terminal = world.ready();
    terminal.submit("/skills");
    terminal.wait_selected("tidy-up  Remove dead code");
    terminal.send(keys::ENTER);
    terminal.wait_draft("/tidy-up");
    terminal.turn("src", "Done.");
    assert!(world.last_request().contains("Sweep every module."));
}
