//! The layers of Codex's `config.toml`, reduced to the keys that decide discovery.
//! Nothing else is kept, and no error quotes the file: it may hold keys and tokens.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::NAMES;
use crate::agent::Agent;
use crate::codes::Code;
use crate::files::MAX_CONFIG_BYTES;
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;
use crate::{git, paths, text};

pub(super) const DEFAULT_MAX_BYTES: u64 = 32_768;
/// Below the user's config, according to the vendor's docs.
const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
/// Above every other layer, according to the vendor's docs.
const MANAGED_CONFIG: &str = "/etc/codex/managed_config.toml";

#[derive(Clone)]
pub(crate) struct Flaw {
    line: Option<usize>,
    cause: String,
}

#[derive(Deserialize)]
pub(crate) struct Layer {
    #[serde(skip)]
    path: PathBuf,
    model_instructions_file: Option<String>,
    project_doc_max_bytes: Option<u64>,
    project_doc_fallback_filenames: Option<Vec<String>>,
    project_root_markers: Option<Vec<String>>,
    #[serde(default)]
    projects: BTreeMap<String, Project>,
    profile: Option<IgnoredAny>,
    #[serde(default)]
    profiles: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
struct Project {
    trust_level: Option<Trust>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Trust {
    Trusted,
    Untrusted,
}

pub(super) struct Config {
    pub(super) home: PathBuf,
    pub(super) root: PathBuf,
    pub(super) base_prompt: Option<PathBuf>,
    pub(super) max_bytes: u64,
    pub(super) fallbacks: Vec<String>,
    pub(super) is_untrusted: bool,
    /// The project's `.codex` folders that are in effect, outermost first.
    pub(super) trusted_folders: Vec<PathBuf>,
    /// The project config that sets the budget, where trust in it is only assumed.
    pub(super) assumed_budget: Option<PathBuf>,
}

impl Config {
    pub(super) fn load(start: Start, report: &mut AgentReport) -> Result<Self, Diagnostic> {
        let home = home(start);
        if start.variable("CODEX_HOME").is_some() && !start.files.is_dir(&home) {
            return Err(start.refusal(
                Agent::Codex,
                &home,
                None,
                "CODEX_HOME names it, and it is not a directory",
            ));
        }
        let mut layers = Vec::from_iter(policy_layer(start, SYSTEM_CONFIG, report)?);
        layers.extend(user_layers(start, &home)?);
        let managed = policy_layer(start, MANAGED_CONFIG, report)?;

        // The root and the trust come first, so a project's own config cannot change them.
        let personal = || layers.iter().chain(&managed).rev();
        let root = match personal().find_map(|layer| layer.project_root_markers.as_deref()) {
            Some(markers) => git::marked_root(start.files, start.cwd, markers),
            None => git::root(start.files, start.cwd),
        };
        let root = root.unwrap_or(start.cwd);
        let repository = repository(start);
        let entry = |dir: &Path| {
            let mut entries =
                personal().filter_map(|layer| layer.projects.get(dir.to_str()?)).peekable();
            entries.peek().is_some().then(|| entries.find_map(|entry| entry.trust_level))
        };
        let is_untrusted = entry(start.cwd).or_else(|| entry(repository.as_ref()?))
            == Some(Some(Trust::Untrusted));

        let mut project_layers = Vec::new();
        let mut trusted_folders = Vec::new();
        for dir in paths::chain(root, start.cwd) {
            let folder = dir.join(".codex");
            if !start.files.is_dir(&folder) || start.files.real(&folder) == start.files.real(&home)
            {
                continue;
            }
            let path = folder.join("config.toml");
            let trust = [Some(dir), Some(root), repository.as_deref()]
                .into_iter()
                .find_map(|dir| entry(dir?)?);
            if trust.map_or(start.workspace.assumes_trust, |trust| trust == Trust::Trusted) {
                project_layers.extend(layer(start, &path)?);
                trusted_folders.push(folder);
            } else if start.files.is_file(&path) {
                let message = format!(
                    "{} is ignored until Codex is told to trust the project",
                    start.name(&path)
                );
                report.note(Diagnostic::new(Code::ConfigInactive, message).at(&path, None));
            }
        }
        for layer in project_layers.iter().filter(|layer| layer.project_root_markers.is_some()) {
            let message = format!(
                "project_root_markers has no effect in {}; only the user's config can set it",
                start.name(&layer.path)
            );
            report.note(Diagnostic::new(Code::ConfigInactive, message).at(&layer.path, None));
        }
        let assumed_budget = (project_layers.iter().rev())
            .find(|layer| start.workspace.assumes_trust && layer.project_doc_max_bytes.is_some())
            .map(|layer| layer.path.clone());
        layers.extend(project_layers.into_iter().chain(managed));

        let latest = || layers.iter().rev();
        let base_prompt = latest().find_map(|layer| {
            Some(paths::expand(
                start.home(),
                paths::parent(&layer.path),
                layer.model_instructions_file.as_ref()?,
            ))
        });
        let max_bytes = start
            .request
            .codex_max_bytes
            .or_else(|| latest().find_map(|layer| layer.project_doc_max_bytes));
        let listed = start.request.codex_fallbacks.as_ref();
        let listed = listed
            .or_else(|| latest().find_map(|layer| layer.project_doc_fallback_filenames.as_ref()));
        Ok(Self {
            home,
            root: root.to_owned(),
            base_prompt,
            max_bytes: max_bytes.unwrap_or(DEFAULT_MAX_BYTES),
            fallbacks: usable_names(listed.map_or(&[], Vec::as_slice)),
            is_untrusted,
            trusted_folders,
            assumed_budget,
        })
    }

    /// The names tried in each directory, in order.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        NAMES.into_iter().chain(self.fallbacks.iter().map(String::as_str))
    }
}

pub(super) fn home(start: Start) -> PathBuf {
    match start.variable("CODEX_HOME") {
        Some(moved) => start.files.real(&paths::absolute(start.cwd, moved)),
        None => start.home().join(".codex"),
    }
}

/// The checkout under which trust is recorded. Unlike a root marker, it must be a true repository.
fn repository(start: Start) -> Option<PathBuf> {
    let is_repository = |dir: &&Path| {
        let git = dir.join(".git");
        start.files.is_file(&git)
            || (start.files.is_dir(&git) && start.files.exists(&git.join("HEAD")))
    };
    let root = start.cwd.ancestors().find(is_repository)?;
    if start.files.is_dir(&root.join(".git")) {
        Some(root.to_owned())
    } else {
        git::main_checkout(start.files, root)
    }
}

fn usable_names(listed: &[String]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in listed.iter().map(|name| name.trim()) {
        let is_known = NAMES.contains(&name) || names.iter().any(|known| known == name);
        if !is_known && !matches!(name, "" | "." | "..") && !name.contains('/') {
            names.push(name.to_owned());
        }
    }
    names
}

fn user_layers(start: Start, home: &Path) -> Result<Vec<Rc<Layer>>, Diagnostic> {
    let mut layers = Vec::from_iter(layer(start, &home.join("config.toml"))?);
    if let Some(profile) = &start.request.codex_profile {
        if let Some(user) = layers.iter().find(|user| user.profiles.contains_key(profile)) {
            let cause = "the chosen profile is still a [profiles] table in it, and must have a file of its own";
            return Err(start.refusal(Agent::Codex, &user.path, None, cause));
        }
        layers.extend(layer(start, &home.join(format!("{profile}.config.toml")))?);
    }
    match layers.iter().find(|layer| layer.profile.is_some()) {
        Some(legacy) => Err(start.refusal(
            Agent::Codex,
            &legacy.path,
            None,
            "the top-level key `profile` is no longer accepted",
        )),
        None => Ok(layers),
    }
}

fn policy_layer(
    start: Start,
    path: &str,
    report: &mut AgentReport,
) -> Result<Option<Rc<Layer>>, Diagnostic> {
    Ok(layer(start, Path::new(path))?.inspect(|layer| report.note(start.unmeasured(&layer.path))))
}

fn layer(start: Start, path: &Path) -> Result<Option<Rc<Layer>>, Diagnostic> {
    start.check_config_size(path, MAX_CONFIG_BYTES)?;
    let parsed = start.workspace.caches.get(path, || match start.files.read_config(path) {
        None => (None, 0),
        Some(Err(fault)) => (Some(Err(Flaw { line: None, cause: fault.to_string() })), 0),
        Some(Ok(bytes)) => (
            Some(parse(&bytes).map(|layer| Rc::new(Layer { path: path.to_owned(), ..layer }))),
            bytes.len(),
        ),
    });
    parsed.transpose().map_err(|flaw| start.refusal(Agent::Codex, path, flaw.line, flaw.cause))
}

fn parse(bytes: &[u8]) -> Result<Layer, Flaw> {
    let flaw = |offset: Option<usize>, what: &str| {
        let line = offset.map(|offset| text::line_at(bytes, offset));
        Flaw {
            line,
            cause: line.map_or_else(|| format!("it {what}"), |line| format!("line {line} {what}")),
        }
    };
    let start = |error: toml::de::Error| error.span().map(|span| span.start);
    let text = str::from_utf8(bytes)
        .map_err(|error| flaw(Some(error.valid_up_to()), "is not valid UTF-8"))?;
    let document =
        toml::Deserializer::parse(text).map_err(|error| flaw(start(error), "is not valid TOML"))?;
    Layer::deserialize(document)
        .map_err(|error| flaw(start(error), "has a value of the wrong kind"))
}
