//! Writes a long session that DSH can resume, by repeating one turn that DSH itself logged.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::Value;

const RECORDED: &str = include_str!("turn.jsonl");
const RECORDED_CWD: &str = "/home/dev/project";
pub(crate) const ID: &str = "session-7acba06d-29aa-4888-ad38-8fee9ee4f82b";

/// DSH logs the other types only when something changes.
const EVERY_TURN: [&str; 6] = ["turn/", "step/", "agent/inbox", "assistant/", "tool/", "job/"];
/// DSH starts a new compressed frame after about these.
const FLUSHED_AFTER: [&str; 4] = ["step/start", "tool/call", "step/end", "turn/end"];

/// Writes at least `events` events, in turns whose prompts are `request 1` and so on, and returns
/// the number of turns. `cwd` must need no escaping in a file name.
pub(crate) fn write(dsh_home: &Path, cwd: &str, events: u64) -> io::Result<u64> {
    let folder = dsh_home.join("sessions").join(format!("-{}--", cwd.replace('/', "-"))).join(ID);
    fs::create_dir_all(&folder)?;
    let mut log = BufWriter::new(File::create(folder.join("session.v4.jsonl.zstd"))?);
    let mut compressor = zstd::bulk::Compressor::new(3)?;
    compressor.include_checksum(true)?;
    let mut flush = |rows: String| log.write_all(&compressor.compress(rows.as_bytes())?);

    let recorded = RECORDED.replace(RECORDED_CWD, cwd);
    let (header, turn) = recorded.split_once('\n').unwrap_or_default();
    flush(format!("{header}\n"))?;
    let turn: Vec<Value> = turn.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let mut seq = 0;
    let mut number = 0;
    let mut rows = String::new();
    while seq < events {
        number += 1;
        for event in turn.iter().filter(|event| number == 1 || recurs(event)) {
            let mut event = event.clone();
            renumber(&mut event, "", number);
            // Each event that cites another here stands a fixed distance after it.
            let shift = seq as i64 - event["seq"].as_i64().unwrap_or_default();
            for cited in
                event.get_mut("sourceEventSeqs").and_then(Value::as_array_mut).into_iter().flatten()
            {
                *cited = (cited.as_i64().unwrap_or_default() + shift).into();
            }
            event["seq"] = seq.into();
            seq += 1;
            rows += &format!("{event}\n");
            if FLUSHED_AFTER.iter().any(|kind| event["type"] == *kind) {
                flush(std::mem::take(&mut rows))?;
            }
        }
    }
    log.flush()?;
    Ok(number)
}

fn recurs(event: &Value) -> bool {
    let kind = event["type"].as_str().unwrap_or_default();
    EVERY_TURN.iter().any(|prefix| kind.starts_with(prefix))
        || (kind == "user/message" && event["data"]["source"]["kind"] == "user")
}

fn renumber(value: &mut Value, key: &str, turn: u64) {
    match (value, key) {
        (Value::Object(fields), _) => {
            fields.iter_mut().for_each(|(key, value)| renumber(value, key, turn))
        }
        (Value::Array(items), _) => items.iter_mut().for_each(|item| renumber(item, key, turn)),
        (value, "turn") => *value = turn.into(),
        (Value::String(id), "id" | "callId" | "rootCallId" | "toolCallId" | "jobId") => {
            *id += &format!("-{turn}")
        }
        (Value::String(text), "text") if text.starts_with("@@") => {
            *text = format!("request {turn}")
        }
        _ => {}
    }
}
