//! The instruction changes on a session's model-visible surface. Rows go in, from a log or from a
//! live session; no IO happens here.
//!
//! An event is appended to the surface, or replaces a stretch of it, as compaction does. Only the
//! instruction events and the replacements are kept, so memory does not grow with the session.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Error, Log};
use crate::event::Block;

/// How the line begins in which DSH says what its budget left out.
const BUDGET_NOTICE: &str = "Workspace instruction budget ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InstructionAction {
    Set,
    Replace,
    Remove,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct InstructionChange {
    pub action: InstructionAction,
    /// Relative to the project root, or a global file's label such as `~/.dsh/AGENTS.md`.
    pub path: String,
    pub digest: Option<String>,
    /// How much was sent, if the budget cut the file. DSH says so only in the message's text.
    #[serde(skip)]
    pub kept_bytes: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Surface {
    messages: Vec<Message>,
    /// A position is an appended event's seq. A replacement takes that of the first event it replaces.
    replacements: HashMap<u64, u64>,
    project_root: Option<PathBuf>,
    working_directory: Option<PathBuf>,
    is_prompted: bool,
    last_event_ms: u64,
}

#[derive(Debug)]
struct Message {
    position: u64,
    /// `None` if they are not in the known shape.
    changes: Option<Vec<InstructionChange>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(default)]
    seq: u64,
    #[serde(default)]
    time: u64,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    surface_op: Option<Operation>,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Operation {
    Append(Append),
    Replace {
        #[serde(alias = "start")]
        start_seq: u64,
        #[serde(alias = "end")]
        end_seq: u64,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Append {
    Append,
}

#[derive(Deserialize)]
struct UserMessage<'a> {
    #[serde(borrow)]
    source: Source<'a>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source<'a> {
    kind: &'a str,
    #[serde(borrow)]
    changes: Option<&'a RawValue>,
    baseline_identity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BaselineIdentity {
    project_root: PathBuf,
}

#[derive(Deserialize)]
struct DirectoryChange {
    cwd: PathBuf,
}

impl Surface {
    pub fn of(mut log: Log) -> Result<Self, Error> {
        let mut surface = Self::default();
        while let Some(row) = log.next_row()? {
            if surface.push(row).is_err() {
                return Err(log.damaged());
            }
        }
        Ok(surface)
    }

    /// Takes the next event, as JSON text. A live session need only pass those that have a
    /// `surfaceOp` other than `append`, its `user/message`s and its `working-directory/change`s.
    pub fn push(&mut self, row: &str) -> serde_json::Result<()> {
        let row: Row = serde_json::from_str(row)?;
        self.last_event_ms = self.last_event_ms.max(row.time);
        let position = match row.surface_op {
            Some(Operation::Replace { start_seq, end_seq }) => {
                Some(self.replace(start_seq, end_seq, row.seq))
            }
            Some(Operation::Append(Append::Append)) => Some(row.seq),
            None => None,
        };
        let data = row.data.map_or("null", RawValue::get);
        match (row.kind, position) {
            ("user/message", Some(position)) => {
                self.take_message(&serde_json::from_str(data)?, position)
            }
            ("working-directory/change", _) => {
                self.working_directory = Some(serde_json::from_str::<DirectoryChange>(data)?.cwd)
            }
            _ => {}
        }
        Ok(())
    }

    /// The changes that the model still sees, oldest first. `None` if any is of an unknown shape.
    pub fn instruction_changes(&self) -> Option<Vec<InstructionChange>> {
        let lists: Option<Vec<_>> =
            self.messages.iter().map(|message| message.changes.as_deref()).collect();
        Some(lists?.concat())
    }

    /// The root that the changes' paths start from, relative to the working directory.
    pub fn project_root(&self) -> Option<&Path> {
        self.project_root.as_deref()
    }

    /// Where the session works now, if an event has said. Otherwise its header does.
    pub fn working_directory(&self) -> Option<&Path> {
        self.working_directory.as_deref()
    }

    /// Whether a user ever sent it a message.
    pub fn is_prompted(&self) -> bool {
        self.is_prompted
    }

    /// Milliseconds since the Unix epoch.
    pub fn last_event_ms(&self) -> u64 {
        self.last_event_ms
    }

    fn replace(&mut self, start: u64, end: u64, by: u64) -> u64 {
        let position = |seq| self.replacements.get(&seq).copied().unwrap_or(seq);
        let stretch = position(start)..=position(end);
        self.messages.retain(|message| !stretch.contains(&message.position));
        self.replacements.retain(|_, position| !stretch.contains(position));
        self.replacements.insert(by, *stretch.start());
        *stretch.start()
    }

    fn take_message(&mut self, message: &UserMessage, position: u64) {
        self.is_prompted |= message.source.kind == "user";
        if message.source.kind != "agent-instructions" {
            return;
        }
        if let Some(identity) = &message.source.baseline_identity {
            self.project_root = serde_json::from_str::<BaselineIdentity>(identity)
                .ok()
                .map(|identity| identity.project_root);
        }
        let mut changes: Option<Vec<InstructionChange>> =
            message.source.changes.and_then(|changes| serde_json::from_str(changes.get()).ok());
        let blocks: Vec<Block> = message
            .content
            .and_then(|content| serde_json::from_str(content.get()).ok())
            .unwrap_or_default();
        for change in changes.iter_mut().flatten() {
            change.kept_bytes = blocks.iter().find_map(|block| kept_bytes(block, &change.path));
        }
        let index = self.messages.partition_point(|earlier| earlier.position <= position);
        self.messages.insert(index, Message { position, changes });
    }
}

/// The notice is the line after the opening tag, where no file's own text can be.
fn kept_bytes(block: &Block, path: &str) -> Option<u64> {
    let Block::Text { text } = block else { return None };
    let notice = text.lines().nth(1)?.strip_prefix(BUDGET_NOTICE)?;
    let (_, sizes) = notice.rsplit_once(&format!("truncated {path} from "))?;
    let (whole, kept) = sizes.strip_suffix(" bytes")?.split_once(" to ")?;
    // DSH also says this when it made room by shortening only its own introduction.
    kept.parse().ok().filter(|_| kept != whole)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn set(path: &str) -> Value {
        json!({"type": "user/message", "surfaceOp": "append", "data": {"source": {
            "kind": "agent-instructions", "changes": [{"action": "set", "path": path}],
        }}})
    }

    fn summary(start: u64, end: u64) -> Value {
        json!({"type": "user/message", "data": {"source": {"kind": "compact-checkpoint"}},
               "surfaceOp": {"op": "replace", "startSeq": start, "endSeq": end}})
    }

    fn visible(rows: impl IntoIterator<Item = Value>) -> Option<Vec<String>> {
        let mut surface = Surface::default();
        for (seq, mut row) in rows.into_iter().enumerate() {
            row["seq"] = seq.into();
            surface.push(&row.to_string()).unwrap();
        }
        Some(surface.instruction_changes()?.into_iter().map(|change| change.path).collect())
    }

    #[test]
    fn compaction_removes_only_the_stretch_that_it_replaces() {
        assert_eq!(visible([set("a"), set("b"), set("c"), summary(1, 1)]).unwrap(), ["a", "c"]);
    }

    #[test]
    fn a_second_compaction_starts_where_the_first_summary_stands_not_at_its_seq() {
        let rows = [set("a"), set("b"), set("c"), set("d"), summary(0, 1), summary(4, 2)];
        assert_eq!(visible(rows).unwrap(), ["d"]);
    }

    #[test]
    fn format_0_names_the_stretch_differently() {
        let mut old = summary(0, 0);
        old["surfaceOp"] = json!({"op": "replace", "start": 0, "end": 0});
        assert_eq!(visible([set("a"), set("b"), old]).unwrap(), ["b"]);
    }

    #[test]
    fn an_unknown_shape_counts_until_it_leaves_the_surface() {
        let mut odd = set("a");
        odd["data"]["source"]["changes"][0]["action"] = "merge".into();
        assert_eq!(visible([odd.clone(), set("b")]), None);
        assert_eq!(visible([odd, set("b"), summary(0, 0)]).unwrap(), ["b"]);
    }
}
