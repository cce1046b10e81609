//! How output reaches a board, and how a card resolves.

use dshlens_scripted::{Gate, Reply, Script};
use serde_json::json;

use crate::rig::{
    BoardKeys, add_plugin, ask_for_errors, complains_of, fails_with, in_background,
    last_tool_result, tool_results,
};
use crate::support::{World, bash, keys, say, until_exists};

/// Three errors, with far more output around the second than DSH's job stream can carry.
fn burst() -> String {
    let noise = "yes 'compiling one more module of this large project' | head -n 40000";
    let [early, buried, last] = ["early", "buried", "last"].map(complains_of);
    format!("{early}; sleep 0.4; {noise}; {buried}; {noise}; {last}; exit 2")
}

#[test]
fn a_card_appears_while_its_command_runs_and_resolves_only_on_evidence() {
    let check = || bash("sh ~/project/check.sh");
    let elsewhere =
        json!({"command": "sh ~/project/check.sh", "description": "x", "workdir": "sub"});
    let script = Script::new()
        .on("break", [check(), ask_for_errors(), say("Broken.")])
        .on("unrelated", [Reply::new().call("bash", elsewhere), ask_for_errors(), say("Still.")])
        .on("mend", [check(), say("Mended.")])
        .on("relapse", [check(), say("Again.")]);
    let world = World::new(script);
    let failing = format!("python3 -B app.py; {}; exit 1", until_exists("go-on"));
    world.write("check.sh", &failing);
    world.write("sub/app.py", "");
    let faulty = "prices = {}\nprices['pear']\n";
    world.write("app.py", faulty);
    let terminal = world.start(&["break"]);
    terminal.wait_for("● Error KeyError: 'pear' · app.py:2 · /errors");
    terminal.wait_health("1 error");
    assert!(terminal.status().starts_with("working") && tool_results(&world).is_empty());
    terminal.open_board("");
    terminal.send(keys::ENTER);
    terminal.wait_for("Captured    live, from the job stream\n");
    terminal.back_out(2);

    world.write("go-on", "");
    terminal.wait_for("Broken.");
    let [result, answer] = &tool_results(&world)[..] else { panic!("two results") };
    assert!(result.starts_with("[stderr]\nTraceback"), "{result}");
    assert!(result.ends_with("KeyError: 'pear'\n[exit code: 1]"), "{result}");
    let entry = "at app.py:2; from: sh ~/project/check.sh";
    assert_eq!(*answer, format!("Errors: 1 active.\n1. KeyError: 'pear'\n   {entry}"));

    world.write("check.sh", "python3 -B app.py");
    world.write("app.py", "");
    terminal.turn("unrelated", "Still.");
    assert!(last_tool_result(&world).starts_with("Errors: 1 active."));
    terminal.turn("mend", "● Resolved KeyError: 'pear' · app.py:2 · ran clean");
    terminal.wait_health("healthy");
    terminal.open_board("");
    terminal.send(&format!("{}{}", keys::TAB, keys::ENTER));
    terminal.wait_for("resolved now · ran clean: sh ~/project/check.sh");
    terminal.back_out(2);

    world.write("app.py", faulty);
    terminal.turn("relapse", "● Error again KeyError: 'pear'");
    terminal.wait_health("1 error");

    // The person's own commands count as the agent's do.
    world.write("app.py", "");
    terminal.submit("!sh ~/project/check.sh");
    terminal.wait_health("healthy");
    terminal.submit("!python3 -c 'import own'");
    terminal.wait_for("● Error ModuleNotFoundError: No module named 'own'");
    terminal
        .submit(r"!printf 'Error: no seats left\n    at book (/srv/app/seats.js:4:9)\n'; ./gone");
    terminal.wait_for("● Error no seats left");
}

#[test]
fn reading_is_no_failure_and_a_burst_is_read_whole_and_once() {
    let reads =
        ["cat old.log", "grep -rn error .", "tail old.log missing.log", "grep -c x old.log"];
    let reading = reads.map(bash).into_iter().chain([ask_for_errors(), say("Read.")]);
    let script = Script::new()
        .on("look", reading)
        .on("flood", [bash(&burst()), ask_for_errors(), say("Seen.")]);
    let world = World::new(script);
    world.write("old.log", "a.ts(1,1): error TS2304: Cannot find name 'old'.\n");
    let terminal = world.ready();
    terminal.turn("look", "Read.");
    assert_eq!(
        last_tool_result(&world),
        "No active errors, but no check shows that the project is healthy."
    );

    terminal.turn("flood", "Seen.");
    let answer = last_tool_result(&world);
    assert!(answer.starts_with("Errors: 3 active.\n"), "{answer}");
    assert!(answer.contains("at buried.ts:3:7"), "{answer}");
    assert!(!answer.contains(" times") && !answer.contains("lost"), "{answer}");
}

#[test]
fn a_burst_from_the_persons_own_command_is_read_whole() {
    let world = World::new(Script::new().on("look", [ask_for_errors(), say("Seen.")]));
    world.write("build.sh", &burst());
    let terminal = world.ready();
    terminal.turn("!sh build.sh", "· exit 2");
    terminal.turn("look", "Seen.");
    let answer = last_tool_result(&world);
    assert!(answer.starts_with("Errors: 3 active.\n"), "{answer}");
    assert!(!answer.contains(" times") && !answer.contains("lost"), "{answer}");
}

#[test]
fn output_that_no_spill_file_holds_is_said_to_be_lost() {
    let mut world = World::new(Script::new().on("go", [bash(&burst()), ask_for_errors()]));
    world.patch(&json!([{"id": "bash-sandbox", "config": {"maxSpillBytes": 70_000}}]));
    let terminal = world.ready();
    terminal.turn("go", "Done.");
    assert!(last_tool_result(&world).contains("Gaps where output was lost: "));
    terminal.open_board("early.ts:3");
    terminal.wait_for("Gaps where output was lost: ");
    terminal.send(keys::ENTER);
    terminal.wait_for("live, from the job stream; some output was lost");
}

#[test]
fn children_and_background_jobs_feed_the_projects_board_as_their_session() {
    let recovery = "echo 'Found 0 errors. Watching for file changes.'";
    let watcher =
        format!("{}; {}; {recovery}; sleep 600", complains_of("w"), until_exists("saved"));
    let delegate = json!({"description": "Check it", "prompt": "child's task"});
    let child_ends = Gate::default();
    let script = Script::new()
        .on("child's task", [bash("sh kid.sh"), ask_for_errors(), say("").wait(&child_ends)])
        .on("#watch", [in_background(&watcher), say("Watching.")])
        .on("#delegate", [Reply::new().call("subagent", delegate), say("Delegated.")]);
    let world = World::new(script);
    world.write("kid.sh", &fails_with("kid"));
    let terminal = world.ready();
    terminal.submit("#watch");
    terminal.wait_for("Watching.\n");
    terminal.wait_health("1 error");
    terminal.submit("#delegate");
    terminal.wait_health("2 errors");
    terminal.wait_until("the child's look at the board", |_| {
        let requests = world.endpoint.requests();
        requests.iter().any(|request| request.body.to_string().contains("Errors: 2 active."))
    });
    world.write("saved", "");
    terminal.wait_for("● Resolved TS2304: Cannot find name w. · w.ts:3 · recovered");
    terminal.wait_health("1 error");

    let second = world.ready();
    second.wait_health("1 error");
    second.open_board("");
    second.wait_selected("TS2304: Cannot find name kid.");
    second.send("s");
    second.wait_for_words("[0 active] 0 resolved 0 ignored this session");
}

#[test]
fn with_no_stream_the_results_feed_the_board() {
    let served = format!("{}; exit 2", complains_of("served"));
    let script = Script::new()
        .on("flood", [bash(&burst()), ask_for_errors(), say("Seen.")])
        .on("#serve", [in_background(&served), say("Serving.")]);
    let mut world = World::new(script);
    // It reads each background job as an agent would, whose id no script can know.
    add_plugin(
        &mut world,
        "export const inject = ['jobs', 'tools'];
         export function apply(ctx) {
           ctx.jobs.readAt = undefined;
           ctx.on('tools/result', ({ agent, signal }, { value }) => {
             if (value?.kind !== 'background') return;
             const args = { job_id: value.jobId, wait: true };
             void ctx.tools.execute({ name: 'job_output', callId: 'read', arguments: args, agent, signal });
           });
         }",
    );
    let terminal = world.ready();
    terminal.turn("flood", "Seen.");
    let answer = last_tool_result(&world);
    assert!(answer.starts_with("Errors: 3 active.\n"), "{answer}");
    assert!(!answer.contains(" times") && !answer.contains("lost"), "{answer}");
    terminal.turn("#serve", "Serving.");
    terminal.wait_health("4 errors");
    terminal.open_board("served");
    terminal.send(keys::ENTER);
    terminal.wait_for("Seen        once, now\nCaptured    from the tool's result\n");
}

#[test]
fn a_persistent_shells_text_raises_and_resolves_cards() {
    let check = || Reply::new().call("bash", json!({"command": "sh check.sh"}));
    let mut world = World::new(Script::new().on("go", [check(), say("Ran.")]));
    let rows = ["terminal", "terminal-bash", "tool-bash-persistent"]
        .map(|name| json!({"id": name, "name": format!("@deepseek-ai/dsh-{name}")}));
    world.patch(&json!([{"id": "tool-bash", "disabled": true}, {"insert": rows}]));
    world.write("check.sh", "echo 'the disk is missing'; exit 3");
    let terminal = world.ready();
    terminal.turn("go", "● Error the disk is missing · /errors");
    world.write("check.sh", "true");
    terminal.turn("go", "● Resolved the disk is missing · ran clean");
}
