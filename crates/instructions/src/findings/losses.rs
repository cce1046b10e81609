//! The findings that a column states itself: what is cut, dropped or noted.

use std::path::Path;

use super::overlap::{self, Lines};
use super::texts;
use crate::codes::{Code, Evidence, Level, Reason};
use crate::report::{AgentReport, Diagnostic, Finding, Skipped, Source};
use crate::start::Start;
use crate::{advice, git, paths, text};

/// An AGENTS.md this short that names CLAUDE.md only sends other agents there.
const MAX_POINTER_BYTES: usize = 600;

pub(super) fn of(
    start: Start,
    column: &AgentReport,
    columns: &[AgentReport],
    lines: &Lines,
) -> Vec<Finding> {
    let cuts = column.sources.iter().filter_map(|source| cut(start, column, source));
    let drops = column.skipped.iter().filter_map(|skipped| dropped(start, column, skipped, lines));
    let notes = column.diagnostics.iter().filter(|note| note.code.is_finding());
    let notes = notes.map(|note| noted(start, column, note));
    cuts.chain(drops).chain(notes).chain(left_out(start, column, columns)).collect()
}

fn noted(start: Start, column: &AgentReport, note: &Diagnostic) -> Finding {
    let fix = advice::for_diagnostic(note, column.agent);
    let loses_nothing = matches!(
        note.code,
        Code::GlobsNotPaths
            | Code::RuleScopeIgnored
            | Code::ImportUnscoped
            | Code::BudgetNeedsTrust
    );
    Finding {
        level: if loses_nothing { Level::Warning } else { Level::Error },
        path: note.path.clone(),
        subject: note.path.clone(),
        line: note.line,
        ..Finding::new(start, note.code, column.agent, start.cwd, note.message.clone(), fix)
    }
}

fn cut(start: Start, column: &AgentReport, source: &Source) -> Option<Finding> {
    if !source.truncated {
        return None;
    }
    let line = source.cut.and_then(|cut| cut.line);
    let place = line.map_or("short".to_owned(), |line| format!("at line {line}"));
    let loss = source.cut.map(|cut| format!(", losing {} bytes", text::grouped(cut.lost_bytes)));
    let agent = column.agent.title();
    let name = start.name(&source.path);
    let message = format!("{agent} cuts {name} {place}{}", loss.unwrap_or_default());
    let fix = advice::for_budget(column.agent, source.reason);
    Some(Finding {
        line,
        ..Finding::new(start, Code::BudgetCut, column.agent, &source.path, message, fix)
    })
}

fn dropped(
    start: Start,
    column: &AgentReport,
    skipped: &Skipped,
    lines: &Lines,
) -> Option<Finding> {
    let import = skipped.imported_by.last();
    let is_in_repository =
        || start.files.real(&skipped.path).starts_with(&start.workspace.names.root);
    let (code, level) = match (&skipped.fault, skipped.reason, import) {
        (Some(fault), ..) => (fault.code, fault.level),
        (_, Reason::OverBudget | Reason::TooLarge, _) => (Code::BudgetDropped, Level::Error),
        (_, Reason::Denied, _) => (Code::ReadDenied, Level::Error),
        (_, Reason::Missing | Reason::Unreadable, Some(_)) => (Code::ImportBroken, Level::Error),
        (_, Reason::Unreadable, None) => (Code::Unreadable, Level::Error),
        // Each person has a file of their own there, and can approve of importing it.
        (_, Reason::External, Some(_)) if !is_in_repository() => {
            (Code::ImportDropped, Level::Warning)
        }
        (
            _,
            Reason::External | Reason::UnknownExtension | Reason::Punctuation | Reason::TooDeep,
            _,
        ) => (if import.is_some() { Code::ImportDropped } else { Code::LinkDropped }, Level::Error),
        (_, Reason::SwitchedOff, _) => {
            (Code::AgentsMdOff, switched_off(start, column, &skipped.path, lines)?)
        }
        _ => return None,
    };
    let agent = column.agent.title();
    let name = start.name(&skipped.path);
    let detail = &skipped.detail;
    let message = match code {
        Code::ImportBroken | Code::ImportDropped => {
            format!("{agent} does not import {name}: {detail}")
        }
        Code::Unreadable => format!("{name} cannot be read: {detail}"),
        Code::AgentsMdOff => format!("{name} is switched off: {detail}"),
        _ => format!("{agent} drops {name}: {detail}"),
    };
    let fix = advice::for_skip(start, column.agent, skipped)?;
    // In the middle of a sentence, a path after `@` may only point the reader to a file.
    let is_aside = import.is_some_and(|it| !texts::stands_alone(start, &it.path, it.line));
    let finding = Finding {
        level: if is_aside { Level::Warning } else { level },
        is_of_this_start: skipped.reason == Reason::External,
        ..Finding::new(start, code, column.agent, &skipped.path, message, &fix)
    };
    Some(match import {
        Some(import) => {
            Finding { path: Some(import.path.clone()), line: Some(import.line), ..finding }
        }
        None => finding,
    })
}

/// How serious it is that a CLAUDE file keeps this AGENTS.md out. `None` if nothing is lost by it.
fn switched_off(start: Start, column: &AgentReport, path: &Path, lines: &Lines) -> Option<Level> {
    let real = start.files.real(path);
    let is_imported_in_vain = (column.skipped.iter())
        .any(|other| other.reason == Reason::External && start.files.real(&other.path) == real);
    if is_imported_in_vain {
        return None;
    }
    let dir = paths::owner(path);
    let beside = column
        .sources
        .iter()
        .find(|source| paths::owner(&source.path) == dir && source.path.ends_with("CLAUDE.md"));
    let Some(beside) = beside else { return Some(Level::Error) };
    let text_of =
        |path| start.files.content(path).map(|it| it.text().into_owned()).unwrap_or_default();
    let own = text_of(path);
    let claude = text_of(&beside.path);
    let is_pointer = own.len() <= MAX_POINTER_BYTES && own.contains("CLAUDE.md");
    // Those two are findings of their own.
    let is_copy = overlap::is_copy(start, path, &beside.path, lines);
    if is_pointer || is_copy || texts::flattened_link(start, &beside.path).is_some() {
        return None;
    }
    // Side by side, each may have been written for its own agent.
    let is_for_claude = own.contains("CLAUDE.md") || own.contains("Claude Code");
    let is_pointed_to = claude.contains("AGENTS.md");
    Some(if is_for_claude && !is_pointed_to { Level::Error } else { Level::Warning })
}

fn left_out(start: Start, column: &AgentReport, columns: &[AgentReport]) -> Option<Finding> {
    if column.evidence != Evidence::Predicted || project_files(start, column).next().is_some() {
        return None;
    }
    let is_blank =
        |source: &Source| column.skip_of(&source.path).is_some_and(|it| it.reason == Reason::Blank);
    let (other, source) = columns.iter().find_map(|other| {
        Some((other.agent, project_files(start, other).find(|source| !is_blank(source))?))
    })?;
    let agent = column.agent.title();
    let name = start.name(&source.path);
    let mut message =
        format!("{agent} gets no project instructions, while {} gets {name}", other.title());
    let skipped = column.skip_of(&source.path);
    let own_fix = skipped.and_then(|skipped| advice::for_skip(start, column.agent, skipped));
    let is_above =
        !source.path.starts_with(start.cwd) && git::root(start.files, start.cwd).is_none();
    let fix = if let Some((skipped, fix)) = skipped.zip(own_fix) {
        message += &format!(": {}", skipped.detail);
        fix
    } else if is_above {
        message += ": outside a git repository it searches no directory above the start";
        format!("run `git init` in {}", start.name(paths::owner(&source.path)))
    } else {
        format!(
            "put the shared rules in {} at the repository's root",
            column.agent.descriptor().advice.main_file
        )
    };
    Some(Finding::new(start, Code::AgentGetsNothing, column.agent, &source.path, message, &fix))
}

/// The files that a column is predicted to get from the project at its start.
fn project_files<'a>(
    start: Start<'a>,
    column: &'a AgentReport,
) -> impl Iterator<Item = &'a Source> {
    column.sources.iter().filter(move |source| {
        let is_project = match source.reason {
            Reason::Project | Reason::Fallback | Reason::Configured => true,
            Reason::Rule if source.path.ancestors().any(|dir| dir.ends_with(".github")) => true,
            Reason::Rule => {
                let owner = paths::owner(&source.path);
                owner != start.home() && start.cwd.starts_with(owner)
            }
            _ => false,
        };
        is_project && source.after_reading.is_none() && source.bytes != Some(0)
    })
}
