//! What to do about each fault, in one line.

use std::path::Path;

use crate::agents::Agent;
use crate::codes::{Code, Reason};
use crate::paths;

/// For a file that `agent` skips. `None` where there is nothing to mend.
pub(crate) fn for_skip(agent: Agent, reason: Reason, is_import: bool) -> Option<&'static str> {
    Some(match (reason, agent) {
        (Reason::OverBudget, _) => for_budget(agent, Reason::Project),
        (Reason::TooLarge, _) => {
            "shorten it, and move reference material to files that it points to"
        }
        (Reason::NotText, _) => for_diagnostic(Code::GarbledEncoding, agent),
        (Reason::Unreadable, _) => "make it a readable file, or remove it",
        (Reason::Collateral, _) => "mend or remove the file that cannot be used",
        (Reason::Shadowed, _) => "merge the two files, or remove the one that comes first",
        (Reason::Untrusted, _) => {
            "set this project's trust_level to \"trusted\" in Codex's config.toml"
        }
        (Reason::Disabled, _) => "remove that setting",
        (Reason::Excluded, _) => "remove the pattern from claudeMdExcludes",
        (Reason::SwitchedOff, _) => {
            "make the CLAUDE.md beside it a link to it; an import (`@AGENTS.md`) is lost in subdirectories"
        }
        (Reason::External, _) if is_import => {
            "put the text in the importing file or in .claude/rules, or make the importing file a link to it"
        }
        (Reason::External, _) => "put the file itself in .claude/rules instead of a link",
        (Reason::Missing, _) => {
            "correct the path, which is relative to the importing file, or put it in backticks"
        }
        (Reason::UnknownExtension, _) => "rename the file so that it ends in .md",
        (Reason::Punctuation, _) => "write it as `@./folder/name`, with a space after it",
        (Reason::TooDeep, _) => "import it from a file nearer the start of the chain",
        _ => return None,
    })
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

pub(crate) fn for_diagnostic(code: Code, agent: Agent) -> &'static str {
    match (code, agent) {
        (Code::GarbledEncoding, _) => "save it as UTF-8",
        (Code::GlobsNotPaths, _) => "rename the key to `paths`",
        (Code::RuleScopeIgnored, _) => {
            "put `---` alone on line 1 and after the keys, and put each pattern in quotes"
        }
        (Code::RuleNeverMatches, _) => {
            "write one quoted pattern per list item, relative to the directory holding .claude, with `/` and without `./`"
        }
        (Code::ConfigBroken, Agent::Dsh) => {
            "give the row a complete config; a patch replaces it whole, so maxBytes must be repeated"
        }
        _ => "correct the file",
    }
}

pub(crate) fn for_nothing(agent: Agent) -> &'static str {
    match agent {
        Agent::Dsh | Agent::Codex => {
            "put the shared rules in an AGENTS.md at the repository's root"
        }
        Agent::Claude => {
            "put the shared rules in an AGENTS.md at the repository's root, and let no CLAUDE file or setting hide it"
        }
    }
}

/// For a file whose name or place no agent knows.
pub(crate) fn for_stray(path: &Path) -> String {
    let name = paths::file_name(path).to_ascii_lowercase();
    let folder = paths::parent(path);
    if folder.ancestors().any(|dir| dir.ends_with(".claude/rules")) {
        "rename it so that it ends in .md".to_owned()
    } else if folder.ends_with(".claude") || folder.ends_with(".codex") {
        format!("move it out of {}", paths::file_name(folder))
    } else {
        let stem = if name.starts_with("claude") { "CLAUDE" } else { "AGENTS" };
        let middle = [".local", ".override"]
            .into_iter()
            .find(|middle| name.contains(middle))
            .unwrap_or_default();
        match format!("{stem}{middle}.md") {
            right if path.ends_with(&right) => {
                "move its text to a file that is loaded, or remove it".to_owned()
            }
            right if right == "CLAUDE.override.md" => "rename it to CLAUDE.local.md".to_owned(),
            right => format!("rename it to {right}"),
        }
    }
}
