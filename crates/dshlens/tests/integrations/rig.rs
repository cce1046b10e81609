//! Runs an agent through one turn whose steps a test gives.

use std::collections::VecDeque;
use std::process::{Output, Stdio};
use std::sync::Mutex;

use dshlens_scripted::{Endpoint, Reply, Script};
use serde_json::json;

use crate::support::{BINARY, World, say, system_path, tools};

pub(crate) const AGENTS: [&str; 2] = ["claude", "codex"];

/// Its state folder is not the usual one, which an agent's processes would find unaided.
pub(crate) fn world() -> World {
    let mut world = World::new(Script::new());
    let stories = tools().join("stories/bin");
    let path = format!("{}:{}:{}", tools().join("bin").display(), stories.display(), system_path());
    world.environment.insert("PATH", path.into());
    world.environment.insert("XDG_STATE_HOME", world.home.join("own state").into());
    for name in [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_AUTOUPDATER",
        "DISABLE_TELEMETRY",
        "PYTHONDONTWRITEBYTECODE",
    ] {
        world.environment.insert(name, "1".into());
    }
    world.write("../.claude/settings.json", "{\n  \"cleanupPeriodDays\": 9\n}\n");
    world.write("../.codex/config.toml", CODEX_SETTINGS);
    assert!(world.command("git").args(["init", "-q"]).output().unwrap().status.success());
    world
}

pub(crate) const CODEX_SETTINGS: &str = "# mine\ncheck_for_update_on_startup = false\n\n[analytics]\nenabled = false\n\n\
    [feedback]\nenabled = false\n\n[features]\napps = false\n";

pub(crate) fn integrated() -> World {
    let world = world();
    for agent in AGENTS {
        succeeded(&world.command(BINARY).args(["integrate", agent, "--yes"]).output().unwrap());
    }
    world
}

#[track_caller]
pub(crate) fn succeeded(output: &Output) {
    assert!(output.status.success(), "{output:?}");
}

pub(crate) fn shell(agent: &str, command: &str) -> Reply {
    match agent {
        "claude" => Reply::new().call("Bash", json!({"command": command})),
        _ => Reply::new().call("exec_command", json!({"cmd": command, "login": false})),
    }
}

/// Returns the body of each request to the model. `between` is called before each reply, by number.
pub(crate) fn turn_with(
    world: &World,
    agent: &str,
    steps: Vec<Reply>,
    between: impl Fn(usize) + Send + Sync + 'static,
) -> Vec<String> {
    let count = steps.len();
    let steps = Mutex::new(VecDeque::from(steps));
    let model = Endpoint::start(move |request| {
        let mut steps = steps.lock().unwrap();
        if !request.offers_tools() {
            return say("Aside.");
        }
        between(count - steps.len());
        steps.pop_front().unwrap_or_else(|| say("The turn is over."))
    })
    .unwrap();
    let mut command = world.command(tools().join("bin").join(agent));
    if agent == "claude" {
        command.env("ANTHROPIC_BASE_URL", model.url()).env("ANTHROPIC_API_KEY", "dummy");
        command.args(["--allowedTools=Bash,Agent,mcp__plugin_dshlens_board", "-p"]);
    } else {
        let provider = format!(
            "model_providers.scripted={{name='scripted',base_url='{}/v1',env_key='SCRIPTED_KEY',wire_api='responses'}}",
            model.url()
        );
        command.env("SCRIPTED_KEY", "dummy").args([
            "exec",
            "--dangerously-bypass-hook-trust",
            "-s",
            "workspace-write",
        ]);
        command.args(["-m", "scripted", "-c", "model_provider='scripted'", "-c", &provider]);
    }
    let output = command.arg("Go on.").stdin(Stdio::null()).output().unwrap();
    succeeded(&output);
    assert!(String::from_utf8_lossy(&output.stdout).contains("The turn is over."), "{output:?}");
    model.requests().iter().filter(|it| it.offers_tools()).map(|it| it.body.to_string()).collect()
}

pub(crate) fn turn(world: &World, agent: &str, steps: Vec<Reply>) -> Vec<String> {
    turn_with(world, agent, steps, |_| ())
}

/// How often a request has a hook's note.
pub(crate) fn notes_in(request: &str) -> usize {
    request.matches("errors in this project that you have not seen").count()
}
