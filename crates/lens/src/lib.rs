//! Folds Harness's events into what dshlens shows. It knows no terminal, and the folds do no IO,
//! so one fold serves live and replay.

pub mod boards;
pub mod export;
pub mod git;
pub mod instructions;
pub mod own_command;
mod session;
pub mod start_flags;
mod tail;
pub mod terminal_runs;
pub mod transcript;
pub mod undo;
pub mod web;
pub mod work;

pub use session::{Queued, Session};
pub use tail::Tail;
