//! Provider acceptance. Each provider is installed in Harness alone, and is held to one test.

use std::fs;

use dshlens_scripted::{Endpoint, Gate, Reply, Script};
use serde_json::{Value, json};

use crate::support::{World, eventually, keys, processes, say, tools};
use crate::view::Starts;

const REPORT: &str = "The outside agent's report.";

/// `mount` gives the row that installs the provider, with its agent pointed at a model's URL.
fn accept(backend: &str, mount: impl FnOnce(&World, &str) -> Value) {
    let (finish, never) = (Gate::default(), Gate::default());
    let held = finish.clone();
    let model = Endpoint::start(move |request| match request.body.to_string() {
        body if body.contains("@endless") => Reply::new().wait(&never),
        _ => Reply::new().wait(&held).text(REPORT),
    })
    .unwrap();
    let model_got = |cue: &str| {
        eventually(|| model.requests().iter().any(|request| request.body.to_string().contains(cue)))
    };
    let script = Script::new()
        .on("@go", [Reply::new().delegate("outside", "Outside task", "@report"), say("Sent.")])
        .on("@again", [Reply::new().delegate("outside", "Endless task", "@endless"), say("Sent.")]);
    let mut world = World::new(script);
    let tool = json!({
        "id": "tool-outside", "name": "@deepseek-ai/dsh-tool-subagent",
        "config": {"provider": backend, "toolName": "outside", "maxDepth": "provider-managed"},
    });
    let provider = mount(&world, &model.url());
    world.patch(&json!([{"insert": [provider, tool]}]));

    let mut terminal = world.start(&["@go"]);
    terminal.wait_status("background · 1 subagent");
    assert!(model_got("@report"), "the agent never asked its model");
    terminal.open_work();
    let row = terminal.wait_active("Outside task", &["provider-managed"]);
    let facts: Vec<&str> = row.split(" · ").collect();
    assert_eq!(facts, ["❯ ● Outside task", backend, facts[2], "provider-managed"]);
    assert!(facts[2].starts_with(|first: char| first.is_ascii_digit()) && facts[2].ends_with('s'));
    terminal.open_row("Outside task");
    terminal.wait_for_words("The final message will appear here.");
    finish.open();
    terminal.wait_for(REPORT);
    assert!(!terminal.screen().contains("Send it a follow-up"));
    terminal.back_to_list();
    terminal.wait_finished("Outside task", &["✓", backend, "done"]);
    terminal.wait_for_words("subagent “Outside task” finished");
    terminal.wait_idle();

    terminal.send(keys::ESCAPE);
    terminal.submit("@again");
    terminal.wait_status("background · 1 subagent");
    assert!(model_got("@endless"));
    let agent = processes::descendants(terminal.dsh_pid());
    terminal.open_work();
    terminal.stop_row("Endless task");
    terminal.wait_finished("Endless task", &["⊘", "stopped"]);
    processes::assert_all_end(&agent);
    terminal.wait_idle();

    terminal.send(keys::ESCAPE);
    let terminal = world.start(&["--resume", &terminal.quit()]);
    terminal.wait_idle();
    terminal.open_work();
    terminal.wait_finished("Endless task", &["⊘", "stopped"]);
    terminal.wait_finished("Outside task", &["✓", "done", "s "]);
    terminal.open_row("Outside task");
    terminal.wait_for(REPORT);
}

/// Copies one of DeepSeek's packages into the profile, where its imports of DSH resolve.
fn package(world: &World, name: &str, mut environment: Value) -> Value {
    let (source, folder) =
        (tools().join("providers"), world.dsh_home().join("profiles/dshlens/providers"));
    assert!(source.exists(), "the providers are not installed: run `cargo xtask setup`");
    let file = format!("{name}.mjs");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(source.join(&file), folder.join(&file)).unwrap();
    std::os::unix::fs::symlink(source.join("node_modules"), folder.join("node_modules")).unwrap();
    environment["PATH"] =
        format!("{}:{}", tools().join("bin").display(), crate::support::system_path()).into();
    json!({"id": "provider", "name": folder.join(file), "config": {"env": environment}})
}

#[test]
fn the_acp_provider_is_accepted_under_a_made_up_name() {
    accept("zebrafish", |world, url| {
        let quiet = world.dsh_home().join("cordis.patch.yml");
        json!({
            "id": "provider",
            "name": "/snapshot/node/node_modules/@deepseek-ai/dsh-subagent-acp/lib/index.js",
            "config": {
                "providerName": "zebrafish",
                "command": tools().join("bin/dsh"),
                "args": ["--profile", "acp", "--patch", quiet],
                "env": {
                    "DSH_HOME": world.home.join("acp-home"), "DSH_TELEMETRY_DISABLED": "1",
                    "DEEPSEEK_BASE_URL": url, "DEEPSEEK_API_KEY": "dummy",
                },
            },
        })
    });
}

#[test]
fn real_codex_is_accepted() {
    accept("codex", |world, url| {
        let home = world.home.join("codex-home");
        let config = format!(
            "model_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
             [analytics]\nenabled = false\n[feedback]\nenabled = false\n\
             [features]\nplugins = false\napps = false\n\
             [model_providers.scripted]\nname = 'scripted'\nbase_url = '{url}/v1'\n\
             env_key = 'SCRIPTED_KEY'\nwire_api = 'responses'\n"
        );
        fs::create_dir(&home).unwrap();
        fs::write(home.join("config.toml"), config).unwrap();
        package(world, "codex", json!({"CODEX_HOME": home, "SCRIPTED_KEY": "dummy"}))
    });
}

#[test]
fn real_claude_code_is_accepted() {
    accept("claude-code", |world, url| {
        let environment = json!({
            "CLAUDE_CONFIG_DIR": world.home.join("claude-home"),
            "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1", "DISABLE_TELEMETRY": "1",
        });
        package(world, "claude-code", environment)
    });
}
