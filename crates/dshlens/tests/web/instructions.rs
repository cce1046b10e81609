//! The comparison of instructions, as a tab and as the tool's view.

use dshlens_scripted::{Reply, Script};
use serde_json::json;

use crate::browser::{BADGE, Browser, PANEL, Page};
use crate::support::say;
use crate::ui::{Ui, world};

const TOOL_VIEW: &str = ".dl-tool";

/// A finished turn folds its calls away.
fn unfold(page: &Page) {
    page.wait("text=Claude Code misses AGENTS.md.");
    page.click("role=button[name=/^(Completed|Worked|Took)/]");
    page.click("role=button[name=/^Called/]");
    page.wait(TOOL_VIEW);
}

#[test]
fn the_tab_shows_the_present_and_the_tools_view_what_was_stored() {
    let compare =
        [Reply::new().call("instructions", json!({})), say("Claude Code misses AGENTS.md.")];
    let world = world(Script::new().on("Compare", compare));
    world.write("AGENTS.md", "Prices are whole cents.\n");
    world.write("CLAUDE.local.md", "Keep answers short.\n");
    world.write(".claude/rules/<img src=x>.md", "---\npaths: src/**\n---\nScoped.\n");
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.click(BADGE);
    page.click_tab("Instructions");
    page.wait_text(PANEL, "DSH unavailable Codex predicted");

    page.prompt("Compare what the agents are told.");
    let rows = "AGENTS.md 1 1 absent CLAUDE.local.md 2 absent 1";
    for part in ["DSH observed", rows, "<img src=x>.md absent absent deferred", "agents-md-off"] {
        page.wait_text(PANEL, part);
    }
    assert!(page.text(".dl-state").starts_with("As of "), "the files may have changed since");
    page.assert_readable();
    page.screenshot("instructions");
    page.click_button("Close");
    unfold(&page);
    let stored = page.text(TOOL_VIEW);
    assert!(stored.contains(rows) && stored.contains("agents-md-off"), "{stored}");
    assert_eq!(page.count(".dl img"), 0);
    page.screenshot("tool");

    // After a restart the session is no longer live, and its record comes from the log.
    let session = page.session();
    std::fs::remove_file(world.project.join("CLAUDE.local.md")).unwrap();
    let port = ui.host.rsplit_once(':').unwrap().1.to_owned();
    page.call("goto", json!(["about:blank"]));
    drop(ui);
    let ui = Ui::on_port(&world, &port);
    ui.wait(&format!("{session}/instructions"), "/agents/0/evidence", "observed");
    page.call("goto", json!([ui.url]));
    unfold(&page);
    assert_eq!(page.text(TOOL_VIEW), stored);
    page.click(BADGE);
    page.click_tab("Instructions");
    page.wait_text(PANEL, "CLAUDE.local.md 2 changed absent absent");
}
