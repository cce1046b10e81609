//! The read-only file system through which all files are read, and its local implementation.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Read-only access to the files that the agents would see. Paths are absolute.
///
/// A path that does not exist must give [`io::ErrorKind::NotFound`], and one that may not be read
/// [`io::ErrorKind::PermissionDenied`]. Any other error on a link is taken for a link loop.
pub trait FileSystem {
    /// The real path, with every link followed.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
    /// What the path leads to, following links.
    fn stat(&self, path: &Path) -> io::Result<Metadata>;
    /// What the path itself is.
    fn lstat(&self, path: &Path) -> io::Result<Metadata>;
    /// A directory's entries, in any order.
    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>>;
    /// `length` bytes from `offset`, or fewer at the end of the file. Only called on regular files.
    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>>;
    /// Whether the paths are this machine's. Only then are git's history and databases read.
    fn is_local(&self) -> bool {
        false
    }
}

/// What a directory entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
    /// A FIFO, socket or device.
    Other,
}

/// The result of [`FileSystem::stat`] and [`FileSystem::lstat`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Metadata {
    /// What the entry is.
    pub kind: FileKind,
    /// Its size in bytes.
    pub size: u64,
    /// When it last changed. Optional: it only spares reading old session records.
    pub modified: Option<SystemTime>,
}

impl Metadata {
    /// Metadata without a modification time.
    pub fn new(kind: FileKind, size: u64) -> Self {
        Self { kind, size, modified: None }
    }
}

/// One entry of [`FileSystem::list_dir`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DirEntry {
    /// The entry's own name.
    pub name: OsString,
    /// What it is. [`check`](crate::check) enters only directories, so a link should say so.
    pub kind: FileKind,
}

impl DirEntry {
    /// An entry of the given name and kind.
    pub fn new(name: impl Into<OsString>, kind: FileKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// This machine's file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct LocalDisk;

impl FileSystem for LocalDisk {
    fn is_local(&self) -> bool {
        true
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn stat(&self, path: &Path) -> io::Result<Metadata> {
        fs::metadata(path).map(metadata)
    }

    fn lstat(&self, path: &Path) -> io::Result<Metadata> {
        fs::symlink_metadata(path).map(metadata)
    }

    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        fs::read_dir(path)?
            .map(|entry| {
                let entry = entry?;
                Ok(DirEntry::new(
                    entry.file_name(),
                    entry.file_type().map_or(FileKind::Other, kind),
                ))
            })
            .collect()
    }

    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut file = fs::File::open(path)?;
        let available = file.metadata()?.len().saturating_sub(offset);
        let mut bytes = Vec::with_capacity(usize::try_from(available.min(length)).unwrap_or(0));
        file.seek(SeekFrom::Start(offset))?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn metadata(found: fs::Metadata) -> Metadata {
    Metadata { kind: kind(found.file_type()), size: found.len(), modified: found.modified().ok() }
}

fn kind(found: fs::FileType) -> FileKind {
    if found.is_file() {
        FileKind::File
    } else if found.is_dir() {
        FileKind::Directory
    } else if found.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Other
    }
}
