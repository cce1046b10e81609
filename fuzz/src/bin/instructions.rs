//! Any instruction files, with their imports, front matter, globs and settings, give a report
//! whose stored form reads back.
//!
//! In the input, each file is a form feed, its path from the root, a line feed and its content.

#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use dshlens_instructions::{
    DirEntry, Environment, FileKind, FileSystem, Metadata, Portable, Records, Request, SweepScope,
    check, report, why,
};

const REPOSITORY: &str = "/home/work/repo";

struct Memory<'a>(BTreeMap<PathBuf, &'a [u8]>);

impl<'a> Memory<'a> {
    fn of(input: &'a [u8]) -> Self {
        let files = input.split(|byte| *byte == b'\x0c').filter_map(|file| {
            let end = file.iter().position(|byte| *byte == b'\n')?;
            Some((normal(Path::new(str::from_utf8(&file[..end]).ok()?)), &file[end + 1..]))
        });
        Self(files.chain([(Path::new(REPOSITORY).join(".git/HEAD"), &b""[..])]).collect())
    }

    fn under(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let later = self.0.range(folder.to_owned()..);
        later.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => drop(normal.pop()),
            _ => {}
        }
    }
    normal
}

impl FileSystem for Memory<'_> {
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.stat(path).map(|_| normal(path))
    }

    fn stat(&self, path: &Path) -> io::Result<Metadata> {
        let path = normal(path);
        if self.under(&path).any(|rest| rest.file_name().is_some()) {
            return Ok(Metadata::new(FileKind::Directory, 0));
        }
        let content = self.0.get(&path).ok_or(ErrorKind::NotFound)?;
        Ok(Metadata::new(FileKind::File, content.len() as u64))
    }

    fn lstat(&self, path: &Path) -> io::Result<Metadata> {
        self.stat(path)
    }

    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let path = self.resolve(path)?;
        let names: BTreeSet<_> = self.under(&path).filter_map(|rest| rest.iter().next()).collect();
        let entry = |name| Ok(DirEntry::new(name, self.stat(&path.join(name))?.kind));
        names.into_iter().map(entry).collect()
    }

    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let content = self.0.get(&normal(path)).ok_or(ErrorKind::NotFound)?;
        Ok(content.iter().skip(offset as usize).take(length as usize).copied().collect())
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = Memory::of(input);
    let mut request = Request::new(REPOSITORY, Environment::new("/home", |_| None));
    request.touch = files.under(Path::new(REPOSITORY)).take(6).map(Path::to_owned).collect();
    let portable = report(&files, &request).expect("the repository is there").portable();
    let stored = serde_json::to_string(&portable).expect("only string keys");
    assert_eq!(serde_json::from_str::<Portable>(&stored).expect("its own JSON"), portable);
    let _ = why(&files, &request, Path::new("CLAUDE.md"));
    if ["/home/.copilot", "/home/.gemini", "/home/.codex"]
        .iter()
        .any(|it| files.stat(Path::new(it)).is_ok())
    {
        let mut observing = request.clone();
        observing.records = Some(Records::Newest);
        report(&files, &observing).expect("the repository is there");
    }
    // A sweep costs many reports, so it is for the inputs that give it something new to parse.
    if files.stat(&Path::new(REPOSITORY).join(".gitignore")).is_ok() {
        // A broken dshlens.toml is an error.
        let _ = check(&files, &request, SweepScope::Repository);
    }
});
