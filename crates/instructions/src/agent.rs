//! The agents that are modelled. What is known of each is in `agents/`.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A coding agent.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Agent {
    /// DeepSeek Harness.
    Dsh,
    /// OpenAI's Codex CLI.
    Codex,
    /// Anthropic's Claude Code.
    Claude,
    /// GitHub's Copilot CLI.
    Copilot,
    /// OpenCode.
    OpenCode,
    /// Google's Gemini CLI.
    Gemini,
}

impl Agent {
    /// Every value, in the order in which reports list them.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The stable name.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// The value with this stable name.
    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}
