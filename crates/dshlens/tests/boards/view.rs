//! `/errors`.

use std::fs;

use dshlens_scripted::Script;
use serde_json::Value;

use crate::rig::{BoardKeys, fails_with};
use crate::support::{World, bash, keys, say};

fn broken_thrice() -> World {
    let commands = [fails_with("alpha"), fails_with("beta"), "python3 -B app.py".to_owned()];
    let steps = commands.iter().map(|command| bash(command)).chain([say("Ran them.")]);
    let world = World::new(Script::new().on("go", steps).on("Please fix", [say("On it.")]));
    let app = "try:\n    {}['\\x1b[2Jkey']\nexcept KeyError as cause:\n    \
               raise RuntimeError('no start, \\x1b[2Jpassword=' + 'hunter' * 2) from cause\n";
    world.write("app.py", app);
    world
}

#[test]
fn cards_are_listed_searched_filtered_and_moved_between_lists() {
    let world = broken_thrice();
    let terminal = world.start(&["go"]);
    terminal.wait_health("3 errors");
    terminal.wait_idle();
    terminal.open_board("");
    terminal.wait_for_words(
        "Errors [3 active] 0 resolved 0 ignored \
         ❯ TS2304: Cannot find name alpha. alpha.ts:3 ×1 \
         TS2304: Cannot find name beta. beta.ts:3 ×1 KeyError:",
    );
    terminal.send("/BETA name");
    terminal.wait_selected("TS2304: Cannot find name beta.");
    terminal.wait_for("[1 active]");
    terminal.send("z");
    terminal.wait_for("Nothing matches.");
    terminal.send(&format!("{}ff", keys::ESCAPE));
    terminal.wait_for("only language python\n❯ KeyError");
    terminal.send(keys::ENTER);
    terminal.wait_for("Location    app.py:2\nWrapped in  RuntimeError: no start, password=");
    assert!(!terminal.screen().contains("hunterhunter") && !terminal.raw().contains("\x1b[2J"));

    terminal.send(&format!("r{0}{0}", keys::ESCAPE));
    terminal.wait_for_words("[2 active] 1 resolved 0 ignored");
    terminal.send("i");
    terminal.wait_for_words("[1 active] 1 resolved 1 ignored");
    terminal.wait_health("1 error");
    terminal.back_out(1);
    terminal.turn("go", "● Error again KeyError");
    terminal.open_board("");
    terminal.wait_for_words("[2 active] 0 resolved 1 ignored");
    terminal.send(&keys::TAB.repeat(2));
    terminal.wait_for_words("[1 ignored] ❯ TS2304: Cannot find name alpha. alpha.ts:3 ×2");
    terminal.send(&format!("i{}r", keys::TAB));
    terminal.wait_for_words("[2 active] 1 resolved 0 ignored");
    terminal.send("cr");
    terminal.wait_for_words("[2 active] 0 resolved 0 ignored");
    terminal.send("ca");
    terminal.wait_for("Health is unknown");
    assert!(!terminal.status().contains("error"));
}

#[test]
fn a_board_is_exported_and_a_card_goes_into_the_composer() {
    let world = broken_thrice();
    world.write("errors.md", "mine");
    let terminal = world.start(&["go"]);
    terminal.wait_health("3 errors");
    terminal.wait_idle();
    terminal.open_board("");
    terminal.send("em");
    terminal.wait_draft("errors-2.md");
    terminal.send(keys::CTRL_U);
    terminal.submit("errors.md");
    terminal.wait_draft("errors.md");
    terminal.send(keys::CTRL_U);
    terminal.submit("report.md");
    terminal.wait_for("Exported to ~/project/report.md");
    terminal.send("ej");
    terminal.wait_draft("errors.json");
    terminal.send(keys::ENTER);
    terminal.wait_for("Exported to ~/project/errors.json");

    let read = |name: &str| fs::read_to_string(world.project.join(name)).unwrap();
    assert_eq!(read("errors.md"), "mine");
    assert!(read("report.md").starts_with("# Errors\n\n3 active\n\n## `TS2304: Cannot find"));
    let json: Value = serde_json::from_str(&read("errors.json")).unwrap();
    assert_eq!((&json["schema"], &json["health"]), (&1.into(), &"broken".into()));
    assert_eq!(json["cards"][1]["location"]["file"], "beta.ts");
    assert!(!(read("report.md") + &read("errors.json")).contains("hunterhunter"));

    terminal.send(&format!("{}p", keys::DOWN));
    terminal.wait_gone("[3 active]");
    terminal.turn("Please fix", "On it.");
    let request = world.endpoint.requests().pop().unwrap();
    let prompt = request.user_texts().into_iter().find(|text| text.contains("Please fix")).unwrap();
    assert!(prompt.starts_with("## `TS2304: Cannot find name beta.`"), "{prompt}");
}

#[test]
fn a_card_says_what_its_caps_dropped() {
    let world = World::new(Script::new().on("go", [bash("sh app"), say("Ran it.")]));
    let wrappers = "Caused by: java.lang.IllegalStateException: wrapped\n\tat a.B.c(B.java:2)\n";
    let trace = format!(
        "java.lang.Error: top\n\tat a.B.c(B.java:1)\n{}Caused by: java.io.IOException: root\n{}",
        wrappers.repeat(18),
        "detail\n".repeat(9),
    );
    world.write("app", &format!("echo '{trace}\tat a.B.c(B.java:3)'; exit 1"));
    let terminal = world.start(&["go"]);
    terminal.wait_health("1 error");
    terminal.wait_idle();
    terminal.open_board("");
    terminal.wait_selected("java.io.IOException: root");
    terminal.send(keys::ENTER);
    terminal.wait_for("detail\nLeft out message lines: 2; wrappers: 3.");
}
