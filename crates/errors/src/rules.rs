//! Users' own rules: the `[errors]` table of a `dshlens.toml`. They are data, and run nothing.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobSet};
use serde::Deserialize;
use toml::Spanned;

use crate::matchers::Registry;
use crate::matchers::data::{DataMatcher, Mistake, Pattern, Spec, USERS_PRIORITY};
use crate::text::Ownership;

/// More matchers, lines to ignore, and which code is the project's own. The default has none.
#[derive(Clone, Default)]
pub struct Rules {
    matchers: Vec<Arc<DataMatcher>>,
    ignored: Vec<Arc<Pattern>>,
    pub(crate) ownership: Ownership,
    registry: Arc<OnceLock<Arc<Registry>>>,
}

/// A mistake in a file of rules.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct RuleError {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    errors: Table,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    matcher: Vec<Spec>,
    ignore: Vec<Pattern>,
    first_party: Vec<Spanned<String>>,
    third_party: Vec<Spanned<String>>,
}

impl Rules {
    /// Adds the rules in a TOML text. After a mistake, none of them is added.
    pub fn add(&mut self, toml: &str) -> Result<(), RuleError> {
        self.try_to_add(toml).map_err(|Mistake { span, message }| {
            let line = toml.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
            RuleError { line, message }
        })
    }

    /// Offers every line to every matcher. It is slow, and there to test that the result is the same.
    #[doc(hidden)]
    pub fn without_skipping() -> Self {
        let registry = OnceLock::from(Arc::new(Registry::without_skipping()));
        Self { registry: Arc::new(registry), ..Self::default() }
    }

    fn try_to_add(&mut self, toml: &str) -> Result<(), Mistake> {
        let File { errors } = toml::from_str(toml).map_err(|error| Mistake {
            span: error.span().unwrap_or_default(),
            message: error.message().to_owned(),
        })?;
        let matchers =
            errors.matcher.into_iter().map(|spec| DataMatcher::new(spec, USERS_PRIORITY));
        let matchers: Vec<DataMatcher> = matchers.collect();
        matchers.iter().try_for_each(DataMatcher::check)?;
        errors.ignore.iter().try_for_each(Pattern::check)?;
        let first_party = globs(&errors.first_party)?;
        let third_party = globs(&errors.third_party)?;

        self.matchers.extend(matchers.into_iter().map(Arc::new));
        self.ignored.extend(errors.ignore.into_iter().map(Arc::new));
        self.ownership.add(first_party, third_party);
        self.registry = Arc::default();
        Ok(())
    }

    pub(crate) fn registry(&self) -> &Arc<Registry> {
        if self.matchers.is_empty() && self.registry.get().is_none() {
            return Registry::built_in();
        }
        self.registry.get_or_init(|| Arc::new(Registry::with(&self.matchers)))
    }

    pub(crate) fn ignores(&self, text: &str) -> bool {
        self.ignored.iter().any(|pattern| text.lines().any(|line| pattern.is_match(line)))
    }
}

/// Tools print a path from the root or from anywhere, so a glob matches the end of one.
fn globs(patterns: &[Spanned<String>]) -> Result<GlobSet, Mistake> {
    let mistake = |span, error: globset::Error| Mistake { span, message: error.kind().to_string() };
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let path = pattern.get_ref().trim_start_matches("./").trim_matches('/');
        for glob in [format!("**/{path}"), format!("**/{path}/**")] {
            set.add(Glob::new(&glob).map_err(|error| mistake(pattern.span(), error))?);
        }
    }
    set.build().map_err(|error| mistake(0..0, error))
}
