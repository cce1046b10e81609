//! Files against agents, as data that any frontend can draw.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::agents::definitions;
use crate::codes::{Evidence, Reason};
use crate::paths;
use crate::report::{AgentReport, Import, Report};

/// A row for each file that any agent loads or passes over, and a column for each agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Matrix {
    /// The columns' headings.
    pub columns: Vec<Heading>,
    /// Files outside the repository first, then from its root down. Imports follow their
    /// importer. Skills and subagents come last.
    pub rows: Vec<Row>,
}

/// Whose column it is, and how it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Heading {
    /// The agent.
    pub agent: Agent,
    /// Its evidence.
    pub evidence: Evidence,
}

/// One file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Row {
    /// Its short name. Foreign text: escape it before drawing.
    pub name: String,
    /// An estimate of the most tokens that any agent gets from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimated_tokens: Option<u64>,
    /// One for each column.
    pub cells: Vec<Cell>,
}

/// What becomes of one file with one agent. Displays as a word or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cell {
    /// It arrives whole.
    Loaded {
        /// Its place in the order, from 1.
        order: usize,
    },
    /// Only its beginning arrives.
    Cut {
        /// Its place in the order, from 1.
        order: usize,
    },
    /// It arrived, and the file has changed since.
    Changed {
        /// Its place in the order, from 1.
        order: usize,
    },
    /// A skill or subagent that the model is told of. Its text arrives when the model asks.
    Listed,
    /// It arrives once a file that it applies to is read.
    Deferred,
    /// It does not arrive.
    Absent,
    /// There is no telling.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loaded { order } => f.pad(&order.to_string()),
            Self::Cut { order } => f.pad(&format!("{order} cut")),
            Self::Changed { order } => f.pad(&format!("{order} changed")),
            Self::Listed => f.pad("listed"),
            Self::Deferred => f.pad("deferred"),
            Self::Absent => f.pad("absent"),
            Self::Unknown => f.pad("unknown"),
        }
    }
}

impl Cell {
    pub(crate) fn of(column: &AgentReport, path: &Path) -> Self {
        Cells::of(column).get(path)
    }
}

/// One column's cells, by path.
pub(crate) struct Cells<'a> {
    listed: HashMap<&'a OsStr, Cell>,
    is_available: bool,
}

impl<'a> Cells<'a> {
    pub(crate) fn of(column: &'a AgentReport) -> Self {
        let loaded = column.sources.iter().zip(1..).map(|(source, order)| match source {
            _ if source.truncated => (&source.path, Cell::Cut { order }),
            _ if source.changed => (&source.path, Cell::Changed { order }),
            _ => (&source.path, Cell::Loaded { order }),
        });
        let skipped = column.skipped.iter().map(|skipped| match skipped.reason {
            Reason::Deferred => (&skipped.path, Cell::Deferred),
            Reason::Unconfirmed => (&skipped.path, Cell::Unknown),
            _ => (&skipped.path, Cell::Absent),
        });
        let offered = column.offered.iter().map(|offered| (&offered.path, Cell::Listed));
        let mut listed = HashMap::new();
        for (path, cell) in loaded.chain(offered).chain(skipped) {
            listed.entry(path.as_os_str()).or_insert(cell);
        }
        Self { listed, is_available: column.evidence != Evidence::Unavailable }
    }

    pub(crate) fn lists(&self, path: &Path) -> bool {
        self.listed.contains_key(path.as_os_str())
    }

    fn get(&self, path: &Path) -> Cell {
        match self.is_available {
            true => self.listed.get(path.as_os_str()).copied().unwrap_or(Cell::Absent),
            false => Cell::Unknown,
        }
    }
}

impl Report {
    /// The report as a table, with files called as by [`Report::name`].
    pub fn matrix(&self) -> Matrix {
        self.matrix_named(|path| self.name(path))
    }

    pub(crate) fn matrix_named(&self, name: impl Fn(&Path) -> String) -> Matrix {
        let loaded = self
            .agents
            .iter()
            .flat_map(|column| &column.sources)
            .map(|source| (&source.path, &source.imported_by));
        let skipped = self
            .agents
            .iter()
            .flat_map(|column| &column.skipped)
            .map(|skipped| (&skipped.path, &skipped.imported_by));
        let no_imports = Vec::new();
        let offered = self.agents.iter().flat_map(|column| &column.offered);
        let offered = offered.map(|offered| (&offered.path, &no_imports));
        let mut met = HashSet::new();
        let mut files: Vec<(_, &Vec<Import>)> =
            loaded.chain(offered).chain(skipped).filter(|(path, _)| met.insert(*path)).collect();
        files.sort_by_key(|(path, imports)| {
            let head = imports.first().map_or(*path, |import| &import.path);
            (
                definitions::recognise(head).map(|(kind, _)| kind),
                head.starts_with(&self.names.root),
                paths::owner(head),
                paths::parent(head),
                head,
                !imports.is_empty(),
            )
        });
        let columns: Vec<_> = self.agents.iter().map(Cells::of).collect();
        let mut tokens: HashMap<&Path, u64> = HashMap::new();
        for source in self.agents.iter().flat_map(|column| &column.sources) {
            if let Some(estimate) = source.estimated_tokens {
                let most = tokens.entry(&source.path).or_default();
                *most = estimate.max(*most);
            }
        }
        let row = |path: &Path| Row {
            name: name(path),
            estimated_tokens: tokens.get(path).copied(),
            cells: columns.iter().map(|cells| cells.get(path)).collect(),
        };
        Matrix {
            columns: self
                .agents
                .iter()
                .map(|column| Heading { agent: column.agent, evidence: column.evidence })
                .collect(),
            rows: files.into_iter().map(|(path, _)| row(path)).collect(),
        }
    }
}
