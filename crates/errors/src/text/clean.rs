//! Turns one raw line into the text that a user would have seen.

use std::borrow::Cow;

use serde::Deserialize;

const BACKSPACE: u8 = 0x08;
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
    let mut start = 0;
    let mut blank = true;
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

fn is_plain(raw: &[u8]) -> bool {
    // Combining 16-byte blocks needs one branch for the line. The last block may overlap.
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
    let mut parser = vte::Parser::new();
    // The parser takes a character at a time, so the plain stretches are copied past it.
    while let Some(odd) = text.bytes().position(is_odd) {
        line.text.push_str(&text[..odd]);
        line.is_past_sequence = false;
        let parsed = parser.advance_until_terminated(&mut line, &text.as_bytes()[odd..]);
        text = text.get(odd + parsed..).unwrap_or_default();
    }
    line.text.push_str(text);
    line.text.truncate(line.text.trim_ascii_end().len());
    line.text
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
