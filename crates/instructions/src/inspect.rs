//! Puts a report together: a column for each agent, the files that none mentions, the findings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::agents::observed;
use crate::codes::{Code, Evidence, Reason};
use crate::findings::{self, Findings};
use crate::fs::FileSystem;
use crate::matrix::Cells;
use crate::report::{AgentReport, Diagnostic, Report};
use crate::request::{Error, Request};
use crate::start::{Start, Workspace};
use crate::{SCHEMA, candidates, not_modelled, paths, tokens};

/// What each agent loads when started in the request's directory.
pub fn report(fs: &dyn FileSystem, request: &Request) -> Result<Report, Error> {
    let workspace = Workspace::open(fs, request)?;
    let touched = workspace.touched();
    let start = workspace.start(&workspace.cwd, &touched);
    let mut agents: Vec<_> =
        workspace.chosen_agents().into_iter().map(|agent| column(start, agent)).collect();
    agents.iter_mut().for_each(|column| tokens::estimate(start.files, column));

    let candidates = nearby_files(start);
    for column in agents.iter_mut().filter(|column| column.evidence == Evidence::Predicted) {
        let cells = Cells::of(column);
        let mut met = HashSet::new();
        let unlisted: Vec<_> =
            candidates.iter().filter(|path| !cells.lists(path) && met.insert(*path)).collect();
        for path in unlisted {
            column.skip(path, Reason::NotSearched, not_searched(column.agent));
        }
    }
    let mut findings = Findings::new(workspace.agents_in_use());
    findings.gather(start, &agents, |_| true);
    findings.gather_unloaded(start, &candidates);
    Ok(Report {
        schema: SCHEMA,
        cwd: workspace.cwd.clone(),
        agents,
        findings: findings::grouped_by_cause(findings.finish(), &workspace.names),
        diagnostics: not_modelled::notes(start),
        names: workspace.names.clone(),
    })
}

/// Observed if the request asks for that, and then never predicted.
pub(crate) fn column(start: Start, agent: Agent) -> AgentReport {
    let Some(seen) = (agent.descriptor().observe)(start) else { return start.predict(agent) };
    let mut column = match seen {
        Ok(column) => column,
        Err(cause) => {
            let unavailable =
                AgentReport::unavailable(agent, Diagnostic::new(Code::NoRecord, cause));
            return AgentReport { identity: observed::identity(agent), ..unavailable };
        }
    };
    for offered in start.predict(agent).offered {
        let detail =
            "skills and subagents are predicted only; a session started today would list it";
        column.skip(&offered.path, Reason::Unconfirmed, detail);
    }
    column
}

pub(crate) fn not_searched(agent: Agent) -> String {
    format!("{} does not look for this name in this place", agent.title())
}

/// The instruction files between the repository's root and the start.
fn nearby_files(start: Start) -> Vec<PathBuf> {
    let root: &Path = &start.workspace.names.root;
    let in_dir = |dir| {
        candidates::in_dir(
            start.files,
            dir,
            &start.files.list(dir).unwrap_or_default(),
            dir == root,
        )
    };
    paths::chain(root, start.cwd).into_iter().flat_map(in_dir).collect()
}
