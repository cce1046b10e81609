//! The repairs of Claude Code's files that `check --fix` makes. None takes any text away.

use std::path::Path;

use super::front_matter::{self as rule, FOREIGN_KEYS};
use crate::agents::definitions::{self, SKILL_FILE};
use crate::codes::{Code, Level};
use crate::front_matter::{self, FrontMatter};
use crate::paths;
use crate::repair::Repair;
use crate::report::Finding;
use crate::start::Start;

pub(crate) fn repair(start: Start, finding: &Finding) -> Option<Repair> {
    let path = finding.path.as_deref()?;
    let is_in = |folder: &str| path.ancestors().any(|dir| dir.ends_with(folder));
    let edit = |change: &dyn Fn(&str) -> Option<String>| Repair::edit(start, path, change);
    match finding.code {
        Code::AgentsMdOff if finding.level == Level::Error => import_agents_md(start, path),
        Code::LinkAsText if path.ends_with("CLAUDE.md") => {
            edit(&|text| Some(format!("@{}\n", text.trim())))
        }
        Code::GlobsNotPaths | Code::RuleScopeIgnored => edit(&with_working_scope),
        Code::NeverLoaded if is_in(".claude/rules") => {
            Repair::rename(start, path, &path.with_extension("md"))
        }
        Code::SkillNotLoaded
            if finding.level == Level::Error
                && paths::parent(path).ends_with(".claude/skills")
                && !path.ends_with(SKILL_FILE) =>
        {
            Repair::rename(start, path, &path.with_extension("").join(SKILL_FILE))
        }
        Code::SubagentNotLoaded if is_in(".claude/agents") => {
            let front = FrontMatter::of(start, path);
            let lacks_name = front.repaired.as_ref()?.get("name").is_none();
            let name =
                serde_json::to_string(definitions::stem(path)).ok().filter(|_| lacks_name)?;
            edit(&|text| Some(text.replacen('\n', &format!("\nname: {name}\n"), 1)))
        }
        _ => None,
    }
}

fn import_agents_md(start: Start, agents_md: &Path) -> Option<Repair> {
    let path = agents_md.with_file_name("CLAUDE.md");
    // At the top, nothing above it can be an open comment or code block.
    let with_import =
        |text: &str| Some(format!("@AGENTS.md\n\n{text}")).filter(|_| !text.starts_with("---"));
    Repair::create(start, &path, "@AGENTS.md\n")
        .or_else(|| Repair::edit(start, &path, &with_import))
}

/// `None` unless the result is a rule with a scope and no flaw.
fn with_working_scope(text: &str) -> Option<String> {
    let (above, rest) = text.split_at(front_matter::misplaced(text).unwrap_or(0));
    let (yaml, body) = front_matter::split(rest)?;
    let has_paths = yaml.lines().any(|line| line.starts_with("paths:"));
    let mend = |line: &str| match line.split_once(':') {
        Some((key, value)) if !has_paths && FOREIGN_KEYS.contains(&key) => {
            format!("paths:{value}\n")
        }
        _ => match line.split_once("- *").filter(|(indent, _)| indent.trim().is_empty()) {
            Some((indent, pattern)) => format!("{indent}- \"*{pattern}\"\n"),
            None => format!("{line}\n"),
        },
    };
    let above = if above.trim().is_empty() { "" } else { above };
    let repaired = format!("---\n{}---\n{above}{body}", yaml.lines().map(mend).collect::<String>());
    let result = rule::split(&repaired);
    (result.scope.is_some() && result.flaws.is_empty()).then(|| repaired.clone())
}
