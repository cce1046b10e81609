//! Which agents a report covers.

use std::path::Path;

use crate::agent::Agent;
use crate::paths;
use crate::start::Workspace;

impl Workspace<'_> {
    /// The agents to report on, once each and in the usual order.
    pub(crate) fn chosen_agents(&self) -> Vec<Agent> {
        match self.request.agents.as_slice() {
            [] => self.default_agents().to_vec(),
            named => Agent::ALL.iter().copied().filter(|agent| named.contains(agent)).collect(),
        }
    }

    /// Those that are always shown, and those whose files the project or the home has.
    pub(crate) fn default_agents(&self) -> &[Agent] {
        let is_shown = |agent: &Agent| {
            let Some(home) = agent.descriptor().home else { return true };
            self.files.is_dir(&home(self.start(&self.cwd, &[]))) || self.shows_use_of(*agent)
        };
        self.default_agents.get_or_init(|| Agent::ALL.iter().copied().filter(is_shown).collect())
    }

    /// Whether the project has files that are for this agent.
    pub(crate) fn shows_use_of(&self, agent: Agent) -> bool {
        let has_sign = |dir: &Path| {
            agent.descriptor().signs.iter().any(|sign| self.files.exists(&dir.join(sign)))
        };
        paths::chain(&self.names.root, &self.cwd).into_iter().any(has_sign)
    }

    /// The agents that were asked for by name, or else those that the project has files for.
    pub(crate) fn agents_in_use(&self) -> Vec<Agent> {
        let is_used = |agent: &Agent| !self.request.agents.is_empty() || self.shows_use_of(*agent);
        self.chosen_agents().into_iter().filter(is_used).collect()
    }
}
