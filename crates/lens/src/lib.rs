//! Folds Harness's events into what dshlens shows. It knows no terminal, and the folds do no IO,
//! so one fold serves live and replay.

pub mod boards;
pub mod export;
pub mod instructions;
pub mod own_command;
mod session;
mod tail;
pub mod terminal_runs;
pub mod transcript;
pub mod web;
pub mod work;

pub use session::{Queued, Session};
pub use tail::Tail;
