//! Gemini CLI's settings and trusted folders, reduced to what decides discovery.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::home;
use crate::agent::Agent;
use crate::agents::jsonc;
use crate::codes::Code;
use crate::paths;
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;

pub(super) struct Settings {
    pub(super) names: Vec<String>,
    pub(super) root_markers: Vec<String>,
    pub(super) is_untrusted: bool,
}

impl Settings {
    pub(super) fn load(start: Start, report: &mut AgentReport) -> Result<Self, Diagnostic> {
        let home = home(start);
        let user = jsonc::read(start, Agent::Gemini, &home.join("settings.json"))?;
        let project = jsonc::read(start, Agent::Gemini, &start.cwd.join(".gemini/settings.json"))?;
        let is_untrusted = is_untrusted(start, &home, &user)?;
        let layers = if is_untrusted { vec![&user] } else { vec![&project, &user] };
        let setting = |key: &str| layers.iter().find_map(|layer| layer["context"].get(key));

        let has_extensions =
            start.files.list(&home.join("extensions")).is_ok_and(|it| !it.is_empty());
        if has_extensions
            || setting("includeDirectories").is_some_and(|it| !jsonc::texts(it).is_empty())
        {
            let message = "the files of extensions and of context.includeDirectories are not shown";
            report.note(Diagnostic::new(Code::CannotPredict, message));
        }
        let mut names = setting("fileName").map(jsonc::texts).unwrap_or_default();
        if !names.iter().any(|name| name == "GEMINI.md") {
            names.push("GEMINI.md".to_owned());
        }
        let root_markers =
            setting("memoryBoundaryMarkers").map_or_else(|| vec![".git".to_owned()], jsonc::texts);
        Ok(Self { names, root_markers, is_untrusted })
    }
}

/// A folder that has no entry is taken as trusted: Gemini CLI asks before it starts there.
fn is_untrusted(start: Start, home: &Path, user: &Value) -> Result<bool, Diagnostic> {
    if let Some(word) = start.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return Ok(word == Path::new("false"));
    }
    let folders = jsonc::read(start, Agent::Gemini, &home.join("trustedFolders.json"))?;
    let holds_start = |(dir, level): &(&String, &Value)| {
        let dir =
            if *level == "TRUST_PARENT" { paths::parent(Path::new(dir)) } else { Path::new(dir) };
        start.cwd.starts_with(start.files.real(dir))
    };
    let entries = folders.as_object().into_iter().flatten().filter(holds_start);
    let nearest = entries.max_by_key(|(dir, _)| dir.len());
    Ok(user["security"]["folderTrust"]["enabled"] != false
        && nearest.is_some_and(|(_, level)| level == "DO_NOT_TRUST"))
}

/// Where it keeps the chats and the memory of the starting directory.
pub(super) fn project_folder(start: Start) -> Option<PathBuf> {
    let home = home(start);
    let known = jsonc::read(start, Agent::Gemini, &home.join("projects.json")).ok()?;
    Some(home.join("tmp").join(known["projects"][start.cwd.to_str()?].as_str()?))
}
