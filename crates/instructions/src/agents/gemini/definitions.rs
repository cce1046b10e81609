//! Gemini CLI's skills and subagents. A project's are found in the starting directory alone.

use std::path::Path;

use super::home;
use super::settings::Settings;
use crate::agents::definitions::{self, Refusal, Search};
use crate::codes::Reason;
use crate::front_matter::FrontMatter;
use crate::paths;
use crate::report::AgentReport;
use crate::start::Start;
use crate::yaml::Value;

const SKILLS: Search = Search::skills(judge_skill);
const SUBAGENTS: Search = Search { depth: 0, ..Search::subagents(judge_subagent) };
/// Any other key makes it refuse a subagent.
const SUBAGENT_KEYS: &str =
    "description display_name kind max_turns mcp_servers model name temperature timeout_mins tools";

pub(super) fn offer(start: Start, settings: &Settings, report: &mut AgentReport) {
    let home = home(start);
    let project = (!settings.is_untrusted).then_some(start.cwd);
    for dir in project.into_iter().chain([paths::parent(&home)]) {
        SKILLS.run(start, &dir.join(".agents/skills"), report);
        SKILLS.run(start, &dir.join(".gemini/skills"), report);
    }
    for dir in [paths::parent(&home)].into_iter().chain(project) {
        SUBAGENTS.run(start, &dir.join(".gemini/agents"), report);
    }
}

/// Where the YAML is broken, it takes the two keys from their lines.
fn judge_skill(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    if let Some((name, _)) = front.line_value("name").zip(front.line_value("description")) {
        return Ok(name.to_owned());
    }
    let keys = definitions::keys(&front, &front.strict)?;
    definitions::required(keys, "description")?;
    definitions::required(keys, "name")
}

fn judge_subagent(start: Start, path: &Path) -> Result<String, Refusal> {
    if paths::file_name(path).starts_with('_') {
        return Err(Refusal::meant(Reason::Disabled, "its name starts with `_`"));
    }
    let front = FrontMatter::of(start, path);
    let keys = definitions::keys(&front, &front.strict)?;
    let name = definitions::plain_name(definitions::required(keys, "name")?, &['-', '_'])?;
    definitions::required(keys, "description")?;
    let is_known = |key: &Value| SUBAGENT_KEYS.split(' ').any(|known| key.as_text() == Some(known));
    if matches!(keys, Value::Map(entries) if !entries.iter().all(|(key, _)| is_known(key))) {
        let fix = "take out the keys that are for other agents";
        return Err(Refusal::invalid(
            "its front matter has a key that Gemini CLI does not know",
            fix,
        ));
    }
    if matches!(keys.get("tools"), Some(Value::Text(_))) {
        return Err(Refusal::invalid("its `tools` is not a list", "write `tools` as a list"));
    }
    let home = home(start);
    match path.starts_with(&home) {
        true => Ok(name),
        false if start.files.is_file(&home.join("acknowledgments/agents.json")) => {
            Err(Refusal::meant(Reason::Unconfirmed, "it is listed if you have approved it"))
        }
        false => Err(Refusal::meant(Reason::Deferred, "it is listed once you approve it")),
    }
}
