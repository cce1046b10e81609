//! Starts DSH, handles its messages and notices when it exits.

use dshlens_harness::launch::{self, Dsh};
use dshlens_harness::link::{CallError, Incoming, RequestId};
use dshlens_harness::protocol::{Call, Greeting, Hello, Notification, Origin, refusal_of_old};
use dshlens_harness::{Pending, pin};
use dshlens_lens::boards::Boards;
use dshlens_lens::terminal_runs::TerminalRuns;
use dshlens_lens::transcript::Entry;
use dshlens_term::tty::Waker;
use std::path::PathBuf;

use super::App;
use super::tty_requests::TtyRequest;
use crate::context::{Action, Phase};
use crate::printer::NOTABLE_TURN;
use crate::views::Dialog;
use crate::{Ending, Start, changes, commands, session_browser, status, trouble};

pub(super) struct Host {
    /// Before `dsh`, so that it reads the last output while DSH still keeps the files that hold it.
    pub(super) boards: Boards,
    pub(super) dsh: Option<Dsh>,
    pub(super) terminal_runs: TerminalRuns,
    pub(super) pending: Pending<App>,
    pub(super) waker: Waker,
}

impl Host {
    pub(super) fn new(waker: Waker, state_folder: Option<PathBuf>) -> Self {
        let boards_waker = waker.clone();
        Self {
            boards: Boards::new(state_folder, move || boards_waker.wake()),
            dsh: None,
            terminal_runs: TerminalRuns::default(),
            pending: Pending::default(),
            waker,
        }
    }
}

impl App {
    pub(super) fn start_dsh(&mut self) {
        let waker = self.host.waker.clone();
        match self.state.options.launch.start(move || waker.wake()) {
            Ok(dsh) => {
                let deadline = self.state.options.handshake_deadline;
                self.host.pending.send(&dsh.link, &Hello {}, deadline, Self::greeted);
                self.host.dsh = Some(dsh);
                self.state.phase = Phase::Booting;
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
        for warning in self.host.dsh.iter().flat_map(Dsh::warnings) {
            self.printer.warn(&warning);
        }
        self.host.dsh.iter().for_each(|dsh| self.host.boards.connect(&dsh.link));
        self.state.phase = Phase::Opening;
        match self.state.options.start.clone() {
            Start::New => self.open_session(Origin::New),
            Start::Resume(id) => self.open_session(Origin::Resume(id)),
            Start::Browse => self.run(|cx| session_browser::open(cx, "")),
        }
    }

    fn failed_start(&mut self, error: &CallError) -> String {
        let last_words = self.stop_dsh();
        let launch = &self.state.options.launch;
        let cause = match error {
            CallError::TimedOut(deadline) => format!(
                "did not answer the handshake within {} s (DSHLENS_HANDSHAKE_SECONDS allows longer)",
                deadline.as_secs()
            ),
            CallError::Closed => "stopped while starting".to_owned(),
            other => format!("failed the handshake: {other}"),
        };
        if let Some(refusal) = launch::refusal_of_env_file(&last_words) {
            return refusal;
        }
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
        self.state.phase = Phase::Stopped;
        self.host.boards.disconnect();
        self.host.terminal_runs = TerminalRuns::default();
        let Some(mut dsh) = self.host.dsh.take() else { return String::new() };
        let status = dsh.stop().filter(|status| !status.success());
        trouble::last_words(status, &dsh.complaints())
    }

    /// Calls the plugin, and runs `then` when the reply or the deadline comes.
    pub(super) fn try_call<C: Call>(
        &mut self,
        params: &C,
        then: impl FnOnce(&mut Self, Result<C::Reply, CallError>) + 'static,
    ) {
        match &self.host.dsh {
            Some(dsh) => drop(self.host.pending.send(&dsh.link, params, C::DEADLINE, then)),
            None => then(self, Err(CallError::Closed)),
        }
    }

    /// Handles one message or overdue call. Returns whether there was one.
    pub(super) fn take_news(&mut self) -> bool {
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
            Incoming::Unreadable(what) if self.state.phase != Phase::Booting => {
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
        let Some(session) = &mut self.state.session else { return };
        let entries = session.apply(news);
        if !entries.is_empty() || matches!(news, Notification::JobOutput(_)) {
            self.last_output = Some(self.now);
        }
        if entries
            .iter()
            .any(|entry| matches!(entry, Entry::TurnEnd(_, took) if *took >= NOTABLE_TURN))
        {
            self.tty_requests.push(TtyRequest::Bell);
        }
        self.printer.entries(entries);
        match news {
            Notification::Status(status) => {
                self.recover_dropped_prompts();
                if !status.running {
                    self.send_next();
                    self.run(status::find_branch);
                }
            }
            Notification::Projection(it) if it.key == "workingDirectory" => {
                self.run(status::find_branch)
            }
            Notification::Changes(recorded) => self.run(|cx| changes::announce(cx, recorded)),
            Notification::SignInNotice(notice) => {
                self.run(|cx| commands::sign_in::show(cx, notice))
            }
            _ => {}
        }
    }

    fn dsh_died(&mut self) {
        let was_booting = self.state.phase == Phase::Booting;
        let last_words = if was_booting { String::new() } else { self.stop_dsh() };
        for then in self.host.pending.take_all() {
            then(self, Err(CallError::Closed));
        }
        if was_booting {
            return;
        }
        self.withdraw_asks(|_| true);
        if let Some(session) = &mut self.state.session {
            self.printer.entries(session.abandon());
        }
        self.recover_dropped_prompts();
        self.printer.error(&format!("DSH stopped unexpectedly.\n{last_words}"));
        self.offer_restart();
    }

    /// Closes asks that can no longer be answered. A half-written answer goes to the composer.
    fn withdraw_asks(&mut self, is_moot: impl Fn(Option<RequestId>) -> bool) {
        self.composer.restore(&self.asks.withdraw(is_moot));
    }

    pub(super) fn offer_restart(&mut self) {
        let dialog = Dialog::new("Restart DSH and resume this session?")
            .choice('r', "Restart and resume", |cx| cx.push(Action::RestartDsh))
            .choice('q', "Quit", |cx| cx.push(Action::End(Ending::Quit)));
        self.run(|cx| cx.interrupt(dialog));
    }

    pub(super) fn restart_dsh(&mut self) {
        // If no session was open yet, the original start request is repeated.
        if let Some(session) = &self.state.session {
            self.state.options.start = match session.transcript.has_turns() {
                true => Start::Resume(session.id.clone()),
                false => Start::New,
            };
        }
        self.start_dsh();
    }
}
