//! Removes secrets from text. Everything on a card has been through here.
//!
//! Each finder reads the original text and reports ranges, which are masked together at the end.
//! A doubtful value is hidden, unless it reads as a cause.

mod commands;
mod environment;
mod judge;
mod layouts;
mod look;
mod names;
mod pairs;
mod pattern;
mod places;
mod shapes;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use crate::text::clip;
pub use environment::Secrets;
use pattern::Searched;

const MASK: &str = "[REDACTED]";

/// Replaces tokens, keys, passwords and the credentials in URLs with `[REDACTED]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, find(text))
}

/// Replaces only what has the shape of a known key, such as `sk-…`, a JWT or a private key. It is
/// for what a user typed, where `password: …` is more often prose than a secret.
pub fn redact_known_keys(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    shapes::find_known_keys(&Searched::new(text), &mut secrets);
    mask(text, secrets)
}

fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let searched = Searched::new(text);
    shapes::find_known_keys(&searched, &mut secrets);
    shapes::find_generated(text, &mut secrets);
    places::find(&searched, &mut secrets);
    commands::find(text, &mut secrets);
    pairs::find(text, &mut secrets);
    secrets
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
