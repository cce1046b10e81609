//! `errors run`: a command's output, input, signals and exit status pass through unchanged, while
//! cards are noted on stderr.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dshlens_errors::{Capture, Exit};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Signal;
use signal_hook::consts::signal::*;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::child::{Child, Output};
use super::observe::{Observer, Options};
use crate::output::tell;
use crate::signals::with_hangup;

/// How long, in all, to wait for output after the command has ended. A daemon that it started
/// may hold the pipe open for ever.
const LINGER: Duration = Duration::from_millis(300);
const CHUNK_BYTES: usize = 64 * 1024;
/// More than any pipe holds, so what is left after this many reads is not the command's.
const MAX_LAST_READS: usize = 1024;
/// Linux's `si_code` for a signal that the terminal sent.
const SENT_BY_KERNEL: i32 = 0x80;

const EXAMPLES: &str = "\
Examples:
  dshlens errors run -- pytest -x
  dshlens errors run -- tail -f app.log";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

type Signals = SignalDelivery<UnixStream, WithRawSiginfo>;

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("no command given")?;
    let (read, write) = UnixStream::pair()?;
    let watched = with_hangup(&[SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH]);
    let mut signals = Signals::with_pipe(read, write, WithRawSiginfo, watched)?;
    let (mut child, outputs) = match Child::start(program, arguments) {
        Ok(started) => started,
        Err(error) => {
            tell(&format!("dshlens: cannot run {program:?}: {error}"));
            // What a shell answers.
            return Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound {
                127
            } else {
                126
            }));
        }
    };
    if child.has_terminal() {
        signals.handle().add_signal(SIGTSTP)?;
    }
    let capture = if child.has_terminal() { Capture::Terminal } else { Capture::Stream };
    let mut watch = Watch {
        observer: Observer::start(&args.command, capture, &args.options),
        streams: outputs
            .into_iter()
            .map(|output| Stream { output, unfinished: Vec::new() })
            .collect(),
        notes: Notes { raw: child.has_terminal(), at_margin: true, full_screen: false },
        interrupted: false,
        write_failure: None,
    };
    let status = watch.until_exit(&mut child, &mut signals)?;
    watch.drain(&signals)?;
    drop(child);
    if let Some(error) = watch.write_failure.take().filter(|_| !watch.interrupted) {
        return Err(error).context("cannot pass on the command's output");
    }
    watch.conclude(status);
    Ok(end_like(status))
}

struct Stream {
    output: Output,
    /// Held back from the scanner so that two streams do not mix within a line.
    unfinished: Vec<u8>,
}

struct Watch {
    observer: Observer,
    streams: Vec<Stream>,
    notes: Notes,
    interrupted: bool,
    /// Why output was lost, unless its reader merely left.
    write_failure: Option<io::Error>,
}

impl Watch {
    fn until_exit(&mut self, child: &mut Child, signals: &mut Signals) -> Result<ExitStatus> {
        loop {
            for info in signals.pending().filter(|info| info.si_signo != SIGCHLD) {
                self.interrupted |= matches!(info.si_signo, SIGHUP | SIGINT | SIGTERM);
                if let Some(signal) = Signal::from_named_raw(info.si_signo) {
                    child.forward(signal, info.si_code == SENT_BY_KERNEL);
                }
            }
            if let Some(status) = child.process.try_wait()? {
                return Ok(status);
            }
            self.pump(signals, self.observer.deadline())?;
            self.observer.tick();
            self.notes.show(&mut self.observer);
        }
    }

    fn drain(&mut self, signals: &Signals) -> Result<()> {
        let mut patience = LINGER;
        for _ in 0..MAX_LAST_READS {
            if self.streams.is_empty() || patience.is_zero() {
                break;
            }
            patience = patience.saturating_sub(self.pump(signals, Some(patience))?);
        }
        Ok(())
    }

    /// Waits for output or a signal, passes the output on, and says how long it waited.
    fn pump(&mut self, signals: &Signals, timeout: Option<Duration>) -> Result<Duration> {
        let mut fds: Vec<PollFd> =
            self.streams.iter().map(|it| PollFd::new(&it.output.from, PollFlags::IN)).collect();
        fds.push(PollFd::new(signals.get_read(), PollFlags::IN));
        let started = Instant::now();
        match poll(&mut fds, timeout.map(Timespec::try_from).transpose()?.as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error).context("cannot wait for the command's output"),
        }
        let waited = started.elapsed();
        let ready: Vec<bool> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();
        for index in (0..self.streams.len()).rev().filter(|&index| ready[index]) {
            if !self.copy(index) {
                let Stream { unfinished, .. } = self.streams.remove(index);
                self.observer.feed(&unfinished);
            }
        }
        Ok(waited)
    }

    /// Passes on what one stream has, and says whether it is still open.
    fn copy(&mut self, index: usize) -> bool {
        let is_alone = self.streams.len() == 1;
        let Stream { output, unfinished } = &mut self.streams[index];
        let mut buffer = [0; CHUNK_BYTES];
        let bytes = match output.from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return true,
            // A terminal reports its end as an error.
            Ok(0) | Err(_) => return false,
            Ok(length) => &buffer[..length],
        };
        // Closing our end tells the command what a failed write of its own would have.
        let failure = output.to.write_all(bytes).err();
        let delivered = failure.is_none();
        if let Some(error) = failure.filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.write_failure = Some(error);
        }
        self.notes.follow(bytes);
        unfinished.extend_from_slice(bytes);
        let whole = match unfinished.iter().rposition(|&byte| byte == b'\n') {
            _ if is_alone || unfinished.len() > CHUNK_BYTES => unfinished.len(),
            last => last.map_or(0, |end| end + 1),
        };
        let lines: Vec<u8> = unfinished.drain(..whole).collect();
        self.observer.feed(&lines);
        delivered
    }

    fn conclude(mut self, status: ExitStatus) {
        for stream in std::mem::take(&mut self.streams) {
            self.observer.feed(&stream.unfinished);
        }
        let exit = match (status.code(), status.signal()) {
            _ if self.interrupted => Exit::Interrupted,
            (Some(code), _) => Exit::Code(code),
            (None, signal) => signal.map_or(Exit::Unknown, Exit::Signal),
        };
        let summary = self.observer.finish(exit);
        if !summary.is_empty() {
            let gap = if self.notes.at_margin { "\n" } else { "\n\n" };
            say(&format!("{gap}{summary}"));
        }
    }
}

/// Slips notes in between the command's lines, never into one or into a full-screen display.
struct Notes {
    raw: bool,
    at_margin: bool,
    full_screen: bool,
}

impl Notes {
    fn follow(&mut self, bytes: &[u8]) {
        const SWITCH_SCREEN: &[u8] = b"\x1b[?1049";
        self.at_margin = bytes.ends_with(b"\n");
        let mut switches = bytes.windows(SWITCH_SCREEN.len() + 1);
        if self.raw
            && let Some(switch) = switches.rfind(|it| it.starts_with(SWITCH_SCREEN))
        {
            self.full_screen = switch.ends_with(b"h");
        }
    }

    fn show(&self, observer: &mut Observer) {
        if !self.at_margin || self.full_screen {
            return;
        }
        let notes = observer.take_notes();
        if !notes.is_empty() {
            let is_raw = self.raw && io::IsTerminal::is_terminal(&io::stderr());
            say(&if is_raw { notes.replace('\n', "\r\n") } else { notes });
        }
    }
}

/// A closed stderr must not change how the command ends.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// A shell stops a loop only if its command died of the interrupt, so dshlens dies of it too.
/// Signals that would dump core become the status that a shell reports for them.
fn end_like(status: ExitStatus) -> ExitCode {
    if let Some(signal @ (SIGHUP | SIGINT | SIGTERM)) = status.signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX))
}
