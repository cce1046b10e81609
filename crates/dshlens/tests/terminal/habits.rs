//! Flags, keys and commands that people bring from other terminals.

use std::io::Write;
use std::process::{Output, Stdio};

use dshlens_scripted::{Gate, Reply, Script};
use serde_json::{Value, json};

use crate::support::{BINARY, PIXEL, World, keys, say};

fn print(world: &World, args: &[&str], input: &str) -> Output {
    let mut command = world.command(BINARY);
    command.args(world.arguments(&[&["-p"], args].concat()));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn print_runs_one_task_on_its_input_and_can_be_continued() {
    let world =
        World::new(Script::new().on("review", [say("Looks right.")]).on("more", [say("Still.")]));
    let first = print(&world, &["review"], "+ a line\n");
    assert_eq!((first.status.code(), &first.stdout[..]), (Some(0), &b"Looks right.\n"[..]));
    assert!(world.model_got("review\n\n+ a line"));
    let second: Value =
        serde_json::from_slice(&print(&world, &["-c", "--json", "more"], "").stdout).unwrap();
    assert_eq!((&second["reply"], &second["end"]), (&"Still.".into(), &"completed".into()));
    assert!(world.last_request().contains("Looks right."));
}

#[test]
fn print_refuses_approvals_and_fails_with_the_turn() {
    let wider = json!({"command": "touch made", "description": "x", "sandbox_permissions": "danger-full-access", "justification": "Needed"});
    let script = Script::new()
        .on("go-wider", [Reply::new().call("bash", wider), say("Refused.")])
        .on("be-refused", [Reply::refuse(401, None)]);
    let world = World::new(script);
    let asked: Value =
        serde_json::from_slice(&print(&world, &["--json", "go-wider"], "").stdout).unwrap();
    assert_eq!(asked["refused"], json!(["bash"]));
    assert!(!world.project.join("made").exists());
    assert_eq!(print(&world, &["be-refused"], "").status.code(), Some(1));
}

#[test]
fn a_flag_that_cannot_be_obeyed_sends_no_prompt() {
    let world = World::new(Script::new());
    let refused = print(&world, &["--permission", "readonly", "go-ahead"], "");
    assert_eq!(refused.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&refused.stderr)
            .contains("there is no readonly; there are read-only")
    );
    let mut terminal = world.start(&["--model", "none", "go-ahead"]);
    terminal.wait_for("--model: no provider lists none");
    assert_eq!(terminal.exit_code(), Some(2));
    assert!(world.endpoint.requests().is_empty());
}

#[test]
fn flags_set_the_model_permission_image_and_profile_for_one_start() {
    let world = World::new(Script::new().on("look", [say("Seen.")]));
    let image = world.project.join("dot.gif");
    std::fs::write(&image, PIXEL).unwrap();
    let terminal = world.start(&[
        "--permission",
        "read-only",
        "--image",
        "dot.gif",
        "--profile",
        "work",
        "look",
    ]);
    terminal.wait_for("Seen.");
    assert!(world.last_request().contains("\"type\":\"image\""));
    terminal.submit("/status");
    terminal.wait_for("Permission  read-only");
    terminal.wait_for("profiles/work");
    terminal.paste(&format!("'{}' ", image.display()));
    terminal.wait_for("with dot.gif");

    assert!(print(&world, &["--model", "deepseek-v4-pro", "look"], "").status.success());
    assert!(world.last_request().contains("deepseek-v4-pro"));
    assert!(print(&world, &["look"], "").status.success());
    assert!(!world.last_request().contains("\"model\":\"deepseek-v4-pro\""));
}

#[test]
fn shift_tab_cycles_arguments_complete_and_control_l_keeps_the_history() {
    let world = World::new(Script::new().on("hello", [say("Greetings.")]));
    let terminal = world.ready();
    for (shown, gone) in
        [("plan mode", "read-only"), ("read-only", "plan mode"), ("workspace-write", "read-only")]
    {
        terminal.send(keys::SHIFT_TAB);
        terminal.wait_until(shown, |it| {
            let status = it.status();
            status.starts_with("idle") && status.contains(shown) && !status.contains(gone)
        });
    }
    terminal.turn("hello", "Greetings.");
    terminal.send("\x0c");
    terminal.wait_until("a clear screen", |it| !it.screen().contains("Greetings."));
    assert!(terminal.text().contains("Greetings.") && terminal.raw().contains(" · dshlens\x1b\\"));
    terminal.send(&format!("/permission rea{}", keys::TAB));
    terminal.wait_draft("/permission read-only");
}

#[test]
fn compact_waits_for_the_turn() {
    let gate = Gate::default();
    let world = World::new(
        Script::new().on("slow", [Reply::new().text("Begun. ").wait(&gate).text("Ended.")]),
    );
    let terminal = world.start(&["slow"]);
    terminal.wait_for("Begun.");
    terminal.submit("/compact");
    terminal.wait_for("waiting › /compact");
    gate.open();
    terminal.wait_until("the command after the reply", |it| {
        it.text().split_once("Ended.").is_some_and(|(_, after)| after.contains("› /compact"))
    });
}
