//! SIGKILL at 30 seeded points. Each test is one session, so every point also meets whatever the
//! earlier ones left. `DSHLENS_KILL_SEED` gives other points.

use std::fs;
use std::process::Stdio;

use dshlens_harness::log::Store;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::story::{Moment, Story, Victim, check, points, work};
use crate::support::{BINARY, Terminal, World, eventually, keys, processes};
use crate::ui::{self, Ui};

#[test]
fn the_terminal_resumes_whole_after_each_kill() {
    let points = points(&[Victim::Dshlens, Victim::Dsh]);
    let story = Story::new(&points, World::new);
    let world = &story.world;
    let mut terminal = world.ready();
    terminal.turn(&work(0), "Worked 0.");
    terminal.turn(&check(0), "Checked 0.");
    let session = Store::in_home(&world.dsh_home()).sessions_in(&world.project).remove(0).header.id;
    let resume = || world.start(&["--resume", &session.0]);

    for point in points {
        if point.moment == Moment::Boot {
            terminal.quit();
            terminal = resume();
        }
        let saved = story.saved_cards();
        story.kill(story.pid_of(point.victim), point, || match point.moment {
            Moment::Boot => {}
            Moment::Exit => terminal.submit("/exit"),
            _ => terminal.submit(&work(point.turn)),
        });
        let saved = &saved | &story.saved_cards();
        story.assert_only_these_stay(&[terminal.pid()]);
        if !accept_restart(&story, &terminal) {
            story.assert_only_these_stay(&[]);
            terminal = resume();
        }

        assert_history_is_whole(world, &terminal, point.turn);
        terminal.turn(&check(point.turn), &format!("Checked {}.", point.turn));
        story.assert_resumed(point.turn);
        terminal.wait_until("every saved card", |terminal| {
            terminal.status().contains(&format!(" {} errors", story.saved_cards().len()))
        });
        assert!(!saved.is_empty() && saved.is_subset(&story.saved_cards()));
    }
    assert_eq!(terminal.quit(), session.0);
    story.assert_only_these_stay(&[]);
}

/// Cards were once saved through DSH, a quarter of a second apart, and its death lost the rest.
#[test]
fn dshs_death_right_after_a_turn_loses_none_of_its_cards() {
    let story = Story::new(&[], World::new);
    let mut terminal = story.world.ready();
    let dsh = story.pid_of(Victim::Dsh);
    terminal.submit(&work(0));
    terminal.wait_for("· exit 2");
    processes::signal(dsh, Signal::KILL);
    processes::signal(terminal.pid(), Signal::TERM);
    terminal.exit_code();
    assert_eq!(story.saved_cards().len(), 5);
}

#[test]
fn ctrl_c_on_a_plain_dsh_web_loses_no_card() {
    let story = Story::new(&[], ui::world);
    drop(Ui::start(&story.world));
    let mut ui = Ui::plain(&story.world);
    ui.wait("status", "/sidecar/state", "running");
    let created = call_dsh(&ui, "session/create", json!({"cwd": story.world.project}));
    prompt(&ui, created["sessionId"].as_str().unwrap(), &work(0));
    assert!(eventually(|| story.world.endpoint.requests().len() == 2));
    ui.stop(Signal::INT);
    story.assert_only_these_stay(&[]);
    assert_eq!(story.saved_cards().len(), 5);
}

/// Returns false if dshlens ends instead of offering one.
fn accept_restart(story: &Story, terminal: &Terminal) -> bool {
    let is_running = || story.processes().iter().any(|(pid, _)| *pid == terminal.pid());
    let shows = |text| terminal.screen().contains(text);
    let is_offered = || shows("❯ Restart and resume") || shows("Press shift-tab");
    assert!(eventually(|| !is_running() || is_offered()), "{}", terminal.screen());
    if !is_running() {
        return false;
    }
    // A prompt that came back to the composer keeps the keys there.
    if shows("Press shift-tab") {
        terminal.send(keys::SHIFT_TAB);
    }
    terminal.wait_selected("Restart and resume");
    terminal.send("r");
    terminal.wait_gone("Restart and resume");
    true
}

fn assert_history_is_whole(world: &World, terminal: &Terminal, turn: usize) {
    let history =
        fs::read_to_string(world.home.join(".local/state/dshlens/history.jsonl")).unwrap();
    let text = |line| serde_json::from_str::<Value>(line).unwrap()["text"].take();
    let prompts: Vec<Value> = history.lines().map(text).collect();
    assert!((0..turn).all(|earlier| prompts.contains(&check(earlier).into())), "{history}");
    terminal.wait_until("the composer", |terminal| terminal.cursor().is_some());
    terminal.send(&format!("{}{}", keys::CTRL_U, keys::UP));
    terminal.wait_draft(prompts.last().unwrap().as_str().unwrap());
    terminal.send(keys::CTRL_U);
}

#[test]
fn the_web_ui_resumes_whole_after_each_kill() {
    let points = points(&[Victim::Dshlens, Victim::Dsh, Victim::Sidecar]);
    let story = Story::new(&points, ui::world);
    let world = &story.world;
    let mut ui = Ui::start(world);
    let created = call_dsh(&ui, "session/create", json!({"cwd": world.project}));
    let session = created["sessionId"].as_str().unwrap();
    let prompt = |ui: &Ui, text: String| prompt(ui, session, &text);
    ui.wait("status", "/sidecar/state", "running");
    prompt(&ui, work(0));
    prompt(&ui, check(0));
    story.assert_resumed(0);

    for point in points {
        let saved = story.saved_cards();
        if point.moment == Moment::Boot {
            ui.stop(Signal::TERM);
            let arguments = world.arguments(&["--no-open", "--port", "0"]);
            let mut command = world.command(BINARY);
            command.arg("web").args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
            let mut booting = command.spawn().unwrap();
            story.kill(story.pid_of(point.victim), point, || ());
            if point.victim == Victim::Sidecar {
                story.pid_of(Victim::Sidecar);
                processes::signal(booting.id(), Signal::TERM);
            }
            story.assert_only_these_stay(&[]);
            booting.wait().unwrap();
        } else {
            story.kill(story.pid_of(point.victim), point, || match point.moment {
                Moment::Exit => processes::signal(ui.pid(), Signal::TERM),
                _ => prompt(&ui, work(point.turn)),
            });
        }
        let saved = &saved | &story.saved_cards();
        if point.victim != Victim::Sidecar || matches!(point.moment, Moment::Boot | Moment::Exit) {
            story.assert_only_these_stay(&[]);
            ui = Ui::start(world);
        }
        story.pid_of(Victim::Sidecar);
        ui.wait("status", "/sidecar/state", "running");

        prompt(&ui, check(point.turn));
        story.assert_resumed(point.turn);
        let mut board = Value::Null;
        let shows_every_card = eventually(|| {
            board = ui.get(&format!("{session}/snapshot"));
            board["counts"]["active"] == story.saved_cards().len() && board["unreadable"] == 0
        });
        assert!(shows_every_card, "{board}");
        assert!(!saved.is_empty() && saved.is_subset(&story.saved_cards()));
    }
    ui.stop(Signal::TERM);
    story.assert_only_these_stay(&[]);
}

fn prompt(ui: &Ui, session: &str, text: &str) {
    let content = json!([{"type": "text", "text": text}]);
    let request =
        json!({"requestId": text, "sessionId": session, "mode": "queue", "content": content});
    call_dsh(ui, "session/prompt", request);
}

/// Makes the call that DSH's own page would.
fn call_dsh(ui: &Ui, method: &str, request: Value) -> Value {
    let payload = json!({"args": {"request": request}});
    let call =
        json!({"type": "client-request", "rpcId": "1", "method": method, "payload": payload});
    let headers =
        [("Host", ui.host.as_str()), ("Cookie", &ui.cookie), ("Content-Type", "application/json")];
    let mut reply = ui.send("POST", &format!("/api/{method}"), &headers, &call.to_string()).json();
    assert_eq!(reply["result"]["ok"], true, "{reply}");
    reply["result"]["value"].take()
}
