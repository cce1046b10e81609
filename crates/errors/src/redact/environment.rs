//! The exact secrets of an environment.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::{self, Write};
use std::sync::Arc;

use super::MASK;
use super::look::{Look, is_address, is_digits};
use super::names::{Kind, classify, is_listed};

/// A shorter value, such as `1` or `yes`, is in too many ordinary messages.
const MIN_BYTES: usize = 4;
/// A shorter value is hidden only where it stands as a word of its own.
const MIN_BYTES_INSIDE_A_WORD: usize = 8;

/// Switches, and the stand-ins of development set-ups. Everybody knows them, and hiding each
/// `postgres` or `test` in a log would hide its causes.
const COMMON_VALUES: &str = "true false none null undefined enabled disabled auto default always \
    never required optional basic bearer oauth token secret password pass test testing dummy \
    example unused empty local localhost development production user guest admin root postgres \
    mysql mongo redis rabbitmq elastic ollama";

/// Redacts by the rules of [`redact`](super::redact), and also hides the exact values of an environment's
/// secret-named variables, whatever their shape. It is cheap to make and to clone.
///
/// ```
/// let secrets = dshlens_errors::Secrets::from_env([("DB_PASSWORD", "open sesame"), ("CI", "true")]);
/// assert_eq!(secrets.redact("login as open sesame: true"), "login as [REDACTED]: true");
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    values: Arc<[String]>,
}

impl Secrets {
    /// Takes names and values, such as those of [`std::env::vars_os`].
    pub fn from_env<N, V>(variables: impl IntoIterator<Item = (N, V)>) -> Self
    where
        N: AsRef<OsStr>,
        V: AsRef<OsStr>,
    {
        let mut values = Vec::new();
        for (name, value) in variables {
            let name = name.as_ref().to_string_lossy();
            let value = value.as_ref().to_string_lossy();
            let secrets = secrets_of(&name, value.trim());
            values.extend(secrets.into_iter().filter(|it| can_be_hidden(it)).flat_map(spellings));
        }
        values.sort_unstable();
        values.dedup();
        Self { values: values.into() }
    }

    /// Replaces every secret in `text` with `[REDACTED]`. Pass whole lines, and as many together
    /// as belong together: a name may stand on the line before its value.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = super::find(text);
        for value in self.values.iter() {
            for (start, _) in text.match_indices(value.as_str()) {
                let end = start + value.len();
                let is_inside_a_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric())
                    || text[end..].starts_with(|c: char| c.is_ascii_alphanumeric());
                if value.len() >= MIN_BYTES_INSIDE_A_WORD || !is_inside_a_word {
                    found.push(start..end);
                }
            }
        }
        super::mask(text, found)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Secrets").finish_non_exhaustive()
    }
}

/// The parts of one variable's value that are secret.
fn secrets_of<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let mut secrets = Vec::from_iter(password_in_url(value));
    let is_secret = match classify(name) {
        Some(Kind::Password) => name != "PWD" && !is_path(value),
        Some(Kind::Token) => !is_path(value) && (value.len() >= 6 || !is_digits(value)),
        Some(Kind::Ambiguous) => Look::of(value) >= Look::Mixed && value.len() >= 8,
        None => false,
    };
    if is_secret {
        secrets.push(value);
        // A program may print the lines with a prefix each, or only some of them.
        let lines = value.lines().map(str::trim);
        secrets.extend(lines.filter(|line| line.len() >= 8 && !line.starts_with("-----")));
        secrets.extend(value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")));
    }
    secrets
}

/// The password of `scheme://user:password@host`, under any name.
fn password_in_url(value: &str) -> Option<&str> {
    let (_, address) = value.split_once("://")?;
    let (user_info, _) = address.split('/').next()?.rsplit_once('@')?;
    let (user, password) = user_info.split_once(':')?;
    // The same word usually names the database and the project too.
    (password != user).then_some(password)
}

/// Whether `value` only says where a secret is kept.
fn is_path(value: &str) -> bool {
    is_address(value) && !value.contains("://") && !value.contains('\n')
}

fn can_be_hidden(value: &str) -> bool {
    value.len() >= MIN_BYTES && !is_listed(COMMON_VALUES, value) && !MASK.contains(value)
}

/// `value` as it is, inside a JSON or a single-quoted string, and inside a URL.
fn spellings(value: &str) -> [String; 4] {
    let json = serde_json::Value::from(value).to_string();
    let in_json = json[1..json.len() - 1].to_owned();
    let in_single_quotes = in_json.replace("\\\"", "\"").replace('\'', "\\'");
    let mut in_url = String::new();
    for byte in value.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            in_url.push(char::from(byte));
        } else {
            let _ = write!(in_url, "%{byte:02X}");
        }
    }
    [value.to_owned(), in_json, in_single_quotes, in_url]
}
