//! Owns the state, DSH and the terminal. It hands keys and news to the features, and carries out
//! the actions that they return. No module outside this one names [`App`].

mod actions;
mod background;
mod board;
mod event_loop;
mod host;
mod keys;
mod live;
mod opening;
mod saving;
mod shell;
mod submit;
mod tools;
mod tty_requests;

use std::time::Instant;

use background::Background;
use dshlens_harness::SessionId;
use dshlens_harness::protocol::{Delivery, Message};
use dshlens_lens::undo::Plan;
use dshlens_term::tty::Waker;
use dshlens_term::{Line, Role, Size};
pub use event_loop::run;
use host::Host;
use shell::OwnCommand;
use submit::Unsent;
use tty_requests::TtyRequest;

use crate::asks::Asks;
use crate::composer::Composer;
use crate::context::{Context, State, View};
use crate::drafts::Drafts;
use crate::errors::News;
use crate::printer::Printer;
use crate::store::Unreadable;
use crate::{Ending, Options, commands, format};

struct App {
    state: State,
    host: Host,
    printer: Printer,
    composer: Composer,
    unsent: Unsent,
    drafts: Drafts,
    save_draft_at: Option<Instant>,
    /// The open session, if this run made it.
    created: Option<SessionId>,
    /// What the user has opened. The last is shown in place of the composer.
    views: Vec<Box<dyn View>>,
    asks: Asks,
    board_news: News,
    background: Background,
    /// What the event loop is to do with the terminal itself.
    tty_requests: Vec<TtyRequest>,
    own_command: Option<OwnCommand>,
    /// The session whose log was shown before DSH had resumed it, and its first event not shown.
    previewed: Option<(SessionId, u64)>,
    undone_for_fork: Option<Plan>,
    /// The window's title as it was last set.
    title: String,
    /// Replaces the status line until the next key.
    flash: Option<String>,
    /// When the text above the composer last changed.
    last_output: Option<Instant>,
    now: Instant,
    ending: Option<Ending>,
}

impl App {
    fn new(mut options: Options, size: Size, waker: Waker) -> Self {
        let prompt = options.prompt.take();
        let mut app = Self {
            drafts: Drafts::new(options.state_folder.as_deref(), &options.launch.cwd),
            save_draft_at: None,
            created: None,
            host: Host::new(waker, options.state_folder.clone()),
            state: State::new(options, size),
            printer: Printer::new(size.text_width()),
            composer: Composer::default(),
            unsent: Unsent::default(),
            views: Vec::new(),
            asks: Asks::default(),
            board_news: News::default(),
            background: Background::default(),
            tty_requests: Vec::new(),
            own_command: None,
            previewed: None,
            undone_for_fork: None,
            title: String::new(),
            flash: None,
            last_output: None,
            now: Instant::now(),
            ending: None,
        };
        app.print_banner();
        app.apply_preferences();
        app.restore_saved_draft();
        if let Some(text) = prompt.filter(|text| !text.trim().is_empty()) {
            app.compose(|composer, cx| composer.remember(&text, cx));
            app.dispatch(Message::of(text), Delivery::Queue);
        }
        app
    }

    fn apply_preferences(&mut self) {
        let preferences = self.state.store.preferences();
        if matches!(preferences, Err(Unreadable::Damaged)) {
            self.printer.warn(
                "preferences.json is damaged, so the defaults apply. /theme or /thinking writes \
                 it anew.",
            );
        }
        let preferences = preferences.unwrap_or_default();
        self.state.theme = commands::theme::at_start(preferences.theme.as_deref());
        self.state.shows_thinking = preferences.thinking;
        self.printer.fold_reasoning(!preferences.thinking);
    }

    fn print_banner(&mut self) {
        let place = format::home_relative(&self.state.options.launch.cwd);
        let banner = Line::styled("dshlens", Role::Accent.bold())
            .and(format!(" {} · {place}", env!("CARGO_PKG_VERSION")), Role::Muted);
        self.printer.block([banner]);
        if self.state.options.demo {
            self.printer.warn(
                "Demo: the model is scripted. DSH, its tools and this sample repository are real, \
                 in a scratch folder that is deleted at exit.",
            );
        }
    }

    /// Runs a method of the composer, and then its actions.
    fn compose<T>(&mut self, method: impl FnOnce(&mut Composer, &mut Context) -> T) -> T {
        let (result, actions) = Context::collect(&self.state, |cx| method(&mut self.composer, cx));
        self.carry_out(actions);
        result
    }

    /// Whether the agent is in a turn, or Harness is carrying out a command.
    fn is_busy(&self) -> bool {
        self.state.turn_is_running() || self.unsent.in_flight() || self.own_command.is_some()
    }
}
