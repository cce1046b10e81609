//! The system calls for which the standard library and rustix have no safe form.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, PipeWriter};
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Resource, Rlimit, setrlimit};

static STARTED_IGNORING_SIGPIPE: AtomicBool = AtomicBool::new(false);

/// Rust's runtime ignores SIGPIPE before `main`, so the caller's choice is read before that.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn note_sigpipe() {
        let is_ignored = crate::signals::is_ignored(libc::SIGPIPE);
        STARTED_IGNORING_SIGPIPE.store(is_ignored, Ordering::Relaxed);
    }
    note_sigpipe
};

/// Whether the caller had `signal` ignored. Ask before catching it.
pub(super) fn was_ignored(signal: c_int) -> bool {
    match signal {
        libc::SIGPIPE => STARTED_IGNORING_SIGPIPE.load(Ordering::Relaxed),
        _ => crate::signals::is_ignored(signal),
    }
}

#[derive(PartialEq)]
pub(super) enum Forked {
    Parent,
    Child,
}

/// The process must have a single thread.
pub(super) fn fork() -> io::Result<Forked> {
    // SAFETY: with one thread, the child inherits no lock that another thread holds.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(Forked::Child),
        _ => Ok(Forked::Parent),
    }
}

/// Writes the signal's number to `pipe` each time that it arrives.
pub(super) fn report_signal(signal: c_int, pipe: Arc<PipeWriter>) -> io::Result<()> {
    let report = move || {
        // A full pipe drops the signal, as the system does with one that is already pending.
        let _ = rustix::io::write(&*pipe, &[signal as u8]);
    };
    // SAFETY: `write` may be called in a signal handler.
    unsafe { signal_hook::low_level::register(signal, report) }.map(drop)
}

pub(super) fn ignore(signal: c_int) {
    // SAFETY: installs no handler.
    unsafe { libc::signal(signal, libc::SIG_IGN) };
}

/// Gives the signal its default action and lets it through.
pub(super) fn reset(signal: c_int) {
    // SAFETY: installs no handler.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    unblock(signal);
}

/// Stops or ends this process as `signal` does when nothing catches it.
pub(super) fn raise_uncaught(signal: c_int) {
    // SAFETY: all zeroes are a valid `sigaction` and mean the default action. The handler that is
    // put back is the one that was there.
    unsafe {
        let default: libc::sigaction = std::mem::zeroed();
        let mut handler: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, &default, &mut handler);
        libc::raise(signal);
        libc::sigaction(signal, &handler, std::ptr::null_mut());
    }
}

/// For this thread.
pub(super) fn block(signal: c_int) {
    change_mask(libc::SIG_BLOCK, signal);
}

/// For this thread.
pub(super) fn unblock(signal: c_int) {
    change_mask(libc::SIG_UNBLOCK, signal);
}

fn change_mask(how: c_int, signal: c_int) {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        libc::pthread_sigmask(how, &set, std::ptr::null_mut());
    }
}

/// The descriptor must have come from the caller, so that nothing in this process owns it.
pub(super) fn close_inherited(descriptor: RawFd) {
    // SAFETY: see above.
    unsafe { libc::close(descriptor) };
}

/// Whether the descriptor is open and would pass to a new program.
pub(super) fn is_inheritable(descriptor: RawFd) -> bool {
    // SAFETY: only reads flags, and fails on a closed descriptor.
    unsafe { libc::fcntl(descriptor, libc::F_GETFD) == 0 }
}

/// Runs `prepare` in the new process. It must not allocate or take a lock.
pub(super) fn before_exec(
    command: &mut Command,
    prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) {
    // SAFETY: the callers only make system calls.
    unsafe { command.pre_exec(prepare) };
}

/// A core of dshlens would overwrite the command's.
pub(super) fn forbid_core_dump() {
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // Crash reporters are called whatever the limit.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}
