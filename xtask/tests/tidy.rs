//! House rules that a compiler cannot check.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn crates_depend_only_along_the_arrows() {
    for folder in entries(&root().join("crates")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let allowed: &[&str] = match name {
            "dshlens" => continue,
            "tui" => &["lens", "term", "harness", "project", "errors", "instructions"],
            "lens" => &["harness", "project", "errors", "instructions"],
            "integrations" => &["project", "errors", "instructions"],
            "project" => &["errors", "instructions"],
            _ => &[],
        };
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for line in manifest.lines().filter_map(|line| line.strip_prefix("dshlens-")) {
            let sibling = line.split(['.', ' ']).next().unwrap();
            assert!(allowed.contains(&sibling), "{name} must not depend on {sibling}");
        }
    }
}

/// Every file under `path`, which must exist.
fn files(path: PathBuf) -> Vec<PathBuf> {
    assert!(path.exists(), "{} has moved; name its new place here", path.display());
    if path.is_dir() { entries(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

/// A feature reads the state and returns actions, so it can be tested without DSH.
#[test]
fn no_feature_of_the_terminal_names_the_app() {
    let source = root().join("crates/tui/src");
    for path in files(source.clone()) {
        if path.starts_with(source.join("app")) || path == source.join("lib.rs") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let names_it = text.contains("app::") || words.any(|word| word == "App");
        assert!(!names_it, "{} must go through Context", path.display());
    }
}

/// Harness's own `spawn` and `fork` are ordinary words too, and `/fork` is a command. They count as
/// string literals, in the files of the transcript and `/work` or beside a word for a provider.
fn provider_named_in(file: &str, line: &str) -> Option<&'static str> {
    let line = line.to_lowercase();
    let is_near = ["work", "transcript", "printer", "cards"].iter().any(|name| file.contains(name))
        || ["backend", "provider"].iter().any(|word| line.contains(word));
    let literals = ["\"spawn\"", "\"fork\""].into_iter().filter(|_| is_near);
    let mut names = ["codex", "claude", "gemini"].into_iter().chain(literals);
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric());
    (names.find(|name| line.contains(name)))
        .or_else(|| words.any(|word| word.starts_with("acp")).then_some("acp"))
}

#[test]
fn the_code_behind_the_transcript_and_work_names_no_provider() {
    let crates = ["harness", "lens", "term", "tui"].map(|name| format!("crates/{name}/src"));
    let folders = crates.into_iter().chain(["plugin/host".to_owned()]);
    for path in folders.flat_map(|folder| files(root().join(folder))) {
        let file = path.strip_prefix(root()).unwrap().to_str().unwrap();
        // Comparing what the agents were told is the one feature that has to know them.
        // One of DSH's own apps is called `acp` too.
        if file.contains("instructions") || file == "crates/harness/src/apps.rs" {
            continue;
        }
        for (index, line) in fs::read_to_string(&path).unwrap().lines().enumerate() {
            assert_eq!(
                provider_named_in(file, line),
                None,
                "{file}:{} names a provider",
                index + 1
            );
        }
    }
}

#[test]
fn a_providers_name_is_found_however_it_is_spelled() {
    let lines = [
        ("app.rs", "is_CodexChild", Some("codex")),
        ("app.rs", "AcpRow", Some("acp")),
        ("app.rs", "backend == \"fork\"", Some("\"fork\"")),
        ("work/rows.rs", "\"spawn\" => 1", Some("\"spawn\"")),
        ("work/rows.rs", "thread::spawn(a_fork)", None),
        ("commands/mod.rs", "in_session(\"fork\")", None),
    ];
    for (file, line, name) in lines {
        assert_eq!(provider_named_in(file, line), name, "{line}");
    }
}

/// The top-level modules that `module` names, outside its tests and comments.
fn imports_of(module: &Path) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in files(module.to_owned()) {
        let text = fs::read_to_string(path).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        for line in lines.filter(|line| !line.trim_start().starts_with("//")) {
            for rest in line.split("crate::").skip(1) {
                let paths =
                    rest.strip_prefix('{').map_or(vec![rest], |it| it.split(", ").collect());
                let first_word = |path: &str| {
                    path.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
                };
                names.extend(paths.into_iter().map(first_word));
            }
        }
    }
    names
}

#[test]
fn the_libraries_modules_import_in_no_cycle() {
    for name in ["errors", "instructions"] {
        let modules = entries(&root().join("crates").join(name).join("src"));
        let stem = |path: &PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut left: BTreeMap<_, _> =
            modules.iter().map(|it| (stem(it), imports_of(it))).collect();
        while let Some(leaf) = left.keys().find(|name| {
            left[*name].iter().all(|import| import == *name || !left.contains_key(import))
        }) {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "these modules of {name} lead to a cycle: {:?}", left.keys());
    }
}
