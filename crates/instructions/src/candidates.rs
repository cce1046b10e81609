//! Files that were plainly written as instructions, whether or not any agent looks for them.

use std::path::{Path, PathBuf};

use crate::agents;
use crate::files::Files;
use crate::fs::{DirEntry, FileKind};

/// Misspellings, in any letter case, besides those of the names that agents read.
const NEAR_NAMES: [&str; 4] = ["AGENT.md", "CLAUDE.override.md", "AGENTS.md.txt", "CLAUDE.md.txt"];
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
            found.extend(
                inside
                    .iter()
                    .filter(|entry| is_near_name(entry))
                    .map(|entry| folder.join(&entry.name)),
            );
            if entry.name == ".claude" {
                rules(files, &folder.join("rules"), 0, &mut found);
            }
        }
    }
    found.retain(|path| files.is_file(path));
    found.sort();
    found
}

pub(crate) fn is_near_name(entry: &DirEntry) -> bool {
    names().chain(NEAR_NAMES).any(|name| entry.name.eq_ignore_ascii_case(name))
}

fn names() -> impl Iterator<Item = &'static str> {
    agents::descriptors().flat_map(|agent| agent.names).copied()
}

pub(crate) fn folders() -> impl Iterator<Item = &'static str> {
    agents::descriptors().flat_map(|agent| agent.folders).copied()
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
