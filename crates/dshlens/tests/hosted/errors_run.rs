//! The `errors_run` tool: a command in a terminal, under the policy of `bash`.

use std::fs;

use dshlens_scripted::{Reply, Script};
use serde_json::{Value, json};

use crate::support::{Terminal, World, bash, eventually, keys, processes, say};
use crate::{assert_holds, tool_result};

/// Each cue starts one call.
fn world(calls: impl IntoIterator<Item = (&'static str, Reply)>) -> World {
    let add_call =
        |script: Script, (cue, call)| script.on(cue, [call, say(format!("End of {cue}."))]);
    World::new(calls.into_iter().fold(Script::new(), add_call))
}

fn with(arguments: Value) -> Reply {
    Reply::new().call("errors_run", arguments)
}

fn run(command: &str) -> Reply {
    with(json!({"command": command}))
}

#[track_caller]
fn result(world: &World, terminal: &Terminal, cue: &str) -> String {
    terminal.turn(cue, &format!("End of {cue}."));
    tool_result(world)["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_gets_a_terminal_and_the_agent_its_output_cards_and_status() {
    let awkward = "test -t 1 && printf '%s\\n' \"a!b\t中文\" # remark\necho \"${PWD##*/}\"";
    let world = world([
        ("#plain", with(json!({"command": awkward, "workdir": "sub"}))),
        ("#fails", run("python3 -c 'dict()[1]'; exit 3")),
        ("#reads", run("for n in 1 2 3; do read -t 0.4; echo line $n; done")),
        ("#burst", run("seq 200000")),
        ("#wrong", with(json!({"command": " "}))),
        ("#nowhere", with(json!({"command": "echo ran", "workdir": "no/such"}))),
    ]);
    world.write("sub/.keep", "");
    let terminal = world.ready();
    let result = |cue| result(&world, &terminal, cue);
    assert_eq!(result("#plain"), "a!b\t中文\nsub\n\n[exit code: 0]");
    assert_holds(&result("#fails"), &["Traceback", "1. KeyError: 1", "[exit code: 3]"]);
    terminal.wait_for("exit 3");
    assert!(result("#reads").starts_with("line 1\nline 2\nline 3\n"));
    let burst = result("#burst");
    assert_holds(&burst, &["[only the end is shown]", "199999\n200000\n"]);
    assert!(burst.len() < 20_000);
    assert_holds(&result("#wrong"), &["command must be a bash command"]);
    assert_holds(&result("#nowhere"), &["no/such"]);
}

#[test]
fn a_timeout_or_a_cancel_closes_the_terminal() {
    let world = world([
        ("#slow", with(json!({"command": "echo begun; touch slow; sleep 600", "timeoutMs": 3000}))),
        ("#endless", run("trap '' INT TERM HUP; sleep 600 & touch endless; wait")),
    ]);
    let terminal = world.ready();
    let at_rest = processes::descendants(terminal.pid());
    let started_by = |cue: &str| {
        terminal.submit(cue);
        assert!(eventually(|| world.project.join(&cue[1..]).exists()));
        let mut started = processes::descendants(terminal.pid());
        started.retain(|pid| !at_rest.contains(pid));
        started
    };
    let slow = started_by("#slow");
    terminal.wait_for("End of #slow.");
    assert_holds(&tool_result(&world).to_string(), &["begun", "[timed out after 3000ms]"]);
    processes::assert_all_end(&slow);
    terminal.wait_idle();

    let endless = started_by("#endless");
    terminal.send(keys::CTRL_C);
    terminal.wait_for("Stopped.");
    processes::assert_all_end(&endless);
}

#[test]
fn under_each_preset_it_writes_only_what_bash_can() {
    let writes =
        |mark: &str| format!("for d in . .. ../outside; do echo x > $d/{mark}; done; true");
    let world = world([
        ("#bash-usual", bash(&writes("bash-usual"))),
        ("#run-usual", run(&writes("run-usual"))),
        ("#bash-strict", bash(&writes("bash-strict"))),
        ("#run-strict", run(&writes("run-strict"))),
    ]);
    world.write("../outside/.keep", "");
    let terminal = world.ready();
    let written = |cue: &str| {
        result(&world, &terminal, cue);
        [".", "..", "../outside"].map(|folder| world.project.join(folder).join(&cue[1..]).exists())
    };
    let usual = written("#bash-usual");
    assert!(usual[0]);
    assert_eq!(written("#run-usual"), usual);

    terminal.submit("/permission read-only");
    terminal.wait_until("the preset", |terminal| terminal.status().contains("read-only"));
    assert_eq!(written("#bash-strict"), [false; 3]);
    assert_eq!(written("#run-strict"), [false; 3]);
    assert_holds(&tool_result(&world).to_string(), &["[exit code: 0]"]);
}

#[test]
fn what_a_plugin_decides_about_bash_holds_for_it_too() {
    let mut world =
        world([("#guarded", run("touch guarded")), ("#asked", run("echo once >> asked"))]);
    let source = "export const inject = ['tools'];
        export function apply(ctx) {
          const runs = (call, word) => call.name === 'bash' && call.arguments.command.includes(word);
          ctx.tools.guard((call) => (runs(call, 'guarded') ? 'the house rules forbid that' : undefined));
          ctx.on('tools/pre-execute', (call, next) => (runs(call, 'asked') ? { kind: 'ask' } : next()));
        }";
    world.add_plugin("house-rules", source);
    let terminal = world.ready();
    assert_holds(&result(&world, &terminal, "#guarded"), &["the house rules forbid that"]);
    assert!(!world.project.join("guarded").exists());

    terminal.submit("#asked");
    terminal.wait_for("❯ ");
    terminal.wait_for("echo once >> asked");
    assert!(!world.project.join("asked").exists());
    terminal.send("y\r");
    terminal.wait_for("End of #asked.");
    assert_eq!(fs::read_to_string(world.project.join("asked")).unwrap(), "once\n");
}

#[test]
fn it_is_refused_wherever_the_policy_cannot_be_enforced() {
    let refusal = |prepare: fn(&mut World)| {
        let mut world = world([("#go", run("touch ran"))]);
        prepare(&mut world);
        result(&world, &world.ready(), "#go");
        assert!(!world.project.join("ran").exists() && tool_result(&world)["is_error"] == true);
        tool_result(&world).to_string()
    };
    let no_bash = refusal(|world| world.patch(&json!([{"id": "tool-bash", "disabled": true}])));
    assert_holds(&no_bash, &["this agent may not run commands"]);
    let other_executor = refusal(|world| {
        let local =
            json!({"insert": [{"id": "bash-local", "name": "@deepseek-ai/dsh-bash-local"}]});
        let off = |row| json!({"id": row, "disabled": true});
        world.patch(&json!([off("bash-sandbox"), off("permission"), local]));
    });
    assert_holds(&other_executor, &["bash does not run under Harness's sandbox policy"]);
    let no_runner = refusal(|world| {
        let source = "export const inject = ['sandbox'];
            export const apply = (ctx) => { ctx.sandbox.internals.chain = []; };";
        world.add_plugin("no-runners", source);
    });
    assert_holds(&no_runner, &["sandbox"]);
}
