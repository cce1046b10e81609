//! Which project a folder belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dshlens_errors::Files;

use crate::files::DiskFiles;

/// A git worktree, or else a plain folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Project {
    root: PathBuf,
}

impl Project {
    pub fn containing(directory: &Path) -> Self {
        Self { root: canonical(directory) }.or_worktree_of(directory)
    }

    /// The git worktree that holds `directory`, or this project if none does.
    #[must_use]
    pub fn or_worktree_of(&self, directory: &Path) -> Self {
        // A linked worktree and a submodule have a file where a repository has its folder.
        let is_root = |it: &&Path| it.join(".git").is_file() || it.join(".git/HEAD").exists();
        Self {
            root: canonical(directory).ancestors().find(is_root).unwrap_or(&self.root).to_owned(),
        }
    }

    /// Absolute, with no links in it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn files(&self) -> Arc<dyn Files> {
        Arc::new(DiskFiles::new(&self.root))
    }
}

fn canonical(directory: &Path) -> PathBuf {
    dunce::canonicalize(directory).unwrap_or_else(|_| directory.to_owned())
}
