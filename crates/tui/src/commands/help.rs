//! `/help`.

use dshlens_term::{Line, Role};

use crate::context::Context;
use crate::views::heading;

const KEYS: &[(&str, &str)] = &[
    ("enter", "Send; during a turn, queue"),
    ("ctrl-s", "Steer the running turn (also ctrl-enter)"),
    ("shift-enter", "New line (also alt-enter, ctrl-j)"),
    ("ctrl-c", "Stop the turn, clear the draft, or quit"),
    ("↑ ↓", "Earlier prompts"),
    ("ctrl-r", "Search earlier prompts"),
    ("@", "Complete a path"),
    ("!command", "Run it in Harness's shell; the agent is told"),
    ("ctrl-g", "Edit the draft in $EDITOR"),
    ("ctrl-_", "Undo (alt-_ redoes)"),
    ("alt-↑", "Take back the last queued prompt"),
    ("ctrl-o", "Open a folded paste, or tool output in full"),
    ("ctrl-z", "Suspend"),
    ("ctrl-d", "Quit"),
];

const COLUMN: usize = 16;

pub(super) fn print(cx: &mut Context, _: &str) {
    let width = cx.size.text_width();
    let indent = Line::plain(" ".repeat(COLUMN));
    let row = |name: &str, description: &str| {
        Line::styled(format!("  {name:0$} ", COLUMN - 3), Role::Plain.bold())
            .and(description, Role::Plain)
            .wrapped(width, &indent)
    };
    let commands = super::all(cx).into_iter().flat_map(|command| {
        let hint = command.hint.map(|hint| format!(" {hint}")).unwrap_or_default();
        row(&format!("/{}", command.name), &(command.description + &hint))
    });
    cx.print([heading("Commands")].into_iter().chain(commands));
    cx.print(
        [heading("Keys")].into_iter().chain(KEYS.iter().flat_map(|(key, action)| row(key, action))),
    );
}
