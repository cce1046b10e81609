//! The sweep: a prediction from every directory in which the answer can differ.
//!
//! The answer depends only on which instruction files and configs lie above the start, and on
//! which imported files lie below it. So it is enough to start in each directory that holds such
//! a file, in the directories above those, and in a plain child of each.

mod shared;
mod tracked;
mod tree;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::SCHEMA;
use crate::codes::{Code, Reason};
use crate::findings::Findings;
use crate::fs::FileSystem;
use crate::paths::{self, Names};
use crate::report::{AgentReport, Diagnostic, Finding};
use crate::request::{Environment, Error, Request};
use crate::start::Workspace;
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
    /// What is wrong, each fault once.
    pub findings: Vec<Finding>,
    /// What the sweep could not see.
    pub diagnostics: Vec<Diagnostic>,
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
    let ignores = Ignores::new(&whole.files, &whole.names.root, &request.environment.git_ignore);
    if scope == SweepScope::WithUserFiles {
        return Ok(sweep(&whole, &ignores));
    }
    let shared = SharedFiles { fs, ignores: &ignores };
    let request = Request {
        cwd: whole.names.root.clone(),
        environment: Environment::new(NOBODY, |_| None),
        ..request.clone()
    };
    let mut sweep =
        sweep(&Workspace { assumes_trust: true, ..Workspace::open(&shared, &request)? }, &ignores);
    // Importing a file that git ignores is how a project makes room for private notes.
    let is_private = |finding: &Finding| {
        finding.subject.as_ref().is_some_and(|path| ignores.covers(path, false))
    };
    sweep.findings.retain(|finding| !is_private(finding));
    Ok(sweep)
}

fn sweep(workspace: &Workspace, ignores: &Ignores) -> Sweep {
    let root = &workspace.names.root;
    let tree = Tree::walk(workspace, ignores);
    let mut starts = Starts {
        tree: &tree,
        pending: BTreeSet::new(),
        tried: HashSet::new(),
        landmarks: HashSet::new(),
    };
    tree.landmarks.iter().chain([root]).for_each(|dir| starts.add_landmark(dir));

    let (mut findings, mut diagnostics) = (Findings::default(), tree.diagnostics.clone());
    while let Some(dir) = starts.next() {
        let start = workspace.start(dir, &[]);
        let columns: Vec<AgentReport> =
            workspace.request.chosen_agents().map(|agent| start.predict(agent)).collect();
        findings.gather(start, &columns);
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
    findings.gather_unloaded(workspace.start(root, &[]), &tree.instruction_files);
    Sweep {
        schema: SCHEMA,
        root: root.clone(),
        directories: starts.tried.len(),
        findings: findings.finish(),
        diagnostics,
        names: workspace.names.clone(),
    }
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
