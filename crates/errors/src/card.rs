//! A card and its parts. Their serialised form is the public JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::card_id::CardId;
use crate::time::UnixMillis;
use crate::tracking::Tracking;

/// Which list of the board a card is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It counts against the project's health.
    Active,
    /// Nothing has confirmed it for a day, so it no longer counts. A recurrence makes it active.
    Stale,
    /// A recurrence makes it active again.
    Resolved,
    /// A recurrence is only counted.
    Ignored,
}

/// The ecosystem whose tool reported the fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// Any language of the JVM.
    Java,
    /// Python.
    Python,
    /// JavaScript.
    JavaScript,
    /// TypeScript.
    TypeScript,
    /// Rust.
    Rust,
    /// Go.
    Go,
    /// C and C++.
    C,
    /// Any language of .NET.
    DotNet,
    /// Ruby.
    Ruby,
    /// PHP.
    Php,
    /// Swift.
    Swift,
    /// Dart.
    Dart,
    /// Elixir.
    Elixir,
    /// The output does not tell.
    Unknown,
}

/// The kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Category {
    /// From a compiler, type checker or linter.
    Compile,
    /// From a bundler, linker or build tool.
    Build,
    /// A test failed.
    Test,
    /// A running program failed.
    Runtime,
    /// A package is missing or does not fit.
    Dependency,
    /// A setting is missing or wrong.
    Configuration,
    /// A connection failed.
    Network,
    /// A database refused a query.
    Database,
    /// Memory ran out or was misused.
    Memory,
    /// A command failed and no parser knew its output.
    Command,
}

/// How the output reached the scanner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Capture {
    /// Live, through a pipe or a job stream.
    Stream,
    /// Live, through a terminal.
    Terminal,
    /// From a tool's final result, which may be shortened.
    Result,
    /// From a saved log.
    File,
}

/// One error in a chain of causes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Cause {
    /// The exception's type or the diagnostic's code, as the tool spells it.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// What the tool said. Lines after the first give detail.
    pub message: String,
    /// A code that accompanies the type, such as Node's `ENOENT`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// How many more lines the message had.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lines_omitted: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Cause {
    pub(crate) fn headline(&self) -> &str {
        match memchr::memchr(b'\n', self.message.as_bytes()).map(|end| &self.message[..end]) {
            Some(line) => line.strip_suffix('\r').unwrap_or(line),
            None => &self.message,
        }
    }
}

/// The type and the message's first line.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.kind, self.headline()) {
            (Some(kind), "") => f.write_str(kind),
            (Some(kind), headline) => write!(f, "{kind}: {headline}"),
            (None, headline) => f.write_str(headline),
        }
    }
}

/// A place in the project's own code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Location {
    /// Relative to the project's root. With no project, as the tool printed it, and for a JVM
    /// frame its package's folders and the file.
    pub file: String,
    /// Counted from 1.
    pub line: Option<u32>,
    /// As the tool counts it.
    pub column: Option<u32>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        [self.line, self.column].into_iter().flatten().try_for_each(|number| write!(f, ":{number}"))
    }
}

/// Why a card counts as resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "by", rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", ts(rename = "Grounds"))]
pub enum Evidence {
    /// Someone said so.
    User,
    /// A later command checked the same thing, and passed.
    CleanRun {
        /// That command.
        command: String,
    },
    /// A later command checked the same thing and did not show the fault, though it may have failed.
    NotShown {
        /// That command.
        command: String,
    },
    /// The fault was that of a one-off or mistyped command, and a real check has passed since.
    ChecksPassed {
        /// That check.
        command: String,
    },
    /// The watcher or server that had shown the fault reported success after it.
    SuccessLine {
        /// What it printed.
        line: String,
    },
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("marked as resolved"),
            Self::CleanRun { command } => write!(f, "ran clean: {command}"),
            Self::NotShown { command } => write!(f, "no longer shown by: {command}"),
            Self::ChecksPassed { command } => write!(f, "a one-off, and this passed: {command}"),
            Self::SuccessLine { line } => write!(f, "later printed: {line}"),
        }
    }
}

/// When and why a card was resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Resolution {
    /// When.
    pub at: UnixMillis,
    /// Why.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// Who ran a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(rename = "CardSource"))]
pub struct Source {
    /// For a user to read, such as `errors run` or `DSH`.
    pub name: String,
    /// The agent's session, if an agent ran it.
    pub session: Option<String>,
}

/// How a card was read from the output. It is not saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) matcher: &'static str,
    /// Whether it would have made no card beside a better one.
    pub(crate) is_weak: bool,
    pub(crate) last_line: u64,
    /// Why it ranks where it does.
    pub(crate) reason: &'static str,
}

/// Two cards are equal however they were read.
impl PartialEq for Reading {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Reading {}

/// One root cause. Its text is redacted and holds no control character but tab and line feed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Card {
    /// Given when the fault is first seen. It stays when the line moves or the values change.
    pub fingerprint: CardId,
    /// Which list it is on.
    pub status: Status,
    /// The reporting tool's ecosystem.
    pub language: Language,
    /// The program or framework that reported it.
    pub tool: String,
    /// The kind of fault.
    pub category: Category,
    /// The deepest cause.
    pub root_cause: Cause,
    /// The errors that wrap the root cause, outermost first.
    pub chain: Vec<Cause>,
    /// How many more wrappers there were.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub chain_omitted: u64,
    /// The root's innermost first-party frame, or else the nearest wrapper's.
    pub location: Option<Location>,
    /// The first test that failed of it.
    pub test: Option<String>,
    /// The service or task that the lines' prefix named.
    pub service: Option<String>,
    /// What this kind of fault usually means, in one line.
    pub explanation: Option<String>,
    /// How often it occurred.
    pub count: u64,
    /// The first occurrence.
    pub first_seen: UnixMillis,
    /// The latest occurrence.
    pub last_seen: UnixMillis,
    /// The latest change of any kind.
    pub updated: UnixMillis,
    /// The command that showed it last, if known.
    pub command: Option<String>,
    /// That command's folder, relative to the project's root, unless it is the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// Who ran that command, if known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The latest sessions whose commands showed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<String>,
    /// How that command's output was captured.
    pub capture: Capture,
    /// Whether some of that output never reached the scanner.
    pub output_lost: bool,
    /// The lines around the root cause.
    pub context: Vec<String>,
    /// How many lines of the report `context` leaves out.
    pub context_omitted: u64,
    /// Present while the card is resolved, or is ignored and has been seen to be fixed.
    pub resolution: Option<Resolution>,
    /// While the card is stale: a command, for the project's root, that would show whether it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settling_command: Option<String>,
    /// A model's diagnosis, if the user asked for one.
    pub diagnosis: Option<String>,
    /// The step of a CI job or of `docker build` that showed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// In a scanned log: the line where its report starts, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_line: Option<u64>,
    /// In a scanned log: the many others of its kind, which have no card of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    #[serde(skip)]
    pub(crate) reading: Reading,
    #[serde(skip)]
    pub(crate) tracking: Tracking,
    /// The board's revision at the latest change.
    #[serde(skip)]
    pub(crate) revision: u64,
}

/// The faults that one card stands for besides its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Group {
    /// How many there are.
    pub others: u64,
    /// The first of them.
    pub members: Vec<Member>,
}

/// One fault of a [`Group`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Member {
    /// Its root cause in one line.
    pub title: String,
    /// Its place in the code.
    pub location: Option<Location>,
    /// The test that failed of it.
    pub test: Option<String>,
    /// Its line in the log.
    pub log_line: Option<u64>,
}

impl Card {
    /// The line of its location, or 0.
    pub(crate) fn line(&self) -> u32 {
        self.location.as_ref().and_then(|location| location.line).unwrap_or(0)
    }

    /// The root cause in one line.
    pub fn title(&self) -> String {
        self.root_cause.to_string()
    }

    /// Whether a command of this session has shown it.
    pub fn shown_in(&self, session: &str) -> bool {
        self.sessions.iter().any(|known| known == session)
    }

    /// A sentence on what the caps cut from the root's message and from the chain, if anything.
    pub fn omissions(&self) -> Option<String> {
        let parts =
            [("message lines", self.root_cause.lines_omitted), ("wrappers", self.chain_omitted)];
        let parts = parts.iter().filter(|(_, count)| *count > 0);
        let parts: Vec<String> = parts.map(|(what, count)| format!("{what}: {count}")).collect();
        (!parts.is_empty()).then(|| format!("Left out {}.", parts.join("; ")))
    }
}
