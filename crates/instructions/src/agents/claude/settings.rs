//! Claude Code's settings files and state file, reduced to the keys that decide discovery.
//! Nothing else is kept, and no error quotes the file: it may hold keys and tokens.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::denials::Denials;
use super::{Directories, MANAGED_DIR};
use crate::agent::Agent;
use crate::codes::Code;
use crate::files::{MAX_CONFIG_BYTES, MAX_WHOLE_BYTES};
use crate::glob::{self, Dialect, Glob, PatternBudget};
use crate::report::{AgentReport, Diagnostic};
use crate::start::Start;
use crate::{paths, text};

/// The longest `{a..z}` that is expanded.
const MAX_RANGE: usize = 100;

type Outcome<T> = Option<Result<Rc<T>, (Option<usize>, String)>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Layer {
    claude_md_excludes: Vec<String>,
    #[serde(deserialize_with = "not_null")]
    auto_memory_enabled: Option<bool>,
    #[serde(deserialize_with = "not_null")]
    auto_memory_directory: Option<String>,
    enabled_plugins: Plugins<Value>,
    plugin_configs: Plugins<PluginConfig>,
    env: Variables,
    // A wrong kind of value under any key makes Claude Code ignore the file. These are the common ones.
    #[serde(rename = "model")]
    _model: Option<String>,
    permissions: Permissions,
    /// The folder of its file.
    #[serde(skip)]
    folder: OnceCell<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<Value>,
}

#[derive(Default, Deserialize)]
struct Plugins<T> {
    #[serde(rename = "agents-md@builtin")]
    agents_md: Option<T>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PluginConfig {
    options: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "SCREAMING_SNAKE_CASE")]
struct Variables {
    claude_code_disable_claude_mds: Option<Value>,
    claude_code_disable_auto_memory: Option<Value>,
    claude_code_additional_directories_claude_md: Option<Value>,
}

/// `.claude.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    /// The projects that may have external files.
    #[serde(rename = "projects", deserialize_with = "approved_projects")]
    approved: Vec<String>,
}

/// Claude Code checks nothing in this file but its syntax, so odd values are passed over.
fn approved_projects<'de, D: Deserializer<'de>>(projects: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Project {
        has_claude_md_external_includes_approved: bool,
    }
    let projects: BTreeMap<String, &RawValue> =
        serde_json::from_str(<&RawValue>::deserialize(projects)?.get()).unwrap_or_default();
    let is_approved = |project: &RawValue| {
        serde_json::from_str::<Project>(project.get())
            .is_ok_and(|project| project.has_claude_md_external_includes_approved)
    };
    Ok(projects
        .into_iter()
        .filter(|(_, project)| is_approved(project))
        .map(|(dir, _)| dir)
        .collect())
}

/// The `instructionFiles` setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Fallback,
    ClaudeOnly,
    Both,
    ManagedOnly,
}

pub(super) struct Settings {
    pub(super) mode: Mode,
    pub(super) allows_external: bool,
    pub(super) has_memory: bool,
    pub(super) memory_dir: Option<PathBuf>,
    /// Why Claude Code loads nothing at all.
    pub(super) off: Option<String>,
    /// Whether it also leaves out skills and subagents.
    pub(super) is_bare: bool,
    pub(super) has_attachments: bool,
    pub(super) loads_added_dirs: bool,
    pub(super) denials: Denials,
    /// Each with whether it is negated.
    excludes: Vec<(Glob, bool)>,
}

impl Settings {
    pub(super) fn load(
        start: Start,
        place: &Directories,
        report: &mut AgentReport,
    ) -> Result<Self, Diagnostic> {
        let user = layer(start, &place.config_dir.join("settings.json"), report)?;
        let shared_by_worktrees =
            if place.main == place.real_home { start.cwd } else { &place.main };
        let project = [
            (start.cwd, "settings.json"),
            (start.cwd, "settings.local.json"),
            (shared_by_worktrees, "settings.local.json"),
        ];
        let project = (project.into_iter())
            .map(|(dir, name)| layer(start, &dir.join(".claude").join(name), report))
            .collect::<Result<Vec<_>, _>>()?;
        let managed = managed_layers(start, report)?;
        let layers: Vec<&Layer> = [&user]
            .into_iter()
            .chain(&project)
            .filter_map(Option::as_deref)
            .chain(managed.iter().map(Rc::as_ref))
            .collect();
        let latest = || layers.iter().rev();

        let is_plugin_off = latest().find_map(|layer| layer.enabled_plugins.agents_md.as_ref())
            == Some(&Value::Bool(false));
        let chosen = managed.iter().rev().chain(&user).find_map(|layer| {
            layer.plugin_configs.agents_md.as_ref()?.options["instructionFiles"].as_str()
        });
        let mode = match chosen {
            _ if is_plugin_off => Mode::ClaudeOnly,
            Some("claude-md") => Mode::ClaudeOnly,
            Some("claude-md-and-agents-md") => Mode::Both,
            Some("managed-only") => Mode::ManagedOnly,
            _ => Mode::Fallback,
        };

        let switch = |name: &str, in_settings: fn(&Variables) -> Option<&Value>| {
            let set = latest()
                .find_map(|layer| in_settings(&layer.env))
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            text::truth(
                &set.or_else(|| Some(start.variable(name)?.to_string_lossy().into_owned()))?,
            )
        };
        let off_by = |name, in_settings| {
            (switch(name, in_settings) == Some(true)).then(|| format!("{name} is set"))
        };
        let bare = off_by("CLAUDE_CODE_SIMPLE", |_| None)
            .or_else(|| off_by("CLAUDE_CODE_SAFE_MODE", |_| None));
        let off = off_by("CLAUDE_CODE_DISABLE_CLAUDE_MDS", |env| {
            env.claude_code_disable_claude_mds.as_ref()
        });
        let added_dirs = switch("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", |env| {
            env.claude_code_additional_directories_claude_md.as_ref()
        });
        let deny_rules = layers.iter().flat_map(|layer| {
            // A path that starts with `/` is taken from the user's config directory, or else the start.
            let base = layer.folder.get().filter(|folder| **folder == place.config_dir);
            let base = base.map_or(start.cwd, PathBuf::as_path);
            layer.permissions.deny.iter().filter_map(move |rule| Some((rule.as_str()?, base)))
        });
        let memory_switch = switch("CLAUDE_CODE_DISABLE_AUTO_MEMORY", |env| {
            env.claude_code_disable_auto_memory.as_ref()
        });
        let has_memory = memory_switch
            .map(|is_off| !is_off)
            .or_else(|| latest().find_map(|layer| layer.auto_memory_enabled));
        let memory_dir = latest().find_map(|layer| layer.auto_memory_directory.as_deref());
        let memory_dir = memory_dir.filter(|dir| {
            Path::new(dir).is_absolute()
                || dir.strip_prefix("~/").is_some_and(|rest| !rest.is_empty())
        });

        Ok(Self {
            mode,
            allows_external: allows_external(start, place)?,
            has_memory: has_memory.unwrap_or(true),
            memory_dir: memory_dir.map(|dir| paths::expand(start.home(), start.cwd, dir)),
            is_bare: bare.is_some(),
            off: off.or(bare),
            has_attachments: !start.is_on("CLAUDE_CODE_DISABLE_ATTACHMENTS"),
            loads_added_dirs: added_dirs == Some(true),
            denials: Denials::new(start, deny_rules),
            excludes: excludes(start, &layers, report),
        })
    }

    pub(super) fn excludes(&self, path: &Path) -> bool {
        !self.excludes.is_empty() && {
            let path = paths::slashed(path);
            let names: Vec<_> = path.split('/').collect();
            self.excludes.iter().any(|(glob, negated)| glob.matches(&names) != *negated)
        }
    }
}

fn not_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

fn excludes(start: Start, layers: &[&Layer], report: &mut AgentReport) -> Vec<(Glob, bool)> {
    let mut room = PatternBudget::new();
    let written = layers.iter().flat_map(|layer| &layer.claude_md_excludes);
    let globs = (written.flat_map(|pattern| exclusions(start, pattern)))
        .take_while(|(form, _)| room.takes(form.len()))
        .filter_map(|(form, negated)| Some((Glob::new(&form, Dialect::Exclude)?, negated)))
        .collect();
    if room.has_run_out() {
        let size = glob::MAX_LIST_BYTES >> 10;
        let message = format!("only the first {size} KiB of claudeMdExcludes were looked at");
        report.note(Diagnostic::new(Code::LimitReached, message));
    }
    globs
}

/// The patterns that a written one stands for, each with whether it is negated.
fn exclusions(start: Start, written: &str) -> Vec<(String, bool)> {
    let pattern = written.strip_prefix('!').unwrap_or(written);
    let mut forms = vec![pattern.strip_prefix("./").unwrap_or(pattern).to_owned()];
    // An absolute pattern also counts with the links in its fixed directories followed.
    let fixed = &pattern[..pattern.find(['*', '?', '{', '[']).unwrap_or(pattern.len())];
    if let Some((dir, _)) =
        fixed.trim_end_matches('/').rsplit_once('/').filter(|_| written.starts_with('/'))
    {
        let real = start.files.real(&paths::absolute(Path::new("/"), dir));
        forms.push(format!("{}{}", paths::slashed(&real), &pattern[dir.len()..]));
    }
    let expanded = forms.iter().flat_map(|form| glob::expand_braces(form, brace_choices));
    expanded.map(|form| (form, pattern != written)).collect()
}

fn brace_choices(inside: &str) -> Option<Vec<String>> {
    if inside.contains(',') {
        return Some(inside.split(',').map(str::to_owned).collect());
    }
    let (low, high) = inside.split_once("..")?;
    let low = low.parse::<char>().ok()?;
    let high = high.parse::<char>().ok()?;
    Some((low..=high).take(MAX_RANGE).map(String::from).collect())
}

fn layer(
    start: Start,
    path: &Path,
    report: &mut AgentReport,
) -> Result<Option<Rc<Layer>>, Diagnostic> {
    start.check_config_size(path, MAX_CONFIG_BYTES)?;
    let broken = |(line, cause)| {
        report.note(
            Diagnostic::new(
                Code::ConfigBroken,
                format!("Claude Code ignores all of {}: {cause}", start.name(path)),
            )
            .at(path, line),
        );
    };
    let outcome = parsed::<Layer>(start, path);
    let layer = outcome.and_then(|layer| layer.map_err(broken).ok());
    Ok(layer.inspect(|layer| drop(layer.folder.set(paths::parent(path).to_owned()))))
}

/// `managed-settings.json`, then the files of `managed-settings.d` by name. Later ones win.
fn managed_layers(start: Start, report: &mut AgentReport) -> Result<Vec<Rc<Layer>>, Diagnostic> {
    let folder = Path::new(MANAGED_DIR).join("managed-settings.d");
    let parts = start.files.is_dir(&folder).then(|| start.files.list(&folder).ok()).flatten();
    let parts = parts.iter().flat_map(|entries| entries.iter()).map(|it| folder.join(&it.name));
    let is_read = |path: &PathBuf| {
        let name = paths::file_name(path);
        name.ends_with(".json") && !name.starts_with('.')
    };
    let main = Path::new(MANAGED_DIR).join("managed-settings.json");
    let mut layers = Vec::new();
    for path in std::iter::once(main).chain(parts.filter(is_read)) {
        if let Some(layer) = layer(start, &path, report)? {
            report.note(start.unmeasured(&path));
            layers.push(layer);
        }
    }
    Ok(layers)
}

fn allows_external(start: Start, place: &Directories) -> Result<bool, Diagnostic> {
    let dir = if start.variable("CLAUDE_CONFIG_DIR").is_some() {
        &place.config_dir
    } else {
        start.home()
    };
    let path = dir.join(".claude.json");
    start.check_config_size(&path, MAX_WHOLE_BYTES)?;
    let Some(state) = parsed::<State>(start, &path) else {
        return Ok(false);
    };
    let state = state.map_err(|(line, cause)| start.refusal(Agent::Claude, &path, line, cause))?;
    Ok(state.approved.contains(&paths::slashed(&place.main)))
}

fn parsed<T: Default + DeserializeOwned + 'static>(start: Start, path: &Path) -> Outcome<T> {
    let parse = |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(text::without_bom(&bytes));
        if text.trim().is_empty() {
            return Ok(Rc::default());
        }
        serde_json::from_str(&text).map(Rc::new).map_err(|error| {
            let what =
                if error.is_data() { "has a value of the wrong kind" } else { "is not valid JSON" };
            (Some(error.line()), format!("line {} {what}", error.line()))
        })
    };
    start.workspace.caches.get(path, || {
        (
            start
                .files
                .read_config(path)
                .map(|bytes| bytes.map_err(|fault| (None, fault.to_string())).and_then(parse)),
            0,
        )
    })
}
