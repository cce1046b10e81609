//! All that a feature knows of the terminal: the [`State`] that it reads and the [`Action`]s that it
//! returns. Nothing happens until the feature has returned, so it can be tested without DSH.

mod action;
mod state;
mod view;

use std::ops::Deref;
use std::sync::mpsc;

pub(crate) use action::{Action, BoardRequest, DraftEdit, Job, PluginCall, Print, Then};
use dshlens_harness::link::{CallError, Link, RequestId, decode_reply};
use dshlens_harness::protocol::{Call, Message};
use dshlens_term::Line;
use serde::Serialize;
pub(crate) use state::{Phase, State};
pub(crate) use view::{Area, Flow, View};

pub(crate) struct Context<'a> {
    state: &'a State,
    actions: Vec<Action>,
}

impl Deref for Context<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.state
    }
}

impl<'a> Context<'a> {
    /// Runs `feature`, and returns its result and its actions in the order that it gave them.
    pub(crate) fn collect<T>(
        state: &'a State,
        feature: impl FnOnce(&mut Context) -> T,
    ) -> (T, Vec<Action>) {
        let mut cx = Context { state, actions: Vec::new() };
        let result = feature(&mut cx);
        (result, cx.actions)
    }

    /// The state, borrowed for longer than `self` so that it can be held while actions are added.
    pub(crate) fn state(&self) -> &'a State {
        self.state
    }

    pub(crate) fn push(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub(crate) fn print(&mut self, rows: impl IntoIterator<Item = Line>) {
        self.push(Action::Print(Print::Block(rows.into_iter().collect())));
    }

    pub(crate) fn note(&mut self, text: &str) {
        self.push(Action::Print(Print::Note(text.to_owned())));
    }

    pub(crate) fn warn(&mut self, text: &str) {
        self.push(Action::Print(Print::Warning(text.to_owned())));
    }

    /// Lines after the first are detail.
    pub(crate) fn error(&mut self, text: &str) {
        self.push(Action::Print(Print::Error(text.to_owned())));
    }

    /// Replaces the status line until the next key.
    pub(crate) fn flash(&mut self, text: impl Into<String>) {
        self.push(Action::Flash(Some(text.into())));
    }

    pub(crate) fn open(&mut self, view: impl View + 'static) {
        self.push(Action::Open(Box::new(view)));
    }

    /// Opens a view that the user did not ask for, above everything else.
    pub(crate) fn interrupt(&mut self, view: impl View + 'static) {
        self.push(Action::Ask(None, Box::new(view)));
    }

    pub(crate) fn edit_draft(&mut self, edit: DraftEdit) {
        self.push(Action::EditDraft(edit));
    }

    /// Puts text into the composer, before whatever has been typed there.
    pub(crate) fn restore_text(&mut self, text: &str) {
        self.edit_draft(DraftEdit::Restore(Message::of(text)));
    }

    /// Answers a request of the plugin's.
    pub(crate) fn answer(&mut self, request: RequestId, answer: &impl Serialize) {
        self.push(Action::Answer(request, serde_json::json!(answer)));
    }

    /// Runs `leave`, which ends the session's running work, after asking if there is any.
    pub(crate) fn leave_session(
        &mut self,
        verb: &'static str,
        leave: impl FnOnce(&mut Context) + 'static,
    ) {
        self.push(Action::LeaveSession { verb, leave: Box::new(|cx, ()| leave(cx)) });
    }

    /// Calls the plugin, and runs `then` when the reply or the deadline comes.
    pub(crate) fn try_call<C: Call>(
        &mut self,
        params: &C,
        then: impl FnOnce(&mut Context, Result<C::Reply, CallError>) + 'static,
    ) {
        self.push(Action::Call(PluginCall {
            method: C::METHOD,
            params: serde_json::json!(params),
            deadline: C::DEADLINE,
            then: Box::new(|cx, reply| then(cx, decode_reply::<C>(reply))),
        }));
    }

    /// Like [`Self::try_call`], but a failure is printed: "Cannot `what`: the cause".
    pub(crate) fn call<C: Call>(
        &mut self,
        what: &'static str,
        params: &C,
        then: impl FnOnce(&mut Context, C::Reply) + 'static,
    ) {
        self.try_call(params, move |cx, reply| match reply {
            Ok(reply) => then(cx, reply),
            Err(error) => cx.error(&format!("Cannot {what}: {error}")),
        });
    }

    /// Runs `work` on a thread of its own, with the link to DSH if it runs, and `then` back here.
    pub(crate) fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(Option<Link>) -> T + Send + 'static,
        then: impl FnOnce(&mut Context, T) + 'static,
    ) {
        let (sender, result) = mpsc::channel();
        self.push(Action::Background(Job {
            work: Box::new(move |link| drop(sender.send(work(link)))),
            then: Box::new(move |cx, ()| {
                if let Ok(result) = result.try_recv() {
                    then(cx, result);
                }
            }),
        }));
    }
}
