//! Files that hold much the same text.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::agent::Agent;
use crate::agents;
use crate::codes::{Code, Reason};
use crate::files::Cache;
use crate::paths;
use crate::report::{AgentReport, Finding};
use crate::start::Start;

/// Shorter lines, such as headings and fences, are alike in any two files.
const MIN_LINE_BYTES: usize = 20;
/// The share of a file's lines, in percent, that makes it a copy.
const COPY_PERCENT: usize = 60;
/// A copy of fewer lines is not worth a word.
const MIN_LINES: usize = 5;
/// dshlens's own cap on the earlier files that one is compared with.
const MAX_COMPARED: usize = 50;

/// The hashes of each file's lines.
pub(super) type Lines = Cache<Rc<HashSet<u64>>>;

fn lines_of(start: Start, path: &Path, known: &Lines) -> Rc<HashSet<u64>> {
    known.get(path, || {
        let content = start.files.content(path);
        let text = content.as_ref().map(|content| content.text()).unwrap_or_default();
        // Copies are expected to differ where they name their agent.
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|it| it.len() >= MIN_LINE_BYTES && !names_an_agent(it));
        let hashes: HashSet<u64> = lines.map(hash).collect();
        let held = hashes.len() * size_of::<u64>();
        (Rc::new(hashes), held)
    })
}

fn hash(line: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.hash(&mut hasher);
    hasher.finish()
}

fn names_an_agent(line: &str) -> bool {
    let name = |title: &'static str| title.split(' ').next().unwrap_or(title);
    agents::descriptors().any(|agent| line.contains(name(agent.title)))
        || ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].iter().any(|file| line.contains(file))
}

/// Whether most lines of `path` are in `other` too.
pub(super) fn is_copy(start: Start, path: &Path, other: &Path, known: &Lines) -> bool {
    let own = lines_of(start, path, known);
    let others = lines_of(start, other, known);
    !own.is_empty() && own.intersection(&others).count() * 100 >= own.len() * COPY_PERCENT
}

fn is_long_copy(start: Start, path: &Path, other: &Path, known: &Lines) -> bool {
    lines_of(start, path, known).len() >= MIN_LINES && is_copy(start, path, other, known)
}

/// For the source at `index`, if an earlier one has its text.
pub(super) fn loaded_twice(
    start: Start,
    column: &AgentReport,
    index: usize,
    known: &Lines,
) -> Option<Finding> {
    let (earlier, rest) = column.sources.split_at_checked(index)?;
    let source = rest.first().filter(|source| source.reason != Reason::Rule)?;
    let twin = earlier.iter().rev().take(MAX_COMPARED).find(|other| {
        is_long_copy(start, &source.path, &other.path, known)
            && is_copy(start, &other.path, &source.path, known)
    })?;
    let agent = column.agent.title();
    let first = start.name(&twin.path);
    let message =
        format!("{agent} gets much the same text in {first} and {}", start.name(&source.path));
    let fix = "keep the text in one file, or make the two the same";
    Some(
        Finding::new(start, Code::LoadedTwice, column.agent, &source.path, message, fix)
            .into_warning(),
    )
}

/// Each file that has most lines of the AGENTS.md beside it, but not all.
pub(super) fn drifted_copies(start: Start, files: &[PathBuf], known: &Lines) -> Vec<Finding> {
    let drifted = |path: &PathBuf| {
        let shared = match paths::file_name(path) {
            "CLAUDE.md" | "GEMINI.md" => paths::owner(path).join("AGENTS.md"),
            "copilot-instructions.md" => paths::parent(paths::parent(path)).join("AGENTS.md"),
            _ => return None,
        };
        let missing =
            lines_of(start, &shared, known).difference(&lines_of(start, path, known)).count();
        if missing == 0 || !is_copy(start, &shared, path, known) {
            return None;
        }
        let name = start.name(path);
        let original = start.name(&shared);
        let message = format!("{name} is a copy of {original}, but lacks {missing} of its lines");
        let fix = "keep the shared text in AGENTS.md alone, and import it with `@`";
        Some(
            Finding::new(start, Code::CopiesDrifted, Agent::Dsh, path, message, fix).into_warning(),
        )
    };
    files.iter().filter_map(drifted).collect()
}
