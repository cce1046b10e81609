//! The agents that dshlens can be installed into.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// Also the word for it on dshlens's command line.
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    pub fn from_program(program: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.program() == program)
    }

    /// Where dshlens keeps its plugin and what the hooks remember.
    pub(crate) fn folder_in(self, state_folder: &Path) -> PathBuf {
        state_folder.join("agents").join(self.program())
    }
}
