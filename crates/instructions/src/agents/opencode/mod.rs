//! OpenCode: one global file, then every AGENTS.md from the start up to the git root, then what
//! its config lists. Reading a file adds the directories that lead to it. There are no imports.

mod config;
mod database;
mod definitions;

use std::path::{Path, PathBuf};

use super::expansion;
use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::Reason;
use crate::report::{AgentReport, Diagnostic, Source};
use crate::start::Start;
use crate::{git, paths};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "OpenCode",
    measured_version: "1.19.5",
    record: "database",
    variables: &[
        "OPENCODE_CONFIG",
        "OPENCODE_CONFIG_DIR",
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT",
        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ],
    names: &["AGENTS.md", "CLAUDE.md"],
    folders: &[".opencode"],
    signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    home: Some(home),
    loads_on_demand: true,
    predict,
    observe: |start| Some(database::observe(start, start.request.records.as_ref()?)),
    advice: Advice {
        over_budget: "split it into smaller files",
        main_file: "AGENTS.md",
        skills: ".opencode/skills",
    },
};

fn home(start: Start) -> PathBuf {
    start.folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

/// From the start up to the git root. Outside a repository that is all the way up.
fn upward(start: Start<'_>) -> Vec<&Path> {
    let root = git::root(start.files, start.cwd);
    start.cwd.ancestors().take_while(|dir| root.is_none_or(|root| dir.starts_with(root))).collect()
}

fn reads_project(start: Start) -> bool {
    !start.is_on("OPENCODE_DISABLE_PROJECT_CONFIG")
}

fn reads_claude_files(start: Start) -> bool {
    !start.is_on("OPENCODE_DISABLE_CLAUDE_CODE")
        && !start.is_on("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
}

/// In order of preference.
fn names(start: Start) -> impl Iterator<Item = &'static str> {
    let claude = reads_claude_files(start).then_some("CLAUDE.md");
    [Some("AGENTS.md"), claude, Some("CONTEXT.md")].into_iter().flatten()
}

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let mut report = AgentReport::predicted(Agent::OpenCode);
    let listed = config::listed_files(start, &mut report)?;
    let mut session = Session { start, report, seen: Vec::new() };
    session.load_global();
    session.load_project();
    for path in listed {
        session.load(Source::new(
            &path,
            Reason::Configured,
            "`instructions` in its config lists it",
        ));
    }
    start.touched.iter().for_each(|file| session.read(file));
    definitions::offer(start, &mut session.report);
    Ok(session.report)
}

struct Session<'a> {
    start: Start<'a>,
    report: AgentReport,
    seen: Vec<PathBuf>,
}

impl Session<'_> {
    fn load_global(&mut self) {
        let start = self.start;
        let moved =
            start.variable("OPENCODE_CONFIG_DIR").map(|dir| paths::absolute(start.cwd, dir));
        let own = moved.unwrap_or_else(|| home(start)).join("AGENTS.md");
        let claude = reads_claude_files(start).then(|| start.home().join(".claude/CLAUDE.md"));
        let choices = [Some(own), claude].into_iter().flatten().map(|path| vec![path]);
        for path in self.first_that_exists(choices.collect()) {
            self.load(Source::new(&path, Reason::Global, "it is OpenCode's global file"));
        }
    }

    fn load_project(&mut self) {
        let dirs = upward(self.start);
        let choices = names(self.start).map(|name| dirs.iter().map(|dir| dir.join(name)).collect());
        for path in self.first_that_exists(choices.collect()) {
            if !reads_project(self.start) {
                self.report.skip(&path, Reason::Disabled, "OPENCODE_DISABLE_PROJECT_CONFIG is set");
            } else if path.ends_with("AGENTS.md") {
                let detail = "OpenCode takes every AGENTS.md from the start up to the git root";
                self.load(Source::new(&path, Reason::Project, detail));
            } else {
                let detail = "OpenCode falls back to this name when it finds no AGENTS.md";
                self.load(Source::new(&path, Reason::Fallback, detail));
            }
        }
    }

    fn read(&mut self, file: &Path) {
        for dir in paths::leading_to(self.start.cwd, file).into_iter().rev() {
            let choices = names(self.start).map(|name| vec![dir.join(name)]).collect();
            for path in self.first_that_exists(choices).into_iter().filter(|path| path != file) {
                let detail =
                    "OpenCode adds the directories that lead to a file when it reads that file";
                let source = Source::new(&path, Reason::Project, detail);
                self.load(Source { after_reading: Some(file.to_owned()), ..source });
            }
        }
    }

    /// What exists of the first choice of which anything does. It shadows the later ones.
    fn first_that_exists(&mut self, choices: Vec<Vec<PathBuf>>) -> Vec<PathBuf> {
        let mut winners: Vec<PathBuf> = Vec::new();
        for mut choice in choices {
            choice.retain(|path| self.start.files.exists(path));
            let Some(winner) = winners.first() else {
                winners = choice;
                continue;
            };
            let detail = format!("OpenCode finds {} first", self.start.name(winner));
            choice.iter().for_each(|path| self.report.skip(path, Reason::Shadowed, &detail));
        }
        winners
    }

    fn load(&mut self, source: Source) {
        if !self.seen.contains(&source.path) {
            self.seen.push(source.path.clone());
            expansion::load(self.start, source, &mut self.report);
        }
    }
}
