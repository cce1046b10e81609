//! Fuzzy completion of `@` paths. Walking and matching both stay off the thread that draws.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

use super::Composer;
use crate::context::{Context, DraftEdit};

const MAX_INDEXED_PATHS: usize = 100_000;
const MAX_MATCHES: usize = 50;
const MAX_MENTION_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Paths {
    /// Kept only while a mention is being typed, so the next one sees new files.
    index: Option<Arc<Vec<String>>>,
    /// The mention that `matches` answers.
    answered: Option<String>,
    matches: Vec<String>,
    /// Where the search that is under way leaves its result.
    searching: Option<Receiver<Paths>>,
}

impl Paths {
    pub(super) fn matches(&self) -> &[String] {
        &self.matches
    }

    /// Whether the matches are still those of an earlier mention.
    pub(super) fn is_behind(&self, mention: &str) -> bool {
        self.answered.as_deref() != Some(mention)
    }
}

impl Composer {
    /// The word before the cursor, if it starts with `@`.
    pub(super) fn mention(&self) -> Option<&str> {
        let before = self.editor.before_cursor();
        let near =
            &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_MENTION_BYTES))..];
        near.rsplit(char::is_whitespace).next().filter(|word| word.starts_with('@'))
    }
}

pub(super) fn mention_of(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\"") } else { format!("@{path}") }
}

impl Composer {
    /// Brings the matches up to date with the draft, one search at a time.
    pub(super) fn match_paths(&mut self, cx: &mut Context) {
        if let Some(search) = &self.paths.searching {
            let Ok(found) = search.try_recv() else { return };
            self.paths = found;
        }
        let mention = self.mention().map(str::to_owned);
        if self.paths.answered == mention {
            return;
        }
        let Some(mention) = mention else { return self.paths = Paths::default() };
        let (sender, result) = mpsc::channel();
        self.paths.searching = Some(result);
        let index = self.paths.index.clone();
        let directory = cx.working_directory();
        let search = move |_| {
            let index = index.unwrap_or_else(|| Arc::new(walk(&directory)));
            let matches = best_matches(&index, &mention[1..]);
            let answered = Some(mention);
            let _ = sender.send(Paths { index: Some(index), answered, matches, searching: None });
        };
        cx.in_background(search, |cx, ()| cx.edit_draft(DraftEdit::RefreshPaths));
    }
}

/// Shallow paths first, which is also how ties between matches fall.
fn walk(root: &Path) -> Vec<String> {
    let mut walker = ignore::WalkBuilder::new(root);
    walker.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let name = |entry: ignore::DirEntry| {
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        Some(format!("{}{slash}", entry.path().strip_prefix(root).ok()?.to_str()?))
    };
    let mut paths: Vec<String> =
        walker.build().flatten().skip(1).filter_map(name).take(MAX_INDEXED_PATHS).collect();
    paths
        .sort_by_cached_key(|path| (path.trim_end_matches('/').matches('/').count(), path.clone()));
    paths
}

fn best_matches(index: &[String], query: &str) -> Vec<String> {
    let pattern = Pattern::new(query, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy);
    let ranked = pattern.match_list(index, &mut Matcher::new(Config::DEFAULT.match_paths()));
    ranked.into_iter().take(MAX_MATCHES).map(|(path, _)| path.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Bench;

    #[test]
    fn a_mention_completes_where_the_agent_has_moved_to() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("moved.txt"), "").unwrap();
        let mut bench = Bench::new();
        bench.session().projections.working_directory = folder.path().to_str().map(str::to_owned);
        let mut composer = Composer::default();
        bench.run(|cx| composer.paste("@mov", cx));
        bench.run(|cx| composer.apply(DraftEdit::RefreshPaths, cx));
        assert_eq!(composer.paths.matches(), ["moved.txt"]);
    }
}
