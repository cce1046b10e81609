//! What the agent changed: the line that ends a turn, `/diff`, `/undo` and `/redo`.

pub(crate) mod diff;
pub(crate) mod undo;

use dshlens_harness::protocol::TurnChanges;
use dshlens_term::{Line, Role};

use crate::context::Context;
use crate::format;

const NOTHING_RECORDED: &str = "No turn has changed a file since this session was opened.";

pub(crate) fn announce(cx: &mut Context, changes: &TurnChanges) {
    if changes.total > 0 && cx.session_id().as_ref() == Some(&changes.session) {
        let files = Line::plain(format::count(changes.total, "file"));
        cx.print([files
            .then(&counts(changes.added, changes.deleted))
            .and(" · /diff · /undo", Role::Muted)]);
    }
}

fn counts(added: u64, deleted: u64) -> Line {
    Line::styled(format!(" +{added}"), Role::Success).and(format!(" −{deleted}"), Role::Error)
}

#[cfg(test)]
fn recorded(turn: u64) -> TurnChanges {
    let file = serde_json::json!({"path": "/p/a.rs", "display": "a.rs", "added": 1, "deleted": 1, "digest": null});
    let changes = serde_json::json!({"session": "s", "turn": turn, "seq": turn * 10, "files": [file], "total": 1, "added": 1, "deleted": 1});
    serde_json::from_value(changes).unwrap()
}
