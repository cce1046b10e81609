//! The `[instructions]` table of a project's `dshlens.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::patterns::Patterns;
use crate::agent::Agent;
use crate::codes::{Code, Level};
use crate::files::Files;
use crate::report::Finding;
use crate::request::Error;
use crate::text;

/// What lies below one of these is data for tests, or is copied to make other projects.
const SAMPLE_FOLDERS: &str = "boilerplate demos evals examples fixture fixtures samples scaffold \
    scaffolds skeleton snapshots starters template templates test-data test_data testdata \
    third-party third_party vendor";

#[derive(Default, Deserialize)]
struct File {
    #[serde(default)]
    instructions: Config,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub(super) agents: Vec<Agent>,
    starts: Option<Vec<String>>,
    ignore: Patterns,
    levels: BTreeMap<Code, Setting>,
    #[serde(rename = "override")]
    overrides: Vec<Override>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    paths: Patterns,
    levels: BTreeMap<Code, Setting>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Setting {
    Off,
    Warning,
    Error,
}

impl Config {
    pub(super) fn read(files: &Files, root: &Path) -> Result<Self, Error> {
        let path = root.join("dshlens.toml");
        let mistake = |line, message: String| Error::Config { path: path.clone(), line, message };
        let Some(content) = files.read(&path) else { return Ok(Self::default()) };
        let content = content.map_err(|fault| mistake(None, fault.to_string()))?;
        if let Some(bad_encoding) = text::BadEncoding::of(&content.bytes) {
            return Err(mistake(None, format!("{bad_encoding}; save it as UTF-8")));
        }
        let text = content.text();
        let file: File = toml::from_str(&text).map_err(|error| {
            let line = error.span().map(|span| text::line_at(text.as_bytes(), span.start));
            mistake(line, error.message().to_owned())
        })?;
        Ok(file.instructions)
    }

    /// A test of directories relative to the root, if the project says where people start agents.
    pub(super) fn starts(&self) -> Option<impl Fn(&Path) -> bool> {
        let listed = self.starts.as_ref()?;
        let anchored =
            |dir: &String| format!("/{}", dir.trim_start_matches("./").trim_start_matches('/'));
        let patterns = Patterns::from(listed.iter().map(anchored).collect::<Vec<_>>());
        let has_root = listed.iter().any(|dir| matches!(dir.as_str(), "." | "./" | "/"));
        Some(move |dir: &Path| match dir.as_os_str().is_empty() {
            true => has_root,
            false => patterns.verdict(dir, true) == Some(true),
        })
    }

    /// `None` for a finding that the project does not want to hear of.
    pub(super) fn level_of(&self, finding: &Finding, root: &Path) -> Option<Level> {
        let relative =
            |path: &Path| path.strip_prefix(root).map(Path::to_owned).unwrap_or_default();
        let path = finding.path.as_deref().map(relative).unwrap_or_default();
        if self.ignore.covers(&path) {
            return None;
        }
        let overrides = self.overrides.iter().rev().filter(|it| it.paths.covers(&path));
        let mut tables = overrides.map(|it| &it.levels).chain([&self.levels]);
        match tables.find_map(|levels| levels.get(&finding.code)) {
            Some(Setting::Off) => None,
            Some(Setting::Warning) => Some(Level::Warning),
            Some(Setting::Error) => Some(Level::Error),
            None if is_sample(&path) || is_sample(&relative(&finding.cwd).join("file")) => {
                Some(Level::Warning)
            }
            None => Some(finding.level),
        }
    }
}

/// Whether a file is part of a fixture or a template. A skill may have any name.
fn is_sample(path: &Path) -> bool {
    let folders = path.parent().into_iter().flatten().filter_map(|name| name.to_str());
    folders.take_while(|name| !matches!(*name, "skills" | "agents" | "rules")).any(|name| {
        let name = name.trim_matches('_').to_ascii_lowercase();
        let is_like = |known: &str| name == known || name.ends_with(&format!("-{known}"));
        SAMPLE_FOLDERS.split(' ').any(is_like)
    })
}
