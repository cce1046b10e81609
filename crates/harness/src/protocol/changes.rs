//! The files that a turn changed, as Harness's `workspaceChanges` service records them.

use crate::SessionId;

wire! {
    /// Replaces an earlier one for the same turn.
    pub struct TurnChanges {
        pub session: SessionId,
        pub turn: u64,
        /// The event that names this record.
        pub seq: u64,
        /// The first 500.
        pub files: Vec<ChangedFile>,
        pub total: usize,
        pub added: u64,
        pub deleted: u64,
    }

    pub struct ChangedFile {
        /// Absolute.
        pub path: String,
        pub display: String,
        pub added: u64,
        pub deleted: u64,
        /// SHA-1 of the text that the turn left. None if it left no text.
        pub digest: Option<String>,
    }

    /// Replies with one for each of the record's files.
    pub struct ReadChanges {
        pub session: SessionId,
        pub seq: u64,
    }

    pub struct FileChange {
        /// False for a binary file and for one over 2 MiB.
        pub is_text: bool,
        pub existed: bool,
        pub exists: bool,
        pub hunks: Vec<Hunk>,
    }

    pub struct Hunk {
        pub old_start: usize,
        pub new_start: usize,
        /// Each starts with a space, `+` or `-`.
        pub lines: Vec<String>,
    }

    /// Replies with nothing if there is no such file, and fails unless it is UTF-8 text.
    pub struct ReadText {
        pub path: String,
    }

    /// Under the session's permissions, and only if the file is as `old` says. No text is no file.
    pub struct ReplaceFile {
        pub session: SessionId,
        pub path: String,
        pub old: Option<String>,
        pub new: Option<String>,
    }

    /// Adds a notice to the agent's conversation.
    pub struct TellAgent {
        pub session: SessionId,
        pub summary: String,
        pub text: String,
    }
}
