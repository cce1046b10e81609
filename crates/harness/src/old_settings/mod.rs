//! Keeps `settings.yaml` where it is.
//!
//! DSH 0.1 keeps its settings in that file. The first profile of a later DSH to boot renames it and
//! takes its values, after which the user's own DSH 0.1 silently runs on its defaults.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::profile::{Error, write_if_changed};

pub(crate) const FILE: &str = "settings.yaml";
/// What DSH renames it to.
pub(crate) const IMPORTED: &str = "settings.yaml.imported";

pub(crate) fn exist_in(home: &Path) -> bool {
    home.join(FILE).exists()
}

/// The patch rows that make Harness look for the file in `folder`, and not in its home.
pub(crate) fn redirect_to(folder: &Path) -> Result<[Value; 2], Error> {
    let plugin: PathBuf = folder.join("settings-home.mjs");
    write_if_changed(&plugin, include_str!("settings-home.mjs"))?;
    let isolate = json!({"profileContext": "dshlens-settings"});
    let row = json!({
        "id": "dshlens-settings-home",
        "name": plugin.to_string_lossy(),
        "isolate": isolate,
        "config": {"home": folder.to_string_lossy()},
    });
    Ok([json!({"insert": [row]}), json!({"id": "settings", "isolate": isolate})])
}

/// Leaves a copy in `folder` for Harness to import, unless it has imported these very settings.
pub(crate) fn offer_copy(home: &Path, folder: &Path) -> Result<(), Error> {
    let Ok(text) = fs::read_to_string(home.join(FILE)) else { return Ok(()) };
    if fs::read_to_string(folder.join(IMPORTED)).is_ok_and(|imported| imported == text) {
        return Ok(());
    }
    write_if_changed(&folder.join(FILE), &text)
}
