//! The checks of DSH and its home. Most are answered by starting it.

use std::path::Path;

use anyhow::{Context, Result};
use dshlens_harness::launch::{self, Launch};
use dshlens_harness::link::Link;
use dshlens_harness::protocol::{
    Call, CheckKey, CheckSandbox, Greeting, Hello, ListRoutes, refusal_of_old,
};
use dshlens_harness::web::{Installation, WebProfile};
use dshlens_harness::{install, pin, profile};

use super::{Check, Status};
use crate::dsh::NO_HOME;
use dshlens_project::folders;

const NEED_DSH: [&str; 5] = ["dsh", "profile", "seams", "sandbox", "key"];

const CHECK_PATCHES: &str = "Check the cordis.patch.yml files in DSH's home and in the profile.";

pub(super) fn checks(flag: Option<&Path>) -> Result<Vec<Check>> {
    let home = profile::dsh_home().context(NO_HOME)?;
    let found = install::find(flag, &folders::data().context(NO_HOME)?);
    let passed_over = found.as_ref().ok().and_then(|found| found.passed_over.clone());
    let mut checks = match found.map(|found| found.program) {
        Ok(Some(program)) => {
            let program = std::path::absolute(program)?;
            let cwd = std::env::current_dir()?;
            of_running(&Launch {
                profile: profile::NAME.to_owned(),
                program,
                home: home.clone(),
                cwd,
                patches: Vec::new(),
                environment: None,
            })
        }
        Ok(None) => vec![
            Check::new("dsh", Status::Failed, "not found")
                .fix("Run `dshlens`, which offers to install it."),
        ],
        Err(error) => {
            vec![Check::new("dsh", Status::Failed, error.to_string()).fix("Correct the path.")]
        }
    };
    for name in NEED_DSH.iter().skip(checks.len()) {
        checks.push(Check::new(
            name,
            Status::Unavailable,
            "not checked, because of the failure above",
        ));
    }
    checks.extend(passed_over.map(|line| Check::new("dsh-on-path", Status::Note, line)));
    checks.push(web_plugin(&WebProfile::in_home(&home)));
    Ok(checks)
}

/// In the order of [`NEED_DSH`], as far as they get.
fn of_running(launch: &Launch) -> Vec<Check> {
    let program = launch.program.display();
    let other_dsh = format!("Use DSH {} with --dsh PATH.", pin::VERSION);
    let version = match launch.version_within(Hello::DEADLINE) {
        Some(version) if version == pin::VERSION => {
            Check::new("dsh", Status::Ok, format!("{version} at {program}"))
        }
        Some(version) => {
            if let Some(refusal) = refusal_of_old(&version) {
                return vec![Check::new("dsh", Status::Failed, refusal).fix(other_dsh)];
            }
            Check::new("dsh", Status::Warning, format!("{version} at {program} is untested"))
                .fix(&other_dsh)
        }
        None => {
            return vec![
                Check::new("dsh", Status::Failed, format!("{program} --version gave no version"))
                    .fix(other_dsh),
            ];
        }
    };
    let mut dsh = match launch.start(|| ()) {
        Ok(dsh) => dsh,
        Err(error @ launch::Error::Profile(_)) => {
            return vec![
                version,
                Check::new("profile", Status::Failed, error.to_string())
                    .fix("Mend that path, or set DSH_HOME."),
            ];
        }
        Err(error) => {
            return vec![Check::new("dsh", Status::Failed, error.to_string()).fix(other_dsh)];
        }
    };
    let mut checks = vec![version, own_profile(&launch.home)];
    match dsh.link.call(&Hello {}) {
        Ok(greeting) if greeting.refusal().is_some() => {
            checks.push(seams(&greeting).fix(other_dsh))
        }
        Ok(greeting) => {
            checks.extend([seams(&greeting), sandbox(&dsh.link), key(&dsh.link)]);
            if let warnings @ [_, ..] = dsh.warnings().as_slice() {
                checks.push(
                    Check::new("start-up", Status::Warning, warnings.join("\n")).fix(CHECK_PATCHES),
                );
            }
        }
        Err(error) => {
            dsh.stop();
            let detail = format!("the handshake failed: {error}\n{}", dsh.complaints());
            let fix = launch::refusal_of_env_file(&detail).unwrap_or(CHECK_PATCHES.to_owned());
            checks.push(Check::new("seams", Status::Failed, detail).fix(fix));
        }
    }
    checks
}

fn own_profile(home: &Path) -> Check {
    Check::new(
        "profile",
        Status::Ok,
        home.join("profiles").join(profile::NAME).display().to_string(),
    )
}

fn seams(greeting: &Greeting) -> Check {
    match greeting.refusal() {
        Some(refusal) => Check::new("seams", Status::Failed, refusal),
        None if greeting.missing.is_empty() => {
            Check::new("seams", Status::Ok, format!("all {} are there", greeting.seams.len()))
        }
        None => Check::new(
            "seams",
            Status::Warning,
            format!("features that need these are off: {}", greeting.missing.join(", ")),
        )
        .fix("Remove the patch rows that disable them."),
    }
}

fn sandbox(link: &Link) -> Check {
    match link.call(&CheckSandbox {}) {
        Ok(true) => Check::new("sandbox", Status::Ok, "DSH can confine commands"),
        Ok(false) => {
            Check::new("sandbox", Status::Failed, "DSH has none here, so shell commands fail")
                .fix("Install bubblewrap.")
        }
        Err(error) => Check::new("sandbox", Status::Unavailable, error.to_string()),
    }
}

fn key(link: &Link) -> Check {
    let routes = match link.call(&ListRoutes {}) {
        Ok(routes) => routes.into_iter().filter(|route| route.active),
        Err(error) => return Check::new("key", Status::Unavailable, error.to_string()),
    };
    let keys = routes.filter_map(|route| link.call(&CheckKey { provider: route.provider }).ok()?);
    let configured: Vec<String> = keys.filter(|key| key.configured).map(|key| key.name).collect();
    match configured.as_slice() {
        [] => Check::new("key", Status::Failed, "no model route has an API key")
            .fix("Store one with /connect in dshlens, or export DEEPSEEK_API_KEY."),
        names => Check::new("key", Status::Ok, format!("configured: {}", names.join(", "))),
    }
}

fn web_plugin(profile: &WebProfile) -> Check {
    let stale = || {
        Check::new(
            "web",
            Status::Warning,
            "the web profile's plugin is from another release of dshlens",
        )
    };
    match profile.installation() {
        Ok(Installation::NoProfile | Installation::Absent) => {
            Check::new("web", Status::Note, "the plugin is not in the web profile")
                .fix("`dshlens web` adds it.")
        }
        Ok(_) if profile.has_current_plugin() => {
            Check::new("web", Status::Ok, "the web profile's plugin is this release's")
        }
        Ok(Installation::Copied) => stale().fix("Run `dshlens web` once."),
        Ok(Installation::Managed) => {
            stale().fix("Add this release's tarball with `dsh plugin --profile web add`.")
        }
        Err(error) => Check::new("web", Status::Failed, error.to_string())
            .fix("Mend the web profile's package.json."),
    }
}
