//! What a value looks like, whatever its name.

use super::names::is_listed;

/// Terms that mix letters and digits as a password does.
const TERMS: &str = "oauth1 oauth2 base32 base58 base64 sha1 sha256 sha384 sha512 md5 x509 asn1 \
    pkcs1 pkcs7 pkcs8 pkcs11 pkcs12 ed25519 x25519 secp256k1 secp256r1 prime256v1 rsa2048 rsa4096 \
    aes128 aes256 hs256 rs256 es256 argon2 argon2id pbkdf2 utf8 utf16 utf8mb4 latin1 http2 int32 \
    int64 uint32 uint64 float32 float64 python2 python3 sqlite3 urllib3 boto3 psycopg2 win32 \
    amd64 arm64 aarch64 log4j neo4j";

/// From least to most like a secret.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Look {
    /// A file's path or a URL.
    Address,
    /// Several words with spaces between them.
    Phrase,
    /// `4096`, `1.5`, `8080:80`.
    Number,
    /// `timeout`, `AssertionError`.
    Word,
    /// `s3_bucket`, `home.title`, `ada@example.com`.
    Identifier,
    /// A word and then digits, as both `item42` and `hunter2` are.
    NumberedWord,
    /// Letters among digits or symbols: `hunter2pw`, `p@ss!`.
    Mixed,
    /// Long, and made of no words: hexadecimal, base64, a UUID.
    Random,
}

impl Look {
    pub(super) fn of(value: &str) -> Self {
        let parts = || value.split(|c| "_-./:@\\".contains(c)).filter(|part| !part.is_empty());
        if value.contains(char::is_whitespace) {
            Self::Phrase
        } else if is_address(value) {
            Self::Address
        } else if parts().count() > 0 && parts().all(is_digits) {
            Self::Number
        } else if parts().count() == 0 || !parts().all(is_wordlike) || is_uuid(value) {
            let plain: usize = parts().filter(|part| is_wordlike(part)).map(str::len).sum();
            let is_long = value.len() >= 16 + plain || is_uuid(value);
            if is_long && value.is_ascii() { Self::Random } else { Self::Mixed }
        } else if parts().next() != Some(value) {
            Self::Identifier
        } else if value.ends_with(|c: char| c.is_ascii_digit()) && !is_term(value) {
            Self::NumberedWord
        } else {
            Self::Word
        }
    }
}

/// Whether `value` is a path or a URL. Base64 may start with a slash too, but is long, with no
/// dot and many capitals.
pub(super) fn is_address(value: &str) -> bool {
    let has_root = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root))
        || value.get(1..3) == Some(":\\");
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let has_scheme = value.split_once("://").is_some_and(|(scheme, _)| scheme.len() < 20);
    has_scheme
        || has_root && (value.contains('.') || value.len() < 16 || capitals * 5 < value.len())
}

pub(super) fn is_term(word: &str) -> bool {
    is_listed(TERMS, word)
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether `part` is a number, an abbreviation such as `i18n`, or words with a number after them.
fn is_wordlike(part: &str) -> bool {
    let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
    if part.len() <= 4 || is_term(part) {
        return part.chars().all(char::is_alphanumeric);
    }
    if !letters.is_ascii() {
        return part.chars().all(char::is_alphabetic);
    }
    let has_one_case = letters.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        || letters.bytes().all(|byte| byte.is_ascii_uppercase());
    let reads_as_words = if has_one_case {
        letters.len() < 16
    } else {
        bytes_in_words(letters) * 2 >= letters.len()
    };
    reads_as_words
        && part.len() - letters.len() < 14
        && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Whether a run of letters and digits mixes its cases as only a random generator does.
pub(super) fn is_generated(run: &str) -> bool {
    let count = |class: fn(&u8) -> bool| run.bytes().filter(class).count();
    let changes = run.as_bytes().windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    count(u8::is_ascii_uppercase) >= 2
        && count(u8::is_ascii_lowercase) >= 2
        && changes * 5 >= run.len() * 2
        && bytes_in_words(run) * 5 < run.len() * 2
}

fn class(byte: u8) -> (bool, bool) {
    (byte.is_ascii_uppercase(), byte.is_ascii_lowercase())
}

/// How much of `text` is pronounceable: three or more letters with a vowel, small but for the first.
fn bytes_in_words(text: &str) -> usize {
    let pieces = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_lowercase());
    let has_vowel = |piece: &[u8]| piece.iter().any(|byte| b"aeiouyAEIOU".contains(byte));
    pieces.filter(|piece| piece.len() >= 3 && has_vowel(piece)).map(<[u8]>::len).sum()
}
