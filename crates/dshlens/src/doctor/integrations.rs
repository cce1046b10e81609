//! Whether dshlens's plugin works in each agent that has it.

use std::time::SystemTime;

use dshlens_errors::UnixMillis;
use dshlens_integrations::{Agent, install, status};
use dshlens_project::folders;

use super::{Check, Status};

pub(super) fn checks() -> [Check; 2] {
    [("claude-hooks", Agent::Claude), ("codex-hooks", Agent::Codex)]
        .map(|(name, agent)| check(name, agent))
}

fn check(name: &'static str, agent: Agent) -> Check {
    let integrate = format!("`dshlens integrate {}`", agent.program());
    let found = match folders::state().map_or(Ok(None), |state| status::of(agent, &state)) {
        Ok(Some(found)) => found,
        Ok(None) => {
            return Check::new(name, Status::Note, format!("not installed; {integrate} does that"));
        }
        Err(error) => return Check::new(name, Status::Warning, format!("{error:#}")),
    };
    let age = found.last_fired.map(|time| UnixMillis::from(time).ago(SystemTime::now().into()));
    match (found.is_trusted, age, found.failure) {
        (Some(false), ..) => Check::new(name, Status::Warning, "installed, but not trusted")
            .fix(install::next_step(agent)),
        (_, Some(age), Some(failure)) => {
            Check::new(name, Status::Warning, format!("the last hook, {age}, failed: {failure}"))
        }
        (Some(true), Some(age), None) => {
            Check::new(name, Status::Ok, format!("installed and trusted; fired {age}"))
        }
        (None, Some(age), None) => Check::new(name, Status::Ok, format!("installed; fired {age}")),
        (_, None, _) => Check::new(name, Status::Warning, "installed, but no hook has fired").fix(
            format!("{} If dshlens has moved, run {integrate} again.", install::next_step(agent)),
        ),
    }
}
