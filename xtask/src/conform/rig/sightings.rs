//! Which files reached the model, read from its requests alone: nothing here knows a loading rule.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dshlens_scripted::Request;
use serde_json::Value;

use super::{Agents, Expected, Stage};

const RULES: &str = "claude/rules/";

/// One `CANARY-<n>` in a text.
pub(super) struct Mark {
    pub(super) number: String,
    /// The offset just after it.
    pub(super) end: usize,
    /// Whether its `END-<n>` follows.
    pub(super) has_end: bool,
}

impl Mark {
    pub(super) fn all(text: &str) -> impl Iterator<Item = Self> {
        text.match_indices("CANARY-").filter_map(|(at, word)| {
            let number: String =
                text[at + word.len()..].chars().take_while(char::is_ascii_digit).collect();
            let end = at + word.len() + number.len();
            let rest = &text[end..];
            // Not after a quote: a notice of a cut may quote the first line that was lost.
            let is_end = |(at, word): (usize, &str)| {
                !rest[..at].ends_with('"')
                    && !rest[at + word.len()..].starts_with(|c: char| c.is_ascii_digit())
            };
            let has_end = rest.match_indices(&format!("END-{number}")).any(is_end);
            (!number.is_empty()).then_some(Self { number, end, has_end })
        })
    }

    pub(super) fn in_file(path: &Path) -> Option<Self> {
        let bytes = fs::read(Some(path).filter(|path| path.is_file())?).ok()?;
        Self::all(&String::from_utf8_lossy(&bytes).replace('\0', "")).next()
    }
}

/// The case's first file that holds this mark.
pub(super) fn first_holder(stage: &Stage, number: &str) -> Option<PathBuf> {
    let mut named = stage.case.files.keys().map(|name| stage.path(name));
    named.find(|path| Mark::in_file(path).is_some_and(|own| own.number == number))
}

/// The marks of the skills and subagents that a request names.
pub(super) fn offered(request: &Request) -> Vec<String> {
    // Not `contents`, where Gemini CLI lists the names of the project's files.
    let parts = ["tools", "instructions", "system", "systemInstruction", "input", "messages"];
    parts.iter().flat_map(|key| offer_marks(&request.body[key].to_string())).collect()
}

/// Each `offer<n>` in a text. It fits any agent's rules for a name.
pub(super) fn offer_marks(text: &str) -> Vec<String> {
    let number = |rest: &str| rest.chars().take_while(char::is_ascii_digit).collect::<String>();
    text.split("offer").skip(1).map(number).filter(|number| !number.is_empty()).collect()
}

/// The files in the last request, in order.
pub(super) fn loaded(
    agents: &Agents,
    stage: &Stage,
    agent: &str,
    requests: &[Request],
) -> Result<Vec<Expected>> {
    let named: Vec<PathBuf> = stage.case.files.keys().map(|name| stage.path(name)).collect();
    let marked: Vec<_> =
        named.iter().filter_map(|path| Some((path, Mark::in_file(path)?.number))).collect();
    // A budget can cut a mark itself short, and what is left of it belongs to no file.
    let seen = |request: &Request| {
        let mut seen = sightings(agent, request);
        seen.retain(|(mark, _)| marked.iter().any(|(_, number)| *number == mark.number));
        seen
    };
    let last = seen(requests.last().context("the model got no request")?);
    let mut listed = if agent == "codex" && !last.is_empty() {
        agents.codex_sources(stage)?
    } else {
        Vec::new()
    };
    let mut files = Vec::new();
    for (mark, label) in last {
        let holds =
            |path: &PathBuf| Mark::in_file(path).is_some_and(|own| own.number == mark.number);
        let path = match label {
            Some(label) if agent == "claude" => Some(rule_link(Path::new(&label), &named)),
            Some(label) => dsh_meanings(stage, &label).into_iter().find(holds),
            None => listed.iter().position(holds).map(|index| listed.remove(index)),
        };
        let path =
            path.or_else(|| first_holder(stage, &mark.number)).context("a mark fits no file")?;
        let truncated = !mark.has_end && Mark::in_file(&path).is_some_and(|own| own.has_end);
        files.push(Expected { path: stage.relative(&path), truncated, any_order: None });
    }
    if agent == "claude" {
        settle_rule_order(
            &mut files,
            &requests.iter().map(|request| seen(request).len()).collect::<Vec<_>>(),
        );
    }
    Ok(files)
}

/// Each mark, with the name in the nearest heading before it.
fn sightings(agent: &str, request: &Request) -> Vec<(Mark, Option<String>)> {
    let mut texts = Vec::new();
    for key in ["instructions", "system", "systemInstruction", "input", "messages", "contents"] {
        strings(&request.body[key], &mut texts);
    }
    let label = |line: &str| match agent {
        "claude" => {
            let path = line.split_once("Contents of ")?.1.strip_suffix(':')?;
            Some(path.split_once(" (").map_or(path, |(path, _)| path).to_owned())
        }
        "dsh" => Some(line.split_once("nstructions from: ")?.1.to_owned()),
        _ => None,
    };
    // UTF-16 that is read as UTF-8 arrives interleaved with NULs.
    let in_text = |text: String| {
        Mark::all(&text)
            .map(|mark| (text[..mark.end].lines().rev().find_map(label), mark))
            .map(|(label, mark)| (mark, label))
            .collect::<Vec<_>>()
    };
    texts.into_iter().flat_map(|text| in_text(text.replace('\0', ""))).collect()
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, found)),
        _ => {}
    }
}

/// The files that one of DSH's labels could mean, nearest first.
fn dsh_meanings(stage: &Stage, label: &str) -> Vec<PathBuf> {
    match label.split_once('/') {
        Some(("~", rest)) => vec![stage.path("home").join(rest)],
        Some((variable, rest)) if variable.starts_with('$') => stage
            .case
            .env
            .get(&variable[1..])
            .map(|dir| stage.path(dir).join(rest))
            .into_iter()
            .collect(),
        _ => {
            let cwd = stage.path(&stage.case.cwd).canonicalize().unwrap_or_default();
            let repository = cwd.ancestors().find(|dir| dir.join(".git").exists());
            // A label names a file above the start or below it, never one off to the side.
            let is_in_line = |path: &PathBuf| {
                path.starts_with(&cwd) || path.parent().is_some_and(|dir| cwd.starts_with(dir))
            };
            let marked = cwd
                .ancestors()
                .find(|dir| dir.join(".workspace").exists())
                .filter(|_| has_dsh_markers(stage));
            marked
                .into_iter()
                .chain(repository)
                .chain(cwd.ancestors())
                .map(|base| base.join(label))
                .filter(is_in_line)
                .collect()
        }
    }
}

fn has_dsh_markers(stage: &Stage) -> bool {
    stage.case.files.iter().any(|(_, file)| matches!(file, super::case::File::Text(text) if text.contains("projectRootMarkers")))
}

/// Claude Code labels a linked rule with its target; this gives the name that it has under `rules`.
fn rule_link(label: &Path, named: &[PathBuf]) -> PathBuf {
    let is_rule = |path: &Path| path.to_string_lossy().contains(RULES);
    let alias = |link: &PathBuf| {
        Some(
            link.join(label.strip_prefix(link.canonicalize().ok()?).ok()?)
                .components()
                .collect::<PathBuf>(),
        )
    };
    named
        .iter()
        .filter(|link| link.is_symlink() && !is_rule(label))
        .filter_map(alias)
        .find(|alias| is_rule(alias))
        .unwrap_or_else(|| label.to_owned())
}

/// Sorts and numbers each run of files that one turn got from one rules directory.
fn settle_rule_order(files: &mut [Expected], turn_ends: &[usize]) {
    let walk = |(index, file): (usize, &Expected)| {
        Some((
            file.path.split_once("/rules/")?.0.to_owned(),
            turn_ends.partition_point(|&end| end <= index),
        ))
    };
    let walks: Vec<_> = files.iter().enumerate().map(walk).collect();
    let mut start = 0;
    let mut number = 0;
    for run in walks.chunk_by(|a, b| a.is_some() && a == b) {
        let group = &mut files[start..start + run.len()];
        if group.len() > 1 {
            number += 1;
            group.sort_by(|a, b| a.path.cmp(&b.path));
            group.iter_mut().for_each(|file| file.any_order = Some(number));
        }
        start += run.len();
    }
}
