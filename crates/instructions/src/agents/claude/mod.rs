//! Claude Code: user files, then every ancestor's CLAUDE files and rules with their imports, then
//! AGENTS.md where no CLAUDE file was found, then memory. Reading a file adds more.
//!
//! This file decides the order. [`loader`] follows imports and walks rules.

mod agents_md;
mod definitions;
mod denials;
mod document;
mod front_matter;
mod loader;
mod markdown;
mod memory;
mod repairs;
mod rule_flaws;
mod settings;
mod transcript;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::{Code, Reason};
use crate::report::{AgentReport, Diagnostic, Skipped, Source};
use crate::start::Start;
use crate::{git, paths, text};
pub(crate) use document::{imports_of, scope_of};
use loader::{Loaded, Loader, Origin};
pub(crate) use repairs::repair;
use settings::{Mode, Settings};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "Claude Code",
    measured_version: "2.1.358",
    record: "transcript",
    variables: &[
        "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD",
        "CLAUDE_CODE_DISABLE_ATTACHMENTS",
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
        "CLAUDE_CODE_PROJECT_DIR_NAME",
        "CLAUDE_CODE_SAFE_MODE",
        "CLAUDE_CODE_SIMPLE",
        "CLAUDE_CONFIG_DIR",
    ],
    names: &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"],
    folders: &[".claude"],
    signs: &[".claude", "CLAUDE.md", "CLAUDE.local.md"],
    home: None,
    loads_on_demand: true,
    predict,
    observe: |start| Some(transcript::observe(start, start.request.records.as_ref()?)),
    advice: Advice {
        over_budget: "split it into smaller files",
        main_file: "a .md file in .claude/rules",
        skills: ".claude/skills",
    },
};

/// Where the vendor's docs put managed policy.
const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};
/// A file that is added on demand is cut after this many characters.
const ON_DEMAND_CHARS: usize = 150_000;
const NO_ATTACHMENTS: &str = "CLAUDE_CODE_DISABLE_ATTACHMENTS is set, so no skill is listed and nothing loads after the start";

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let mut report = AgentReport::predicted(Agent::Claude);
    let place = Directories::of(start);
    let settings = Settings::load(start, &place, &mut report)?;
    let mut session = Session {
        start,
        place: &place,
        settings: &settings,
        report,
        sent: Vec::new(),
        uses_agents_md: false,
    };
    session.start();
    for (turn, file) in start.touched.iter().enumerate() {
        session.read(file, &start.touched[..=turn]);
    }
    let mut report = session.finish();
    definitions::offer(start, &place, &settings, &mut report);
    Ok(report)
}

/// The directories that decide what a start loads.
struct Directories {
    real_home: PathBuf,
    config_dir: PathBuf,
    /// The git root, or else the start.
    project: PathBuf,
    /// The same, except that a linked worktree maps to its main checkout.
    main: PathBuf,
    /// Those of `--add-dir`.
    added: Vec<PathBuf>,
    /// What a variable calls the project's folder under `projects`. It needs a moved config directory.
    project_name: Option<PathBuf>,
}

impl Directories {
    fn of(start: Start) -> Self {
        let project = git::root(start.files, start.cwd).unwrap_or(start.cwd).to_owned();
        let main = git::main_checkout(start.files, &project).unwrap_or_else(|| project.clone());
        let moved = start.variable("CLAUDE_CONFIG_DIR").map(|dir| paths::absolute(start.cwd, dir));
        Self {
            real_home: start.files.real(start.home()),
            added: (start.request.claude_add_dirs.iter())
                .map(|dir| paths::absolute(start.cwd, dir))
                .collect(),
            project_name: (moved.as_ref())
                .and(start.variable("CLAUDE_CODE_PROJECT_DIR_NAME"))
                .map(Path::to_owned),
            config_dir: moved.unwrap_or_else(|| start.home().join(".claude")),
            project,
            main,
        }
    }

    /// Where the transcripts and memory of `dir` are.
    fn records_of(&self, dir: &Path) -> PathBuf {
        let name = self.project_name.clone().unwrap_or_else(|| memory::slug(dir).into());
        self.config_dir.join("projects").join(name)
    }

    /// A worktree inside its main checkout has its own copy of whatever is checked in above it.
    fn is_outer_checkout(&self, dir: &Path) -> bool {
        self.main != self.project && dir.starts_with(&self.main) && !dir.starts_with(&self.project)
    }
}

/// What one directory offers.
struct DirectoryFiles {
    /// CLAUDE.md and .claude/CLAUDE.md.
    shared: Vec<PathBuf>,
    rules: Option<PathBuf>,
    local: PathBuf,
    agents_md: Vec<PathBuf>,
}

struct Session<'a> {
    start: Start<'a>,
    place: &'a Directories,
    settings: &'a Settings,
    report: AgentReport,
    sent: Vec<Loaded>,
    uses_agents_md: bool,
}

impl<'a> Session<'a> {
    /// The approval of external files holds at the start, and for AGENTS.md at any time.
    fn loader(&self, heeds_approval: bool) -> Loader<'a> {
        Loader::new(self.start, self.settings, heeds_approval && self.settings.allows_external)
    }

    /// From the top down to the start. The file system's root is not searched.
    fn ancestors(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        self.start.cwd.ancestors().collect::<Vec<_>>().into_iter().rev().skip(1)
    }

    fn files_of(&self, dir: &Path) -> DirectoryFiles {
        let folder = dir.join(".claude");
        // Once the config directory has moved, ~/.claude counts only for a project that holds it.
        let files = self.start.files;
        let is_former_config = dir == self.place.real_home
            && files.real(&folder) != files.real(&self.place.config_dir)
            && !dir.starts_with(&self.place.project);
        let is_shared = !self.place.is_outer_checkout(dir);
        let folder = (is_shared && !is_former_config && files.is_dir(&folder)).then_some(folder);
        let pair = |name| {
            is_shared
                .then(|| dir.join(name))
                .into_iter()
                .chain(folder.as_ref().map(|folder| folder.join(name)))
                .collect()
        };
        DirectoryFiles {
            shared: pair("CLAUDE.md"),
            agents_md: pair("AGENTS.md"),
            rules: folder.as_ref().map(|folder| folder.join("rules")),
            local: dir.join("CLAUDE.local.md"),
        }
    }

    fn personal_dirs(&self) -> [(PathBuf, Origin); 2] {
        [
            (Path::new(MANAGED_DIR).join(".claude"), Origin::Managed),
            (self.place.config_dir.clone(), Origin::User),
        ]
    }

    fn start(&mut self) {
        let mut loader = self.loader(true);
        let mut files = Vec::new();
        for (dir, origin) in self.personal_dirs() {
            let main_file = if origin == Origin::Managed { paths::parent(&dir) } else { &dir }
                .join("CLAUDE.md");
            files.extend(loader.file(&main_file, origin));
            files.extend(loader.unscoped_rules(&dir.join("rules"), origin));
        }
        let added = self.place.added.iter().filter(|_| self.settings.loads_added_dirs);
        for dir in self.ancestors().chain(added.map(PathBuf::as_path)) {
            let slots = self.files_of(dir);
            files.extend(slots.shared.iter().flat_map(|path| loader.file(path, Origin::Project)));
            files.extend(
                slots.rules.iter().flat_map(|rules| loader.unscoped_rules(rules, Origin::Project)),
            );
            files.extend(loader.file(&slots.local, Origin::Project));
        }
        let memory = memory::load(self.place, self.settings, &mut loader);
        loader.explain(&mut self.report);
        self.add_agents_md_at_start(&mut files);
        if self.settings.mode == Mode::ManagedOnly {
            for file in files.extract_if(.., |file| file.origin != Origin::Managed) {
                self.report.skip(
                    &file.source.path,
                    Reason::Disabled,
                    "the instructionFiles setting is managed-only",
                );
            }
        }
        for file in files.into_iter().chain(memory) {
            self.send(file);
        }
    }

    /// `known` are the files that the agent has read itself, this one included.
    fn read(&mut self, file: &Path, known: &[PathBuf]) {
        let cwd = self.start.cwd;
        if !file.starts_with(cwd) || !self.start.files.real(file).starts_with(cwd) {
            return;
        }
        let mut loader = self.loader(false);
        let mut files = Vec::new();
        for (dir, origin) in self.personal_dirs() {
            files.extend(loader.matching_rules(&dir.join("rules"), origin, cwd, file));
        }
        let below = paths::leading_to(cwd, file);
        for dir in below.iter().filter(|dir| !is_own_worktree(dir)) {
            let slots = self.files_of(dir);
            files.extend(
                slots
                    .shared
                    .iter()
                    .chain([&slots.local])
                    .flat_map(|path| loader.file(path, Origin::Project)),
            );
            files.extend(slots.rules.iter().flat_map(|rules| loader.all_rules(rules, dir, file)));
        }
        for dir in self.ancestors() {
            files.extend(
                self.files_of(dir)
                    .rules
                    .iter()
                    .flat_map(|rules| loader.matching_rules(rules, Origin::Project, dir, file)),
            );
        }
        loader.explain(&mut self.report);
        for loaded in &mut files {
            loaded.cut_on_demand();
        }
        files.retain(|loaded| !known.contains(&loaded.label));
        files.extend(self.agents_md_on_demand(&below, file));
        for mut loaded in files {
            if self.has_sent(&loaded) {
                continue;
            }
            if self.settings.has_attachments {
                loaded.source.after_reading = Some(file.to_owned());
                self.send(loaded);
            } else {
                self.report.skip(&loaded.source.path, Reason::Disabled, NO_ATTACHMENTS);
            }
        }
    }

    /// On demand, AGENTS.md and its imports are tracked apart from the rest, so a file that is
    /// reached both ways is sent twice.
    fn has_sent(&self, file: &Loaded) -> bool {
        self.sent.iter().filter(|sent| sent.label == file.label).any(|sent| {
            sent.source.after_reading.is_none()
                || (sent.origin == Origin::AgentsMd) == (file.origin == Origin::AgentsMd)
        })
    }

    fn send(&mut self, file: Loaded) {
        if let Some(cause) = &self.settings.off {
            self.report.skipped.push(Skipped::new(&file.source.path, Reason::Disabled, cause));
            return;
        }
        if let Some(bad_encoding) = file.document.bad_encoding {
            self.report.note(self.start.garbled(&file.source.path, bad_encoding));
        }
        if file.origin == Origin::Managed {
            self.report.note(self.start.unmeasured(&file.source.path));
        }
        self.sent.push(file);
    }

    fn finish(self) -> AgentReport {
        let mut report = self.report;
        report.sources = self.sent.into_iter().map(|file| file.source).collect();
        settle_skips(self.start, &mut report);
        if let Some(cause) = &self.settings.off {
            report.diagnostics.clear();
            for skipped in &mut report.skipped {
                *skipped = Skipped::new(&skipped.path, Reason::Disabled, cause);
            }
            report.note(Diagnostic::new(Code::TurnedOff, format!("{cause}, so no file loads")));
        } else if !self.settings.has_attachments {
            for skipped in report.skipped.iter_mut().filter(|it| it.reason == Reason::Deferred) {
                *skipped = Skipped::new(&skipped.path, Reason::Disabled, NO_ATTACHMENTS);
            }
            report.note(Diagnostic::new(Code::TurnedOff, NO_ATTACHMENTS));
        }
        if !self.place.added.is_empty() && !self.settings.loads_added_dirs {
            let message =
                "an added directory's files need CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1";
            report.note(Diagnostic::new(Code::TurnedOff, message));
        }
        for skipped in report.skipped.iter_mut().filter(|it| it.reason == Reason::Deferred) {
            let owner = paths::owner(&skipped.path);
            if self.place.added.iter().any(|dir| dir == owner && !dir.starts_with(self.start.cwd)) {
                let detail = "Claude Code never loads the rules with `paths` of an added directory";
                *skipped = Skipped::new(&skipped.path, Reason::Disabled, detail);
                report.diagnostics.push(Diagnostic::new(Code::TurnedOff, detail));
            }
        }
        report.diagnostics.dedup();
        let deferred =
            report.skipped.iter().filter(|skipped| skipped.reason == Reason::Deferred).count();
        if deferred > 0 {
            let rules = if deferred == 1 {
                "1 rule with `paths` loads".to_owned()
            } else {
                format!("{deferred} rules with `paths` load")
            };
            report.note(Diagnostic::new(
                Code::PathScopedRulesDeferred,
                format!("{rules} only after a matching file is read"),
            ));
        }
        let rules: Vec<&Source> =
            report.sources.iter().filter(|source| source.reason == Reason::Rule).collect();
        if rules.windows(2).any(|pair| paths::owner(&pair[0].path) == paths::owner(&pair[1].path)) {
            let message = "rules load in the order in which the file system lists them; they are shown by name";
            report.note(Diagnostic::new(Code::OrderArbitrary, message));
        }
        report
    }
}

/// Claude Code keeps its worktrees here, and adds no CLAUDE file or rule from their tops on demand.
fn is_own_worktree(dir: &Path) -> bool {
    dir.ancestors().take(2).any(|dir| dir.ends_with(".claude/worktrees"))
}

/// A file may be passed over by one route and loaded by another, or met again on every read.
fn settle_skips(start: Start, report: &mut AgentReport) {
    let mut met = HashSet::new();
    for mut skipped in std::mem::take(&mut report.skipped) {
        let importer = skipped.imported_by.last().map(|import| import.path.clone());
        if report.source(&skipped.path).is_some() || !met.insert((skipped.path.clone(), importer)) {
            continue;
        }
        if matches!(skipped.reason, Reason::SwitchedOff | Reason::Duplicate)
            && let Some(Ok(content)) = start.files.read(&skipped.path)
        {
            let digest = content.digest();
            if let Some(twin) = report.sources.iter().find(|source| source.digest == digest) {
                skipped.reason = Reason::Duplicate;
                skipped.detail = format!("its text is loaded as {}", start.name(&twin.path));
            } else if content.bytes.trim_ascii().is_empty() {
                skipped = Skipped::new(&skipped.path, Reason::Blank, "it is blank");
            }
        }
        report.skipped.push(skipped);
    }
}

impl Loaded {
    fn cut_on_demand(&mut self) {
        if let Some(overflow) = text::js_overflow(&self.document.text, ON_DEMAND_CHARS) {
            self.cut_at_line_before(overflow);
        }
    }
}
