//! What every feature may read. Only the app changes it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use dshlens_harness::SessionId;
use dshlens_lens::Session;
use dshlens_lens::boards::{Settings, Snapshot};
use dshlens_lens::work::{Counts, Id, Item, Work};
use dshlens_term::editor::Editor;
use dshlens_term::{Size, Theme};

use crate::Options;
use crate::store::Store;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

pub(crate) struct State {
    pub(crate) options: Options,
    pub(crate) phase: Phase,
    pub(crate) session: Option<Session>,
    /// The project's cards as the boards last published them, so that one frame draws one state.
    pub(crate) board: Option<Arc<Snapshot>>,
    pub(crate) settings: Option<Arc<Settings>>,
    /// Drafts for children, which outlast the view that they were typed in.
    pub(crate) follow_ups: HashMap<SessionId, Editor>,
    /// The git branch where the agent works.
    pub(crate) branch: Option<String>,
    pub(crate) store: Store,
    pub(crate) theme: Theme,
    pub(crate) shows_thinking: bool,
    pub(crate) size: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Booting,
    /// Opening a session, or waiting for the user to pick one.
    Opening,
    /// Checking the sandbox and the key, before the first prompt is let through.
    Checking,
    Ready,
    Stopped,
}

impl State {
    /// How often an animated frame changes.
    pub(crate) const TICK: Duration = Duration::from_millis(120);

    pub(crate) fn new(options: Options, size: Size) -> Self {
        Self {
            phase: Phase::Booting,
            session: None,
            board: None,
            settings: None,
            branch: None,
            follow_ups: HashMap::new(),
            store: Store::new(options.state_folder.clone()),
            theme: Theme::default(),
            shows_thinking: false,
            size,
            options,
        }
    }

    pub(crate) fn session_id(&self) -> Option<SessionId> {
        self.session.as_ref().map(|session| session.id.clone())
    }

    /// The session's directory, which a resumed one brings with it.
    pub(crate) fn cwd(&self) -> PathBuf {
        match &self.session {
            Some(session) => session.cwd.clone().into(),
            None => self.options.launch.cwd.clone(),
        }
    }

    /// Where the agent works now, which one of its tools can change.
    pub(crate) fn working_directory(&self) -> PathBuf {
        let moved = self.session.as_ref().and_then(|it| it.projections.working_directory.as_ref());
        moved.map_or_else(|| self.cwd(), PathBuf::from)
    }

    pub(crate) fn permission_preset(&self) -> Option<&str> {
        Some(&self.session.as_ref()?.projections.permissions.as_ref()?.current_value)
    }

    pub(crate) fn turn_is_running(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.running)
    }

    pub(crate) fn work(&self) -> Option<&Work> {
        self.session.as_ref().map(|session| &session.work)
    }

    pub(crate) fn work_item(&self, id: &Id) -> Option<&Item> {
        self.work()?.get(id)
    }

    pub(crate) fn work_counts(&self) -> Counts {
        self.work().map(Work::counts).unwrap_or_default()
    }

    /// Milliseconds since the epoch, the clock of DSH's events.
    pub(crate) fn wall_clock(&self) -> u64 {
        UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
    }

    pub(crate) fn spinner(&self) -> &'static str {
        let ticks = u128::from(self.wall_clock()) / Self::TICK.as_millis();
        SPINNER[ticks as usize % SPINNER.len()]
    }
}
