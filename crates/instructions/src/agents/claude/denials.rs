//! The `Read(…)` rules of `permissions.deny`, which keep a project's instruction files out too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::glob::PatternBudget;
use crate::ignore_list::IgnoreList;
use crate::paths;
use crate::start::Start;

#[derive(Default)]
pub(super) struct Denials {
    denies_all: bool,
    /// Patterns as in a `.gitignore` of that directory, ignoring case.
    lists: Vec<(PathBuf, IgnoreList)>,
}

impl Denials {
    /// Each rule comes with the directory that a single leading `/` stands for.
    pub(super) fn new<'a>(start: Start, rules: impl Iterator<Item = (&'a str, &'a Path)>) -> Self {
        let mut denies_all = false;
        let mut patterns: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        let mut room = PatternBudget::new();
        for (rule, own_base) in rules.take_while(|(rule, _)| room.takes(rule.len())) {
            denies_all |= matches!(rule, "Read" | "Read(*)");
            let Some(pattern) = rule.strip_prefix("Read(").and_then(|it| it.strip_suffix(')'))
            else {
                continue;
            };
            let (base, pattern) = match pattern.as_bytes() {
                [b'/', b'/', ..] => (Path::new("/"), &pattern[1..]),
                [b'~', b'/', ..] => (start.home(), &pattern[1..]),
                [b'/', ..] => (own_base, pattern),
                _ => (start.cwd, pattern.strip_prefix("./").unwrap_or(pattern)),
            };
            let pattern =
                pattern.strip_suffix("/**").filter(|it| !it.is_empty()).unwrap_or(pattern);
            patterns.entry(base.to_owned()).or_default().push(pattern.to_lowercase());
        }
        let list = |lines: Vec<String>| IgnoreList::new(lines.iter().map(String::as_str));
        let lists = patterns.into_iter().map(|(base, lines)| (base, list(lines))).collect();
        Self { denies_all, lists }
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.denies_all
            || self.lists.iter().any(|(base, list)| {
                path.strip_prefix(base).is_ok_and(|relative| {
                    let relative = paths::slashed(relative).to_lowercase();
                    list.covers(&relative.split('/').collect::<Vec<_>>())
                })
            })
    }
}
