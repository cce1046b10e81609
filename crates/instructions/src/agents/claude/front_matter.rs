//! A rule's front matter: where it ends, how Claude Code repairs it, and what `paths` then means.

use crate::front_matter::{is_special, misplaced, repair};
use crate::glob::{self, PatternBudget};
use crate::ignore_list::IgnoreList;
use crate::text::{self, is_js_space};
use crate::yaml::{self, Value};

/// How other tools spell `paths`.
pub(super) const FOREIGN_KEYS: [&str; 6] = ["globs", "glob", "applyTo", "path", "Paths", "PATHS"];

/// A way in which a rule does not do what its author meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    WrongKey,
    BrokenYaml,
    Misplaced,
    EmptyList,
    DeadPattern,
    /// Past dshlens's own cap, which braces and aliases reach from a short text.
    TooManyPatterns,
}

pub(super) struct Scope {
    pub(super) patterns: Vec<String>,
    matcher: IgnoreList,
}

impl Scope {
    fn new(paths: &Value, room: &mut PatternBudget) -> Option<Self> {
        let mut patterns = Vec::new();
        let mut pending = vec![paths];
        while let Some(value) = pending.pop().filter(|_| !room.has_run_out()) {
            match value {
                Value::List(items) if room.takes(items.len()) => pending.extend(items.iter().rev()),
                Value::Text(text) => patterns.extend(split_patterns(text, room)),
                _ => {}
            }
        }
        let effective = patterns
            .iter()
            .map(|pattern| pattern.strip_suffix("/**").unwrap_or(pattern).to_lowercase());
        let effective: Vec<_> = effective.filter(|pattern| !pattern.is_empty()).collect();
        let matcher = IgnoreList::new(effective.iter().map(String::as_str));
        effective.iter().any(|pattern| pattern != "**").then_some(Self { patterns, matcher })
    }

    pub(super) fn matches(&self, relative: &str) -> bool {
        self.matcher.covers(&relative.to_lowercase().split('/').collect::<Vec<_>>())
    }

    fn has_dead_pattern(&self) -> bool {
        self.patterns.iter().any(|pattern| {
            let is_unparsed_list = pattern.starts_with("[\"")
                || (pattern.starts_with('[')
                    && pattern.split(']').next().is_some_and(|class| class.contains('*')));
            let escapes_nothing =
                |rest: &str| rest.starts_with(char::is_alphanumeric) || rest.starts_with("**");
            is_unparsed_list
                || pattern.split('\\').skip(1).any(escapes_nothing)
                || pattern.starts_with(['“', '‘'])
                || pattern.starts_with("./")
                || pattern.starts_with("../")
                || pattern.contains(" #")
                || pattern.contains('\n')
        })
    }
}

/// Splits at the commas outside braces, then expands the braces.
fn split_patterns(text: &str, room: &mut PatternBudget) -> Vec<String> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    let choices = |inside: &str| {
        (!inside.is_empty())
            .then(|| inside.split(',').map(|choice| choice.trim().to_owned()).collect())
    };
    let mut patterns = Vec::new();
    for part in parts {
        if !room.takes(part.len()) {
            break;
        }
        let expanded = glob::expand_braces(text::js_trim(part), choices).into_iter();
        let is_blank = text::js_trim(part).is_empty();
        patterns.extend(expanded.take_while(|pattern| !is_blank && room.takes(pattern.len())));
    }
    patterns
}

pub(super) struct FrontMatter<'a> {
    /// What follows the front matter.
    pub(super) body: &'a str,
    pub(super) scope: Option<Scope>,
    pub(super) flaws: Vec<(Flaw, usize)>,
}

pub(super) fn split(file: &str) -> FrontMatter<'_> {
    let Some((yaml, body)) = fenced(file) else {
        let below = misplaced(file).unwrap_or(0);
        let opens = text::js_trim(&file[below..]).starts_with("---");
        let lines_above = file[..below].matches('\n').count();
        // Lines that end in a bare CR open no front matter either.
        let head = file
            .lines()
            .flat_map(|line| line.split('\r'))
            .take(lines_above + 10)
            .collect::<Vec<_>>()
            .join("\n");
        let flaw =
            line_of_key(&head, "paths").filter(|_| opens).map(|line| (Flaw::Misplaced, line));
        return FrontMatter { body: file, scope: None, flaws: Vec::from_iter(flaw) };
    };
    let head = &file[..file.len() - body.len()];
    let at = |flaw, key| line_of_key(head, key).map(|line| (flaw, line));
    let Ok(value) = yaml::parse(yaml).or_else(|_| yaml::parse(&repair(yaml, is_special))) else {
        let flaw = at(Flaw::BrokenYaml, "paths")
            .or_else(|| FOREIGN_KEYS.iter().find_map(|key| at(Flaw::WrongKey, key)));
        return FrontMatter { body, scope: None, flaws: Vec::from_iter(flaw) };
    };
    let room = &mut PatternBudget::new();
    let scope = value.get("paths").and_then(|paths| Scope::new(paths, room));
    let flaw = match &scope {
        _ if room.has_run_out() => at(Flaw::TooManyPatterns, "paths"),
        Some(scope) => at(Flaw::DeadPattern, "paths").filter(|_| scope.has_dead_pattern()),
        None if matches!(value.get("paths"), Some(Value::List(items)) if items.is_empty()) => {
            at(Flaw::EmptyList, "paths")
        }
        None if value.get("paths").is_some()
            || value.get("alwaysApply") == Some(&Value::Bool(true)) =>
        {
            None
        }
        None => FOREIGN_KEYS
            .iter()
            .filter(|key| value.get(key).and_then(|paths| Scope::new(paths, room)).is_some())
            .find_map(|key| at(Flaw::WrongKey, key)),
    };
    FrontMatter { body, scope, flaws: Vec::from_iter(flaw) }
}

/// The YAML and the rest. Any `---` closes it, even in the middle of a line.
fn fenced(file: &str) -> Option<(&str, &str)> {
    let after_dashes = file.strip_prefix("---")?;
    let blank =
        &after_dashes[..after_dashes.len() - after_dashes.trim_start_matches(is_js_space).len()];
    let (yaml, body) = after_dashes[blank.rfind('\n')? + 1..].split_once("---")?;
    Some((yaml, body.trim_start_matches(is_js_space)))
}

fn line_of_key(head: &str, key: &str) -> Option<usize> {
    let has_key = |line: &str| {
        line.trim_start().strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'))
    };
    head.lines().position(has_key).map(|index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_at_the_line_that_defeats_the_author() {
        let flaws = |file| split(file).flaws;
        assert_eq!(flaws("---\ndescription: x\nglobs: *.py\n---\nx"), [(Flaw::WrongKey, 3)]);
        assert_eq!(flaws("---\npaths:\n  - **/*.py\n---\nx"), [(Flaw::BrokenYaml, 2)]);
        assert_eq!(flaws("\n---\npaths: src/**\n---\nx"), [(Flaw::Misplaced, 3)]);
        assert_eq!(flaws("<!-- a\nb -->\n# T\n---\npaths: a\n---\nx"), [(Flaw::Misplaced, 5)]);
        assert_eq!(flaws("---\npaths: []\n---\nx"), [(Flaw::EmptyList, 2)]);
        assert_eq!(flaws("---\rpaths: src/**\r---\rx"), [(Flaw::Misplaced, 2)]);
        assert_eq!(flaws("---\npaths: ./src/**\n---\nx"), [(Flaw::DeadPattern, 2)]);
        assert_eq!(flaws("---\npaths:\n- app\\**\\*.tsx\n---\nx"), [(Flaw::DeadPattern, 2)]);
        assert_eq!(flaws("---\npaths:\n- “app/**”\n---\nx"), [(Flaw::DeadPattern, 2)]);
        assert_eq!(flaws("---\npaths: [**/*.ts]\n---\nx"), [(Flaw::DeadPattern, 2)]);
    }

    #[test]
    fn a_rule_that_does_what_it_says_has_no_flaw() {
        for file in [
            "---\npaths: src/**\nglobs: src/**\n---\nx",
            "---\nglobs: '*.py'\nalwaysApply: true\n---\nx",
            "---\nglobs:\n---\nx",
            "---\npaths: '[ab]*.ts'\n---\nx",
            "---\npaths:\n- app/\\[id\\]/**\n---\nx",
            "Use\npaths: like this",
        ] {
            assert_eq!(split(file).flaws, [], "{file}");
        }
    }
}
