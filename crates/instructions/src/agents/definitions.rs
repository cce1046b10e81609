//! Finding skills and subagents. Agents differ in where they look and what they accept, which
//! each says in a [`Search`].

use std::path::{Path, PathBuf};

use crate::codes::{Code, Kind, Level, Reason};
use crate::front_matter::FrontMatter;
use crate::paths;
use crate::report::{AgentReport, Fault, Offered, Skipped};
use crate::start::Start;
use crate::yaml::Value;

pub(crate) const SKILL_FILE: &str = "SKILL.md";
/// For a search with no limit of its own. It also ends a loop of links.
pub(super) const ANY_DEPTH: usize = 10;
/// dshlens's own cap on the folders of one search.
const MAX_FOLDERS: usize = 2000;
/// These describe a folder of definitions, and are none.
const ABOUT_THE_FOLDER: [&str; 6] = ["README", "AGENTS", "CLAUDE", "INDEX", "LICENSE", "CHANGELOG"];

/// How one agent searches a folder of skills, or of subagents.
#[derive(Clone, Copy)]
pub(super) struct Search {
    pub(super) kind: Kind,
    /// How many levels of folders it enters.
    pub(super) depth: usize,
    pub(super) enters_hidden_folders: bool,
    /// Whether it looks for more skills inside a skill's folder.
    pub(super) enters_skills: bool,
    pub(super) top_files: TopFiles,
    /// Whether two with one name are both offered. Otherwise the first wins.
    pub(super) keeps_namesakes: bool,
    /// The extension of a subagent's file.
    pub(super) extension: &'static str,
    /// Gives the name, or why the agent passes the file over.
    pub(super) judge: fn(Start, &Path) -> Result<String, Refusal>,
}

/// Which files directly in the folder of skills count as skills.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TopFiles {
    None,
    SkillFile,
    AllMarkdown,
}

pub(super) struct Refusal {
    reason: Reason,
    detail: String,
    /// `None` where the author meant it so.
    fix: Option<String>,
}

impl Refusal {
    pub(super) fn meant(reason: Reason, detail: &str) -> Self {
        Self { reason, detail: detail.to_owned(), fix: None }
    }

    pub(super) fn invalid(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { reason: Reason::Invalid, detail: detail.into(), fix: Some(fix.into()) }
    }

    fn unsearched(detail: &str, fix: &str) -> Self {
        Self { reason: Reason::NotSearched, ..Self::invalid(detail, fix) }
    }
}

impl Search {
    pub(super) const fn skills(judge: fn(Start, &Path) -> Result<String, Refusal>) -> Self {
        Self {
            kind: Kind::Skill,
            depth: 1,
            enters_hidden_folders: false,
            enters_skills: true,
            top_files: TopFiles::SkillFile,
            keeps_namesakes: false,
            extension: "md",
            judge,
        }
    }

    pub(super) const fn subagents(judge: fn(Start, &Path) -> Result<String, Refusal>) -> Self {
        Self { kind: Kind::Subagent, depth: ANY_DEPTH, ..Self::skills(judge) }
    }

    /// Adds what `top` holds to the report.
    pub(super) fn run(&self, start: Start, top: &Path, report: &mut AgentReport) {
        let is_own = is_own_folder(start, report, top);
        for (path, refusal) in self.files(start, top) {
            let is_known = report.offered.iter().any(|known| known.path == path);
            if is_known || report.skip_of(&path).is_some() || (refusal.is_some() && !is_own) {
                continue;
            }
            let name = refusal.map_or_else(|| (self.judge)(start, &path), Err);
            match name.and_then(|name| self.without_namesake(start, name, report)) {
                Ok(name) => report.offered.push(Offered { path, kind: self.kind, name }),
                Err(_) if is_about_the_folder(&path) => {}
                Err(refusal) => report.skipped.push(self.skipped(start, &path, refusal, is_own)),
            }
        }
    }

    fn without_namesake(
        &self,
        start: Start,
        name: String,
        report: &AgentReport,
    ) -> Result<String, Refusal> {
        let namesake = report.offered.iter().find(|it| it.kind == self.kind && it.name == name);
        match namesake.filter(|_| !self.keeps_namesakes) {
            Some(first) => {
                let detail = format!("{} has the same name", start.name(&first.path));
                Err(Refusal::meant(Reason::Duplicate, &detail))
            }
            None => Ok(name),
        }
    }

    fn skipped(&self, start: Start, path: &Path, refusal: Refusal, is_own: bool) -> Skipped {
        let front = FrontMatter::of(start, path);
        // Without front matter it may be a page that the others refer to.
        let was_meant = front.yaml.is_some()
            || front.is_misplaced
            || path.ends_with(SKILL_FILE)
            || self.extension != "md";
        let level = if is_own && was_meant { Level::Error } else { Level::Warning };
        let code = match self.kind {
            Kind::Skill => Code::SkillNotLoaded,
            Kind::Subagent => Code::SubagentNotLoaded,
        };
        Skipped {
            fault: refusal.fix.is_some().then_some(Fault { code, level }),
            fix: refusal.fix,
            ..Skipped::new(path, refusal.reason, refusal.detail)
        }
    }

    /// The files that look like definitions, each with why the search misses it, if it does.
    fn files(&self, start: Start, top: &Path) -> Vec<(PathBuf, Option<Refusal>)> {
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(start.files.is_dir(top).then(|| (top.to_owned(), 0)));
        for _ in 0..MAX_FOLDERS {
            let Some((dir, level)) = pending.pop() else { break };
            let entries = start.files.list(&dir).unwrap_or_default();
            let is_skill = self.kind == Kind::Skill
                && entries.iter().any(|entry| entry.name == SKILL_FILE)
                && (level > 0 || self.top_files != TopFiles::None);
            // One level more than the agent goes, to find the skills that lie too deep.
            let goes_on = match is_skill {
                true => self.enters_skills && level < self.depth,
                false => level <= self.depth,
            };
            let first_child = pending.len();
            for entry in entries.iter() {
                let path = dir.join(&entry.name);
                let name = paths::file_name(&path);
                if let Some(refusal) = self.fate(name, level, is_skill) {
                    found.extend(start.files.is_file(&path).then_some((path, refusal)));
                } else if goes_on && self.enters(name) && start.files.may_be_dir(entry, &path) {
                    pending.push((path, level + 1));
                }
            }
            pending[first_child..].reverse();
        }
        found
    }

    fn enters(&self, name: &str) -> bool {
        name != "node_modules" && (self.enters_hidden_folders || !name.starts_with('.'))
    }

    /// `None` for a name that is no definition's.
    fn fate(&self, name: &str, level: usize, is_skill: bool) -> Option<Option<Refusal>> {
        let too_deep = (level > self.depth).then(|| {
            Refusal::unsearched("it lies deeper than the search goes", "move it up one folder")
        });
        let has_extension = Path::new(name).extension().is_some_and(|it| it == self.extension);
        match (self.kind, level) {
            (Kind::Subagent, _) => has_extension.then_some(too_deep),
            _ if name == SKILL_FILE && is_skill => Some(too_deep),
            (_, 0) if has_extension => Some((self.top_files != TopFiles::AllMarkdown).then(|| {
                let fix = "move it into a folder of its own, as SKILL.md";
                Refusal::unsearched("a skill is a folder that holds a SKILL.md", fix)
            })),
            _ if name.eq_ignore_ascii_case(SKILL_FILE) && !is_skill => Some(Some(
                Refusal::unsearched("its name is not in capitals", "rename it to SKILL.md"),
            )),
            _ => None,
        }
    }
}

/// Whether what is in the folder was surely meant for the report's agent.
fn is_own_folder(start: Start, report: &AgentReport, top: &Path) -> bool {
    let descriptor = report.agent.descriptor();
    let holder = paths::parent(top);
    top.ends_with(descriptor.advice.skills)
        || descriptor.folders.iter().any(|folder| holder.ends_with(folder))
        || descriptor.home.is_some_and(|home| home(start) == holder)
}

fn is_about_the_folder(path: &Path) -> bool {
    ABOUT_THE_FOLDER.iter().any(|name| stem(path).eq_ignore_ascii_case(name))
}

/// What a path looks like, and the directory that it is for.
pub(crate) fn recognise(path: &Path) -> Option<(Kind, &Path)> {
    path.ancestors().skip(1).find_map(|folder| {
        let kind = match paths::file_name(folder) {
            "skills" | "skill" => Kind::Skill,
            "agents" | "agent" => Kind::Subagent,
            _ => return None,
        };
        let holder = paths::parent(folder);
        paths::file_name(holder).starts_with('.').then(|| (kind, paths::parent(holder)))
    })
}

pub(super) fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

pub(super) fn folder_name(path: &Path) -> String {
    paths::file_name(paths::parent(path)).to_owned()
}

/// `reading` is the front matter as the agent manages to read it.
pub(super) fn keys<'a>(
    front: &FrontMatter,
    reading: &'a Option<Value>,
) -> Result<&'a Value, Refusal> {
    reading.as_ref().ok_or_else(|| match front.yaml {
        Some(_) => {
            Refusal::invalid("its front matter is not valid YAML", "put each value in quotes")
        }
        None if front.is_misplaced => Refusal::invalid(
            "its front matter does not open on line 1",
            "move what is above the front matter below it",
        ),
        None => Refusal::invalid(
            "it has no front matter",
            "start it with `name:` and `description:` between two `---` lines",
        ),
    })
}

pub(super) fn optional(keys: &Value, key: &str) -> Option<String> {
    keys.get(key)?.as_text().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

pub(super) fn required(keys: &Value, key: &str) -> Result<String, Refusal> {
    optional(keys, key).ok_or_else(|| {
        Refusal::invalid(format!("it has no `{key}`"), format!("add `{key}:` to its front matter"))
    })
}

/// Refuses one that only the user may call.
pub(super) fn for_the_model(keys: &Value) -> Result<(), Refusal> {
    match keys.get("disable-model-invocation") {
        Some(Value::Bool(true)) => Err(Refusal::meant(
            Reason::Disabled,
            "disable-model-invocation leaves it for the user to call",
        )),
        _ => Ok(()),
    }
}

/// Refuses a name with other characters than small letters, digits and `separators`.
pub(super) fn plain_name(name: String, separators: &[char]) -> Result<String, Refusal> {
    let is_plain =
        |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || separators.contains(&c);
    if name.chars().all(is_plain) {
        return Ok(name);
    }
    let fix = "write the name in small letters, digits and hyphens";
    Err(Refusal::invalid("its name has characters that are not allowed", fix))
}
