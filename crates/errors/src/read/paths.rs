//! Finds the file of the project that a printed path means.

use std::collections::HashMap;
use std::sync::Arc;

use super::origin::Origin;
use super::source;
use crate::card::Location;
use crate::files::{ancestors, is_outside, is_within};

const MAX_REMEMBERED_FILES: usize = 32;
const MAX_REMEMBERED_PATHS: usize = 4096;

/// What has been looked up lately. Files change, so it is forgotten whenever time passes.
#[derive(Default)]
pub(super) struct Paths {
    sources: HashMap<String, Option<Arc<str>>>,
    /// By folder and printed path.
    found: HashMap<(String, String), Vec<String>>,
}

impl Paths {
    pub(super) fn forget(&mut self) {
        self.sources.clear();
        self.found.clear();
    }

    pub(super) fn source(&mut self, file: &str, origin: &Origin) -> Option<Arc<str>> {
        if self.sources.len() == MAX_REMEMBERED_FILES && !self.sources.contains_key(file) {
            self.sources.clear();
        }
        let read = || origin.tree.read(file).map(Arc::from);
        self.sources.entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// The files that a program in `folder` may mean by `printed`. There is at least one.
    pub(super) fn candidates(
        &mut self,
        printed: &str,
        folder: &str,
        origin: &Origin,
    ) -> Vec<String> {
        if origin.tree.root().is_none() {
            return vec![origin.tree.join(folder, printed)];
        }
        if self.found.len() == MAX_REMEMBERED_PATHS {
            self.found.clear();
        }
        let key = (folder.to_owned(), printed.to_owned());
        self.found.entry(key).or_insert_with(|| search(printed, folder, origin)).clone()
    }

    /// How well a file bears out a report of a fault in it.
    pub(super) fn fit(
        &mut self,
        file: &str,
        location: &Location,
        report: &str,
        origin: &Origin,
    ) -> u8 {
        let Some(text) = self.source(file, origin) else { return 0 };
        let Some(line) = location.line.and_then(|line| source::line_of(&text, line)) else {
            return 1;
        };
        let line = line.trim();
        let function = location.line.and_then(|line| source::function_around(&text, line));
        let names = regex!(r#"['"`‘]([A-Za-z_][A-Za-z0-9_]*)['"`’]"#);
        let is_quoted = line.len() > 3 && report.contains(line);
        let has_name = names.captures_iter(report).take(8).any(|name| line.contains(&name[1]));
        let is_in_function = function.is_some_and(|name| name.len() > 3 && report.contains(&name));
        2 + u8::from(!line.is_empty())
            + 4 * u8::from(is_quoted)
            + u8::from(has_name)
            + 2 * u8::from(is_in_function)
    }
}

fn search(printed: &str, folder: &str, origin: &Origin) -> Vec<String> {
    let tree = &origin.tree;
    let plain = tree.join(folder, printed);
    let suffix = printed.replace('\\', "/");
    let suffix = suffix.trim_start_matches("./").trim_start_matches("../");
    if tree.exists(&plain) {
        return vec![tree.spelled(plain)];
    }
    if is_outside(suffix) {
        return vec![plain];
    }
    // Cargo and pytest print paths from the root of the workspace.
    let mut above = ancestors(folder).skip(1).map(|folder| tree.join(folder, printed));
    if suffix.contains('/')
        && let Some(found) = above.find(|path| tree.exists(path))
    {
        return vec![found];
    }
    // Go's tests print bare names, and a JVM frame gives its package's folders.
    let mut found = tree.find_by_suffix(suffix);
    if found.iter().any(|path| is_within(path, folder)) {
        found.retain(|path| is_within(path, folder));
    }
    if found.is_empty() { vec![plain] } else { found }
}
