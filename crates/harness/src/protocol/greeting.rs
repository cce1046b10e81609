//! The handshake.

use super::VERSION;
use crate::pin;

/// The terminal cannot work without these. Any other seam costs one feature when it is absent.
const REQUIRED_IN_TERMINAL: [&str; 6] = [
    "agents",
    "agentDefaultModel",
    "agent/assistant-stream",
    "jobs.events",
    "sessionProjections",
    "tools",
];

const REQUIRED_IN_WEB: [&str; 5] =
    ["agents", "connection.requestRejection", "sessionProjections", "tools", "webServer"];

wire! {
    pub struct Hello {}

    pub struct Greeting {
        pub protocol: u32,
        /// Older releases do not report it.
        pub dsh_version: Option<String>,
        /// The seams that the plugin declares and found, as `service.member`.
        pub seams: Vec<String>,
        /// Those that it declares and did not find.
        pub missing: Vec<String>,
    }

    /// Replies whether DSH can confine commands on this system.
    pub struct CheckSandbox {}
}

impl Greeting {
    /// Whether `seam`, a service or one of its members, is wholly there.
    pub fn has(&self, seam: &str) -> bool {
        let within = |name: &String| {
            name.strip_prefix(seam).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.seams.iter().any(within) && !self.missing.iter().any(within)
    }

    /// Why the terminal cannot run on this DSH, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        if self.protocol != VERSION {
            return Some(
                "Another version of dshlens replaced the plugin while DSH was starting. Start again."
                    .to_owned(),
            );
        }
        self.lacks(&REQUIRED_IN_TERMINAL)
    }

    /// Why the Web UI's sidecar cannot run on this DSH, if it cannot.
    pub fn refusal_in_web(&self) -> Option<String> {
        self.lacks(&REQUIRED_IN_WEB)
    }

    fn lacks(&self, required: &[&str]) -> Option<String> {
        let lacking: Vec<&str> = required.iter().copied().filter(|seam| !self.has(seam)).collect();
        (!lacking.is_empty()).then(|| {
            format!("{}, with no patch that disables these.", refusal(&self.name(), &lacking))
        })
    }

    /// One line for a DSH that has the required seams but is not the tested release.
    pub fn notice(&self) -> Option<String> {
        (self.dsh_version.as_deref() != Some(pin::VERSION)).then(|| {
            format!("{} is untested; dshlens is tested with {}.", self.name(), pin::VERSION)
        })
    }

    fn name(&self) -> String {
        self.dsh_version.as_ref().map_or("This DSH".to_owned(), |version| format!("DSH {version}"))
    }
}

/// For a release from before 0.2, which may not boot far enough to tell what it lacks.
pub fn refusal_of_old(version: &str) -> Option<String> {
    let is_old = ["0.0.", "0.1."].iter().any(|series| version.starts_with(series));
    is_old.then(|| refusal(&format!("DSH {version}"), &["jobs.events"]) + ".")
}

fn refusal(dsh: &str, lacking: &[&str]) -> String {
    let lacking = lacking.join(", ");
    format!("{dsh} lacks what dshlens needs: {lacking}. Use DSH {} (--dsh PATH)", pin::VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn greeting(version: &str) -> Greeting {
        Greeting {
            protocol: VERSION,
            dsh_version: Some(version.to_owned()),
            seams: REQUIRED_IN_TERMINAL.map(str::to_owned).into(),
            missing: vec!["toolsExtra.get".to_owned()],
        }
    }

    #[test]
    fn another_release_with_the_seams_runs_with_a_notice() {
        assert_eq!(greeting("0.3.0").refusal(), None);
        assert!(greeting("0.3.0").notice().unwrap().starts_with("DSH 0.3.0 is untested"));
        assert_eq!(greeting(pin::VERSION).notice(), None);
    }

    #[test]
    fn a_service_that_lacks_one_member_is_refused_by_name() {
        let mut greeting = greeting("0.3.0");
        greeting.missing.push("agents.resume".to_owned());
        assert!(greeting.refusal().unwrap().contains("needs: agents."));
    }
}
