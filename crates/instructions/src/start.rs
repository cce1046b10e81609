//! Everything that a resolver needs to know about one start: the files, the request, the place.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::codes::Code;
use crate::files::{Caches, Entry, Files};
use crate::fs::{FileKind, FileSystem};
use crate::git;
use crate::paths::{self, Names};
use crate::report::Diagnostic;
use crate::request::{Error, Request};
use crate::text::{self, BadEncoding};

/// What stays the same from one starting directory to the next.
pub(crate) struct Workspace<'a> {
    pub(crate) files: Files<'a>,
    pub(crate) request: &'a Request,
    pub(crate) names: Names,
    /// The real path of the request's directory.
    pub(crate) cwd: PathBuf,
    pub(crate) caches: Caches,
    /// Without the user's config nothing says whether Codex trusts the project. A sweep assumes so.
    pub(crate) assumes_trust: bool,
    pub(crate) default_agents: OnceCell<Vec<Agent>>,
}

impl<'a> Workspace<'a> {
    pub(crate) fn open(fs: &'a dyn FileSystem, request: &'a Request) -> Result<Self, Error> {
        let directory = fs.resolve(&request.cwd).and_then(|real| match fs.stat(&real)?.kind {
            FileKind::Directory => Ok(real),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        });
        let cwd =
            directory.map_err(|source| Error::Directory { path: request.cwd.clone(), source })?;
        let files = Files::new(fs);
        let root = git::root(&files, &cwd).unwrap_or(&cwd).to_owned();
        Ok(Self {
            files,
            request,
            names: Names { root, home: request.environment.home.clone() },
            cwd,
            caches: Caches::default(),
            assumes_trust: false,
            default_agents: OnceCell::new(),
        })
    }

    /// The request's touched files, made absolute.
    pub(crate) fn touched(&self) -> Vec<PathBuf> {
        self.request.touch.iter().map(|file| paths::absolute(&self.cwd, file)).collect()
    }

    pub(crate) fn start<'s>(&'s self, cwd: &'s Path, touched: &'s [PathBuf]) -> Start<'s> {
        Start { workspace: self, files: &self.files, request: self.request, cwd, touched }
    }
}

/// One start: a real directory, and the files read afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub(crate) workspace: &'a Workspace<'a>,
    pub(crate) files: &'a Files<'a>,
    pub(crate) request: &'a Request,
    pub(crate) cwd: &'a Path,
    pub(crate) touched: &'a [PathBuf],
}

impl<'a> Start<'a> {
    pub(crate) fn home(self) -> &'a Path {
        &self.request.environment.home
    }

    pub(crate) fn variable(self, name: &str) -> Option<&'a Path> {
        self.request.environment.variable(name)
    }

    /// Whether a variable is set to one of the usual words for yes.
    pub(crate) fn is_on(self, name: &str) -> bool {
        self.variable(name).and_then(|value| text::truth(value.to_str()?)) == Some(true)
    }

    /// The folder that a variable names, or else `usual` in the home directory.
    pub(crate) fn folder(self, variable: &str, usual: &str) -> PathBuf {
        let moved = self.variable(variable).map(|dir| paths::absolute(self.cwd, dir));
        moved.unwrap_or_else(|| self.home().join(usual))
    }

    /// What a sentence calls this file.
    pub(crate) fn name(self, path: &Path) -> String {
        self.workspace.names.portable(path)
    }

    /// The agent may well read a larger config, so that is no fault; dshlens just cannot tell.
    pub(crate) fn check_config_size(self, path: &Path, cap: u64) -> Result<(), Diagnostic> {
        if !matches!(self.files.entry(path), Entry::File { size } if size > cap) {
            return Ok(());
        }
        let name = self.name(path);
        let cap = cap >> 20;
        let message = format!("{name} is larger than the {cap} MiB that dshlens parses");
        Err(Diagnostic::new(Code::LimitReached, message).at(path, None))
    }

    pub(crate) fn garbled(self, path: &Path, bad_encoding: BadEncoding) -> Diagnostic {
        let message = format!("{} does not arrive intact: {bad_encoding}", self.name(path));
        Diagnostic::new(Code::GarbledEncoding, message).at(path, bad_encoding.line())
    }

    pub(crate) fn unmeasured(self, path: &Path) -> Diagnostic {
        let message = format!(
            "{} is managed policy, whose effect is taken from the vendor's docs",
            self.name(path)
        );
        Diagnostic::new(Code::Unmeasured, message).at(path, None)
    }
}
