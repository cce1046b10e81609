//! One file's fate with each agent. Where a column does not mention the file, the resolver is
//! asked again, as if a file beside it were read and as if the agent started there.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::agent::Agent;
use crate::agents::definitions;
use crate::codes::{Evidence, Reason};
use crate::files::Entry;
use crate::fs::FileSystem;
use crate::matrix::Cell;
use crate::paths::{self, Names};
use crate::report::{AgentReport, Cut, Diagnostic, Import};
use crate::request::{Error, Request};
use crate::start::{Start, Workspace};
use crate::{SCHEMA, advice, inspect, not_modelled};

/// Why each agent loads a file or does not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    schema: u32,
    /// The starting directory's real path.
    #[serde(serialize_with = "paths::lossy")]
    pub cwd: PathBuf,
    /// The file asked about.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// One for each agent asked about.
    pub agents: Vec<Verdict>,
    #[serde(skip)]
    names: Names,
}

impl Explanation {
    /// A short name for a path: relative to the repository, under `~`, or else absolute.
    pub fn name(&self, path: &Path) -> String {
        self.names.local(path)
    }
}

/// One agent's part of an [`Explanation`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The agent.
    pub agent: Agent,
    /// How the verdict is known.
    pub evidence: Evidence,
    /// What becomes of the file.
    #[serde(flatten)]
    pub cell: Cell,
    /// The rule that decides it; none if the column is unavailable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The same in words.
    pub detail: String,
    /// The link or target by which the agent meets the file, if not by its own name.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "paths::lossy_option")]
    pub found_as: Option<PathBuf>,
    /// The imports that lead to it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imported_by: Vec<Import>,
    /// Where it is cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
    /// For a deferred rule, the patterns that it waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<String>,
    /// What else is wrong with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// How to make all of it arrive as meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

/// Explains `file`, which is taken from the request's directory if it is relative.
pub fn why(fs: &dyn FileSystem, request: &Request, file: &Path) -> Result<Explanation, Error> {
    let workspace = Workspace::open(fs, request)?;
    let touched = workspace.touched();
    let start = workspace.start(&workspace.cwd, &touched);
    let path = paths::absolute(&workspace.cwd, file);
    let columns: Vec<_> =
        workspace.chosen_agents().into_iter().map(|agent| inspect::column(start, agent)).collect();
    let is_there = !matches!(workspace.files.entry(&path), Entry::Missing | Entry::Directory);
    if !is_there && columns.iter().all(|column| mentioned(start, column, &path).is_none()) {
        return Err(Error::NoSuchFile(path));
    }
    let agents = columns.iter().map(|column| verdict(start, column, &path)).collect();
    Ok(Explanation {
        schema: SCHEMA,
        cwd: workspace.cwd.clone(),
        path,
        agents,
        names: workspace.names.clone(),
    })
}

fn verdict(start: Start, column: &AgentReport, path: &Path) -> Verdict {
    let agent = column.agent;
    if column.evidence == Evidence::Unavailable {
        let cause =
            column.diagnostics.first().map(|cause| cause.message.clone()).unwrap_or_default();
        return Verdict::new(column, Cell::Unknown, None, cause);
    }
    if let Some(verdict) = mentioned(start, column, path) {
        return verdict;
    }
    if column.evidence == Evidence::Observed {
        return Verdict::new(
            column,
            Cell::Absent,
            Some(Reason::NotRecorded),
            "the session's record does not have it".to_owned(),
        );
    }
    let dir = definitions::recognise(path).map_or(paths::owner(path), |(_, dir)| dir);
    let neighbour = [dir.join("file")];
    if let Some(later) =
        mentioned(start, &start.workspace.start(start.cwd, &neighbour).predict(agent), path)
    {
        return match later.cell {
            Cell::Loaded { .. } | Cell::Cut { .. } | Cell::Listed => {
                let detail = format!("it loads once a file in {} is read", start.name(dir));
                Verdict { cell: Cell::Deferred, reason: Some(Reason::Deferred), detail, ..later }
            }
            _ => later,
        };
    }
    let there = start.files.real(dir);
    let elsewhere = format!("{} does not search its directory from here", agent.title());
    let go_there = format!(
        "start {} in {}, or move the text to a directory that it searches",
        agent.title(),
        start.name(dir)
    );
    let (detail, fix) =
        match mentioned(start, &start.workspace.start(&there, &[]).predict(agent), path) {
            Some(there) if there.cell == Cell::Absent => (
                format!(
                    "{elsewhere}; started in {}, it is still skipped: {}",
                    start.name(dir),
                    there.detail
                ),
                there.fix,
            ),
            Some(_) => (elsewhere, Some(go_there)),
            None => (inspect::not_searched(agent), advice::for_unsearched(agent, path)),
        };
    Verdict {
        fix,
        notes: Vec::from_iter(not_modelled::note_on(path)),
        ..Verdict::new(column, Cell::Absent, Some(Reason::NotSearched), detail)
    }
}

/// What a column says about the file, under its own name or through a link.
fn mentioned(start: Start, column: &AgentReport, path: &Path) -> Option<Verdict> {
    let real = start.files.real(path);
    let is_same = |other: &Path| start.files.real(other) == real;
    let source =
        column.source(path).or_else(|| column.sources.iter().find(|source| is_same(&source.path)));
    let skipped = column
        .skip_of(path)
        .or_else(|| column.skipped.iter().find(|skipped| is_same(&skipped.path)));
    if let Some(offered) = column.offered.iter().find(|it| source.is_none() && is_same(&it.path)) {
        let detail =
            format!("it is a {}, whose text loads when the model asks for it", offered.kind);
        let verdict = Verdict::new(column, Cell::Listed, Some(Reason::Offered), detail);
        return Some(Verdict {
            found_as: (offered.path != path).then(|| offered.path.clone()),
            ..verdict
        });
    }
    let (found, verdict) = match (source, skipped) {
        (Some(source), _) => {
            let verdict = Verdict {
                imported_by: source.imported_by.clone(),
                cut: source.cut,
                fix: source
                    .truncated
                    .then(|| advice::for_budget(column.agent, source.reason).to_owned()),
                ..Verdict::new(
                    column,
                    Cell::of(column, &source.path),
                    Some(source.reason),
                    source.detail.clone(),
                )
            };
            (&source.path, verdict)
        }
        (None, Some(skipped)) => {
            let verdict = Verdict {
                imported_by: skipped.imported_by.clone(),
                patterns: skipped.patterns.clone(),
                fix: advice::for_skip(start, column.agent, skipped),
                ..Verdict::new(
                    column,
                    Cell::of(column, &skipped.path),
                    Some(skipped.reason),
                    skipped.detail.clone(),
                )
            };
            (&skipped.path, verdict)
        }
        (None, None) => return None,
    };
    let is_news = |note: &&Diagnostic| {
        note.path.as_ref() == Some(found) && !note.message.ends_with(&verdict.detail)
    };
    let notes: Vec<_> = column.diagnostics.iter().filter(is_news).collect();
    let mend = notes
        .iter()
        .find(|note| note.code.is_finding())
        .map(|note| advice::for_diagnostic(note, column.agent).to_owned());
    Some(Verdict {
        found_as: (found != path).then(|| found.clone()),
        notes: notes.iter().map(|note| note.message.clone()).collect(),
        fix: verdict.fix.clone().or(mend),
        ..verdict
    })
}

impl Verdict {
    fn new(column: &AgentReport, cell: Cell, reason: Option<Reason>, detail: String) -> Self {
        Self {
            agent: column.agent,
            evidence: column.evidence,
            cell,
            reason,
            detail,
            found_as: None,
            imported_by: Vec::new(),
            cut: None,
            patterns: Vec::new(),
            notes: Vec::new(),
            fix: None,
        }
    }
}
