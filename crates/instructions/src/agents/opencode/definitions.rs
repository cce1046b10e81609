//! OpenCode's skills and subagents. It takes other agents' skills too.

use std::path::Path;

use super::{config, upward};
use crate::agents::definitions::{self, ANY_DEPTH, Refusal, Search};
use crate::codes::Reason;
use crate::front_matter::{self, FrontMatter};
use crate::report::AgentReport;
use crate::start::Start;
use crate::yaml::{self, Value};

const OWN_SKILLS: Search = Search { depth: ANY_DEPTH, ..Search::skills(judge_skill) };
const OTHERS_SKILLS: Search = Search { enters_hidden_folders: true, ..OWN_SKILLS };
const SUBAGENTS: Search =
    Search { enters_hidden_folders: true, ..Search::subagents(judge_subagent) };

pub(super) fn offer(start: Start, report: &mut AgentReport) {
    for folder in config::folders(start).iter().rev() {
        for name in ["skills", "skill"] {
            OWN_SKILLS.run(start, &folder.join(name), report);
        }
        for name in ["agents", "agent"] {
            SUBAGENTS.run(start, &folder.join(name), report);
        }
    }
    if start.is_on("OPENCODE_DISABLE_EXTERNAL_SKILLS") {
        return;
    }
    let skips_claude = start.is_on("OPENCODE_DISABLE_CLAUDE_CODE")
        || start.is_on("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS");
    for dir in upward(start).into_iter().rev().chain([start.home()]) {
        OTHERS_SKILLS.run(start, &dir.join(".agents/skills"), report);
        if !skips_claude {
            OTHERS_SKILLS.run(start, &dir.join(".claude/skills"), report);
        }
    }
}

/// Its second try quotes only the values that hold a colon.
fn reading(front: &FrontMatter) -> Option<Value> {
    front.strict.clone().or_else(|| {
        let repaired = front_matter::repair(front.yaml.as_ref()?, |value| value.contains(':'));
        yaml::parse(&repaired).ok()
    })
}

fn judge_skill(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let reading = reading(&front);
    let keys = definitions::keys(&front, &reading)?;
    definitions::required(keys, "description")?;
    definitions::required(keys, "name")
}

/// One with no front matter is listed by its file's name.
fn judge_subagent(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let reading = reading(&front).or_else(|| front.yaml.is_none().then_some(Value::Null));
    let keys = definitions::keys(&front, &reading)?;
    if definitions::optional(keys, "mode").is_some_and(|mode| mode == "primary") {
        return Err(Refusal::meant(
            Reason::Disabled,
            "it is a primary agent, which the user picks",
        ));
    }
    if keys.get("disable") == Some(&Value::Bool(true)) {
        return Err(Refusal::meant(Reason::Disabled, "its front matter disables it"));
    }
    Ok(definitions::optional(keys, "name").unwrap_or_else(|| definitions::stem(path).to_owned()))
}
