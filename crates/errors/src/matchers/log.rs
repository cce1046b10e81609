//! Application logs: JSON records, and lines marked with an error level.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::{Matcher, Opened};
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::lane::findings_in;
use crate::matchers::{Block, Emit, Flow};
use crate::text::{Lookbehind, Place, Words, contains_any, split_once, without_escapes};

const TOOL: Tool = Tool::new("log", Language::Unknown, Category::Runtime);

const LEVEL_KEYS: [&str; 7] =
    ["level", "levelname", "severity", "log.level", "lvl", "@level", "logLevel"];
const MESSAGE_KEYS: [&str; 5] = ["msg", "message", "event", "@message", "text"];
const ERROR_KEYS: [&str; 6] = ["err", "error", "exception", "error.message", "cause", "thrown"];

type Record = Map<String, Value>;

struct Several(Vec<Finding>);

impl Block for Several {
    fn push(&mut self, _: &str) -> Flow {
        Flow::End
    }

    fn finish(self: Box<Self>, emit: Emit) {
        self.0.into_iter().for_each(emit);
    }
}

pub(super) const MATCHER: Matcher = Matcher {
    name: "log/json",
    priority: 250,
    triggers: &[
        "rror",
        "RROR",
        "xception",
        "fatal",
        "Fatal",
        "FATAL",
        "SEVERE",
        "CRITICAL",
        "panic",
        "Traceback",
        "el\":5",
        "el\":6",
    ],
    signs: &[],
    open: open_record,
};

/// The words that [`logged_error`] looks for.
pub(super) const LEVELS: [&str; 6] = ["ERROR", "FATAL", "SEVERE", "CRITICAL", "=error", "=fatal"];

/// A JSON record. It always opens a block, so that no other parser reads inside its strings.
fn open_record(line: &str, _: &Lookbehind) -> Opened {
    // `gcloud logging read` and the like print an array of records.
    if line.starts_with("[{\"")
        && let Ok(records) = serde_json::from_str::<Vec<Record>>(line)
    {
        return Some(Box::new(Several(records.iter().flat_map(findings_of).collect())));
    }
    let text = line.trim_ascii_start().trim_start_matches('[');
    if !text.starts_with("{\"") || text.len() < line.len() && !line.ends_with([',', ']', '}']) {
        return line.ends_with('}').then(|| trailing_fields(line))?;
    }
    // Another writer's output may follow the record on its line.
    let record: Record = serde_json::Deserializer::from_str(text).into_iter().next()?.ok()?;
    Some(Box::new(Several(findings_of(&record))))
}

fn findings_of(record: &Record) -> Vec<Finding> {
    let level = LEVEL_KEYS.iter().find_map(|key| record.get(*key));
    let level = level.or_else(|| record.get("log")?.get("level"));
    let traced = if level.is_none_or(is_error_level) { traces(record, 0) } else { Vec::new() };
    if !traced.is_empty() || !level.is_some_and(is_error_level) {
        return traced;
    }
    let said = &without_escapes(text(record, &MESSAGE_KEYS).unwrap_or_default());
    let mut finding = Finding::new(TOOL, None, said).at(caller(record));
    let error = ERROR_KEYS.iter().find_map(|key| match record.get(*key)? {
        Value::String(error) => Some(Cause::new(None, &joined(said, error))),
        Value::Object(error) => {
            let message = joined(said, text(error, &["message", "msg"])?);
            Some(Cause::new(text(error, &["type", "name", "kind"]), &message))
        }
        _ => None,
    });
    match error {
        Some(error) => finding.root = error,
        None => finding.weight = Weight::Logged,
    }
    vec![finding]
}

/// Winston's plain form: a level and a message, then the error's fields as JSON.
fn trailing_fields(line: &str) -> Opened {
    let (said, _) = split_once(line, " {\"").filter(|(said, _)| said.contains("error: "))?;
    let traced = traces(&serde_json::from_str(&line[said.len()..]).ok()?, 0);
    (!traced.is_empty()).then(|| Box::new(Several(traced)) as Box<dyn Block>)
}

fn is_error_level(level: &Value) -> bool {
    let names = ["error", "err", "fatal", "critical", "panic", "dpanic", "severe", "alert"];
    match level {
        Value::String(level) => names.iter().any(|name| name.eq_ignore_ascii_case(level)),
        level => level.as_u64().is_some_and(|level| level >= 50),
    }
}

/// The faults in the first field that holds a stack trace. Loggers agree on no name for it.
fn traces(record: &Record, depth: usize) -> Vec<Finding> {
    let in_field = |value: &Value| match value {
        Value::String(text) if text.contains('\n') => findings_in(&without_escapes(text)),
        Value::Object(inner) if depth < 4 => traces(inner, depth + 1),
        Value::Array(chain) => structured(chain).into_iter().collect(),
        _ => Vec::new(),
    };
    // A nested cause is deeper than the stack beside it.
    let fields = record.get("cause").into_iter().chain(record.values());
    fields.map(in_field).find(|found| !found.is_empty()).unwrap_or_default()
}

/// structlog's `dict_tracebacks`: the outermost exception, then each one before it.
fn structured(chain: &[Value]) -> Option<Finding> {
    let read = |error: &Value| {
        let cause = Cause::new(Some(error["exc_type"].as_str()?), error["exc_value"].as_str()?);
        let mut frames = error["frames"].as_array()?.iter().rev();
        Some((cause, frames.find_map(|frame| caller(frame.as_object()?))))
    };
    let (outermost, location) = read(chain.first()?)?;
    let mut finding =
        Finding::of(Tool { language: Language::Python, ..TOOL }, outermost).at(location);
    let causes = chain[1..].iter().take_while(|error| error["is_cause"] == true);
    for (cause, location) in causes.filter_map(read) {
        finding.caused_by(cause);
        finding.location = location.or(finding.location);
    }
    Some(finding)
}

fn text<'a>(record: &'a Record, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| record.get(*key)?.as_str())
}

fn joined(said: &str, error: &str) -> String {
    let error = without_escapes(error);
    match said {
        _ if said.contains(&error) => said.to_owned(),
        "" => error,
        _ => format!("{said}: {error}"),
    }
}

fn caller(record: &Record) -> Option<Location> {
    if let Some(caller) = text(record, &["caller", "source"]) {
        return Place::parse(caller)?.own();
    }
    let source = record.get("source").and_then(Value::as_object).unwrap_or(record);
    let file = text(source, &["file", "pathname", "filename"])?;
    let line = ["line", "lineno", "line_number"].iter().find_map(|key| source.get(*key))?;
    Place::on_line(file, &line.to_string()).own()
}

/// A line of text logged at error level.
pub(crate) fn logged_error(line: &str) -> Option<Finding> {
    static SEARCH: LazyLock<Words> = LazyLock::new(|| Words::new(LEVELS));
    if !SEARCH.is_in(line) {
        return None;
    }
    if regex!(r"(?:^| )level=(?i-u:error|fatal) ").is_match(line) {
        return Some(logfmt(line));
    }
    if let Some(finding) = line.contains('\t').then(|| zap(line)).flatten() {
        return Some(finding);
    }
    // Only a time, a thread or a logger's name may stand before the level.
    let level = regex!(
        r"^(?:[0-9\[][^ ]* +|- +|\| +|[^ ]+\] +|[a-z_.]+ +- +|[A-Z]{3} +){0,8}\[?(?:ERROR|FATAL|SEVERE|CRITICAL)(?:[ :\]]|/[A-Za-z0-9-]+\])"
    );
    let message = line[level.find(line)?.end()..].trim_start_matches([' ', ':', '-', '|', ']']);
    // Spring Boot's columns end with a colon that stands alone.
    let message = message.split_once(" : ").map_or(message, |(_, said)| said);
    let finding = Finding::new(TOOL, None, message).weighing(Weight::Logged);
    message.contains(char::is_alphabetic).then_some(finding)
}

/// Zap's console form: time, level, place, message and fields, with tabs between.
fn zap(line: &str) -> Option<Finding> {
    let mut columns = line.split('\t').skip_while(|column| !matches!(*column, "ERROR" | "FATAL"));
    let location = Place::parse(columns.nth(1)?)?.own();
    let said = columns.next()?;
    let fields: Record =
        columns.next().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    Some(said_with(said, text(&fields, &ERROR_KEYS)).at(location))
}

/// A message is only certain to be a fault if it comes with an error.
fn said_with(said: &str, error: Option<&str>) -> Finding {
    match error {
        Some(error) => Finding::new(TOOL, None, &joined(said, error)),
        None => Finding::new(TOOL, None, said).weighing(Weight::Logged),
    }
}

fn logfmt(line: &str) -> Finding {
    let pairs = regex!(r#" (msg|err|error|source|caller)=(?:"((?:[^"\\]|\\.)*)"|([^ ]+))"#);
    let mut said = line.to_owned();
    let mut error = None;
    let mut location = None;
    for pair in pairs.captures_iter(line) {
        let value = pair.get(2).or(pair.get(3)).map_or("", |value| value.as_str());
        match &pair[1] {
            "msg" => said = value.replace("\\\"", "\""),
            "err" | "error" => error = Some(value.replace("\\\"", "\"")),
            _ => location = Place::parse(value).and_then(Place::own),
        }
    }
    said_with(&said, error.as_deref()).at(location)
}

/// Whether `line` is a warning about a failure, so that a trace under it was handled.
pub(super) fn is_warning(line: &str) -> bool {
    let failure =
        regex!(r"(?i-u)fail|retry|error|exception|could not|unable|ignor|skip|unavailable|fall");
    contains_any(line, &["WARN", "DEBUG"])
        && failure.is_match(line)
        && !line.contains("cancelling refresh")
}
