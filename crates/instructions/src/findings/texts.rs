//! The findings in the text of a file that loads.

use std::path::{Path, PathBuf};

use crate::agents::claude;
use crate::codes::{Code, Evidence, Level, Reason};
use crate::paths;
use crate::report::{AgentReport, Finding, Source};
use crate::start::Start;

const MAX_LINK_BYTES: u64 = 260;

pub(super) fn of(start: Start, column: &AgentReport, source: &Source) -> Vec<Finding> {
    if column.evidence != Evidence::Predicted {
        return Vec::new();
    }
    let links = link_as_text(start, column, source);
    links.into_iter().chain(imports_not_followed(start, column, source)).collect()
}

/// The file that this one names, if that name is all that it holds.
pub(super) fn flattened_link(start: Start, path: &Path) -> Option<PathBuf> {
    let content = start.files.content(path).filter(|content| content.size <= MAX_LINK_BYTES)?;
    let target = paths::absolute(paths::parent(path), content.text().trim());
    (start.files.is_file(&target) && target != path).then_some(target)
}

fn link_as_text(start: Start, column: &AgentReport, source: &Source) -> Option<Finding> {
    let target = flattened_link(start, &source.path)?;
    if gets(start, column, &target) {
        return None;
    }
    let message = format!(
        "{} holds only the name of {}, as a link does where git cannot make links",
        start.name(&source.path),
        start.name(&target)
    );
    let fix = match source.path.ends_with("CLAUDE.md") || source.path.ends_with("GEMINI.md") {
        true => "put `@` before the name, which makes it an import",
        false => "put the text itself in it",
    };
    Some(Finding::new(start, Code::LinkAsText, column.agent, &source.path, message, fix))
}

/// Only in the file that all agents share. The others' imports were written for their own agent.
fn imports_not_followed(start: Start, column: &AgentReport, source: &Source) -> Vec<Finding> {
    if !paths::file_name(&source.path).starts_with("AGENTS.") || source.reason == Reason::Import {
        return Vec::new();
    }
    let was_tried = |line| {
        let chains = column.skipped.iter().filter_map(|skipped| skipped.imported_by.last());
        chains.into_iter().any(|import| import.path == source.path && import.line == line)
    };
    let mut imports = claude::imports_of(start, &source.path);
    imports.retain(|(target, line)| !gets(start, column, target) && !was_tried(*line));
    let finding = |(target, line): (PathBuf, usize)| {
        let message = format!(
            "{} does not follow the import of {}",
            column.agent.title(),
            start.name(&target)
        );
        let fix = "copy its text into the importing file";
        Finding {
            level: if stands_alone(start, &source.path, line) {
                Level::Error
            } else {
                Level::Warning
            },
            line: Some(line),
            subject: Some(target),
            ..Finding::new(start, Code::ImportNotFollowed, column.agent, &source.path, message, fix)
        }
    };
    imports.into_iter().map(finding).collect()
}

fn gets(start: Start, column: &AgentReport, path: &Path) -> bool {
    let real = start.files.real(path);
    let deferred = column
        .skipped
        .iter()
        .filter(|it| matches!(it.reason, Reason::Deferred | Reason::Duplicate));
    let known = column.sources.iter().map(|it| &it.path).chain(deferred.map(|it| &it.path));
    known.into_iter().any(|other| start.files.real(other) == real)
}

/// Whether a line holds nothing but imports, perhaps as an item of a list.
pub(super) fn stands_alone(start: Start, path: &Path, line: usize) -> bool {
    start.files.content(path).is_some_and(|content| {
        let text = content.text();
        let mut words = text.lines().nth(line - 1).unwrap_or_default().split_whitespace();
        words.all(|word| word.starts_with('@') || matches!(word, "-" | "*"))
    })
}
