//! The answer for one directory, as it appears in JSON.
//!
//! Sentences (`detail`, `message`, `fix`) call files by their portable names and never quote them,
//! so that they can travel in a [`Portable`](crate::Portable).

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::codes::{Code, Evidence, Kind, Level, Reason};
use crate::files::Content;
use crate::paths::{self, Names};

/// What each agent loads when started in one directory.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(crate) schema: u32,
    /// The starting directory's real path.
    #[serde(serialize_with = "paths::lossy")]
    pub cwd: PathBuf,
    /// One column for each agent asked about.
    pub agents: Vec<AgentReport>,
    /// What is wrong, with fixes.
    pub findings: Vec<Finding>,
    /// Notes that belong to no column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) names: Names,
}

/// One agent's column.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AgentReport {
    /// Whose column it is.
    pub agent: Agent,
    /// How it is known.
    pub evidence: Evidence,
    /// The rules or record behind it, and the version measured.
    pub identity: String,
    /// The session that was observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// The agent's limit on bytes at the start, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    /// The files loaded, in the order in which the model sees them.
    pub sources: Vec<Source>,
    /// An estimate of the tokens in the files that load at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_tokens: Option<u64>,
    /// The skills and subagents that the model is told of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<Offered>,
    /// The files passed over.
    pub skipped: Vec<Skipped>,
    /// Notes on the column as a whole.
    pub diagnostics: Vec<Diagnostic>,
}

/// A recorded session.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The agent's own id for it.
    pub id: String,
    /// The file that records it.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "paths::lossy_option")]
    pub record: Option<PathBuf>,
    /// When it was last active, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The version of the agent that wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// Bytes against a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Budget {
    /// What counts against the limit, which for DSH includes its framing.
    pub used: u64,
    /// The limit.
    pub limit: u64,
}

/// A file that reaches the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Absolute, by the name under which the agent found it.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// Whether only its beginning arrives.
    pub truncated: bool,
    /// How much of it arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// An estimate of the tokens in what arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_tokens: Option<u64>,
    /// SHA-1 of the whole file after any BOM, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The rule that loads it.
    pub reason: Reason,
    /// The same in words.
    pub detail: String,
    /// Where it is cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
    /// The imports that lead to it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imported_by: Vec<Import>,
    /// The touched file whose reading adds it.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "paths::lossy_option")]
    pub after_reading: Option<PathBuf>,
    /// Observed only: whether the file has changed or gone since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changed: bool,
}

/// A skill or subagent. The model gets its name at once, and its text on asking.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Offered {
    /// The file that defines it.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// Which of the two it is.
    pub kind: Kind,
    /// What the model calls it.
    pub name: String,
}

/// A file, or a line of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Absolute.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

/// What makes a skipped file a finding, where its reason alone does not.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) code: Code,
    pub(crate) level: Level,
}

/// The place where a file is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cut {
    /// The first line, from 1, that does not arrive whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// How many bytes do not arrive.
    pub lost_bytes: u64,
}

/// One `@path` in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Import {
    /// The importing file.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// The line of the import, from 1.
    pub line: usize,
}

/// A file that does not reach the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Absolute, by the name under which it was found.
    #[serde(serialize_with = "paths::lossy")]
    pub path: PathBuf,
    /// The rule that skips it.
    pub reason: Reason,
    /// The same in words.
    pub detail: String,
    /// The imports that lead to it, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imported_by: Vec<Import>,
    /// For a deferred rule, the patterns that it waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<String>,
    /// In place of the usual advice for its reason.
    #[serde(skip)]
    pub(crate) fix: Option<String>,
    #[serde(skip)]
    pub(crate) fault: Option<Fault>,
}

/// A note on one agent's column.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its stable code.
    pub code: Code,
    /// One sentence.
    pub message: String,
    /// The file concerned.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "paths::lossy_option")]
    pub path: Option<PathBuf>,
    /// The line concerned, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// In place of the usual advice for its code.
    #[serde(skip)]
    pub(crate) fix: Option<&'static str>,
}

/// Something wrong, with its fix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its stable code.
    pub code: Code,
    /// Whether it should fail a check.
    pub level: Level,
    /// The agents that it affects.
    pub agents: Vec<Agent>,
    /// The file to look at.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "paths::lossy_option")]
    pub path: Option<PathBuf>,
    /// The line to look at, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// All the files that this one cause affects, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Place>,
    /// What happens.
    pub message: String,
    /// What to do about it, in one line.
    pub fix: String,
    /// A starting directory from which it happens.
    #[serde(serialize_with = "paths::lossy")]
    pub cwd: PathBuf,
    /// The file whose fate this is, which for an import is not the file to look at.
    #[serde(skip)]
    pub(crate) subject: Option<PathBuf>,
    /// Whether it would not happen from a start further up.
    #[serde(skip)]
    pub(crate) is_of_this_start: bool,
}

impl Report {
    /// A short name for a path: relative to the repository, under `~`, or else absolute.
    pub fn name(&self, path: &Path) -> String {
        self.names.local(path)
    }
}

impl AgentReport {
    /// All the instruction text that arrives, if the size of every source is known.
    pub fn bytes(&self) -> Option<u64> {
        self.sources
            .iter()
            .map(|source| source.bytes)
            .sum::<Option<u64>>()
            .filter(|_| self.evidence != Evidence::Unavailable)
    }

    pub(crate) fn source(&self, path: &Path) -> Option<&Source> {
        self.sources.iter().find(|source| source.path.as_os_str() == path.as_os_str())
    }

    pub(crate) fn skip_of(&self, path: &Path) -> Option<&Skipped> {
        self.skipped.iter().find(|skipped| skipped.path.as_os_str() == path.as_os_str())
    }

    pub(crate) fn skip(&mut self, path: &Path, reason: Reason, detail: impl Into<String>) {
        self.skipped.push(Skipped::new(path, reason, detail));
    }

    pub(crate) fn note(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}

impl Source {
    /// A file of which nothing more is known.
    pub(crate) fn new(path: &Path, reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            truncated: false,
            bytes: None,
            estimated_tokens: None,
            digest: None,
            reason,
            detail: detail.into(),
            cut: None,
            imported_by: Vec::new(),
            after_reading: None,
            changed: false,
        }
    }

    /// The same, arriving whole with this content.
    pub(crate) fn holding(self, content: &Content) -> Self {
        Self { bytes: Some(content.size), digest: content.digest(), ..self }
    }

    /// The same, cut after `kept` bytes.
    pub(crate) fn cut_to(self, kept: u64, line: Option<usize>) -> Self {
        let cut = self.bytes.map(|whole| Cut { line, lost_bytes: whole.saturating_sub(kept) });
        Self { truncated: true, bytes: Some(kept), cut, ..self }
    }
}

impl Skipped {
    pub(crate) fn new(path: &Path, reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            reason,
            detail: detail.into(),
            imported_by: Vec::new(),
            patterns: Vec::new(),
            fix: None,
            fault: None,
        }
    }
}

impl Diagnostic {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), path: None, line: None, fix: None }
    }

    pub(crate) fn with_fix(self, fix: &'static str) -> Self {
        Self { fix: Some(fix), ..self }
    }

    pub(crate) fn at(self, path: &Path, line: Option<usize>) -> Self {
        Self { path: Some(path.to_owned()), line, ..self }
    }
}
