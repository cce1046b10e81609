//! An approval: who asks, for exactly what, and why.

use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{Approval, Verdict};
use dshlens_term::Line;

use super::asker;
use crate::cards;
use crate::context::{Action, Context};
use crate::views::Dialog;

pub(crate) fn ask(state: &mut Context, id: RequestId, approval: &Approval) {
    let run = state.session.as_ref().and_then(|session| {
        let mut calls = session.transcript.running_calls().iter();
        calls.find(|run| Some(&run.call.call_id) == approval.call.as_ref())
    });
    let reason = approval.reason.as_deref().unwrap_or_default();
    let mut body = run.map(|run| cards::proposed(run, reason)).unwrap_or_default();
    body.extend(reason.lines().map(Line::muted));

    let dialog =
        Dialog::new(format!("{} asks to use {}", asker(state, &approval.session), approval.tool))
            .lines(body)
            .deliberate()
            .choice('y', "Allow once", move |state| state.answer(id, &Verdict::Allow))
            .fallback('n', "Reject", move |state| state.answer(id, &Verdict::Reject));
    state.push(Action::Ask(Some(id), Box::new(dialog)));
}
