//! Whatever happens to a hook, the agent finishes its turn.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::rig::{AGENTS, integrated, shell, succeeded, turn, world};
use crate::support::BINARY;

#[test]
fn with_the_binary_deleted_or_fed_garbage() {
    let world = world();
    let copy = world.home.join("dshlens");
    fs::copy(BINARY, &copy).unwrap();
    for agent in AGENTS {
        succeeded(
            &world
                .command("sh")
                .args(["-c", "exec \"$0\" integrate $1 --yes"])
                .arg(&copy)
                .arg(agent)
                .output()
                .unwrap(),
        );
    }
    let garbage = format!("#!/bin/sh\nhead -c 999 /dev/urandom | '{BINARY}' \"$@\"\n");
    fs::write(&copy, garbage).unwrap();
    for _ in ["garbage", "deleted"] {
        for agent in AGENTS {
            assert_eq!(turn(&world, agent, vec![shell(agent, "false")]).len(), 2);
        }
        let _ = fs::remove_file(&copy);
    }
}

#[test]
fn with_a_store_that_cannot_be_written() {
    let world = integrated();
    world.write("../own state/dshlens/boards", "no folder");
    for agent in AGENTS {
        assert_eq!(turn(&world, agent, vec![shell(agent, "python3 -c 'import nowhere'")]).len(), 2);
        let failure = fs::read_to_string(
            world.home.join(format!("own state/dshlens/agents/{agent}/last-call")),
        );
        assert!(failure.unwrap().contains("the project's board cannot be"), "{agent}");
    }
}

#[test]
fn a_hook_exits_0_and_prints_nothing_whatever_it_is_given() {
    let mut world = world();
    world.environment.insert("DSHLENS_LOG", "debug".into());
    let changed = r#"{"session_id":"../a","hook_event_name":"PostToolUse","cwd":"/","tool_name":"Bash","tool_input":{"command":"x"},"tool_response":7}"#;
    for (args, stdin) in [
        (&["claude"][..], "{"),
        (&["codex"], changed),
        (&["claude"], changed),
        (&["nobody", "--token=hunter2pw9"], ""),
        (&[], ""),
    ] {
        let mut command = world.command(BINARY);
        command
            .arg("hook")
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut hook = command.spawn().unwrap();
        let _ = hook.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    }
    let log = fs::read_to_string(world.home.join("own state/dshlens/debug.log")).unwrap();
    assert!(log.contains("the agent sent no hook payload") && !log.contains("hunter2pw9"), "{log}");
}
