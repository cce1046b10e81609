//! OpenCode's config files, and the files that their `instructions` lists.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::{home, reads_project, upward};
use crate::agent::Agent;
use crate::agents::jsonc;
use crate::codes::Code;
use crate::paths;
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;

const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// dshlens's own cap on the directories that one pattern is tried in.
const MAX_STEPS: usize = 20_000;

/// The folders that may hold configs, skills and subagents. Later ones win.
pub(super) fn folders(start: Start) -> Vec<PathBuf> {
    let project = upward(start).into_iter().filter(|_| reads_project(start));
    let own = project.chain([start.home()]).map(|dir| dir.join(".opencode"));
    let moved = start.variable("OPENCODE_CONFIG_DIR").map(|dir| paths::absolute(start.cwd, dir));
    let folders = [home(start)].into_iter().chain(own).chain(moved);
    folders.filter(|folder| start.files.is_dir(folder)).collect()
}

pub(super) fn listed_files(
    start: Start,
    report: &mut AgentReport,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let project: Vec<_> = upward(start).into_iter().filter(|_| reads_project(start)).collect();
    let own_folders = folders(start);
    let dirs = project.iter().copied().rev().chain(own_folders.iter().map(PathBuf::as_path));
    let global = ["config.json", NAMES[0], NAMES[1]].map(|name| home(start).join(name));
    let named = start.variable("OPENCODE_CONFIG").map(|file| paths::absolute(start.cwd, file));
    let mut files = Vec::new();
    for config in
        global.into_iter().chain(named).chain(dirs.flat_map(|dir| NAMES.map(|it| dir.join(it))))
    {
        for pattern in jsonc::texts(&jsonc::read(start, Agent::OpenCode, &config)?["instructions"])
        {
            if pattern.starts_with("http://") || pattern.starts_with("https://") {
                let message =
                    format!("{} lists a web address, which is not shown", start.name(&config));
                report.note(Diagnostic::new(Code::CannotPredict, message).at(&config, None));
            } else if pattern.starts_with("~/") || Path::new(&pattern).is_absolute() {
                let path = paths::expand(start.home(), start.cwd, &pattern);
                files.extend(matching(start, paths::parent(&path), paths::file_name(&path)));
            } else if reads_project(start) {
                files.extend(project.iter().flat_map(|dir| matching(start, dir, &pattern)));
            } else {
                files.extend(matching(start, &home(start), &pattern));
            }
        }
    }
    Ok(files)
}

/// The files below `base` that a pattern names, sorted.
fn matching(start: Start, base: &Path, pattern: &str) -> Vec<PathBuf> {
    let segments: Vec<_> = pattern.split('/').collect();
    let mut found = Vec::new();
    let mut pending = vec![(base.to_owned(), segments.as_slice())];
    for _ in 0..MAX_STEPS {
        let Some((path, segments)) = pending.pop() else { break };
        let Some((&segment, rest)) = segments.split_first() else {
            found.extend(start.files.is_file(&path).then_some(path));
            continue;
        };
        if !segment.contains(['*', '?', '[', '{']) {
            pending.push((paths::absolute(&path, segment), rest));
            continue;
        }
        let entries = start.files.list(&path).unwrap_or_default();
        if segment == "**" {
            let dirs = entries.iter().filter(|entry| entry.kind == crate::FileKind::Directory);
            pending.extend(dirs.map(|entry| (path.join(&entry.name), segments)));
            pending.push((path, if rest.is_empty() { &["*"] } else { rest }));
        } else if let Ok(glob) = Glob::new(segment).map(|glob| glob.compile_matcher()) {
            let matches = entries.iter().filter(|entry| glob.is_match(&entry.name));
            pending.extend(matches.map(|entry| (path.join(&entry.name), rest)));
        }
    }
    found.sort();
    found
}
