//! What the observers share: an observed column, set beside today's files and prediction.

use std::path::Path;

use crate::agent::Agent;
use crate::codes::{Code, Evidence, Reason};
use crate::report::{AgentReport, Diagnostic, Run, Source};
use crate::start::Start;

pub(crate) fn identity(agent: Agent) -> String {
    let record = agent.descriptor().record;
    format!("{}'s own {record}, read as {} writes it", agent.title(), agent.measured_version())
}

/// A file that a record names.
pub(crate) fn recorded(path: &Path) -> Source {
    Source::new(path, Reason::Recorded, "the session's record lists it")
}

/// A file that a record names, and whose text it holds.
pub(crate) fn recorded_as(start: Start, path: &Path, is_same: impl Fn(&str) -> bool) -> Source {
    match start.files.content(path).filter(|content| is_same(&content.text())) {
        Some(content) => recorded(path).holding(&content),
        None => Source { changed: true, ..recorded(path) },
    }
}

/// Marks the files of `today` that a record would not show even if they were loaded.
pub(crate) fn unrecorded(
    column: &mut AgentReport,
    today: &AgentReport,
    is_unrecorded: impl Fn(&Source) -> bool,
    sentence: &str,
) {
    for source in today.sources.iter().filter(|source| is_unrecorded(source)) {
        if column.source(&source.path).is_none() {
            column.skip(&source.path, Reason::Unconfirmed, sentence);
        }
    }
    column.note(Diagnostic::new(Code::PartialRecord, sentence));
}

pub(crate) fn column(agent: Agent, run: Run) -> AgentReport {
    AgentReport {
        evidence: Evidence::Observed,
        identity: identity(agent),
        run: Some(run),
        ..AgentReport::predicted(agent)
    }
}

/// Notes the files that changed, and where `today` disagrees. Files that came on demand, for
/// which `came_at_start` is false, are not expected in a prediction.
pub(crate) fn compare(
    start: Start,
    column: &mut AgentReport,
    today: &AgentReport,
    came_at_start: impl Fn(&Source) -> bool,
) {
    let differs = |path: &Path, how: &str| {
        Diagnostic::new(
            Code::DiffersFromPrediction,
            format!("a session started today would {how} {}", start.name(path)),
        )
        .at(path, None)
    };
    let mut notes = Vec::new();
    for source in &column.sources {
        if source.changed {
            let what = if start.files.is_file(&source.path) { "has changed" } else { "is gone" };
            notes.push(
                Diagnostic::new(
                    Code::ChangedSince,
                    format!("{} {what} since the session got it", start.name(&source.path)),
                )
                .at(&source.path, None),
            );
        }
        match today.source(&source.path) {
            _ if today.evidence == Evidence::Unavailable || !came_at_start(source) => {}
            None => notes.push(differs(&source.path, "not load")),
            Some(now) if now.truncated && !source.truncated => {
                notes.push(differs(&source.path, "cut"))
            }
            Some(now) if !now.truncated && source.truncated => {
                notes.push(differs(&source.path, "get all of"))
            }
            Some(_) => {}
        }
    }
    if let Some(cause) =
        today.diagnostics.first().filter(|_| today.evidence == Evidence::Unavailable)
    {
        notes.push(Diagnostic {
            code: Code::DiffersFromPrediction,
            message: format!("today, {}", cause.message),
            ..cause.clone()
        });
    }
    for now in &today.sources {
        if column.source(&now.path).is_none() && column.skip_of(&now.path).is_none() {
            column.skip(
                &now.path,
                Reason::NotRecorded,
                "the session's record does not have it, though a session started today would",
            );
            notes.push(differs(&now.path, "also load"));
        }
    }
    notes.into_iter().for_each(|note| column.note(note));
}
