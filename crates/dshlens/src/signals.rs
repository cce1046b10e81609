//! Which signals a command that stands in for another program should catch.

use std::ffi::c_int;

use signal_hook::consts::SIGHUP;

/// `signals` and the hang-up, unless `nohup` has that ignored: a handler would undo it, for the
/// other program too.
pub(crate) fn with_hangup(signals: &[c_int]) -> Vec<c_int> {
    signals.iter().copied().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)).collect()
}

#[allow(unsafe_code)]
pub(crate) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
