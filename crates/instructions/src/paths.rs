//! Path arithmetic that touches no disk, and the short names by which messages call files.

use std::path::{Component, Path, PathBuf};

use serde::Serializer;

/// `path` taken from `base`, with `.` and `..` removed by name alone.
pub(crate) fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut result = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                result.pop();
            }
            other => result.push(other),
        }
    }
    result
}

/// Like [`absolute`], with a leading `~` standing for `home`.
pub(crate) fn expand(home: &Path, base: &Path, path: impl AsRef<Path>) -> PathBuf {
    match path.as_ref().strip_prefix("~") {
        Ok(rest) => absolute(home, rest),
        Err(_) => absolute(base, path),
    }
}

/// The directories from `top` down to `bottom`, both included. Empty unless `top` holds `bottom`.
pub(crate) fn chain<'a>(top: &Path, bottom: &'a Path) -> Vec<&'a Path> {
    let mut chain: Vec<_> = bottom.ancestors().take_while(|dir| dir.starts_with(top)).collect();
    chain.reverse();
    chain
}

/// The directories strictly below `top` that lead to `file`, downward.
pub(crate) fn leading_to<'a>(top: &Path, file: &'a Path) -> Vec<&'a Path> {
    chain(top, parent(file)).into_iter().skip(1).collect()
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The last component, or nothing if there is none or it is not Unicode.
pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// A relative path as text, with forward slashes on every platform.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The directory that a file applies to: the one holding its `.claude`, else its own.
pub(crate) fn owner(file: &Path) -> &Path {
    parent(parent(file).ancestors().find(|dir| dir.ends_with(".claude")).unwrap_or(file))
}

/// Names files by their place in the repository or under `~`.
#[derive(Clone, Debug)]
pub(crate) struct Names {
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
}

impl Names {
    /// Never absolute: a file in neither place is reached from the repository with `..`.
    pub(crate) fn portable(&self, path: &Path) -> String {
        self.near(path).unwrap_or_else(|| {
            let climb = self
                .root
                .ancestors()
                .enumerate()
                .find_map(|(up, dir)| Some((up, path.strip_prefix(dir).ok()?)));
            let (up, rest) = climb.unwrap_or((0, Path::new(file_name(path))));
            without_slug(&format!("{}{}", "../".repeat(up), slashed(rest)))
        })
    }

    /// For this machine's user, to whom a far file is clearer by its absolute path.
    pub(crate) fn local(&self, path: &Path) -> String {
        self.near(path).unwrap_or_else(|| path.to_string_lossy().into_owned())
    }

    fn near(&self, path: &Path) -> Option<String> {
        let in_root = path.strip_prefix(&self.root).ok();
        // Started in `/` or in home itself, the user's own files are still best known by `~`.
        let in_home = path
            .strip_prefix(&self.home)
            .ok()
            .filter(|_| in_root.is_none() || self.home.starts_with(&self.root));
        let name = match in_home {
            Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
            Some(rest) => format!("~/{}", slashed(rest)),
            None => slashed(in_root?),
        };
        Some(if name.is_empty() { ".".to_owned() } else { without_slug(&name) })
    }
}

/// Claude Code names a project's memory directory after the project's absolute path.
fn without_slug(name: &str) -> String {
    const MEMORY: &str = "/memory/MEMORY.md";
    match name.strip_suffix(MEMORY).and_then(|rest| rest.rsplit_once("/projects/")) {
        Some((config, slug)) if is_slug(slug) => {
            format!("{config}/projects/*{MEMORY}")
        }
        _ => name.to_owned(),
    }
}

/// `/home/dev` gives `-home-dev`, and `C:\Users` gives `C--Users`.
fn is_slug(name: &str) -> bool {
    matches!(name.as_bytes(), [b'-', ..] | [_, b'-', b'-', ..]) && !name.contains('/')
}

/// Serde refuses a path that is not Unicode; a report should survive one.
pub(crate) fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

pub(crate) fn lossy_option<S: Serializer>(
    path: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match path {
        Some(path) => lossy(path, serializer),
        None => serializer.serialize_none(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portable_names_are_never_absolute() {
        let names = Names { root: "/home/dev/repo".into(), home: "/home/dev".into() };
        let name = |path| names.portable(Path::new(path));
        assert_eq!(name("/home/dev/repo"), ".");
        assert_eq!(name("/home/dev/repo/pkg/AGENTS.md"), "pkg/AGENTS.md");
        assert_eq!(name("/home/dev/.codex/AGENTS.md"), "~/.codex/AGENTS.md");
        assert_eq!(name("/home/CLAUDE.md"), "../../CLAUDE.md");
        assert_eq!(
            name("/home/dev/.claude/projects/-home-dev-repo/memory/MEMORY.md"),
            "~/.claude/projects/*/memory/MEMORY.md"
        );
    }

    #[test]
    fn a_file_in_dot_claude_speaks_for_the_directory_above() {
        assert_eq!(owner(Path::new("/r/p/.claude/rules/a/b.md")), Path::new("/r/p"));
        assert_eq!(owner(Path::new("/r/p/AGENTS.md")), Path::new("/r/p"));
    }
}
