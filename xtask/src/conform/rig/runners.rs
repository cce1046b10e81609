//! How each real agent is started with a dummy key, no telemetry and a model on loopback.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use dshlens_scripted::Reply;
use serde_json::{Value, json};

use super::case::File;
use super::{Case, Stage};

pub(super) struct Runner {
    pub(super) name: &'static str,
    /// Sets up a command to which the prompt is then added.
    pub(super) prepare: fn(&mut Command, &Setting) -> Result<()>,
    /// The call that makes it read a file.
    pub(super) read: fn(&Path) -> Reply,
    /// Whether the model's request, or the agent itself, gives the name of each file.
    pub(super) names_files: bool,
}

pub(super) struct Setting<'a> {
    pub(super) stage: &'a Stage,
    pub(super) url: &'a str,
    /// Where an agent unpacks itself once, not for every case.
    pub(super) cache: &'a Path,
}

pub(super) const RUNNERS: [Runner; 6] = [
    Runner {
        name: "dsh",
        prepare: dsh,
        read: |file| call("read", "file_path", file),
        names_files: true,
    },
    Runner { name: "codex", prepare: codex, read: codex_read, names_files: true },
    Runner {
        name: "claude",
        prepare: claude,
        read: |file| call("Read", "file_path", file),
        names_files: true,
    },
    Runner {
        name: "copilot",
        prepare: copilot,
        read: |file| call("view", "path", file),
        names_files: false,
    },
    Runner {
        name: "opencode",
        prepare: opencode,
        read: |file| call("read", "filePath", file),
        names_files: false,
    },
    Runner {
        name: "gemini",
        prepare: gemini,
        read: |file| call("read_file", "file_path", file),
        names_files: false,
    },
];

pub(super) fn of(agent: &str) -> &'static Runner {
    RUNNERS.iter().find(|runner| runner.name == agent).expect("only known agents are run")
}

/// Gemini CLI takes minutes to cut a tool's output of a megabyte.
pub(super) fn within_reach(case: &Case, agent: &str) -> Case {
    let mut case = case.clone();
    for file in case.files.values_mut().filter(|_| agent == "gemini") {
        if let File::Padded { pad_to, .. } = file {
            *pad_to = (*pad_to).min(70_000);
        }
    }
    case
}

fn call(tool: &str, key: &str, file: &Path) -> Reply {
    Reply::new().call(tool, json!({key: file}))
}

fn dsh(command: &mut Command, setting: &Setting) -> Result<()> {
    command.args(["--profile", "headless"]).env("PKG_NATIVE_CACHE_PATH", setting.cache).envs([
        ("DEEPSEEK_BASE_URL", setting.url),
        ("DEEPSEEK_SEARCH_BASE_URL", setting.url),
        ("DEEPSEEK_API_KEY", "dummy"),
        ("DSH_TELEMETRY_DISABLED", "1"),
    ]);
    Ok(())
}

fn codex(command: &mut Command, setting: &Setting) -> Result<()> {
    command.args(["exec", "--skip-git-repo-check"]).args(codex_settings(setting.url));
    command.env("SCRIPTED_KEY", "dummy");
    Ok(())
}

/// Given on the command line, so that a case's own config.toml stays as it was written.
pub(super) fn codex_settings(url: &str) -> Vec<String> {
    let provider = format!(
        r#"model_providers.scripted={{name="scripted",base_url="{url}/v1",env_key="SCRIPTED_KEY",wire_api="responses"}}"#
    );
    let settings = [
        r#"model_provider="scripted""#,
        &provider,
        "analytics.enabled=false",
        "feedback.enabled=false",
        "check_for_update_on_startup=false",
        "features.plugins=false",
    ];
    settings.into_iter().flat_map(|setting| ["-c", setting]).map(str::to_owned).collect()
}

/// Codex has only its shell.
fn codex_read(file: &Path) -> Reply {
    let quoted = file.to_string_lossy().replace('\'', r"'\''");
    let command = json!({"cmd": format!("cat '{quoted}'"), "login": false});
    Reply::new().call("exec", format!("text(await tools.exec_command({command}))").into())
}

fn claude(command: &mut Command, setting: &Setting) -> Result<()> {
    command.args(["--allowedTools=Read", "-p"]).envs([
        ("ANTHROPIC_BASE_URL", setting.url),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("DISABLE_ERROR_REPORTING", "1"),
        ("DISABLE_TELEMETRY", "1"),
    ]);
    Ok(())
}

fn copilot(command: &mut Command, setting: &Setting) -> Result<()> {
    command.args(["--allow-all-paths", "-p"]).env("XDG_CACHE_HOME", setting.cache).envs([
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "scripted"),
        ("COPILOT_PROVIDER_BASE_URL", &format!("{}/v1", setting.url)),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "50000000"),
    ]);
    Ok(())
}

fn opencode(command: &mut Command, setting: &Setting) -> Result<()> {
    let options = json!({"baseURL": format!("{}/v1", setting.url), "apiKey": "dummy"});
    let config = json!({
        "share": "disabled",
        "snapshot": false,
        "permission": "allow",
        "enabled_providers": ["scripted"],
        "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}},
    });
    command
        .args(["run", "-m", "scripted/m", "--title", "A case"])
        .env("XDG_CACHE_HOME", setting.cache);
    command.envs([
        ("OPENCODE_CONFIG_CONTENT", config.to_string().as_str()),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("npm_config_offline", "true"),
        ("npm_config_registry", setting.url),
    ]);
    Ok(())
}

/// Its way of signing in can be chosen only in the user's settings, so that is added to the case's.
fn gemini(command: &mut Command, setting: &Setting) -> Result<()> {
    let home = setting.stage.case.env.get("GEMINI_CLI_HOME").map_or("home", String::as_str);
    let folder = setting.stage.path(home).join(".gemini");
    let own = fs::read(folder.join("settings.json")).unwrap_or_else(|_| b"{}".to_vec());
    let mut settings: Value = serde_json::from_slice(&own)?;
    settings["security"]["auth"]["selectedType"] = "gemini-api-key".into();
    settings["privacy"]["usageStatisticsEnabled"] = false.into();
    settings["telemetry"]["enabled"] = false.into();
    settings["general"] = json!({"enableAutoUpdate": false, "enableAutoUpdateNotification": false});
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("settings.json"), settings.to_string())?;
    command.args(["-m", "gemini-2.5-flash", "-p"]).env("NODE_COMPILE_CACHE", setting.cache).envs([
        ("GEMINI_API_KEY", "dummy"),
        ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
        ("GOOGLE_GEMINI_BASE_URL", setting.url),
    ]);
    Ok(())
}
