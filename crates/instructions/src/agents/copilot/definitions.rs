//! Copilot CLI's skills and subagents. It takes other agents' too.

use std::path::Path;

use super::home;
use crate::agents::definitions::{self, ANY_DEPTH, Refusal, Search};
use crate::front_matter::FrontMatter;
use crate::git;
use crate::report::AgentReport;
use crate::start::Start;

const SKILLS: Search =
    Search { depth: ANY_DEPTH, enters_skills: false, ..Search::skills(judge_skill) };
const SUBAGENTS: Search = Search::subagents(judge_subagent);
const MAX_DESCRIPTION_CHARS: usize = 1024;

pub(super) fn offer(start: Start, report: &mut AgentReport) {
    let root = git::root(start.files, start.cwd);
    let real_home = start.files.real(start.home());
    let is_searched = |dir: &&Path| root.map_or(*dir != real_home, |root| dir.starts_with(root));
    let dirs: Vec<_> = start.cwd.ancestors().take_while(is_searched).collect();
    for dir in &dirs {
        for folder in [".github/skills", ".agents/skills", ".claude/skills"] {
            SKILLS.run(start, &dir.join(folder), report);
        }
    }
    SKILLS.run(start, &home(start).join("skills"), report);
    SKILLS.run(start, &start.home().join(".agents/skills"), report);
    SUBAGENTS.run(start, &home(start).join("agents"), report);
    for dir in &dirs {
        for folder in [".github/agents", ".claude/agents"] {
            SUBAGENTS.run(start, &dir.join(folder), report);
        }
    }
}

fn judge_skill(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let keys = definitions::keys(&front, &front.strict)?;
    definitions::for_the_model(keys)?;
    let description = definitions::optional(keys, "description").unwrap_or_default();
    if description.chars().count() > MAX_DESCRIPTION_CHARS {
        return Err(Refusal::invalid(
            "its description is over 1,024 characters",
            "shorten the description",
        ));
    }
    Ok(definitions::optional(keys, "name").unwrap_or_else(|| definitions::folder_name(path)))
}

fn judge_subagent(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let keys = definitions::keys(&front, &front.strict)?;
    definitions::for_the_model(keys)?;
    definitions::required(keys, "description")?;
    let stem = || definitions::stem(path).trim_end_matches(".agent").to_owned();
    Ok(definitions::optional(keys, "name").unwrap_or_else(stem))
}
