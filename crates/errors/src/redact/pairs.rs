//! Finds secrets by their names, however a name and its value are joined.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::judge::{Join, Name, is_common_word, is_secret};
use super::layouts::{after_flag, element, in_sentence, is_tag, labelled_value, on_next_lines};
use super::names::{self, Kind, is_listed};
use super::value::{self, Value, line_after, line_before, skip, skip_quote};

const MAX_NAME_BYTES: usize = 100;
/// A longer word after a secret's name is hidden unjudged, which keeps the time linear.
const MAX_JUDGED_BYTES: usize = 1000;

/// The signs that give a name its value. Longer ones come first.
const SIGNS: &[&str] =
    &["===", "!==", "==", "!=", "=>", ":=", "->", "=", ":", "：", "%3D", "%3A", "|", "│"];

/// What may stand between a sign and a string: `Some("…")`, `[]string{"…"}`.
const WRAPPERS: &[&str] = &[
    "Some(",
    "Ok(",
    "SecretStr(",
    "Secret(",
    "SecretString(",
    "String(",
    "String::from(",
    "[]string",
    "[]byte",
    "<<",
];

/// The schemes of an `Authorization` header, which are no part of the secret.
const SCHEMES: &str =
    "bearer basic token digest negotiate ntlm apikey api-key key bot ssws oauth aws4-hmac-sha256";

static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    // The default kind takes longer to build than a hook takes to run.
    builder.kind(Some(AhoCorasickKind::ContiguousNFA));
    builder.ascii_case_insensitive(true).build(names::stems()).expect("the stems are constants")
});

pub(super) fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for stem in STEMS.find_iter(text) {
        if stem.start() < done {
            continue;
        }
        let range = whole_name(text, stem.range());
        done = range.end;
        let name = &text[range.clone()];
        let Some(kind) =
            Some(name).filter(|name| name.len() <= MAX_NAME_BYTES).and_then(names::classify)
        else {
            continue;
        };
        let name = Name { text: name, start: range.start, kind };
        for (name, join, value) in values_of(text, name) {
            let (join, value) = without_scheme(text, join, value);
            if !value.is_quoted && value.range.len() > MAX_JUDGED_BYTES {
                done = done.max(value.end);
                secrets.push(value.range);
            } else if is_secret(text, name, join, &value) {
                // A value that stays may hold the next pair, so only a secret is skipped.
                if join != Join::Neighbour && value.range.start < name.end() + 8 {
                    done = done.max(value.end);
                }
                secrets.push(value.range);
            }
        }
    }
}

fn whole_name(text: &str, stem: Range<usize>) -> Range<usize> {
    if !text[stem.clone()].is_ascii() {
        return stem;
    }
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let mut start = text[..stem.start].trim_end_matches(is_in_name).len();
    let end = text.len() - text[stem.end..].trim_start_matches(is_in_name).len();
    // The letters of an escape, as in `\npassword` and `%26token`, are no part of the name.
    if text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']) {
        start = stem.start.min(start + 1);
    } else if text[..start].ends_with('%') {
        start = stem.start.min(start + 2);
    }
    start..text[..end].trim_end_matches(['.', '-']).len()
}

/// Everything that may be the value of `name`.
fn values_of<'a>(text: &str, name: Name<'a>) -> Vec<(Name<'a>, Join, Value)> {
    let after_quote = skip_quote(text, name.end());
    let is_quoted = after_quote > name.end();
    let after_name = after_quote + usize::from(text[after_quote..].starts_with(']'));
    let at = skip(text, after_name, " \t");
    let rest = &text[at..];
    let is_flag = name.text.starts_with('-');
    let sign = SIGNS.iter().find(|sign| rest.starts_with(**sign));

    let mut found = match sign {
        _ if rest.starts_with("::") || rest.starts_with("||") => Vec::new(),
        Some(&sign) => {
            let join = match sign {
                "=" | "%3D" if at == after_name => Join::Field,
                ":" | "=>" | "%3A"
                    if is_quoted
                        && text[..name.start].ends_with(['"', '\'', ';', '2'])
                        && !is_in_prose(text, name) =>
                {
                    Join::Field
                }
                "=" | ":=" | "=>" => Join::Assignment,
                ":" | "：" => Join::Colon,
                _ => Join::Neighbour,
            };
            after_sign(text, name, join, at + sign.len())
        }
        None if is_tag(text, name) => element(text, name.end()),
        None if rest.starts_with('(') && at == name.end() => return arguments(text, name, at),
        None if rest.starts_with(',') && is_quoted => {
            let join = if is_flag { Join::Field } else { Join::Neighbour };
            let next = value::quoted(text, skip(text, at + 1, " \t\n"));
            let is_value = |next: &Value| !text[next.range.clone()].starts_with("--");
            let mut found = Vec::from_iter(next.filter(is_value).map(|next| (join, next)));
            found.extend(labelled_value(text, at));
            found
        }
        // Java prints a list of arguments without quotes.
        None if is_flag && rest.starts_with(", ") && line_before(text, at).contains('[') => {
            after_flag(text, at + 2)
        }
        None if is_flag && at > after_name => after_flag(text, at),
        None if rest.starts_with(",<<") => after_sign(text, name, Join::Field, at + 1),
        None if at == after_name && rest.starts_with(|c: char| c.is_ascii_punctuation()) => {
            Vec::from_iter(labelled_value(text, at))
        }
        None => [in_sentence(text, at), labelled_value(text, at)].into_iter().flatten().collect(),
    };
    // `auth=("user", "password")`.
    if found.len() == 2 && is_login(name) && line_after(text, at).contains('(') {
        let password = Name { kind: Kind::Password, ..name };
        return found
            .split_off(1)
            .into_iter()
            .map(|(join, value)| (password, join, value))
            .collect();
    }
    let as_named = |(join, value): (Join, Value)| {
        let has_user = is_login(name) && text[value.range.clone()].contains(':') && value.is_quoted;
        (if has_user { Name { kind: Kind::Password, ..name } } else { name }, join, value)
    };
    found.into_iter().map(as_named).collect()
}

/// Whether a quoted name is part of a sentence, as in `cannot read "token": timeout`.
fn is_in_prose(text: &str, name: Name) -> bool {
    let before = line_before(text, name.start).trim_end_matches(['"', '\'', '\\']);
    before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_alphabetic))
}

fn is_login(name: Name) -> bool {
    names::words(name.text)
        .last()
        .is_some_and(|word| is_listed("auth credential credentials creds login", word))
}

fn after_sign(text: &str, name: Name, join: Join, sign_end: usize) -> Vec<(Join, Value)> {
    let is_tight = text[..sign_end].ends_with('=') && join == Join::Field;
    let mut at = if is_tight { sign_end } else { skip(text, sign_end, " \t") };
    if !is_tight
        && matches!(line_after(text, at).trim_end(), "" | "|" | ">" | "|-" | ">-" | "|+" | "\\")
    {
        return on_next_lines(text, name, at);
    }
    while let Some(wrapper) = WRAPPERS.iter().find(|wrapper| text[at..].starts_with(**wrapper)) {
        at += wrapper.len();
    }
    // PHP's `string(9) "…"`.
    if text[at..].starts_with("string(") {
        at = skip(text, at + "string(".len(), "0123456789) ");
    }
    let for_string = if join == Join::Neighbour || join == Join::Colon && is_in_prose(text, name) {
        join
    } else {
        Join::Field
    };
    let join_of = |value: Value| (if value.is_quoted { for_string } else { join }, value);
    let is_list = text[at..].starts_with(['[', '('])
        || text[..at].ends_with("[]string") && text[at..].starts_with('{');
    if is_list {
        return value::items(text, at).into_iter().map(join_of).collect();
    }
    // ODBC quotes a value in braces.
    if is_tight && text[..name.start].ends_with(';') && text[at..].starts_with('{') {
        return vec![(join, value::bare(text, at + 1, ""))];
    }
    let is_in_query = is_tight && text[..name.start].ends_with(['?', '&']);
    let stops = match name.kind {
        _ if is_in_query => "&#",
        Kind::Ambiguous => "&;,=",
        _ => "",
    };
    let value = value::quoted_or_bare(text, at, stops);
    if value.is_quoted {
        return vec![join_of(value)];
    }
    let rest = line_after(text, value.end);
    // A declaration with a type: `password: str = "…"`.
    if join == Join::Colon && rest.starts_with(" = ") {
        return Vec::from_iter(value::quoted(text, value.end + 3).map(join_of));
    }
    if name.kind == Kind::Ambiguous && rest.starts_with(',') && !rest.starts_with(", ") {
        return value::items(text, at - 1).into_iter().map(join_of).collect();
    }
    // In YAML and INI files a value runs to the end of its line.
    let starts_line = line_before(text, name.start).trim_start_matches([' ', '\t', '-']).is_empty();
    let is_setting = starts_line
        && !is_tight
        && name.kind == Kind::Password
        && name.text.starts_with(char::is_lowercase);
    let is_plain =
        rest.starts_with(' ') && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
    if is_setting && is_plain && !is_listed("await new", &text[value.range.clone()]) {
        let end = value.end + rest.trim_end().len();
        return vec![(Join::Field, Value { range: at..end, end, is_quoted: false })];
    }
    vec![(join, value)]
}

/// The strings in `setPassword("…")` and `BasicAuth("user", "…")`.
fn arguments<'a>(text: &str, name: Name<'a>, at: usize) -> Vec<(Name<'a>, Join, Value)> {
    let mut strings = value::items(text, at);
    strings.retain(|value| value.is_quoted);
    if strings.len() == 2 && is_login(name) {
        let password = Name { kind: Kind::Password, ..name };
        return Vec::from_iter(strings.pop().map(|value| (password, Join::Field, value)));
    }
    let method = names::words(name.text.rsplit('.').next().unwrap_or_default());
    let is_setter = method.len() == 1 && name.kind == Kind::Password
        || method.first().is_some_and(|verb| is_listed("set with", verb));
    let join = if is_setter { Join::Field } else { Join::Neighbour };
    strings.into_iter().map(|value| (name, join, value)).collect()
}

/// Leaves `Bearer` out of `Bearer …`, so that the message still says which scheme was tried.
fn without_scheme(text: &str, join: Join, value: Value) -> (Join, Value) {
    let start = value.range.start;
    let first_word = line_after(text, start).split(' ').next().unwrap_or_default();
    let has_more = text[start + first_word.len()..].starts_with(' ');
    if join == Join::Neighbour && !value.is_quoted || !has_more || !is_listed(SCHEMES, first_word) {
        return (join, value);
    }
    let credentials = value::bare(text, start + first_word.len() + 1, "\\");
    if is_common_word(&text[credentials.range.clone()]) {
        return (Join::Neighbour, credentials);
    }
    (if join == Join::Neighbour { join } else { Join::Field }, credentials)
}
