//! Boards across restarts, in two processes at once, and without storage.

use std::fs;
use std::path::PathBuf;

use dshlens_scripted::Script;
use rustix::process::Signal;
use serde_json::json;

use crate::rig::{BoardKeys, ask_for_errors, complains_of, fails_with, last_tool_result};
use crate::support::{BINARY, World, bash, keys, processes, say};

fn world() -> World {
    let replies = |name| [bash(&fails_with(name)), say(format!("Ran {name}."))];
    let names = ["one", "two", "three"].into_iter();
    World::new(
        names.fold(Script::new(), |script, name| script.on(&format!("#{name}"), replies(name))),
    )
}

fn records(world: &World, session: &str) -> PathBuf {
    let domain = format!("dshlens_errors_{}", session.replace('-', "_"));
    world.dsh_home().join("storages").join(domain).join("cards")
}

#[test]
fn two_processes_at_once_share_one_board_and_find_it_after_a_restart() {
    let world = world();
    let (mut first, mut second) = (world.ready(), world.ready());
    first.turn("#one", "Ran one.");
    second.turn("#two", "Ran two.");
    first.wait_for("● Error TS2304: Cannot find name two.");
    second.wait_health("2 errors");
    second.quit();
    // The last change comes right before the exit.
    first.open_board("");
    first.send(&format!("ri{}", keys::ESCAPE));
    first.quit();

    let terminal = world.ready();
    terminal.turn("#two", "Ran two.");
    terminal.turn("#one", "● Error again TS2304: Cannot find name one.");
    terminal.submit("/new");
    terminal.wait_for("new session");
    terminal.open_board("");
    terminal.wait_for_words(
        "[1 active] 0 resolved 1 ignored ❯ TS2304: Cannot find name one. one.ts:3 ×2",
    );
    terminal.send("ca");
    terminal.wait_until("an empty store", |_| world.board()["cards"] == json!([]));
    terminal.send("u");
    terminal.wait_for_words("[1 active] 0 resolved 1 ignored");
}

#[test]
fn a_server_in_another_window_shows_in_the_status_line_and_the_agents_tool() {
    let world = World::new(Script::new().on("look", [ask_for_errors(), say("Looked.")]));
    let terminal = world.ready();
    world.write("serve.sh", &format!("{}; read _", complains_of("port")));
    let server =
        world.run(BINARY, ["errors", "run", "--", "sh", "serve.sh"].map(Into::into).into());
    terminal.wait_health("1 error");
    terminal.turn("look", "Looked.");
    assert!(
        last_tool_result(&world)
            .ends_with("from: sh serve.sh; run outside this session, by errors run")
    );
    terminal.open_board("");
    terminal.send(keys::ENTER);
    terminal.wait_for("Run by      errors run");
    drop(server);
}

#[test]
fn cards_of_the_first_release_are_imported_once_and_what_cannot_be_read_is_left_alone() {
    let world = world();
    let mut terminal = world.ready();
    terminal.turn("hello", "Done.");
    let session = terminal.quit();
    let folder = records(&world, &session);
    assert!(!folder.exists() && !world.state_folder().join("boards").exists());

    let record = include_str!("../../../errors/tests/records/card-v1.json");
    let card = &serde_json::from_str::<serde_json::Value>(record).unwrap()["card"];
    let store = |key: &str, record: &str| {
        let path = folder.join(format!("{key}.json"));
        fs::write(&path, json!({"version": 1, "record": record}).to_string()).unwrap();
        path
    };
    fs::create_dir_all(&folder).unwrap();
    let files = [
        store(card["fingerprint"].as_str().unwrap(), record),
        store("0000000000000001", r#"{"version":99}"#),
        store("0000000000000002", "{"),
    ];

    for _ in 0..2 {
        let terminal = world.start(&["--resume", &session, "--", "/errors"]);
        terminal.wait_for("Saved cards that are damaged or need a newer dshlens: 2.");
        terminal.wait_for(&format!("1 {}", card["status"].as_str().unwrap()));
        let imported = &world.board()["cards"][0];
        for field in ["status", "count", "diagnosis", "root_cause", "context", "first_seen"] {
            assert_eq!(imported[field], card[field], "{field}");
        }
    }
    assert!(files.iter().all(|path| path.exists()));
}

#[test]
fn without_storage_the_board_lives_in_memory_even_past_dshs_death() {
    let mut world = world();
    world.patch(&json!([{"id": "storage-domain", "disabled": true}]));
    let terminal = world.ready();
    terminal.turn("#one", "Ran one.");
    terminal.wait_health("1 error");
    processes::signal(terminal.dsh_pid(), Signal::KILL);
    terminal.wait_selected("Restart and resume");
    terminal.send("r");
    terminal.wait_for("the session resumed");
    terminal.turn("#two", "Ran two.");
    terminal.wait_health("2 errors");
    terminal.open_board("");
    terminal.wait_for("Cards last until exit: Harness's storageDomain service is absent.");
    assert_eq!(world.board()["cards"], json!([]));

    let outside = ["errors", "run", "--", "sh", "-c", &fails_with("three")];
    world.command(BINARY).args(outside).output().unwrap();
    terminal.wait_for("[3 active]");
}

#[test]
fn storage_that_fails_costs_only_the_saving() {
    let world = world();
    let terminal = world.ready();
    terminal.open_board("");
    terminal.back_out(1);
    fs::write(world.state_folder().join("boards"), "no folder").unwrap();
    terminal.turn("#one", "Ran one.");
    terminal.open_board("");
    terminal.wait_selected("TS2304: Cannot find name one.");
    terminal.wait_for("Cards are not being saved: the project's board cannot be");
}
