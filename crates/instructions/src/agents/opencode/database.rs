//! OpenCode, observed. Its database names the files that a read added, and none from the start.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;

use crate::agent::Agent;
use crate::agents::{jsonc, observed, records};
use crate::report::{AgentReport, Run};
use crate::request::Records;
use crate::start::Start;

const SESSION: &str = "SELECT id, version, time_updated FROM session \
    WHERE directory = ?1 AND parent_id IS NULL AND substr(id, 1, length(?2)) = ?2 \
    AND EXISTS (SELECT 1 FROM part WHERE session_id = session.id) \
    ORDER BY time_updated DESC LIMIT 1";
const READS: &str =
    r#"SELECT data FROM part WHERE session_id = ?1 AND data LIKE '%"loaded":["%' ORDER BY id"#;

pub(super) fn observe(start: Start, wanted: &Records) -> Result<AgentReport, String> {
    let path = start.folder("XDG_DATA_HOME", ".local/share").join("opencode/opencode.db");
    let id = if let Records::Session(id) = wanted { id.as_str() } else { "" };
    let found = match start.files.fs.is_local() && start.files.is_file(&path) {
        true => read(start, &path, id),
        false => Ok(None),
    };
    let found = found.map_err(|error| format!("OpenCode's database cannot be used: {error}"))?;
    let mut column = found.ok_or(match id {
        "" => "OpenCode has no record of a prompted session in this directory",
        _ => "OpenCode has no session with that id for this directory",
    })?;
    let today = start.workspace.start(start.cwd, &[]).predict(Agent::OpenCode);
    let sentence = "OpenCode does not record the files that it loads at the start";
    observed::unrecorded(&mut column, &today, |_| true, sentence);
    observed::compare(start, &mut column, &today, |_| false);
    Ok(column)
}

fn read(start: Start, path: &Path, id: &str) -> rusqlite::Result<Option<AgentReport>> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let run = database.query_row(SESSION, (start.cwd.to_string_lossy(), id), |row| {
        let updated = Duration::from_millis(row.get::<_, i64>(2)?.unsigned_abs());
        let time = SystemTime::UNIX_EPOCH.checked_add(updated).and_then(records::timestamp);
        Ok(Run { id: row.get(0)?, version: row.get(1)?, time, record: Some(path.to_owned()) })
    });
    let Some(run) = run.optional()? else { return Ok(None) };
    let mut column = observed::column(Agent::OpenCode, run.clone());
    for part in database.prepare(READS)?.query_map([&run.id], |row| row.get::<_, String>(0))? {
        let state = serde_json::from_str::<Value>(&part?).unwrap_or_default()["state"].clone();
        // A compaction has taken this output from what the model sees.
        if !state["time"]["compacted"].is_null() {
            continue;
        }
        let output = state["output"].as_str().unwrap_or_default();
        for path in jsonc::texts(&state["metadata"]["loaded"]).into_iter().map(PathBuf::from) {
            let label = format!("Instructions from: {}\n", path.display());
            let recorded = output.rsplit_once(&label).map_or("", |(_, text)| text);
            let is_same = |now: &str| {
                let rest =
                    recorded.trim_start_matches('\u{FEFF}').strip_prefix(now).map(str::trim_start);
                rest.is_some_and(|rest| {
                    rest.starts_with("Instructions from: ") || rest == "</system-reminder>"
                })
            };
            column.sources.push(observed::recorded_as(start, &path, is_same));
        }
    }
    Ok(Some(column))
}
