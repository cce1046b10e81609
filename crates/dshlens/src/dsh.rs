//! The flags that choose a DSH, and the offer to install one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dshlens_harness::launch::Launch;
use dshlens_harness::{install, pin, profile};

use crate::output::tell;
use dshlens_project::folders;

pub(crate) const NO_HOME: &str = "there is no home folder; set HOME";

#[derive(clap::Args)]
#[group(id = "dsh-flags")]
pub(crate) struct Args {
    /// The DSH to run [default: $DSHLENS_DSH, `dsh` on PATH, then dshlens's own copy]
    #[arg(long, value_name = "PATH")]
    pub(crate) dsh: Option<PathBuf>,

    /// Hand this patch file on to DSH; may be repeated
    #[arg(long, value_name = "FILE")]
    patch: Vec<PathBuf>,

    /// Answer set-up questions with yes; never approves a tool
    #[arg(long)]
    pub(crate) yes: bool,
}

impl Args {
    pub(crate) fn launch(&self, cwd: PathBuf) -> Result<Launch> {
        let patches = self.patch.iter().map(|patch| {
            std::fs::metadata(patch)
                .and_then(|_| std::path::absolute(patch))
                .with_context(|| format!("cannot read the patch {}", patch.display()))
        });
        Ok(Launch {
            patches: patches.collect::<Result<_>>()?,
            program: std::path::absolute(self.program()?)?,
            home: profile::dsh_home().context(NO_HOME)?,
            profile: profile::NAME.to_owned(),
            cwd,
            environment: None,
        })
    }

    fn program(&self) -> Result<PathBuf> {
        let data = folders::data().context(NO_HOME)?;
        let found = install::find(self.dsh.as_deref(), &data)?;
        found.passed_over.iter().for_each(|line| tell(line));
        match found.program {
            Some(program) => Ok(program),
            None => self.install(&install::own_copy(&data)),
        }
    }

    fn install(&self, folder: &Path) -> Result<PathBuf> {
        tell(&format!(
            "DeepSeek Harness (DSH) was not found. dshlens can install DeepSeek's {} {} (about \
             100 MB to download) into {}.",
            pin::PACKAGE,
            pin::VERSION,
            folder.display(),
        ));
        ensure!(
            self.yes || crate::output::confirm("Install it?")?,
            "there is no DSH to run; pass --yes to install it, or name your own with --dsh PATH"
        );
        Ok(install::install(&pin::requirement(), folder)?)
    }
}
