//! DSH's life: starting it, the handshake, its news, and its death.

use dshlens_harness::launch::Dsh;
use dshlens_harness::link::{CallError, Incoming};
use dshlens_harness::protocol::{Greeting, Hello, Notification, Origin, refusal_of_old};
use dshlens_harness::{Pending, pin};
use dshlens_lens::boards::Boards;
use dshlens_lens::terminal_runs::TerminalRuns;
use dshlens_lens::transcript::Entry;
use dshlens_term::tty::Waker;

use crate::app::App;
use crate::errands::Errand;
use crate::printer::NOTABLE_TURN;
use crate::views::Dialog;
use crate::{Ending, Start, commands, trouble};

pub(crate) struct Host {
    /// Before `dsh`, so that it is dropped, and saves its cards, while DSH still runs.
    pub(crate) boards: Boards,
    pub(crate) dsh: Option<Dsh>,
    pub(crate) terminal_runs: TerminalRuns,
    pub(crate) pending: Pending<App>,
    pub(crate) phase: Phase,
    pub(crate) greeting: Option<Greeting>,
    pub(crate) waker: Waker,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Booting,
    /// Opening a session, or waiting for the person to pick one.
    Opening,
    /// Checking the sandbox and the key, before the first prompt is let through.
    Checking,
    Ready,
    Stopped,
}

impl Host {
    pub(crate) fn new(waker: Waker) -> Self {
        let boards_waker = waker.clone();
        Self {
            boards: Boards::new(move || boards_waker.wake()),
            dsh: None,
            terminal_runs: TerminalRuns::default(),
            pending: Pending::default(),
            phase: Phase::Booting,
            greeting: None,
            waker,
        }
    }
}

impl App {
    pub(crate) fn start_dsh(&mut self) {
        let waker = self.host.waker.clone();
        match self.options.launch.start(move || waker.wake()) {
            Ok(dsh) => {
                let deadline = self.options.handshake_deadline;
                self.host.pending.send(&dsh.link, &Hello {}, deadline, Self::greeted);
                (self.host.dsh, self.host.phase) = (Some(dsh), Phase::Booting);
            }
            Err(error) => self.ending = Some(Ending::Failed(error.to_string())),
        }
    }

    fn greeted(&mut self, greeting: Result<Greeting, CallError>) {
        let greeting = match greeting {
            Ok(greeting) => greeting,
            Err(error) => return self.ending = Some(Ending::Failed(self.failed_start(&error))),
        };
        if let Some(refusal) = greeting.refusal() {
            return self.ending = Some(Ending::Failed(refusal));
        }
        if let Some(notice) = greeting.notice() {
            self.printer.warn(&notice);
        }
        self.host.dsh.iter().for_each(|dsh| self.host.boards.connect(&dsh.link));
        (self.host.greeting, self.host.phase) = (Some(greeting), Phase::Opening);
        match self.options.start.clone() {
            Start::New => self.open_session(Origin::New),
            Start::Resume(id) => self.open_session(Origin::Resume(id)),
            Start::Browse => commands::sessions::browse(self, ""),
        }
    }

    fn failed_start(&mut self, error: &CallError) -> String {
        let last_words = self.stop_dsh();
        let launch = &self.options.launch;
        let cause = match error {
            CallError::TimedOut(deadline) => format!(
                "did not answer the handshake within {} s (DSHLENS_HANDSHAKE_SECONDS allows longer)",
                deadline.as_secs()
            ),
            CallError::Closed => "stopped while starting".to_owned(),
            other => format!("failed the handshake: {other}"),
        };
        let version = launch.version();
        if let Some(refusal) = version.as_deref().and_then(refusal_of_old) {
            return refusal;
        }
        let next_step = match version {
            Some(version) if version == pin::VERSION => {
                "Check the --patch files and the profile's settings.".to_owned()
            }
            Some(version) => format!("It is DSH {version}; use {} (--dsh PATH).", pin::VERSION),
            None => {
                format!("Check that it is DSH {}, or pass another with --dsh PATH.", pin::VERSION)
            }
        };
        format!("{} {cause}. {next_step}\n{last_words}", launch.program.display())
    }

    /// Returns how DSH ended and what it last said.
    fn stop_dsh(&mut self) -> String {
        self.host.phase = Phase::Stopped;
        self.host.boards.disconnect();
        self.host.terminal_runs = TerminalRuns::default();
        let Some(mut dsh) = self.host.dsh.take() else { return String::new() };
        let status = dsh.stop().filter(|status| !status.success());
        trouble::last_words(status, &dsh.complaints())
    }

    /// Handles one message or overdue call. Returns whether there was one.
    pub(crate) fn take_news(&mut self) -> bool {
        if self.follow_board() {
            return true;
        }
        let Some(dsh) = &self.host.dsh else { return false };
        let Ok(incoming) = dsh.inbox.try_recv() else {
            let overdue = self.host.pending.take_overdue(&dsh.link, self.now);
            let Some((then, error)) = overdue else { return false };
            then(self, Err(error));
            self.send_next();
            return true;
        };
        match incoming {
            Incoming::Notification(Notification::Opened(opened)) => self.enter_session(*opened),
            Incoming::Notification(Notification::ShellOutput(output)) => {
                self.own_command_printed(&output)
            }
            Incoming::Notification(news) => self.hear(&news),
            Incoming::Request(id, request) => self.receive_ask(id, request),
            Incoming::Withdrawn(id) => self.withdraw_asks(|request| request == Some(id)),
            Incoming::Reply(id, reply) => {
                if let Some(then) = self.host.pending.take(id) {
                    then(self, reply);
                    self.send_next();
                }
            }
            Incoming::Unreadable(what) if self.host.phase != Phase::Booting => {
                self.flash = Some(format!("DSH wrote something unreadable: {what}"));
            }
            Incoming::Unreadable(_) => {}
            Incoming::Closed => self.dsh_died(),
        }
        true
    }

    fn hear(&mut self, news: &Notification) {
        self.host.boards.hear(news);
        self.host.terminal_runs.hear(news);
        let Some(session) = &mut self.session else { return };
        let entries = session.apply(news);
        if !entries.is_empty() || matches!(news, Notification::JobOutput(_)) {
            self.last_output = Some(self.now);
        }
        if entries
            .iter()
            .any(|entry| matches!(entry, Entry::TurnEnd(_, took) if *took >= NOTABLE_TURN))
        {
            self.errands.push(Errand::Bell);
        }
        self.printer.entries(entries);
        if matches!(news, Notification::Status(_)) {
            self.recover_dropped_prompts();
        }
    }

    fn dsh_died(&mut self) {
        let was_booting = self.host.phase == Phase::Booting;
        let last_words = if was_booting { String::new() } else { self.stop_dsh() };
        for then in self.host.pending.take_all() {
            then(self, Err(CallError::Closed));
        }
        if was_booting {
            return;
        }
        self.withdraw_asks(|_| true);
        if let Some(session) = &mut self.session {
            self.printer.entries(session.abandon());
        }
        self.recover_dropped_prompts();
        self.printer.error(&format!("DSH stopped unexpectedly.\n{last_words}"));
        self.offer_restart();
    }

    pub(crate) fn offer_restart(&mut self) {
        let dialog = Dialog::new("Restart DSH and resume this session?")
            .choice('r', "Restart and resume", |app| {
                // With no session yet, the start that was asked for still stands.
                if let Some(session) = &app.session {
                    app.options.start = match session.transcript.has_turns() {
                        true => Start::Resume(session.id.clone()),
                        false => Start::New,
                    };
                }
                app.start_dsh();
            })
            .choice('q', "Quit", |app| app.ending = Some(Ending::Quit));
        self.interrupt(None, dialog);
    }
}
