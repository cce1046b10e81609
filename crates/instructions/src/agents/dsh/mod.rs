//! DSH: two global files, then every candidate in each directory from the project root down,
//! within a budget that drops files from the front. Reading a file adds the directories below.

mod budget;
mod config;
mod dotenv;
mod provenance;
mod skills;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::Reason;
use crate::files::{Content, ReadError};
use crate::report::{AgentReport, Budget, Diagnostic, Skipped, Source};
use crate::start::Start;
use crate::text::{self, BadEncoding};
use crate::{git, paths};
use budget::{Framing, Section};
use config::Config;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "DSH",
    measured_version: "0.2.1-rc.2",
    record: "session log",
    variables: &["DSH_AGENTS_HOME", "DSH_HOME"],
    names: &["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"],
    folders: &[".dsh"],
    signs: &[".dsh", "AGENTS.local.md"],
    home: None,
    loads_on_demand: true,
    predict,
    observe: |start| {
        Some(match start.request.dsh_provenance.as_ref()? {
            Ok(provenance) => provenance::observe(start, provenance),
            Err(cause) => Err(cause.clone()),
        })
    },
    advice: Advice {
        over_budget: "shorten the files, or raise maxBytes of agent-instructions in DSH's cordis.patch.yml",
        main_file: "AGENTS.md",
        skills: ".agents/skills",
    },
};

/// DSH takes a file for binary if a NUL comes this early.
const BINARY_SAMPLE_BYTES: usize = 8192;

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let mut report = AgentReport::predicted(Agent::Dsh);
    dotenv::check(start)?;
    let config = Config::load(start, &mut report)?;
    let root = git::marked_root(start.files, start.cwd, &config.root_markers).unwrap_or(start.cwd);
    let mut session = Session { start, config: &config, root, report, active_dirs: Vec::new() };
    session.start();
    for file in start.touched.iter().filter(|_| config.off.is_none()) {
        session.read(file);
    }
    skills::offer(start, &mut session.report);
    Ok(session.report)
}

/// A global file, and what DSH calls it in the prompt and the log.
struct Global {
    path: PathBuf,
    label: String,
}

fn globals(start: Start) -> [Global; 2] {
    [("DSH_HOME", "~/.dsh"), ("DSH_AGENTS_HOME", "~/.agents")].map(|(variable, usual)| {
        let expand = |dir| paths::expand(start.home(), start.cwd, dir);
        let dir = expand(start.variable(variable).unwrap_or(Path::new(usual)));
        let shown =
            if dir == expand(Path::new(usual)) { usual.to_owned() } else { format!("${variable}") };
        Global { path: dir.join("AGENTS.md"), label: format!("{shown}/AGENTS.md") }
    })
}

/// A readable file that competes for the budget.
struct Candidate {
    source: Source,
    label: String,
    content: Rc<Content>,
}

impl Candidate {
    fn text(&self) -> &str {
        str::from_utf8(text::without_bom(&self.content.bytes)).unwrap_or_default()
    }
}

struct Session<'a> {
    start: Start<'a>,
    config: &'a Config,
    root: &'a Path,
    report: AgentReport,
    /// Directories below the start that have given a file. DSH looks at them again on every step.
    active_dirs: Vec<PathBuf>,
}

impl Session<'_> {
    fn start(&mut self) {
        let mut candidates = Vec::new();
        let globals = globals(self.start);
        for Global { path, label } in &globals {
            let source = Source::new(path, Reason::Global, "it is one of DSH's two global files");
            self.consider(source, label.clone(), &mut candidates);
        }
        for dir in paths::chain(self.root, self.start.cwd) {
            let mut group = Vec::new();
            for path in self.config.names.iter().map(|name| dir.join(name)) {
                if globals.iter().all(|global| global.path != path) {
                    let detail = "DSH takes all of its names from each directory between the project root and the start";
                    self.consider(
                        Source::new(&path, Reason::Project, detail),
                        self.label(&path),
                        &mut group,
                    );
                }
            }
            candidates.append(&mut group);
        }
        if let Some(cause) = &self.config.off {
            for candidate in candidates {
                self.report.skip(&candidate.source.path, Reason::Disabled, cause);
            }
            return;
        }
        let used = self.send(candidates, Framing::Baseline);
        self.report.budget = Some(Budget { used, limit: self.config.max_bytes });
    }

    fn read(&mut self, file: &Path) {
        let mut reached = paths::leading_to(self.start.cwd, file);
        // A file that the budget left out of an active directory is tried again.
        let mut dirs = self.active_dirs.clone();
        reached.retain(|dir| !dirs.iter().any(|active| active == dir));
        dirs.extend(reached.into_iter().map(Path::to_owned));

        let mut candidates = Vec::new();
        for dir in &dirs {
            candidates.append(&mut self.on_demand(dir, file));
        }
        let before = self.report.sources.len();
        self.send(candidates, Framing::Addition);
        for source in &self.report.sources[before..] {
            let dir = paths::parent(&source.path).to_owned();
            if !self.active_dirs.contains(&dir) {
                self.active_dirs.push(dir);
            }
        }
    }

    /// What a directory adds. Unlike at the start, one unreadable file spoils the whole directory.
    fn on_demand(&mut self, dir: &Path, file: &Path) -> Vec<Candidate> {
        let mut group = Vec::new();
        let mut spoiler = None;
        for path in self.config.names.iter().map(|name| dir.join(name)) {
            self.report.skipped.retain(|skipped| skipped.path != path);
            let detail = "DSH adds the directories that lead to a file when it reads that file";
            let source = Source {
                after_reading: Some(file.to_owned()),
                ..Source::new(&path, Reason::Project, detail)
            };
            if !self.consider(source, self.label(&path), &mut group) {
                spoiler.get_or_insert(path);
            }
        }
        group.retain(|candidate| self.report.source(&candidate.source.path).is_none());
        if let Some(spoiler) = spoiler {
            let detail = format!(
                "after the start, DSH drops a whole directory if it cannot use one file: {}",
                self.start.name(&spoiler)
            );
            for candidate in group.drain(..) {
                self.report.skip(&candidate.source.path, Reason::Collateral, &detail);
            }
        }
        group
    }

    /// Adds a file to its group unless the group has its text. False if it exists but is unusable.
    fn consider(&mut self, source: Source, label: String, group: &mut Vec<Candidate>) -> bool {
        let path = source.path.clone();
        let (reason, detail) = match self.start.files.read(&path) {
            None => return true,
            Some(Err(fault)) => {
                self.report.skip(&path, Reason::Unreadable, fault.to_string());
                return matches!(fault, ReadError::Dangling | ReadError::NotRegular);
            }
            Some(Ok(content)) if content.size > self.config.max_source_bytes => (
                Reason::TooLarge,
                format!(
                    "DSH reads no file over {} bytes",
                    text::grouped(self.config.max_source_bytes)
                ),
            ),
            Some(Ok(content)) => match BadEncoding::of(&content.bytes) {
                Some(bad_encoding) => {
                    self.report.note(self.start.garbled(&path, bad_encoding));
                    (Reason::NotText, bad_encoding.to_string())
                }
                None if content.bytes.iter().take(BINARY_SAMPLE_BYTES).any(|&byte| byte == 0) => {
                    (Reason::NotText, "it holds a NUL byte, so DSH takes it for binary".to_owned())
                }
                None => {
                    self.admit(
                        Candidate { source: source.holding(&content), label, content },
                        group,
                    );
                    return true;
                }
            },
        };
        self.report.skip(&path, reason, detail);
        false
    }

    fn admit(&mut self, candidate: Candidate, group: &mut Vec<Candidate>) {
        match group
            .iter()
            .find(|kept| text::js_trim(kept.text()) == text::js_trim(candidate.text()))
        {
            Some(kept) if kept.source.path == candidate.source.path => {}
            Some(kept) => {
                let detail =
                    format!("it has the same text as {}", self.start.name(&kept.source.path));
                self.report.skip(&candidate.source.path, Reason::Duplicate, detail);
            }
            None => group.push(candidate),
        }
    }

    /// Fits one message into the budget, and gives its size.
    fn send(&mut self, candidates: Vec<Candidate>, framing: Framing) -> u64 {
        let sections: Vec<_> = candidates
            .iter()
            .map(|file| Section { label: &file.label, text: file.text() })
            .collect();
        let fit = budget::fit(&sections, self.config.max_bytes, framing);
        for (index, candidate) in candidates.iter().enumerate() {
            let text = candidate.text();
            let source = Source { bytes: Some(text.len() as u64), ..candidate.source.clone() };
            if index < fit.dropped {
                let limit = text::grouped(self.config.max_bytes);
                let detail = format!(
                    "DSH drops files from the top until the rest fit its budget of {limit} bytes"
                );
                self.report.skipped.push(Skipped::new(&source.path, Reason::OverBudget, detail));
            } else if let Some(kept) = fit.kept_of_last.filter(|&kept| kept < text.len()) {
                self.report
                    .sources
                    .push(source.cut_to(kept as u64, Some(text::line_at(text.as_bytes(), kept))));
            } else {
                self.report.sources.push(source);
            }
        }
        fit.bytes as u64
    }

    fn label(&self, path: &Path) -> String {
        paths::slashed(path.strip_prefix(self.root).unwrap_or(path))
    }
}
