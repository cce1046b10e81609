//! A project's files on the local disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use dshlens_errors::Files;

const MAX_SOURCE_BYTES: u64 = 2 << 20;
/// A search stops here, as the project may be somebody's home folder.
const MAX_ENTRIES: usize = 100_000;
const INDEX_LIFETIME: Duration = Duration::from_secs(30);
/// These hold no source of the project's, whether or not git ignores them.
const FOREIGN_FOLDERS: [&str; 5] =
    ["node_modules", "target", "venv", "site-packages", "__pycache__"];

pub(crate) struct DiskFiles {
    root: PathBuf,
    root_text: String,
    index: Mutex<Option<Index>>,
}

struct Index {
    made: Instant,
    paths: Vec<String>,
}

impl DiskFiles {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), root_text: text_of(root), index: Mutex::new(None) }
    }

    fn inside(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(text_of)
    }

    fn list(&self) -> Vec<String> {
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.filter_entry(|entry| {
            entry.depth() == 0 || FOREIGN_FOLDERS.iter().all(|it| entry.file_name() != *it)
        });
        let entries =
            walk.same_file_system(true).git_global(false).build().flatten().take(MAX_ENTRIES);
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut paths: Vec<String> = files.filter_map(|entry| self.inside(entry.path())).collect();
        paths.sort_unstable();
        paths
    }
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Files for DiskFiles {
    fn root(&self) -> &str {
        &self.root_text
    }

    fn relative(&self, absolute: &str) -> Option<String> {
        let path = match absolute.strip_prefix("~/") {
            Some(rest) => std::env::home_dir()?.join(rest),
            None => PathBuf::from(absolute),
        };
        // The project may be reached through a link, as `/tmp` is on macOS.
        self.inside(&path).or_else(|| self.inside(&dunce::canonicalize(path).ok()?))
    }

    fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    fn spelling(&self, path: &str) -> Option<String> {
        let real = self.inside(&dunce::canonicalize(self.root.join(path)).ok()?)?;
        (real.to_lowercase() == path.to_lowercase()).then_some(real)
    }

    fn read(&self, path: &str) -> Option<String> {
        let path = self.root.join(path);
        // Opening a pipe would block.
        fs::metadata(&path).ok().filter(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES)?;
        let text = String::from_utf8_lossy(&fs::read(path).ok()?).into_owned();
        Some(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
    }

    fn find_by_suffix(&self, suffix: &str) -> Vec<String> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index.take_if(|index| index.made.elapsed() > INDEX_LIFETIME);
        let index = index.get_or_insert_with(|| Index { paths: self.list(), made: Instant::now() });
        let has_suffix = |path: &&String| {
            path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        index.paths.iter().filter(has_suffix).cloned().collect()
    }
}
