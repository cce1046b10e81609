//! Decides who gets a key: a request that is waiting, the open view, or the composer.

use dshlens_harness::protocol::Delivery;
use dshlens_term::{Input, Key};

use super::App;
use super::tty_requests::TtyRequest;
use crate::commands;
use crate::context::{Context, Phase};
use crate::views::Pager;

const QUIT_AGAIN: &str = "Press ctrl-c again to quit.";

impl App {
    pub(super) fn input(&mut self, input: Input) {
        let flash = self.flash.take();
        if input == Input::Key(Key::Ctrl('z')) {
            return self.tty_requests.push(TtyRequest::Suspend);
        }
        if self.offer_to_ask(&input) || self.offer_to_view(&input) {
            return;
        }
        let key = match input {
            Input::Paste(text) => return self.paste(&text),
            Input::Key(key) => key,
        };
        if self.compose(|composer, cx| composer.menu_key(key, cx)) {
            return;
        }
        match key {
            Key::Enter => self.submit(Delivery::Queue),
            Key::CtrlEnter | Key::Ctrl('s') => self.submit(Delivery::Steer),
            Key::Ctrl('c') | Key::Escape if self.is_busy() => self.cancel(),
            Key::Ctrl('c') | Key::Escape if !self.unsent.is_empty() => self.take_back_unsent(),
            Key::Ctrl('c') if !self.composer.is_empty() => self.composer.clear(),
            Key::Ctrl('c') if flash.as_deref() == Some(QUIT_AGAIN) => self.run(commands::quit),
            Key::Ctrl('c') => self.flash = Some(QUIT_AGAIN.to_owned()),
            Key::Ctrl('d') if self.composer.editor.is_empty() => self.run(commands::quit),
            Key::Ctrl('l') => self.tty_requests.push(TtyRequest::Clear),
            Key::BackTab if self.state.phase == Phase::Ready && !self.is_busy() => {
                self.run(commands::permission::cycle)
            }
            Key::Ctrl('o') => self.unfold(),
            Key::Ctrl('r') => self.compose(|composer, cx| composer.search_history(cx)),
            Key::Ctrl('g') => self.tty_requests.push(TtyRequest::EditDraft),
            Key::AltUp => self.edit_last_queued(),
            key => self.compose(|composer, cx| composer.press(key, cx)),
        }
    }

    fn paste(&mut self, text: &str) {
        let is_command = self.composer.editor.text().starts_with(['/', '!']);
        if is_command || !self.run(|cx| commands::image::attach_dropped(cx, text)) {
            self.compose(|composer, cx| composer.paste(text, cx));
        }
    }

    pub(super) fn ask_has_focus(&self) -> bool {
        let is_alone = self.composer.editor.is_empty() && self.views.is_empty();
        self.asks.has_focus(self.now, is_alone)
    }

    /// Returns whether the input stops here.
    fn offer_to_ask(&mut self, input: &Input) -> bool {
        if self.asks.is_empty() {
            return false;
        }
        if *input == Input::Key(Key::Ctrl('c')) && self.state.turn_is_running() {
            self.cancel();
            return true;
        }
        let has_focus = self.ask_has_focus();
        let (stops, actions) =
            Context::collect(&self.state, |cx| self.asks.input(input, has_focus, self.now, cx));
        self.carry_out(actions);
        stops
    }

    /// Returns whether a view is open.
    fn offer_to_view(&mut self, input: &Input) -> bool {
        let Some(view) = self.views.last_mut() else { return false };
        let (flow, actions) = Context::collect(&self.state, |cx| view.input(input, cx));
        if flow.closes(input) {
            self.views.pop();
        }
        self.carry_out(actions);
        true
    }

    fn unfold(&mut self) {
        if self.composer.editor.unfold() {
            return;
        }
        match self.printer.recent_calls() {
            pages if pages.is_empty() => {
                self.flash = Some("There is no tool output to open.".to_owned())
            }
            pages => self.views.push(Box::new(Pager::with_pages("Tool output", pages))),
        }
    }
}
