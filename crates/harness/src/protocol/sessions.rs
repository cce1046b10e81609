//! Opening and driving sessions, and what they report.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Image, Route};
use crate::SessionId;
use crate::card::Card;
use crate::event::{Block, Event};

wire! {
    /// Creates, resumes or forks a session. An [`Opened`] precedes the reply.
    pub struct OpenSession {
        pub cwd: String,
        pub origin: Origin,
    }

    #[derive(PartialEq)]
    pub enum Origin {
        New,
        Resume(SessionId),
        /// A new session that starts as an open one was just before this event.
        Fork(SessionId, u64),
    }

    /// A choice of `/permission`.
    pub struct Preset {
        pub name: String,
        pub description: String,
        /// Whether commands stay in the sandbox and Harness still asks before it lets one out.
        pub is_sandboxed: bool,
    }

    pub struct CloseSession {
        pub session: SessionId,
    }

    pub struct Prompt {
        pub session: SessionId,
        pub message: Message,
        pub delivery: Delivery,
    }

    #[derive(Default, PartialEq)]
    pub struct Message {
        pub text: String,
        pub images: Vec<Image>,
    }

    #[derive(Copy, PartialEq)]
    pub enum Delivery {
        /// Starts a turn of its own, after any that is running.
        Queue,
        /// Joins the next step of the running turn.
        Steer,
    }

    /// Takes a message out of the queue. Replies with it, if it was still there.
    pub struct Unqueue {
        pub session: SessionId,
        pub message: String,
    }

    /// Stops the running turn and keeps the queue.
    pub struct CancelTurn {
        pub session: SessionId,
    }

    /// Replies whether Harness knew it as a command or a skill. Its result arrives as events.
    pub struct RunCommand {
        pub session: SessionId,
        pub line: String,
    }

    pub struct CommandInfo {
        pub name: String,
        pub description: String,
        pub hint: Option<String>,
    }

    /// More of a reply that is not committed yet.
    pub struct Delta {
        pub session: SessionId,
        /// The position of the block in its message.
        pub block: usize,
        pub kind: DeltaKind,
        /// For a call, more of its arguments.
        pub text: String,
        /// For a call, the tool's name where DSH has given it.
        pub tool: Option<String>,
    }

    #[derive(Copy, PartialEq)]
    pub enum DeltaKind {
        Text,
        Reasoning,
        Call,
        /// The attempt has ended. Streamed text that no message committed is discarded.
        End,
    }

    pub struct Status {
        pub session: SessionId,
        pub running: bool,
    }
}

impl Message {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }

    /// A logged or queued prompt, as it could be sent again.
    pub fn from_blocks(blocks: &[Block]) -> Self {
        let mut texts = Vec::new();
        let mut images = Vec::new();
        for block in blocks {
            match block {
                Block::Text { text } => texts.push(text.as_str()),
                Block::Image { attachment } => images.push(Image {
                    name: attachment["name"].as_str().unwrap_or("image").to_owned(),
                    attachment: attachment.clone(),
                }),
                _ => {}
            }
        }
        Self { text: texts.join("\n"), images }
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.images.is_empty()
    }
}

inbound! {
    /// A session's state at one instant. Every later change follows as a notification.
    pub struct Opened {
        pub session: SessionId,
        pub cwd: String,
        /// The session in an older log format that this one continues.
        pub copy_of: Option<SessionId>,
        pub route: Route,
        pub running: bool,
        pub commands: Vec<CommandInfo>,
        #[serde(default)]
        pub presets: Vec<Preset>,
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        pub projections: BTreeMap<String, Value>,
        /// The latest turns.
        pub history: Vec<Presented>,
        /// The events of the whole log that tell of children, background jobs and workflows.
        #[cfg_attr(test, ts(type = "unknown[]"))]
        pub work: Vec<Event>,
    }

    /// An event, with the card that its tool gives it if it is a call or a result.
    pub struct Presented {
        #[cfg_attr(test, ts(type = "unknown"))]
        pub event: Event,
        #[cfg_attr(test, ts(type = "unknown"))]
        pub card: Option<Card>,
    }

    pub struct SessionEvent {
        pub session: SessionId,
        pub presented: Presented,
    }

    pub struct Projection {
        pub session: SessionId,
        pub key: String,
        #[cfg_attr(test, ts(type = "unknown"))]
        #[serde(default)]
        pub value: Value,
    }
}
