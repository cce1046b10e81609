//! `/settings`, and each key's effect.

use std::fs;

use dshlens_scripted::Script;
use serde_json::json;

use crate::rig::{BoardKeys, complains_of, fails_with};
use crate::support::{Terminal, World, bash, keys, say};

fn set(terminal: &Terminal, key: &str, value: &str) {
    terminal.submit(&format!("/settings {key} {value}"));
    terminal.wait_for(&format!("{key} is now {value}."));
}

fn offers_the_tool(world: &World) -> bool {
    let request = world.endpoint.requests().into_iter().rfind(|it| it.offers_tools()).unwrap();
    request.body["tools"].as_array().unwrap().iter().any(|tool| tool["name"] == "errors")
}

#[test]
fn every_setting_applies_at_once_and_is_kept() {
    let three = ["a", "b", "c"].map(complains_of).join("; ");
    let script = Script::new()
        .on("#three", [bash(&three), say("Three.")])
        .on("#import", [bash("python3 -c 'import nowhere'"), say("Imported.")])
        .on("#unseen", [bash(&fails_with("unseen")), say("Unseen.")]);
    let world = World::new(script);
    let mut terminal = world.ready();
    terminal.turn("#three", "Three.");
    terminal.wait_health("3 errors");
    assert!(offers_the_tool(&world));
    set(&terminal, "maxActive", "2");
    set(&terminal, "maxResolved", "0");
    set(&terminal, "maxIgnored", "1");
    terminal.open_board("");
    terminal.wait_for("[3 active]");
    terminal.send("iii");
    terminal.wait_for_words("[0 active] 0 resolved 1 ignored");
    terminal.wait_for("Cards dropped because a list was full: 2.");
    terminal.back_out(1);

    set(&terminal, "maxContextLines", "1");
    terminal.turn("#import", "● Error ModuleNotFoundError");
    let is_explained = || {
        terminal.open_board("");
        terminal.send(keys::ENTER);
        terminal.wait_for("2 lines left out");
        !terminal.screen().contains("\nModuleNotFoundError: No module named 'nowhere'\n\n")
    };
    assert!(is_explained(), "an explanation follows the title");
    terminal.back_out(2);
    set(&terminal, "explanations", "off");
    set(&terminal, "diagnosis", "off");
    assert!(!is_explained());
    terminal.send("d");
    terminal.wait_for("Cannot diagnose: the `diagnosis` setting is off.");
    terminal.send("r");
    terminal.wait_for_words("[0 active] 0 resolved 1 ignored");
    terminal.back_out(1);

    for (line, complaint) in [
        ("maxActive 0", "maxActive takes a whole number from 1 to 1000, not 0"),
        ("enabled maybe", "enabled takes true or false, not \"maybe\""),
        ("binary /bin/sh", "binary is set only in a profile's cordis.patch.yml"),
        ("redaction off", "There is no setting redaction."),
    ] {
        terminal.submit(&format!("/settings {line}"));
        terminal.wait_for_words(complaint);
    }
    terminal.submit("/settings");
    terminal.wait_selected("enabled");
    terminal.send(keys::ENTER);
    terminal.wait_for_words("❯ enabled off");
    terminal.back_out(1);
    terminal.turn("#unseen", "Unseen.");
    assert!(!offers_the_tool(&world));
    terminal.open_board("");
    terminal.wait_for("Commands are not being read: the `enabled` setting is off.");
    terminal.wait_for("[0 active]");
    terminal.back_out(1);
    terminal.quit();

    let terminal = world.start(&["/settings maxActive"]);
    terminal.wait_for_words("❯ maxActive 2");
    terminal.send(keys::ENTER);
    terminal.submit("7");
    terminal.wait_for_words("❯ maxActive 7");
    terminal.send("d");
    terminal.wait_for_words("❯ maxActive 100");
    terminal.back_out(1);
    set(&terminal, "enabled", "on");
    terminal.turn("#unseen", "● Error TS2304: Cannot find name unseen.");
    assert!(offers_the_tool(&world));
}

#[test]
fn without_the_settings_service_the_config_rules_and_a_mistake_in_it_is_named() {
    let both = ["a", "b"].map(complains_of).join("; ");
    let mut world = World::new(Script::new().on("go", [bash(&both), say("Ran.")]));
    world.patch(&json!([{"id": "settings", "disabled": true}]));
    let profile = world.dsh_home().join("profiles/dshlens");
    fs::create_dir_all(&profile).unwrap();
    let config = "- id: dshlens\n  config:\n    maxActive: 1\n    maxIgnored: lots\n";
    fs::write(profile.join("cordis.patch.yml"), config).unwrap();
    let terminal = world.ready();
    terminal
        .wait_for_words("maxIgnored takes a whole number from 1 to 1000, not \"lots\". Using 100.");
    terminal.turn("go", "Ran.");
    terminal.open_board("");
    terminal.wait_for("Cards dropped because a list was full: 1.");
    terminal.back_out(1);
    terminal.submit("/settings");
    terminal.wait_for("Harness's settings service is absent");
    terminal.send(keys::ENTER);
    terminal.wait_for_words("Cannot change the setting: this needs Harness's settings service");
}
