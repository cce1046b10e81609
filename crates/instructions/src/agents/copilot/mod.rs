//! Copilot CLI: the user's file, then every agent's files at the git root, at the start and in
//! between, then the rules that have no scope. Reading a file adds the directories that lead to
//! it, and the rules that match.

mod definitions;
mod events;
mod rules;

use std::path::{Path, PathBuf};

use super::expansion::{self, Expansion, Mention};
use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::Reason;
use crate::report::{AgentReport, Diagnostic, Skipped, Source};
use crate::start::Start;
use crate::{git, paths};
use rules::Rule;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "Copilot CLI",
    measured_version: "1.0.102",
    record: "event log",
    variables: &["COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "COPILOT_HOME"],
    names: &["AGENTS.md", "CLAUDE.md", "GEMINI.md"],
    folders: &[".github"],
    signs: &[OWN_FILE, ".github/instructions", ".github/agents"],
    home: Some(home),
    loads_on_demand: true,
    predict,
    observe: |start| Some(events::observe(start, start.request.records.as_ref()?)),
    advice: Advice {
        over_budget: "split it into smaller files",
        main_file: "AGENTS.md",
        skills: ".github/skills",
    },
};

const OWN_FILE: &str = ".github/copilot-instructions.md";
/// What a directory gives, unless it is the git root or the start.
const ALL_NAMES: [&str; 5] = [OWN_FILE, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];
const MAX_HOPS: usize = 8;
const MAX_IMPORTED_BYTES: u64 = 512 << 10;

fn home(start: Start) -> PathBuf {
    start.folder("COPILOT_HOME", ".copilot")
}

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let root = git::root(start.files, start.cwd).unwrap_or(start.cwd);
    let mut session = Session {
        start,
        root,
        report: AgentReport::predicted(Agent::Copilot),
        visited: paths::chain(root, start.cwd),
        waiting: Vec::new(),
    };
    session.start();
    start.touched.iter().for_each(|file| session.read(file));
    let Session { mut report, waiting, .. } = session;
    for Rule { path, patterns, .. } in waiting {
        let detail = "it has a scope, so it loads once a matching file is read";
        report.skipped.push(Skipped { patterns, ..Skipped::new(&path, Reason::Deferred, detail) });
    }
    definitions::offer(start, &mut report);
    Ok(report)
}

struct Session<'a> {
    start: Start<'a>,
    root: &'a Path,
    report: AgentReport,
    visited: Vec<&'a Path>,
    /// Rules whose scope no file has matched yet.
    waiting: Vec<Rule>,
}

impl<'a> Session<'a> {
    fn start(&mut self) {
        let home = home(self.start);
        let user_file = home.join("copilot-instructions.md");
        self.load_at_start(
            Source::new(&user_file, Reason::Global, "it is Copilot CLI's user file"),
            &home,
        );

        let mut ends = vec![self.root, self.start.cwd];
        ends.dedup();
        let between = self.visited.iter().rev().filter(|dir| !ends.contains(dir));
        let own = ends.iter().map(|dir| dir.join(OWN_FILE));
        let shared = ends.iter().flat_map(|dir| DESCRIPTOR.names.iter().map(|name| dir.join(name)));
        let others = between.flat_map(|dir| ALL_NAMES.map(|name| dir.join(name)));
        for path in own.chain(shared).chain(others).collect::<Vec<_>>() {
            let detail = "Copilot CLI takes its files from the git root down to the start";
            self.load_at_start(Source::new(&path, Reason::Project, detail), self.root);
        }

        let mut rules = rules::in_folder(self.start, &home.join("instructions"));
        rules.extend(ends.iter().flat_map(|dir| rules::of_directory(self.start, dir)));
        let added = self.start.variable("COPILOT_CUSTOM_INSTRUCTIONS_DIRS").and_then(Path::to_str);
        for dir in added.into_iter().flat_map(|list| list.split(',')) {
            rules
                .extend(rules::in_folder(self.start, &paths::absolute(self.start.cwd, dir.trim())));
        }
        self.take_rules(rules, None);
    }

    fn read(&mut self, file: &'a Path) {
        if !file.starts_with(self.root) {
            return;
        }
        let waiting = std::mem::take(&mut self.waiting);
        self.take_rules(waiting, Some(file));
        for dir in paths::chain(self.root, paths::parent(file)).into_iter().rev() {
            if self.visited.contains(&dir) {
                continue;
            }
            self.visited.push(dir);
            for path in ALL_NAMES.map(|name| dir.join(name)) {
                self.load_on_demand(&path, file);
            }
            self.take_rules(rules::of_directory(self.start, dir), Some(file));
        }
    }

    /// Text that is the same, with its imports in it, loads once.
    fn load_at_start(&mut self, source: Source, boundary: &Path) {
        let files = self.start.files;
        let digest = files.content(&source.path).and_then(|content| content.digest());
        let mut loaded = self.report.sources.iter().filter(|other| other.reason != Reason::Import);
        match loaded.find(|other| {
            digest.is_some()
                && other.digest == digest
                && self.imports(&other.path) == self.imports(&source.path)
        }) {
            Some(twin) => {
                let detail = format!("it has the same text as {}", self.start.name(&twin.path));
                self.report.skip(&source.path, Reason::Duplicate, detail);
            }
            None => self.load(source, boundary),
        }
    }

    fn imports(&self, path: &Path) -> Vec<PathBuf> {
        let files = self.start.files;
        let Some(content) = files.content(path).filter(|_| !path.ends_with("GEMINI.md")) else {
            return Vec::new();
        };
        let text = content.text();
        let targets =
            mentions(&text).into_iter().map(|it| paths::absolute(paths::parent(path), it.path));
        targets.filter(|target| files.is_file(target)).map(|target| files.real(&target)).collect()
    }

    /// A file that came at the start may come again here, through a link.
    fn load_on_demand(&mut self, path: &Path, file: &Path) {
        let files = self.start.files;
        let real = files.real(path);
        let mut loaded = self
            .report
            .sources
            .iter()
            .filter(|it| it.after_reading.is_some() && it.reason != Reason::Import);
        if loaded.any(|other| files.real(&other.path) == real) {
            self.report.skip(path, Reason::Duplicate, "the same file is loaded under another name");
        } else if !real.starts_with(self.root) && files.is_file(path) {
            self.report.skip(
                path,
                Reason::External,
                "it is a link that leads outside the repository",
            );
        } else {
            let detail =
                "Copilot CLI adds the directories that lead to a file when it reads that file";
            let source = Source::new(path, Reason::Project, detail);
            self.load(Source { after_reading: Some(file.to_owned()), ..source }, self.root);
        }
    }

    fn load(&mut self, source: Source, boundary: &Path) {
        let path = source.path.clone();
        let follows_links_from = usize::from(source.after_reading.is_none());
        if expansion::load(self.start, source, &mut self.report) && !path.ends_with("GEMINI.md") {
            let imports = Expansion {
                start: self.start,
                boundary,
                max_hops: MAX_HOPS,
                max_bytes: MAX_IMPORTED_BYTES,
                repeats: false,
                follows_links_from,
                mentions,
            };
            imports.run(&path, &mut self.report);
        }
    }

    /// Loads those that have no scope or match `file`. The others wait.
    fn take_rules(&mut self, rules: Vec<Rule>, file: Option<&Path>) {
        let relative = file.and_then(|file| file.strip_prefix(self.root).ok());
        for rule in rules {
            if rule.is_excluded {
                self.report.skip(
                    &rule.path,
                    Reason::Disabled,
                    "its excludeAgent leaves the CLI out",
                );
            } else if rule.applies_to(relative) {
                let detail = match rule.patterns.is_empty() {
                    true => "it is a rule for every file",
                    false => "it is a rule whose scope matches the file read",
                };
                let source = Source::new(&rule.path, Reason::Rule, detail);
                let source = Source { after_reading: file.map(Path::to_owned), ..source };
                expansion::load(self.start, source, &mut self.report);
            } else {
                self.waiting.push(rule);
            }
        }
    }
}

fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mut found = expansion::words_after_at(text, &[' ', '\t', '\r', '\n', '(']);
    for mention in &mut found {
        mention.path = mention.path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']']);
    }
    found.retain(|it| it.path.contains(['.', '/']) && !it.path.starts_with(['/', '~']));
    found
}
