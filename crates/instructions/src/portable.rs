//! A report that may leave the machine: no absolute path and no text from any file.
//! It gets stored, so fields are only ever added, with defaults.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::SCHEMA;
use crate::agent::Agent;
use crate::codes::{Code, Evidence, Level};
use crate::matrix::Matrix;
use crate::report::{Budget, Report};

/// A [`Report`] whose files are named relative to the repository or to `~`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Portable {
    /// The version of this format. Reading a later one fails.
    #[serde(deserialize_with = "known_schema")]
    pub schema: u32,
    /// The starting directory.
    pub cwd: String,
    /// Files against agents.
    pub matrix: Matrix,
    /// One for each of the matrix's columns.
    pub agents: Vec<PortableAgent>,
    /// What is wrong.
    pub findings: Vec<PortableNote>,
}

fn known_schema<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        schema @ ..=SCHEMA => Ok(schema),
        newer => Err(de::Error::custom(format!(
            "the report has schema {newer}, and this dshlens reads up to {SCHEMA}; upgrade it"
        ))),
    }
}

/// What a column says apart from its cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PortableAgent {
    /// The agent.
    pub agent: Agent,
    /// How its column is known.
    pub evidence: Evidence,
    /// The rules or record behind it, and the version measured.
    pub identity: String,
    /// All the instruction text that arrives, if known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// An estimate of the tokens in the files that load at the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimated_tokens: Option<u64>,
    /// Its limit at the start, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    /// Its notes, except those that are also findings.
    pub diagnostics: Vec<PortableNote>,
}

/// A finding or a diagnostic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PortableNote {
    /// The stable name of its [`Code`], as text so that a later release's codes can be read too.
    pub code: String,
    /// What happens.
    pub message: String,
    /// The file to look at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line to look at, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// For a finding, how serious it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// For a finding, what to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Report {
    /// The form to log, upload or show to a model.
    pub fn portable(&self) -> Portable {
        let note = |code: Code, message: &str, path: Option<&Path>, line| PortableNote {
            code: code.to_string(),
            message: message.to_owned(),
            path: path.map(|path| self.names.portable(path)),
            line,
            level: None,
            fix: None,
        };
        let agents = self.agents.iter().map(|column| {
            let notes =
                column.diagnostics.iter().filter(|diagnostic| !diagnostic.code.is_finding());
            PortableAgent {
                agent: column.agent,
                evidence: column.evidence,
                identity: column.identity.clone(),
                bytes: column.bytes(),
                estimated_tokens: column.estimated_tokens,
                budget: column.budget,
                diagnostics: notes
                    .map(|found| {
                        note(found.code, &found.message, found.path.as_deref(), found.line)
                    })
                    .collect(),
            }
        });
        let findings = self.findings.iter().map(|found| PortableNote {
            level: Some(found.level),
            fix: Some(found.fix.clone()),
            ..note(found.code, &found.message, found.path.as_deref(), found.line)
        });
        Portable {
            schema: SCHEMA,
            cwd: self.names.portable(&self.cwd),
            matrix: self.matrix_named(|path| self.names.portable(path)),
            agents: agents.collect(),
            findings: findings.collect(),
        }
    }
}
