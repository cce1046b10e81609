//! From bytes as programs write them to plain lines, and small tools for reading those.

mod clean;
mod input;
mod lookbehind;
mod merge;
mod ownership;
mod place;
mod prefix;
mod recent;
mod search;
mod words;

pub(crate) use clean::{RawLine, is_invisible, without_escapes};
pub(crate) use input::{Decoder, Input};
pub(crate) use lookbehind::Lookbehind;
pub use merge::LineMerger;
pub(crate) use ownership::Ownership;
pub(crate) use place::{Place, has_extension};
pub(crate) use prefix::{Line, Names};
pub(crate) use recent::RecentLines;
pub(crate) use search::{
    contains, contains_any, find, find_all, find_byte, find_last_byte, line_start, split_once,
};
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
    matches!(line.as_bytes(), [] | [b' ' | b'\t', ..])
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

#[inline(always)]
pub(crate) fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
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
        // One search for what the three share rules out most lines.
        && contains(line, "ted")
        && contains_any(line, &["truncated", "lines omitted", "bytes omitted"])
}

/// Whether `line` starts a log entry, and so cannot be more of a message.
pub(crate) fn is_log_entry(line: &str) -> bool {
    let text = line.trim_start_matches([' ', '[']);
    starts_with_any(text, &["INFO", "WARN", "ERROR", "DEBUG", "TRACE"])
        || matches!(text.as_bytes(), [b'2', b'0', _, _, b'-' | b'/', ..])
}
