//! Finding earlier sessions, and reading back in one.

use crate::SessionId;

wire! {
    /// Top-level sessions, known by their headers alone.
    pub struct ListSessions {}

    pub struct SessionSummary {
        pub id: SessionId,
        pub cwd: String,
        pub created_at: u64,
        /// The session that this one is a fork or a copy of.
        pub parent: Option<SessionId>,
    }

    /// Replies with a title each, or none for a session that never got a prompt. A title costs DSH
    /// a read of the whole log.
    pub struct ReadTitles {
        pub sessions: Vec<SessionId>,
    }

    pub struct SearchSessions {
        pub query: String,
        /// Only those started in this directory.
        pub cwd: Option<String>,
    }

    pub struct SearchHit {
        pub session: SessionId,
        pub snippet: String,
    }

    /// Replies with the title as Harness stored it.
    pub struct RenameSession {
        pub session: SessionId,
        pub title: String,
    }

    pub struct ListTurns {
        pub session: SessionId,
    }

    pub struct TurnSummary {
        pub turn: u64,
        /// Its events are `from..to`.
        pub from: u64,
        pub to: u64,
        /// The start of the user's prompt. A finished job or child starts a turn without one.
        pub prompt: Option<String>,
        pub calls: usize,
    }

    /// The events `from..to` of an open session, as far as it goes.
    pub struct ReadEvents {
        pub session: SessionId,
        pub from: u64,
        pub to: u64,
    }
}
