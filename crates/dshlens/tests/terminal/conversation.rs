//! Replies, tool cards and replay.

use dshlens_scripted::{Gate, Reply, Script};
use serde_json::json;

use crate::support::{World, bash, keys, say, until_exists};

const MARKDOWN: &str = "## Plan\n\n- one\n- **two**\n\n```rust\nfn main() {}\n```\n\n\
    | 名前 | n |\n|---|---|\n| 你好世界 | 1 |\n| ab | 2 |\n\nThe end.";

#[test]
fn a_reply_streams_as_markdown_after_its_reasoning() {
    let gate = Gate::default();
    let reply = Reply::new()
        .reasoning("Let me think.")
        .text("So far")
        .wait(&gate)
        .text(format!("\n{MARKDOWN}"));
    let world = World::new(Script::new().on("hello", [reply]));
    let terminal = world.ready();
    terminal.submit("hello");
    terminal.wait_for("So far");
    assert!(terminal.status().starts_with("working"));
    gate.open();
    terminal.wait_for("The end.");
    terminal.wait_for("idle · deepseek-flash · workspace-write · 130 tokens · 0% context");
    terminal.wait_for(
        "› hello\n\n· Thought: Let me think.\n\nSo far\nPlan\n\n• one\n• two\n\n┌ rust\nfn main() {}\n└\n\n\
         名前     │ n\n─────────┼──\n你好世界 │ 1\nab       │ 2\n",
    );
    assert!(terminal.raw().contains("\x1b[0;35mfn"), "the keyword is not highlighted");
}

#[test]
fn a_command_shows_its_tail_while_it_runs_and_its_exit_code_when_it_fails() {
    let command =
        format!("seq 101 103; {}; seq 40; echo \"bro\"ken >&2; exit 3", until_exists("go"));
    let world = World::new(Script::new().on("build", [bash(&command)]));
    let terminal = world.ready();
    terminal.submit("build");
    terminal.wait_for("  │ 102\n  │ 103");
    assert!(terminal.text().contains("○ $ seq 101"));
    world.write("go", "");
    terminal.wait_for("Done.");
    terminal.wait_for(" · exit 3");
    terminal.wait_for("  │ 40\n  │ [stderr]\n  │ broken");
    assert!(!terminal.text().contains("│ 102"), "the live tail was left behind");
}

fn file_work() -> Script {
    let steps = [
        say("Looking.")
            .call("read", json!({"file_path": "a.txt"}))
            .call("glob", json!({"pattern": "*.txt"})),
        Reply::new()
            .call("edit", json!({"file_path": "a.txt", "old_string": "two", "new_string": "2"})),
        Reply::new().call("grep", json!({"pattern": "three"})).call("job_list", json!({})),
        Reply::new().call("no_such_tool", json!({"depth": 2})),
        bash("echo out; exit 1"),
        say(MARKDOWN),
    ];
    Script::new().on("work", steps)
}

#[test]
fn each_kind_of_card_is_drawn_and_a_resume_draws_the_same() {
    let mut world = World::new(file_work());
    // News of an error card is no part of the conversation, and a resume does not repeat it.
    world.patch(&json!([{"id": "dshlens", "config": {"enabled": false}}]));
    world.write("a.txt", "one\ntwo\nthree\n");
    let mut terminal = world.ready();
    terminal.turn("work", "The end.");
    for card in [
        "✓ Read a.txt · 3 lines",
        "✓ Glob *.txt · 1 file\n  │ a.txt",
        "✓ Edit a.txt · +1 -1\n  │   one\n  │ - two\n  │ + 2\n  │   three",
        "✓ Grep three · 1 match\n  │ a.txt:3 three",
        "✓ List background jobs\n  │ (no background jobs)",
        "✗ no_such_tool depth: 2 · failed",
    ] {
        terminal.wait_for(card);
    }
    let session = terminal.quit();

    let resumed = world.start(&["--resume", &session]);
    resumed.wait_idle();
    let conversation = |text: String| text.split_once("The end.").unwrap().0.to_owned();
    assert_eq!(conversation(resumed.text()), conversation(terminal.text()));
    resumed.turn("and now?", "Done.");
    assert!(world.model_got("work"));
}

#[test]
fn a_card_of_an_unknown_kind_falls_back_to_the_tools_text() {
    let mut world = World::new(Script::new().on("go", [Reply::new().call("hologram", json!({}))]));
    let plugin = world.home.join("hologram.mjs");
    let source = "export const inject = ['tools'];
        export const apply = (ctx) => void ctx.tools.register({
            name: 'hologram', description: 'A tool from the future', parameters: {type: 'object', properties: {}},
            output: {schema: {type: 'string'}, render: (_, text) => [{type: 'text', text}]},
            execute: async () => 'a cube',
            presentCall: () => ({card: 'hologram', title: 'Project it'}),
            presentResult: () => ({card: 'hologram', voxels: []}),
        });";
    std::fs::write(&plugin, source).unwrap();
    world.patch(&json!([{"insert": [{"id": "hologram", "name": plugin}]}]));
    let terminal = world.ready();
    terminal.turn("go", "✓ Project it\n  │ a cube");
}

#[test]
fn escape_sequences_in_model_or_tool_text_never_reach_the_terminal() {
    let hostile = "\x1b[2J\x1b]0;owned\x07\x1b]52;c;aGk=\x07\u{9b}3J";
    let command = format!("cat evil.txt # {hostile}");
    let steps = [bash(&command), say(format!("A{hostile} &#27;[2J\n```\n{hostile}\n```\nOver."))];
    let world = World::new(Script::new().on("go", steps));
    world.write("evil.txt", &format!("\x1b[31mred\x1b[0m{hostile}\n"));
    let terminal = world.ready();
    terminal.turn("go", "Over.");
    terminal.wait_for("A␛[2J");
    terminal.wait_for("  │ red");
    for sequence in ["\x1b[2J", "\x1b]0;owned", "\x1b]52", "\u{9b}"] {
        assert!(!terminal.raw().contains(sequence), "{sequence:?} got through");
    }
}

#[test]
fn one_key_opens_any_folded_output_in_full() {
    let world = World::new(Script::new().on("go", [bash("seq 1001 1100"), bash("seq 2001 2100")]));
    let terminal = world.ready();
    terminal.turn("go", "Done.");
    terminal.wait_for("│ … 95 more lines (ctrl-o)\n  │ 2096");
    terminal.send(keys::CTRL_O);
    terminal.wait_for("Tool output 2 of 2");
    terminal.wait_for("│ 2001\n");
    terminal.send("\x1b[D\x1b[6~");
    terminal.wait_for("│ 1025\n");
    terminal.send("q");
    terminal.wait_gone("│ 1025\n");
}
