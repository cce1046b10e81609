//! Path patterns in the three dialects that matter here. Glob libraries disagree with Claude Code
//! in the corners (negated classes, groups, a trailing `/**`), so the dialects are spelled out.
//! Matching tracks sets of positions, which keeps it polynomial on any pattern.

use std::collections::HashSet;

/// The most patterns that the braces of one pattern may become.
const MAX_EXPANSIONS: usize = 1000;
/// Longer patterns match nothing, which also bounds how deeply groups nest.
const MAX_PATTERN_BYTES: usize = 1024;
/// What one list of patterns may come to, as written and with its braces expanded.
pub(crate) const MAX_LIST_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A Claude Code rule's `paths`: like `.gitignore`, but ignoring case and never negating a class.
    Rule,
    /// `claudeMdExcludes`: a whole path, with `[^x]` and groups such as `@(a|b)`.
    Exclude,
}

#[derive(Debug)]
enum Token {
    Char(char),
    AnyChar,
    AnyRun,
    Class {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
    /// `kind` is one of `@?*+!`.
    Group {
        kind: char,
        choices: Vec<Vec<Token>>,
    },
}

#[derive(Debug)]
enum Segment {
    AnyDepth,
    Name(Vec<Token>),
}

#[derive(Debug)]
pub(crate) struct Glob(Vec<Segment>);

impl Glob {
    /// `None` for a pattern that can match nothing.
    pub(crate) fn new(pattern: &str, dialect: Dialect) -> Option<Self> {
        if pattern.len() > MAX_PATTERN_BYTES {
            return None;
        }
        let segment = |text: &str| match text {
            "**" => Some(Segment::AnyDepth),
            _ => tokens(&text.chars().collect::<Vec<_>>(), dialect).map(Segment::Name),
        };
        pattern.split('/').map(segment).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn matches(&self, names: &[&str]) -> bool {
        // Nearly every path fails on its last name, which is cheap to try first.
        if let (Some(Segment::Name(tokens)), Some(last)) = (self.0.last(), names.last())
            && !matches_name(tokens, last)
        {
            return false;
        }
        let mut reached = only(0, names.len());
        for segment in &self.0 {
            reached = match segment {
                Segment::AnyDepth => onward(reached),
                Segment::Name(tokens) => step(&reached, |at| matches_name(tokens, names[at])),
            };
        }
        reached[names.len()]
    }
}

fn tokens(pattern: &[char], dialect: Dialect) -> Option<Vec<Token>> {
    let mut result = Vec::new();
    let mut rest = pattern;
    while !rest.is_empty() {
        let found = if dialect == Dialect::Exclude { group(rest) } else { None };
        let (token, after) = match (found, rest) {
            (Some(found), _) => found,
            (_, ['\\', c, after @ ..]) => (Token::Char(*c), after),
            (_, ['*', after @ ..]) => (Token::AnyRun, after),
            (_, ['?', after @ ..]) => (Token::AnyChar, after),
            (_, ['[', after @ ..]) => match class(after, dialect) {
                None if dialect == Dialect::Exclude => (Token::Char('['), after),
                found => found?,
            },
            (_, [c, after @ ..]) => (Token::Char(*c), after),
            (_, []) => break,
        };
        result.push(token);
        rest = after;
    }
    Some(result)
}

fn class(after_bracket: &[char], dialect: Dialect) -> Option<(Token, &[char])> {
    let negated = matches!((dialect, after_bracket.first()), (Dialect::Exclude, Some('^')));
    let inside = &after_bracket[usize::from(negated)..];
    let close = inside.iter().position(|&c| c == ']')?;
    let mut ranges = Vec::new();
    let mut members = &inside[..close];
    while let [low, rest @ ..] = members {
        let high;
        (high, members) = match rest {
            ['-', high, rest @ ..] => (high, rest),
            _ => (low, rest),
        };
        ranges.push((*low, *high));
    }
    Some((Token::Class { negated, ranges }, &inside[close + 1..]))
}

fn group(pattern: &[char]) -> Option<(Token, &[char])> {
    let (kind, inside) = match pattern {
        [kind @ ('@' | '?' | '*' | '+' | '!'), '(', inside @ ..] => (*kind, inside),
        ['(', inside @ ..] => ('@', inside),
        _ => return None,
    };
    let mut choices = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, &c) in inside.iter().enumerate() {
        match c {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            '|' | ')' if depth == 0 => {
                choices.push(&inside[start..at]);
                start = at + 1;
                if c == ')' {
                    let choices = choices.iter().map(|choice| tokens(choice, Dialect::Exclude));
                    return Some((
                        Token::Group { kind, choices: choices.collect::<Option<_>>()? },
                        &inside[start..],
                    ));
                }
            }
            _ => {}
        }
    }
    None
}

fn matches_name(tokens: &[Token], name: &str) -> bool {
    let differs = |token: Option<&Token>, c: Option<char>| matches!(token, Some(Token::Char(own)) if Some(*own) != c);
    if differs(tokens.first(), name.chars().next())
        || differs(tokens.last(), name.chars().next_back())
    {
        return false;
    }
    let name: Vec<char> = name.chars().collect();
    ends(tokens, &name, only(0, name.len()))[name.len()]
}

/// The positions in `name` at which `tokens` can end, given those at which they can start.
fn ends(tokens: &[Token], name: &[char], mut reached: Vec<bool>) -> Vec<bool> {
    for token in tokens {
        reached = match token {
            Token::Char(c) => step(&reached, |at| name[at] == *c),
            Token::AnyChar => step(&reached, |_| true),
            Token::AnyRun => onward(reached),
            Token::Class { negated, ranges } => step(&reached, |at| {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&name[at])) != *negated
            }),
            Token::Group { kind, choices } => group_ends(*kind, choices, name, reached),
        };
    }
    reached
}

fn group_ends(kind: char, choices: &[Vec<Token>], name: &[char], starts: Vec<bool>) -> Vec<bool> {
    let none = vec![false; starts.len()];
    let once = |from: &[bool]| {
        choices
            .iter()
            .fold(none.clone(), |all, choice| union(all, &ends(choice, name, from.to_vec())))
    };
    if kind == '!' {
        return (0..starts.len()).filter(|&at| starts[at]).fold(none.clone(), |all, at| {
            let refused = once(&only(at, name.len()));
            union(
                all,
                &refused
                    .iter()
                    .enumerate()
                    .map(|(end, &refused)| end >= at && !refused)
                    .collect::<Vec<_>>(),
            )
        });
    }
    let mut reached = once(&starts);
    let mut repeats = matches!(kind, '*' | '+');
    while repeats {
        let further = union(once(&reached), &reached);
        repeats = further != reached;
        reached = further;
    }
    if matches!(kind, '*' | '?') { union(reached, &starts) } else { reached }
}

fn only(position: usize, length: usize) -> Vec<bool> {
    (0..=length).map(|at| at == position).collect()
}

fn step(reached: &[bool], accepts: impl Fn(usize) -> bool) -> Vec<bool> {
    (0..reached.len()).map(|end| end > 0 && reached[end - 1] && accepts(end - 1)).collect()
}

fn onward(mut reached: Vec<bool>) -> Vec<bool> {
    if let Some(first) = reached.iter().position(|&is_reached| is_reached) {
        reached[first..].fill(true);
    }
    reached
}

fn union(mut left: Vec<bool>, right: &[bool]) -> Vec<bool> {
    left.iter_mut().zip(right).for_each(|(left, right)| *left |= right);
    left
}

/// What is left of [`MAX_LIST_BYTES`].
pub(crate) struct PatternBudget(Option<usize>);

impl PatternBudget {
    pub(crate) fn new() -> Self {
        Self(Some(MAX_LIST_BYTES))
    }

    /// Whether an item of this length still fits. After one that did not, none does.
    pub(crate) fn takes(&mut self, length: usize) -> bool {
        self.0 = self.0.and_then(|left| left.checked_sub(length + 1));
        !self.has_run_out()
    }

    pub(crate) fn has_run_out(&self) -> bool {
        self.0.is_none()
    }
}

/// Expands `{a,b}`. `choices` splits what one pair of braces holds, or leaves the pair literal.
pub(crate) fn expand_braces(
    pattern: &str,
    choices: impl Fn(&str) -> Option<Vec<String>>,
) -> Vec<String> {
    let mut done = Vec::<String>::new();
    let mut pending = vec![pattern.to_owned()];
    let mut allowance = if pattern.len() > MAX_PATTERN_BYTES { 0 } else { MAX_EXPANSIONS };
    while let Some(pattern) = pending.pop() {
        let innermost = pattern.match_indices('}').find_map(|(close, _)| {
            let open = pattern[..close].rfind('{')?;
            Some((open, close, choices(&pattern[open + 1..close])?))
        });
        match innermost {
            Some((open, close, choices)) if choices.len() <= allowance => {
                allowance -= choices.len();
                let before = &pattern[..open];
                let after = &pattern[close + 1..];
                pending
                    .extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
            }
            _ => done.push(pattern),
        }
    }
    let mut met = HashSet::new();
    done.retain(|pattern| met.insert(pattern.clone()));
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excludes(pattern: &str, path: &str) -> bool {
        Glob::new(pattern, Dialect::Exclude).unwrap().matches(&path.split('/').collect::<Vec<_>>())
    }

    #[test]
    fn groups_choose_repeat_and_negate() {
        assert!(excludes("**/@(a|b).md", "/r/b.md"));
        assert!(excludes("**/+(ab).md", "/r/abab.md"));
        assert!(excludes("**/x?(y).md", "/r/x.md"));
        assert!(excludes("**/!(keep).md", "/r/drop.md"));
        assert!(!excludes("**/!(keep).md", "/r/keep.md"));
    }

    #[test]
    fn patterns_that_would_backtrack_forever_finish() {
        assert!(!excludes(&format!("{}b*", "*a".repeat(200)), &"a".repeat(250)));
        let commas = |inside: &str| Some(inside.split(',').map(str::to_owned).collect());
        assert!(expand_braces(&"{a,b}".repeat(100), commas).len() <= MAX_EXPANSIONS);
    }
}
