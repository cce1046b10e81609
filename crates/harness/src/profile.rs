//! The `dshlens` profile in DSH's home, and the plugin package inside it.
//!
//! `cordis.patch.yml` in a profile holds the user's settings and is never written here.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::manifest::Bundles;
use crate::{apps, old_settings};

pub const NAME: &str = "dshlens";
pub(crate) const PACKAGE: &str = "dshlens-plugin";
pub(crate) const MANIFEST: &str = "package.json";

const PACKAGE_FILES: &[(&str, &str)] = &[
    ("package.json", include_str!("../../../plugin/package.json")),
    ("cordis.patch.yml", include_str!("../../../plugin/cordis.patch.yml")),
    ("dist/host.mjs", include_str!("../../../plugin/dist/host.mjs")),
    ("dist/client.js", include_str!("../../../plugin/dist/client.js")),
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}: {cause}. {}", .path.display(), next_step(.cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is not a profile manifest ({reason}); mend it, or delete it to get a new one", .path.display())]
    Manifest { path: PathBuf, reason: String },
    #[error("{} cannot be read ({reason}); mend it or delete it", .path.display())]
    Patch { path: PathBuf, reason: String },
    #[error(
        "the profile {0} runs an app of its own, and cannot run the terminal too; name another, or a new one"
    )]
    HasApp(String),
    #[error("{} is from a newer dshlens; upgrade this one, or run `dshlens web --uninstall` first", .path.display())]
    Newer { path: PathBuf },
}

/// Whether the text names a bundle that cannot run beside the terminal.
pub fn is_app(text: &str) -> bool {
    apps::BUNDLES.iter().any(|app| text.contains(app))
}

fn next_step(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "Free some space, or set DSH_HOME to a folder on another disk"
        }
        _ => "DSH needs a writable home; set DSH_HOME to one",
    }
}

/// `DSH_HOME`, or `~/.dsh` where that is unset or blank.
pub fn dsh_home() -> Option<PathBuf> {
    let user_home = std::env::home_dir();
    let named =
        std::env::var_os("DSH_HOME").filter(|home| !home.to_string_lossy().trim().is_empty());
    let named = PathBuf::from(named.unwrap_or_else(|| "~/.dsh".into()));
    match named.strip_prefix("~") {
        Ok(rest) => Some(user_home?.join(rest)),
        // DSH runs in the session's directory, where a relative path would mean something else.
        Err(_) => std::path::absolute(named).ok(),
    }
}

/// Tries the folders that DSH must write to. It would tell of a full or read-only disk late, in a
/// stack trace, and often as a missing file.
pub(crate) fn ensure_writable(home: &Path, profile: &str) -> Result<(), Error> {
    try_writing(&home.join("profiles").join(profile))?;
    try_writing(&home.join("sessions"))
}

/// Writes and removes a test file in `folder`, or in its nearest parent that exists.
pub(crate) fn try_writing(folder: &Path) -> Result<(), Error> {
    let path = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    (tempfile::tempfile_in(path).and_then(|mut file| file.write_all(b"\n")))
        .map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

/// Brings the profile up to date and returns the patches that make it a terminal's.
pub(crate) fn prepare(home: &Path, name: &str) -> Result<Vec<PathBuf>, Error> {
    ensure_writable(home, name)?;
    let profile = home.join("profiles").join(name);
    let manifest = read_manifest(&profile)?.unwrap_or_default();
    if apps::PROFILES.contains(&name) || is_app(&manifest) {
        return Err(Error::HasApp(name.to_owned()));
    }
    add_plugin(&profile)?;
    let mut rows = vec![
        // Reloading on a changed file would break a copy that is already running.
        json!({"id": "hmr", "disabled": true}),
        json!({"id": "session-query-sqlite", "config": {"path": ":memory:", "openAt": "first-search"}}),
        json!({"insert": [{"id": "tool-ask-user", "name": "@deepseek-ai/dsh-tool-ask-user"}]}),
        // Tells the model what `@path` means.
        json!({"insert": [{"id": "file-reference-local", "name": "@deepseek-ai/dsh-file-reference-local"}]}),
        json!({"insert": [{"id": "workspace-changes", "name": "@deepseek-ai/dsh-workspace-changes"}]}),
        json!({"insert": [{"id": "dshlens-worktrees", "name": "@deepseek-ai/dsh-experimental-worktree"}]}),
    ];
    if old_settings::exist_in(home) {
        rows.extend(old_settings::redirect_to(&profile.join(".dshlens"))?);
    }
    let patch = profile.join("terminal.patch.json");
    write_if_changed(&patch, &format!("{:#}\n", Value::Array(rows)))?;
    let servers = Some(profile.join(crate::mcp::PATCH_FILE)).filter(|file| file.is_file());
    Ok([patch].into_iter().chain(servers).collect())
}

/// Copies the plugin in and lists it as a bundle, which needs no package manager.
pub(crate) fn add_plugin(profile: &Path) -> Result<(), Error> {
    for (name, text) in PACKAGE_FILES {
        write_if_changed(&profile.join("node_modules").join(PACKAGE).join(name), text)?;
    }
    let text = read_manifest(profile)?.unwrap_or_else(|| {
        let base =
            json!({"private": true, "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base"]}}});
        format!("{base:#}\n")
    });
    write_if_changed(&profile.join(MANIFEST), &bundles(profile, &text)?.with(PACKAGE))
}

/// Whether the plugin in `profile` is this release's.
pub(crate) fn has_current_plugin(profile: &Path) -> bool {
    let package = profile.join("node_modules").join(PACKAGE);
    // A package manager may lay the manifest out anew, so only the code is compared.
    let mut code = PACKAGE_FILES.iter().filter(|(name, _)| *name != MANIFEST);
    code.all(|(name, text)| holds(&package.join(name), text))
}

fn holds(path: &Path, text: &str) -> bool {
    fs::read(path).is_ok_and(|current| current == text.as_bytes())
}

pub(crate) fn read_manifest(profile: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(profile.join(MANIFEST)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| broken(profile, &error)),
    }
}

pub(crate) fn bundles<'a>(profile: &Path, manifest: &'a str) -> Result<Bundles<'a>, Error> {
    Bundles::parse(manifest).map_err(|error| broken(profile, &error))
}

fn broken(profile: &Path, reason: &dyn std::error::Error) -> Error {
    Error::Manifest { path: profile.join(MANIFEST), reason: reason.to_string() }
}

/// Replaces the file in one step, so a DSH that is booting never reads half of it.
pub(crate) fn write_if_changed(path: &Path, text: &str) -> Result<(), Error> {
    if holds(path, text) {
        return Ok(());
    }
    // A user's own file keeps its permissions, and stays a link if it is one.
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let write = || {
        let path = real.as_path();
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        file.as_file().write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|cause| Error::Write { path: path.to_owned(), cause })
}
