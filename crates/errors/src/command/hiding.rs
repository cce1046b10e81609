//! Keeps a command's secrets out of its steps.
//!
//! Expanding a command parts a value from the name that gave it away: after `TOKEN=abc`,
//! `login $TOKEN` is `login abc`. So what is hidden in the source is hidden wherever it ends up.

use crate::redact::Secrets;

const MASK: &str = "[REDACTED]";
const MAX_VALUES: usize = 256;

pub(super) struct Hiding<'a> {
    secrets: &'a Secrets,
    values: Vec<String>,
    learned: Secrets,
}

impl<'a> Hiding<'a> {
    pub(super) fn new(secrets: &'a Secrets) -> Self {
        Self { secrets, values: Vec::new(), learned: Secrets::default() }
    }

    pub(super) fn learn(&mut self, source: &str) {
        let redacted = self.secrets.redact(source);
        let mut kept = redacted.split(MASK);
        let mut rest = source.get(kept.next().map_or(0, str::len)..).unwrap_or_default();
        let known = self.values.len();
        for next in kept {
            let found = rest.find(next).filter(|_| !next.is_empty());
            let (value, after) = rest.split_at(found.unwrap_or(rest.len()));
            // The shell takes quotes away, and may part the value into words.
            let words = value.split(|c: char| c.is_whitespace() || "\"'\\;&|()".contains(c));
            self.values.extend(words.chain([value]).filter(|it| !it.is_empty()).map(String::from));
            rest = after.get(next.len()..).unwrap_or_default();
        }
        self.values.truncate(MAX_VALUES);
        if self.values.len() > known {
            self.learned = Secrets::from_env(self.values.iter().map(|value| ("PASSWORD", value)));
        }
    }

    pub(super) fn redact(&self, text: &str) -> String {
        let text = self.secrets.redact(text);
        if self.values.is_empty() {
            text.into_owned()
        } else {
            self.learned.redact(&text).into_owned()
        }
    }

    pub(super) fn presentable(&self, text: &str, max_bytes: usize) -> String {
        self.secrets.presentable(&self.redact(text), max_bytes)
    }
}
