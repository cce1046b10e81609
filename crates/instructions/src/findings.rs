//! Turns columns into findings. A fault that shows from many directories is kept once.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::Agent;
use crate::codes::{Code, Evidence, Reason};
use crate::report::{AgentReport, Finding, Skipped, Source};
use crate::start::Start;
use crate::{advice, paths, text};

/// The file to look at, the code, the file affected, and the agent if the fault is its own.
type Key = (Option<PathBuf>, Code, Option<PathBuf>, Option<Agent>);

#[derive(Default)]
pub(crate) struct Findings {
    found: BTreeMap<Key, Finding>,
    /// Real paths of files that load somewhere, or stay out for a reason that is known or meant.
    accounted_for: HashSet<PathBuf>,
    /// Unless every agent is predicted everywhere, nobody can say that none loads a file.
    has_blind_spot: bool,
}

impl Findings {
    /// Adds what one starting directory shows.
    pub(crate) fn gather(&mut self, start: Start, columns: &[AgentReport]) {
        self.has_blind_spot |=
            columns.iter().filter(|column| column.evidence == Evidence::Predicted).count()
                < Agent::ALL.len();
        for column in columns {
            for source in &column.sources {
                self.accounted_for.insert(start.files.real(&source.path));
                self.add(cut(start, column, source));
            }
            for skipped in
                column.skipped.iter().filter(|skipped| skipped.reason != Reason::NotSearched)
            {
                self.accounted_for.insert(start.files.real(&skipped.path));
                self.add(dropped(start, column, skipped));
            }
            for note in column.diagnostics.iter().filter(|note| note.code.is_finding()) {
                let fix = advice::for_diagnostic(note.code, column.agent);
                let finding = finding(
                    start,
                    note.code,
                    column.agent,
                    note.path.as_deref(),
                    note.message.clone(),
                    fix,
                );
                self.add(Some(Finding { line: note.line, ..finding }));
            }
            self.add(left_out(start, column, columns));
        }
    }

    /// Adds those of `files` that no gathered column had a word for.
    pub(crate) fn gather_unloaded(&mut self, start: Start, files: &[PathBuf]) {
        for path in files {
            if !self.has_blind_spot && !self.accounted_for.contains(&start.files.real(path)) {
                let message = format!("no agent loads {}", start.name(path));
                let finding = finding(
                    start,
                    Code::NeverLoaded,
                    Agent::Dsh,
                    Some(path),
                    message,
                    &advice::for_stray(path),
                );
                self.add(Some(Finding { agents: Agent::ALL.to_vec(), ..finding }));
            }
        }
    }

    pub(crate) fn finish(self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.found.into_values().collect();
        findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        findings
    }

    fn add(&mut self, finding: Option<Finding>) {
        let Some(finding) = finding else { return };
        let agent = finding.agents[0];
        let is_shared = matches!(finding.code, Code::GarbledEncoding | Code::Unreadable);
        let key = (
            finding.path.clone(),
            finding.code,
            finding.subject.clone(),
            (!is_shared).then_some(agent),
        );
        let agents = &mut self.found.entry(key).or_insert(finding).agents;
        if let Err(position) = agents.binary_search(&agent) {
            agents.insert(position, agent);
        }
    }
}

fn finding(
    start: Start,
    code: Code,
    agent: Agent,
    path: Option<&Path>,
    message: String,
    fix: &str,
) -> Finding {
    let path = path.map(Path::to_owned);
    Finding {
        code,
        agents: vec![agent],
        subject: path.clone(),
        path,
        line: None,
        message,
        fix: fix.to_owned(),
        cwd: start.cwd.to_owned(),
    }
}

fn cut(start: Start, column: &AgentReport, source: &Source) -> Option<Finding> {
    if !source.truncated {
        return None;
    }
    let line = source.cut.and_then(|cut| cut.line);
    let place = line.map_or("short".to_owned(), |line| format!("at line {line}"));
    let loss = source
        .cut
        .map(|cut| format!(", losing {} bytes", text::grouped(cut.lost_bytes)))
        .unwrap_or_default();
    let message =
        format!("{} cuts {} {place}{loss}", column.agent.title(), start.name(&source.path));
    let fix = advice::for_budget(column.agent, source.reason);
    Some(Finding {
        line,
        ..finding(start, Code::BudgetCut, column.agent, Some(&source.path), message, fix)
    })
}

fn dropped(start: Start, column: &AgentReport, skipped: &Skipped) -> Option<Finding> {
    let import = skipped.imported_by.last();
    let is_imported_in_vain = || {
        let real = start.files.real(&skipped.path);
        column
            .skipped
            .iter()
            .any(|other| other.reason == Reason::External && start.files.real(&other.path) == real)
    };
    let code = match (skipped.reason, import) {
        (Reason::OverBudget | Reason::TooLarge, _) => Code::BudgetDropped,
        (Reason::Missing | Reason::Unreadable, Some(_)) => Code::ImportBroken,
        (Reason::Unreadable, None) => Code::Unreadable,
        (
            Reason::External | Reason::UnknownExtension | Reason::Punctuation | Reason::TooDeep,
            Some(_),
        ) => Code::ImportDropped,
        (Reason::External | Reason::UnknownExtension, None) => Code::LinkDropped,
        (Reason::SwitchedOff, _) if !is_imported_in_vain() => Code::AgentsMdOff,
        _ => return None,
    };
    let (agent, name, detail) = (column.agent.title(), start.name(&skipped.path), &skipped.detail);
    let message = match code {
        Code::ImportBroken | Code::ImportDropped => {
            format!("{agent} does not import {name}: {detail}")
        }
        Code::Unreadable => format!("{name} cannot be read: {detail}"),
        Code::AgentsMdOff => format!("{name} is switched off: {detail}"),
        _ => format!("{agent} drops {name}: {detail}"),
    };
    let fix = advice::for_skip(column.agent, skipped.reason, import.is_some())?;
    let finding = finding(start, code, column.agent, Some(&skipped.path), message, fix);
    Some(match import {
        Some(import) => {
            Finding { path: Some(import.path.clone()), line: Some(import.line), ..finding }
        }
        None => finding,
    })
}

fn left_out(start: Start, column: &AgentReport, columns: &[AgentReport]) -> Option<Finding> {
    if column.evidence != Evidence::Predicted || project_files(start, column).next().is_some() {
        return None;
    }
    let skip = |source: &Source| column.skip_of(&source.path).map(|skipped| skipped.reason);
    let (other, source) = columns.iter().find_map(|other| {
        Some((
            other.agent,
            project_files(start, other).find(|source| skip(source) != Some(Reason::Blank))?,
        ))
    })?;
    let message = format!(
        "{} gets no project instructions, while {} gets {}",
        column.agent.title(),
        other.title(),
        start.name(&source.path)
    );

    let fix = skip(source)
        .and_then(|reason| advice::for_skip(column.agent, reason, false))
        .unwrap_or(advice::for_nothing(column.agent));
    Some(finding(start, Code::AgentGetsNothing, column.agent, Some(&source.path), message, fix))
}

/// The files that a column is predicted to get from the project at its start.
fn project_files<'a>(
    start: Start<'a>,
    column: &'a AgentReport,
) -> impl Iterator<Item = &'a Source> {
    column.sources.iter().filter(move |source| {
        let is_project = match source.reason {
            Reason::Project | Reason::Fallback => true,
            Reason::Rule => {
                let owner = paths::owner(&source.path);
                owner != start.home() && start.cwd.starts_with(owner)
            }
            _ => false,
        };
        is_project && source.after_reading.is_none() && source.bytes != Some(0)
    })
}
