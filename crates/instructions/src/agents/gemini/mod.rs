//! Gemini CLI: the user's GEMINI.md, then those from the git root down to the start, each with
//! its imports. Reading a file adds the directories that lead to it.

mod chat;
mod definitions;
mod output_limit;
mod settings;

use std::path::{Path, PathBuf};

use super::expansion::{self, Expansion, Mention};
use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::Reason;
use crate::files::{Entry, ReadError};
use crate::report::{AgentReport, Diagnostic, Source};
use crate::start::Start;
use crate::{git, paths};
use settings::Settings;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "Gemini CLI",
    measured_version: "0.72.0",
    record: "chat record",
    variables: &["GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE"],
    names: &["GEMINI.md"],
    folders: &[".gemini"],
    // A bare `.gemini` is often for the code reviewer of the same name.
    signs: &["GEMINI.md", ".gemini/settings.json", ".gemini/skills", ".gemini/agents"],
    home: Some(home),
    loads_on_demand: true,
    predict,
    observe: |start| Some(chat::observe(start, start.request.records.as_ref()?)),
    advice: Advice {
        over_budget: "split it into smaller files",
        main_file: "GEMINI.md",
        skills: ".gemini/skills",
    },
};

const MAX_HOPS: usize = 5;

fn home(start: Start) -> PathBuf {
    start.folder("GEMINI_CLI_HOME", "").join(".gemini")
}

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let mut report = AgentReport::predicted(Agent::Gemini);
    let settings = Settings::load(start, &mut report)?;
    for path in settings.names.iter().map(|name| start.cwd.join(name)) {
        if start.files.entry(&path) == Entry::Unreadable(ReadError::Loop) {
            return Err(start.refusal(
                Agent::Gemini,
                &path,
                None,
                "its link leads round in a loop",
            ));
        }
    }
    let mut session = Session { start, settings: &settings, report, seen: Vec::new() };
    session.start();
    start.touched.iter().for_each(|file| session.read(file));
    definitions::offer(start, &settings, &mut session.report);
    Ok(session.report)
}

struct Session<'a> {
    start: Start<'a>,
    settings: &'a Settings,
    report: AgentReport,
    /// Real paths.
    seen: Vec<PathBuf>,
}

impl Session<'_> {
    fn start(&mut self) {
        let home = home(self.start);
        for path in self.new_files(&[&home]) {
            self.load(Source::new(&path, Reason::Global, "it is Gemini CLI's user file"));
        }
        let mut project = self.new_files(&self.leading_to(self.start.cwd));
        if let Some(folder) = settings::project_folder(self.start) {
            let path = folder.join("memory/MEMORY.md");
            self.load(Source::new(&path, Reason::Memory, "it is the project's private memory"));
        }
        // As text, so that `a/GEMINI.md` may come before `b.md`.
        project.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        for path in project {
            if self.settings.is_untrusted {
                self.report.skip(
                    &path,
                    Reason::Untrusted,
                    "Gemini CLI is told not to trust the folder",
                );
            } else {
                let detail = "Gemini CLI takes its files from the git root down to the start";
                self.load(Source::new(&path, Reason::Project, detail));
            }
        }
    }

    fn read(&mut self, file: &Path) {
        if self.settings.is_untrusted || !file.starts_with(self.start.cwd) {
            return;
        }
        let first = self.report.sources.len();
        for path in self.new_files(&self.leading_to(paths::parent(file))) {
            let detail =
                "Gemini CLI adds the directories that lead to a file when it reads that file";
            let source = Source::new(&path, Reason::Project, detail);
            self.load(Source { after_reading: Some(file.to_owned()), ..source });
        }
        output_limit::apply(self.start, file, first, &mut self.report);
    }

    fn leading_to<'d>(&self, dir: &'d Path) -> Vec<&'d Path> {
        let root = git::marked_root(self.start.files, self.start.cwd, &self.settings.root_markers);
        paths::chain(root.unwrap_or(self.start.cwd), dir)
    }

    /// The files of `dirs` that have not been met under any name.
    fn new_files(&mut self, dirs: &[&Path]) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for path in dirs.iter().flat_map(|dir| self.settings.names.iter().map(|it| dir.join(it))) {
            let real = self.start.files.real(&path);
            if self.start.files.read(&path).is_none() {
                continue;
            }
            if !self.seen.contains(&real) {
                self.seen.push(real);
                found.push(path);
            } else if self.report.source(&path).is_none() {
                self.report.skip(
                    &path,
                    Reason::Duplicate,
                    "the same file is loaded under another name",
                );
            }
        }
        found
    }

    fn load(&mut self, source: Source) {
        let path = source.path.clone();
        if expansion::load(self.start, source, &mut self.report) {
            let dir = paths::parent(&path);
            let root = git::marked_root(self.start.files, dir, &self.settings.root_markers);
            let boundary = root.unwrap_or(dir);
            let imports = Expansion {
                start: self.start,
                boundary,
                max_hops: MAX_HOPS,
                max_bytes: u64::MAX,
                repeats: true,
                follows_links_from: usize::MAX,
                mentions,
            };
            imports.run(&path, &mut self.report);
        }
    }
}

fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mut found = expansion::words_after_at(text, &[' ', '\t', '\r', '\n']);
    found.retain(|it| {
        it.path.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/')
    });
    found
}
