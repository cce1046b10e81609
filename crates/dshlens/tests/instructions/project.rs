//! A scratch home with a repository in it, and the binary run there.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::rig::{Case, Rig, Stage};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_dshlens");
const REPO: &str = "home/work/repo";

pub(crate) struct Project(pub(crate) Stage);

impl Project {
    /// Names are relative to the repository, or start with `~/`.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let case = Case { git: vec![REPO.to_owned()], cwd: REPO.to_owned(), ..Case::default() };
        let project = Self(Stage::lay(&case).unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let path = name
            .strip_prefix("~/")
            .map_or_else(|| format!("{REPO}/{name}"), |rest| format!("home/{rest}"));
        self.0.path(&path).components().collect()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.room_for(name), bytes).unwrap();
    }

    pub(crate) fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.room_for(name)).unwrap();
    }

    pub(crate) fn room_for(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.0.command(Path::new(BINARY));
        command.arg("instructions").args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// What it prints, with the scratch home written as `~`.
    pub(crate) fn text(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", output.status);
        String::from_utf8(output.stdout).unwrap().replace(self.path("~/").to_str().unwrap(), "~")
    }

    /// Its JSON, with paths in the repository made relative.
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat()).replace("~/work/repo/", ""))
            .unwrap()
    }

    pub(crate) fn column(&self, agent: &str, args: &[&str]) -> Value {
        self.json(&[args, &["--agent", agent]].concat())["agents"][0].take()
    }

    pub(crate) fn git(&self, args: &[&str]) {
        let mut git = self.0.command("git".as_ref());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args);
        assert!(git.output().unwrap().status.success(), "git {args:?}");
    }

    /// What it says on stderr when it cannot do the job.
    pub(crate) fn refusal(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        String::from_utf8(output.stderr).unwrap()
    }
}

pub(crate) fn rig() -> Rig {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin");
    Rig::new(Path::new(BINARY), &programs).unwrap()
}

/// One field of every item of a list.
pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// Lines of exactly 100 bytes.
pub(crate) fn lines(count: usize) -> String {
    format!("{}\n", "x".repeat(99)).repeat(count)
}
