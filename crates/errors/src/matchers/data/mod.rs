//! Matchers that are data: the TOML files here, and users' own. docs/rules.md gives the format.

mod block;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

pub(super) use block::open;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::signs::{Scope, Sign, Speaker};
use crate::card::{Category, Language};
use crate::finding::Tool;
use crate::text::Words;

const BUILT_IN_PRIORITY: i32 = 150;
pub(crate) const USERS_PRIORITY: i32 = 300;
const MAX_REGEX_BYTES: usize = 2 << 20;
const GROUPS: [&str; 9] =
    ["message", "type", "cause", "code", "file", "innermost_file", "line", "column", "test"];

macro_rules! files {
    ($($name:literal)*) => { &[$(include_str!(concat!($name, ".toml"))),*] };
}

const FILES: &[&str] = files! {
    "android" "apt" "astro" "biome" "bun" "dart" "deno" "docker" "dotnet" "elixir" "formatters"
    "git" "go" "golangci-lint" "karma" "kubectl" "lambda" "minitest" "msvc-link" "nextest" "php"
    "pip" "playwright" "prisma" "psql" "react-scripts" "rspec" "rubocop" "ruby" "scala" "shell"
    "swift" "tap" "terraform" "uv"
};

/// One `[[matcher]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spec {
    name: String,
    language: Option<Language>,
    category: Option<Category>,
    priority: Option<i32>,
    #[serde(default)]
    triggers: Vec<Spanned<String>>,
    #[serde(default)]
    weight: SpecWeight,
    start: Pattern,
    unless: Option<Pattern>,
    above: Option<Pattern>,
    unless_above: Option<Pattern>,
    #[serde(default)]
    maybe_above: Vec<Pattern>,
    #[serde(default)]
    lines: Vec<Pattern>,
    split: Option<Pattern>,
    until: Option<Pattern>,
    last: Option<Pattern>,
    success: Option<Pattern>,
    passed: Option<Pattern>,
    #[serde(default)]
    needs_file: bool,
    #[serde(default)]
    needs_message: bool,
    #[serde(default)]
    needs_test: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SpecWeight {
    #[default]
    Certain,
    /// A card only if nothing before it has explained the failure.
    Verdict,
    /// A card only if the command fails and nothing better turns up.
    Weak,
}

pub(crate) struct DataMatcher {
    pub(super) tool: Tool,
    pub(super) priority: i32,
    pub(super) triggers: Vec<String>,
    spec: Spec,
}

/// A regular expression that is compiled on first use, so that start-up pays for none.
#[derive(Deserialize)]
#[serde(from = "Spanned<String>")]
pub(crate) struct Pattern {
    source: Spanned<String>,
    regex: OnceLock<Result<Regex, regex::Error>>,
}

/// What is wrong in a TOML text, and at which of its bytes.
pub(crate) struct Mistake {
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
}

impl From<Spanned<String>> for Pattern {
    fn from(source: Spanned<String>) -> Self {
        Self { source, regex: OnceLock::new() }
    }
}

impl Pattern {
    fn regex(&self) -> &Result<Regex, regex::Error> {
        let compile =
            || RegexBuilder::new(self.source.get_ref()).size_limit(MAX_REGEX_BYTES).build();
        self.regex.get_or_init(compile)
    }

    pub(crate) fn is_match(&self, line: &str) -> bool {
        self.regex().as_ref().is_ok_and(|regex| regex.is_match(line))
    }

    fn groups(&self) -> impl Iterator<Item = &str> {
        self.regex().iter().flat_map(Regex::capture_names).flatten().map(group_of)
    }

    fn captures<'a>(&self, line: &'a str) -> Option<Captures<'a>> {
        // Finding no match is far cheaper without the groups.
        self.regex().as_ref().ok().filter(|regex| regex.is_match(line))?.captures(line)
    }

    pub(crate) fn check(&self) -> Result<(), Mistake> {
        let mistake = |message| Mistake { span: self.source.span(), message };
        let regex = self.regex().as_ref().map_err(|error| {
            let reason = error.to_string();
            let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
            mistake(format!("this is no regular expression: {reason}"))
        })?;
        match regex.capture_names().flatten().find(|name| !GROUPS.contains(&group_of(name))) {
            Some(name) => {
                Err(mistake(format!("the group `{name}` is none of {}", GROUPS.join(", "))))
            }
            None => Ok(()),
        }
    }
}

/// `message2` is another `message`, since a pattern cannot use one name twice.
fn group_of(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

impl DataMatcher {
    pub(crate) fn new(spec: Spec, usual_priority: i32) -> Self {
        let language = spec.language.unwrap_or(Language::Unknown);
        Self {
            tool: Tool::new(
                interned(&spec.name),
                language,
                spec.category.unwrap_or(Category::Build),
            ),
            priority: spec.priority.unwrap_or(usual_priority),
            triggers: spec.triggers.iter().map(|word| word.get_ref().clone()).collect(),
            spec,
        }
    }

    /// Compiles its patterns.
    pub(crate) fn check(&self) -> Result<(), Mistake> {
        let Spec {
            triggers,
            start,
            unless,
            above,
            unless_above,
            maybe_above,
            lines,
            split,
            until,
            last,
            success,
            passed,
            ..
        } = &self.spec;
        if let Some(short) = triggers.iter().find(|word| word.get_ref().len() < Words::MIN_BYTES) {
            let message = format!("a trigger needs {} bytes or more", Words::MIN_BYTES);
            return Err(Mistake { span: short.span(), message });
        }
        let optional = [unless, above, unless_above, split, until, last, success, passed]
            .into_iter()
            .flatten();
        [start]
            .into_iter()
            .chain(optional)
            .chain(maybe_above)
            .chain(lines)
            .try_for_each(Pattern::check)
    }

    pub(super) fn has_success_line(&self) -> bool {
        self.spec.success.is_some() || self.spec.passed.is_some()
    }

    pub(super) fn sign(&self, line: &str) -> Option<Sign> {
        let matches = |pattern: &Option<Pattern>| pattern.iter().any(|it| it.is_match(line));
        let everything = matches(&self.spec.success).then_some(Scope::Everything);
        let scope =
            everything.or_else(|| matches(&self.spec.passed).then_some(Scope::SomeTests))?;
        Some(Sign::Success(scope, Speaker::Tool(self.tool.name)))
    }
}

/// Each name is kept once for the life of the process, however often rules are read.
fn interned(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(name);
    name
}

pub(super) fn built_in() -> &'static [Arc<DataMatcher>] {
    #[derive(Deserialize)]
    struct File {
        matcher: Vec<Spec>,
    }

    static MATCHERS: LazyLock<Vec<Arc<DataMatcher>>> = LazyLock::new(|| {
        // The examples at a file's end are for the tests.
        let rules = FILES.iter().filter_map(|file| file.split("\n[[example]]").next());
        let file: File =
            toml::from_str(&rules.collect::<String>()).expect("the built-in rules are valid");
        file.matcher
            .into_iter()
            .map(|spec| Arc::new(DataMatcher::new(spec, BUILT_IN_PRIORITY)))
            .collect()
    });
    &MATCHERS
}

#[test]
fn every_built_in_matcher_is_sound_and_has_triggers() {
    for matcher in built_in() {
        let mistake = matcher.check().err().map(|mistake| mistake.message);
        assert_eq!(mistake, None, "{}", matcher.spec.start.source);
        assert!(!matcher.triggers.is_empty(), "{}", matcher.spec.start.source);
    }
}
