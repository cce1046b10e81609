//! Removes secrets from text. Everything on a card has been through here.

mod environment;
mod harmless;
mod names;
mod rules;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::text::clip;
pub use environment::Secrets;
use harmless::Value;
use rules::{Proof, Rule};

const MASK: &str = "[REDACTED]";

/// A word with more pairs than this is masked to its end, which keeps the time linear.
const MAX_REREADS: usize = 8;

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(rules::all);

static NAMES: LazyLock<regex::bytes::Regex> = LazyLock::new(rules::names);

static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::DFA)).prefilter(false).ascii_case_insensitive(true);
    builder.build(rules::HINTS.split(' ')).expect("the hints are constants")
});

/// Replaces tokens, keys, passwords and the credentials in URLs with `[REDACTED]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if !has_long_word(&text) && !HINTS.is_match(&*text) {
        return text;
    }
    let has_name = NAMES.is_match(text.as_bytes());
    for rule in RULES.iter().filter(|rule| has_name || !rule.needs_name) {
        // Not `is_match`, which drops to the slowest engine where an inner literal misleads it.
        if rule.pattern().shortest_match(text.as_bytes()).is_some() {
            text = Cow::Owned(apply(rule, &text));
        }
    }
    text
}

/// Replaces only what has the shape of a known key, such as `sk-…`, a JWT or a private key. It is
/// for what a person typed, where `password: …` is more often prose than a secret.
pub fn redact_known_keys(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if has_long_word(&text) {
        for rule in &RULES[..rules::SHAPES.len()] {
            text = Cow::Owned(apply(rule, &text));
        }
    }
    text
}

/// [`Secrets::presentable`] with no environment.
pub(crate) fn presentable(text: &str, max_bytes: usize) -> String {
    Secrets::default().presentable(text, max_bytes)
}

impl Secrets {
    /// Redacted, free of control characters and at most `max_bytes` long. Cutting comes last,
    /// since half a secret matches no rule.
    pub(crate) fn presentable(&self, text: &str, max_bytes: usize) -> String {
        let visible = text.replace(crate::text::is_invisible, "");
        let redacted = self.redact(&visible);
        let kept = clip(&redacted, max_bytes);
        if kept.len() < redacted.len() { format!("{kept}…") } else { redacted.into_owned() }
    }
}

/// Replaces each of `secrets` with the mask. Ranges that overlap or touch get one mask.
fn mask(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start > copied || masked.is_empty() {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    Cow::Owned(masked + &text[copied..])
}

fn has_long_word(text: &str) -> bool {
    text.as_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric() && !b"_-+/".contains(byte))
        .any(|word| word.len() >= 14)
}

fn apply(rule: &Rule, text: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    let (mut from, mut reached, mut rereads) = (0, 0, 0);
    while let Some(found) = rule.pattern().captures_at(text.as_bytes(), from) {
        let whole = found.get_match();
        let value = found.iter().flatten().last().unwrap_or(whole);
        let value = text.floor_char_boundary(value.start())..text.ceil_char_boundary(value.end());
        rereads = if whole.start() < reached { rereads + 1 } else { 0 };
        reached = reached.max(whole.end());
        // A value that stays may hold the next pair, as in `sort_key=id,password=x`.
        from = if value.start > whole.start() { value.start } else { whole.end() };
        for value in if rule.is_list { items(text, value) } else { vec![value] } {
            if rereads >= MAX_REREADS || is_secret(rule.proof, text, value.clone()) {
                let secret = without_quotes(text, value);
                masked.extend([&text[copied..secret.start], MASK]);
                (copied, from) = (secret.end, whole.end().max(secret.end));
            }
        }
    }
    masked + &text[copied..]
}

/// The items of a list in brackets or in YAML's dashes.
fn items(text: &str, list: Range<usize>) -> Vec<Range<usize>> {
    let item = regex!(r#"(\\*["'][^\n"']*["'])|- +([^ \t\n]+)"#);
    let found = item.captures_iter(&text[list.clone()]).filter_map(|it| it.get(1).or(it.get(2)));
    found.map(|item| list.start + item.start()..list.start + item.end()).collect()
}

fn is_secret(proof: Proof, text: &str, at: Range<usize>) -> bool {
    let value = Value { before: &text[..at.start], after: &text[at.end..], text: &text[at] };
    let is_masked =
        value.text.trim_start_matches(['\\', '"', '\'']).starts_with(&MASK[..MASK.len() - 1]);
    !is_masked
        && match proof {
            Proof::Shape => !value.is_reference(),
            Proof::Name => !value.is_harmless(),
            Proof::Hint => value.looks_random() && !value.is_harmless(),
        }
}

fn without_quotes(text: &str, at: Range<usize>) -> Range<usize> {
    let value = &text[at.clone()];
    let quote = regex!(r#"^(?:\\*["']|&quot;)"#).find(value).map_or("", |quote| quote.as_str());
    let inner = &value[quote.len()..];
    let start = at.start + quote.len();
    start..start + inner.strip_suffix(quote).unwrap_or(inner).len()
}
