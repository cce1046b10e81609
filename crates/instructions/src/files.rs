//! A remembering view of a [`FileSystem`]. The resolvers ask about the same paths, and a sweep
//! asks again from every directory; each question should reach the disk once.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::fs::{DirEntry, FileKind, FileSystem};
use crate::text;

/// The most that is read of an instruction file: the largest that any agent limits itself to.
pub(crate) const MAX_READ_BYTES: u64 = 4 << 20;
/// The largest config that is parsed. As a tree it can take some 70 times its size.
pub(crate) const MAX_CONFIG_BYTES: u64 = 4 << 20;
/// The most that is read whole. Claude Code's state file and git's index grow to many megabytes.
pub(crate) const MAX_WHOLE_BYTES: u64 = 64 << 20;
/// What one [`Cache`] may hold before it starts afresh.
const MAX_CACHE_BYTES: usize = 32 << 20;
/// The rough cost of one remembered answer, apart from its key and contents.
const CACHE_ENTRY_BYTES: usize = 128;

/// What a path leads to, links followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Missing,
    File { size: u64 },
    Directory,
    Unreadable(ReadError),
}

/// Why something that is there cannot be read as a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadError {
    Dangling,
    Loop,
    Denied,
    NotRegular,
    Other(ErrorKind),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::PermissionDenied => Self::Denied,
            kind => Self::Other(kind),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dangling => f.write_str("it is a link to nothing"),
            Self::Loop => f.write_str("its links form a loop"),
            Self::Denied => f.write_str("permission to read it is denied"),
            Self::NotRegular => f.write_str("it is not a regular file"),
            Self::Other(kind) => write!(f, "reading it fails ({kind})"),
        }
    }
}

/// A file's bytes, up to [`MAX_READ_BYTES`].
pub(crate) struct Content {
    pub(crate) bytes: Vec<u8>,
    /// The size of the whole file.
    pub(crate) size: u64,
    digest: OnceCell<String>,
}

impl Content {
    /// Without any BOM, and with invalid bytes replaced.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(text::without_bom(&self.bytes))
    }

    /// Unknown for a file that was too large to read whole.
    pub(crate) fn digest(&self) -> Option<String> {
        (self.size <= MAX_READ_BYTES)
            .then(|| self.digest.get_or_init(|| text::digest(&self.bytes)).clone())
    }
}

/// Answers by path, within a bounded amount of memory.
pub(crate) struct Cache<T> {
    answers: RefCell<HashMap<OsString, T>>,
    bytes: Cell<usize>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { answers: RefCell::default(), bytes: Cell::new(0) }
    }
}

impl<T: Clone> Cache<T> {
    /// `work` gives the answer and the bytes that it holds.
    pub(crate) fn get(&self, path: &Path, work: impl FnOnce() -> (T, usize)) -> T {
        if let Some(answer) = self.answers.borrow().get(path.as_os_str()) {
            return answer.clone();
        }
        let (answer, held) = work();
        let mut answers = self.answers.borrow_mut();
        if self.bytes.get() > MAX_CACHE_BYTES {
            answers.clear();
            self.bytes.set(0);
        }
        self.bytes.set(self.bytes.get() + held + path.as_os_str().len() + CACHE_ENTRY_BYTES);
        answers.insert(path.into(), answer.clone());
        answer
    }
}

/// One [`Cache`] for each type of answer, such as a parsed config.
#[derive(Default)]
pub(crate) struct Caches(RefCell<HashMap<TypeId, Rc<dyn Any>>>);

impl Caches {
    pub(crate) fn get<T: Clone + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce() -> (T, usize),
    ) -> T {
        let new = || Rc::new(Cache::<T>::default()) as Rc<dyn Any>;
        let cache = self.0.borrow_mut().entry(TypeId::of::<T>()).or_insert_with(new).clone();
        cache.downcast_ref::<Cache<T>>().expect("it is stored under its type").get(path, work)
    }
}

#[derive(Clone, Copy)]
struct Probe {
    entry: Entry,
    is_link: bool,
}

pub(crate) struct Files<'a> {
    pub(crate) fs: &'a dyn FileSystem,
    probes: Cache<Probe>,
    real_paths: Cache<PathBuf>,
    listings: Cache<Result<Rc<[DirEntry]>, ReadError>>,
    contents: Cache<Result<Rc<Content>, ReadError>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(fs: &'a dyn FileSystem) -> Self {
        Self {
            fs,
            probes: Cache::default(),
            real_paths: Cache::default(),
            listings: Cache::default(),
            contents: Cache::default(),
        }
    }

    pub(crate) fn entry(&self, path: &Path) -> Entry {
        self.probe(path).entry
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Entry::File { .. })
    }

    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        self.entry(path) == Entry::Directory
    }

    pub(crate) fn is_link(&self, path: &Path) -> bool {
        self.probe(path).is_link
    }

    /// Whether a listed entry is a directory. It needs a look at the disk only if it is a link.
    pub(crate) fn may_be_dir(&self, entry: &DirEntry, path: &Path) -> bool {
        entry.kind == FileKind::Directory || (entry.kind == FileKind::Link && self.is_dir(path))
    }

    /// Whether `stat` would succeed.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        matches!(
            self.entry(path),
            Entry::File { .. } | Entry::Directory | Entry::Unreadable(ReadError::NotRegular)
        )
    }

    fn probe(&self, path: &Path) -> Probe {
        self.probes.get(path, || {
            let own = self.fs.lstat(path);
            let is_link = own.as_ref().is_ok_and(|own| own.kind == FileKind::Link);
            let entry = match if is_link { self.fs.stat(path) } else { own } {
                Ok(found) => match found.kind {
                    FileKind::File => Entry::File { size: found.size },
                    FileKind::Directory => Entry::Directory,
                    _ => Entry::Unreadable(ReadError::NotRegular),
                },
                Err(error) => match (error.kind(), is_link) {
                    (ErrorKind::PermissionDenied, _) => Entry::Unreadable(ReadError::Denied),
                    (ErrorKind::NotFound | ErrorKind::NotADirectory, true) => {
                        Entry::Unreadable(ReadError::Dangling)
                    }
                    (_, true) => Entry::Unreadable(ReadError::Loop),
                    (ErrorKind::NotFound | ErrorKind::NotADirectory, false) => Entry::Missing,
                    // Nothing can be called by a name that is too long or holds a NUL.
                    (ErrorKind::InvalidFilename | ErrorKind::InvalidInput, false) => Entry::Missing,
                    (_, false) if path.parent().is_some_and(|parent| !self.is_dir(parent)) => {
                        Entry::Missing
                    }
                    (kind, false) => Entry::Unreadable(ReadError::Other(kind)),
                },
            };
            (Probe { entry, is_link }, 0)
        })
    }

    /// The path with links followed as far as they lead anywhere.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        self.real_paths.get(path, || {
            let real = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if !self.probe(path).is_link => {
                    self.real(parent).join(name)
                }
                _ => self.fs.resolve(path).unwrap_or_else(|_| path.to_owned()),
            };
            let held = real.as_os_str().len();
            (real, held)
        })
    }

    /// A directory's entries, sorted by name.
    pub(crate) fn list(&self, dir: &Path) -> Result<Rc<[DirEntry]>, ReadError> {
        self.listings.get(dir, || match self.fs.list_dir(dir) {
            Ok(mut entries) => {
                entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
                let held = entries.len() * CACHE_ENTRY_BYTES;
                (Ok(entries.into()), held)
            }
            Err(error) => (Err(error.into()), 0),
        })
    }

    /// An instruction file. `None` if there is nothing of that name, or only a directory.
    pub(crate) fn read(&self, path: &Path) -> Option<Result<Rc<Content>, ReadError>> {
        let size = match self.entry(path) {
            Entry::Missing | Entry::Directory => return None,
            Entry::Unreadable(fault) => return Some(Err(fault)),
            Entry::File { size } => size,
        };
        Some(self.contents.get(path, || match self.fs.read_range(path, 0, MAX_READ_BYTES) {
            Ok(bytes) => {
                let held = bytes.len();
                let size = if size > MAX_READ_BYTES { size } else { held as u64 };
                (Ok(Rc::new(Content { bytes, size, digest: OnceCell::new() })), held)
            }
            Err(error) => (Err(error.into()), 0),
        }))
    }

    /// An instruction file, if it can be read.
    pub(crate) fn content(&self, path: &Path) -> Option<Rc<Content>> {
        self.read(path)?.ok()
    }

    /// A whole config file, not remembered. `None` if it is missing or a link to nothing.
    pub(crate) fn read_config(&self, path: &Path) -> Option<Result<Vec<u8>, ReadError>> {
        Some(match self.entry(path) {
            Entry::Missing | Entry::Unreadable(ReadError::Dangling) => return None,
            Entry::Directory => Err(ReadError::NotRegular),
            Entry::Unreadable(fault) => Err(fault),
            Entry::File { size } if size > MAX_WHOLE_BYTES => {
                Err(ReadError::Other(ErrorKind::FileTooLarge))
            }
            Entry::File { size } => self.fs.read_range(path, 0, size).map_err(ReadError::from),
        })
    }
}
