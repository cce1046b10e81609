//! An approval: who asks, for exactly what, and why.

use dshlens_harness::SessionId;
use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{Approval, Delivery, Message, Prompt, Verdict};
use dshlens_term::Line;

use super::asker;
use crate::cards;
use crate::context::{Action, Context};
use crate::views::{Dialog, TextInput};

pub(crate) fn ask(cx: &mut Context, id: RequestId, approval: &Approval) {
    let run = cx.session.as_ref().and_then(|session| {
        let mut calls = session.transcript.running_calls().iter();
        calls.find(|run| Some(&run.call.call_id) == approval.call.as_ref())
    });
    let reason = approval.reason.as_deref().unwrap_or_default();
    let mut body = run.map(|run| cards::proposed(run, reason)).unwrap_or_default();
    body.extend(reason.lines().map(Line::muted));

    let session = approval.session.clone();
    let dialog =
        Dialog::new(format!("{} asks to use {}", asker(cx, &approval.session), approval.tool))
            .lines(body)
            .deliberate()
            .choice('y', "Allow once", move |cx| cx.answer(id, &Verdict::Allow))
            .fallback('n', "Reject", move |cx| cx.answer(id, &Verdict::Reject))
            .choice('t', "Reject, and tell the agent what to do", move |cx| {
                reject_with_words(cx, id, session)
            });
    cx.push(Action::Ask(Some(id), Box::new(dialog)));
}

fn reject_with_words(cx: &mut Context, id: RequestId, session: SessionId) {
    cx.open(TextInput::optional("What should the agent do instead?", move |cx, words| {
        let Some(words) = words.filter(|words| !words.is_empty()) else {
            return cx.answer(id, &Verdict::Reject);
        };
        // The agent is held until the verdict, so words that go first join its very next step.
        let prompt = Prompt { session, message: Message::of(&words), delivery: Delivery::Steer };
        cx.try_call(&prompt, move |cx, sent| {
            if let Err(error) = sent {
                cx.error(&format!("Your words were not sent: {error}"));
                cx.restore_text(&words);
            }
            cx.answer(id, &Verdict::Reject);
        });
    }));
}
