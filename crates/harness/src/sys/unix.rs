//! What this crate needs of Linux and macOS.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, Signal};

/// The plugin turns this into an orderly exit, and it ends a DSH without the plugin outright.
/// Not SIGTERM: on top of a closed pipe, DSH takes that as an order to skip its clean-up.
const STOP: Signal = Signal::HUP;

/// A session of its own keeps ctrl-c, and any program that opens /dev/tty, off the screen.
#[allow(unsafe_code)]
pub(crate) fn detach(command: &mut Command) {
    // SAFETY: the closure makes only system calls, which are safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(STOP))?;
            Ok(())
        });
    }
}

pub(crate) fn ask_to_stop(child: &mut Child) {
    let _ = rustix::process::kill_process(Pid::from_child(child), STOP);
}

pub(crate) fn kill_group(child: &mut Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// `None` on a file system that keeps no count.
pub(crate) fn free_mb(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize) / 1_000_000)
}

/// A rename sets the time at which a file's status last changed.
pub(crate) fn renamed_at(path: &Path) -> Option<SystemTime> {
    let status = fs::metadata(path).ok()?;
    let since_epoch =
        Duration::new(status.ctime().try_into().ok()?, status.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + since_epoch)
}
