//! Patterns as Claude Code matches them: much like the lines of a `.gitignore`.

use crate::glob::{Dialect, Glob};

#[derive(Debug, Default)]
pub(crate) struct IgnoreList(Vec<IgnoreLine>);

#[derive(Debug)]
struct IgnoreLine {
    glob: Glob,
    negated: bool,
    directories_only: bool,
}

impl IgnoreList {
    pub(crate) fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let parse = |line: &str| {
            let line = if line.ends_with("\\ ") { line } else { line.trim_end() };
            let body = line.strip_prefix('!').unwrap_or(line);
            let path = body.strip_suffix('/').unwrap_or(body);
            if path.is_empty() || line.starts_with('#') {
                return None;
            }
            let directories_only = path != body;
            let anywhere = if path.contains('/') { "" } else { "**/" };
            // A trailing `/**` means everything inside, not the directory itself.
            let inside = if path.ends_with("/**") && !directories_only { "/*" } else { "" };
            let glob = Glob::new(
                &format!("{anywhere}{}{inside}", path.strip_prefix('/').unwrap_or(path)),
                Dialect::Rule,
            )?;
            Some(IgnoreLine { glob, negated: body != line, directories_only })
        };
        Self(lines.into_iter().filter_map(parse).collect())
    }

    /// What the last line that matches this very path says, if any does.
    fn verdict(&self, names: &[&str], is_dir: bool) -> Option<bool> {
        let applies =
            |line: &&IgnoreLine| (is_dir || !line.directories_only) && line.glob.matches(names);
        self.0.iter().rev().find(applies).map(|line| !line.negated)
    }

    /// Whether the file, or a directory above it, matches.
    pub(crate) fn covers(&self, names: &[&str]) -> bool {
        (1..=names.len())
            .any(|depth| self.verdict(&names[..depth], depth < names.len()) == Some(true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(lines: &str, path: &str) -> bool {
        IgnoreList::new(lines.lines()).covers(&path.split('/').collect::<Vec<_>>())
    }

    #[test]
    fn lines_anchor_negate_and_cover_directories() {
        assert!(covers("target/", "a/target/x"));
        assert!(!covers("target/", "a/target"));
        assert!(!covers("/target", "a/target/x"));
        assert!(!covers("*.md\n!AGENTS.md", "a/AGENTS.md"));
        assert!(covers("a/\n!a/AGENTS.md", "a/AGENTS.md"));
        assert!(!covers("a/**\n!a/AGENTS.md", "a/AGENTS.md"));
    }
}
