//! Turns columns into findings. A fault that shows from many directories is kept once.

mod grouping;
mod losses;
mod overlap;
mod texts;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::codes::{Code, Evidence, Level, Reason};
use crate::report::{AgentReport, Finding};
use crate::start::Start;
use crate::{advice, paths};
pub(crate) use grouping::grouped_by_cause;

/// The file to look at, the code, the file affected, and the agent if the fault is its own.
type Key = (Option<PathBuf>, Code, Option<PathBuf>, Option<Agent>);

#[derive(Default)]
pub(crate) struct Findings {
    /// Only these agents' losses are errors.
    agents_in_use: Vec<Agent>,
    found: BTreeMap<Key, Finding>,
    /// Real paths of files that load somewhere, or stay out for a reason that is known or meant.
    accounted_for: HashSet<PathBuf>,
    /// Files whose text has been looked into for an agent.
    read: HashSet<(Agent, PathBuf)>,
    lines: overlap::Lines,
    /// Unless every usual agent is predicted everywhere, nobody can say that none loads a file.
    has_blind_spot: bool,
    agents: Vec<Agent>,
}

impl Findings {
    pub(crate) fn new(agents_in_use: Vec<Agent>) -> Self {
        Self { agents_in_use, ..Self::default() }
    }

    /// Adds what one starting directory shows. `is_usual` says whether people start an agent there.
    pub(crate) fn gather(
        &mut self,
        start: Start,
        columns: &[AgentReport],
        is_usual: impl Fn(Agent) -> bool,
    ) {
        let is_predicted = |agent: Agent| {
            columns.iter().any(|it| it.agent == agent && it.evidence == Evidence::Predicted)
        };
        self.has_blind_spot |= !start.workspace.default_agents().iter().copied().all(is_predicted);
        self.agents = columns.iter().map(|column| column.agent).collect();
        for column in columns {
            let passed_over = column.skipped.iter().filter(|it| it.reason != Reason::NotSearched);
            let known =
                column.sources.iter().map(|it| &it.path).chain(passed_over.map(|it| &it.path));
            self.accounted_for.extend(known.map(|path| start.files.real(path)));

            let mut found = losses::of(start, column, columns, &self.lines);
            for (index, source) in column.sources.iter().enumerate() {
                if self.read.insert((column.agent, source.path.clone())) {
                    found.extend(texts::of(start, column, source));
                    found.extend(overlap::loaded_twice(start, column, index, &self.lines));
                }
            }
            for finding in found {
                let is_reachable = is_usual(column.agent) || !depends_on_start(&finding);
                let level = if is_reachable { finding.level } else { Level::Warning };
                self.add(Finding { level, ..finding });
            }
        }
    }

    /// Adds those of `files` that no gathered column had a word for, and the copies that differ.
    pub(crate) fn gather_unloaded(&mut self, start: Start, files: &[PathBuf]) {
        let is_unloaded = |path: &Path| {
            !self.has_blind_spot && !self.accounted_for.contains(&start.files.real(path))
        };
        let strays = files.iter().filter(|path| is_unloaded(path) || is_misplaced(start, path));
        let mut found: Vec<_> = strays.map(|path| stray(start, path)).collect();
        found.extend(overlap::drifted_copies(start, files, &self.lines));
        for finding in found {
            self.add(Finding { agents: self.agents.clone(), ..finding });
        }
    }

    /// Each file's own, not yet grouped.
    pub(crate) fn finish(self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.found.into_values().collect();
        findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        findings
    }

    pub(crate) fn add(&mut self, mut finding: Finding) {
        if !finding.agents.iter().any(|agent| self.agents_in_use.contains(agent)) {
            if is_only_for_users_of_the_agent(finding.code) {
                return;
            }
            finding.level = Level::Warning;
        }
        let is_shared = matches!(
            finding.code,
            Code::GarbledEncoding | Code::Unreadable | Code::LinkAsText | Code::ImportBroken
        );
        let owner = finding.agents.first().copied().filter(|_| !is_shared);
        let key = (finding.path.clone(), finding.code, finding.subject.clone(), owner);
        let known = self.found.entry(key).or_insert_with(|| finding.clone());
        let mut agents = [known.agents.clone(), finding.agents.clone()].concat();
        agents.sort();
        agents.dedup();
        if finding.level > known.level {
            *known = finding;
        }
        known.agents = agents;
    }
}

/// Whether it may not happen to somebody who starts at the root and reads files from there.
fn depends_on_start(finding: &Finding) -> bool {
    finding.is_of_this_start
        || matches!(
            finding.code,
            Code::AgentCannotStart
                | Code::AgentGetsNothing
                | Code::BudgetCut
                | Code::BudgetDropped
                | Code::ConfigBroken
        )
}

/// These are noise about an agent that nobody here uses.
fn is_only_for_users_of_the_agent(code: Code) -> bool {
    matches!(
        code,
        Code::ImportNotFollowed
            | Code::LoadedTwice
            | Code::SkillNotLoaded
            | Code::SubagentNotLoaded
    )
}

impl Finding {
    /// An error of one agent, about the file at `path`.
    pub(crate) fn new(
        start: Start,
        code: Code,
        agent: Agent,
        path: &Path,
        message: String,
        fix: &str,
    ) -> Self {
        Self {
            code,
            level: Level::Error,
            agents: vec![agent],
            path: Some(path.to_owned()),
            subject: Some(path.to_owned()),
            line: None,
            files: Vec::new(),
            message,
            fix: fix.to_owned(),
            cwd: start.cwd.to_owned(),
            is_of_this_start: false,
        }
    }

    pub(crate) fn into_warning(self) -> Self {
        Self { level: Level::Warning, ..self }
    }
}

/// `.agent/AGENTS.md` in place of AGENTS.md loads only for somebody who starts in that folder.
fn is_misplaced(start: Start, path: &Path) -> bool {
    let folder = paths::parent(path);
    (path.ends_with(".agent/AGENTS.md") || path.ends_with(".agents/AGENTS.md"))
        && !start.files.is_file(&paths::parent(folder).join("AGENTS.md"))
}

fn stray(start: Start, path: &Path) -> Finding {
    let name = start.name(path);
    let message = match is_misplaced(start, path) {
        true => format!("no agent looks for {name}, unless it works in that folder"),
        false => format!("no agent loads {name}"),
    };
    let finding =
        Finding::new(start, Code::NeverLoaded, Agent::Dsh, path, message, &advice::for_stray(path));
    // AGENT.md is another agent's name, and deeper down a near name may be a page about agents.
    let is_in_agents_folder = paths::parent(path)
        .ancestors()
        .any(|dir| dir.ends_with(".claude") || dir.ends_with(".codex") || dir.ends_with(".agent"));
    let is_at_root =
        paths::parent(path) == start.workspace.names.root && !path.ends_with("AGENT.md");
    if is_in_agents_folder || is_at_root { finding } else { finding.into_warning() }
}
