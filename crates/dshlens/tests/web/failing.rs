//! Whatever is missing or dies costs one feature, and never DSH.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use dshlens_scripted::{Reply, Script};
use rustix::process::Signal;
use serde_json::json;

use crate::browser::{BADGE, Browser, PANEL, Page};
use crate::support::{BINARY, World, processes, say};
use crate::ui::{Ui, key_error, profile, world};

const SERVICES: [&str; 4] = ["settings", "storage", "terminal", "llm"];

fn scripted() -> World {
    let in_terminal = Reply::new().call("errors_run", json!({"command": "echo in-a-terminal"}));
    let script = Script::new().on("first", key_error("first")).on("second", key_error("second"));
    world(script.on("terminal", [in_terminal, say("Tried a terminal.")]))
}

/// DSH's own page needs these services, so only the plugin is kept from seeing one.
fn hiding(service: &str) -> World {
    let mut world = scripted();
    world.patch(&json!([{"id": "dshlens", "isolate": {service: true}}]));
    world
}

/// Checks that only `absent` is missing and that cards still come, then opens one.
fn with_a_card(world: &World, absent: &str, then: impl FnOnce(&Ui, &Page)) {
    let (ui, browser) = (Ui::start(world), Browser::new(world));
    let page = browser.open(&ui);
    let status = ui.wait("status", "/sidecar/state", "running");
    for service in SERVICES {
        assert_eq!(status["services"][service], service != absent, "{status}");
    }
    page.turn("first", "Failed on first.");
    page.wait_text(BADGE, "1 error");
    page.click(BADGE);
    page.click(".dl-card");
    then(&ui, &page);
}

#[test]
fn without_settings_the_page_is_read_only_and_the_config_rules() {
    let mut world = hiding("settings");
    world.patch(&json!([{"id": "dshlens", "config": {"maxActive": 7, "diagnosis": false, "maxIgnored": "lots"}}]));
    with_a_card(&world, "settings", |_, page| {
        assert_eq!(page.count("role=button[name='Diagnose']"), 0);
        page.open_settings();
        page.wait_text(".dl-settings", "these values come from the Cordis config");
        page.wait_text(".dl-settings", "maxIgnored takes a whole number from 1 to 1000, not");
        assert_eq!(page.call("inputValue", json!(["role=spinbutton[name='Active cards']"])), "7");
        assert_eq!(page.count(".dl-setting :is(input, button):enabled"), 0);
    });
}

#[test]
fn without_storage_cards_last_until_the_end() {
    with_a_card(&hiding("storageDomain"), "storage", |_, page| {
        page.wait_text(PANEL, "Harness's Storage service is absent");
        page.click_button("Resolve");
        page.wait_text(PANEL, "Active 0 Resolved 1");
    });
}

#[test]
fn without_the_llm_a_diagnosis_fails_and_its_card_stays() {
    with_a_card(&hiding("llm"), "llm", |_, page| {
        page.click_button("Diagnose");
        page.wait_text(
            ".dl-card",
            "No diagnosis: this needs Harness's llm service, which is absent.",
        );
        page.wait_text(PANEL, "Active 1");
    });
}

#[test]
fn without_terminals_only_errors_run_is_refused() {
    let mut world = scripted();
    let source = "import { registerHooks } from 'node:module';
        registerHooks({ resolve(name, context, next) {
          if (name === '@deepseek-ai/dsh-terminal-bash') throw new Error('not installed');
          return next(name, context);
        } });
        export function apply() {}";
    world.add_plugin("no-terminals", source);
    with_a_card(&world, "terminal", |_, page| {
        page.click_button("Close");
        page.turn("terminal", "Tried a terminal.");
        assert!(world.last_request().contains("needs Harness's Terminal service, which is absent"));
    });
}

#[test]
fn a_sidecar_that_is_killed_missing_or_mismatched_is_reported_and_restarted() {
    let mut world = scripted();
    let binary = world.home.join("chosen");
    let replace = |script: &str| {
        let staged = binary.with_extension("new");
        fs::write(&staged, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&staged, fs::Permissions::from_mode(0o755)).unwrap();
        fs::rename(staged, &binary).unwrap();
    };
    let real = format!("exec {} serve", shell_words::quote(BINARY));
    replace(&real);
    world.patch(&json!([{"id": "dshlens", "config": {"binary": binary}}]));
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.turn("first", "Failed on first.");
    page.wait_text(BADGE, "1 error");
    let session = page.session();
    let mut events = ui.request("GET", &format!("{session}/events"), "");
    events.event();

    fs::remove_file(&binary).unwrap();
    processes::signal(ui.sidecar(), Signal::KILL);
    page.wait_text(BADGE, "Offline");
    page.turn("terminal", "Tried a terminal.");
    assert!(world.last_request().contains("dshlens is not running"));
    page.click(BADGE);
    page.wait_text(PANEL, "names no program");
    page.screenshot("down");
    assert_eq!(ui.request("GET", &format!("{session}/snapshot"), "").status, 503);

    replace(&real);
    page.wait_text(PANEL, "Live");
    assert_eq!(events.event().1["counts"]["active"], 1);
    page.click_button("Close");
    page.turn("second", "Failed on second.");
    page.wait_text(BADGE, "2 errors");
    assert!(ui.get("status")["sidecar"]["restarts"].as_u64().unwrap() >= 2);
    drop(ui);

    // The plugin of another release, which a plain `dsh web` does not update.
    let bundle = profile(&world).join("node_modules/dshlens-plugin/dist/host.mjs");
    let release = |version: &str| format!("RELEASE = \"{version}\"");
    let code = fs::read_to_string(&bundle).unwrap();
    fs::write(bundle, code.replace(&release(env!("CARGO_PKG_VERSION")), &release("0.0.1")))
        .unwrap();
    let status = Ui::plain(&world).wait("status", "/sidecar/state", "down");
    let reason = status["sidecar"]["reason"].as_str().unwrap();
    assert!(reason.contains("but its plugin is 0.0.1; run `dshlens web`"), "{reason}");
}
