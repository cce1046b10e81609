//! What to do about each fault, in one line. A test applies each to the real agent.

use std::path::Path;

use crate::agent::Agent;
use crate::agents::definitions;
use crate::codes::{Code, Kind, Reason};
use crate::paths;
use crate::report::{Diagnostic, Skipped};
use crate::start::Start;

/// For a file that `agent` skips. `None` where there is nothing to mend.
pub(crate) fn for_skip(start: Start, agent: Agent, skipped: &Skipped) -> Option<String> {
    if skipped.fix.is_some() || definitions::recognise(&skipped.path).is_some() {
        return skipped.fix.clone();
    }
    let is_import = !skipped.imported_by.is_empty();
    let fix = match skipped.reason {
        Reason::OverBudget => for_budget(agent, Reason::Project),
        Reason::TooLarge => "shorten it, and move reference material to files that it points to",
        Reason::NotText => "save it as UTF-8",
        Reason::Unreadable => "make it a readable file, or remove it",
        Reason::Collateral => "mend or remove the file that cannot be used",
        Reason::Shadowed => "merge the two files, or remove the one that comes first",
        Reason::Untrusted => return Some(format!("tell {} to trust this project", agent.title())),
        Reason::Disabled => "remove that setting",
        Reason::Excluded => "remove the pattern from claudeMdExcludes",
        Reason::Denied => "rename the file, or narrow the rule in permissions.deny",
        Reason::SwitchedOff if start.files.is_file(&skipped.path.with_file_name("CLAUDE.md")) => {
            "add the line `@AGENTS.md` to the CLAUDE.md beside it"
        }
        Reason::SwitchedOff => "put a CLAUDE.md beside it that holds the line `@AGENTS.md`",
        Reason::External if is_import && skipped.path.ends_with("AGENTS.md") => {
            "remove the CLAUDE files that only import AGENTS.md, or copy its text into the importing file"
        }
        Reason::External if is_import => "copy its text into the importing file",
        Reason::External => "put the file itself in place of the link",
        Reason::Missing => {
            "correct the path, which is relative to the importing file, or put it in backticks"
        }
        Reason::UnknownExtension => "rename the file so that it ends in .md",
        Reason::Punctuation => "write it as `@./folder/name`, with a space after it",
        Reason::TooDeep => "import it from a file nearer the start of the chain",
        _ => return None,
    };
    Some(fix.to_owned())
}

/// For a file that is cut, given the rule that loads it.
pub(crate) fn for_budget(agent: Agent, reason: Reason) -> &'static str {
    match reason {
        Reason::Memory => {
            "keep the index to 200 lines and 25,000 characters, and move detail to topic files"
        }
        _ => agent.descriptor().advice.over_budget,
    }
}

pub(crate) fn for_diagnostic(note: &Diagnostic, agent: Agent) -> &'static str {
    note.fix.unwrap_or(match (note.code, agent) {
        (Code::GarbledEncoding, _) => "save it as UTF-8",
        (Code::ConfigBroken, Agent::Dsh) => {
            "give the row a complete config; a patch replaces it whole, so maxBytes must be repeated"
        }
        _ => "correct the file",
    })
}

/// For a file that `agent` does not look for.
pub(crate) fn for_unsearched(agent: Agent, path: &Path) -> Option<String> {
    let advice = &agent.descriptor().advice;
    match definitions::recognise(path) {
        Some((Kind::Skill, _)) if path.ends_with(definitions::SKILL_FILE) => {
            Some(format!("copy its folder into {}", advice.skills))
        }
        // Each agent has a format of its own for subagents, and a skill reads its other files itself.
        Some(_) => None,
        None => Some(format!("copy its text into {}", advice.main_file)),
    }
}

/// For a file whose name or place no agent knows.
pub(crate) fn for_stray(path: &Path) -> String {
    let name = paths::file_name(path).to_ascii_uppercase();
    let folder = paths::parent(path);
    let is_in = |rules: &str| folder.ancestors().any(|dir| dir.ends_with(rules));
    if is_in(".claude/rules") {
        "rename it so that it ends in .md".to_owned()
    } else if is_in(".github/instructions") {
        "rename it so that it ends in .instructions.md".to_owned()
    } else if paths::file_name(folder).starts_with('.') {
        format!("move it out of {}", paths::file_name(folder))
    } else {
        let stem = ["CLAUDE", "GEMINI"].into_iter().find(|stem| name.starts_with(stem));
        let middle =
            [".local", ".override"].into_iter().find(|it| name.contains(&it.to_uppercase()));
        match format!("{}{}.md", stem.unwrap_or("AGENTS"), middle.unwrap_or_default()) {
            right if path.ends_with(&right) => {
                "move its text to a file that is loaded, or remove it".to_owned()
            }
            right if right == "CLAUDE.override.md" => "rename it to CLAUDE.local.md".to_owned(),
            right => format!("rename it to {right}"),
        }
    }
}
