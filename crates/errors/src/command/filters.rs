//! Turns each runner's way of selecting tests by name into regular expressions.
//!
//! They are matched against a test's suites and name, with spaces between them.

use regex::escape;

use crate::check::Filter;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Regex,
    RegexWithoutCase,
    /// unittest's `-k`, which may have a `*`.
    Substring,
    /// pytest's `-k`: words with `and`, `or` and `not`.
    Keywords,
    /// Part of `module::test`.
    RustPath,
    /// A regular expression for each level of `Test/subtest`.
    GoPath,
    /// `Class#method` or `package.Class.method`, with `*` and commas.
    JavaName,
}

pub(super) fn read(text: &str, syntax: Syntax) -> Vec<Filter> {
    let matching = |pattern: String| Filter { all_of: vec![pattern], ..Filter::default() };
    match syntax {
        Syntax::Regex => vec![matching(text.to_owned())],
        Syntax::RegexWithoutCase => vec![matching(format!("(?i){text}"))],
        Syntax::Substring => vec![matching(wildcards(&text.replace('.', " ")))],
        Syntax::RustPath => vec![matching(escape(&text.replace("::", " ")))],
        Syntax::GoPath => vec![go_levels(text)],
        Syntax::JavaName => text.split(',').map(|name| matching(java_name(name))).collect(),
        Syntax::Keywords if text.contains(['(', ')']) => {
            // Brackets are not worked out: the filter is only ever equal to itself.
            vec![matching(format!("^{}$", escape(text)))]
        }
        Syntax::Keywords => text.split(" or ").map(keywords).collect(),
    }
}

/// For `cargo test NAME -- --exact`.
pub(super) fn exact(name: &str) -> Filter {
    let pattern = format!("^{}$", escape(&name.replace("::", " ")));
    Filter { all_of: vec![pattern], ..Filter::default() }
}

fn wildcards(text: &str) -> String {
    escape(text).replace(r"\*", ".*")
}

fn keywords(conjunction: &str) -> Filter {
    let mut filter = Filter { with_file: true, ..Filter::default() };
    for term in conjunction.split(" and ").map(str::trim) {
        let (list, word) = match term.strip_prefix("not ") {
            Some(word) => (&mut filter.none_of, word.trim()),
            None => (&mut filter.all_of, term),
        };
        list.push(format!("(?i){}", escape(word)));
    }
    filter
}

fn go_levels(text: &str) -> Filter {
    let level = |(depth, pattern): (usize, &str)| {
        let pattern = pattern.replace('$', "(?: |$)").replace('^', r"(?:^| )");
        format!("^(?:[^ ]+ ?){{{depth}}}[^ ]*(?:{pattern})")
    };
    Filter { all_of: text.split('/').enumerate().map(level).collect(), ..Filter::default() }
}

/// A test's path is its class and its method.
fn java_name(name: &str) -> String {
    let parts: Vec<&str> = name.split(['.', '#']).collect();
    let is_class = |part: &&str| part.starts_with(|c: char| c.is_ascii_uppercase() || c == '*');
    let class = parts.iter().position(is_class).unwrap_or(0);
    let method =
        parts.get(class + 1).map_or(".*".to_owned(), |it| wildcards(it).replace(r"\+", "|"));
    format!("^{} (?:{method})$", wildcards(parts[class]))
}
