//! Claude Code, observed: the instruction attachments of a transcript since its last compaction.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Directories;
use super::document::Document;
use crate::agent::Agent;
use crate::agents::observed;
use crate::agents::records::{self, LineError, RecordParser};
use crate::codes::Reason;
use crate::report::{AgentReport, Run, Source};
use crate::request::Records;
use crate::start::Start;
use crate::text;

/// What Claude Code puts after the part of a file that it keeps.
const CUT_MARKS: [&str; 3] = [
    "\n\n> WARNING: MEMORY.md is ",
    "\n> Only the start of this file is shown.",
    "\n...\n</persisted-output>",
];
/// How the rows begin that a slash command writes without asking the model.
const LOCAL_COMMANDS: [&str; 3] = ["\"<command-name>", "\"<local-command-", "\"<bash-"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    subtype: Option<&'a str>,
    timestamp: Option<&'a str>,
    is_sidechain: bool,
    is_meta: bool,
    cwd: Option<PathBuf>,
    session_id: Option<&'a str>,
    version: Option<&'a str>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    attachment: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_use_result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Attachment {
    Instructions {
        files: Vec<File>,
        /// Whether this amends the earlier list, as after a resume, rather than replacing it.
        #[serde(default)]
        changed: bool,
        #[serde(default)]
        removed: Vec<PathBuf>,
    },
    NestedMemory {
        content: File,
    },
    HookAdditionalContext {
        #[serde(default)]
        content: Vec<String>,
        hook_name: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct File {
    path: PathBuf,
    content: String,
}

/// The part of a file tool's result that names the file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult {
    file_path: Option<PathBuf>,
    file: Option<Box<ToolResult>>,
}

/// How a file came in. Within one step the model sees them in this order, whatever the rows' is.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Arrival {
    AtStart,
    OnDemand,
    ThroughHook,
}

struct Recorded {
    source: Source,
    /// How many rows the model had written before, and the way in.
    turn: (usize, Arrival),
}

#[derive(Default)]
struct Transcript {
    run: Option<Run>,
    is_prompted: bool,
    has_unknown_shape: bool,
    model_rows: usize,
    /// `None` until an attachment says anything.
    files: Option<Vec<Recorded>>,
    last_read: Option<PathBuf>,
    /// The files whose reading brought others in.
    triggers: Vec<PathBuf>,
}

impl RecordParser for Transcript {
    fn take(&mut self, line: &[u8], start: Start) -> Result<Option<SystemTime>, LineError> {
        let row: Row = serde_json::from_slice(line)?;
        if let (None, Some(cwd)) = (&self.run, &row.cwd) {
            if row.is_sidechain {
                return Err(LineError::Ineligible("is a child of another"));
            }
            if start.files.real(cwd) != start.cwd {
                return Err(LineError::Ineligible("ran in another directory"));
            }
            self.run = Some(Run {
                id: row.session_id.unwrap_or_default().to_owned(),
                version: row.version.map(str::to_owned),
                ..Run::default()
            });
        }
        match (row.kind, row.message, row.attachment) {
            _ if row.is_sidechain => {}
            ("assistant", ..) => self.model_rows += 1,
            ("user", ..) if let Some(result) = row.tool_use_result => {
                let result = serde_json::from_str::<ToolResult>(result.get()).ok();
                self.last_read =
                    result.and_then(|result| result.file_path.or(result.file?.file_path));
            }
            ("user", Some(message), _) if !self.is_prompted && !row.is_meta => {
                let content = serde_json::from_str::<Message>(message.get())?.content.get();
                self.is_prompted = !LOCAL_COMMANDS.iter().any(|start| content.starts_with(start));
            }
            ("system", ..) if row.subtype == Some("compact_boundary") => {
                (self.files, self.has_unknown_shape) = (None, false)
            }
            ("attachment", _, Some(attachment)) => match serde_json::from_str(attachment.get()) {
                Ok(attachment) => self.attach(start, attachment),
                Err(_) => self.has_unknown_shape = true,
            },
            _ => {}
        }
        Ok(records::parse_time(row.timestamp))
    }

    fn run(&self) -> Option<Run> {
        self.run.clone().filter(|_| self.is_prompted)
    }
}

impl Transcript {
    fn attach(&mut self, start: Start, attachment: Attachment) {
        match attachment {
            Attachment::Instructions { files, changed, removed } => {
                let stays = |known: &Recorded| {
                    (changed || known.turn.1 != Arrival::AtStart)
                        && !removed.contains(&known.source.path)
                };
                self.files.get_or_insert_default().retain(stays);
                for file in files {
                    self.add(source(start, &file.path, &file.content), Arrival::AtStart);
                }
            }
            Attachment::NestedMemory { content: file } => {
                self.triggers.extend(self.last_read.take());
                self.add(source(start, &file.path, &file.content), Arrival::OnDemand);
            }
            Attachment::HookAdditionalContext { content, hook_name }
                if hook_name.as_deref() == Some("tool.call") =>
            {
                for (path, text) in content.iter().filter_map(|entry| hook_file(entry)) {
                    self.add(source(start, Path::new(path), text), Arrival::ThroughHook);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, source: Source, arrival: Arrival) {
        let files = self.files.get_or_insert_default();
        let turn = (self.model_rows, arrival);
        // The two ways of loading on demand are independent, so each may add a copy.
        let is_same_copy = |known: &Recorded| {
            known.source.path == source.path
                && (known.turn.1 == arrival || [known.turn.1, arrival].contains(&Arrival::AtStart))
        };
        match files.iter_mut().find(|known| is_same_copy(known)) {
            Some(known) => known.source = source,
            None => files.insert(
                files.partition_point(|known| known.turn <= turn),
                Recorded { source, turn },
            ),
        }
    }
}

/// The path and text of an AGENTS.md that came on demand, whole or as a preview.
fn hook_file(entry: &str) -> Option<(&str, &str)> {
    let preview = entry.strip_prefix("<persisted-output>").and_then(|rest| rest.split_once("):\n"));
    preview.map_or(entry, |(_, preview)| preview).strip_prefix("Contents of ")?.split_once(":\n\n")
}

/// A recorded file, set against what Claude Code would make of it now.
fn source(start: Start, path: &Path, recorded: &str) -> Source {
    let beginning = CUT_MARKS.iter().find_map(|mark| Some(recorded.rsplit_once(mark)?.0));
    let kept = text::js_trim(beginning.unwrap_or(recorded));
    let now = start
        .files
        .read(path)
        .and_then(Result::ok)
        .map(|content| (Document::of(start, path, &content), content));
    let same = now.filter(|(document, _)| {
        let now = text::js_trim(&document.text).replace('\r', "");
        let then = kept.replace('\r', "");
        if beginning.is_some() { now.starts_with(&then) } else { now == then }
    });
    let source = match &same {
        Some((document, content)) => Source {
            bytes: Some(text::js_trim(&document.text).len() as u64),
            ..observed::recorded(path).holding(content)
        },
        None => Source { changed: true, ..observed::recorded(path) },
    };
    match beginning {
        Some(_) => source
            .cut_to(kept.len() as u64, same.map(|(document, _)| document.line_at(kept.len() + 1))),
        None => Source { bytes: Some(kept.len() as u64), ..source },
    }
}

pub(crate) fn observe(start: Start, wanted: &Records) -> Result<AgentReport, String> {
    let dir = Directories::of(start).records_of(start.cwd);
    let paths = records::list(start, &dir)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    let record = records::choose::<Transcript>(
        start,
        Agent::Claude,
        paths.collect(),
        wanted,
        crate::paths::file_name,
    )?;
    let mut column = observed::column(Agent::Claude, record.run.clone());
    column.diagnostics.extend(record.damage());
    if record.parsed.has_unknown_shape {
        return Err(
            "the Claude Code session records its instructions in an unknown shape".to_owned()
        );
    }
    let files = record.parsed.files.ok_or(
        "the Claude Code session has no typed record of instructions in what its model now sees",
    )?;

    // A linked rule is recorded by its target, and reported by the name under which it was found.
    let replayed = start.workspace.start(start.cwd, &record.parsed.triggers).predict(Agent::Claude);
    let rules = replayed.sources.iter().filter(|source| source.reason == Reason::Rule);
    let mut links: Vec<_> = rules.map(|rule| &rule.path).collect();
    let mut on_demand = Vec::new();
    for Recorded { mut source, turn: (_, arrival) } in files {
        if arrival != Arrival::ThroughHook
            && let Some(index) = links.iter().position(|link| start.files.real(link) == source.path)
        {
            source.path = links.remove(index).clone();
        }
        if arrival != Arrival::AtStart {
            source.detail = "the session's record lists it as added on demand".to_owned();
            on_demand.push(source.path.clone());
        }
        column.sources.push(source);
    }
    let today = start.workspace.start(start.cwd, &[]).predict(Agent::Claude);
    observed::compare(start, &mut column, &today, |source| !on_demand.contains(&source.path));
    Ok(column)
}
