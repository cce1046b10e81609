//! `dshlens web`: DSH's Web UI with the plugin in it. And `dshlens serve`, which that plugin starts.

pub(crate) mod serve;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use dshlens_harness::launch::Launch;
use dshlens_harness::protocol::{Call, Hello, refusal_of_old};
use dshlens_harness::web::{Installation, WebProfile};
use dshlens_harness::{pin, profile};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::output::tell;
use crate::{dsh, signals};

const EXAMPLES: &str = "\
Examples:
  dshlens web                          open it in your browser
  dshlens web --no-open --port 8080    only print its address
  dshlens web --uninstall              take the plugin out again";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The port to listen on; 0 picks a free one [default: DSH's own]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,

    /// Take the plugin out of DSH's web profile, and start nothing
    #[arg(long, conflicts_with_all = ["port", "no_open"])]
    uninstall: bool,

    #[command(flatten)]
    dsh: dsh::Args,
}

impl Args {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let home = profile::dsh_home().context(dsh::NO_HOME)?;
        if self.uninstall {
            return uninstall(&home).map(|()| ExitCode::SUCCESS);
        }
        let profile = WebProfile::in_home(&home);
        let cwd = std::env::current_dir().context("cannot work in the current directory")?;
        let mut launch = self.dsh.launch(cwd)?;
        let version = supported_version(&launch)?;
        if profile.is_separate() {
            launch.patches.insert(0, profile.prepare_separate()?);
            tell(&format!(
                "{} has the settings of DSH 0.1, so this uses a profile of its own, {}, with a copy of them.",
                home.display(),
                profile.name
            ));
        }
        self.install(&profile, &launch)?;
        if let Some(remedy) = profile.remedy(&version)? {
            tell(&format!(
                "The Web UI of DSH's {version} wheel does not load as shipped, so this run adds \
                 the patch {}.",
                remedy.display()
            ));
            launch.patches.insert(0, remedy);
        }
        self.supervise(&launch, &profile)
    }

    fn install(&self, profile: &WebProfile, launch: &Launch) -> Result<()> {
        let installation = profile.installation()?;
        if matches!(installation, Installation::NoProfile | Installation::Absent)
            && !profile.is_separate()
        {
            tell(&format!(
                "dshlens adds its plugin to DSH's web profile, {}. `dshlens web --uninstall` takes \
                 it out again.",
                profile.folder.display()
            ));
            ensure!(
                self.dsh.yes || crate::output::confirm("Add it?")?,
                "the plugin was not added; pass --yes to add it"
            );
        }
        if installation == Installation::NoProfile {
            launch.create_web_profile(profile.name)?;
        }
        let binary = std::env::current_exe().context("cannot find dshlens's own path")?;
        Ok(profile.install(&binary)?)
    }

    /// Runs DSH, which prints its own address, until it ends or a signal ends dshlens.
    fn supervise(&self, launch: &Launch, profile: &WebProfile) -> Result<ExitCode> {
        let mut signals = Signals::new(signals::with_hangup(&[SIGINT, SIGTERM, SIGCHLD]))?;
        let mut dsh = launch.start_web(profile.name, self.port, !self.no_open)?;
        for signal in signals.forever() {
            if signal != SIGCHLD {
                return Ok(ExitCode::from(128 + signal as u8));
            }
            match dsh.try_wait()? {
                Some(status) if status.success() => break,
                Some(status) => bail!("DSH stopped ({status}); what it said is above"),
                None => {}
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Asked before anything is installed, since an old DSH would never load the plugin to say so.
fn supported_version(launch: &Launch) -> Result<String> {
    let next_step = format!("use DSH {} (--dsh PATH)", pin::VERSION);
    let Some(version) = launch.version_within(Hello::DEADLINE) else {
        bail!("{} does not tell its version; {next_step}", launch.program.display());
    };
    if let Some(refusal) = refusal_of_old(&version) {
        bail!(refusal);
    }
    if version != pin::VERSION {
        tell(&format!("DSH {version} is untested; dshlens is tested with {}.", pin::VERSION));
    }
    Ok(version)
}

fn uninstall(home: &Path) -> Result<()> {
    for profile in WebProfile::all_in(home) {
        if let Some(path) = profile.restore_old_settings()? {
            tell(&format!("{} is back, for DSH 0.1 to read.", path.display()));
        }
        if !profile.is_separate() || profile.folder.exists() {
            remove_plugin(&profile)?;
        }
    }
    Ok(())
}

fn remove_plugin(profile: &WebProfile) -> Result<()> {
    let installation = profile.installation()?;
    profile.uninstall()?;
    let folder = profile.folder.display();
    match installation {
        Installation::Copied => tell(&format!("The plugin is out of {folder}.")),
        Installation::Managed => bail!(
            "`dsh plugin add` installed the plugin in {folder}; remove it with `dsh plugin \
             --profile web remove dshlens-plugin`"
        ),
        _ => tell(&format!("The plugin is not in {folder}.")),
    }
    Ok(())
}
