//! What one program of a command line checked, and whether that includes what another checked.
//!
//! Checks are saved with cards, so a field that is added needs a default.

use globset::GlobBuilder;
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use crate::files::{file_name, is_within};

/// What a program is run for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Tests,
    /// A type checker or a linter.
    Analysis,
    Build,
    /// One of the project's programs, or one that is not known.
    #[default]
    Program,
    /// A one-off experiment, such as `python -c`.
    Probe,
    /// Work that says nothing about the code, such as `mkdir`.
    Chore,
}

impl Purpose {
    /// Whether passing says that the project works.
    pub(crate) fn is_check(self) -> bool {
        matches!(self, Self::Tests | Self::Analysis | Self::Build)
    }

    pub(crate) fn is_one_off(self) -> bool {
        matches!(self, Self::Probe | Self::Chore)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ecosystem {
    Python,
    Node,
    Rust,
    Go,
    Java,
    C,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Check {
    /// A known tool's name, such as `cargo test`, or else the program's path or name.
    pub(crate) tool: String,
    pub(crate) purpose: Purpose,
    pub(crate) ecosystem: Ecosystem,
    /// The folder of the package or configuration that it ran under.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) home: String,
    /// Whether it also checks the packages inside its targets, as in a workspace.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) spans_packages: bool,
    /// Paths, globs and `path::test` names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) targets: Vec<String>,
    /// A test runs if any filter selects it, or if there is none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) filters: Vec<Filter>,
    /// Options that may leave something out. An option that is not known counts as one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) narrowing: Vec<String>,
    /// Options and variables that may bring faults out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) widening: Vec<String>,
    /// The arguments of a program that is not known, which must be the same to prove anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) arguments: Vec<String>,
    /// Whether it gives up at a failure.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stops_early: bool,
    /// Whether its tests end in another order each time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_shuffled: bool,
    /// Whether only the output names the tool, so that its targets are a guess.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_guessed: bool,
}

/// Regular expressions that select tests by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    pub(crate) all_of: Vec<String>,
    pub(crate) none_of: Vec<String>,
    /// Whether the name of the test's file is searched too.
    pub(crate) with_file: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TestId {
    pub(crate) file: Option<String>,
    /// Its suites, then its own name. Empty for a file that could not be loaded.
    pub(crate) path: Vec<String>,
}

impl TestId {
    /// Stands for tests that there was no room to name.
    pub(crate) fn unnamed() -> Self {
        Self { file: None, path: Vec::new() }
    }

    pub(crate) fn is_unnamed(&self) -> bool {
        self.file.is_none() && self.path.is_empty()
    }

    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Runners name more or fewer of the suites, so the shorter path decides.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        if self.path.is_empty() || other.path.is_empty() {
            return self == other;
        }
        let same_file = self.file.is_none() || other.file.is_none() || self.file == other.file;
        same_file && (self.path.ends_with(&other.path) || other.path.ends_with(&self.path))
    }

    /// Whether both are one test, or cases of one parametrized test.
    pub(crate) fn is_same_function(&self, other: &Self) -> bool {
        let parametrized = |test: &Self| test.name().split_once('[').map(|it| it.0.to_owned());
        self.is_same(other) || parametrized(self).is_some_and(|it| Some(it) == parametrized(other))
    }
}

impl Check {
    /// Whether this checks all that `earlier` did, were it the same tool.
    pub(crate) fn includes(&self, earlier: &Self) -> bool {
        let reaches = |target: &String| self.targets.iter().any(|own| contains(own, target));
        self.includes_options_of(earlier)
            && (self.spans_packages || self.home == earlier.home && !earlier.spans_packages)
            && earlier.targets.iter().all(reaches)
            && (self.filters.is_empty()
                || !earlier.filters.is_empty() && is_subset(&earlier.filters, &self.filters))
    }

    pub(crate) fn includes_options_of(&self, earlier: &Self) -> bool {
        self.arguments == earlier.arguments
            && is_subset(&self.narrowing, &earlier.narrowing)
            && is_subset(&earlier.widening, &self.widening)
    }

    /// Whether this checks all of `file`, which belongs to the package in `home`.
    pub(crate) fn reaches_file(&self, file: &str, home: &str) -> bool {
        self.reaches_package(home) && self.targets.iter().any(|target| contains(target, file))
    }

    fn reaches_package(&self, home: &str) -> bool {
        self.spans_packages || self.home == home
    }

    /// Whether this runs `test`, which `earlier` ran in the package in `home`.
    pub(crate) fn runs_test(&self, test: &TestId, home: &str, earlier: &Self) -> bool {
        let is_reached = match &test.file {
            Some(file) if test.path.is_empty() => {
                let names_it = |own: &String| own.split("::").next() == Some(file);
                let loads_it = self.reaches_file(file, home) || self.targets.iter().any(names_it);
                return loads_it && self.includes_options_of(earlier);
            }
            Some(file) => {
                let id = format!("{file}::{}", test.path.join("::"));
                self.reaches_package(home) && self.targets.iter().any(|own| contains(own, &id))
            }
            None => Self { filters: Vec::new(), ..self.clone() }.includes(earlier),
        };
        let is_selected =
            self.filters.is_empty() || self.filters.iter().any(|filter| filter.selects(test));
        is_reached && is_selected && self.includes_options_of(earlier)
    }

    /// Whether the two may have checked the same code.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meets = |own: &String| {
            other.targets.iter().any(|target| contains(own, target) || contains(target, own))
        };
        self.tool == other.tool && (self.targets == other.targets || self.targets.iter().any(meets))
    }
}

impl Filter {
    fn selects(&self, test: &TestId) -> bool {
        let file = test.file.as_deref().filter(|_| self.with_file).map(file_name);
        let name = file.into_iter().chain(test.path.iter().map(String::as_str));
        let name = name.collect::<Vec<_>>().join(" ");
        // A pattern that is not understood selects nothing for certain.
        let matches = |pattern: &String| {
            let regex = RegexBuilder::new(pattern).size_limit(1 << 20).build().ok()?;
            Some(regex.is_match(&name))
        };
        self.all_of.iter().all(|pattern| matches(pattern) == Some(true))
            && self.none_of.iter().all(|pattern| matches(pattern) == Some(false))
    }
}

fn is_subset<T: PartialEq>(items: &[T], all: &[T]) -> bool {
    items.iter().all(|item| all.contains(item))
}

/// Whether `target` includes `inner`. Either is a path, a glob or a `path::test` name.
pub(crate) fn contains(target: &str, inner: &str) -> bool {
    if target.contains("::") {
        let rest = inner.strip_prefix(target);
        return rest.is_some_and(|it| it.is_empty() || it.starts_with("::") || it.starts_with('['));
    }
    let path = inner.split("::").next().unwrap_or(inner);
    if is_within(path, target) {
        return true;
    }
    if !target.contains(['*', '?', '{']) || path.contains('*') {
        return false;
    }
    let glob = GlobBuilder::new(target).literal_separator(true).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
