//! A case: a layout of files, a start, and what each real agent loaded there.
//!
//! Paths are relative to the case's root, and home is `{root}/home`. `{root}` stands for that root
//! and `{root_slug}` for Claude Code's spelling of it. A file is recognised by `CANARY-<n>` in its
//! text, and counts as cut if it also holds an `END-<n>` that does not arrive.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::sightings::Mark;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) about: String,
    pub(crate) files: BTreeMap<String, File>,
    /// Directories in which to run `git init`.
    pub(crate) git: Vec<String>,
    pub(crate) cwd: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) env: BTreeMap<String, String>,
    /// Files that the agent is made to read, one per turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) touch: Vec<String>,
    /// Further arguments, by agent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) args: BTreeMap<String, Vec<String>>,
    /// By agent. An agent that would not start is left out.
    pub(crate) expect: BTreeMap<String, Vec<Expected>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum File {
    Text(String),
    /// Filled with lines of dots, then the END mark, to exactly this size.
    Padded {
        text: String,
        pad_to: usize,
    },
    Bytes {
        base64: String,
    },
    Link {
        symlink: String,
    },
    Directory {
        dir: bool,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Expected {
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) truncated: bool,
    /// Neighbours with the same number come in the file system's order, and are stored sorted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) any_order: Option<usize>,
}

impl Case {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
        parse().with_context(|| format!("cannot read the case {}", path.display()))
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut json = Vec::new();
        self.serialize(&mut serde_json::Serializer::with_formatter(
            &mut json,
            serde_json::ser::PrettyFormatter::with_indent(b" "),
        ))?;
        json.push(b'\n');
        Ok(fs::write(path, json)?)
    }
}

/// A case on disk, in a temporary folder that goes when this does.
pub(crate) struct Stage {
    pub(crate) case: Case,
    pub(crate) root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Stage {
    pub(crate) fn lay(case: &Case) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("case").tempdir()?;
        let stage =
            Self { case: case.clone(), root: folder.path().canonicalize()?, _folder: folder };
        for dir in stage.root.ancestors() {
            if let Some(name) =
                [".git", ".claude", ".codex", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"]
                    .iter()
                    .find(|name| dir.join(name).exists())
            {
                bail!(
                    "{} would leak into the cases; set TMPDIR to somewhere else",
                    dir.join(name).display()
                );
            }
        }
        for dir in ["home", "tmp"] {
            fs::create_dir(stage.root.join(dir))?;
        }
        for dir in &case.git {
            let mut git = stage.command(Path::new("git"));
            let status = git
                .current_dir(&stage.root)
                .args(["init", "-q", "--template=", "-b", "main"])
                .arg(stage.path(dir))
                .status()?;
            ensure!(status.success(), "git init failed");
        }
        for (name, file) in &case.files {
            stage.put(name, file).with_context(|| format!("cannot lay out {name}"))?;
        }
        fs::create_dir_all(stage.path(&case.cwd))?;
        Ok(stage)
    }

    pub(crate) fn put(&self, name: &str, file: &File) -> Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        match file {
            File::Text(text) => fs::write(path, self.fill(text))?,
            File::Padded { text, pad_to } => fs::write(path, padded(&self.fill(text), *pad_to)?)?,
            File::Bytes { base64 } => fs::write(path, BASE64_STANDARD.decode(base64)?)?,
            File::Link { symlink } => std::os::unix::fs::symlink(self.fill(symlink), path)?,
            File::Directory { .. } => fs::create_dir_all(path)?,
        }
        Ok(())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(self.fill(name))
    }

    /// The inverse of [`Stage::path`].
    pub(crate) fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .unwrap_or(path)
            .to_string_lossy()
            .replace(&self.slug(), "{root_slug}")
    }

    /// A program at the case's start, with nothing of this process's environment but PATH.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(&self.case.cwd))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(
            [("HOME", "home"), ("TMPDIR", "tmp"), ("PWD", &self.case.cwd)]
                .map(|(name, dir)| (name, self.path(dir))),
        );
        command.envs([("LANG", "C.UTF-8"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        command.envs(self.case.env.iter().map(|(name, value)| (name, self.fill(value))));
        command
    }

    /// What tells dshlens how the case starts the agents.
    pub(crate) fn profile_flags(&self) -> Vec<String> {
        let flag = |word: &String| match word.as_str() {
            "--profile" => "--codex-profile".to_owned(),
            "--add-dir" => "--claude-add-dir".to_owned(),
            value => self.fill(value),
        };
        self.case.args.values().flatten().map(flag).collect()
    }

    /// What tells dshlens all that the case makes the agents do.
    pub(crate) fn prediction_flags(&self) -> Vec<String> {
        let touches =
            self.case.touch.iter().map(|file| format!("--touch={}", self.path(file).display()));
        touches.chain(self.profile_flags()).collect()
    }

    pub(super) fn fill(&self, text: &str) -> String {
        text.replace("{root_slug}", &self.slug()).replace("{root}", &self.root.to_string_lossy())
    }

    fn slug(&self) -> String {
        self.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    }
}

fn padded(text: &str, size: usize) -> Result<String> {
    let tail =
        Mark::all(text).next().map(|mark| format!("\nEND-{}", mark.number)).unwrap_or_default();
    let room =
        size.checked_sub(text.len() + tail.len()).context("pad_to is too small for its text")?;
    let filler: String =
        (1..=room).map(|column| if column % 64 == 0 { '\n' } else { '.' }).collect();
    Ok(format!("{text}{filler}{tail}"))
}
