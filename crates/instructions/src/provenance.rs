//! DSH's record of instruction changes. The caller decodes DSH's events into it.

use std::path::PathBuf;
use std::time::SystemTime;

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
