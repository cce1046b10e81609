//! Gemini CLI, observed. Its record labels the project's files, and leaves out the system prompt,
//! which holds the user's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::settings;
use crate::agent::Agent;
use crate::agents::observed;
use crate::agents::records::{self, LineError, RecordParser};
use crate::codes::Reason;
use crate::report::{AgentReport, Run, Source};
use crate::request::Records;
use crate::start::Start;
use crate::{paths, text};

const ON_DEMAND: &str = "--- Newly Discovered Project Context ---";
const CUT: &str = "\n... [Tool output truncated to conserve memory";
/// `session-2026-12-29T23-40-`
const NAME_PREFIX_BYTES: usize = 25;

#[derive(Default)]
struct Chat {
    id: Option<String>,
    is_prompted: bool,
    at_start: Vec<Source>,
    on_demand: Vec<Source>,
}

impl RecordParser for Chat {
    fn take(&mut self, line: &[u8], start: Start) -> Result<Option<SystemTime>, LineError> {
        let row: Value = serde_json::from_slice(line)?;
        if self.id.is_none() {
            if row["kind"] == "subagent" {
                return Err(LineError::Ineligible("is a child of another"));
            }
            let id = row["sessionId"].as_str();
            self.id =
                Some(id.ok_or(LineError::Ineligible("has a record of an unknown shape"))?.into());
        }
        for part in
            row["content"].as_array().into_iter().flatten().filter(|_| row["type"] == "user")
        {
            let output = part["functionResponse"]["response"]["output"].as_str();
            match (part["text"].as_str(), output.and_then(|it| it.rsplit_once(ON_DEMAND))) {
                (Some(text), _) if text.starts_with("<session_context>") => {
                    self.at_start = labelled(start, text);
                }
                (Some(_), _) => self.is_prompted = true,
                (_, Some((_, added))) => self.on_demand.extend(labelled(start, added)),
                _ => {}
            }
        }
        Ok(records::parse_time(row["timestamp"].as_str()))
    }

    fn run(&self) -> Option<Run> {
        Some(Run { id: self.id.clone().filter(|_| self.is_prompted)?, ..Run::default() })
    }
}

/// The files in a text, each followed by its imports.
fn labelled(start: Start, mut text: &str) -> Vec<Source> {
    let mut sources = Vec::new();
    while let Some((_, rest)) = text.split_once("--- Context from: ")
        && let Some((path, rest)) = rest.split_once(" ---\n")
    {
        let end = format!("\n--- End of Context from: {path} ---");
        let (body, rest) = rest.split_once(&end).unwrap_or((rest, ""));
        unexpand(start, Path::new(path), body, 0, &mut sources);
        text = rest;
    }
    sources
}

/// Takes the imports out of `text` again, up to the end of the file that it starts with.
/// Gives what follows that end.
fn unexpand<'a>(
    start: Start,
    path: &Path,
    mut text: &'a str,
    hops: usize,
    sources: &mut Vec<Source>,
) -> &'a str {
    let place = sources.len();
    let mut own = String::new();
    loop {
        let Some((before, after)) = text.split_once("<!-- ") else {
            own += std::mem::take(&mut text);
            break;
        };
        own += before;
        let (comment, rest) = after.split_once(" -->").unwrap_or_default();
        let (label, name) = comment.split_once(": ").unwrap_or_default();
        text = match label {
            "End of import from" if hops > 0 => {
                text = rest;
                break;
            }
            "Imported from" if hops < super::MAX_HOPS => {
                own += &format!("@{name}");
                let target: PathBuf = paths::absolute(paths::parent(path), name);
                unexpand(start, &target, rest, hops + 1, sources)
            }
            "Import failed" | "File already processed" => {
                own += &format!("@{}", name.split(" - ").next().unwrap_or_default());
                rest
            }
            _ => {
                own += "<!-- ";
                after
            }
        };
    }
    let is_same = |now: &str| text::js_trim(now) == text::js_trim(&own);
    let source = match own.contains(CUT)
        || (text.is_empty() && sources[place..].iter().any(|it| it.truncated))
    {
        true => Source { truncated: true, ..observed::recorded(path) },
        false => observed::recorded_as(start, path, is_same),
    };
    sources.insert(place, source);
    text
}

pub(super) fn observe(start: Start, wanted: &Records) -> Result<AgentReport, String> {
    let folder = settings::project_folder(start);
    let chats =
        folder.map(|folder| records::list(start, &folder.join("chats"))).unwrap_or_default();
    // A file's name has only the first eight characters of the id.
    let short = match wanted {
        Records::Session(id) => Records::Session(id.chars().take(8).collect()),
        newest => newest.clone(),
    };
    let id_of: fn(&Path) -> &str =
        |path| paths::file_name(path).get(NAME_PREFIX_BYTES..).unwrap_or_default();
    let record = records::choose::<Chat>(start, Agent::Gemini, chats, &short, id_of)?;
    let mut column = observed::column(Agent::Gemini, record.run.clone());
    column.diagnostics.extend(record.damage());
    let Chat { at_start, on_demand, .. } = record.parsed;
    column.sources = [at_start.clone(), on_demand].concat();

    let today = start.workspace.start(start.cwd, &[]).predict(Agent::Gemini);
    let is_personal = |source: &Source| {
        let head = source.imported_by.first().map_or(&source.path, |import| &import.path);
        today.source(head).is_some_and(|it| matches!(it.reason, Reason::Global | Reason::Memory))
    };
    let sentence = "Gemini CLI does not record the user's file or the project's memory";
    observed::unrecorded(&mut column, &today, is_personal, sentence);
    observed::compare(start, &mut column, &today, |source| {
        at_start.iter().any(|first| first.path == source.path)
    });
    Ok(column)
}
