//! Each tool of `dshlens mcp`, called by each agent and by the official SDK's client.

use dshlens_scripted::Reply;
use serde_json::{Value, json};

use crate::rig::{AGENTS, integrated, succeeded, turn, world};
use crate::support::{BINARY, World, tools};

/// Each call, and a part of its answer.
fn calls(world: &World) -> [(&'static str, Value, &'static str); 6] {
    world.write("job.py", "{}['pear']\n");
    world.write("AGENTS.md", "Be brief.");
    world.write("ci.log", "a.ts(3,7): error TS2304: No seats.\n");
    world.write("../outside.log", "a.ts(3,7): error TS2304: No entry.\n");
    world.command(BINARY).args(["errors", "run", "python3", "job.py"]).output().unwrap();
    let card = world.board()["cards"][0]["fingerprint"].as_str().unwrap()[..8].to_owned();
    [
        ("errors", json!({}), "at job.py:1; card "),
        ("error_card", json!({"card": card}), "Traceback (most recent call last)"),
        ("log_brief", json!({"path": "ci.log"}), "1. TS2304: No seats."),
        ("log_brief", json!({"path": "../outside.log"}), "is outside the project"),
        ("instructions", json!({}), "predicted"),
        ("instructions", json!({"why": "gone/CLAUDE.md"}), "gone/CLAUDE.md"),
    ]
}

#[test]
fn each_agent_calls_each_tool() {
    for agent in AGENTS {
        let world = integrated();
        let calls = calls(&world);
        let prefix = if agent == "claude" { "mcp__plugin_dshlens_board__" } else { "mcp__board." };
        let steps = calls
            .iter()
            .map(|(tool, input, _)| Reply::new().call(&format!("{prefix}{tool}"), input.clone()));
        let requests = turn(&world, agent, steps.collect());
        for ((tool, input, answer), pair) in calls.iter().zip(requests.windows(2)) {
            // The request that follows a call also repeats its arguments.
            let added = pair[1].matches(answer).count() - pair[0].matches(answer).count();
            let end = &pair[1][pair[1].rfind(tool).unwrap_or(0)..];
            assert!(
                added > input.to_string().matches(answer).count(),
                "{agent}, {tool}: {end:.600}"
            );
        }
    }
}

#[test]
fn the_official_client_calls_each_tool() {
    const CLIENT: &str = "
        import { Client } from '@modelcontextprotocol/sdk/client/index.js';
        import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
        const [command, cwd, calls] = process.argv.slice(1);
        const client = new Client({ name: 'test', version: '1' });
        await client.connect(new StdioClientTransport({ command, args: ['mcp'], cwd, env: process.env }));
        const answers = [(await client.listTools()).tools.every((tool) => tool.annotations.readOnlyHint)];
        for (const [name, input] of JSON.parse(calls))
          answers.push((await client.callTool({ name, arguments: input })).content[0].text);
        console.log(JSON.stringify(answers));
        await client.close();";
    let world = world();
    let calls = calls(&world);
    let mut node = world.command(which::which("node").unwrap());
    node.current_dir(tools().join("stories")).args(["--input-type=module", "-e", CLIENT, BINARY]);
    let output = node.arg(&world.project).arg(json!(calls).to_string()).output().unwrap();
    succeeded(&output);
    let answers: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&answers[0], answers.len()), (&json!(true), calls.len() + 1));
    for ((_, _, wanted), answer) in calls.iter().zip(&answers[1..]) {
        assert!(answer.as_str().unwrap().contains(wanted), "{answer}");
    }
}
