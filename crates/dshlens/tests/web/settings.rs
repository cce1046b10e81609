//! The settings page, and the page in Chinese.

use dshlens_scripted::Script;
use serde_json::json;

use crate::browser::{BADGE, Browser, PANEL, Page};
use crate::support::{bash, say};
use crate::ui::{Ui, key_error, profile, world};

fn set_number(page: &Page, name: &str, value: &str) {
    page.fill(&format!("role=spinbutton[name='{name}']"), value);
    page.press("Enter");
}

fn switch_off(page: &Page, name: &str) {
    page.click(&format!("role=switch[name='{name}'][checked=true]"));
    page.wait(&format!("role=switch[name='{name}'][checked=false]"));
}

#[test]
fn every_setting_applies_live() {
    let faults = "for m in a b c d e f; do python3 -c \"import no_$m\"; done";
    let script = Script::new().on("many", [bash(faults), say("Six failed.")]);
    let world = world(script.on("short", key_error("short")).on("unseen", key_error("unseen")));
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.turn("many", "Six failed.");
    let session = page.session();
    let snapshot = format!("{session}/snapshot");
    let before = ui.wait(&snapshot, "/counts/active", 6);
    let card =
        |index: usize| json!({"fingerprint": before["cards"][index]["fingerprint"]}).to_string();
    for (index, route) in ["resolve", "resolve", "ignore", "ignore"].into_iter().enumerate() {
        assert_eq!(ui.request("POST", &format!("{session}/{route}"), &card(index)).status, 200);
    }
    assert!(before["cards"][0]["explanation"].is_string());
    let sidecar = ui.sidecar();

    page.open_settings();
    page.wait(".dl-settings");
    page.assert_readable();
    page.screenshot("settings");
    assert_eq!(page.count(".dl-setting"), 7);
    assert!(!page.text(".dl-settings").contains("binary"));
    set_number(&page, "Active cards", "0");
    page.wait_text(".dl-settings", "Enter a whole number from 1 to 1000.");
    for (name, list) in [("Active", "active"), ("Resolved", "resolved"), ("Ignored", "ignored")] {
        set_number(&page, &format!("{name} cards"), "1");
        ui.wait("status", &format!("/settings/max{name}"), 1);
        assert_eq!(ui.get(&snapshot)["counts"][list], 2, "a lower cap has deleted cards");
    }
    set_number(&page, "Active cards", "5");
    ui.wait("status", "/settings/maxActive", 5);
    set_number(&page, "Context lines", "1");
    ui.wait("status", "/settings/maxContextLines", 1);
    switch_off(&page, "Explanations");
    ui.wait(&snapshot, "/cards/0/explanation", ());
    switch_off(&page, "Diagnosis");
    assert_eq!(ui.request("POST", &format!("{session}/diagnose"), &card(5)).status, 409);
    page.press("Escape");

    page.turn("short", "Failed on short.");
    page.click(BADGE);
    page.click(".dl-card:has-text('KeyError')");
    assert_eq!(page.text(".dl-context"), "KeyError: 'short'");
    assert_eq!(page.count("role=button[name='Diagnose']"), 0);
    page.click_button("Close");

    page.open_settings();
    switch_off(&page, "Error cards");
    page.press("Escape");
    page.turn("unseen", "Failed on unseen.");
    page.wait_text(BADGE, "Off");
    assert!(!ui.get(&snapshot).to_string().contains("unseen"));
    assert!(!world.last_request().contains("errors_run"));
    assert_eq!(ui.sidecar(), sidecar);
    let saved = std::fs::read_to_string(profile(&world).join("cordis.patch.yml")).unwrap();
    assert!(saved.contains("maxActive: 5"), "{saved}");
}

#[test]
fn the_page_speaks_chinese() {
    let world = world(Script::new().on("测试", key_error("键")));
    let (ui, browser) = (Ui::start(&world), Browser::with_locale(&world, "zh-CN"));
    let page = browser.open(&ui);
    page.turn("测试", "Failed on 键.");
    page.wait_text(BADGE, "1 个错误");
    page.click(BADGE);
    page.click(".dl-card");
    page.wait_text(PANEL, "未解决 1 已解决 0 已忽略 0");
    page.wait_text(PANEL, "刚刚 '键'");
    let explanation = page.text(".dl-explanation");
    assert!(explanation.contains('键'), "{explanation}");
    page.screenshot("chinese");
}
