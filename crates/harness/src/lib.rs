//! Everything that knows DeepSeek Harness's formats: events, the plugin's protocol, launching.

mod apps;
pub mod card;
pub mod event;
mod ids;
pub mod install;
pub mod launch;
pub mod link;
pub mod log;
mod manifest;
pub mod mcp;
mod old_settings;
mod pending;
pub mod pin;
pub mod profile;
pub mod projection;
pub mod protocol;
pub mod question_cards;
pub mod shell;
mod start_up;
#[cfg_attr(windows, path = "sys/windows.rs")]
#[cfg_attr(unix, path = "sys/unix.rs")]
mod sys;
#[cfg(any(test, feature = "typescript"))]
pub mod typescript;
pub mod web;
pub mod wording;
pub mod work;

pub use ids::{CallId, JobId, SessionId};
pub use pending::{Continuation, Pending};
