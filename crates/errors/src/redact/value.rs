//! Finds where a value ends, in quotes or without them.

use std::ops::Range;

/// How much of the text around a name or a value is looked at, which keeps the time linear.
const CONTEXT_BYTES: usize = 200;
const MAX_QUOTED_LINES: usize = 8;

/// Each opening mark and its closing one. Longer marks come first.
const QUOTES: &[(&str, &str)] = &[
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("&quot;", "&quot;"),
    ("&#39;", "&#39;"),
    ("%22", "%22"),
    ("“", "”"),
    ("‘", "’"),
];

pub(super) struct Value {
    /// Without its quotes.
    pub(super) range: Range<usize>,
    /// After its closing quote.
    pub(super) end: usize,
    pub(super) is_quoted: bool,
}

/// The last bytes of the line before `at`.
pub(super) fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

/// The first bytes from `at`, which may be several lines.
pub(super) fn text_after(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + CONTEXT_BYTES)]
}

/// The first bytes of the line from `at`.
pub(super) fn line_after(text: &str, at: usize) -> &str {
    text_after(text, at).lines().next().unwrap_or_default()
}

/// The position of the first character from `at` that is not in `skipped`.
pub(super) fn skip(text: &str, at: usize, skipped: &str) -> usize {
    text.len() - text[at..].trim_start_matches(|c| skipped.contains(c)).len()
}

/// The position after the closing quote at `at`, or `at` if there is none.
pub(super) fn skip_quote(text: &str, at: usize) -> usize {
    let mark = skip(text, at, "\\");
    let quote = QUOTES.iter().find(|(_, close)| text[mark..].starts_with(close));
    quote.map_or(at, |(_, close)| mark + close.len())
}

/// The string that opens at `at`. Its quotes are escaped if the text is itself inside a string.
pub(super) fn quoted(text: &str, at: usize) -> Option<Value> {
    let has_prefix = matches!(
        text.as_bytes()[at..],
        [b'b' | b'u' | b'r' | b'f' | b'N' | b'@', b'"' | b'\'', ..]
    );
    let at = at + usize::from(has_prefix);
    let mark = skip(text, at, "\\");
    let escapes = mark - at;
    let (open, close) = QUOTES.iter().find(|(open, _)| text[mark..].starts_with(open))?;
    let start = mark + open.len();
    // In `input("Password: ")` the quote ends a string.
    let is_in_string = line_before(text, at).matches(open).count() % 2 == 1;
    if is_in_string && text[start..].chars().next().is_none_or(|c| " \n),;]}+".contains(c)) {
        return None;
    }
    let is_unescaped = |end: &usize| {
        let backslashes = text[start..*end].bytes().rev().take_while(|byte| *byte == b'\\').count();
        backslashes % (2 * escapes + 2) == escapes
    };
    let closing = text[start..].match_indices(close).map(|(end, _)| start + end).find(is_unescaped);
    let is_its_end = |end: &usize| {
        let lines = text[start..*end].matches('\n').count();
        let opens_another =
            text[end + close.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '/');
        lines == 0 || lines < MAX_QUOTED_LINES && !opens_another
    };
    Some(match closing.filter(is_its_end) {
        Some(end) => Value { range: start..end - escapes, end: end + close.len(), is_quoted: true },
        None => {
            let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            Value { range: start..end, end, is_quoted: true }
        }
    })
}

/// The value without quotes that starts at `at`. It ends at a space, at one of `stops` or at the
/// next pair. Other punctuation inside it may be part of a password.
pub(super) fn bare(text: &str, at: usize, stops: &str) -> Value {
    let rest = &text[at..];
    let is_end = |&(index, c): &(usize, char)| {
        let after = &rest[index + c.len_utf8()..];
        match c {
            _ if c.is_whitespace() || stops.contains(c) => true,
            '"' | '，' | '。' | '；' | '）' => true,
            // Chinese and Japanese go on after a value without a space.
            '\u{3000}'..='\u{9fff}' => rest.starts_with(|first: char| first.is_ascii()),
            '\'' | '`' => !after.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '\\' => after.starts_with(['"', '\'']),
            '<' => after.starts_with('/'),
            '%' => after.starts_with("26") && line_before(text, at).ends_with("%3D"),
            ';' | ',' | '&' => starts_with_pair(after, c == ';'),
            _ => false,
        }
    };
    let length = rest.char_indices().find(is_end).map_or(rest.len(), |(index, _)| index);
    let mut word = rest[..length].trim_end_matches([',', ';', '.', ':']);
    while let Some(open) = word.chars().next_back().and_then(opening_bracket) {
        if word.contains(open) {
            break;
        }
        word = word[..word.len() - 1].trim_end_matches([',', ';', '.']);
    }
    Value { range: at..at + word.len(), end: at + word.len(), is_quoted: false }
}

pub(super) fn quoted_or_bare(text: &str, at: usize, stops: &str) -> Value {
    quoted(text, at).unwrap_or_else(|| bare(text, at, stops))
}

/// The items of the list that opens at `at`, as far as they are plain values.
pub(super) fn items(text: &str, at: usize) -> Vec<Value> {
    let mut items = Vec::new();
    let mut next = at + 1;
    loop {
        let item = quoted_or_bare(text, skip(text, next, " \t\n"), ",])}(");
        if text[item.end..].starts_with('(') {
            return items;
        }
        next = skip(text, item.end, " \t\n");
        items.push(item);
        if !text[next..].starts_with(',') {
            return items;
        }
        next += 1;
    }
}

fn opening_bracket(close: char) -> Option<char> {
    [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')]
        .iter()
        .find(|pair| pair.1 == close)
        .map(|pair| pair.0)
}

/// Whether `text` starts with `name=`. In a connection string a name may have spaces.
fn starts_with_pair(text: &str, allows_spaces: bool) -> bool {
    let is_in_name = |byte: &u8| {
        byte.is_ascii_alphabetic() || b"_-.".contains(byte) || allows_spaces && *byte == b' '
    };
    let length = text.bytes().take(40).take_while(is_in_name).count();
    length >= 3 && text[length..].starts_with('=')
}
