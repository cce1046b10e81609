//! What the transcript folds, and what it puts into plain words.

use dshlens_scripted::{Gate, Reply, Script};
use serde_json::json;

use crate::support::{World, bash, say};

#[test]
fn reasoning_shows_live_and_folds_until_thinking_is_switched_on() {
    let gate = Gate::default();
    let thoughts: String = (1..=200).map(|step| format!("Thought number {step}.\n\n")).collect();
    let reply = Reply::new().reasoning(thoughts).wait(&gate).text("Answer.");
    let world = World::new(Script::new().on("go", [reply]));
    let mut terminal = world.start(&["go"]);
    terminal.wait_for("Thought number 200.");
    gate.open();
    terminal.wait_for("Answer.");
    terminal.wait_for("› go\n\n· Thought: Thought number 1. Thought number 2.");
    assert!(!terminal.text().contains("number 200."));

    terminal.turn("/thinking", "Reasoning is printed in full");
    let session = terminal.quit();
    world.start(&["--resume", &session]).wait_for("Thought number 100.\n\nThought number 101.");
}

#[test]
fn a_file_that_is_being_written_shows_its_path_and_size() {
    let gate = Gate::default();
    let write = json!({"file_path": "src/big.txt", "content": "x".repeat(12_000)});
    let world = World::new(Script::new().on("go", [Reply::new().call("write", write).wait(&gate)]));
    world.start(&["go"]).wait_for("Preparing write src/big.txt · 12.0kB");
}

#[test]
fn scripts_todos_and_job_notices_read_calmly() {
    let todos = |first: &str| {
        let todos =
            json!([{"content": "one", "status": first}, {"content": "two", "status": "pending"}]);
        Reply::new().call("todo_write", json!({"todos": todos}))
    };
    let job =
        json!({"command": "sleep 1; exit 3", "description": "Wait", "run_in_background": true});
    let steps = [
        todos("in_progress"),
        bash("cat <<END\nhello\nEND"),
        todos("completed"),
        Reply::new().call("bash", job),
        say("Started."),
    ];
    let world = World::new(Script::new().on("go", steps));
    let terminal = world.start(&["go"]);
    terminal.wait_for("✓ $ cat <<END\n    hello\n    END\n");
    terminal.wait_for("• Todos · 1 of 2 done\n  │ ✓ one\n\n");
    terminal.wait_for("· Background job failed with exit 3: sleep 1; exit 3");
    assert!(world.last_request().contains("Tokens prefixed with @ are paths"));
}
