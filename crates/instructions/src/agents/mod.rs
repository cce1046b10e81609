//! What dshlens knows about particular agents. Each has a folder, which exports one [`Descriptor`].

pub(crate) mod claude;
pub(crate) mod codex;
mod copilot;
pub(crate) mod definitions;
pub(crate) mod dsh;
mod environment;
mod expansion;
mod gemini;
mod jsonc;
pub(crate) mod observed;
mod opencode;
mod prediction;
mod records;
mod selection;

use std::path::PathBuf;

use crate::agent::Agent;
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;

/// All that the rest of the crate knows about one agent.
pub(crate) struct Descriptor {
    pub(crate) title: &'static str,
    pub(crate) measured_version: &'static str,
    /// What it calls the record of a session.
    pub(crate) record: &'static str,
    /// The environment variables that decide what it loads.
    pub(crate) variables: &'static [&'static str],
    /// The names that it reads in a project directory.
    pub(crate) names: &'static [&'static str],
    /// The folders in which it keeps a directory's own settings.
    pub(crate) folders: &'static [&'static str],
    /// The paths that show that a project uses it.
    pub(crate) signs: &'static [&'static str],
    /// Its folder in the user's home. With one, its column appears only where that or a sign exists.
    pub(crate) home: Option<fn(Start) -> PathBuf>,
    /// Whether reading a file brings in the instructions of that file's directory.
    pub(crate) loads_on_demand: bool,
    /// An error is the reason why the agent would not start, or cannot be predicted.
    pub(crate) predict: fn(Start) -> Result<AgentReport, Diagnostic>,
    /// `None` unless the request asks for an observation. An error says why there is no usable record.
    pub(crate) observe: fn(Start) -> Option<Result<AgentReport, String>>,
    pub(crate) advice: Advice,
}

/// The fixes that differ between agents.
pub(crate) struct Advice {
    /// For a file that is cut or dropped for its size.
    pub(crate) over_budget: &'static str,
    /// The file that it reads when started anywhere below.
    pub(crate) main_file: &'static str,
    /// The folder of a project's skills.
    pub(crate) skills: &'static str,
}

impl Agent {
    pub(crate) fn descriptor(self) -> &'static Descriptor {
        match self {
            Self::Dsh => &dsh::DESCRIPTOR,
            Self::Codex => &codex::DESCRIPTOR,
            Self::Claude => &claude::DESCRIPTOR,
            Self::Copilot => &copilot::DESCRIPTOR,
            Self::OpenCode => &opencode::DESCRIPTOR,
            Self::Gemini => &gemini::DESCRIPTOR,
        }
    }

    /// The name that people know it by.
    pub fn title(self) -> &'static str {
        self.descriptor().title
    }

    /// The release against which the rules were measured.
    pub fn measured_version(self) -> &'static str {
        self.descriptor().measured_version
    }
}

pub(crate) fn descriptors() -> impl Iterator<Item = &'static Descriptor> {
    Agent::ALL.iter().map(|agent| agent.descriptor())
}
