//! Codex, observed. A rollout holds the joined text with no file names and no mark at a cut, so
//! the text is laid against the files as they are now.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{NAMES, config};
use crate::agent::Agent;
use crate::agents::observed;
use crate::agents::records::{self, LineError, RecordParser};
use crate::codes::{Code, Reason};
use crate::files::Content;
use crate::report::{AgentReport, Diagnostic, Run, Source};
use crate::request::Records;
use crate::start::Start;
use crate::{paths, text};

const AFTER_GLOBAL: &str = "\n\n--- project-doc ---\n\n";
const BETWEEN_FILES: &str = "\n\n";
/// `rollout-2026-12-25T09-18-10-`
const NAME_PREFIX_BYTES: usize = 28;
/// dshlens's own cap on forks of forks.
const MAX_FORKS: usize = 32;

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    timestamp: Option<&'a str>,
    ordinal: Option<u64>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Kind<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    item: Option<Box<Kind<'a>>>,
}

#[derive(Default)]
struct Rollout {
    run: Option<Run>,
    is_prompted: bool,
    has_moved: bool,
    custom_prompt: Option<String>,
    /// The joined text; an error if its shape is not the known one.
    text: Option<Result<String, ()>>,
}

impl RecordParser for Rollout {
    fn take(&mut self, line: &[u8], start: Start) -> Result<Option<SystemTime>, LineError> {
        let row: Row = serde_json::from_slice(line)?;
        let payload = row.payload.map_or("null", RawValue::get);
        let is_here = |payload: &Value| {
            payload["cwd"].as_str().is_some_and(|cwd| start.files.real(Path::new(cwd)) == start.cwd)
        };
        match row.kind {
            "session_meta" if self.run.is_none() => {
                let meta: Value = serde_json::from_str(payload)?;
                if !is_here(&meta) {
                    return Err(LineError::Ineligible("ran in another directory"));
                }
                if meta["source"].is_object() && meta["source"].get("custom").is_none()
                    || meta["thread_source"] == "subagent"
                {
                    return Err(LineError::Ineligible("is a child of another"));
                }
                let text = |value: &Value| value.as_str().map(str::to_owned);
                self.run = Some(Run {
                    id: text(&meta["id"]).unwrap_or_default(),
                    version: text(&meta["cli_version"]),
                    ..Run::default()
                });
                let base = &meta["base_instructions"];
                self.custom_prompt =
                    text(&base["text"]).filter(|_| base["provenance"]["type"] == "custom");
                self.text = inherited(start, &meta["history_base"], MAX_FORKS);
            }
            _ if self.run.is_none() => {
                return Err(LineError::Ineligible("has a record of an unknown shape"));
            }
            "turn_context" => self.has_moved = !is_here(&serde_json::from_str(payload)?),
            "world_state" => self.update(&serde_json::from_str(payload)?),
            "event_msg" if !self.is_prompted => {
                let event = serde_json::from_str::<Kind>(payload).ok();
                self.is_prompted = event.is_some_and(|event| {
                    event.kind == "user_message"
                        || event.item.is_some_and(|item| item.kind == "UserMessage")
                });
            }
            _ => {}
        }
        Ok(records::parse_time(row.timestamp))
    }

    fn run(&self) -> Option<Run> {
        self.run.clone().filter(|_| self.is_prompted)
    }
}

impl Rollout {
    /// The state is either whole or a merge patch.
    fn update(&mut self, payload: &Value) {
        let is_whole = payload["full"] == true;
        self.text = match payload["state"].get("agents_md") {
            None if is_whole => None,
            None => return,
            Some(Value::Null) => Some(Ok(String::new())),
            Some(Value::Object(fields)) => match fields.get("text") {
                Some(Value::String(text)) => Some(Ok(text.clone())),
                Some(Value::Null) => Some(Ok(String::new())),
                None if !is_whole => return,
                None if fields.is_empty() => Some(Ok(String::new())),
                _ => Some(Err(())),
            },
            Some(_) => Some(Err(())),
        };
    }
}

/// The text that a fork starts with. Its own rollout holds only what changed after `base`.
fn inherited(start: Start, base: &Value, forks_left: usize) -> Option<Result<String, ()>> {
    let id = base["thread_id"].as_str().filter(|_| forks_left > 0)?;
    let end = base["end_ordinal_exclusive"].as_u64()?;
    let mut paths = rollouts(start, &config::home(start)).into_iter();
    let path = paths.find(|path| paths::file_name(path).contains(id))?;
    let mut parent = Rollout::default();
    for line in records::open(start, &path).ok()?.split(b'\n').map_while(Result::ok) {
        let Ok(row) = serde_json::from_slice::<Row>(&line) else { continue };
        let payload = || serde_json::from_str::<Value>(row.payload?.get()).ok();
        match row.kind {
            _ if row.ordinal >= Some(end) => break,
            "session_meta" => {
                parent.text = inherited(start, &payload()?["history_base"], forks_left - 1);
            }
            "world_state" => parent.update(&payload()?),
            _ => {}
        }
    }
    parent.text
}

pub(crate) fn observe(start: Start, wanted: &Records) -> Result<AgentReport, String> {
    let home = config::home(start);
    let id_of: fn(&Path) -> &str =
        |path| paths::file_name(path).get(NAME_PREFIX_BYTES..).unwrap_or_default();
    let record =
        records::choose::<Rollout>(start, Agent::Codex, rollouts(start, &home), wanted, id_of)?;
    let joined = match &record.parsed.text {
        _ if record.parsed.has_moved => {
            return Err("the Codex session has since been resumed in another directory".to_owned());
        }
        Some(Ok(text)) => text,
        Some(Err(())) => {
            return Err("the Codex session records its instructions in an unknown shape".to_owned());
        }
        None => return Err("the Codex session has no typed record of instructions".to_owned()),
    };
    let today = start.workspace.start(start.cwd, &[]).predict(Agent::Codex);
    let mut matcher = Matcher {
        start,
        today: &today,
        column: observed::column(Agent::Codex, record.run.clone()),
        unmatched_bytes: 0,
    };
    matcher.base_prompt(record.parsed.custom_prompt.as_deref());
    let globals = NAMES.map(|name| home.join(name));
    match joined.split_once(AFTER_GLOBAL) {
        Some((global, project)) => {
            if !matcher.global(global, &globals) {
                matcher.unmatched_bytes += global.len();
            }
            matcher.project(project);
        }
        None if matcher.global(joined, &globals) => {}
        None => matcher.project(joined),
    }
    let mut column = matcher.finish();
    column.diagnostics.extend(record.damage());
    observed::compare(start, &mut column, &today, |_| true);
    Ok(column)
}

/// `sessions/<year>/<month>/<day>/*` and `archived_sessions/*`, plain or compressed.
fn rollouts(start: Start, home: &Path) -> Vec<PathBuf> {
    let inside = |dir: PathBuf| records::list(start, &dir);
    let days = inside(home.join("sessions")).into_iter().flat_map(inside).flat_map(inside);
    let paths = days.chain([home.join("archived_sessions")]).flat_map(inside);
    let is_rollout = |name: &str| name.strip_suffix(".zst").unwrap_or(name).ends_with(".jsonl");
    paths.filter(|path| is_rollout(paths::file_name(path))).collect()
}

struct Candidate {
    path: PathBuf,
    content: Rc<Content>,
    text: String,
}

struct Matcher<'a> {
    start: Start<'a>,
    today: &'a AgentReport,
    column: AgentReport,
    unmatched_bytes: usize,
}

impl Matcher<'_> {
    fn candidate(&self, path: &Path) -> Option<Candidate> {
        let content = self.start.files.read(path)?.ok()?;
        let text = String::from_utf8_lossy(&content.bytes).into_owned();
        (!text.trim().is_empty()).then(|| Candidate { path: path.to_owned(), content, text })
    }

    fn base_prompt(&mut self, recorded: Option<&str>) {
        let Some(recorded) = recorded else { return };
        let named = self.today.sources.iter().find(|source| source.reason == Reason::BasePrompt);
        match named
            .and_then(|source| self.candidate(&source.path))
            .filter(|file| file.text.trim() == recorded.trim())
        {
            Some(file) => self.column.sources.push(matched(&file)),
            None => self.unmatched_bytes += recorded.len(),
        }
    }

    fn global(&mut self, recorded: &str, paths: &[PathBuf]) -> bool {
        let file = paths
            .iter()
            .filter_map(|path| self.candidate(path))
            .find(|file| file.text.trim() == recorded);
        file.map(|file| self.column.sources.push(matched(&file))).is_some()
    }

    /// Goes down the directories, taking from each the file whose text comes next.
    fn project(&mut self, recorded: &str) {
        let fallbacks = super::fallback_names(self.start);
        let names: Vec<&str> =
            NAMES.into_iter().chain(fallbacks.iter().map(String::as_str)).collect();
        let root = config::Config::load(self.start, &mut AgentReport::predicted(Agent::Codex))
            .map_or_else(|_| self.start.workspace.names.root.clone(), |config| config.root);
        let mut rest = recorded;
        for dir in paths::chain(&root, self.start.cwd) {
            let files: Vec<_> =
                names.iter().filter_map(|name| self.candidate(&dir.join(name))).collect();
            let whole = files
                .iter()
                .filter_map(|file| Some((find_whole(rest, &file.text)?, file)))
                .min_by_key(|(at, _)| *at);
            if let Some((at, file)) = whole {
                self.unmatched_bytes += at.saturating_sub(BETWEEN_FILES.len());
                rest = rest.get(at + file.text.len() + BETWEEN_FILES.len()..).unwrap_or_default();
                self.column.sources.push(matched(file));
            } else if let Some((at, file)) =
                files.iter().find_map(|file| Some((find_beginning(rest, &file.text)?, file)))
            {
                self.unmatched_bytes += at.saturating_sub(BETWEEN_FILES.len());
                self.beginning(file, &rest[at..], recorded.len());
                rest = "";
            }
        }
        self.unmatched_bytes += rest.len();
    }

    /// The record ends in a file's beginning: it was cut if the budget was full, else it has grown.
    fn beginning(&mut self, file: &Candidate, recorded: &str, total: usize) {
        let kept = recorded.trim_end_matches(char::REPLACEMENT_CHARACTER).len();
        let budget = self.today.budget.map_or(0, |budget| budget.limit);
        // The separators and a broken last character make the text a little longer than the budget.
        let slack = (BETWEEN_FILES.len() * self.start.cwd.components().count() + 2) as u64;
        let was_cut = [budget, config::DEFAULT_MAX_BYTES]
            .iter()
            .any(|&limit| (limit..=limit.saturating_add(slack)).contains(&(total as u64)));
        self.column.sources.push(if was_cut {
            matched(file).cut_to(kept as u64, Some(text::line_at(file.text.as_bytes(), kept)))
        } else {
            Source { bytes: Some(kept as u64), digest: None, changed: true, ..matched(file) }
        });
    }

    fn finish(mut self) -> AgentReport {
        let message = "Codex records text without file names, so its files were matched by content";
        self.column.note(Diagnostic::new(Code::MatchedByContent, message));
        if self.unmatched_bytes > 0 {
            let bytes = text::grouped(self.unmatched_bytes as u64);
            let message = format!(
                "{bytes} bytes of the recorded text match no file as it is now; one has changed or gone"
            );
            self.column.note(Diagnostic::new(Code::UnmatchedText, message));
            let known = self
                .today
                .sources
                .iter()
                .map(|source| &source.path)
                .chain(self.today.skipped.iter().map(|skipped| &skipped.path));
            for path in known {
                if self.column.source(path).is_none() {
                    self.column.skip(path, Reason::Unconfirmed, "the record holds text that matches no file, and it may have been this one's");
                }
            }
        }
        self.column
    }
}

fn matched(file: &Candidate) -> Source {
    Source::new(&file.path, Reason::MatchedByContent, "its text is in the session's record")
        .holding(&file.content)
}

/// The offsets at which a file's text can begin.
fn starts(joined: &str) -> impl Iterator<Item = usize> {
    (0..joined.len())
        .filter(|&at| at == 0 || joined.as_bytes()[..at].ends_with(BETWEEN_FILES.as_bytes()))
}

fn find_whole(joined: &str, file: &str) -> Option<usize> {
    starts(joined).find(|&at| {
        joined[at..]
            .strip_prefix(file)
            .is_some_and(|after| after.is_empty() || after.starts_with(BETWEEN_FILES))
    })
}

fn find_beginning(joined: &str, file: &str) -> Option<usize> {
    starts(joined).find(|&at| {
        let tail = joined[at..].trim_end_matches(char::REPLACEMENT_CHARACTER);
        !tail.trim().is_empty() && file.starts_with(tail)
    })
}
