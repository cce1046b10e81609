//! Copilot CLI, observed. Its log holds the system prompt, where only imports have names, and
//! names each file that a read added.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use crate::agent::Agent;
use crate::agents::observed;
use crate::agents::records::{self, LineError, RecordParser};
use crate::codes::{Code, Reason};
use crate::report::{AgentReport, Diagnostic, Run, Source};
use crate::request::Records;
use crate::start::Start;
use crate::{front_matter, paths};

const FILE_START: &str = "<custom_instruction>\n";
const FILE_END: &str = "\n</custom_instruction>";
const IMPORT_START: &str = "\n\n<imported_custom_instruction source=\"";
const IMPORT_END: &str = "\n</imported_custom_instruction>";

#[derive(Default)]
struct Events {
    run: Option<Run>,
    root: PathBuf,
    prompt: Option<String>,
    added: Vec<PathBuf>,
    triggers: Vec<PathBuf>,
}

impl RecordParser for Events {
    fn take(&mut self, line: &[u8], start: Start) -> Result<Option<SystemTime>, LineError> {
        let row: Value = serde_json::from_slice(line)?;
        let data = &row["data"];
        let text = |value: &Value| value.as_str().map(str::to_owned);
        match row["type"].as_str() {
            Some("session.start") => {
                let cwd = PathBuf::from(text(&data["context"]["cwd"]).unwrap_or_default());
                if start.files.real(&cwd) != start.cwd {
                    return Err(LineError::Ineligible("ran in another directory"));
                }
                self.root = text(&data["context"]["gitRoot"]).map_or(cwd, PathBuf::from);
                let id = text(&data["sessionId"]).unwrap_or_default();
                self.run =
                    Some(Run { id, version: text(&data["copilotVersion"]), ..Run::default() });
            }
            _ if self.run.is_none() => {
                return Err(LineError::Ineligible("has a record of an unknown shape"));
            }
            _ if !row["agentId"].is_null() => {}
            Some("system.message") => self.prompt = text(&data["content"]),
            Some("system.notification") if data["kind"]["type"] == "instruction_discovered" => {
                let path = |key| {
                    data["kind"][key].as_str().map(|it| paths::expand(start.home(), &self.root, it))
                };
                self.added.extend(data["kind"]["sourcePath"].as_str().map(PathBuf::from));
                self.triggers.extend(path("triggerFile"));
            }
            _ => {}
        }
        Ok(records::parse_time(row["timestamp"].as_str()))
    }

    fn run(&self) -> Option<Run> {
        self.run.clone().filter(|_| self.prompt.is_some())
    }
}

pub(super) fn observe(start: Start, wanted: &Records) -> Result<AgentReport, String> {
    let sessions = records::list(start, &super::home(start).join("session-state"));
    let logs = sessions.iter().map(|session| session.join("events.jsonl")).collect();
    let id_of: fn(&Path) -> &str = |path| paths::file_name(paths::parent(path));
    let record = records::choose::<Events>(start, Agent::Copilot, logs, wanted, id_of)?;
    let mut column = observed::column(Agent::Copilot, record.run.clone());
    column.diagnostics.extend(record.damage());
    let Events { root, prompt, added: names, triggers, .. } = record.parsed;

    let today = start.workspace.start(start.cwd, &[]).predict(Agent::Copilot);
    match_prompt(start, &prompt.unwrap_or_default(), &today, &mut column);

    let replayed = start.workspace.start(start.cwd, &triggers).predict(Agent::Copilot);
    let added = locate(start, &root, &names, &replayed);
    column.sources.extend(added.iter().map(|path| observed::recorded(path)));
    let is_late_import = |it: &Source| it.after_reading.is_some() && it.reason == Reason::Import;
    let sentence = "Copilot CLI does not record the imports of a file that it adds after the start";
    observed::unrecorded(&mut column, &replayed, is_late_import, sentence);
    observed::compare(start, &mut column, &today, |source| !added.contains(&source.path));
    Ok(column)
}

/// A rule of the starting directory is named from there, and all else from the git root.
fn locate(start: Start, root: &Path, names: &[PathBuf], replayed: &AgentReport) -> Vec<PathBuf> {
    let mut located = Vec::new();
    for name in names {
        let meanings = [root, start.cwd].map(|base| paths::expand(start.home(), base, name));
        let is_due = |path: &&PathBuf| {
            !located.contains(*path)
                && replayed.source(path).is_some_and(|it| it.after_reading.is_some())
        };
        let due = replayed
            .sources
            .iter()
            .map(|it| &it.path)
            .filter(|path| meanings.contains(path) || meanings.contains(&start.files.real(path)))
            .find(is_due);
        located.push(due.unwrap_or(&meanings[0]).clone());
    }
    located
}

/// Lays the prompt against today's files.
fn match_prompt(start: Start, mut prompt: &str, today: &AgentReport, column: &mut AgentReport) {
    let known = today.sources.iter().filter(|source| source.reason != Reason::Import);
    let (rules, mut files): (Vec<_>, Vec<_>) = known.partition(|it| it.reason == Reason::Rule);
    let text_of = |source: &Source| Some(start.files.content(&source.path)?.text().into_owned());
    let mut has_unmatched = false;
    while let Some((_, rest)) = prompt.split_once(FILE_START)
        && let Some((block, rest)) = rest.split_once(FILE_END)
    {
        let mut imports = Vec::new();
        let (own, _) = unexpand(start, block, 0, &mut imports);
        match files.iter().position(|file| text_of(file).is_some_and(|now| is_same(&now, &own))) {
            Some(index) => column.sources.push(matched(files.remove(index))),
            None => has_unmatched = true,
        }
        column.sources.append(&mut imports);
        prompt = rest;
    }
    for rule in rules {
        let text = text_of(rule).unwrap_or_default();
        let body = front_matter::split(&text).map_or(text.as_str(), |(_, body)| body);
        if let Some((_, rest)) = prompt.split_once(body.trim()) {
            column.sources.push(matched(rule));
            prompt = rest;
        } else {
            let detail =
                "its text is not in the record, where a rule that has changed cannot be found";
            column.skip(&rule.path, Reason::Unconfirmed, detail);
        }
    }
    let message =
        "Copilot CLI records its first files without names, so they were matched by content";
    column.note(Diagnostic::new(Code::MatchedByContent, message));
    if has_unmatched {
        let message =
            "the record holds text that matches no file as it is now; one has changed or gone";
        column.note(Diagnostic::new(Code::UnmatchedText, message));
        files.iter().for_each(|file| column.skip(&file.path, Reason::Unconfirmed, message));
    }
}

fn matched(today: &Source) -> Source {
    let detail = "its text is in the session's record".to_owned();
    Source { reason: Reason::MatchedByContent, detail, ..today.clone() }
}

/// White space around an import is not kept as it was.
fn is_same(file: &str, recorded: &str) -> bool {
    file.split_whitespace().eq(recorded.trim_start_matches('\u{FEFF}').split_whitespace())
}

/// The text without its imports, up to the end of the file that it starts with, and what follows.
fn unexpand<'a>(
    start: Start,
    mut text: &'a str,
    hops: usize,
    imports: &mut Vec<Source>,
) -> (String, &'a str) {
    let mut own = String::new();
    loop {
        let (inside, after) = text.split_once(IMPORT_END).unwrap_or((text, ""));
        let opening = inside.find(IMPORT_START).filter(|_| hops <= super::MAX_HOPS);
        let tag = opening.and_then(|at| text[at + IMPORT_START.len()..].split_once('>'));
        let Some((at, (tag, rest))) = opening.zip(tag) else { return (own + inside, after) };
        own += &text[..at];
        text = rest;
        if let Some(path) = tag.strip_suffix('"') {
            let place = imports.len();
            let (recorded, rest) = unexpand(start, rest, hops + 1, imports);
            let source =
                observed::recorded_as(start, Path::new(path), |now| is_same(now, &recorded));
            imports.insert(place, source);
            text = rest;
        }
    }
}
