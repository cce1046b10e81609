//! Small facts about a file's bytes: digest, encoding, lines, and lengths as JavaScript counts them.

use std::fmt;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes)
}

/// SHA-1 of the text after any BOM, which is the digest that DSH logs.
pub(crate) fn digest(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(without_bom(bytes)).digest().to_string()
}

/// Why bytes do not read as UTF-8 text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BadEncoding {
    Utf16,
    Invalid { line: usize },
}

impl BadEncoding {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(64)];
        let has_bom = head.starts_with(b"\xFF\xFE") || head.starts_with(b"\xFE\xFF");
        if has_bom || head.iter().filter(|&&byte| byte == 0).count() * 3 > head.len() {
            return Some(Self::Utf16);
        }
        let error = str::from_utf8(bytes).err()?;
        Some(Self::Invalid { line: line_at(bytes, error.valid_up_to()) })
    }

    pub(crate) fn line(self) -> Option<usize> {
        match self {
            Self::Utf16 => None,
            Self::Invalid { line } => Some(line),
        }
    }
}

impl fmt::Display for BadEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Utf16 => f.write_str("it is saved as UTF-16"),
            Self::Invalid { line } => write!(f, "line {line} is not valid UTF-8"),
        }
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub(crate) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// White space to JavaScript, in which DSH and Claude Code are written.
pub(crate) fn is_js_space(c: char) -> bool {
    c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}')
}

pub(crate) fn js_trim(text: &str) -> &str {
    text.trim_matches(is_js_space)
}

/// The byte offset at which `text` passes a JavaScript string length, if it does.
pub(crate) fn js_overflow(text: &str, length: usize) -> Option<usize> {
    if text.len() <= length {
        return None;
    }
    let mut units = 0;
    text.char_indices().find_map(|(offset, c)| {
        units += c.len_utf16();
        (units > length).then_some(offset)
    })
}

/// What a switch in a variable says.
pub(crate) fn truth(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// A count with thousands separators, as this crate's sentences write it.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_is_wrong_with_an_encoding() {
        assert_eq!(BadEncoding::of("\u{FEFF}café\r\n".as_bytes()), None);
        assert_eq!(BadEncoding::of(b""), None);
        assert_eq!(BadEncoding::of(b"one\ncaf\xE9\n"), Some(BadEncoding::Invalid { line: 2 }));
        assert_eq!(BadEncoding::of(b"\xFF\xFEh\0i\0"), Some(BadEncoding::Utf16));
        assert_eq!(BadEncoding::of(b"h\0i\0"), Some(BadEncoding::Utf16));
    }

    #[test]
    fn counts_length_in_utf16_units() {
        assert_eq!(js_overflow("ééé", 3), None);
        assert_eq!(js_overflow("é😀x", 2), Some(2));
    }

    #[test]
    fn groups_thousands() {
        assert_eq!([0, 999, 32_768, 1_002_003].map(grouped), ["0", "999", "32,768", "1,002,003"]);
    }
}
