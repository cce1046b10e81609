//! `/undo` and `/redo`. Both preview what they will do.

use dshlens_harness::protocol::TurnChanges;
use dshlens_lens::boards;
use dshlens_lens::undo::{self, Plan};
use dshlens_term::{Line, Role};

use super::NOTHING_RECORDED;
use crate::context::{Action, BoardRequest, Context};
use crate::format;
use crate::views::Dialog;

/// Each holds the whole text of its files.
const MAX_REDOS: usize = 20;
const STILL_WORKING: &str = "The agent is still working. Stop it with esc first.";

pub(crate) fn undo(cx: &mut Context, _: &str) {
    let Some(session) = &cx.state().session else { return };
    match session.standing_changes().next_back() {
        _ if cx.turn_is_running() => cx.warn(STILL_WORKING),
        None if session.changes.is_empty() => cx.note(NOTHING_RECORDED),
        None => cx.note("All recorded changes have been taken back. /redo brings them back."),
        Some(last) => plan(cx, vec![last.clone()], offer_undo),
    }
}

fn offer_undo(cx: &mut Context, plan: Plan) {
    let what = format!("took back the file changes of {}", turns(&plan));
    let dialog = preview(format!("Take back the changes of {}?", turns(&plan)), &plan);
    let label = if plan.edits.is_empty() { "Pass over this turn" } else { "Take them back" };
    let dialog = dialog.choice('y', label, |cx| {
        carry_out(cx, plan, move |cx, done| {
            tell_agent(cx, &done, &what, "/redo");
            cx.push(Action::ChangeSession(Box::new(|session| {
                session.undone.push(done);
                // An older one stays undone, but its text is let go.
                session.undone.iter_mut().rev().skip(MAX_REDOS).for_each(|old| old.edits.clear());
            })));
        });
    });
    cx.open(dialog.fallback('n', "Keep them", |_| ()));
}

pub(crate) fn redo(cx: &mut Context, _: &str) {
    let last = cx.state().session.as_ref().and_then(|session| session.undone.last());
    let Some(plan) = last.map(Plan::opposite) else {
        return cx.note("There is no /undo to take back.");
    };
    if cx.turn_is_running() {
        return cx.warn(STILL_WORKING);
    }
    let what = format!("brought back the file changes of {}", turns(&plan));
    let dialog = preview(format!("Bring back the changes of {}?", turns(&plan)), &plan);
    let dialog = dialog.choice('y', "Bring them back", |cx| {
        carry_out(cx, plan, move |cx, done| {
            tell_agent(cx, &done, &what, "/undo");
            cx.push(Action::ChangeSession(Box::new(|session| drop(session.undone.pop()))));
        });
    });
    cx.open(dialog.fallback('n', "Leave them", |_| ()));
}

/// Offers to take back `turn` and all after it, then runs `fork`. Harness drops its records with
/// the session, so it is now or never.
pub(crate) fn before_fork(
    cx: &mut Context,
    turn: u64,
    fork: impl Fn(&mut Context, Option<Plan>) + Clone + 'static,
) {
    let standing = cx.session.iter().flat_map(|session| session.standing_changes());
    let later: Vec<_> = standing.filter(|changes| changes.turn >= turn).cloned().collect();
    if later.is_empty() || cx.turn_is_running() {
        return fork(cx, None);
    }
    plan(cx, later, move |cx, plan| {
        let keep = fork.clone();
        let dialog = preview(format!("Also take back the changes of {}?", turns(&plan)), &plan)
            .choice('y', "Fork, and take them back", |cx| {
                carry_out(cx, plan, move |cx, done| fork(cx, Some(done)))
            })
            .choice('n', "Fork, and keep the files as they are", move |cx| keep(cx, None))
            .fallback('c', "Do not fork", |_| ());
        cx.open(dialog);
    });
}

fn plan(
    cx: &mut Context,
    turns: Vec<TurnChanges>,
    then: impl FnOnce(&mut Context, Plan) + 'static,
) {
    let all = cx.session.as_ref().map(|session| session.changes.clone()).unwrap_or_default();
    cx.in_background(
        move |link| link.map(|link| undo::plan(&link, &turns, &all)),
        |cx, plan| match plan {
            Some(Ok(plan)) => then(cx, plan),
            Some(Err(error)) => cx.error(&format!("Cannot read the changes: {error}")),
            None => {}
        },
    );
}

fn preview(title: String, plan: &Plan) -> Dialog {
    let edits = plan
        .edits
        .iter()
        .map(|edit| Line::plain(&edit.display).and(format!(" · {}", edit.effect()), Role::Muted));
    let refused = plan
        .refused
        .iter()
        .map(|(file, cause)| Line::plain(file).and(format!(" stays: {cause}"), Role::Warning));
    Dialog::new(title).lines(refused.chain(edits))
}

fn carry_out(cx: &mut Context, plan: Plan, then: impl FnOnce(&mut Context, Plan) + 'static) {
    let Some(session) = cx.session_id() else { return };
    cx.in_background(
        move |link| link.map(|link| plan.carry_out(&link, &session)),
        |cx, done| {
            let Some(done) = done else { return };
            for (file, cause) in &done.refused {
                cx.warn(&format!("{file} stays as it is: {cause}"));
            }
            if !done.edits.is_empty() {
                let swap = boards::Action::FilesSwapped;
                let request = BoardRequest::Change("tell the board", swap, boards::Scope::Project);
                cx.push(Action::Board(request));
            }
            then(cx, done);
        },
    );
}

fn tell_agent(cx: &mut Context, done: &Plan, what: &str, opposite: &str) {
    let Some(session) = cx.session_id().filter(|_| !done.edits.is_empty()) else { return };
    let note = format!(
        "You {what}: {}. {opposite} reverses that.",
        format::count(done.edits.len(), "file")
    );
    cx.call("tell the agent", &done.notice(session, what), move |cx, ()| cx.note(&note));
}

fn turns(plan: &Plan) -> String {
    match plan.turns.as_slice() {
        [first, .., last] => format!("turns {first} to {last}"),
        [only] => format!("turn {only}"),
        [] => "the turns that this fork left out".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use dshlens_lens::undo::Edit;

    use super::*;
    use crate::testing::Bench;

    #[test]
    fn the_preview_says_what_happens_and_what_cannot() {
        let mut bench = Bench::new();
        let created =
            Edit { path: "/p/a".into(), display: "a".into(), old: Some("x".into()), new: None };
        let refused = vec![("b".into(), "it has changed since".into())];
        bench.run(|cx| offer_undo(cx, Plan { turns: vec![2], edits: vec![created], refused }));
        let screen = bench.screen();
        assert!(screen.contains("turn 2?") && screen.contains("a · deleted"), "{screen}");
        assert!(screen.contains("b stays: it has changed since"), "{screen}");
        bench.press(dshlens_term::Key::Escape);
        assert!(bench.actions.is_empty() && bench.has_no_calls());
    }
}
