//! Stands in for the command towards the caller: passes signals on, and stops and ends as it does.
//! It writes none of the output, so a stalled reader cannot keep it from a signal.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dshlens_errors::Exit;
use libc::{SIGABRT, SIGALRM, SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use libc::{SIGSTOP, SIGTSTP, SIGTTOU, SIGUSR1, SIGUSR2, SIGWINCH};
use rustix::event::{PollFd, PollFlags};
use rustix::fs::FileType;
use rustix::process::{self, Pid, Signal, WaitOptions, WaitStatus};
use rustix::termios::{tcgetpgrp, tcsetpgrp};

use super::launch::Inherited;
use super::link::{self, Answer, Message, ToRelay};
use super::terminal::{POLL, Terminal};
use super::witness::Witness;
use super::{keys, sys};
use crate::output::EXIT_TROUBLE;

pub(super) const CAUGHT: [c_int; 12] = [
    SIGABRT, SIGALRM, SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1,
    SIGUSR2, SIGWINCH,
];

/// How long a command that was told to stop or end waits for its output to be read. The relay
/// delivers the rest later.
const PATIENCE: Duration = Duration::from_millis(700);

/// The signals that have arrived, in order.
pub(super) struct Signals(PipeReader);

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        let writer = Arc::new(writer);
        CAUGHT.into_iter().try_for_each(|signal| sys::report_signal(signal, writer.clone()))?;
        Ok(Self(reader))
    }

    fn take(&mut self) -> Vec<c_int> {
        let mut numbers = Vec::new();
        // It fails when the pipe is empty, and keeps what it has read.
        let _ = self.0.read_to_end(&mut numbers);
        numbers.into_iter().map(c_int::from).collect()
    }
}

pub(super) struct Supervisor {
    command: Pid,
    signals: Signals,
    witness: Witness,
    relay: ToRelay,
    terminal: Option<Arc<Terminal>>,
    /// The controlling terminal, whether or not the output goes there.
    controlling: Option<File>,
    /// Whether dshlens leads its process group and no pipeline follows it.
    is_whole_job: bool,
    ignored_signals: Vec<c_int>,
    last_signal: Option<c_int>,
    is_interrupted: bool,
    is_stopped: bool,
}

impl Supervisor {
    pub(super) fn new(
        command: Pid,
        signals: Signals,
        witness: Witness,
        mut relay: ToRelay,
        terminal: Option<Arc<Terminal>>,
        inherited: &Inherited,
    ) -> Self {
        relay.send(&Message::Started(command));
        Self {
            command,
            signals,
            witness,
            relay,
            terminal,
            controlling: File::open("/dev/tty").ok(),
            is_whole_job: process::getpgrp() == process::getpid() && !is_pipe(io::stdout()),
            ignored_signals: inherited.ignored_signals.clone(),
            last_signal: None,
            is_interrupted: false,
            is_stopped: false,
        }
    }

    pub(super) fn run(mut self) -> Result<ExitCode> {
        // The command has inherited the caller's mask.
        CAUGHT.into_iter().for_each(sys::unblock);
        if let Some(terminal) = &self.terminal {
            keys::pass_in_background(terminal.clone());
        }
        let status = self.until_exit().context("cannot wait for the command")?;
        if self.foreground_group() == Some(self.command) {
            self.give_terminal(process::getpgrp());
        }
        let fatal_signal = status.terminating_signal();
        self.relay.send(&Message::Ended(match fatal_signal {
            _ if self.is_interrupted => Exit::Interrupted,
            Some(signal) => Exit::Signal(signal),
            None => status.exit_status().map_or(Exit::Unknown, Exit::Code),
        }));
        let is_hurried =
            self.is_interrupted || (fatal_signal.is_some() && fatal_signal == self.last_signal);
        self.witness.end();
        if self.until_finished(is_hurried) == Answer::OutputLost {
            return Ok(ExitCode::from(EXIT_TROUBLE));
        }
        Ok(match fatal_signal {
            Some(signal) => die_of(signal),
            None => ExitCode::from(status.exit_status().unwrap_or_default() as u8),
        })
    }

    fn until_exit(&mut self) -> io::Result<WaitStatus> {
        let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        loop {
            let change = process::waitpid(Some(self.command), options)?.map(|(_, status)| status);
            if let Some(status) = change {
                self.is_stopped = status.stopped();
            }
            let signals = self.signals.take();
            self.note(&signals);
            if let Some(status) = change.filter(|status| status.exited() || status.signaled()) {
                return Ok(status);
            }
            let is_idle = signals.is_empty() && change.is_none();
            self.pass_on(signals);
            if let Some(signal) = change.and_then(WaitStatus::stopping_signal) {
                self.stop_too(signal);
            }
            self.follow_terminal();
            if is_idle {
                let needs_polling = self.terminal.is_some() || self.controlling.is_some();
                link::wait(
                    &mut [PollFd::new(&self.signals.0, PollFlags::IN)],
                    needs_polling.then_some(POLL),
                );
            }
        }
    }

    fn note(&mut self, signals: &[c_int]) {
        for &signal in signals {
            self.is_interrupted |= self.is_interrupt(signal);
            if ![SIGCHLD, SIGWINCH].contains(&signal) {
                self.last_signal = Some(signal);
            }
        }
    }

    fn is_interrupt(&self, signal: c_int) -> bool {
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM].contains(&signal)
            && !self.ignored_signals.contains(&signal)
    }

    fn pass_on(&mut self, mut signals: Vec<c_int>) {
        let needs_witness = |signal: &c_int| ![SIGCHLD, SIGCONT, SIGWINCH].contains(signal);
        let mut to_group = None;
        if signals.iter().any(needs_witness) {
            to_group = self.witness.group_signal();
        }
        if to_group.is_some() {
            let meanwhile = self.signals.take();
            self.note(&meanwhile);
            signals.extend(meanwhile);
        }
        let shares_group = process::getpgid(Some(self.command)) == Ok(process::getpgrp());
        if let Some(signal) = to_group.filter(|_| !shares_group) {
            self.signal_group(signal);
        }
        for signal in signals {
            match signal {
                _ if to_group == Some(signal) => {}
                SIGCHLD => {}
                SIGCONT if shares_group && !self.is_stopped => {}
                SIGCONT if !shares_group => self.signal_group(signal),
                // With a terminal it is a resize, which has reached the whole group.
                SIGWINCH if self.controlling.is_some() => {}
                _ => self.signal(signal),
            }
        }
    }

    fn signal(&self, signal: c_int) {
        if let Some(signal) = Signal::from_named_raw(signal) {
            // Fails only if the command has just ended, or has become another user's.
            let _ = process::kill_process(self.command, signal);
        }
    }

    /// For a command that has made a group of its own.
    fn signal_group(&self, number: c_int) {
        let Some(signal) = Signal::from_named_raw(number) else { return };
        if process::kill_process_group(self.command, signal).is_err() {
            self.signal(number);
        }
    }

    /// Lets the shell see that the job has stopped, and returns when it is continued.
    fn stop_too(&mut self, signal: c_int) {
        // Someone who stops the command by its id will continue it that way, and not dshlens.
        let is_in_foreground = self
            .foreground_group()
            .is_some_and(|group| group == process::getpgrp() || group == self.command);
        let is_job_control = is_in_foreground && [SIGTSTP, SIGSTOP].contains(&signal);
        if !is_job_control && self.last_signal != Some(SIGTSTP) {
            return;
        }
        self.relay.send(&Message::Stopped);
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if link::is_readable(&self.relay.answers, POLL) {
                self.relay.answer();
                break;
            }
        }
        // The request to stop has been served, and must not be passed on afterwards.
        self.witness.group_signal();
        let mut signals = self.signals.take();
        signals.retain(|&signal| signal != SIGTSTP);
        if !signals.contains(&SIGCONT) {
            sys::raise_uncaught(signal);
        }
        self.last_signal = None;
        self.note(&signals);
        signals.into_iter().filter(|&it| it != SIGCHLD).for_each(|signal| self.signal(signal));
    }

    fn follow_terminal(&mut self) {
        // The stand-in hangs up only when nobody holds it.
        self.terminal.take_if(|terminal| !terminal.real.is_terminal());
        // Run by the shell itself, a command such as `timeout` already leads the foreground group,
        // so making a group of its own does not cost it the terminal.
        let own_group = process::getpgrp();
        if self.foreground_group() == Some(own_group)
            && process::getpgid(Some(self.command)) == Ok(self.command)
            && self.is_whole_job
            && self.give_terminal(self.command)
        {
            self.signal_group(SIGCONT);
        }
        // The command may have asked for the size before it was copied, so it is told again.
        if let Some(terminal) = &self.terminal
            && terminal.copy_size()
            && !terminal.has_own_session
            && let Ok(group) = process::getpgid(Some(self.command))
        {
            // Curses loses a resize that comes while it is handling another.
            std::thread::sleep(POLL);
            let _ = process::kill_process_group(group, Signal::WINCH);
        }
    }

    fn foreground_group(&self) -> Option<Pid> {
        tcgetpgrp(self.controlling.as_ref()?).ok()
    }

    fn give_terminal(&self, group: Pid) -> bool {
        sys::block(SIGTTOU);
        let is_given = self.controlling.as_ref().is_some_and(|tty| tcsetpgrp(tty, group).is_ok());
        sys::unblock(SIGTTOU);
        is_given
    }

    /// Waits for the output and the summary, so that they come before whatever the caller writes
    /// next. The bare command would still be writing, so a signal has its usual effect.
    fn until_finished(&mut self, is_hurried: bool) -> Answer {
        let deadline = is_hurried.then(|| Instant::now() + PATIENCE);
        loop {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let mut fds = [
                PollFd::new(&self.relay.answers, PollFlags::IN),
                PollFd::new(&self.signals.0, PollFlags::IN),
            ];
            link::wait(&mut fds, left);
            if !fds[0].revents().is_empty() {
                match self.relay.answer() {
                    Answer::CaughtUp => continue,
                    answer => return answer,
                }
            }
            if left == Some(Duration::ZERO) {
                return Answer::Finished;
            }
            for signal in self.signals.take() {
                if !is_hurried && !self.ignored_signals.contains(&signal) {
                    sys::forbid_core_dump();
                    sys::raise_uncaught(signal);
                }
            }
        }
    }
}

fn is_pipe(stream: impl AsFd) -> bool {
    rustix::fs::fstat(stream).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode).is_fifo())
}

/// A shell stops a loop only if its command died of the interrupt, and other callers tell a signal
/// from a status too.
fn die_of(signal: c_int) -> ExitCode {
    sys::forbid_core_dump();
    sys::unblock(signal);
    sys::raise_uncaught(signal);
    // A container's first process cannot die of its own signal.
    ExitCode::from(128 + signal as u8)
}
