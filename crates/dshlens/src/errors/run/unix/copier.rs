//! Copies one of the command's streams to where it was meant to go, for as long as anything can
//! still write to it.

use std::borrow::Cow;
use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::process::Pid;

use super::link;
use super::relay::Event;
use super::streams::Output;
use super::terminal::POLL;

pub(super) const CHUNK_BYTES: usize = 64 * 1024;
/// How long, in all, the summary waits for what the command left running, such as a `tee`.
const LINGER: Duration = Duration::from_millis(300);
/// No pipe holds more, so any more is from a process that the command left running.
const MAX_BACKLOG_BYTES: usize = 1024 * 1024;

/// What the relay asks of a copier, which answers with `Event::CaughtUp`.
#[derive(Clone, Copy)]
pub(super) enum Request {
    Pause,
    Finish,
}

/// Where the command's output has left stderr's cursor. Whoever holds the lock may write there.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) is_mid_line: bool,
    pub(super) is_full_screen: bool,
}

pub(super) struct Copier {
    pub(super) index: usize,
    pub(super) command: Pid,
    pub(super) output: Output,
    pub(super) requests: PipeReader,
    pub(super) events: SyncSender<Event>,
    pub(super) cursor: Arc<Mutex<Cursor>>,
}

impl Copier {
    pub(super) fn run(mut self) {
        let failure = self.copy_all().err().filter(|error| {
            // The reader has left or the terminal has hung up, and the command will notice that.
            error.kind() != io::ErrorKind::BrokenPipe && self.output.terminal.is_none()
        });
        if let Some(terminal) = &self.output.terminal {
            terminal.restore_modes();
        }
        // Closing the stream tells the command what a failed write of its own would have.
        drop(self.output);
        let _ = self.events.send(Event::Closed { index: self.index, failure });
    }

    fn copy_all(&mut self) -> io::Result<()> {
        let mut buffer = vec![0; CHUNK_BYTES];
        let mut is_finished = false;
        loop {
            let terminal = self.output.terminal.clone().filter(|_| !is_finished);
            let mut fds = vec![
                PollFd::new(&self.output.from, PollFlags::IN),
                PollFd::new(&self.output.to, PollFlags::empty()),
            ];
            if !is_finished {
                fds.push(PollFd::new(&self.requests, PollFlags::IN));
            }
            link::wait(&mut fds, terminal.is_some().then_some(POLL));
            let has_output = !fds[0].revents().is_empty();
            let has_no_reader = fds[1].revents().intersects(PollFlags::ERR | PollFlags::HUP);
            let has_request = fds.get(2).is_some_and(|fd| !fd.revents().is_empty());

            if let Some(terminal) = &terminal {
                terminal.copy_modes(self.command);
                // Asking starts the clock.
                terminal.has_just_turned_raw();
            }
            if has_output && self.copy(&mut buffer)? == 0 || has_no_reader {
                return Ok(());
            }
            if has_request {
                let mut request = [Request::Finish as u8];
                is_finished = self.requests.read_exact(&mut request).is_err()
                    || request[0] != Request::Pause as u8;
                let linger = if is_finished { LINGER } else { Duration::ZERO };
                if !self.catch_up(&mut buffer, linger)? {
                    return Ok(());
                }
                if let Some(terminal) = &terminal {
                    terminal.restore_modes();
                }
                let _ = self.events.send(Event::CaughtUp { index: self.index });
            }
        }
    }

    /// Copies what has been written so far, and says whether the stream is still open.
    fn catch_up(&mut self, buffer: &mut [u8], mut linger: Duration) -> io::Result<bool> {
        let mut copied = 0;
        while copied < MAX_BACKLOG_BYTES {
            let started = Instant::now();
            if !link::is_readable(&self.output.from, linger) {
                break;
            }
            linger = linger.saturating_sub(started.elapsed());
            match self.copy(buffer)? {
                0 => return Ok(false),
                length => copied += length,
            }
        }
        Ok(true)
    }

    /// Gives the number of bytes, or 0 at the end of the stream.
    fn copy(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A pseudo-terminal reports its end as an error.
        let length =
            rustix::io::retry_on_intr(|| rustix::io::read(&self.output.from, &mut *buffer));
        let bytes = &buffer[..length.unwrap_or(0)];
        if bytes.is_empty() {
            return Ok(0);
        }
        let mut cursor = lock(&self.cursor);
        cursor.is_mid_line = !bytes.ends_with(b"\n");
        let mut shown = Cow::Borrowed(bytes);
        if let Some(terminal) = &self.output.terminal {
            cursor.is_full_screen = last_screen_switch(bytes).unwrap_or(cursor.is_full_screen);
            if !cursor.is_full_screen && terminal.has_just_turned_raw() {
                shown = with_carriage_returns(bytes).into();
            }
        }
        let written = write_all(&self.output.to, &shown);
        drop(cursor);
        // After the summary nobody listens.
        let _ = self.events.send(Event::Output { index: self.index, bytes: bytes.to_vec() });
        written.map(|()| bytes.len())
    }
}

pub(super) fn lock(cursor: &Mutex<Cursor>) -> MutexGuard<'_, Cursor> {
    cursor.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Also waits on a stream that another of its writers has made non-blocking, as Node does.
pub(super) fn write_all(to: &impl AsFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(to, bytes) {
            Ok(length) => bytes = &bytes[length..],
            Err(Errno::AGAIN) => link::wait(&mut [PollFd::new(to, PollFlags::OUT)], None),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

pub(super) fn with_carriage_returns(bytes: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte == b'\n' && result.last() != Some(&b'\r') {
            result.push(b'\r');
        }
        result.push(byte);
    }
    result
}

/// Whether the last switch is to the alternate screen or back.
fn last_screen_switch(bytes: &[u8]) -> Option<bool> {
    const SWITCH: &[u8] = b"\x1b[?1049";
    let switch = bytes.windows(SWITCH.len() + 1).rfind(|window| window.starts_with(SWITCH))?;
    Some(switch.ends_with(b"h"))
}
