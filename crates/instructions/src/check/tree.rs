//! One walk over the repository, which lists each directory once and opens no ordinary file.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::shared::Ignores;
use crate::agents::codex;
use crate::codes::Code;
use crate::files::ReadError;
use crate::fs::{DirEntry, FileKind};
use crate::report::Diagnostic;
use crate::start::Workspace;
use crate::{candidates, paths, text};

/// Never somewhere that a user starts an agent.
const NEVER_ENTERED: [&str; 4] = [".git", ".claude", ".codex", "node_modules"];
/// dshlens's own cap on the directories of one sweep.
const MAX_DIRECTORIES: usize = 1_000_000;
/// And on their depth, since each start looks at every directory above it.
const MAX_DEPTH: usize = 64;

/// The names in a directory that was entered.
struct Listing {
    children: Vec<OsString>,
    files: Vec<OsString>,
}

#[derive(Default)]
pub(super) struct Tree {
    directories: HashMap<OsString, Listing>,
    /// The directories that hold an instruction file or an agent's folder.
    pub(super) landmarks: Vec<PathBuf>,
    pub(super) instruction_files: Vec<PathBuf>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Tree {
    pub(super) fn walk(workspace: &Workspace, ignores: &Ignores) -> Self {
        let root = &workspace.names.root;
        let is_repository = workspace.files.exists(&root.join(".git"));
        let mut fallbacks = codex::fallback_names(workspace.start(root, &[]));
        let mut tree = Self::default();
        let mut pending = vec![(root.clone(), ignores.outermost())];
        while let Some((dir, mut rules)) = pending.pop() {
            if tree.directories.len() == MAX_DIRECTORIES {
                let message = format!(
                    "only the first {} directories were swept",
                    text::grouped(MAX_DIRECTORIES as u64)
                );
                tree.diagnostics.push(Diagnostic::new(Code::LimitReached, message));
                break;
            }
            if dir.strip_prefix(root).is_ok_and(|below| below.iter().count() > MAX_DEPTH) {
                let message = format!("no directory more than {MAX_DEPTH} levels deep was swept");
                let note = Diagnostic::new(Code::LimitReached, message);
                if !tree.diagnostics.contains(&note) {
                    tree.diagnostics.push(note);
                }
                continue;
            }
            let entries = match workspace.files.fs.list_dir(&dir) {
                Ok(entries) => entries,
                Err(error) => {
                    let message = format!(
                        "{} was not swept: {}",
                        workspace.names.portable(&dir),
                        ReadError::from(error)
                    );
                    tree.diagnostics
                        .push(Diagnostic::new(Code::CannotPredict, message).at(&dir, None));
                    continue;
                }
            };
            let has = |name: &str| entries.iter().any(|entry| entry.name == name);
            let is_nested_repository = has(".git") && dir != *root;
            // A submodule or worktree is another project, and may be absent in CI.
            if is_nested_repository && is_repository {
                continue;
            }
            if has(".codex") {
                fallbacks.extend(codex::fallback_names(workspace.start(&dir, &[])));
                fallbacks.sort();
                fallbacks.dedup();
            }
            if has(".gitignore") {
                rules = ignores.within(&dir, &rules);
            }
            let matters = |entry: &DirEntry| {
                candidates::is_near_name(entry)
                    || candidates::folders().any(|name| entry.name == name)
                    || fallbacks.iter().any(|name| entry.name == **name)
            };
            if is_nested_repository || entries.iter().any(matters) {
                tree.instruction_files.extend(candidates::in_dir(
                    &workspace.files,
                    &dir,
                    &entries,
                    dir == *root,
                ));
                tree.landmarks.push(dir.clone());
            }
            let mut children = Vec::new();
            let mut files = Vec::new();
            for entry in entries {
                if is_entered(&entry) { children.push(entry.name) } else { files.push(entry.name) }
            }
            children.sort_unstable();
            let first = pending.len();
            children.retain(|name| {
                let child = dir.join(name);
                let admitted = ignores.admit(&child, true, &rules);
                admitted.map(|rules| pending.push((child, rules))).is_some()
            });
            pending[first..].reverse();
            children.shrink_to_fit();
            tree.directories.insert(dir.into(), Listing { children, files });
        }
        tree
    }

    pub(super) fn directories(&self) -> impl Iterator<Item = &Path> {
        self.directories.keys().map(Path::new)
    }

    /// The directory, if it was entered.
    pub(super) fn find(&self, dir: &Path) -> Option<&Path> {
        self.directories.get_key_value(dir.as_os_str()).map(|(dir, _)| Path::new(dir))
    }

    /// Every file below `base`, relative to it.
    pub(super) fn files_below<'a>(&'a self, base: &'a Path) -> impl Iterator<Item = String> + 'a {
        let dirs = self.directories.iter();
        let below =
            dirs.filter_map(move |(dir, it)| Some((Path::new(dir).strip_prefix(base).ok()?, it)));
        below.flat_map(|(dir, it)| it.files.iter().map(|name| paths::slashed(&dir.join(name))))
    }

    /// The subdirectories in which somebody might start, by name.
    pub(super) fn children<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Path> {
        let names = self.directories.get(dir.as_os_str()).into_iter().flat_map(|it| &it.children);
        names
            .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
            .filter_map(move |name| self.find(&dir.join(name)))
    }
}

fn is_entered(entry: &DirEntry) -> bool {
    entry.kind == FileKind::Directory && NEVER_ENTERED.iter().all(|name| entry.name != *name)
}
