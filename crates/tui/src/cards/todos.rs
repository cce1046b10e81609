//! The agent's todo list, and what an update changed in it.

use dshlens_harness::card::CardBody;
use dshlens_harness::projection::Todo;
use dshlens_lens::transcript::{Outcome, ToolRun};
use dshlens_term::{Line, Role};

use super::gutter;

/// The list that a call has set, if it is one that sets the todos.
pub(crate) fn todos_of(run: &ToolRun) -> Option<&[Todo]> {
    match &run.call_card.as_ref()?.body {
        CardBody::Checklist(todos) if run.outcome() == Outcome::Done => Some(todos),
        _ => None,
    }
}

pub(crate) fn todo_changes(earlier: &[Todo], todos: &[Todo], width: usize) -> Vec<Line> {
    let done = todos.iter().filter(|todo| todo.status == "completed").count();
    let title = Line::styled("• ", Role::Accent)
        .and("Todos", Role::Plain.bold())
        .and(format!(" · {done} of {} done", todos.len()), Role::Muted);
    let changed = todos.iter().filter(|todo| !earlier.contains(todo)).map(todo_line);
    let dropped = (earlier.iter())
        .filter(|old| old.status != "completed")
        .filter(|old| todos.iter().all(|todo| todo.content != old.content))
        .map(|old| Line::muted(format!("– {} (dropped)", old.content)));
    let lines =
        changed.chain(dropped).flat_map(|line| gutter().then(&line).wrapped(width, &gutter()));
    std::iter::once(title).chain(lines).collect()
}

pub(crate) fn todo_line(todo: &Todo) -> Line {
    match todo.status.as_str() {
        "completed" => Line::styled("✓ ", Role::Success).and(&todo.content, Role::Muted),
        "in_progress" => Line::styled("▸ ", Role::Accent).and(&todo.content, Role::Plain.bold()),
        _ => Line::muted("○ ").and(&todo.content, Role::Plain),
    }
}

#[test]
fn an_update_prints_only_what_changed() {
    let todo =
        |(content, status): (&str, &str)| Todo { content: content.into(), status: status.into() };
    let earlier = [("a", "in_progress"), ("b", "pending"), ("c", "pending"), ("d", "pending")];
    let later = [("a", "completed"), ("b", "in_progress"), ("c", "pending")];
    let rows = todo_changes(&earlier.map(todo), &later.map(todo), 79);
    assert_eq!(
        rows.iter().map(Line::text).collect::<Vec<_>>(),
        ["• Todos · 1 of 3 done", "  │ ✓ a", "  │ ▸ b", "  │ – d (dropped)"]
    );
}
