//! MCP servers, plugins and signing in, through Harness's own seams.

use dshlens_scripted::Script;

use crate::support::{BINARY, World, keys, say};

/// Stands in for the provider's token service on loopback. No account is used.
const TOKEN_SERVICE: &str = r#"
import { createServer } from "node:http";
export async function apply(ctx) {
  const claims = { "https://api.openai.com/auth": { chatgpt_account_id: "stand-in" } };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64")}.x`;
  const server = createServer((_, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ access_token: token, refresh_token: "r", expires_in: 3600 }));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  const usual = globalThis.fetch;
  const standIn = `http://127.0.0.1:${server.address().port}`;
  globalThis.fetch = (url, init) => usual(String(url).startsWith("https://auth.") ? standIn : url, init);
}
"#;

#[test]
fn mcp_servers_are_added_kept_explained_and_removed() {
    let world = World::new(Script::new().otherwise(say("Done.")));
    let mut terminal = world.ready();
    terminal.submit(&format!("/mcp add lens {BINARY} mcp"));
    terminal.wait_for("✓ lens · 4 tools");
    terminal.submit("/mcp add broken no-such-program");
    terminal.wait_for("✗ broken is down: the command no-such-program was not found");
    terminal.turn("go", "Done.");
    assert!(world.last_request().contains("mcp__lens__"));
    terminal.quit();

    let terminal = world.ready();
    terminal.wait_for("The MCP server broken is down");
    terminal.submit("/mcp remove lens");
    terminal.wait_for("Removed lens.");
    terminal.turn("go", "Done.");
    assert!(!world.last_request().contains("mcp__lens__"));
}

#[test]
fn a_plugin_that_is_switched_on_is_there_at_the_next_start() {
    let world = World::new(Script::new().otherwise(say("Done.")));
    let mut terminal = world.ready();
    terminal.submit("/plugins");
    terminal.wait_for("Switch a plugin on or off");
    terminal.submit("ralph");
    terminal.wait_for("is on from the next start");
    terminal.submit("/exit");
    assert_eq!(terminal.exit_code(), Some(0));
    world.ready().turn("go", "Done.");
    assert!(world.last_request().contains("\"ralph\""));
}

#[test]
fn a_provider_with_only_an_account_is_signed_in_to() {
    let mut world = World::new(Script::new());
    world.add_plugin("token-service", TOKEN_SERVICE);
    let terminal = world.ready();
    terminal.submit("/connect");
    terminal.wait_for("Add a provider that Harness knows");
    terminal.submit("knows");
    terminal.wait_for("Add a provider\n");
    terminal.submit("codex");
    terminal.wait_selected("Browser login");
    terminal.send(keys::ENTER);
    terminal.wait_for("https://auth.openai.com/oauth/authorize");
    terminal.wait_for_words("paste the authorization code");
    terminal.wait_until("the field to take keys", |it| it.screen().contains("esc "));
    terminal.submit("a-code");
    terminal.wait_for("Signed in to openai-codex");
    assert!(!terminal.text().contains("Paste the key"));
    terminal.submit("/model");
    terminal.wait_for("Switch the model");
    terminal.send("codex");
    terminal.wait_for("gpt-");
}

#[test]
fn a_dot_env_and_a_row_that_fails_are_each_named() {
    let mut world = World::new(Script::new());
    world.write(".env", "PORT=1\nENV=development\n");
    let mut terminal = world.start(&[]);
    terminal.wait_for_words(".env:2 sets ENV, and DSH does not start");
    assert_eq!(terminal.exit_code(), Some(2));

    world.write(".env", "");
    world.add_plugin("needy", "export const inject = ['absent']; export function apply() {}");
    world.start(&[]).wait_for_words("1 entry did not activate");
}
