//! Where dshlens keeps its own files, by the platform's conventions.

use std::path::PathBuf;

/// Its copy of DSH.
pub fn data() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("dshlens"))
}

/// Boards, drafts, the prompt history and preferences.
pub fn state() -> Option<PathBuf> {
    dirs::state_dir().map(|state| state.join("dshlens")).or_else(data)
}

/// What `DSHLENS_LOG` writes.
pub fn log_file() -> Option<PathBuf> {
    Some(state()?.join("debug.log"))
}

/// The user's own rules, for every project.
pub fn config_file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("dshlens").join(crate::config::FILE))
}
