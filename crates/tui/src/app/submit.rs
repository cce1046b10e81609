//! From the composer to DSH. What cannot be delivered goes back into the composer.

use std::collections::VecDeque;

use dshlens_harness::link::{CallError, RequestId};
use dshlens_harness::protocol::{
    Call, CancelTurn, Delivery, Image, Message, Prompt, RunCommand, Unqueue,
};

use super::App;
use super::shell;
use crate::commands;
use crate::context::Phase;

/// What DSH has not accepted yet. It is sent one at a time, to keep its order.
#[derive(Default)]
pub(super) struct Unsent {
    queue: VecDeque<(Message, Delivery)>,
    /// The call that carries the first.
    call: Option<RequestId>,
    /// The first message waits until the calls of a preceding dshlens command have ended.
    follows_command: bool,
}

impl Unsent {
    pub(super) fn in_flight(&self) -> bool {
        self.call.is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) fn put_first(&mut self, text: String) {
        self.queue.push_front((Message::of(text), Delivery::Queue));
    }

    pub(super) fn images(&self) -> impl Iterator<Item = &Image> {
        self.queue.iter().flat_map(|(message, _)| &message.images)
    }

    /// All but a command that is running, which the transcript shows.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        let mut texts = self.queue.iter().map(|(message, _)| message.text.as_str()).peekable();
        texts.next_if(|first| self.in_flight() && commands::parse(first).is_some());
        texts
    }
}

impl App {
    pub(super) fn submit(&mut self, delivery: Delivery) {
        let draft = self.composer.editor.text();
        if self.state.phase == Phase::Stopped
            && commands::find_own(draft).is_none_or(|(command, _)| command.needs_session)
        {
            return self.offer_restart();
        }
        if draft.trim().is_empty() {
            return self.wake_queue();
        }
        let text = self.composer.take();
        self.compose(|composer, cx| composer.remember(&text, cx));
        let is_prompt = commands::parse(&text).is_none() && shell::parse(&text).is_none();
        let images = if is_prompt { std::mem::take(&mut self.composer.images) } else { Vec::new() };
        self.dispatch(Message { text, images }, delivery);
        self.save_draft_at = Some(self.now);
    }

    pub(super) fn dispatch(&mut self, message: Message, delivery: Delivery) {
        match commands::find_own(&message.text) {
            Some((command, argument))
                if !command.needs_session || self.state.phase == Phase::Ready =>
            {
                self.run(|cx| (command.run)(cx, argument))
            }
            _ => {
                self.unsent.queue.push_back((message, delivery));
                self.send_next();
            }
        }
    }

    pub(super) fn send_next(&mut self) {
        while self.state.phase == Phase::Ready && !self.unsent.in_flight() {
            if self.unsent.follows_command && !self.host.pending.is_empty() {
                return;
            }
            let (Some((mut message, delivery)), Some(session), Some(dsh)) =
                (self.unsent.queue.front().cloned(), self.state.session_id(), &self.host.dsh)
            else {
                return;
            };
            let pending = &mut self.host.pending;
            let follows_command = std::mem::take(&mut self.unsent.follows_command);
            if let Some((command, argument)) = commands::find_own(&message.text) {
                self.unsent.queue.pop_front();
                self.unsent.follows_command = !self.unsent.is_empty();
                self.run(|cx| (command.run)(cx, argument));
            } else if let Some(command) = shell::parse(&message.text) {
                if self.own_command.is_some() {
                    return;
                }
                self.unsent.queue.pop_front();
                self.run_own_command(command);
            } else if let Some((name, _)) = commands::parse(&message.text) {
                // Harness refuses it during a turn.
                if name == "compact" && self.state.turn_is_running() {
                    return;
                }
                let command = RunCommand { session, line: message.text };
                self.unsent.call =
                    Some(pending.send(&dsh.link, &command, RunCommand::DEADLINE, Self::sent));
            } else {
                let sent =
                    |app: &mut Self, reply: Result<(), CallError>| app.sent(reply.map(|()| true));
                if follows_command {
                    message.images.append(&mut self.composer.images);
                    // It is the queued copy that returns if the send fails.
                    self.unsent.queue[0].0.images.clone_from(&message.images);
                }
                let prompt = Prompt { session, message, delivery };
                self.unsent.call = Some(pending.send(&dsh.link, &prompt, Prompt::DEADLINE, sent));
            }
        }
    }

    fn sent(&mut self, accepted: Result<bool, CallError>) {
        self.unsent.call = None;
        let Some((message, _)) = self.unsent.queue.pop_front() else { return };
        // At once, or a kill would bring a prompt back that DSH has.
        self.save_draft_at = Some(self.now);
        match (accepted, commands::parse(&message.text)) {
            (Ok(true), _) => {}
            (Ok(false), command) => {
                self.printer.error(&commands::unknown(&self.state, command.unwrap_or_default().0));
                self.composer.restore_message(message);
            }
            (Err(error), Some((name, _))) => {
                self.printer.error(&format!("/{name} did not finish: {error}"))
            }
            (Err(error), None) => {
                self.printer.error(&format!("The prompt was not sent: {error}"));
                // DSH may have taken it before it died, and then it would come back twice.
                if let (CallError::Closed, Some(session)) = (&error, &mut self.state.session)
                    && let Some(twin) =
                        session.waiting().last().filter(|it| it.message.text == message.text)
                {
                    session.forget(&twin.id.clone());
                }
                self.composer.restore_message(message);
            }
        }
    }

    /// Stops the user's own command if one runs, else the turn. The queue stays.
    pub(super) fn cancel(&mut self) {
        let (Some(session), Some(dsh)) = (self.state.session_id(), &self.host.dsh) else { return };
        if let Some(command) = &self.own_command {
            return dsh.link.cancel(command.call);
        }
        if let Some(call) = self.unsent.call {
            dsh.link.cancel(call);
        }
        self.run(|cx| cx.call("stop the turn", &CancelTurn { session }, |_, ()| ()));
    }

    /// To the first prompt that waits, or else to the draft.
    pub(super) fn attach_to_unsent(&mut self, images: Vec<Image>) {
        let is_prompt =
            |text: &str| commands::parse(text).is_none() && shell::parse(text).is_none();
        let first = self.unsent.queue.iter_mut().find(|(message, _)| is_prompt(&message.text));
        first.map_or(&mut self.composer.images, |(message, _)| &mut message.images).extend(images);
    }

    pub(super) fn take_back_unsent(&mut self) {
        self.unsent.follows_command = false;
        while let Some((message, _)) = self.unsent.queue.pop_back() {
            self.composer.restore_message(message);
        }
    }

    /// After a cancel DSH keeps its queue until a prompt arrives, so the last one is sent anew.
    fn wake_queue(&mut self) {
        if !self.is_busy() {
            self.take_back_last(|app, message| app.dispatch(message, Delivery::Queue));
        }
    }

    pub(super) fn edit_last_queued(&mut self) {
        let waiting = self.unsent.queue.len() > usize::from(self.unsent.in_flight());
        match self.unsent.queue.pop_back_if(|_| waiting) {
            Some((message, _)) => self.composer.restore_message(message),
            None => self.take_back_last(|app, message| app.composer.restore_message(message)),
        }
    }

    fn take_back_last(&mut self, then: fn(&mut Self, Message)) {
        let Some(session) = &self.state.session else { return };
        let Some(prompt) = session.waiting().iter().rfind(|prompt| prompt.delivery.is_some())
        else {
            return;
        };
        let unqueue = Unqueue { session: session.id.clone(), message: prompt.id.clone() };
        self.try_call(&unqueue.clone(), move |app, taken| match (taken, &mut app.state.session) {
            (Ok(Some(message)), Some(session)) => {
                session.forget(&unqueue.message);
                then(app, message);
            }
            (Err(error), _) => app.printer.error(&format!("Cannot change the queue: {error}")),
            _ => {}
        });
    }

    pub(super) fn recover_dropped_prompts(&mut self) {
        let dropped =
            self.state.session.as_mut().map(|session| session.take_dropped()).unwrap_or_default();
        dropped.into_iter().rev().for_each(|message| self.composer.restore_message(message));
    }
}
