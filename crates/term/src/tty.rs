//! The terminal device: its modes, its size, its signals, and waiting for any of them.
//!
//! This is the crate's only Unix-specific module. Dropping a [`Tty`] restores every mode.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::termios::{self, OptionalActions, Termios};
use signal_hook::SigId;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};

use crate::Size;

/// Bracketed paste, then both ways of telling shift-enter from enter: kitty's and xterm's.
/// The window's title is saved first, and restored last.
const ENTER_MODES: &str = "\x1b[22;2t\x1b[?2004h\x1b[>5u\x1b[>4;1m";
const LEAVE_MODES: &str = "\x1b[>4m\x1b[<u\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[0m\x1b[23;2t";
const ENDING_SIGNALS: [i32; 4] = [SIGTERM, SIGHUP, SIGINT, SIGQUIT];

pub struct Tty {
    input: File,
    output: File,
    /// The settings to restore, while raw mode is on.
    cooked: Option<Termios>,
    wakeups: UnixStream,
    waker: Waker,
    ending_signal: Arc<AtomicUsize>,
    handlers: Vec<SigId>,
}

/// Ends a [`Tty::wait`] from another thread.
#[derive(Clone)]
pub struct Waker(Arc<(UnixStream, AtomicBool)>);

impl Waker {
    pub fn wake(&self) {
        let (socket, already_woken) = &*self.0;
        if !already_woken.swap(true, Ordering::SeqCst) {
            let _ = (&*socket).write(&[0]);
        }
    }
}

/// Why this process has no terminal to draw on, if it has none.
pub fn unusable() -> Option<&'static str> {
    if !io::stdin().is_terminal() {
        Some("standard input is not a terminal")
    } else if !io::stdout().is_terminal() {
        Some("standard output is not a terminal")
    } else if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        Some("TERM is `dumb`, a terminal that cannot move its cursor")
    } else {
        None
    }
}

impl Tty {
    /// Takes over standard input and output.
    pub fn open() -> io::Result<Self> {
        let (wakeups, sender) = UnixStream::pair()?;
        wakeups.set_nonblocking(true)?;
        sender.set_nonblocking(true)?;
        let ending_signal = Arc::<AtomicUsize>::default();
        let mut handlers = Vec::new();
        for signal in ENDING_SIGNALS {
            let flag = Arc::clone(&ending_signal);
            handlers.push(signal_hook::flag::register_usize(signal, flag, signal as usize)?);
        }
        for signal in ENDING_SIGNALS.into_iter().chain([SIGWINCH]) {
            handlers.push(signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?);
        }
        let mut tty = Self {
            input: io::stdin().as_fd().try_clone_to_owned()?.into(),
            output: io::stdout().as_fd().try_clone_to_owned()?.into(),
            cooked: None,
            wakeups,
            waker: Waker(Arc::new((sender, AtomicBool::new(false)))),
            ending_signal,
            handlers,
        };
        tty.enter()?;
        Ok(tty)
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    pub fn size(&self) -> Size {
        match termios::tcgetwinsize(&self.output) {
            Ok(size) if size.ws_col > 0 && size.ws_row > 0 => {
                Size { columns: size.ws_col.into(), rows: size.ws_row.into() }
            }
            _ => Size { columns: 80, rows: 24 },
        }
    }

    /// The signal that has asked this process to end, if one has.
    pub fn ending_signal(&self) -> Option<u8> {
        u8::try_from(self.ending_signal.load(Ordering::SeqCst)).ok().filter(|signal| *signal > 0)
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.output.write_all(text.as_bytes())
    }

    pub fn ring_bell(&mut self) -> io::Result<()> {
        self.write("\x07")
    }

    pub fn set_title(&mut self, title: &str) -> io::Result<()> {
        self.write(&format!("\x1b]2;{}\x1b\\", crate::text::visible(title)))
    }

    /// Scrolls all that is above the cursor into the history. Erasing it would lose it there.
    pub fn clear(&mut self) -> io::Result<()> {
        self.write(&format!("{}\x1b[H", "\n".repeat(self.size().rows.saturating_sub(1))))
    }

    /// Asks the terminal to set the clipboard, which works over ssh too. It gives no answer.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        self.write(&format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)))
    }

    /// Waits for input, a signal, a wake-up or the timeout, and returns how many bytes were typed.
    pub fn wait(&mut self, timeout: Option<Duration>, typed: &mut [u8]) -> io::Result<usize> {
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let mut ready =
            [PollFd::new(&self.input, PollFlags::IN), PollFd::new(&self.wakeups, PollFlags::IN)];
        match rustix::event::poll(&mut ready, timeout.as_ref()) {
            Err(rustix::io::Errno::INTR) => return Ok(0),
            result => result?,
        };
        let [has_input, was_woken] = ready.map(|source| !source.revents().is_empty());
        if was_woken {
            let _ = self.wakeups.read(&mut [0; 256]);
            self.waker.0.1.store(false, Ordering::SeqCst);
        }
        if !has_input {
            return Ok(0);
        }
        match self.input.read(typed) {
            Ok(0) => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the terminal was closed")),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(0),
            result => result,
        }
    }

    /// Restores the terminal's modes, runs `guest`, and enters raw mode again.
    pub fn lend<T>(&mut self, guest: impl FnOnce() -> T) -> io::Result<T> {
        self.leave();
        let result = guest();
        // Keys pressed for the guest signal this process too.
        for signal in [SIGINT, SIGQUIT] {
            let order = Ordering::SeqCst;
            let _ = self.ending_signal.compare_exchange(signal as usize, 0, order, order);
        }
        self.enter().map(|()| result)
    }

    /// Stops as ctrl-z would, and returns when the shell continues the job.
    pub fn suspend(&mut self) -> io::Result<()> {
        let stop = || rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        Ok(self.lend(stop)??)
    }

    fn enter(&mut self) -> io::Result<()> {
        let cooked = termios::tcgetattr(&self.input)?;
        let mut raw = cooked.clone();
        raw.make_raw();
        // Not `Flush`, which would drop what was typed ahead.
        termios::tcsetattr(&self.input, OptionalActions::Now, &raw)?;
        self.cooked = Some(cooked);
        self.write(ENTER_MODES)
    }

    fn leave(&mut self) {
        if let Some(cooked) = self.cooked.take() {
            // After a hang-up there is nothing left to restore.
            let _ = self.write(LEAVE_MODES);
            let _ = termios::tcsetattr(&self.input, OptionalActions::Now, &cooked);
        }
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        self.leave();
        for handler in self.handlers.drain(..) {
            signal_hook::low_level::unregister(handler);
        }
    }
}
