//! DSH, observed: its typed record of instruction changes, folded into the files now in force.

use std::path::{Path, PathBuf};

use super::config::Config;
use crate::agent::Agent;
use crate::agents::{observed, records};
use crate::provenance::{Action, Change, Provenance};
use crate::report::{AgentReport, Run, Source};
use crate::start::Start;
use crate::{git, paths, text};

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
