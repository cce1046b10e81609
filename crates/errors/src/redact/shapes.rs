//! Finds secrets by their shape alone.

use std::ops::Range;

use super::look::{is_digits, is_generated};
use super::names::{is_listed, words};
use super::pattern::{Pattern, Searched};
use super::value::{line_after, line_before};

/// Each pattern's last group is the secret, or its whole match if it has none.
static KNOWN_KEYS: [Pattern; 9] = [
    Pattern::new(
        &["PRIVATE KEY"],
        r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]*-----|\z)",
    ),
    // The body of a key whose first line was cut off.
    Pattern::new(
        &["PRIVATE KEY"],
        r"(?m)^[ \t]*((?:[A-Za-z0-9+/]+={0,2}\r?\n[ \t]*)*[A-Za-z0-9+/]+={0,2})\r?\n[ \t]*-----END [A-Z0-9 ]*PRIVATE KEY",
    ),
    Pattern::new(&["eyJ"], r"eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{2,}(?:\.[A-Za-z0-9_-]*)*"),
    Pattern::new(
        &["sk-", "sk_", "rk_"],
        r"\b(?:[sr]k[-_](?:live|test|proj|ant|or|svcacct)[-_][A-Za-z0-9_-]{10,}|sk[-_](?:[a-z0-9]{1,4}[-_])?[A-Za-z0-9]{16}[A-Za-z0-9_-]*)",
    ),
    Pattern::new(
        &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "_pat_",
            "glpat-",
            "glrt-",
            "xox",
            "xapp-",
            "whsec_",
            "pypi-Ag",
            "_v1_",
            "shpat_",
            "ya29.",
            "GOCSPX-",
            "hvs.",
            "AGE-SECRET",
        ],
        r"\b(?:gh[pousr]_|(?:github|dckr)_pat_|glpat-|glrt-|xox[abeprs]-|xapp-|whsec_|pypi-Ag|do[opr]_v1_|shpat_|ya29\.|GOCSPX-|hvs\.|AGE-SECRET-KEY-)[A-Za-z0-9_-]{10,}",
    ),
    Pattern::new(
        &[
            "npm_", "hf_", "gsk_", "xai-", "pplx-", "dapi", "sbp_", "squ_", "sqp_", "key-", "r8_",
            "lin_api_",
        ],
        r"\b(?:npm_|hf_|gsk_|xai-|pplx-|dapi|sbp_|sq[up]_|key-|r8_|lin_api_)[A-Za-z0-9]{30,}",
    ),
    Pattern::new(
        &["AKIA", "ASIA", "LTAI", "AKID", "AIza", "SG."],
        r"\b(?:(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}|AIza[A-Za-z0-9_-]{30,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
    ),
    Pattern::new(
        &["hook", "/bot"],
        r"(?:hooks\.slack\.com/[a-z]+/|/api/webhooks/[0-9]+/|/bot/v2/hook/|/bot[0-9]{6,}:)([A-Za-z0-9/_-]{16,})",
    ),
    // The hash of a password.
    Pattern::new(
        &["$2", "$argon2", "$6$", "pbkdf2_"],
        r"(?:\$(?:2[aby]|argon2i?d?|6)|pbkdf2_sha[0-9]+)\$[A-Za-z0-9./+=,$]{20,}",
    ),
];

const MIN_GENERATED_BYTES: usize = 18;

/// Words that say that a random string is public.
const PUBLIC_LABELS: &str = "id ids uid uuid guid sha1 sha256 sha384 sha512 md5 h1 hash digest \
    checksum integrity etag fingerprint nonce base64 rsa ed25519 nistp256 commit revision version \
    request trace span cursor symbol address pubkey public kid boundary wanted req cus pi ch evt \
    sub price prod acct pm msg chatcmpl call toolu resp run asst thread file org proj user";

pub(super) fn find_known_keys(searched: &Searched, secrets: &mut Vec<Range<usize>>) {
    secrets.extend(KNOWN_KEYS.iter().flat_map(|pattern| pattern.find(searched)));
}

/// Finds random strings of both cases. Keys of unknown makers look so, and causes do not.
pub(super) fn find_generated(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut start = 0;
    let mut done = 0;
    for run in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let range = start..start + run.len();
        start = range.end + 1;
        if run.len() < MIN_GENERATED_BYTES
            || range.start < done
            || !is_generated(&text[range.clone()])
        {
            continue;
        }
        let key = whole_key(text, range.clone());
        done = key.end;
        if !is_public(text, range) {
            secrets.push(key);
        }
    }
}

/// Widens a run of letters and digits over the signs of base64. In a path a slash is no such sign.
fn whole_key(text: &str, run: Range<usize>) -> Range<usize> {
    let word_before = last_word(line_before(text, run.start));
    let is_in_path = word_before.contains("://") || word_before.starts_with(['/', '.']);
    let is_in_key =
        |c: char| c.is_ascii_alphanumeric() || "_-+".contains(c) || c == '/' && !is_in_path;
    let start = text[..run.start].trim_end_matches(is_in_key).len();
    let rest = text[run.end..].trim_start_matches(is_in_key).trim_start_matches('=');
    start..text.len() - rest.len()
}

fn is_public(text: &str, run: Range<usize>) -> bool {
    let before = line_before(text, run.start);
    let word_before = last_word(before);
    let word_after = line_after(text, run.end)
        .split([' ', '"', '\'', ':', '?', ')', ','])
        .next()
        .unwrap_or_default();
    let is_mangled_symbol = ["_Z", "__Z", "_R", "?", "$s", "_$s"]
        .iter()
        .any(|start| [word_before, &text[run.start..run.start + 1]].concat().starts_with(start));
    let extension =
        word_after.trim_end_matches('.').rsplit_once('.').map(|(_, extension)| extension);
    let is_file = extension.is_some_and(|it| (1..=5).contains(&it.len()))
        && !word_after.contains('@')
        || ["/tmp/", "/var/", "/private/"].iter().any(|folder| word_before.starts_with(folder));
    // The label stands before the whole string, of which this run may be a later part.
    let outside = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+/".contains(c));
    let label = words(outside).last().copied().unwrap_or_default();
    // A package's hash after its version: `text-1.2.3-…`.
    let follows_version = before
        .strip_suffix('-')
        .and_then(|it| it.rsplit_once('.'))
        .is_some_and(|(_, last)| is_digits(last));
    is_mangled_symbol || is_file || follows_version || is_listed(PUBLIC_LABELS, label)
}

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '\t', '"', '\'', '`', '(', '=', '‘']).next().unwrap_or(text)
}
