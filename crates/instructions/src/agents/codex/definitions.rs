//! Codex's skills, and its subagents, which are TOML files.

use std::path::Path;

use super::config::Config;
use crate::agents::definitions::{self, Refusal, Search};
use crate::front_matter::FrontMatter;
use crate::paths;
use crate::report::AgentReport;
use crate::start::Start;

const SKILLS: Search = Search { depth: 6, keeps_namesakes: true, ..Search::skills(judge_skill) };
const SUBAGENTS: Search = Search { extension: "toml", ..Search::subagents(judge_subagent) };

pub(super) fn offer(start: Start, config: &Config, report: &mut AgentReport) {
    let project = paths::chain(&config.root, start.cwd).into_iter().rev();
    let folders = project.flat_map(|dir| [dir.join(".codex"), dir.join(".agents")]);
    for folder in folders.chain([config.home.clone(), start.home().join(".agents")]) {
        SKILLS.run(start, &folder.join("skills"), report);
    }
    for folder in config.trusted_folders.iter().rev().chain([&config.home]) {
        SUBAGENTS.run(start, &folder.join("agents"), report);
    }
}

fn judge_skill(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    if front.has_bom {
        return Err(Refusal::invalid("it starts with a byte order mark", "save it without one"));
    }
    let keys = definitions::keys(&front, &front.repaired)?;
    definitions::required(keys, "description")?;
    Ok(definitions::optional(keys, "name").unwrap_or_else(|| definitions::folder_name(path)))
}

fn judge_subagent(start: Start, path: &Path) -> Result<String, Refusal> {
    let parsed = start.files.content(path).and_then(|file| file.text().parse::<toml::Table>().ok());
    let keys =
        parsed.ok_or_else(|| Refusal::invalid("it is not valid TOML", "correct the file"))?;
    let required = |key: &str| {
        let text = keys.get(key).and_then(toml::Value::as_str).filter(|it| !it.trim().is_empty());
        text.ok_or_else(|| Refusal::invalid(format!("it has no `{key}`"), format!("add `{key}`")))
    };
    required("description")?;
    required("developer_instructions")?;
    required("name").map(str::to_owned)
}
