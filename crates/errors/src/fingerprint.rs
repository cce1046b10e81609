//! Digests of a fault's text, without what varies between its occurrences.
//!
//! They are saved with cards, so the hash is fixed (FNV-1a), and a change to what goes into it
//! makes saved cards miss their recurrences.

use foldhash::HashMap;
use std::hash::BuildHasher;

use crate::card::{Category, Cause, Location};
use crate::card_id::CardId;
use crate::finding::{Finding, Weight};
use crate::redact::Secrets;

const MAX_REMEMBERED: usize = 4096;

struct Digest(u64);

impl Digest {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let byte = if byte == b'\\' { b'/' } else { byte };
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    fn field(&mut self, text: &str) {
        self.add(text.as_bytes());
        self.add(&[0]);
    }

    /// Adds `text` without the words that vary between occurrences.
    fn steady_field(&mut self, text: &str, numbers: Numbers) {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        let bytes = text.as_bytes();
        let mut start = 0;
        let mut previous = "";
        for piece in bytes.chunk_by(|a, b| in_word(a) == in_word(b)) {
            if in_word(&piece[0]) {
                let word = &text[start..start + piece.len()];
                let joint = bytes[..start].last().copied().unwrap_or(b' ');
                self.add(if varies(word, previous, joint, numbers) { b"#" } else { piece });
                previous = word;
            } else {
                self.add(piece);
            }
            start += piece.len();
        }
        self.add(&[0]);
    }
}

/// Which words with digits tell faults apart.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    /// Only ports and status codes: the location already pins the fault down.
    Codes,
    /// Also names such as `utf8`.
    Names,
    /// All but hashes, as in a path or a compiler's message.
    All,
}

/// Fingerprints findings, remembering the latest: most are exact repeats.
#[derive(Default)]
pub(crate) struct Fingerprinter {
    known: HashMap<u64, CardId>,
}

impl Fingerprinter {
    pub(crate) fn of(&mut self, finding: &Finding, secrets: &Secrets) -> CardId {
        if self.known.len() == MAX_REMEMBERED {
            self.known.clear();
        }
        let Finding { tool, root, location, .. } = finding;
        let key =
            self.known.hasher().hash_one((tool.category, &root.kind, root.headline(), location));
        let id = *self.known.entry(key).or_insert_with(|| {
            at_place(shape(root, location.as_ref(), tool.category, secrets), finding)
        });
        match &finding.test {
            // A runner's summary gives no line, so only the test tells two assertions apart.
            Some(test)
                if finding.weight == Weight::Echo
                    && finding.root.kind.as_deref() == Some("AssertionError") =>
            {
                of_words([id.to_string().as_str(), test])
            }
            _ => id,
        }
    }
}

/// The same for occurrences with one shape at one place.
fn at_place(shape: CardId, Finding { tool, location, .. }: &Finding) -> CardId {
    let mut digest = Digest(shape.0);
    if let Some(location) = location {
        digest.steady_field(&location.file, Numbers::All);
        let column = location.column.filter(|_| tool.category == Category::Compile);
        let mut digits = itoa::Buffer::new();
        digest.add(digits.format(location.line.unwrap_or(0)).as_bytes());
        digest.add(b":");
        digest.field(digits.format(column.unwrap_or(0)));
    }
    CardId(digest.0)
}

/// The same for occurrences with one type and message, wherever they are.
pub(crate) fn shape(
    root: &Cause,
    location: Option<&Location>,
    category: Category,
    secrets: &Secrets,
) -> CardId {
    let mut digest = Digest::new();
    digest.field(root.kind.as_deref().unwrap_or_default());
    let numbers = match location.and_then(|location| location.line) {
        _ if category == Category::Compile => Numbers::All,
        Some(_) => Numbers::Codes,
        None => Numbers::Names,
    };
    // Hashing the secret itself would let anyone with the card test guesses against it.
    digest.steady_field(&secrets.redact(root.headline()), numbers);
    CardId(digest.0)
}

/// A digest of exact texts.
pub(crate) fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> CardId {
    let mut digest = Digest::new();
    words.into_iter().for_each(|word| digest.field(word));
    CardId(digest.0)
}

/// `joint` is the byte between `previous` and `word`.
fn varies(word: &str, previous: &str, joint: u8, numbers: Numbers) -> bool {
    #[rustfmt::skip]
    const CALENDAR: [&str; 21] = [
        "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM",
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    ];
    if matches!(joint, b'/' | b'\\') && matches!(previous, "tmp" | "Temp" | "T") {
        return true;
    }
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_hash = |part: &str| part.len() >= 7 && part.bytes().all(|b| b.is_ascii_hexdigit());
    if digits == 0 && !is_hash(word) {
        return numbers != Numbers::All && word.len() <= 3 && CALENDAR.contains(&word);
    }

    if numbers == Numbers::All {
        return word.split(['-', '_']).any(is_hash) || previous.starts_with("pytest-of-");
    }
    if digits == word.len() {
        // Ports from 32768 up are handed out at random.
        let port = joint == b':' && matches!(word.parse(), Ok(1000..32768));
        let named = ["status", "code", "http", "errno", "port", "error"];
        return !port && !named.iter().any(|name| name.eq_ignore_ascii_case(previous));
    }
    numbers == Numbers::Codes
        || word.starts_with(|c: char| c.is_ascii_digit())
        || word.contains(['-', '_'])
        || digits > 2
        || word.len() >= 7
}
