//! Turns one raw line into the text that a person would have seen.

use std::borrow::Cow;

use serde::Deserialize;

const ESC: u8 = 0x1b;
const MAX_ENVELOPES: usize = 2;

/// Characters that draw nothing or reorder what is drawn.
pub(crate) fn is_invisible(c: char) -> bool {
    (c.is_control() && c != '\t' && c != '\n')
        || matches!(c, '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A line of an [`Input`](super::Input), which holds only UTF-8, without the white space at its end.
#[inline]
pub(crate) fn decode(raw: &[u8]) -> Cow<'_, str> {
    Cow::Borrowed(simdutf8::basic::from_utf8(raw.trim_ascii_end()).unwrap_or_default())
}

/// For a text that was inside a line, such as the message of a JSON record.
pub(crate) fn without_escapes(text: &str) -> String {
    text.lines().map(strip_escapes).collect::<Vec<_>>().join("\n")
}

/// The lines in a decoded `text`. There are several where a carriage return let one
/// overwrite another: each was on the screen once, and any of them may be the error.
#[inline]
pub(crate) fn lines_of<'a>(text: Cow<'a, str>, mut each: impl FnMut(Cow<'a, str>)) {
    if is_plain(text.as_bytes()) && !may_be_envelope(&text) {
        each(text);
    } else {
        untangle(&text, MAX_ENVELOPES, &mut |line| each(Cow::Owned(line)));
    }
}

fn untangle(text: &str, envelopes: usize, each: &mut dyn FnMut(String)) {
    let (mut start, mut blank) = (0, true);
    for end in memchr::memchr2_iter(b'\r', b'\n', text.as_bytes()).chain([text.len()]) {
        let line = strip_escapes(&text[start..end]);
        start = end + 1;
        blank &= line.is_empty();
        match unwrap_envelope(&line).filter(|_| envelopes > 0) {
            Some(inner) => untangle(&inner, envelopes - 1, each),
            None if line.is_empty() => {}
            None => each(line),
        }
    }
    if blank {
        each(String::new());
    }
}

/// Whether `byte` is a control character, or may start a byte order mark or a no-break space.
fn is_odd(byte: u8) -> bool {
    (byte < b' ') & (byte != b'\t') | (byte == 0x7f) | (byte == 0xef) | (byte == 0xc2)
}

/// A whole block with no early exit is vectorised.
#[inline(always)]
fn is_clear(block: &[u8; 16]) -> bool {
    block.iter().fold(0, |found, &byte| found | u8::from(is_odd(byte))) == 0
}

fn first_odd(raw: &[u8]) -> Option<usize> {
    let clear = raw.as_chunks().0.iter().take_while(|block| is_clear(block)).count() * 16;
    raw[clear..].iter().copied().position(is_odd).map(|at| clear + at)
}

fn is_plain(raw: &[u8]) -> bool {
    // Gathering by lane leaves one test for the whole line. The last block overlaps the one before.
    let gather = |found: [bool; 16], block: &[u8; 16]| {
        std::array::from_fn(|lane| found[lane] | is_odd(block[lane]))
    };
    match raw.last_chunk() {
        Some(last) => {
            raw.as_chunks().0.iter().fold(gather([false; 16], last), gather) == [false; 16]
        }
        None => !raw.iter().copied().any(is_odd),
    }
}

fn may_be_envelope(line: &str) -> bool {
    let starts = ["\"log\":\"", "\"Time\":\"", "\"ImportPath\":\""];
    line.ends_with('}')
        && super::around(line, "{").is_some_and(|(_, rest)| super::starts_with_any(rest, &starts))
}

/// The line inside a record of Docker's log driver or of `go test -json`, after the same prefixes.
fn unwrap_envelope(line: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Envelope {
        #[serde(alias = "Output")]
        log: String,
    }
    let text = may_be_envelope(line).then(|| super::Line::split(line).text)?;
    let Envelope { log } = serde_json::from_str(text).ok()?;
    Some(format!("{}{log}", &line[..line.len() - text.len()]))
}

fn strip_escapes(mut text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    while let Some(at) = first_odd(text.as_bytes()) {
        line.push_str(&text[..at]);
        text = &text[at..];
        let mut length = 1;
        match text.as_bytes()[0] {
            ESC => {
                length = text.ceil_char_boundary(escape_length(text.as_bytes()));
                // Back to the first column, as a spinner does before real output.
                if matches!(&text[1..length], "[G" | "[0G" | "[1G" | "[999D" | "[1000D" | "[2K") {
                    line.clear();
                }
            }
            0x08 => drop(line.pop()),
            _ => {
                length = text.ceil_char_boundary(1);
                let visible = text[..length].chars().filter(|&c| !is_invisible(c));
                // A log that was copied from a web page has no-break spaces.
                line.extend(visible.map(|c| if c == '\u{a0}' { ' ' } else { c }));
            }
        }
        text = &text[length..];
    }
    line.push_str(text);
    line.truncate(line.trim_ascii_end().len());
    line
}

/// The length of the escape sequence at the start of `bytes`.
fn escape_length(bytes: &[u8]) -> usize {
    let mut rest = 2..bytes.len();
    let last = match bytes.get(1) {
        Some(b'[') => rest.find(|&at| !(0x20..0x40).contains(&bytes[at])),
        Some(b']' | b'P' | b'_' | b'^') => {
            rest.find(|&at| bytes[at] == 0x07 || (bytes[at] == b'\\' && bytes[at - 1] == ESC))
        }
        Some(0x20..0x30) => rest.find(|&at| bytes[at] >= 0x30),
        Some(_) => Some(1),
        None => None,
    };
    last.map_or(bytes.len(), |last| last + 1)
}
