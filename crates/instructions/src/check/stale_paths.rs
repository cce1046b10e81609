//! Paths in the text that git once had, and has no more.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::shared::Ignores;
use crate::agent::Agent;
use crate::codes::Code;
use crate::paths;
use crate::report::Finding;
use crate::start::Start;

/// How far back the history is looked at.
const MAX_COMMITS: usize = 1000;
/// Each commit that is looked into is this many times as far back as the one before.
const STEP: usize = 4;
const MAX_PATHS: usize = 500;

struct Mention<'a> {
    file: &'a Path,
    line: usize,
    /// Taken from the file's own directory, and from the root.
    meanings: Vec<PathBuf>,
}

pub(super) fn find(
    start: Start,
    files: &[PathBuf],
    ignores: &Ignores,
    agents: &[Agent],
) -> Vec<Finding> {
    let root = &start.workspace.names.root;
    let own_files = files.iter().filter(|file| start.files.real(file) == **file);
    let mut missing: Vec<_> = own_files.flat_map(|file| mentions(start, file)).collect();
    missing.retain(|mention| {
        mention.meanings.iter().all(|path| !start.files.exists(path) && !ignores.covers(path, true))
    });
    missing.truncate(MAX_PATHS);
    if missing.is_empty() || !start.files.fs.is_local() {
        return Vec::new();
    }
    let asked: Vec<&Path> =
        missing.iter().flat_map(|it| &it.meanings).map(PathBuf::as_path).collect();
    let former = once_in_git(root, &asked).unwrap_or_default();
    let finding = |mention: &Mention| {
        let path = mention.meanings.iter().find(|path| former.contains(&path.as_path()))?;
        let message = format!("{} is named, and has been moved or deleted", start.name(path));
        let fix = "correct the path, or take it out";
        let finding = Finding::new(start, Code::StalePath, Agent::Dsh, mention.file, message, fix);
        let subject = Some(path.clone());
        Some(Finding {
            line: Some(mention.line),
            subject,
            agents: agents.to_vec(),
            ..finding.into_warning()
        })
    };
    missing.iter().filter_map(finding).collect()
}

/// The paths with a slash that stand in backticks, or as the target of a link.
fn mentions<'a>(start: Start, file: &'a Path) -> Vec<Mention<'a>> {
    let Some(content) = start.files.content(file) else { return Vec::new() };
    let root = &start.workspace.names.root;
    let is_path = |word: &&str| {
        word.trim_end_matches('/').contains('/')
            && !word.starts_with('/')
            && word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
    };
    let mut found = Vec::new();
    for (text, line) in content.text().lines().zip(1..) {
        let quoted = text.split('`').skip(1).step_by(2);
        let linked = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for word in quoted.chain(linked).filter(is_path) {
            let mut meanings =
                [paths::owner(file), root].map(|dir| paths::absolute(dir, word)).to_vec();
            meanings.dedup();
            meanings.retain(|path| path.starts_with(root));
            found.extend((!meanings.is_empty()).then_some(Mention { file, line, meanings }));
        }
    }
    found
}

/// Those of `paths` that are in one of a few earlier commits. `None` if git cannot tell.
fn once_in_git<'a>(root: &Path, paths: &[&'a Path]) -> Option<Vec<&'a Path>> {
    let count = format!("--max-count={MAX_COMMITS}");
    let history = git(root, &["rev-list", "--first-parent", &count, "HEAD"], String::new())?;
    let history: Vec<_> = history.lines().collect();
    let steps = std::iter::successors(Some(1), |back| Some(back * STEP));
    let sampled = steps.map_while(|back| history.get(back - 1)).chain(history.last());
    let names = paths.iter().filter_map(|path| path.strip_prefix(root).ok()).map(paths::slashed);
    let questions =
        sampled.flat_map(|commit| names.clone().map(move |name| format!("{commit}:{name}\n")));
    let answers = git(root, &["cat-file", "--batch-check=%(objectname)"], questions.collect())?;
    let found =
        answers.lines().zip(paths.iter().cycle()).filter(|(answer, _)| !answer.contains(' '));
    Some(found.map(|(_, path)| *path).collect())
}

fn git(root: &Path, args: &[&str], input: String) -> Option<String> {
    let mut command = Command::new("git");
    // A partial clone would otherwise go to the network for old trees.
    command.args(["-c", "protocol.allow=never"]).args(args).env("GIT_NO_LAZY_FETCH", "1");
    command.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let mut stdin = child.stdin.take()?;
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    String::from_utf8(child.wait_with_output().ok()?.stdout).ok()
}
