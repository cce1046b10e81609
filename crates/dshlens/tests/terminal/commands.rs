//! Slash commands, dshlens's and Harness's.

use dshlens_scripted::Script;

use crate::support::{World, keys, say};

#[test]
fn the_menu_lists_both_kinds_and_harness_runs_its_own() {
    let world = World::new(Script::new().on("hello", [say("Hi. ".repeat(400))]));
    let terminal = world.ready();
    terminal.send("/");
    terminal.wait_selected("/help");
    terminal.wait_for("Switch the model");
    terminal.send("perm");
    terminal.wait_selected("/permission");
    terminal.send(keys::TAB);
    terminal.turn("read-only", "· read-only");

    terminal.turn("hello", "Hi.");
    terminal.turn("more", "Done.");
    terminal.turn("/compact", "Compacted");
    terminal.turn("/goal", "Usage: /goal");
}

#[test]
fn an_unknown_command_never_reaches_the_model_but_a_path_does() {
    let world = World::new(Script::new());
    let terminal = world.start(&["/modle fast"]);
    terminal.wait_for("There is no command /modle. Did you mean /model?");
    terminal.wait_draft("/modle fast");
    terminal.send(keys::CTRL_U);
    terminal.turn("/etc/hosts is wrong", "Done.");
    assert!(world.model_got("/etc/hosts is wrong") && !world.last_request().contains("/modle"));
}

#[test]
fn the_agent_is_told_of_a_shell_command_without_its_secrets() {
    let mut world = World::new(Script::new());
    world.environment.insert("SHOP_PASSWORD", "open sesame".into());
    world.write("notes", "login as open sesame\n\x1b[1mpassword\x1b[0m=\x1b[32mhunter2pw\x1b[0m\n");
    let terminal = world.ready();
    terminal.turn("!cat notes # --token=tok3n-in-the-line", "login as open sesame");
    terminal.wait_for("✓ $ cat notes");
    terminal.turn("why?", "Done.");
    let request = world.last_request();
    assert!(request.contains("login as [REDACTED]\\npassword=[REDACTED]"), "{request}");
    for secret in ["open sesame", "hunter2pw", "tok3n-in-the-line"] {
        assert!(!request.contains(secret), "{secret}");
    }
}

#[test]
fn a_shell_command_runs_under_the_sessions_permissions_and_the_agent_is_told() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    terminal.submit("!seq 30; echo made > made.txt; exit 4");
    terminal.wait_for("· exit 4\n  │ 1\n  │ 2");
    assert!(world.project.join("made.txt").exists() && world.endpoint.requests().is_empty());

    terminal.turn("/permission read-only", "· read-only");
    terminal.turn("!touch forbidden", "✗ $ touch forbidden · exit 1");
    assert!(!world.project.join("forbidden").exists());

    terminal.submit("!echo wait''ing; sleep 600");
    terminal.wait_for("│ waiting");
    terminal.send(keys::CTRL_C);
    terminal.wait_for("sleep 600 · killed by SIG");
    terminal.turn("why?", "Done.");
    assert!(world.last_request().contains("(exit code 4):\\nseq 30"));
}
