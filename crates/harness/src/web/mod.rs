//! The plugin's place in DSH's own `web` profile, which belongs to the user.
//!
//! Installing adds one name to the profile's manifest, the package, and a folder of dshlens's own.
//! Uninstalling takes exactly those away. A home that DSH 0.1 uses gets a separate profile, since
//! that DSH would read what a later one saves in `web`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde_json::{Value, json};

use crate::profile::{self, Error, PACKAGE};
use crate::{old_settings, pin};

const SHARED: &str = "web";
const SEPARATE: &str = "dshlens-web";
/// How soon after the plugin was installed a boot by release 0.1.0 had renamed `settings.yaml`.
const FIRST_BOOT: Duration = Duration::from_secs(120);
const OWN_FOLDER: &str = ".dshlens";
/// The plugin reads it, to start the dshlens that installed it.
const RECEIPT: &str = "installed.json";
const RECEIPT_VERSION: u64 = 1;
const REMEDY: (&str, &str) = ("wheel-remedy.patch.yml", include_str!("wheel-remedy.patch.yml"));

pub struct WebProfile {
    pub name: &'static str,
    pub folder: PathBuf,
    home: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Installation {
    /// DSH has not made the profile yet.
    NoProfile,
    Absent,
    /// By dshlens.
    Copied,
    /// By `dsh plugin add`. dshlens leaves those files alone.
    Managed,
}

impl WebProfile {
    /// The one that `dshlens web` starts.
    pub fn in_home(home: &Path) -> Self {
        Self::named(if old_settings::exist_in(home) { SEPARATE } else { SHARED }, home)
    }

    /// Each that may hold the plugin.
    pub fn all_in(home: &Path) -> [Self; 2] {
        [SHARED, SEPARATE].map(|name| Self::named(name, home))
    }

    fn named(name: &'static str, home: &Path) -> Self {
        Self { name, folder: home.join("profiles").join(name), home: home.to_owned() }
    }

    pub fn is_separate(&self) -> bool {
        self.name == SEPARATE
    }

    /// Makes the separate profile if need be, and returns the patch that it must boot with.
    pub fn prepare_separate(&self) -> Result<PathBuf, Error> {
        if self.installation()? == Installation::NoProfile {
            let bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"];
            let manifest = json!({"private": true, "dsh": {"profile": {"bundles": bundles}}});
            profile::write_if_changed(
                &self.folder.join(profile::MANIFEST),
                &format!("{manifest:#}\n"),
            )?;
        }
        let own = self.folder.join(OWN_FOLDER);
        old_settings::offer_copy(&self.home, &own)?;
        let rows = json!(old_settings::redirect_to(&own)?);
        let patch = own.join("settings.patch.json");
        profile::write_if_changed(&patch, &format!("{rows:#}\n")).map(|()| patch)
    }

    /// Puts back the `settings.yaml` that release 0.1.0 had DSH rename, and returns its path.
    pub fn restore_old_settings(&self) -> Result<Option<PathBuf>, Error> {
        let imported = self.home.join(old_settings::IMPORTED);
        let installed = fs::metadata(self.folder.join(OWN_FOLDER)).and_then(|it| it.created());
        let delay = crate::sys::renamed_at(&imported).zip(installed.ok());
        let delay = delay.and_then(|(renamed, installed)| renamed.duration_since(installed).ok());
        // At any other time it was the user's own DSH, which has no more use for the file.
        if old_settings::exist_in(&self.home) || delay.is_none_or(|delay| delay > FIRST_BOOT) {
            return Ok(None);
        }
        let path = self.home.join(old_settings::FILE);
        match fs::rename(imported, &path) {
            Ok(()) => Ok(Some(path)),
            Err(cause) => Err(Error::Write { path, cause }),
        }
    }

    pub fn installation(&self) -> Result<Installation, Error> {
        let Some(text) = profile::read_manifest(&self.folder)? else {
            return Ok(Installation::NoProfile);
        };
        let is_listed = profile::bundles(&self.folder, &text)?.contains(PACKAGE);
        let manifest: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        Ok(match manifest["dependencies"].get(PACKAGE) {
            Some(_) => Installation::Managed,
            None if is_listed => Installation::Copied,
            None => Installation::Absent,
        })
    }

    pub fn has_current_plugin(&self) -> bool {
        profile::has_current_plugin(&self.folder)
    }

    /// Brings the plugin up to date, and has it start `binary`.
    pub fn install(&self, binary: &Path) -> Result<(), Error> {
        let path = self.own(RECEIPT);
        if stored_version(&path).is_some_and(|version| version > RECEIPT_VERSION) {
            return Err(Error::Newer { path });
        }
        let receipt = json!({"version": RECEIPT_VERSION, "binary": binary.to_string_lossy()});
        profile::write_if_changed(&path, &format!("{receipt:#}\n"))?;
        match self.installation()? {
            Installation::Managed => Ok(()),
            _ => profile::add_plugin(&self.folder),
        }
    }

    /// Leaves a package that `dsh plugin add` installed where it is.
    pub fn uninstall(&self) -> Result<(), Error> {
        let installation = self.installation()?;
        remove(&self.folder.join(OWN_FOLDER))?;
        if installation == Installation::Managed {
            return Ok(());
        }
        if let Some(text) = profile::read_manifest(&self.folder)? {
            let without = profile::bundles(&self.folder, &text)?.without(PACKAGE);
            profile::write_if_changed(&self.folder.join(profile::MANIFEST), &without)?;
        }
        let modules = self.folder.join("node_modules");
        if modules.join(PACKAGE).exists() {
            remove(&modules.join(PACKAGE))?;
            // It stays if anything else is in it.
            let _ = fs::remove_dir(modules);
        }
        Ok(())
    }

    /// The patch without which this version's Web UI does not load, if it needs one.
    pub fn remedy(&self, dsh_version: &str) -> Result<Option<PathBuf>, Error> {
        if dsh_version != pin::VERSION_WITH_BROKEN_WEB_UI {
            return Ok(None);
        }
        let path = self.own(REMEDY.0);
        let text = REMEDY.1;
        profile::write_if_changed(&path, text).map(|()| Some(path))
    }

    fn own(&self, name: &str) -> PathBuf {
        self.folder.join(OWN_FOLDER).join(name)
    }
}

fn stored_version(receipt: &Path) -> Option<u64> {
    let text = fs::read_to_string(receipt).ok()?;
    serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok()?["version"].as_u64()
}

fn remove(folder: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::Write { path: folder.to_owned(), cause })
        }
        _ => Ok(()),
    }
}
