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

    /// Replies with a session's records by key, or with nothing where DSH has no storage.
    pub struct LoadCards {
        pub session: SessionId,
    }

    pub struct SaveCards {
        pub session: SessionId,
        /// A key with no record is deleted.
        pub records: BTreeMap<String, Option<String>>,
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

    pub struct Settings {
        pub values: SettingValues,
        /// The same, and any others, as a form shows them.
        pub fields: Vec<SettingField>,
        /// Whether Harness's Settings service is there to save a change.
        pub writable: bool,
    }

    #[derive(Copy)]
    pub struct SettingValues {
        pub enabled: bool,
        pub diagnosis: bool,
        pub explanations: bool,
        pub max_context_lines: usize,
        pub max_active: usize,
        pub max_resolved: usize,
        pub max_ignored: usize,
    }

    pub struct SettingField {
        pub key: String,
        pub description: String,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub value: Value,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub default: Value,
        /// For a number, the least and the most.
        pub range: Option<(u64, u64)>,
        /// Whether it can change while DSH runs.
        pub live: bool,
        /// Why the configured value is not the one in force.
        pub complaint: Option<String>,
    }

    /// The new [`Settings`] precede the reply. A value that does not fit is refused.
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
