//! The terminal: lens's state drawn with term, and the keys and commands that act on it.
//!
//! `app` owns the state and carries out actions. Every other module is a feature or a part for
//! features: it reads the state in a `Context` and returns actions through it.

mod app;
mod asks;
mod cards;
mod changes;
mod commands;
mod composer;
mod context;
mod drafts;
mod errors;
mod format;
mod new_file;
mod printer;
mod progress;
mod reasoning;
mod session_browser;
mod setup;
mod status;
mod store;
#[cfg(test)]
mod testing;
mod trouble;
mod views;
mod work;

use std::path::PathBuf;
use std::time::Duration;

pub use app::run;
use dshlens_harness::SessionId;
use dshlens_harness::launch::Launch;
use dshlens_lens::start_flags::StartFlags;

#[derive(Clone)]
pub struct Options {
    pub launch: Launch,
    pub handshake_deadline: Duration,
    pub start: Start,
    pub prompt: Option<String>,
    pub flags: StartFlags,
    /// Where drafts and the prompt history are kept.
    pub state_folder: Option<PathBuf>,
    /// The model is scripted, and its commands are fixed.
    pub demo: bool,
    /// Answer set-up questions with yes.
    pub yes: bool,
}

#[derive(Clone)]
pub enum Start {
    New,
    Resume(SessionId),
    /// Let the user pick a session to resume.
    Browse,
}

/// How a run ended. By then the terminal is restored and DSH has stopped.
pub struct Report {
    pub ending: Ending,
    /// The session, if it has anything to resume.
    pub session: Option<SessionId>,
    pub draft: Draft,
}

pub enum Ending {
    Quit,
    /// The user asked for the demo instead.
    Demo,
    Signal(u8),
    /// The cause and the next step.
    Failed(String),
}

pub enum Draft {
    Empty,
    /// It comes back at the next start in this directory.
    Saved,
    Unsaved(String, std::io::Error),
}
