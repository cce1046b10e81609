//! The sweep: a prediction from every directory in which the answer can differ.
//!
//! The answer depends only on which instruction files and configs lie above the start, and on
//! which imported files lie below it. So it is enough to start in each directory that holds such
//! a file, in the directories above those, and in a plain child of each.

mod config;
mod patterns;
mod scopes;
mod shared;
mod stale_paths;
mod tracked;
mod tree;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::agent::Agent;
use crate::agents::claude;
use crate::codes::{Code, Reason};
use crate::findings::{self, Findings};
use crate::fs::FileSystem;
use crate::paths::{self, Names};
use crate::repair::Repair;
use crate::report::{AgentReport, Diagnostic, Finding};
use crate::request::{Environment, Error, Request};
use crate::start::{Start, Workspace};
use crate::{SCHEMA, not_modelled};
use config::Config;
use shared::{Ignores, SharedFiles};
use tree::Tree;

/// Stands in for the home directory when the user's files are left out.
const NOBODY: &str = "/nonexistent";

/// Which files a sweep takes into account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SweepScope {
    /// Only what a fresh checkout has, so that the answer is the same on every machine.
    Repository,
    /// Also the user's home files, settings and variables, and files that git ignores.
    WithUserFiles,
}

/// The result of [`check`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    schema: u32,
    /// The repository's root, or the request's directory outside one.
    #[serde(serialize_with = "paths::lossy")]
    pub root: PathBuf,
    /// How many starting directories were tried.
    pub directories: usize,
    /// What is wrong, each cause once and errors first.
    pub findings: Vec<Finding>,
    /// What the sweep could not see.
    pub diagnostics: Vec<Diagnostic>,
    /// The safe repairs for the findings, each with the code that it mends.
    #[serde(skip)]
    pub repairs: Vec<(Code, Repair)>,
    #[serde(skip)]
    names: Names,
}

impl Sweep {
    /// A short name for a path: relative to the repository, under `~`, or else absolute.
    pub fn name(&self, path: &Path) -> String {
        self.names.local(path)
    }
}

/// Sweeps the repository that holds the request's directory. Always a prediction.
pub fn check(fs: &dyn FileSystem, request: &Request, scope: SweepScope) -> Result<Sweep, Error> {
    let whole = Workspace::open(fs, request)?;
    let root = &whole.names.root;
    let config = Config::read(&whole.files, root)?;
    let ignores = Ignores::new(&whole.files, root, &request.environment.git_ignore);
    let mut request = Request { cwd: root.clone(), ..request.clone() };
    if request.agents.is_empty() {
        request.agents.clone_from(&config.agents);
    }
    if scope == SweepScope::WithUserFiles {
        return Ok(sweep(&Workspace::open(fs, &request)?, &whole, &ignores, &config));
    }
    request.environment = Environment::new(NOBODY, |_| None);
    let shared = SharedFiles { fs, ignores: &ignores };
    let workspace = Workspace { assumes_trust: true, ..Workspace::open(&shared, &request)? };
    Ok(sweep(&workspace, &whole, &ignores, &config))
}

/// `whole` sees every file, where `workspace` may see only those of a fresh checkout.
fn sweep(workspace: &Workspace, whole: &Workspace, ignores: &Ignores, config: &Config) -> Sweep {
    let root = &workspace.names.root;
    let at_root = workspace.start(root, &[]);
    let tree = Tree::walk(workspace, ignores);
    let agents = workspace.chosen_agents();
    let mut findings = Findings::new(workspace.agents_in_use());
    let mut diagnostics = tree.diagnostics.clone();
    let directories = start_everywhere(workspace, &tree, config, &mut findings, &mut diagnostics);
    diagnostics.extend(not_modelled::notes(at_root));

    findings.gather_unloaded(at_root, &tree.instruction_files);
    if agents.contains(&Agent::Claude) {
        scopes::unmatched(at_root, &tree, ignores).into_iter().for_each(|it| findings.add(it));
    }
    let on_disk = whole.start(root, &[]);
    for finding in stale_paths::find(on_disk, &tree.instruction_files, ignores, &agents) {
        findings.add(finding);
    }
    // Importing a file that git ignores is how a project makes room for private notes.
    let is_private = |finding: &Finding| {
        workspace.assumes_trust
            && finding.subject.as_ref().is_some_and(|path| ignores.covers(path, false))
    };
    let wanted = findings.finish().into_iter().filter(|finding| !is_private(finding));
    let findings: Vec<_> = wanted
        .filter_map(|finding| Some(Finding { level: config.level_of(&finding, root)?, ..finding }))
        .collect();
    Sweep {
        schema: SCHEMA,
        root: root.clone(),
        directories,
        repairs: repairs(on_disk, &findings, ignores),
        findings: findings::grouped_by_cause(findings, &workspace.names),
        diagnostics,
        names: workspace.names.clone(),
    }
}

/// Gives the number of starting directories.
fn start_everywhere(
    workspace: &Workspace,
    tree: &Tree,
    config: &Config,
    findings: &mut Findings,
    diagnostics: &mut Vec<Diagnostic>,
) -> usize {
    let root = &workspace.names.root;
    let agents = workspace.chosen_agents();
    let listed = config.starts();
    let is_listed = |dir: &Path| Some(listed.as_ref()?(dir.strip_prefix(root).ok()?));
    let mut starts =
        Starts { tree, pending: BTreeSet::new(), tried: HashSet::new(), landmarks: HashSet::new() };
    tree.landmarks.iter().chain([root]).for_each(|dir| starts.add_landmark(dir));
    tree.directories()
        .filter(|dir| is_listed(dir) == Some(true))
        .for_each(|dir| starts.add_landmark(dir));

    while let Some(dir) = starts.next() {
        let start = workspace.start(dir, &[]);
        let columns: Vec<AgentReport> = agents.iter().map(|&agent| start.predict(agent)).collect();
        // A file for an agent that loads nothing on demand is there for those who start beside it.
        let has_own_file = |agent: Agent| {
            let agent = agent.descriptor();
            !agent.loads_on_demand
                && agent.names.iter().any(|name| start.files.is_file(&dir.join(name)))
        };
        findings.gather(start, &columns, |agent| {
            is_listed(dir).unwrap_or_else(|| dir == root || has_own_file(agent))
        });
        for source in columns.iter().flat_map(|column| &column.sources) {
            let real = workspace.files.real(&source.path);
            if source.reason == Reason::Import || real != source.path {
                starts.add_landmark(paths::parent(&real));
            }
        }
        for note in columns.iter().flat_map(|column| &column.diagnostics) {
            if matches!(note.code, Code::CannotPredict | Code::LimitReached)
                && !diagnostics.contains(note)
            {
                diagnostics.push(note.clone());
            }
        }
    }
    starts.tried.len()
}

/// At most one for each file, and only for the repository's own.
fn repairs(start: Start, findings: &[Finding], ignores: &Ignores) -> Vec<(Code, Repair)> {
    let mut touched = HashSet::new();
    let mut is_free = |path: &PathBuf| {
        path.starts_with(&start.workspace.names.root)
            && !ignores.covers(path, false)
            && touched.insert(path.clone())
    };
    let repairs = findings.iter().filter_map(|it| Some((it.code, claude::repair(start, it)?)));
    let is_safe = |(_, repair): &(Code, Repair)| {
        let moved_from = repair.old_path.as_ref().filter(|old| **old != repair.new_path);
        is_free(&repair.new_path) && moved_from.is_none_or(&mut is_free)
    };
    repairs.filter(is_safe).collect()
}

/// The directories to start in, shallowest first, so that a finding names the simplest way to see it.
struct Starts<'a> {
    tree: &'a Tree,
    /// Directories that hold something that matters, or lie above one that does.
    landmarks: HashSet<&'a Path>,
    /// Each with its depth.
    pending: BTreeSet<(usize, &'a Path)>,
    tried: HashSet<&'a Path>,
}

impl<'a> Starts<'a> {
    fn add_landmark(&mut self, dir: &Path) {
        for dir in dir.ancestors().filter_map(|dir| self.tree.find(dir)) {
            if !self.landmarks.insert(dir) {
                break;
            }
            self.pending.insert((dir.components().count(), dir));
            // The parent's plain child may have been this one.
            self.pending.extend(
                self.tree.find(paths::parent(dir)).map(|above| (above.components().count(), above)),
            );
        }
    }

    fn next(&mut self) -> Option<&'a Path> {
        loop {
            let (depth, dir) = self.pending.pop_first()?;
            if self.landmarks.contains(dir) {
                let plain = self.tree.children(dir).find(|child| !self.landmarks.contains(child));
                self.pending.extend(plain.map(|child| (depth + 1, child)));
            }
            if self.tried.insert(dir) {
                return Some(dir);
            }
        }
    }
}
