//! Patterns with the meaning of the lines of a `.gitignore`.

use std::path::Path;

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use crate::paths;

#[derive(Default, serde::Deserialize)]
#[serde(from = "Vec<String>")]
pub(super) struct Patterns(Vec<Pattern>);

impl From<Vec<String>> for Patterns {
    fn from(lines: Vec<String>) -> Self {
        Self::parse(lines.join("\n").as_bytes())
    }
}

impl Patterns {
    pub(super) fn parse(lines: &[u8]) -> Self {
        let parsed = gix_ignore::parse(lines, false);
        Self(parsed.map(|(pattern, ..)| pattern).collect())
    }

    /// What the last line that matches this very path says, if any does.
    pub(super) fn verdict(&self, relative: &Path, is_dir: bool) -> Option<bool> {
        let path = paths::slashed(relative);
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let mode = Mode::NO_MATCH_SLASH_LITERAL;
        let last = self.0.iter().rev().find(|pattern| {
            pattern.matches_repo_relative_path(
                path.as_str().into(),
                name_start,
                Some(is_dir),
                Case::Sensitive,
                mode,
            )
        });
        last.map(|pattern| !pattern.is_negative())
    }

    /// Whether the file, or a directory above it, matches.
    pub(super) fn covers(&self, relative: &Path) -> bool {
        let mut above = relative.ancestors().filter(|path| !path.as_os_str().is_empty());
        above.any(|path| self.verdict(path, path != relative) == Some(true))
    }
}
