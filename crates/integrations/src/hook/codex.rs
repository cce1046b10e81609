//! Reads Codex's payloads, and its transcript, which alone has statuses and background commands.

use std::fs;

use dshlens_errors::Exit;
use serde_json::Value;

use super::memory::{MAX_READ_BYTES, Memory, read_from};
use super::{Execution, Payload};

/// The transcript keeps 65,536 characters of a command's output.
const KEPT_BYTES: usize = 65_000;
const MAX_CALLS: usize = 200;
/// How far back a session's first hook looks for its own call.
const FIRST_LOOK_BYTES: u64 = 1 << 20;

pub(super) fn executions(payload: &Payload, memory: &mut Memory) -> Vec<Execution> {
    let own_call = payload.command().zip(payload.text("/tool_use_id"));
    let shown = payload.text("/tool_response").unwrap_or_default();
    let mut executions = Vec::new();
    for item in new_items(payload, memory, own_call.map(|(_, id)| id)) {
        let id = item["id"].as_str().unwrap_or_default();
        let own = own_call.filter(|(_, own)| *own == id);
        let Some(command) =
            own.map(|(command, _)| command.to_owned()).or_else(|| command_of(&item))
        else {
            continue;
        };
        let output = item["aggregated_output"].as_str().unwrap_or_default();
        let code = item["exit_code"].as_i64().and_then(|code| code.try_into().ok());
        if is_new(id, memory) {
            executions.push(Execution {
                command,
                directory: directory_of(&item).unwrap_or_else(|| payload.cwd.clone()),
                output: output.to_owned(),
                has_gap: output.len() >= KEPT_BYTES,
                // A command that Codex killed has -1.
                exit: Some(code.map_or(Exit::Unknown, |code| {
                    if code < 0 { Exit::Interrupted } else { Exit::Code(code) }
                })),
                shown: own.map(|_| shown.to_owned()),
            });
        }
    }
    if let Some((command, _)) = own_call.filter(|(_, id)| is_new(id, memory)) {
        executions.push(Execution {
            command: command.to_owned(),
            directory: payload.cwd.clone(),
            output: shown.to_owned(),
            has_gap: shown.starts_with("Warning: truncated output"),
            exit: Some(Exit::Unknown),
            shown: None,
        });
    }
    executions
}

fn is_new(id: &str, memory: &mut Memory) -> bool {
    let is_new = !memory.calls.iter().any(|known| known == id);
    if is_new {
        memory.calls.drain(..(memory.calls.len() + 1).saturating_sub(MAX_CALLS));
        memory.calls.push(id.to_owned());
    }
    is_new
}

/// The commands that have ended since the last hook. Those from before the first are history.
fn new_items(payload: &Payload, memory: &mut Memory, own_id: Option<&str>) -> Vec<Value> {
    let Some(path) = payload.text("/transcript_path") else { return Vec::new() };
    let length = fs::metadata(path).map_or(0, |file| file.len());
    // A subagent has a transcript of its own.
    let known =
        memory.transcript_bytes.filter(|&bytes| bytes <= length && payload.agent_id.is_none());
    let start = known
        .unwrap_or(length.saturating_sub(FIRST_LOOK_BYTES))
        .max(length.saturating_sub(MAX_READ_BYTES));
    let bytes = read_from(path, start).unwrap_or_default();
    let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    if payload.agent_id.is_none() {
        memory.transcript_bytes = Some(start + whole as u64);
    }
    let text = String::from_utf8_lossy(&bytes[..whole]);
    let rows = text.lines().filter(|row| row.contains("\"CommandExecution\""));
    let events = rows.filter_map(|row| {
        Some(serde_json::from_str::<Value>(row).ok()?.get_mut("payload")?.take())
    });
    let items = events
        .filter(|event| event["type"] == "item_completed")
        .map(|mut event| event["item"].take());
    items.filter(|item| known.is_some() || item["id"].as_str() == own_id).collect()
}

fn command_of(item: &Value) -> Option<String> {
    let words: Vec<&str> = item["command"].as_array()?.iter().filter_map(Value::as_str).collect();
    match words[..] {
        [_, "-c" | "-lc", script] => Some(script.to_owned()),
        _ => Some(shell_words::join(words)),
    }
}

fn directory_of(item: &Value) -> Option<String> {
    let path = item["cwd"].as_str()?.strip_prefix("file://")?;
    Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}
