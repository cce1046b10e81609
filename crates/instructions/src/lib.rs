//! Which instruction files, skills and subagents each coding agent loads, and why.
//!
//! [`report`] answers for one directory, [`why`] for one file and [`check`] for a whole
//! repository. All reads go through a [`FileSystem`]. Nothing is written, no agent is started and
//! no clock is consulted, so the same files always give the same answer.
//!
//! ```
//! use dshlens_instructions::{Agent, Environment, LocalDisk, Request, report};
//!
//! let home = tempfile::tempdir()?;
//! std::fs::write(home.path().join("AGENTS.md"), "Run the tests.\n")?;
//! let mut request = Request::new(home.path(), Environment::new(home.path(), |_| None));
//! request.agents = vec![Agent::Codex];
//!
//! let report = report(&LocalDisk, &request)?;
//! assert!(report.agents[0].sources[0].path.ends_with("AGENTS.md"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

/// Gives an enum its list and its names, so that callers need not depend on strum.
macro_rules! stable_names {
    ($name:ident) => {
        impl $name {
            /// Every value, in the order in which reports list them.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The stable name.
            pub fn as_str(self) -> &'static str {
                self.into()
            }

            /// The value with this stable name.
            pub fn named(name: &str) -> Option<Self> {
                name.parse().ok()
            }
        }
    };
}

mod advice;
mod agent;
mod agents;
mod candidates;
mod check;
mod codes;
mod files;
mod findings;
mod front_matter;
mod fs;
mod git;
mod glob;
mod ignore_list;
mod inspect;
mod matrix;
mod not_modelled;
mod paths;
mod portable;
mod provenance;
mod repair;
mod report;
mod request;
mod start;
mod text;
mod tokens;
mod why;
mod yaml;

pub use agent::Agent;
pub use check::{Sweep, SweepScope, check};
pub use codes::{Code, Evidence, Kind, Level, Reason};
pub use fs::{DirEntry, FileKind, FileSystem, LocalDisk, Metadata};
pub use inspect::report;
pub use matrix::{Cell, Heading, Matrix, Row};
pub use portable::{Portable, PortableAgent, PortableNote};
pub use provenance::{Action, Change, Provenance};
pub use repair::Repair;
pub use report::{
    AgentReport, Budget, Cut, Diagnostic, Finding, Import, Offered, Place, Report, Run, Skipped,
    Source,
};
pub use request::{Environment, Error, Records, Request};
pub use text::grouped;
pub use why::{Explanation, Verdict, why};

/// The version of every JSON document that this crate's types serialize to.
const SCHEMA: u32 = 1;
