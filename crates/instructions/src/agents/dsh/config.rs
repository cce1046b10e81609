//! The `agent-instructions` row as DSH's patch files leave it. Other rows are not looked at.

use std::path::Path;

use crate::agent::Agent;
use crate::codes::Code;
use crate::files::MAX_CONFIG_BYTES;
use crate::files::MAX_READ_BYTES;
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;
use crate::text;
use crate::yaml::{self, BrokenAt, Value};

const ROW: &str = "agent-instructions";
const PACKAGE: &str = "@deepseek-ai/dsh-agent-instructions";
const PATCH_FILE: &str = "cordis.patch.yml";
/// DSH creates these at their first use.
const SHIPPED_PROFILES: [&str; 5] = ["acp", "headless", "sdk", "sdk-minimal", "web"];

pub(super) struct Config {
    pub(super) max_bytes: u64,
    pub(super) max_source_bytes: u64,
    pub(super) root_markers: Vec<String>,
    /// The shared names, then the local ones.
    pub(super) names: Vec<String>,
    /// Why DSH loads nothing at all.
    pub(super) off: Option<String>,
}

/// Why a `config:` cannot be used.
enum Unusable {
    Invalid(&'static str),
    Scripted(&'static str),
}

impl Config {
    pub(super) fn load(start: Start, report: &mut AgentReport) -> Result<Self, Diagnostic> {
        let home = start.request.environment.dsh_home(start.cwd);
        let name = start.request.dsh_profile.as_str();
        let profile = home.join("profiles").join(name);
        if !SHIPPED_PROFILES.contains(&name) && !start.files.is_dir(&profile) {
            return Err(start.refusal(Agent::Dsh, &profile, None, "there is no such profile"));
        }
        let patch_files = [profile.join(PATCH_FILE), home.join(PATCH_FILE)];
        // A patch replaces each key that it has, so only the last `config:` counts, whole.
        let mut config = None;
        let mut disabled = None;
        for path in &patch_files {
            for patch in patches(start, path)? {
                config = patch.get("config").map(|value| (path, value.clone())).or(config);
                disabled = patch.get("disabled").map(|value| (path, value.clone())).or(disabled);
            }
        }
        let off = |cause: String| Ok(Self { off: Some(cause), ..Self::shipped() });
        match disabled {
            None | Some((_, Value::Null | Value::Bool(false))) => {}
            Some((path, Value::Script)) => return Err(scripted(start, path, "disabled")),
            Some((path, _)) => return off(format!("{} disables {ROW}", start.name(path))),
        }
        let Some((path, value)) = config else { return Ok(Self::shipped()) };
        match Self::parse(&value) {
            Ok(config) if config.max_bytes == 0 => {
                off(format!("{} sets maxBytes to 0", start.name(path)))
            }
            Ok(config) => Ok(config),
            Err(Unusable::Scripted(key)) => Err(scripted(start, path, key)),
            Err(Unusable::Invalid(key)) => {
                let message = format!(
                    "DSH loads no instructions: the config of {ROW} in {} has no valid {key}",
                    start.name(path)
                );
                report.note(Diagnostic::new(Code::ConfigBroken, &message).at(path, None));
                off(message)
            }
        }
    }

    pub(super) fn shipped() -> Self {
        Self {
            max_bytes: 65_536,
            max_source_bytes: 1 << 20,
            root_markers: vec![".git".to_owned()],
            names: ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"]
                .map(str::to_owned)
                .into(),
            off: None,
        }
    }

    fn parse(config: &Value) -> Result<Self, Unusable> {
        if *config == Value::Script {
            return Err(Unusable::Scripted("config"));
        }
        let shipped = Self::shipped();
        let (shared, local) = shipped.names.split_at(2);
        let mut names = Vec::new();
        let listed = [
            list(config, "instructionFileCandidates", shared)?,
            list(config, "localInstructionFileCandidates", local)?,
        ];
        for name in listed.into_iter().flatten() {
            if !matches!(name.as_str(), "" | "." | "..")
                && !name.contains(['/', '\\'])
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
        let max_source_bytes = match number(config, "maxSourceBytes")? {
            Some(0) => return Err(Unusable::Invalid("maxSourceBytes")),
            set => set.unwrap_or(shipped.max_source_bytes).min(MAX_READ_BYTES),
        };
        Ok(Self {
            max_bytes: number(config, "maxBytes")?.ok_or(Unusable::Invalid("maxBytes"))?,
            max_source_bytes,
            root_markers: list(config, "projectRootMarkers", &shipped.root_markers)?,
            names,
            off: None,
        })
    }
}

fn number(config: &Value, key: &'static str) -> Result<Option<u64>, Unusable> {
    match config.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::Number(number)) => {
            Ok(Some(if number.is_finite() { *number as u64 } else { 0 }))
        }
        Some(Value::Script) => Err(Unusable::Scripted(key)),
        Some(_) => Err(Unusable::Invalid(key)),
    }
}

fn list(config: &Value, key: &'static str, default: &[String]) -> Result<Vec<String>, Unusable> {
    let unusable = |value: &Value| {
        if *value == Value::Script { Unusable::Scripted(key) } else { Unusable::Invalid(key) }
    };
    match config.get(key) {
        None | Some(Value::Null) => Ok(default.to_vec()),
        Some(Value::List(items)) => items
            .iter()
            .map(|item| item.as_text().map(str::to_owned).ok_or_else(|| unusable(item)))
            .collect(),
        Some(other) => Err(unusable(other)),
    }
}

fn scripted(start: Start, path: &Path, key: &str) -> Diagnostic {
    let message =
        format!("{} computes `{key}` of {ROW} with !!js, which only DSH can run", start.name(path));
    Diagnostic::new(Code::CannotPredict, message).at(path, None)
}

/// The entries of one patch file that apply to the row.
fn patches(start: Start, path: &Path) -> Result<Vec<Value>, Diagnostic> {
    let refusal = |line, cause: String| start.refusal(Agent::Dsh, path, line, cause);
    start.check_config_size(path, MAX_CONFIG_BYTES)?;
    let Some(bytes) = start.files.read_config(path) else { return Ok(Vec::new()) };
    let bytes = bytes.map_err(|fault| refusal(None, fault.to_string()))?;
    let document = yaml::parse(&String::from_utf8_lossy(text::without_bom(&bytes)))
        .map_err(|BrokenAt(line)| refusal(Some(line), format!("line {line} is not valid YAML")))?;
    match document {
        Value::List(entries) if entries.iter().all(|entry| matches!(entry, Value::Map(_))) => {
            let applies = |entry: &&Value| {
                let text = |key| entry.get(key).and_then(Value::as_text);
                text("id") == Some(ROW)
                    && text("name").is_none_or(|name| name == PACKAGE)
                    && entry.get("insert").is_none()
            };
            Ok(entries.iter().filter(applies).cloned().collect())
        }
        _ => Err(refusal(None, "it must be a list of entries, or `[]`".to_owned())),
    }
}
