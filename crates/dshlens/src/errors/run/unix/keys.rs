//! Passes keys to a command that reads them from its output, as `less` does.
//!
//! A key cannot be put back once it is read. So keys stay in the real terminal, for the command's
//! stdin or for the shell after it, until there is a sign of a reader on the stand-in.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::sys;
use super::terminal::Terminal;

const RETRY: Duration = Duration::from_millis(20);
/// A key that has waited this long is not wanted on stdin.
const UNCLAIMED: Duration = Duration::from_millis(500);

pub(super) fn pass_in_background(terminal: Arc<Terminal>) {
    // It ends with the process, or earlier if the terminal is gone.
    let _ = std::thread::Builder::new().spawn(move || pass(&terminal));
}

fn pass(terminal: &Terminal) -> io::Result<()> {
    // Reading from the background then fails, and does not stop the job.
    sys::block(libc::SIGTTIN);
    let mut waiting_since = None;
    let mut has_passed_keys = false;
    loop {
        if !has_input(terminal, Some(&Timespec::default()))? {
            waiting_since = None;
            has_input(terminal, None)?;
            continue;
        }
        let is_unclaimed = waiting_since.get_or_insert_with(Instant::now).elapsed() > UNCLAIMED;
        let is_prepared = terminal.changed_modes().is_some();
        has_passed_keys &= is_prepared;
        let is_wanted = terminal.has_own_session
            || has_blocked_reader(terminal)
            || (is_prepared && (has_passed_keys || is_unclaimed) && has_read_all(terminal));
        if !is_wanted || terminal.foreground_group() != Some(rustix::process::getpgrp()) {
            sleep(RETRY);
            continue;
        }
        let mut keys = [0; 4096];
        match (&terminal.real).read(&mut keys) {
            Ok(length) => (&terminal.master).write_all(&keys[..length])?,
            Err(_) => sleep(RETRY),
        }
        has_passed_keys = true;
    }
}

fn has_input(terminal: &Terminal, timeout: Option<&Timespec>) -> io::Result<bool> {
    let mut fds = [PollFd::new(&terminal.real, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut fds, timeout))?;
    match fds[0].revents() {
        events if events.is_empty() => Ok(false),
        PollFlags::IN => Ok(true),
        _ => Err(io::ErrorKind::BrokenPipe.into()),
    }
}

/// Linux lets one process read a terminal at a time, and refuses even an empty read meanwhile.
fn has_blocked_reader(terminal: &Terminal) -> bool {
    let is_refused = |end| rustix::io::read(end, &mut [0u8; 0]) == Err(Errno::AGAIN);
    cfg!(target_os = "linux") && terminal.open_end().is_ok_and(is_refused)
}

fn has_read_all(terminal: &Terminal) -> bool {
    terminal.open_end().is_ok_and(|end| rustix::io::ioctl_fionread(end) == Ok(0))
}
