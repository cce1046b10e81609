//! The values that DSH folds from a session's events and publishes by key.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::event::{Usage, UserMessage};

/// A value that DSH has not published, or not in a known shape, is `None` or empty.
#[derive(Debug, Clone, Default)]
pub struct Projections {
    pub title: Option<String>,
    /// Where the agent's commands run now.
    pub working_directory: Option<String>,
    pub permissions: Option<Permissions>,
    pub usage: Option<Usage>,
    pub context: Option<ContextPressure>,
    pub breakdown: Option<ContextBreakdown>,
    pub plan: Option<Plan>,
    pub goal: Option<GoalState>,
    pub todos: Vec<Todo>,
    pub inbox: Inbox,
    pub timing: Option<Timing>,
}

impl Projections {
    pub fn set(&mut self, key: &str, value: Value) {
        match key {
            "title" => self.title = known(value),
            "workingDirectory" => self.working_directory = known(value),
            "permissions" => self.permissions = known(value),
            "tokenUsage" => self.usage = known(value),
            "contextPressure" => self.context = known(value),
            "contextBreakdown" => self.breakdown = known(value),
            "plan" => self.plan = known(value),
            "goal" => self.goal = known(value),
            "todos" => self.todos = known(value).unwrap_or_default(),
            "subagentTiming" => self.timing = known(value),
            "inbox" => self.inbox = known(value).unwrap_or_default(),
            _ => {}
        }
    }
}

fn known<T: DeserializeOwned>(value: Value) -> Option<T> {
    serde_json::from_value(value).ok()
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permissions {
    pub current_value: String,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextPressure {
    /// What the next request is expected to hold.
    pub projected_tokens: u64,
    pub context_window: u64,
}

/// Harness's estimates.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextBreakdown {
    pub system_tokens: u64,
    pub tools_tokens: u64,
    pub message_tokens: u64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Plan {
    pub active: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct GoalState {
    pub goal: Goal,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Goal {
    pub objective: String,
    pub phase: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Todo {
    pub content: String,
    /// `pending`, `in_progress` or `completed`.
    pub status: String,
}

/// The time that a subagent has spent in its own turns.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub settled_ms: u64,
    pub active: Option<OpenTurn>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct OpenTurn {
    pub since: u64,
    /// The time of its latest event.
    pub through: u64,
}

/// Messages that the agent has not taken yet.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Inbox {
    pub next_turn: Vec<UserMessage>,
    pub next_step: Vec<UserMessage>,
}
