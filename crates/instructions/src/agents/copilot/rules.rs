//! Copilot CLI's rules: `*.instructions.md`, scoped by `applyTo`, and Claude Code's, by `paths`.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use crate::agents::definitions;
use crate::front_matter::FrontMatter;
use crate::paths;
use crate::start::Start;
use crate::yaml::Value;

/// dshlens's own cap on the entries of one folder of rules, which a link can make endless.
const MAX_ENTRIES: usize = 10_000;

pub(super) struct Rule {
    pub(super) path: PathBuf,
    /// Empty for a rule that is for every file.
    pub(super) patterns: Vec<String>,
    pub(super) is_excluded: bool,
}

impl Rule {
    fn read(start: Start, path: PathBuf, key: &str) -> Self {
        let front = FrontMatter::of(start, &path);
        let keys = front.strict.as_ref().unwrap_or(&Value::Null);
        let mut patterns = match keys.get(key) {
            Some(Value::List(items)) => {
                items.iter().filter_map(Value::as_text).flat_map(split).collect()
            }
            Some(Value::Text(text)) => split(text),
            _ if front.strict.is_none() => front.line_value(key).map(split).unwrap_or_default(),
            _ => Vec::new(),
        };
        if patterns.iter().all(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*")) {
            patterns.clear();
        }
        let is_excluded =
            definitions::optional(keys, "excludeAgent").is_some_and(|it| it == "coding-agent");
        Self { path, patterns, is_excluded }
    }

    /// `file` is relative to the git root. A pattern with no slash is for a name anywhere.
    pub(super) fn applies_to(&self, file: Option<&Path>) -> bool {
        let matches = |pattern: &String| {
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = format!("{anywhere}{}", pattern.strip_prefix("./").unwrap_or(pattern));
            let glob =
                file.and_then(|_| GlobBuilder::new(&pattern).literal_separator(true).build().ok());
            glob.zip(file).is_some_and(|(glob, file)| glob.compile_matcher().is_match(file))
        };
        self.patterns.is_empty() || self.patterns.iter().any(matches)
    }
}

/// At the commas outside braces.
fn split(text: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

pub(super) fn of_directory(start: Start, dir: &Path) -> Vec<Rule> {
    let claude = files(start, &dir.join(".claude/rules"), ".md");
    let mut rules = in_folder(start, &dir.join(".github/instructions"));
    rules.extend(claude.into_iter().map(|path| Rule::read(start, path, "paths")));
    rules
}

pub(super) fn in_folder(start: Start, folder: &Path) -> Vec<Rule> {
    let found = files(start, folder, ".instructions.md");
    found.into_iter().map(|path| Rule::read(start, path, "applyTo")).collect()
}

fn files(start: Start, top: &Path, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut pending = vec![top.to_owned()];
    for _ in 0..MAX_ENTRIES {
        let Some(path) = pending.pop() else { break };
        let name = paths::file_name(&path);
        if start.files.is_dir(&path) && (path == top || !start.files.is_link(&path)) {
            let entries = start.files.list(&path).unwrap_or_default();
            pending.extend(entries.iter().rev().map(|entry| path.join(&entry.name)));
        } else if name.ends_with(ending) && !name.starts_with('.') {
            found.push(path);
        }
    }
    found
}
