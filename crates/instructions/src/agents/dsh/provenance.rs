//! DSH, observed: its typed record of instruction changes, folded into the files now in force.
//! The caller decodes DSH's events; this crate only gets the changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::config::Config;
use crate::agents::Agent;
use crate::agents::{observed, records};
use crate::report::{AgentReport, Run, Source};
use crate::start::Start;
use crate::{git, paths, text};

/// The `agent-instructions` changes on a session's model-visible surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Provenance {
    /// The session's id.
    pub session: String,
    /// The session's current working directory.
    pub cwd: PathBuf,
    /// The changes, oldest first.
    pub changes: Vec<Change>,
    /// The root that the changes' paths start from, relative to `cwd`. Found from the files if absent.
    pub project_root: Option<PathBuf>,
    /// The log on disk, if that is where this comes from.
    pub record: Option<PathBuf>,
    /// The time of the session's last event.
    pub last_active: Option<SystemTime>,
}

impl Provenance {
    /// Provenance of which nothing more is known.
    pub fn new(session: impl Into<String>, cwd: impl Into<PathBuf>, changes: Vec<Change>) -> Self {
        Self {
            session: session.into(),
            cwd: cwd.into(),
            changes,
            project_root: None,
            record: None,
            last_active: None,
        }
    }
}

/// One entry of an event's `changes`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// What happens to the file.
    pub action: Action,
    /// As DSH writes it: relative to the project root, or a global file's label.
    pub path: String,
    /// SHA-1 of the file's text then.
    pub digest: Option<String>,
    /// How many bytes were sent, if the budget cut the file.
    pub kept_bytes: Option<u64>,
}

impl Change {
    /// A change to a file that was not cut.
    pub fn new(action: Action, path: impl Into<String>, digest: Option<String>) -> Self {
        Self { action, path: path.into(), digest, kept_bytes: None }
    }
}

/// What a [`Change`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// The file comes into force.
    Set,
    /// Its text is exchanged.
    Replace,
    /// It no longer applies.
    Remove,
}

pub(crate) fn observe(start: Start, provenance: &Provenance) -> Result<AgentReport, String> {
    if start.files.real(&provenance.cwd) != start.cwd {
        return Err("that DSH session works in another directory".to_owned());
    }
    if provenance.changes.is_empty() {
        return Err(
            "the DSH session has no typed record of instructions in what its model now sees"
                .to_owned(),
        );
    }
    let root = match &provenance.project_root {
        Some(relative) => paths::absolute(start.cwd, relative),
        None => {
            let markers = Config::load(start, &mut AgentReport::predicted(Agent::Dsh))
                .unwrap_or_else(|_| Config::shipped())
                .root_markers;
            git::marked_root(start.files, start.cwd, &markers).unwrap_or(start.cwd).to_owned()
        }
    };
    let run = Run {
        id: provenance.session.clone(),
        record: provenance.record.clone(),
        time: provenance.last_active.and_then(records::timestamp),
        version: None,
    };
    let mut column = observed::column(Agent::Dsh, run);
    for change in in_force(&provenance.changes) {
        column.sources.push(source(start, &locate(start, &root, &change.path), change));
    }
    let came_on_demand = |source: &Source| {
        paths::parent(&source.path) != start.cwd && source.path.starts_with(start.cwd)
    };
    observed::compare(
        start,
        &mut column,
        &start.workspace.start(start.cwd, &[]).predict(Agent::Dsh),
        |source| !came_on_demand(source),
    );
    Ok(column)
}

/// The last change to each file that still applies. A replaced file keeps its place.
fn in_force(changes: &[Change]) -> Vec<&Change> {
    let mut files: Vec<&Change> = Vec::new();
    for change in changes {
        match (change.action, files.iter_mut().find(|file| file.path == change.path)) {
            (Action::Replace, Some(file)) => *file = change,
            (action, _) => {
                files.retain(|file| file.path != change.path);
                files.extend((action != Action::Remove).then_some(change));
            }
        }
    }
    files
}

fn locate(start: Start, root: &Path, label: &str) -> PathBuf {
    let [dsh, agents] = super::globals(start);
    match label {
        "$DSH_HOME/AGENTS.md" => dsh.path,
        "$DSH_AGENTS_HOME/AGENTS.md" => agents.path,
        _ => paths::expand(start.home(), root, label),
    }
}

fn source(start: Start, path: &Path, change: &Change) -> Source {
    let now = start.files.read(path).and_then(Result::ok);
    let same = now.as_ref().filter(|now| change.digest.is_some() && now.digest() == change.digest);
    let text = same.map(|content| text::without_bom(&content.bytes));
    let source = Source {
        bytes: text.map(|text| text.len() as u64),
        digest: change.digest.clone(),
        changed: now.is_none() || (change.digest.is_some() && same.is_none()),
        ..observed::recorded(path)
    };
    match change.kept_bytes {
        Some(kept) => source.cut_to(
            kept,
            text.zip(usize::try_from(kept).ok()).map(|(text, kept)| text::line_at(text, kept)),
        ),
        None => source,
    }
}
