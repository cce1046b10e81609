//! The project's files as the engine may see them, and paths relative to the project.

use std::sync::Arc;

/// Read-only access to a project's files. Paths are relative to its root and use `/`.
///
/// With them, a reader knows which file a printed path means and what `npm test` runs.
pub trait Files: Send + Sync {
    /// The absolute path of the root.
    fn root(&self) -> &str;

    /// The project's path for an absolute one, if that is inside the project.
    fn relative(&self, absolute: &str) -> Option<String> {
        let rest = absolute.strip_prefix(self.root().trim_end_matches('/'))?;
        (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_start_matches('/').to_owned())
    }

    /// Whether there is a file or a folder at `path`.
    fn exists(&self, path: &str) -> bool;

    /// How a disk that ignores case spells an existing path, if that differs.
    fn spelling(&self, _path: &str) -> Option<String> {
        None
    }

    /// The text of a file, unless it is missing or too large to be source.
    fn read(&self, path: &str) -> Option<String>;

    /// The project's own files whose path is `suffix`, or ends with `/` and `suffix`.
    fn find_by_suffix(&self, suffix: &str) -> Vec<String>;
}

/// The files of the project, if there is one. Without one, no file exists.
#[derive(Clone, Default)]
pub(crate) struct Tree(pub(crate) Option<Arc<dyn Files>>);

impl Tree {
    pub(crate) fn root(&self) -> Option<&str> {
        self.0.as_deref().map(Files::root)
    }

    /// `path` as seen from `directory`: relative to the root if it is inside, else absolute.
    pub(crate) fn join(&self, directory: &str, path: &str) -> String {
        let joined = normalize(&concatenate(directory, path));
        let Some(files) = &self.0 else { return joined };
        if !is_outside(&joined) {
            return joined;
        }
        let absolute = normalize(&concatenate(files.root(), &joined));
        files.relative(&absolute).unwrap_or(absolute)
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        !is_outside(path) && self.0.as_ref().is_some_and(|files| files.exists(path))
    }

    pub(crate) fn spelled(&self, path: String) -> String {
        self.0.as_ref().and_then(|files| files.spelling(&path)).unwrap_or(path)
    }

    pub(crate) fn read(&self, path: &str) -> Option<String> {
        self.0.as_ref().filter(|_| !is_outside(path))?.read(path)
    }

    pub(crate) fn find_by_suffix(&self, suffix: &str) -> Vec<String> {
        self.0.as_ref().map(|files| files.find_by_suffix(suffix)).unwrap_or_default()
    }

    /// The nearest of `directory` and the folders above it that holds one of `names`.
    pub(crate) fn nearest_with(&self, directory: &str, names: &[&str]) -> Option<String> {
        let holds = |folder: &&str| names.iter().any(|name| self.exists(&self.join(folder, name)));
        ancestors(directory).find(holds).map(String::from)
    }

    /// The folder of the package that a `package.json` or a `Cargo.toml` calls `name`.
    pub(crate) fn package_directory(&self, manifest: &str, name: &str) -> Option<String> {
        let declaration = regex!(r#"(?m-u)(?:^name *=|"name" *:) *"([!#-~]+)""#);
        let is_named = |path: &String| {
            let text = self.read(path).unwrap_or_default();
            let declared = declaration.captures(&text).and_then(|found| found.get(1));
            declared.is_some_and(|it| it.as_str() == name || file_name(it.as_str()) == name)
        };
        self.find_by_suffix(manifest).into_iter().find(is_named).map(|it| parent(&it).to_owned())
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

/// Whether a normalized path leaves the project.
pub(crate) fn is_outside(path: &str) -> bool {
    is_absolute(path) || path == ".." || path.starts_with("../")
}

fn concatenate(directory: &str, path: &str) -> String {
    if directory.is_empty() || is_absolute(path) {
        path.to_owned()
    } else {
        format!("{directory}/{path}")
    }
}

/// Without `.`, `..` and doubled separators. The root of the project is the empty path.
fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `path`, then each folder above it up to the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let has_parent = !is_outside(path);
    std::iter::successors(Some(path), move |path| {
        (has_parent && !path.is_empty()).then(|| parent(path))
    })
}

/// Whether `path` is `folder` or lies under it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    if folder.is_empty() {
        return !is_outside(path);
    }
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `path` is `suffix`, or ends with `/` and `suffix`.
pub(crate) fn has_suffix(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', '\\']))
}
