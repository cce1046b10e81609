//! Rules whose scope holds no file of the repository.

use std::path::Path;

use super::shared::Ignores;
use super::tree::Tree;
use crate::agent::Agent;
use crate::agents::claude;
use crate::codes::Code;
use crate::paths;
use crate::report::Finding;
use crate::start::Start;

pub(super) fn unmatched(start: Start, tree: &Tree, ignores: &Ignores) -> Vec<Finding> {
    let is_rule = |path: &Path| {
        path.extension().is_some_and(|it| it == "md")
            && path.ancestors().any(|it| it.ends_with(".claude/rules"))
    };
    let finding = |path: &Path| {
        let (patterns, matches) = claude::scope_of(start, path)?;
        let base = paths::owner(path);
        // The sweep has not seen the files of these.
        let is_for_unswept = patterns.iter().any(|pattern| {
            let fixed = pattern.split('/').filter(|name| !name.contains(['*', '?']));
            let fixed = base.join(fixed.collect::<Vec<_>>().join("/"));
            (start.files.exists(&fixed) && tree.find(&fixed).is_none())
                || ignores.covers(&fixed, true)
                || ignores.covers(&base.join(pattern.replace('*', "x")), false)
        });
        if is_for_unswept || tree.files_below(base).any(|file| matches(&file)) {
            return None;
        }
        let message =
            format!("no file in the repository matches the `paths` of {}", start.name(path));
        let fix = "correct the patterns, or remove the rule";
        Some(
            Finding::new(start, Code::RuleMatchesNoFile, Agent::Claude, path, message, fix)
                .into_warning(),
        )
    };
    tree.instruction_files
        .iter()
        .filter(|path| is_rule(path))
        .filter_map(|path| finding(path))
        .collect()
}
