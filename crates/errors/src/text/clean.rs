//! Turns one raw line into the text that a user would have seen.

use std::borrow::Cow;

use serde::Deserialize;
use wide::u8x16;

use super::search::{count_leading, find_byte, last_position, line_start, position, within};

const BACKSPACE: u8 = 0x08;
const MAX_ENVELOPES: usize = 2;

/// Characters that draw nothing or reorder what is drawn.
pub(crate) fn is_invisible(c: char) -> bool {
    (c.is_control() && c != '\t' && c != '\n')
        || matches!(c, '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// For a text that was inside a line, such as the message of a JSON record.
pub(crate) fn without_escapes(text: &str) -> String {
    text.lines().map(strip_escapes).collect::<Vec<_>>().join("\n")
}

/// The text between two line feeds.
#[derive(Clone, Copy)]
pub(crate) struct RawLine<'a> {
    text: &'a str,
    /// Whether it has no odd byte, except in the white space at its end.
    is_plain: bool,
}

impl<'a> RawLine<'a> {
    #[inline]
    pub(crate) fn first_of(lines: &'a str) -> Self {
        let printable = count_leading(lines, |bytes| within(bytes, b' '..=b'~'));
        match lines.split_at(printable) {
            (text, rest) if rest.starts_with('\n') => Self { text, is_plain: true },
            _ => Self::first_after(lines, printable),
        }
    }

    /// The first `checked` bytes are known to be neither odd nor a line feed.
    fn first_after(lines: &'a str, checked: usize) -> Self {
        let odd = position(&lines.as_bytes()[checked..], are_odd);
        let odd = odd.map_or(lines.len(), |at| checked + at);
        let rest = &lines[odd..];
        let text = &lines[..odd + find_byte(rest, b'\n').unwrap_or(rest.len())];
        Self { text, is_plain: text.trim_ascii_end().len() <= odd }
    }

    /// `lines` lacks its last line feed.
    #[inline]
    pub(crate) fn last_of(lines: &'a str) -> Self {
        let searched = lines.strip_suffix('\r').unwrap_or(lines);
        match last_position(searched.as_bytes(), are_odd) {
            Some(odd) if lines.as_bytes()[odd] != b'\n' => {
                Self::first_of(&lines[line_start(lines, odd)..])
            }
            end => Self { text: &lines[end.map_or(0, |end| end + 1)..], is_plain: true },
        }
    }

    /// Its bytes, with the line feed.
    pub(crate) fn size(self) -> usize {
        self.text.len() + 1
    }

    /// The one line that it shows, if it needs no cleaning.
    #[inline]
    pub(crate) fn as_plain(self) -> Option<&'a str> {
        let text = self.text.trim_ascii_end();
        (self.is_plain && !may_be_envelope(text)).then_some(text)
    }

    /// The lines that it shows. There are several where a carriage return let one overwrite
    /// another: each was on the screen once, and any of them may be the error.
    #[inline]
    pub(crate) fn for_each(self, mut each: impl FnMut(Cow<'a, str>)) {
        match self.as_plain() {
            Some(line) => each(Cow::Borrowed(line)),
            None => {
                let each = &mut |line| each(Cow::Owned(line));
                untangle(self.text.trim_ascii_end(), MAX_ENVELOPES, each);
            }
        }
    }
}

fn untangle(text: &str, envelopes: usize, each: &mut dyn FnMut(String)) {
    let mut start = 0;
    let mut blank = true;
    let is_end = |bytes| within(bytes, b'\r'..=b'\r') | within(bytes, b'\n'..=b'\n');
    while let Some(rest) = text.get(start..) {
        let length = position(rest.as_bytes(), is_end).unwrap_or(rest.len());
        let line = strip_escapes(&rest[..length]);
        start += length + 1;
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

/// Which bytes are control characters, or may start a byte order mark or a no-break space.
#[inline(always)]
fn are_odd(bytes: u8x16) -> u8x16 {
    let is = |byte| bytes.simd_eq(u8x16::splat(byte));
    (within(bytes, 0..=0x1f) ^ is(b'\t')) | is(0x7f) | is(0xef) | is(0xc2)
}

#[inline]
fn may_be_envelope(line: &str) -> bool {
    let starts = ["\"log\":\"", "\"Time\":\"", "\"ImportPath\":\""];
    line.ends_with('}')
        && super::split_once(line, "{")
            .is_some_and(|(_, rest)| super::starts_with_any(rest, &starts))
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
    let mut line = VisibleText { text: String::with_capacity(text.len()), is_past_sequence: false };
    let mut parser = None;
    // The parser takes a character at a time, so plain stretches and colours are kept from it.
    while let Some(odd) = position(text.as_bytes(), are_odd) {
        line.text.push_str(&text[..odd]);
        if let Some(rest) = after_colour(&text[odd..]) {
            text = rest;
            continue;
        }
        let parser = parser.get_or_insert_with(vte::Parser::new);
        line.is_past_sequence = false;
        let parsed = parser.advance_until_terminated(&mut line, &text.as_bytes()[odd..]);
        text = text.get(odd + parsed..).unwrap_or_default();
    }
    line.text.push_str(text);
    line.text.truncate(line.text.trim_ascii_end().len());
    line.text
}

fn after_colour(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("\x1b[")?;
    let length = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b';')).count();
    rest[length..].strip_prefix('m')
}

/// What a terminal would show of one line.
struct VisibleText {
    text: String,
    is_past_sequence: bool,
}

impl vte::Perform for VisibleText {
    fn print(&mut self, c: char) {
        match c {
            // A log that was copied from a web page has no-break spaces.
            '\u{a0}' => self.text.push(' '),
            _ if is_invisible(c) => {}
            _ => self.text.push(c),
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.text.push('\t'),
            BACKSPACE => drop(self.text.pop()),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, action: char) {
        let count = params.iter().flatten().next().copied().unwrap_or(0);
        // Back to the first column, as a spinner does before real output.
        if matches!((action, count), ('G', 0 | 1) | ('D', 999..) | ('K', 2)) {
            self.text.clear();
        }
        self.is_past_sequence = true;
    }

    fn terminated(&self) -> bool {
        self.is_past_sequence
    }
}
