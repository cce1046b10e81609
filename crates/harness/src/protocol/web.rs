//! The sidecar of DSH's Web UI. The plugin guards each route and hands the request on.

use super::{Chunk, ShellCommand};
use crate::SessionId;

wire! {
    /// Refused unless the plugin is of the same release.
    pub struct SidecarHello {
        pub version: String,
        pub protocol: u32,
    }

    /// From now on the sidecar takes requests.
    pub struct SidecarReady {}

    /// Replies with the session whose board shows this one's commands, if there is such a session.
    pub struct FindBoard {
        pub session: SessionId,
    }

    #[derive(PartialEq)]
    pub struct RootSession {
        pub session: SessionId,
        pub directory: String,
    }

    pub struct WebRequest {
        pub method: String,
        /// What follows `/api/dshlens/`, not yet decoded.
        pub path: String,
        /// The parameter `scope` of the query.
        pub scope: Option<String>,
        pub body: String,
    }

    #[serde(tag = "kind")]
    pub enum WebResponse {
        Json { status: u16, body: String, allow: Option<String> },
        /// The plugin is to stream this session's snapshots.
        #[serde(rename_all = "camelCase")]
        Events { session: SessionId, whole_project: bool },
    }

    /// Answered once the board differs from what the client has. A client asks again only when it
    /// has taken the answer, so a slow one skips revisions and nothing queues up for it.
    pub struct NextUpdate {
        pub session: SessionId,
        pub after: Option<u64>,
        /// Whether the snapshot has more than the session's own cards.
        pub whole_project: bool,
        /// The page gets more than the snapshot.
        pub for_page: bool,
    }

    pub struct Update {
        pub revision: u64,
        /// JSON on one line.
        pub text: String,
    }

    /// The `errors_run` tool is about to run a command in a terminal.
    pub struct RunStarted {
        pub run: u64,
        pub command: ShellCommand,
    }

    pub struct RunOutput {
        pub run: u64,
        pub chunk: Chunk,
    }

    /// Answered with the tool's result.
    pub struct RunEnded {
        pub run: u64,
        pub end: RunEnd,
    }

    #[serde(tag = "kind")]
    pub enum RunEnd {
        Exited { code: i32 },
        Killed { signal: String },
        TimedOut { millis: u64 },
        /// Cancelled, or its terminal failed.
        Abandoned,
    }
}
