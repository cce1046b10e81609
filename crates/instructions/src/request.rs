//! A request, and the errors that it can give.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::paths;
use crate::provenance::Provenance;

/// The home directory and variables with which the agents would be started.
#[derive(Clone, Debug)]
pub struct Environment {
    pub(crate) home: PathBuf,
    pub(crate) variables: BTreeMap<&'static str, OsString>,
    /// Git's global ignore file, which tells [`check`](crate::check) the user's own files.
    pub(crate) git_ignore: PathBuf,
}

impl Environment {
    /// Where DSH, started in `cwd`, keeps its profiles and session logs.
    pub fn dsh_home(&self, cwd: &Path) -> PathBuf {
        paths::expand(&self.home, cwd, self.variable("DSH_HOME").unwrap_or(Path::new("~/.dsh")))
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&Path> {
        self.variables.get(name).map(Path::new)
    }
}

/// A question about one starting directory. Make one with [`Request::new`], then set its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Where the agents start. Absolute; links in it are followed.
    pub cwd: PathBuf,
    /// What the agents are started with.
    pub environment: Environment,
    /// The agents to report on. With none, the default, these are DSH, Codex, Claude Code and
    /// any other whose files the project or the home has.
    pub agents: Vec<Agent>,
    /// Files that the agents then read, in turn. Relative ones are taken from `cwd`.
    pub touch: Vec<PathBuf>,
    /// Claude Code's `--add-dir`. Relative ones are taken from `cwd`.
    pub claude_add_dirs: Vec<PathBuf>,
    /// Codex's `--profile`.
    pub codex_profile: Option<String>,
    /// Replaces `project_doc_fallback_filenames` from Codex's config.
    pub codex_fallbacks: Option<Vec<String>>,
    /// Replaces `project_doc_max_bytes` from Codex's config.
    pub codex_max_bytes: Option<u64>,
    /// The DSH profile whose patch file applies; `headless` by default.
    pub dsh_profile: String,
    /// Observe DSH from this provenance instead of predicting. An error says why there is none,
    /// and makes the column unavailable.
    pub dsh_provenance: Option<Result<Provenance, String>>,
    /// Observe the other agents from their own records instead of predicting.
    pub records: Option<Records>,
}

impl Request {
    /// Predicts the agents at their start in `cwd`.
    pub fn new(cwd: impl Into<PathBuf>, environment: Environment) -> Self {
        Self {
            cwd: cwd.into(),
            environment,
            agents: Vec::new(),
            touch: Vec::new(),
            claude_add_dirs: Vec::new(),
            codex_profile: None,
            codex_fallbacks: None,
            codex_max_bytes: None,
            dsh_profile: "headless".to_owned(),
            dsh_provenance: None,
            records: None,
        }
    }
}

/// Which of a directory's sessions to observe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Records {
    /// The one that was last active.
    Newest,
    /// The one whose id starts with this.
    Session(String),
}

/// Why there is no answer at all. Trouble with a single file or agent is a diagnostic instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The home directory is unknown.
    #[error("cannot find the home directory; set HOME")]
    NoHome,
    /// The starting directory cannot be used.
    #[error("cannot start in {}", path.display())]
    Directory {
        /// The directory as it was given.
        path: PathBuf,
        /// What is wrong with it.
        source: io::Error,
    },
    /// The project's `dshlens.toml` cannot be used.
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Config {
        /// The file.
        path: PathBuf,
        /// The line of the mistake, from 1.
        line: Option<usize>,
        /// What is wrong.
        message: String,
    },
    /// The file to explain is not there.
    #[error("there is no file {}", .0.display())]
    NoSuchFile(PathBuf),
}
