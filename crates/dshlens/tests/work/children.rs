//! Children that are local Agents.

use dshlens_scripted::{Gate, Reply, Script};
use serde_json::json;

use crate::support::{
    World, bash, bash_unconfined, eventually, keys, processes, say, until_exists,
};
use crate::view::{CTRL_X, SPINNER, Starts};

fn model_was_told(world: &World, text: &str) -> bool {
    let holds = |request: &dshlens_scripted::Request| request.body.to_string().contains(text);
    eventually(|| world.endpoint.requests().iter().any(holds))
}

#[test]
fn spawn_and_fork_show_their_own_activity_model_and_tokens() {
    let gate = Gate::default();
    let start = Reply::new().delegate("subagent_pro", "Audit prices", "@audit").delegate(
        "subagent_fork",
        "Second opinion",
        "@opinion",
    );
    let script = Script::new()
        .on("@warm", [bash("true"), say("Warm.")])
        .on("@go", [start, say("Both started.")])
        .on("@audit", [bash(&format!("echo checking; {}", until_exists("ok"))), say("All fair.")])
        .on(
            "@opinion",
            [bash("true"), Reply::new().reasoning("Hm.\n").wait(&gate).text("Agreed.")],
        );
    let mut world = World::new(script);
    let route = json!({"provider": "deepseek-official", "model": "deepseek-v4-pro"});
    world.patch(&json!([{"insert": [{
        "id": "tool-subagent-pro", "name": "@deepseek-ai/dsh-tool-subagent",
        "config": {"provider": "spawn", "toolName": "subagent_pro", "agentOptions": route},
    }]}]));
    let terminal = world.ready();
    terminal.open_work();
    terminal.wait_for("nothing is running");
    terminal.send(keys::ESCAPE);
    terminal.turn("@warm", "Warm.");
    terminal.submit("@go");
    terminal.wait_status("background · 2 subagents");
    assert!(terminal.status().contains("deepseek-flash"));
    terminal.wait_for("• subagent_pro Audit prices\n  │ started subagent “Audit prices”");

    terminal.open_work();
    let facts = ["spawn", "running echo checking", "deepseek-v4-pro", "130 tokens"];
    let spawned = terminal.wait_active("Audit prices", &facts);
    assert!(spawned.contains(|mark| SPINNER.contains(mark)) && !spawned.contains("flash"));
    // Harness's own count for the fork is 390, with the two replies that it inherited.
    terminal.wait_active("Second opinion", &["fork", "thinking", "deepseek-flash", "· 130 tokens"]);
    assert!(!terminal.lists().concat().contains("bash"), "a foreground command is listed as a job");
    // Active time goes on though the child sends no event.
    let before = terminal.wait_active("Audit prices", &["s · running"]);
    let time = |row: &str| row.split(" · ").nth(2).map(str::to_owned);
    terminal.wait_until("the clock move", |terminal| {
        time(&terminal.wait_active("Audit prices", &[])) != time(&before)
    });

    terminal.open_row("Second opinion");
    terminal.wait_for("Hm.");
    let opened = terminal.screen().rsplit_once("Second opinion\n").unwrap().1.to_owned();
    assert!(!opened.contains("Warm."), "the parent's turns are shown as the fork's");
    gate.open();
    terminal.wait_for("Agreed.");
    terminal.wait_for("done · deepseek-flash · 260 tokens");
    terminal.back_to_list();
    terminal.wait_finished("Second opinion", &["✓", "done", "━"]);

    terminal.open_row("Audit prices");
    terminal.wait_for("│ checking");
    world.write("ok", "");
    terminal.wait_for("All fair.");
    terminal.back_to_list();
    terminal.wait_finished("Audit prices", &["✓", "done"]);
    terminal.wait_for_words("subagent “Audit prices” finished");
    terminal.wait_idle();
}

#[test]
fn a_child_takes_follow_ups_while_it_runs_and_after_it_has_finished() {
    let (first, third) = (Gate::default(), Gate::default());
    let script = Script::new()
        .on("@go", [Reply::new().delegate("subagent", "Count", "@one"), say("Started.")])
        .on("@one", [say("First, \x1b[2Jslowly\n").wait(&first)])
        .on("@two", [say("Second answer.")])
        .on("@three", [say("Third answer\n").wait(&third)]);
    let world = World::new(script);
    let terminal = world.start(&["@go"]);
    terminal.wait_status("background");
    terminal.open_work();
    terminal.open_row("Count");
    terminal.wait_for("First, ␛[2Jslowly");

    terminal.send("@two");
    terminal.wait_draft("@two");
    terminal.back_to_list();
    terminal.open_row("Count");
    terminal.wait_draft("@two");
    terminal.submit("");
    terminal.wait_for("queued › @two");
    first.open();
    terminal.wait_for("Second answer.");
    terminal.wait_for("✓ Count");
    terminal.wait_idle();

    terminal.submit("@three");
    terminal.wait_for("Third answer");
    terminal.wait_status("background · 1 subagent");
    terminal.wait_for("260 tokens");
    assert_eq!(terminal.text().matches("Second answer.").count(), 1);

    // With mail waiting, Harness's interrupt alone would leave it neither running nor ended.
    terminal.submit("@never");
    terminal.wait_for("queued › @never");
    terminal.send(CTRL_X);
    terminal.wait_for_words("follow-ups that it has not taken yet are dropped");
    terminal.send("y");
    terminal.wait_for("⊘ Count");
    terminal.back_to_list();
    assert_eq!(terminal.wait_finished("Count", &["stopped"]).matches("Count").count(), 1);
    terminal.wait_idle();
}

#[test]
fn the_status_never_looks_idle_while_a_child_runs_and_each_stops_alone() {
    let (never, later) = (Gate::default(), Gate::default());
    let start =
        Reply::new().delegate("subagent", "Alpha", "@alpha").delegate("subagent", "Beta", "@beta");
    let script = Script::new()
        .on("@go", [start, say("Waiting for them\n").wait(&never)])
        .on("@alpha", [say("a").wait(&never)])
        .on("@beta", [say("b").wait(&later)]);
    let world = World::new(script);
    let terminal = world.start(&["@go"]);
    terminal.wait_for("Waiting for them");
    terminal.wait_status("working · 2 subagents");
    let since = terminal.raw().len();

    // Stopping the parent's turn leaves its children running.
    terminal.send(keys::CTRL_C);
    terminal.wait_status("background · 2 subagents");
    for leave in ["/exit", "/new"] {
        terminal.submit(leave);
        terminal.wait_for("In the background: 2 subagents.");
        terminal.send("n");
        terminal.wait_gone("In the background");
    }

    terminal.open_work();
    // The two start at once, so either may be listed first.
    terminal.point_at("Alpha");
    terminal.send("x");
    terminal.wait_for("Stop “Alpha”?");
    terminal.send(keys::ESCAPE);
    terminal.wait_active("Alpha", &["writing"]);
    terminal.stop_row("Alpha");
    terminal.wait_finished("Alpha", &["⊘", "stopped"]);
    assert!(model_was_told(&world, "was stopped before it finished"));
    terminal.wait_status("background · 1 subagent");
    terminal.wait_active("Beta", &["writing"]);
    assert!(!terminal.raw()[since..].contains("idle"));

    later.open();
    terminal.wait_finished("Beta", &["✓", "done"]);
    terminal.wait_idle();
}

#[test]
fn an_approval_and_a_question_appear_above_work() {
    let (approval, question, never) = (Gate::default(), Gate::default(), Gate::default());
    let ask = json!({"questions": [
        {"id": "q", "question": "Which colour?", "options": [{"label": "Red"}, {"label": "Blue"}]},
    ]});
    let unconfined = json!({
        "command": "touch allowed", "description": "Run it",
        "sandbox_permissions": "danger-full-access", "justification": "It needs the whole disk.",
    });
    let steps = [
        Reply::new().delegate("subagent", "Helper", "@help"),
        Reply::new().wait(&approval).call("bash", unconfined),
        Reply::new().wait(&question).call("ask_user_question", ask),
        say("Thanks."),
    ];
    let helper = [bash_unconfined("touch refused"), say("Refused, so I wait\n").wait(&never)];
    let world = World::new(Script::new().on("@go", steps).on("@help", helper));
    let terminal = world.start(&["@go"]);
    terminal.wait_status("working · 1 subagent");
    terminal.open_work();
    terminal.wait_active("Helper", &["writing"]);

    approval.open();
    terminal.wait_for("Press shift-tab to answer this.");
    let screen = terminal.screen();
    assert!(screen.find("asks to use bash").unwrap() < screen.find("Work · ").unwrap());
    assert!(terminal.status().starts_with("needs you · 1 subagent"));
    terminal.send(keys::SHIFT_TAB);
    terminal.wait_selected("Allow once");
    terminal.send("y\r");
    assert!(eventually(|| world.project.join("allowed").exists()));
    // DSH itself rejects a child's request.
    assert!(!world.project.join("refused").exists());

    terminal.open_row("Helper");
    question.open();
    terminal.wait_for("Press shift-tab to answer this.");
    let screen = terminal.screen();
    assert!(screen.rfind("Which colour?").unwrap() < screen.find("Send it a follow-up").unwrap());
    terminal.send(keys::SHIFT_TAB);
    terminal.wait_selected("");
    terminal.send(keys::ENTER);
    terminal.wait_for("Thanks.");
    terminal.wait_for("Refused, so I wait");
}

#[test]
fn work_is_a_tree_by_parent_and_a_stop_or_a_new_session_ends_a_branch() {
    let never = Gate::default();
    let lead = Reply::new().background("sleep 601").delegate("subagent", "Grandchild", "@deep");
    let script = Script::new()
        .on("@go", [Reply::new().delegate("subagent", "Lead", "@lead"), say("Started.")])
        .on("@lead", [lead, say("Delegated.")])
        .on("@deep", [say("d").wait(&never)]);
    let mut world = World::new(script);
    let config = json!({"provider": "spawn", "toolName": "subagent", "maxDepth": 2});
    world.patch(&json!([{"id": "tool-subagent", "config": config}]));
    let terminal = world.start(&["@go"]);
    terminal.wait_status("background · 2 subagents, 1 job");
    terminal.open_work();
    assert!(terminal.wait_active("Lead", &["waiting"]).starts_with("❯ ● Lead"));
    assert!(terminal.wait_active("sleep 601", &[]).starts_with("    • sleep 601"));
    assert_eq!(terminal.wait_active("Grandchild", &["writing"]).chars().nth(6), Some('G'));

    // A child that only waits can be stopped too, and takes its branch with it.
    let commands = processes::descendants(terminal.dsh_pid());
    terminal.send("x");
    terminal.wait_for("The work that it started stops with it.");
    terminal.send("y");
    for label in ["Lead", "Grandchild", "sleep 601"] {
        terminal.wait_finished(label, &["⊘", "stopped"]);
    }
    processes::assert_all_end(&commands);
    terminal.wait_idle();

    terminal.send(keys::ESCAPE);
    terminal.submit("@go");
    terminal.wait_status("background · 2 subagents, 1 job");
    let commands = processes::descendants(terminal.dsh_pid());
    terminal.submit("/new");
    terminal.wait_for("Work is still running");
    terminal.send("y");
    terminal.wait_idle();
    processes::assert_all_end(&commands);
    terminal.open_work();
    terminal.wait_for("Subagents, background jobs and workflows appear here.");
}
