//! DSH 0.1 shares its home with ours, and must behave as it did before.

use std::fs;
use std::process::Command;

use dshlens_scripted::Script;
use serde_json::json;

use crate::browser::{BADGE, Browser};
use crate::install::{tree, web};
use crate::support::{World, tools};
use crate::ui::{Ui, key_error, profile, world};

const SETTINGS: &str =
    "agent-default-model:\n  provider: deepseek-official\n  model: deepseek-v4-pro\n";

/// Its wheel cannot load one row of its own.
fn old_dsh_web(world: &World) -> Command {
    let patch = world.home.join("old.patch.json");
    fs::write(&patch, json!([{"id": "session-title-llm", "disabled": true}]).to_string()).unwrap();
    let mut command = world.command(tools().join("bin/dsh-0.1"));
    command.args(["--profile", "web", "--patch"]).arg(patch).args(["--no-open", "--port", "0"]);
    command
}

#[test]
fn its_settings_and_its_web_profile_stay_as_they_are_and_ours_gets_a_copy() {
    let world = world(Script::new().on("go", key_error("pear")));
    world.write("../.dsh/settings.yaml", SETTINGS);
    drop(Ui::spawn(&world, &mut old_dsh_web(&world)));
    let before = tree(&profile(&world));

    let ui = Ui::start(&world);
    let browser = Browser::new(&world);
    let page = browser.open(&ui);
    page.turn("go", "Failed on pear.");
    page.wait_text(BADGE, "1 error");
    assert_eq!(world.endpoint.requests().last().unwrap().model(), "deepseek-v4-pro");
    assert_eq!(ui.get("status")["services"]["settings"], true);
    drop((browser, ui));

    for has_uninstalled in [false, true] {
        if has_uninstalled {
            assert_eq!(web(&world, &["--uninstall"]).0, Some(0));
        }
        assert_eq!(fs::read_to_string(world.dsh_home().join("settings.yaml")).unwrap(), SETTINGS);
        assert!(!world.dsh_home().join("settings.yaml.imported").exists());
        assert_eq!(tree(&profile(&world)), before);
    }
}

#[test]
fn in_its_web_profile_the_plugin_only_says_that_it_does_nothing() {
    let world = world(Script::new());
    let browser = Browser::new(&world);
    // The wheel's own page does not load, so it can only be compared.
    let page_of = |ui: &Ui| {
        let page = browser.open_bare(ui);
        page.wait_text("body", "HARNESS");
        page.wait("text=/Failed to load|Settings/");
        page.text("body")
    };
    let without_plugin = page_of(&Ui::spawn(&world, &mut old_dsh_web(&world)));
    drop(Ui::start(&world));
    let mut ui = Ui::spawn(&world, &mut old_dsh_web(&world));
    assert!(ui.said().contains("needs DSH 0.2, and does nothing in this one"), "{}", ui.said());
    assert_eq!(page_of(&ui), without_plugin);
    assert!(ui.is_running(), "{}", ui.said());
}

#[test]
fn uninstalling_puts_back_the_settings_that_the_first_release_had_renamed() {
    let world = world(Script::new());
    let [settings, imported] =
        ["settings.yaml", "settings.yaml.imported"].map(|name| world.dsh_home().join(name));
    fs::write(&imported, "renamed by the user's own DSH").unwrap();
    drop(Ui::start(&world));
    web(&world, &["--uninstall"]);
    assert!(!settings.exists());

    drop(Ui::start(&world));
    fs::write(&settings, SETTINGS).unwrap();
    fs::rename(&settings, &imported).unwrap();
    assert!(web(&world, &["--uninstall"]).1.contains("settings.yaml is back"));
    assert_eq!(fs::read_to_string(settings).unwrap(), SETTINGS);
}
