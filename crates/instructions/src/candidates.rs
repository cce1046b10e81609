//! Files that were plainly written as instructions, whether or not any agent looks for them.

use std::path::{Path, PathBuf};

use crate::files::Files;
use crate::fs::{DirEntry, FileKind};
use crate::{agents, paths};

/// Misspellings, in any letter case, besides those of the names that agents read.
const NEAR_NAMES: [&str; 5] =
    ["AGENT.md", "CLAUDE.override.md", "AGENTS.md.txt", "CLAUDE.md.txt", "copilot-instructions.md"];
/// People put an AGENTS.md in these too.
const NEAR_FOLDERS: [&str; 2] = [".agent", ".agents"];
/// `agents.md` beside one of these is a misspelling; elsewhere it is likely a page about agents.
const PACKAGE_MARKS: [&str; 6] =
    [".git", "package.json", "Cargo.toml", "pyproject.toml", "go.mod", "pom.xml"];
const RULE_EXTENSIONS: [&str; 5] = ["md", "mdc", "mdx", "markdown", "txt"];
const MAX_RULE_DEPTH: usize = 8;

/// The instruction files that belong to `dir`, given its listing.
pub(crate) fn in_dir(
    files: &Files,
    dir: &Path,
    entries: &[DirEntry],
    is_top: bool,
) -> Vec<PathBuf> {
    let is_package = || {
        is_top || entries.iter().any(|entry| PACKAGE_MARKS.iter().any(|mark| entry.name == *mark))
    };
    let mut found = Vec::new();
    for entry in entries {
        if is_near_name(entry) && (names().any(|name| entry.name == name) || is_package()) {
            found.push(dir.join(&entry.name));
        } else if folders().any(|folder| entry.name == folder) {
            let folder = dir.join(&entry.name);
            let inside = files.list(&folder).unwrap_or_default();
            // In the other folders, an AGENTS.md is for the work on that folder's own files.
            let holds_work = [".github", ".agents"].iter().any(|name| entry.name == *name);
            let is_for_dir = |inner: &&DirEntry| {
                !holds_work
                    || inner.name == "copilot-instructions.md"
                    || (entry.name == ".agents" && !files.is_file(&dir.join("AGENTS.md")))
            };
            let near = inside.iter().filter(|inner| is_near_name(inner)).filter(is_for_dir);
            found.extend(near.map(|inner| folder.join(&inner.name)));
            if entry.name == ".claude" {
                rules(files, &folder.join("rules"), 0, &mut found);
            } else if entry.name == ".github" {
                rules(files, &folder.join("instructions"), 0, &mut found);
            }
        }
    }
    found.retain(|path| files.is_file(path) && !answers_to_right_name(files, path));
    found.sort();
    found
}

/// On a disk that ignores case, `claude.md` is the CLAUDE.md that the agents open.
fn answers_to_right_name(files: &Files, path: &Path) -> bool {
    let own = paths::file_name(path);
    let right = names().find(|name| *name != own && name.eq_ignore_ascii_case(own));
    right.is_some_and(|right| {
        let listing = files.list(paths::parent(path)).unwrap_or_default();
        files.is_file(&path.with_file_name(right))
            && listing.iter().all(|entry| entry.name != right)
    })
}

pub(crate) fn is_near_name(entry: &DirEntry) -> bool {
    names().chain(NEAR_NAMES).any(|name| entry.name.eq_ignore_ascii_case(name))
}

fn names() -> impl Iterator<Item = &'static str> {
    agents::descriptors().flat_map(|agent| agent.names).copied()
}

pub(crate) fn folders() -> impl Iterator<Item = &'static str> {
    agents::descriptors().flat_map(|agent| agent.folders).copied().chain(NEAR_FOLDERS)
}

fn rules(files: &Files, dir: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for entry in files.list(dir).unwrap_or_default().iter() {
        let path = dir.join(&entry.name);
        if entry.kind == FileKind::Directory && depth < MAX_RULE_DEPTH {
            rules(files, &path, depth + 1, found);
        } else if path.extension().is_some_and(|extension| {
            RULE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        }) {
            found.push(path);
        }
    }
}
