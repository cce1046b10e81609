//! What the error boards need of DSH: shell commands, storage, settings and the model.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Route;
use crate::shell::{JobEnd, ShellResult};
use crate::{JobId, SessionId};

wire! {
    /// Asks for the present state as notifications: the environment, the settings, then each
    /// running command.
    pub struct AttachBoards {}

    /// DSH's, which its commands inherit. The secrets in it are hidden wherever they are printed.
    pub struct Environment {
        pub variables: BTreeMap<String, String>,
    }

    pub struct ShellCommand {
        /// The top-level session, also when one of its children runs the command.
        pub session: SessionId,
        /// Where that session works now.
        pub session_directory: String,
        pub line: String,
        pub directory: String,
    }

    /// A shell command became a job, whose output follows.
    pub struct ShellStarted {
        pub job: JobId,
        pub command: ShellCommand,
        /// It was already running when dshlens attached.
        pub joined_late: bool,
    }

    /// Replies with the records that release 0.1.0 saved for a session, by key.
    pub struct LoadCards {
        pub session: SessionId,
    }

    /// One request to the model, outside the conversation.
    pub struct Diagnose {
        pub session: SessionId,
        /// Without one, the route of the session's latest request.
        pub route: Option<Route>,
        pub system: String,
        pub prompt: String,
    }

    pub struct ModelAnswer {
        pub text: String,
        /// The model ran out of tokens.
        pub is_cut: bool,
    }

    /// The settings as the profile has them, unchecked.
    pub struct Configuration {
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        pub values: BTreeMap<String, Value>,
        /// Whether Harness's Settings service is there to save a change.
        pub writable: bool,
        /// Whether its Storage service is there.
        pub has_storage: bool,
    }

    /// The new [`Configuration`] precedes the reply.
    pub struct ChangeSetting {
        pub key: String,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub value: Value,
    }
}

inbound! {
    pub struct ShellEnded {
        pub job: JobId,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub end: JobEnd,
    }

    /// The result of a tool call whose output no job stream carried.
    pub struct ShellReturned {
        pub command: ShellCommand,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub result: ShellResult,
    }
}
