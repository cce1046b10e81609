//! When Claude Code reads AGENTS.md, and where in the order it goes.

use std::path::{Path, PathBuf};

use super::loader::{Loaded, Origin};
use super::{Mode, Session};
use crate::codes::Reason;
use crate::report::Skipped;
use crate::start::Start;
use crate::{paths, text};

/// On demand, an entry longer than this is saved to disk and only previewed.
const MAX_ENTRY_CHARS: usize = 100_000;
const PREVIEW_CHARS: usize = 2000;

impl Session<'_> {
    pub(super) fn add_agents_md_at_start(&mut self, files: &mut Vec<Loaded>) {
        let switch = match self.settings.mode {
            Mode::Fallback => self
                .ancestors()
                .find_map(|dir| self.claude_file(dir))
                .or_else(|| self.rule_named_claude(files)),
            _ => None,
        };
        self.uses_agents_md =
            matches!(self.settings.mode, Mode::Fallback | Mode::Both) && switch.is_none();
        let mut loader = self.loader(true);
        let present: Vec<_> = files.iter().collect();
        let mut added = Vec::new();
        for dir in self.ancestors() {
            if !self.uses_agents_md {
                self.pass_over(dir, switch.as_deref());
                continue;
            }
            let mut group: Vec<_> = self
                .files_of(dir)
                .agents_md
                .iter()
                .flat_map(|path| loader.file(path, Origin::AgentsMd))
                .collect();
            self.report.skipped.extend(take_repeats(self.start, &mut group, &present));
            added.extend(group);
        }
        loader.explain(&mut self.report);
        for new in added {
            // Not always where it was found: inside `.claude`, as in a worktree, it is further up.
            let dir = paths::owner(&new.head);
            let is_deeper = |file: &Loaded| {
                let own = paths::owner(&file.head);
                is_project(file) && own != dir && own.starts_with(dir)
            };
            let position = files.iter().position(is_deeper).unwrap_or(files.len());
            files.insert(position, new);
        }
    }

    pub(super) fn agents_md_on_demand(&mut self, below: &[&Path], file: &Path) -> Vec<Loaded> {
        let mut loader = self.loader(true);
        let mut claude_loader = self.loader(false);
        let mut files = Vec::new();
        let mut claude_files = Vec::new();
        for dir in below {
            let slots = self.files_of(dir);
            claude_files.extend(
                slots
                    .shared
                    .iter()
                    .chain([&slots.local])
                    .flat_map(|path| claude_loader.file(path, Origin::Project)),
            );
            let switch = self.claude_file(dir).filter(|_| self.settings.mode == Mode::Fallback);
            if self.uses_agents_md && switch.is_none() {
                files.extend(
                    slots.agents_md.iter().flat_map(|path| loader.file(path, Origin::AgentsMd)),
                );
            } else {
                self.pass_over(
                    dir,
                    switch
                        .or_else(|| self.ancestors().find_map(|dir| self.claude_file(dir)))
                        .as_deref(),
                );
            }
        }
        loader.explain(&mut self.report);
        let at_start = self.sent.iter().filter(|file| file.source.after_reading.is_none());
        let present: Vec<_> = claude_files.iter().chain(at_start).collect();
        self.report.skipped.extend(take_repeats(self.start, &mut files, &present));
        files.retain(|loaded| loaded.label != file);
        files.iter_mut().for_each(preview_if_long);
        files
    }

    /// The first CLAUDE file in `dir` that has text, even if it was loaded by another name.
    fn claude_file(&self, dir: &Path) -> Option<PathBuf> {
        let slots = self.files_of(dir);
        let user_file = self.place.config_dir.join("CLAUDE.md");
        let mut names = slots
            .shared
            .into_iter()
            .chain([slots.local])
            .filter(|path| *path != user_file && self.start.files.real(path) != user_file);
        names.find(|path| !self.loader(false).file(path, Origin::Project).is_empty())
    }

    fn rule_named_claude(&self, files: &[Loaded]) -> Option<PathBuf> {
        let counts = |file: &&Loaded| {
            is_project(file)
                && file.source.imported_by.is_empty()
                && matches!(paths::file_name(&file.label), "CLAUDE.md" | "CLAUDE.local.md")
                && self.start.cwd.starts_with(paths::owner(&file.label))
        };
        files.iter().find(counts).map(|file| file.source.path.clone())
    }

    /// Says why the AGENTS.md files of `dir` are not read. `switch` is the CLAUDE file to blame.
    fn pass_over(&mut self, dir: &Path, switch: Option<&Path>) {
        for path in
            self.files_of(dir).agents_md.into_iter().filter(|path| self.start.files.is_file(path))
        {
            let (reason, detail) = match switch {
                Some(switch) if self.settings.mode == Mode::Fallback => (
                    Reason::SwitchedOff,
                    format!(
                        "Claude Code reads AGENTS.md only if it finds no CLAUDE file, and it finds {}",
                        self.start.name(switch)
                    ),
                ),
                _ => (Reason::Disabled, "Claude Code's settings turn AGENTS.md off".to_owned()),
            };
            self.report.skip(&path, reason, detail);
        }
    }
}

/// Takes out the files that `present` has by path or, among project files, by text.
fn take_repeats(start: Start, files: &mut Vec<Loaded>, present: &[&Loaded]) -> Vec<Skipped> {
    let mut repeats = Vec::new();
    files.retain(|file| {
        let is_same = |other: &Loaded| {
            other.label == file.label || (is_project(other) && same_text(other, file))
        };
        let Some(twin) = present.iter().find(|other| is_same(other)) else { return true };
        let detail = format!("it has the same text as {}", start.name(&twin.source.path));
        let repeat = Skipped::new(&file.source.path, Reason::Duplicate, detail);
        repeats.push(Skipped { imported_by: file.source.imported_by.clone(), ..repeat });
        false
    });
    repeats
}

fn is_project(file: &Loaded) -> bool {
    matches!(file.origin, Origin::Project | Origin::AgentsMd)
}

fn same_text(a: &Loaded, b: &Loaded) -> bool {
    text::js_trim(&a.document.text) == text::js_trim(&b.document.text)
}

fn preview_if_long(file: &mut Loaded) {
    let heading = format!("Contents of {}:\n\n", file.label.display()).encode_utf16().count();
    let overflow = |limit: usize| {
        text::js_overflow(text::js_trim(&file.document.text), limit.saturating_sub(heading))
    };
    if let Some(preview) = overflow(MAX_ENTRY_CHARS).and(overflow(PREVIEW_CHARS)) {
        file.cut_at_line_before(preview);
    }
}
