//! What a fresh checkout would have: the repository's files, less those that git ignores.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::patterns::Patterns;
use super::tracked::Tracked;
use crate::files::{Cache, Files};
use crate::fs::{DirEntry, FileKind, FileSystem, Metadata};
use crate::{git, paths};

struct IgnoreFile {
    /// The directory that its patterns start from.
    base: PathBuf,
    lines: Patterns,
}

/// The ignore files in force in one directory, outermost first.
#[derive(Clone)]
pub(super) struct Rules {
    files: Rc<[Rc<IgnoreFile>]>,
    /// The directory is ignored itself, and is entered only for what git tracks in it.
    match_all: bool,
}

impl Rules {
    fn matches(&self, path: &Path, is_dir: bool) -> bool {
        let verdict =
            |file: &Rc<IgnoreFile>| file.lines.verdict(path.strip_prefix(&file.base).ok()?, is_dir);
        self.match_all || self.files.iter().rev().find_map(verdict).unwrap_or(false)
    }
}

pub(super) struct Ignores<'a> {
    files: &'a Files<'a>,
    root: &'a Path,
    outermost: Rules,
    /// `None` for a directory that is ignored itself.
    by_directory: Cache<Option<Rules>>,
    tracked: OnceCell<Tracked>,
}

impl<'a> Ignores<'a> {
    pub(super) fn new(files: &'a Files<'a>, root: &'a Path, global: &Path) -> Self {
        let exclude = git::main_checkout(files, root)
            .unwrap_or_else(|| root.to_owned())
            .join(".git/info/exclude");
        let own = [global, &exclude].into_iter().filter_map(|file| read(files, file, root));
        let outermost = Rules { files: own.collect(), match_all: false };
        Self { files, root, outermost, by_directory: Cache::default(), tracked: OnceCell::new() }
    }

    /// The rules that come before any `.gitignore`.
    pub(super) fn outermost(&self) -> Rules {
        self.outermost.clone()
    }

    /// What its parent's rules mean for an entry: `None` if git ignores it, else the rules that
    /// it hands down.
    pub(super) fn admit(&self, path: &Path, is_dir: bool, above: &Rules) -> Option<Rules> {
        let match_all = above.matches(path, is_dir);
        let is_tracked = || {
            let tracked = self.tracked.get_or_init(|| Tracked::read(self.files, self.root));
            path.strip_prefix(self.root).is_ok_and(|relative| tracked.holds(relative, is_dir))
        };
        (!match_all || is_tracked()).then(|| Rules { match_all, ..above.clone() })
    }

    /// The rules in `dir`, given those that are handed down to it.
    pub(super) fn within(&self, dir: &Path, above: &Rules) -> Rules {
        match read(self.files, &dir.join(".gitignore"), dir) {
            Some(own) => {
                Rules { files: above.files.iter().cloned().chain([own]).collect(), ..*above }
            }
            None => above.clone(),
        }
    }

    /// Whether git ignores a path inside the repository, or a directory above it.
    pub(super) fn covers(&self, path: &Path, is_dir: bool) -> bool {
        let is_inside = path != self.root
            && path.starts_with(self.root)
            && !path.starts_with(self.root.join(".git"));
        is_inside && self.handed_to(path, is_dir).is_none()
    }

    fn handed_to(&self, path: &Path, is_dir: bool) -> Option<Rules> {
        self.admit(path, is_dir, &self.rules_in(paths::parent(path))?)
    }

    fn rules_in(&self, dir: &Path) -> Option<Rules> {
        self.by_directory.get(dir, || {
            let above =
                if dir == self.root { Some(self.outermost()) } else { self.handed_to(dir, true) };
            (above.map(|above| self.within(dir, &above)), 0)
        })
    }
}

fn read(files: &Files, file: &Path, base: &Path) -> Option<Rc<IgnoreFile>> {
    let content = files.read(file)?.ok()?;
    Some(Rc::new(IgnoreFile { base: base.to_owned(), lines: Patterns::parse(&content.bytes) }))
}

/// Hides, by name, what lies outside the repository or is ignored in it. Everything is looked at
/// with `lstat` before it is used, so that is the only place where anything needs hiding.
pub(super) struct SharedFiles<'a> {
    pub(super) fs: &'a dyn FileSystem,
    pub(super) ignores: &'a Ignores<'a>,
}

impl FileSystem for SharedFiles<'_> {
    fn is_local(&self) -> bool {
        self.fs.is_local()
    }

    fn lstat(&self, path: &Path) -> io::Result<Metadata> {
        let root = self.ignores.root;
        if !path.starts_with(root) && !root.starts_with(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let found = self.fs.lstat(path)?;
        if self.ignores.covers(path, found.kind == FileKind::Directory) {
            Err(io::ErrorKind::NotFound.into())
        } else {
            Ok(found)
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.fs.resolve(path)
    }

    fn stat(&self, path: &Path) -> io::Result<Metadata> {
        self.fs.stat(path)
    }

    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.fs.list_dir(path)
    }

    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        self.fs.read_range(path, offset, length)
    }
}
