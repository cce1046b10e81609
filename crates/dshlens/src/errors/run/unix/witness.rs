//! Tells a signal to the process group from one to dshlens alone.
//!
//! The command shares dshlens's group, so it already has the first kind, and must be sent only
//! the second. No system says which kind arrived. So an idle `cat` waits in the group, where only
//! the first kind reaches it. It is not a copy of dshlens, which `pkill dshlens` would hit too.

use std::ffi::c_int;
use std::io::{Read, Write};
use std::os::fd::RawFd;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::{link, sys};

/// Allows for senders that reach the members one by one, as `timeout` and systemd do.
const GRACE: Duration = Duration::from_millis(20);

/// Without a `cat`, every signal counts as sent to dshlens alone.
pub(super) struct Witness(Option<Child>);

impl Witness {
    pub(super) fn start(inherited: &[RawFd]) -> Self {
        let mut cat = Command::new("cat");
        cat.arg("-u").env_clear().current_dir("/");
        cat.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let inherited = inherited.to_vec();
        sys::before_exec(&mut cat, move || {
            inherited.iter().copied().for_each(sys::close_inherited);
            for signal in super::supervisor::CAUGHT {
                sys::reset(signal);
            }
            sys::forbid_core_dump();
            Ok(())
        });
        Self(cat.spawn().ok())
    }

    pub(super) fn end(&mut self) {
        if let Some(mut cat) = self.0.take() {
            let _ = cat.kill();
            let _ = cat.wait();
        }
    }

    /// The signal that the group has got since the last call, if any.
    pub(super) fn group_signal(&mut self) -> Option<c_int> {
        let cat = self.0.as_mut()?;
        let pid = Pid::from_child(cat);
        let (input, output) = cat.stdin.as_mut().zip(cat.stdout.as_mut())?;
        link::is_readable(output, GRACE);
        // A signal that is on its way takes effect before `cat` can echo this.
        let _ = input.write_all(b"\n");
        let status = loop {
            let mut options = WaitOptions::UNTRACED | WaitOptions::NOHANG;
            if link::is_readable(output, GRACE) {
                if output.read_exact(&mut [0]).is_ok() {
                    return None;
                }
                options.remove(WaitOptions::NOHANG);
            }
            if let Some((_, status)) =
                rustix::io::retry_on_intr(|| waitpid(Some(pid), options)).ok()?
            {
                break status;
            }
        };
        if !status.stopped() {
            // It has been waited for, so its id is no longer ours to signal.
            self.0 = None;
        }
        *self = Self::start(&[]);
        status.terminating_signal().or(status.stopping_signal())
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.end();
    }
}
