//! What a turn changed: its closing line, `/diff`, `/undo`, `/redo` and `/fork`.

use std::fs;

use dshlens_scripted::{Reply, Script};
use serde_json::json;

use crate::support::{Terminal, World, bash, keys, say, until_exists};

const EDITS: &str = "sed -i 's/two/2/' a.py && cat > new.txt <<'E'\nfresh\nE\nrm old.txt";
const ORIGINAL: &str = "one\r\ntwo\r\nthree\r\n";

fn git(world: &World, args: &str) -> String {
    let mut git = world.command("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args.split(' '));
    String::from_utf8(git.output().unwrap().stdout).unwrap()
}

fn repository(script: Script) -> World {
    let world = World::new(script);
    world.write("a.py", ORIGINAL);
    world.write("old.txt", "stale\n");
    ["init -b main", "add .", "commit -m Start"].iter().for_each(|args| drop(git(&world, args)));
    world
}

fn text(world: &World, name: &str) -> Option<String> {
    fs::read_to_string(world.project.join(name)).ok()
}

fn confirm(terminal: &Terminal, command: &str, preview: &str, done: &str) {
    terminal.submit(command);
    terminal.wait_for(preview);
    terminal.send("y");
    terminal.wait_for(done);
}

#[test]
fn shell_edits_are_counted_shown_taken_back_and_brought_back() {
    let script =
        Script::new().on("edit", [bash(EDITS), say("Edited.")]).on("next", [say("Noted.")]);
    let world = repository(script);
    let index = fs::read(world.project.join(".git/index")).unwrap();
    let terminal = world.ready();
    terminal.wait_until("the branch", |it| it.status().ends_with("project (main)"));
    terminal.turn("edit", "3 files +2 −2 · /diff · /undo");
    terminal.submit("/diff");
    terminal.wait_for("a.py +1 −1\n1   one\n2 - two\n2 + 2\n3   three");
    terminal.send(keys::RIGHT);
    terminal.wait_for("new.txt +1 −0 · new");
    terminal.send("q");

    confirm(&terminal, "/undo", "old.txt · brought back", "/redo reverses that");
    let files = || ["a.py", "new.txt", "old.txt"].map(|name| text(&world, name));
    assert_eq!(files(), [Some(ORIGINAL.into()), None, Some("stale\n".into())]);
    assert_eq!(fs::read(world.project.join(".git/index")).unwrap(), index);
    terminal.turn("next", "Noted.");
    assert!(world.last_request().contains("The user took back the file changes of turn 1"));

    confirm(&terminal, "/redo", "old.txt · deleted", "/undo reverses that");
    assert_eq!(files(), [Some(ORIGINAL.replace("two", "2")), Some("fresh\n".into()), None]);
}

#[test]
fn undo_leaves_what_has_changed_since_or_cannot_be_restored() {
    let edits = "echo four >> a.py; mv old.txt moved.txt; printf '\\0' > blob; echo x > new.txt";
    let world = repository(Script::new().on("edit", [bash(edits), say("Edited.")]));
    let terminal = world.ready();
    terminal.turn("edit", "4 files");
    world.write("a.py", "mine\n");
    terminal.submit("/permission read-only");
    terminal.wait_for("preset read-only");
    confirm(&terminal, "/undo", "new.txt · deleted", "new.txt stays as it is");
    terminal.wait_for("a.py stays as it is: it has changed since");
    terminal.wait_for("blob stays as it is: it is binary");
    terminal.wait_for("moved.txt stays as it is: it may be old.txt under a new name");
    assert_eq!(["a.py", "new.txt"].map(|name| text(&world, name).unwrap()), ["mine\n", "x\n"]);
}

#[test]
fn a_fork_can_take_several_turns_and_a_subagents_edits_back() {
    let delegate = json!({"description": "Edit", "prompt": "child-task"});
    let script = Script::new()
        .on("first", [bash("echo 4 >> a.py"), say("One.")])
        .on(
            "child-task",
            [bash("echo 5 >> a.py; echo 6 >> a.py; touch .git/done"), say("Child done.")],
        )
        .on(
            "second",
            [
                Reply::new().call("subagent", delegate),
                bash(&until_exists(".git/done")),
                say("Two."),
            ],
        );
    let world = repository(script);
    let terminal = world.ready();
    terminal.turn("first", "1 file +1 −0");
    terminal.turn("second", "1 file +2 −0");
    terminal.wait_for("Background subagent");
    terminal.wait_idle();
    terminal.submit("/fork");
    terminal.wait_selected("2. second");
    terminal.send(&format!("{}{}", keys::UP, keys::ENTER));
    terminal.wait_for("Also take back the changes of turns 1 to 2?");
    terminal.send("y");
    terminal.wait_draft("first");
    assert_eq!(text(&world, "a.py").unwrap(), ORIGINAL);
}

#[test]
fn the_agent_moves_to_a_new_worktree_and_back() {
    let world = repository(Script::new().on("write", [bash("echo x > here"), say("Written.")]));
    let terminal = world.start(&["--worktree=fix", "write"]);
    terminal.wait_for("Written.");
    assert!(text(&world, ".agents/worktrees/fix/here").is_some() && text(&world, "here").is_none());
    terminal.wait_idle();
    terminal.submit("/worktrees");
    terminal.wait_for("A new worktree");
    terminal.submit("main");
    terminal.wait_until("the move", |it| it.status().ends_with("project (main)"));
}

#[test]
fn a_check_that_passed_does_not_vouch_for_the_files_that_undo_brings_back() {
    let fix = "printf 'import unittest\\nclass T(unittest.TestCase):\\n  def test(self): pass\\n' > test_a.py";
    let steps = [bash(fix), bash("python3 -B -m unittest"), say("Fixed.")];
    let world = repository(Script::new().on("fix", steps));
    let terminal = world.ready();
    terminal.turn("fix", "1 file");
    terminal.wait_until("health", |it| it.status().contains("healthy"));
    confirm(&terminal, "/undo", "test_a.py · deleted", "/redo reverses that");
    terminal.wait_until("no health", |it| !it.status().contains("healthy"));
}
