//! Harness's services for the user at the terminal: images, the shell, skills, the context meter.

use crate::SessionId;

wire! {
    pub struct SaveImage {
        pub session: SessionId,
        pub path: String,
        pub media_type: String,
    }

    #[derive(PartialEq)]
    pub struct Image {
        pub name: String,
        /// Harness's reference to the stored image.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub attachment: serde_json::Value,
    }

    /// Runs the user's own command under the session's permissions.
    pub struct RunShell {
        pub command: super::ShellCommand,
    }

    pub struct ShellOutput {
        pub chunks: Vec<super::Chunk>,
        pub spills: super::Spills,
    }

    /// Adds a notice of the user's own command to the agent's conversation.
    pub struct TellOfShell {
        pub session: SessionId,
        pub summary: String,
        pub text: String,
    }

    pub struct ShellExit {
        pub code: Option<i32>,
        pub signal: Option<String>,
    }

    /// The skills that the user may invoke.
    pub struct ListSkills {
        pub session: SessionId,
    }

    /// Estimates the tokens of the messages in the model's window.
    pub struct MeasureContext {
        pub session: SessionId,
    }

    pub struct ContextShare {
        /// An event's type.
        pub kind: String,
        /// For a message in the user's role, its source's kind.
        pub source: Option<String>,
        pub tokens: u64,
    }
}
