//! `/turns` and `/fork`.

use dshlens_harness::SessionId;
use dshlens_harness::event::Body;
use dshlens_harness::protocol::{ListTurns, Message, ReadEvents, TurnSummary};
use dshlens_lens::transcript::{Entry, Transcript};

use crate::context::{Action, Context, DraftEdit};
use crate::printer::Printer;
use crate::views::{Pager, Picker};
use crate::{changes, format};

pub(super) fn read(cx: &mut Context, _: &str) {
    outline(cx, "Read a turn", open_turn);
}

pub(super) fn fork(cx: &mut Context, _: &str) {
    outline(
        cx,
        "Fork before which turn? Its prompt returns to the composer",
        |cx, session, turn| {
            let events = ReadEvents { session: session.clone(), from: turn.from, to: turn.to };
            cx.call("read the turn", &events, move |cx, events| {
                let prompt = events.iter().find_map(|presented| match &presented.event.body {
                    Body::UserMessage(message) if message.is_from_user() => {
                        Some(Message::from_blocks(&message.content))
                    }
                    _ => None,
                });
                let fork = move |cx: &mut Context, undone| {
                    cx.push(Action::Fork { session: session.clone(), before: turn.from, undone });
                    cx.edit_draft(DraftEdit::Restore(prompt.clone().unwrap_or_default()));
                };
                cx.leave_session("Fork", move |cx| changes::undo::before_fork(cx, turn.turn, fork));
            });
        },
    );
}

fn outline(
    cx: &mut Context,
    title: &'static str,
    picked: fn(&mut Context, SessionId, TurnSummary),
) {
    let Some(session) = cx.session_id() else { return };
    cx.call("list the turns", &ListTurns { session: session.clone() }, move |cx, turns| {
        if turns.is_empty() {
            return cx.note("There are no turns yet.");
        }
        let mut picker = Picker::new(title, move |cx, turn| {
            turn.into_iter().for_each(|turn| picked(cx, session.clone(), turn))
        });
        for turn in turns {
            let prompt = turn
                .prompt
                .as_deref()
                .map_or("(started by the agent)".to_owned(), format::one_line);
            let calls =
                if turn.calls == 0 { String::new() } else { format::count(turn.calls, "call") };
            picker.add(
                format!("{}. {prompt}", turn.turn),
                calls,
                TurnSummary { prompt: None, ..turn },
            );
        }
        picker.select_last();
        cx.open(picker);
    });
}

fn open_turn(cx: &mut Context, session: SessionId, turn: TurnSummary) {
    entries_of(cx, session, &turn.clone(), move |cx, entries| {
        let cwd = cx.cwd().to_string_lossy().into_owned();
        cx.open(Pager::new(format!("Turn {}", turn.turn), move |width| {
            Printer::in_full(entries.clone(), &cwd, width)
        }));
    });
}

fn entries_of(
    cx: &mut Context,
    session: SessionId,
    turn: &TurnSummary,
    then: impl FnOnce(&mut Context, Vec<Entry>) + 'static,
) {
    cx.call(
        "read the turn",
        &ReadEvents { session, from: turn.from, to: turn.to },
        |cx, events| {
            let mut transcript = Transcript::default();
            let entries = events.iter().flat_map(|event| transcript.event(event));
            then(cx, entries.filter(|entry| !matches!(entry, Entry::EarlierTurns(_))).collect());
        },
    );
}
