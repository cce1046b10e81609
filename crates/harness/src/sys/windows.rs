//! What this crate needs of Windows, where it reads DSH's logs and asks programs for their version.

use std::path::Path;
use std::process::{Child, Command};
use std::time::SystemTime;

pub(crate) fn detach(_: &mut Command) {}

/// Windows has no signal to ask with.
pub(crate) fn ask_to_stop(_: &mut Child) {}

pub(crate) fn kill_group(child: &mut Child) {
    let _ = child.kill();
}

pub(crate) fn free_mb(_: &Path) -> Option<u64> {
    None
}

pub(crate) fn renamed_at(_: &Path) -> Option<SystemTime> {
    None
}
