//! From bytes as programs write them to plain lines, and small tools for reading those.

mod clean;
mod input;
mod lookbehind;
mod merge;
mod ownership;
mod place;
mod prefix;
mod words;

pub(crate) use clean::{decode, is_invisible, lines_of, without_escapes};
pub(crate) use input::{Decoder, Input};
pub(crate) use lookbehind::Lookbehind;
pub use merge::LineMerger;
pub(crate) use ownership::Ownership;
pub(crate) use place::{Place, has_extension};
pub(crate) use prefix::{Line, Names};
pub(crate) use words::Words;

/// The longest start of `text` that fits into `max_bytes`.
pub(crate) fn clip(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

pub(crate) fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// Whether `line` is blank or indented, as the lines under a heading are.
pub(crate) fn is_blank_or_indented(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '\t'])
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Equality that spares empty strings the call to `memcmp`, which is very slow on their dangling
/// pointers with AVX-512.
pub(crate) fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}

// These are inlined so that their constant lists become plain comparisons.
#[inline(always)]
pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// In a short text, `str::contains` compares the needle at every position.
#[inline(always)]
pub(crate) fn contains(text: &str, needle: &str) -> bool {
    if text.len() < needle.len() + 17 && !needle.is_empty() {
        split_once(text, needle).is_some()
    } else {
        text.contains(needle)
    }
}

#[inline(always)]
pub(crate) fn contains_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| contains(text, needle))
}

#[inline(always)]
pub(crate) fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// `str::split_once` without its set-up, which costs more than searching one line does.
#[inline(always)]
pub(crate) fn split_once<'a>(text: &'a str, needle: &str) -> Option<(&'a str, &'a str)> {
    // Spaces are the commonest byte, so the search is for the needle's first other one.
    let skip = needle.bytes().position(|byte| byte != b' ').unwrap_or(0);
    let bytes = text.as_bytes();
    let start = memchr::memchr_iter(needle.as_bytes()[skip], bytes)
        .filter_map(|at| at.checked_sub(skip))
        .find(|&start| bytes[start..].starts_with(needle.as_bytes()))?;
    Some((&text[..start], &text[start + needle.len()..]))
}

/// Whether `line` belongs to a quoted piece of source: `> 12 | code`, or the carets under it.
pub(crate) fn is_code_frame(line: &str) -> bool {
    let rest = line.trim_start_matches([' ', '>']).trim_start_matches(|c: char| c.is_ascii_digit());
    rest.trim_ascii_start().starts_with(['|', '│', '╷', '╵', '^'])
}

/// Whether `line` stands for output that something cut out, as `[... 37 lines truncated ...]`.
pub(crate) fn is_cut_mark(line: &str) -> bool {
    matches!(line.as_bytes().first(), Some(b'[' | b'.' | b'<' | b'(' | 0xe2))
        && line.len() < 200
        && contains_any(line, &["truncated", "lines omitted", "bytes omitted"])
}

/// Whether `line` starts a log entry, and so cannot be more of a message.
pub(crate) fn is_log_entry(line: &str) -> bool {
    let text = line.trim_start_matches([' ', '[']);
    starts_with_any(text, &["INFO", "WARN", "ERROR", "DEBUG", "TRACE"])
        || matches!(text.as_bytes(), [b'2', b'0', _, _, b'-' | b'/', ..])
}
