//! `/mcp`: lists, adds and removes MCP servers.

use dshlens_harness::mcp::{self, Saved};
use dshlens_harness::protocol::{ListMcpServers, McpServer, StartMcpServer, StopMcpServer};
use dshlens_term::{Line, Role};

use crate::context::Context;
use crate::format;
use crate::views::heading;

const USAGE: &str = "/mcp add NAME COMMAND… · /mcp add NAME URL · /mcp remove NAME";

pub(super) fn run(cx: &mut Context, argument: &str) {
    let Ok(mut words) = shell_words::split(argument) else {
        return cx.error("A quote is not closed.");
    };
    if words.get(2).is_some_and(|word| word == "--") {
        words.remove(2);
    }
    let saved = Saved::read(&cx.options.launch.profile_folder());
    match (words.as_slice(), saved) {
        ([], _) => list(cx),
        (_, Err(error)) => cx.error(&error.to_string()),
        ([verb, name, target @ ..], Ok(saved)) if verb == "add" => add(cx, saved, name, target),
        ([verb, name], Ok(saved)) if verb == "remove" => remove(cx, saved, name),
        _ => cx.warn(USAGE),
    }
}

fn list(cx: &mut Context) {
    cx.call("list the MCP servers", &ListMcpServers {}, |cx, servers| {
        let width = cx.size.text_width();
        let rows = servers.iter().map(row).chain([Line::muted(USAGE)]);
        let title = heading(if servers.is_empty() { "No MCP servers" } else { "MCP servers" });
        cx.print(
            [title].into_iter().chain(rows.flat_map(|row| row.wrapped(width, &Line::plain("  ")))),
        );
    });
}

fn row(server: &McpServer) -> Line {
    match &server.failure {
        Some(cause) => Line::styled("✗ ", Role::Error)
            .and(&server.name, Role::Plain)
            .and(format!(" is down: {}", in_words(cause)), Role::Error),
        None => {
            let tools = format!(
                " · {} {}",
                format::count(server.tools.len(), "tool"),
                server.tools.join(", ")
            );
            Line::styled("✓ ", Role::Success).and(&server.name, Role::Plain).and(tools, Role::Muted)
        }
    }
}

fn in_words(cause: &str) -> String {
    match cause.strip_prefix("spawn ").and_then(|rest| rest.strip_suffix(" ENOENT")) {
        Some(command) => format!("the command {command} was not found"),
        None => format::one_line(cause),
    }
}

pub(crate) fn warn_of_failures(cx: &mut Context) {
    cx.try_call(&ListMcpServers {}, |cx, servers| {
        for McpServer { name, failure, .. } in servers.unwrap_or_default() {
            failure.iter().for_each(|cause| {
                cx.warn(&format!("The MCP server {name} is down: {}", in_words(cause)))
            });
        }
    });
}

fn add(cx: &mut Context, saved: Saved, name: &str, target: &[String]) {
    let Some(config) = mcp::config(name, target) else { return cx.warn(USAGE) };
    if saved.has(name) {
        return cx.error(&format!("There is a server {name} already. Remove it first."));
    }
    cx.call("add the MCP server", &StartMcpServer { config: config.clone() }, move |cx, ()| {
        if let Err(error) = saved.insert(&config) {
            cx.warn(&format!("It is not kept for the next start: {error}"));
        }
        list(cx);
    });
}

fn remove(cx: &mut Context, saved: Saved, name: &str) {
    if !saved.has(name) {
        return cx.error(&format!(
            "/mcp has added no server {name}. One from a patch file is removed there."
        ));
    }
    let done = format!("Removed {name}.");
    match saved.remove(name) {
        Ok(()) => cx.call(
            "stop the MCP server",
            &StopMcpServer { name: name.to_owned() },
            move |cx, ()| cx.note(&done),
        ),
        Err(error) => cx.error(&error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Bench;

    #[test]
    fn a_server_that_is_down_says_why() {
        let mut bench = Bench::new();
        bench.command("/mcp");
        let down = json!({"name": "db", "tools": [], "failure": "spawn dbx ENOENT"});
        bench
            .reply("mcp/list", json!([down, {"name": "docs", "tools": ["find"], "failure": null}]));
        let printed = bench.printed.join("\n");
        assert!(
            printed.contains("✗ db is down: the command dbx was not found\n✓ docs · 1 tool find"),
            "{printed}"
        );
    }
}
