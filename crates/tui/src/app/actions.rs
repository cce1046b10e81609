//! Carries out what features ask for.

use dshlens_harness::Continuation;
use dshlens_harness::link::CallError;
use dshlens_harness::protocol::{Delivery, Message, Origin};

use super::App;
use super::tty_requests::TtyRequest;
use crate::context::{Action, Context, DraftEdit, PluginCall, Print, Then};
use crate::views::Dialog;
use crate::work;

impl App {
    /// Runs a feature, and then its actions.
    pub(super) fn run<T>(&mut self, feature: impl FnOnce(&mut Context) -> T) -> T {
        let (result, actions) = Context::collect(&self.state, feature);
        self.carry_out(actions);
        result
    }

    pub(super) fn carry_out(&mut self, actions: Vec<Action>) {
        for action in actions {
            self.carry_out_one(action);
        }
    }

    fn carry_out_one(&mut self, action: Action) {
        match action {
            Action::Print(Print::Block(rows)) => self.printer.block(rows),
            Action::Print(Print::Note(text)) => self.printer.note(&text),
            Action::Print(Print::Warning(text)) => self.printer.warn(&text),
            Action::Print(Print::Error(text)) => self.printer.error(&text),
            Action::Flash(text) => self.flash = text,
            Action::Open(view) => self.views.push(view),
            Action::Ask(request, view) => {
                if self.asks.is_empty() {
                    self.tty_requests.push(TtyRequest::Bell);
                }
                self.asks.push(request, view);
            }
            Action::Answer(request, answer) => {
                if let Some(dsh) = &self.host.dsh {
                    dsh.link.respond(request, &answer);
                }
            }
            Action::Call(call) => self.call_plugin(call),
            Action::Background(job) => self.start_job(job),
            // With a view open, the letter was not meant for the composer.
            Action::EditDraft(DraftEdit::Type(_)) if !self.views.is_empty() => {}
            Action::EditDraft(edit) => self.compose(|composer, cx| composer.apply(edit, cx)),
            Action::SubmitDraft => self.submit(Delivery::Queue),
            Action::EditFollowUp(child, edit) => {
                edit(self.state.follow_ups.entry(child).or_default());
            }
            Action::ChangeWork(change) => {
                if let Some(session) = &mut self.state.session {
                    change(&mut session.work);
                }
            }
            Action::ChangeSession(change) => {
                if let Some(session) = &mut self.state.session {
                    change(session);
                }
            }
            Action::Send(text) => self.dispatch(Message::of(text), Delivery::Queue),
            Action::ClearScreen => self.tty_requests.push(TtyRequest::Clear),
            Action::SetBranch(branch) => self.state.branch = branch,
            Action::Fork { session, before, undone } => {
                self.undone_for_fork = undone;
                self.open_session(Origin::Fork(session, before));
            }
            Action::AttachToUnsent(images) => self.attach_to_unsent(images),
            Action::Board(request) => self.ask_board(request),
            Action::SetRoute(route) => {
                if let Some(session) = &mut self.state.session {
                    session.route = route;
                }
            }
            Action::SetTheme(theme) => self.state.theme = theme,
            Action::ShowThinking(shows) => {
                self.state.shows_thinking = shows;
                self.printer.fold_reasoning(!shows);
            }
            Action::Copy(text) => self.tty_requests.push(TtyRequest::Copy(text)),
            Action::LeaveSession { verb, leave } => self.leave_session(verb, leave),
            Action::OpenSession(origin) => self.open_session(origin),
            Action::ShowPreview(session, events) => self.show_preview(session, events),
            Action::BecomeReady => self.become_ready(),
            Action::RestartDsh => self.restart_dsh(),
            Action::End(ending) => self.ending = Some(ending),
        }
    }

    fn call_plugin(&mut self, PluginCall { method, params, deadline, then }: PluginCall) {
        let then: Continuation<Self> = Box::new(|app, reply| app.run(|cx| then(cx, reply)));
        match &self.host.dsh {
            Some(dsh) => self.host.pending.add(dsh.link.send_raw(method, &params), deadline, then),
            None => then(self, Err(CallError::Closed)),
        }
    }

    fn leave_session(&mut self, verb: &str, leave: Then<()>) {
        let running = work::running(&self.state);
        let is_working = self.state.turn_is_running() || self.own_command.is_some();
        let title = match (is_working, &running) {
            (true, _) => "The agent is still working",
            (false, Some(_)) => "Work is still running",
            (false, None) => return self.run(|cx| leave(cx, ())),
        };
        let dialog = Dialog::new(title)
            .text(&running.map(|work| format!("In the background: {work}.")).unwrap_or_default())
            .choice('y', format!("{verb} and stop it"), |cx| leave(cx, ()))
            .fallback('n', "Stay", |_| ());
        self.views.push(Box::new(dialog));
    }
}
