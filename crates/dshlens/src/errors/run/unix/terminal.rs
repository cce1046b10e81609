//! The real terminal, and the pseudo-terminal that stands in for it as the command's output.
//!
//! Most programs set modes on stdin or `/dev/tty`, which are the real terminal. Curses programs
//! and pagers set them on their output, so changes to the stand-in are copied to the real one.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::io::FdFlags;
use rustix::process::Pid;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions, OutputModes, SpecialCodeIndex, Termios};

/// How often modes and size are compared, since no event tells of a change.
pub(super) const POLL: Duration = Duration::from_millis(100);
/// How long output may still be on its way after the command has written it.
const IN_FLIGHT: Duration = Duration::from_millis(50);

pub(super) struct Terminal {
    pub(super) real: File,
    pub(super) master: File,
    /// The stand-in is then the command's controlling terminal, and gets every key.
    pub(super) has_own_session: bool,
    /// The process group that the caller started.
    job: Pid,
    path: CString,
    /// The stand-in's modes at the start.
    initial: Termios,
    copy: Mutex<ModeCopy>,
}

#[derive(Default)]
struct ModeCopy {
    /// The stand-in's modes as last copied, and the real ones from before the first copy.
    applied: Option<(Termios, Termios)>,
    /// Since when the real terminal has not been adding carriage returns.
    raw_since: Option<Instant>,
}

impl Terminal {
    /// Also gives the command's end.
    pub(super) fn open(real: BorrowedFd, has_own_session: bool) -> io::Result<(Self, OwnedFd)> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = pty::ptsname(&master, Vec::new())?;
        let end = open_end(&path, OFlags::empty())?;

        let mut modes = termios::tcgetattr(real)?;
        let was_raw = !modes.output_modes.contains(OutputModes::OPOST);
        if !has_own_session {
            // The real terminal processes the output, and it must happen only once.
            modes.output_modes.remove(OutputModes::OPOST);
        }
        termios::tcsetattr(&end, OptionalActions::Now, &modes)?;
        let raw_since = Instant::now().checked_sub(IN_FLIGHT).filter(|_| was_raw);
        let terminal = Self {
            real: real.try_clone_to_owned()?.into(),
            master: master.into(),
            has_own_session,
            job: rustix::process::getpgrp(),
            path,
            initial: termios::tcgetattr(&end)?,
            copy: Mutex::new(ModeCopy { applied: None, raw_since }),
        };
        terminal.copy_size();
        Ok((terminal, end))
    }

    /// Another handle on the command's end, which never blocks.
    pub(super) fn open_end(&self) -> io::Result<OwnedFd> {
        open_end(&self.path, OFlags::NONBLOCK)
    }

    pub(super) fn foreground_group(&self) -> Option<Pid> {
        termios::tcgetpgrp(&self.real).ok()
    }

    /// Says whether the size had changed.
    pub(super) fn copy_size(&self) -> bool {
        let Ok(size) = termios::tcgetwinsize(&self.real) else { return false };
        termios::tcgetwinsize(&self.master).is_ok_and(|known| known != size)
            && termios::tcsetwinsize(&self.master, size).is_ok()
    }

    /// The stand-in's modes, if the command has changed them.
    pub(super) fn changed_modes(&self) -> Option<Termios> {
        termios::tcgetattr(&self.master).ok().filter(|modes| !reads_alike(modes, &self.initial))
    }

    /// Brings the real terminal into the modes that the command has asked of the stand-in.
    pub(super) fn copy_modes(&self, command: Pid) {
        if self.foreground_group().is_some_and(|group| group != self.job && group != command) {
            return;
        }
        let wanted = match self.has_own_session {
            true => Some(raw(self.initial.clone())),
            false => self.changed_modes(),
        };
        let Some(mut wanted) = wanted else { return self.restore_modes() };
        let mut copy = self.lock();
        let original = match copy.applied.take() {
            Some((applied, original)) if reads_alike(&applied, &wanted) => {
                copy.applied = Some((applied, original));
                return;
            }
            Some((_, original)) => original,
            None => match termios::tcgetattr(&self.real) {
                Ok(original) => original,
                Err(_) => return,
            },
        };
        copy.applied = Some((wanted.clone(), original));
        wanted.output_modes.set(OutputModes::OPOST, !self.has_own_session);
        // Fails only if the terminal is gone.
        let _ = termios::tcsetattr(&self.real, OptionalActions::Now, &wanted);
    }

    pub(super) fn restore_modes(&self) {
        if let Some((_, original)) = self.lock().applied.take() {
            // Fails only if the terminal is gone.
            let _ = termios::tcsetattr(&self.real, OptionalActions::Now, &original);
        }
    }

    /// Whether output that arrives now was probably written before the command made the real
    /// terminal raw, as when it prints a question and then waits for one key.
    pub(super) fn has_just_turned_raw(&self) -> bool {
        let is_raw = termios::tcgetattr(&self.real)
            .is_ok_and(|modes| !modes.output_modes.contains(OutputModes::OPOST));
        let mut copy = self.lock();
        if !is_raw || self.has_own_session {
            copy.raw_since = None;
            return false;
        }
        copy.raw_since.get_or_insert_with(Instant::now).elapsed() < IN_FLIGHT
    }

    fn lock(&self) -> MutexGuard<'_, ModeCopy> {
        self.copy.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn open_end(path: &CString, flags: OFlags) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?)
}

fn raw(mut modes: Termios) -> Termios {
    modes.make_raw();
    modes
}

fn reads_alike(one: &Termios, other: &Termios) -> bool {
    let timing = [SpecialCodeIndex::VMIN, SpecialCodeIndex::VTIME];
    one.local_modes == other.local_modes
        && one.input_modes == other.input_modes
        && timing.into_iter().all(|index| one.special_codes[index] == other.special_codes[index])
}
