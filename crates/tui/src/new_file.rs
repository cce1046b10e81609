//! A file that appears whole or not at all, and never replaces another.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub(crate) struct NewFile {
    path: PathBuf,
    file: NamedTempFile,
}

impl NewFile {
    pub(crate) fn start(path: &Path, text: &str) -> io::Result<Self> {
        let file = NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(|it| it.kind())?;
        let mut new = Self { path: path.to_owned(), file };
        new.append(text).map(|()| new)
    }

    pub(crate) fn append(&mut self, text: &str) -> io::Result<()> {
        self.file.as_file().write_all(text.as_bytes())
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.file.persist_noclobber(&self.path).map(drop).map_err(io::Error::from)
    }
}
