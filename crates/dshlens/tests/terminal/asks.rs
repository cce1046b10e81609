//! Approvals, questions and plan review.

use dshlens_scripted::{Gate, Reply, Script};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{World, bash_unconfined, keys, processes, say};

#[test]
fn an_approval_shows_the_command_and_who_asks_and_yes_does_not_answer_it() {
    let script = Script::new()
        .on("first", [bash_unconfined("touch allowed"), say("One.")])
        .on("second", [bash_unconfined("touch rejected"), say("Two.")])
        .on("third", [bash_unconfined("touch cancelled")]);
    let world = World::new(script);
    let terminal = world.start(&["--yes", "first"]);
    terminal.wait_selected("Allow once");
    terminal.wait_for("The agent asks to use bash\n$ touch allowed\n");
    terminal.wait_for_words("It needs the whole disk.");
    let request = terminal.screen();
    assert_eq!(request.matches("danger-full-access").count(), 1, "{request}");
    assert!(!request.contains("sandbox_permissions") && !request.contains("description"));
    assert!(!world.project.join("allowed").exists());
    terminal.send("y\r");
    terminal.wait_for("✓ $ touch allowed · approved");
    assert!(world.project.join("allowed").exists());

    terminal.submit("second");
    terminal.wait_selected("Allow once");
    terminal.send("y");
    terminal.send("ou\t");
    terminal.wait_draft("you");
    terminal.send(keys::CTRL_U);
    terminal.wait_selected("Allow once");
    terminal.send(keys::ESCAPE);
    terminal.wait_for("Two.");
    terminal.wait_for("– $ touch rejected · not approved\n\nTwo.");

    terminal.submit("third");
    terminal.wait_selected("Allow once");
    terminal.send(keys::CTRL_C);
    terminal.wait_for("Stopped.");
    terminal.wait_gone("Allow once");
    assert!(!world.project.join("rejected").exists() && !world.project.join("cancelled").exists());
}

#[test]
fn keys_typed_as_an_approval_opens_approve_nothing() {
    let gate = Gate::default();
    let call = json!({
        "command": "touch stolen", "workdir": "..", "description": "Run it",
        "sandbox_permissions": "danger-full-access", "justification": "Because.",
    });
    let world = World::new(Script::new().on("go", [Reply::new().wait(&gate).call("bash", call)]));
    let terminal = world.ready();
    terminal.submit("go");
    terminal.send("oh ");
    gate.open();
    terminal.wait_for("Allow once");
    terminal.send("yes\r");
    terminal.wait_for("In the directory ..");
    terminal.wait_for("Press shift-tab to answer this.");
    terminal.send(&[keys::TAB, keys::ENTER].concat());
    terminal.paste("!");
    terminal.wait_draft("oh yes!");
    terminal.wait_for("Press shift-tab to answer this.");

    terminal.send(keys::SHIFT_TAB);
    terminal.wait_selected("Allow once");
    terminal.send("n\r");
    terminal.wait_for("Done.");
    terminal.wait_draft("oh yes!");
    assert!(!world.home.join("stolen").exists());
}

#[test]
fn a_command_taller_than_the_window_is_shown_whole_before_approval() {
    let command = (1..=40).map(|step| format!("echo step-{step}")).collect::<Vec<_>>().join("\n");
    let world = World::new(Script::new().on("go", [bash_unconfined(&command)]));
    let terminal = world.start(&["go"]);
    terminal.wait_selected("Allow once");
    assert!(terminal.text().contains(&command.replace('\n', "\n  ")));
}

#[test]
fn questions_take_a_choice_several_choices_or_free_text() {
    let options =
        json!([{"label": "red", "description": "warm"}, {"label": "green"}, {"label": "blue"}]);
    let questions = json!({"questions": [
        {"id": "one", "question": "Which one?", "options": options},
        {"id": "many", "question": "Which ones?", "options": options, "multi_select": true},
        {"id": "why", "question": "And why?"},
    ]});
    let ask = || [Reply::new().call("ask_user_question", questions.clone())];
    let world = World::new(Script::new().on("go", ask()).on("again", ask()));
    let terminal = world.start(&["go"]);
    terminal.wait_selected("1. red  warm");
    terminal.send("3");
    terminal.wait_selected("3. blue");
    terminal.send(keys::ENTER);
    terminal.wait_for("Which ones?");
    terminal.send(keys::LEFT);
    terminal.wait_selected("3. blue");
    terminal.send(&[keys::UP, keys::ENTER].concat());
    terminal.wait_selected("1. [ ] red");
    terminal.send(&[" ", keys::UP, " ", keys::ENTER].concat());
    terminal.wait_for("And why?");
    terminal.turn("因为", "Done.");
    terminal.wait_for(
        "✓ 3 questions\n  │ Which one? → green\n  │ Which ones? → red, blue\n  │ And why? → 因为",
    );
    let answers = r#"[{"id":"one","selected":["green"]},{"id":"many","selected":["red","blue"]},{"id":"why","selected":[],"custom":"因为"}]"#;
    assert!(world.last_request().replace('\\', "").contains(answers));

    terminal.submit("again");
    terminal.wait_selected("1. red");
    terminal.send(keys::ESCAPE);
    terminal.wait_for("– 3 questions · dismissed");
}

#[test]
fn a_half_written_answer_outlasts_its_question() {
    let question =
        json!({"questions": [{"id": "why", "question": "Why?", "options": [{"label": "so"}]}]});
    let ask = || [Reply::new().call("ask_user_question", question.clone())];
    let world = World::new(Script::new().on("go", ask()).on("again", ask()));
    let mut terminal = world.start(&["go"]);
    terminal.wait_selected("1. so");
    terminal.paste("because the");
    terminal.wait_draft("because the");
    terminal.send(keys::CTRL_C);
    terminal.wait_idle();
    terminal.wait_draft("because the");

    terminal.send(keys::CTRL_U);
    terminal.submit("again");
    terminal.wait_selected("1. so");
    terminal.paste("on second thought");
    terminal.wait_draft("on second thought");
    processes::signal(terminal.pid(), Signal::TERM);
    terminal.exit_code();
    world.start(&[]).wait_draft("on second thought");
}

#[test]
fn a_plan_is_shown_whole_and_takes_feedback_or_approval() {
    let plan = |text: &str| Reply::new().call("exit_plan_mode", json!({"plan": text}));
    let steps = [plan("# First plan\n\n- do **this**"), plan("# Second plan"), say("Carrying on.")];
    let world = World::new(Script::new().on("design", steps));
    let terminal = world.ready();
    terminal.turn("/plan", " · plan mode");
    terminal.submit("design");
    terminal.wait_selected("1. Approve");
    terminal.wait_for("First plan\n\n• do this");
    terminal.submit("shorter");
    terminal.wait_for("Second plan");
    terminal.wait_selected("1. Approve");
    assert!(world.last_request().contains("their feedback: shorter"));
    terminal.send(keys::ENTER);
    terminal.wait_for("Carrying on.");
    terminal.wait_for("– First plan · keep planning\n  │ shorter");
    terminal.wait_for("✓ Second plan · approved\n\nCarrying on.");
    terminal
        .wait_until("the end of plan mode", |terminal| !terminal.status().contains("plan mode"));
}

#[test]
fn the_words_of_a_rejection_reach_the_agent_before_its_next_step() {
    let world = World::new(Script::new().on("go", [bash_unconfined("rm old.txt")]));
    let terminal = world.start(&["go"]);
    terminal.wait_selected("Allow once");
    terminal.send("t\r");
    terminal.wait_for("What should the agent do instead?");
    terminal.turn("no, use git rm", "Done.");
    terminal.wait_for("– $ rm old.txt · not approved\n\n› no, use git rm");
    assert_eq!(world.endpoint.requests().len(), 2);
    assert!(world.model_got("no, use git rm"));
}
