//! How any agent's prediction begins, and how it fails.

use std::path::Path;

use crate::agent::Agent;
use crate::codes::{Code, Evidence};
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;

impl Start<'_> {
    pub(crate) fn predict(self, agent: Agent) -> AgentReport {
        let predicted = (agent.descriptor().predict)(self);
        predicted.unwrap_or_else(|cause| AgentReport::unavailable(agent, cause))
    }

    /// `agent` stops at `path`, for the given cause.
    pub(crate) fn refusal(
        self,
        agent: Agent,
        path: &Path,
        line: Option<usize>,
        cause: impl std::fmt::Display,
    ) -> Diagnostic {
        let message =
            format!("{} would not start because of {}: {cause}", agent.title(), self.name(path));
        Diagnostic::new(Code::AgentCannotStart, message).at(path, line)
    }
}

impl AgentReport {
    pub(crate) fn predicted(agent: Agent) -> Self {
        Self {
            agent,
            evidence: Evidence::Predicted,
            identity: format!(
                "{} discovery rules, measured against {} on Linux",
                agent.title(),
                agent.measured_version()
            ),
            run: None,
            budget: None,
            sources: Vec::new(),
            estimated_tokens: None,
            offered: Vec::new(),
            skipped: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    pub(crate) fn unavailable(agent: Agent, cause: Diagnostic) -> Self {
        Self { evidence: Evidence::Unavailable, diagnostics: vec![cause], ..Self::predicted(agent) }
    }
}
