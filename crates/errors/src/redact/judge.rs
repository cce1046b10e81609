//! Decides whether the value of a secret's name is a secret. Often it is why something failed.

use super::MASK;
use super::look::{Look, is_generated, is_term};
use super::names::{Kind, is_listed, words};
use super::value::{Value, line_after, line_before};

/// Empty values, switches, and the types in a declaration.
const STAND_INS: &str = "null none nil undefined nan true false yes no on off string str number \
    int bool boolean bytes any unknown object text varchar secretstr eof redacted hidden masked \
    filtered sensitive secure unset empty missing required optional include omit same-origin read write inherit default";

/// Words that mark a phrase as a complaint, wherever they stand in it.
const COMPLAINTS: &str = "not no cannot can't couldn't doesn't don't isn't must should may needs \
    required requires missing invalid incorrect wrong bad expired revoked denied refused rejected \
    failed failure unable error unexpected expected unknown unsupported unavailable unauthorized \
    unauthenticated forbidden malformed illegal mismatch empty blank short long weak too least \
    timeout timed exceeded exceeds canceled cancelled already exists found deprecated please \
    enter locked disabled reset changed";

/// Words that start a sentence or an expression far more often than they are a password.
const OPENERS: &str = "a an the this that it is was are has have for of to in or and if with \
    could will got value field input string ensure connection permission access context \
    signature token password secret secrets key header open read dial get post rpc sql crypto \
    bcrypt jwt json await new option argument flag parameter command try see use run sorry";

/// Before a name, these say that what follows is the name of something that was looked up.
const LOOKUPS: &str = "missing unknown such required duplicate duplicated same undefined \
    unrecognized unrecognised unexpected unsupported unused extra deprecated";

/// Before a name, these say that what follows the colon is a cause.
const FAILURES: &str = "failed cannot can't unable could couldn't error";

/// How a value is joined to its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Join {
    /// In data or on a command line: `a=b`, `"a": "b"`, `--a b`, `<a>b</a>`.
    Field,
    /// `a = b` without quotes, which is a setting or a line of source.
    Assignment,
    /// `a: b` without quotes, which is a field or a message and its cause.
    Colon,
    /// The value only stands next to the name: `a b`, `['a', 'b']`, `a("b")`.
    Neighbour,
}

/// A secret's name in a text.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) kind: Kind,
}

impl Name<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn is_secret(text: &str, name: Name, join: Join, value: &Value) -> bool {
    let content = text[value.range.clone()].trim();
    if is_stand_in(content)
        || is_public(content, name, join)
        || !value.is_quoted && is_code(content, name, join)
    {
        return false;
    }
    let look = Look::of(content);
    let before = line_before(text, name.start);
    let is_from_parser = |word: &str| name.text == "token" && is_listed("expected expecting", word);
    let is_lookup = join != Join::Field
        && last_words(before, 3).any(|word| is_listed(LOOKUPS, word) || is_from_parser(word));
    match (look, name.kind, join) {
        (Look::Address, ..) => false,
        (Look::Random, Kind::Ambiguous, _) => !is_lookup,
        (Look::Random, ..) => true,
        _ if is_lookup => false,
        (Look::Mixed, Kind::Ambiguous, Join::Field | Join::Colon | Join::Assignment) => {
            content.len() >= 8 && has_digit(content) && content.is_ascii()
        }
        (_, Kind::Ambiguous, _) => false,
        (Look::Phrase, _, Join::Neighbour) => false,
        (Look::Phrase, ..) => !is_complaint(content),
        // A lexer's token, or a count.
        (_, Kind::Token, _) if !content.contains(char::is_alphanumeric) => content.len() >= 6,
        (Look::Number, Kind::Token, _) => content.len() >= 6 && !content.contains(['.', ':', '-']),
        (_, _, Join::Field | Join::Assignment) => !is_listed(COMPLAINTS, content),
        (_, _, Join::Colon) => is_secret_after_colon(text, name, value, look),
        (Look::Mixed | Look::NumberedWord, _, Join::Neighbour) => is_like_a_password(content),
        (_, Kind::Password, Join::Neighbour) => {
            let is_quoted_in_prose = value.is_quoted && text[name.end()..].starts_with(' ');
            is_quoted_in_prose && !is_common_word(content)
                || look == Look::Number && content.len() >= 6
        }
        (_, Kind::Token, Join::Neighbour) => false,
    }
}

/// Values that look like secrets, under names that are also used for something else.
fn is_public(value: &str, name: Name, join: Join) -> bool {
    let is_test_verdict = name.text == "PASS" && join == Join::Colon && !is_generated(value);
    let is_upper_hex = value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'));
    let is_gpg_key_id = is_upper_hex && matches!(value.len(), 16 | 40) && name.text.contains("key");
    let names_a_session = join == Join::Neighbour && name.text.to_lowercase().ends_with("session");
    is_test_verdict || name.kind == Kind::Ambiguous && (is_gpg_key_id || names_a_session)
}

fn is_secret_after_colon(text: &str, name: Name, value: &Value, look: Look) -> bool {
    let content = &text[value.range.clone()];
    let before = line_before(text, name.start);
    let after = line_after(text, value.end);
    // One more link in a chain of causes, such as `x509:`.
    if after.starts_with(": ") || !content.is_ascii() && !has_digit(content) {
        return false;
    }
    if look >= Look::NumberedWord {
        return is_like_a_password(content);
    }
    let next_word =
        after.strip_prefix(' ').and_then(|rest| rest.split([' ', ',', '.', ':']).next());
    let goes_on =
        next_word.is_some_and(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '"'));
    if is_common_word(content) || next_word.is_some_and(|word| is_listed(COMPLAINTS, word)) {
        return false;
    }
    // `refresh token:` is part of a sentence, and `InvalidToken:` is an exception.
    let is_one_word = name.text.chars().all(char::is_alphabetic);
    let is_in_sentence = is_one_word
        && before.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_alphanumeric));
    let is_exception =
        is_one_word && name.text.starts_with(char::is_uppercase) && words(name.text).len() > 1;
    if is_exception
        || before.ends_with("::")
        || words(content).iter().any(|word| is_listed(COMPLAINTS, word) || *word == "Exception")
    {
        return false;
    }
    match name.kind {
        Kind::Password => {
            !is_in_sentence || !last_words(before, 5).any(|word| is_listed(FAILURES, word))
        }
        _ if is_in_sentence || goes_on => {
            look == Look::Identifier && content.bytes().filter(u8::is_ascii_digit).count() >= 5
        }
        // A type, as in `Token: Debug`.
        _ => look != Look::Word || !content.starts_with(char::is_uppercase),
    }
}

/// Whether a mixed value can be a password, rather than punctuation or a word in brackets.
pub(super) fn is_like_a_password(value: &str) -> bool {
    let core = value.trim_matches(|c| "()[]{}<>«»'\"`".contains(c)).trim_end_matches('=');
    core.len() >= 5
        && Look::of(core) >= Look::NumberedWord
        && core.is_ascii()
        && !core.contains(['=', '(', '[', '\''])
        && !is_stand_in(core)
}

/// Whether `value` is empty, already masked, or says where the secret is kept.
pub(super) fn is_stand_in(value: &str) -> bool {
    let word = value.trim_matches(|c| "()[]<>?|!".contains(c));
    let is_between = |open: &str, close: &str| value.starts_with(open) && value.ends_with(close);
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let names_a_variable = is_variable(value)
        && ["_KEY", "_SECRET", "_TOKEN", "_PASSWORD"].iter().any(|end| value.ends_with(end));
    word.is_empty()
        || value.starts_with(&MASK[..MASK.len() - 1])
        || is_listed(STAND_INS, word)
        || value.chars().all(|c| "*xX.•…".contains(c))
        || matches!(value, "%s" | "%v" | "{}" | "$1" | "$2" | "$3" | "-" | "{")
        || names_a_variable
        || value.strip_prefix('$').is_some_and(is_variable)
        || ["${{", "{{", "$(", "%("].iter().any(|open| value.starts_with(open))
        || (is_between("${", "}")
            || is_between("{", "}")
            || is_between("<", ">")
            || is_between("%", "%"))
            && !value.contains(|c: char| c.is_ascii_digit() || c == ':')
        || words(value)
            .first()
            .is_some_and(|first| first.eq_ignore_ascii_case("your") && !has_digit(value))
}

/// The right side of `token = load_token()`, a type, or a variable that is passed on.
fn is_code(value: &str, name: Name, join: Join) -> bool {
    let value = value.trim_start_matches(['&', '*', '$', ':', '@']).trim_end_matches('!');
    let path_length = value.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:?".contains(c));
    let (path, rest) = value.split_at(path_length.unwrap_or(value.len()));
    let most_mixed = if join == Join::Assignment && !rest.is_empty() {
        Look::NumberedWord
    } else {
        Look::Identifier
    };
    if path.is_empty() || Look::of(&path.replace('?', "")) > most_mixed {
        return false;
    }
    let is_call = rest.starts_with(['(', '[', '<'])
        && (rest.len() == 1 || rest.ends_with([')', ']', '>']) || path.contains(['.', '_']));
    let last_word = words(path).last().copied().unwrap_or_default();
    let repeats_name =
        words(name.text).last().is_some_and(|word| word.eq_ignore_ascii_case(last_word));
    let is_variable = repeats_name && !path.contains(|c: char| c.is_ascii_digit());
    let is_member = ["self.", "this.", "process.env.", "settings.", "config."]
        .iter()
        .any(|it| path.starts_with(it));
    is_call
        || rest.is_empty() && (is_variable || is_member || path.contains("::"))
        || join == Join::Assignment
            && rest.is_empty()
            && (path.contains('.') || is_listed(OPENERS, path))
}

pub(super) fn is_common_word(word: &str) -> bool {
    is_listed(OPENERS, word) || is_listed(COMPLAINTS, word) || is_term(word)
}

/// Whether `phrase` says what is wrong with a secret, rather than being a pass phrase.
fn is_complaint(phrase: &str) -> bool {
    let words = || phrase.split_whitespace().map(|word| word.trim_matches(['.', ',', ':', '!']));
    let is_sentence = phrase.starts_with(char::is_uppercase) && phrase.ends_with('.');
    (is_sentence || words().any(|word| is_listed(COMPLAINTS, word)))
        && !words().any(|word| Look::of(word) == Look::Random)
}

/// The last `count` words of the clause that `before` ends in.
fn last_words(before: &str, count: usize) -> impl Iterator<Item = &str> {
    let clause = before.rsplit([':', ',', ';', '(', '{']).next().unwrap_or(before);
    clause.split_whitespace().rev().take(count)
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}
