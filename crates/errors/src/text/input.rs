//! Gathers text into whole lines, and remembers the bytes just before them.
//!
//! What comes out does not depend on how the stream was split into chunks.

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr2, memrchr};

const MAX_LINE_BYTES: usize = 64 * 1024;
/// How far back a matcher can look.
pub(super) const HISTORY_BYTES: usize = 16 * 1024;
/// How much of the end of the output the general reader sees.
pub(super) const END_BYTES: usize = 64 * 1024;

/// Turns bytes into text. A byte order mark overrides the encoding.
pub(crate) struct Decoder {
    decoder: encoding_rs::Decoder,
    text: String,
    pub(crate) has_replaced_bytes: bool,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new(UTF_8)
    }
}

impl Decoder {
    pub(crate) fn new(encoding: &'static Encoding) -> Self {
        Self { decoder: encoding.new_decoder(), text: String::new(), has_replaced_bytes: false }
    }

    pub(crate) fn decode(&mut self, bytes: &[u8]) -> &str {
        self.text.clear();
        self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        self.has_replaced_bytes |= self.decoder.decode_to_string(bytes, &mut self.text, false).2;
        // UTF-16 with no byte order mark is valid UTF-8, in which nothing would be found.
        self.has_replaced_bytes |=
            self.text.as_bytes().iter().take(8).filter(|&&byte| byte == 0).count() == 4;
        &self.text
    }
}

#[derive(Default)]
pub(crate) struct Input {
    /// History, then lines not yet read, then the unfinished line.
    buffer: String,
    unread: usize,
    unfinished: usize,
    /// Inside the part of an over-long line that is dropped.
    skipping: bool,
    dropped_bytes: u64,
    /// How many of the unread lines, from the first, were ended at a carriage return.
    breaks: usize,
}

impl Input {
    /// The most that one `push` may be given. It is shorter than a line may be, so only the line
    /// that was left unfinished can be too long.
    pub(crate) const MAX_CHUNK: usize = MAX_LINE_BYTES / 2;

    pub(crate) fn push(&mut self, text: &str) {
        self.forget_old();
        self.append(text);
    }

    fn append(&mut self, mut text: &str) {
        loop {
            if self.skipping {
                let end = memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
                self.dropped_bytes += end as u64;
                self.skipping = end == text.len();
                if self.skipping {
                    return;
                }
                self.end_line();
                self.breaks += usize::from(text[end..].starts_with('\r'));
                text = &text[end + 1..];
            }
            let room = MAX_LINE_BYTES - self.unfinished_line().len();
            if memchr(b'\n', text.as_bytes()).unwrap_or(text.len()) <= room {
                break;
            }
            let (fitting, rest) = text.split_at(text.floor_char_boundary(room));
            self.buffer.push_str(fitting);
            text = rest;
            // A progress bar may never print a line feed, so the line is broken at a carriage return.
            match memrchr(b'\r', self.unfinished_line().as_bytes()) {
                Some(at) => {
                    self.unfinished += at + 1;
                    self.buffer.replace_range(self.unfinished - 1..self.unfinished, "\n");
                    self.breaks += 1;
                }
                None => self.skipping = true,
            }
        }
        if let Some(last) = memrchr(b'\n', text.as_bytes()) {
            self.unfinished = self.buffer.len() + last + 1;
        }
        self.buffer.push_str(text);
    }

    fn forget_old(&mut self) {
        if self.unread > 8 * END_BYTES {
            let old = self.buffer.floor_char_boundary(self.unread - END_BYTES);
            self.buffer.drain(..old);
            self.unread -= old;
            self.unfinished -= old;
        }
    }

    pub(crate) fn unfinished_line(&self) -> &str {
        &self.buffer[self.unfinished..]
    }

    /// Treats the unfinished line, if there is one, as whole.
    pub(crate) fn end_line(&mut self) {
        self.skipping = false;
        if !self.unfinished_line().is_empty() {
            self.buffer.push('\n');
            self.unfinished = self.buffer.len();
        }
    }

    /// Adds a line of the scanner's own after `end_line`.
    pub(crate) fn insert_line(&mut self, line: &str) {
        self.append(line);
        self.end_line();
    }

    /// All whole lines in memory, and where those start that no earlier call returned.
    pub(crate) fn take_lines(&mut self) -> (&str, usize) {
        let start = std::mem::replace(&mut self.unread, self.unfinished);
        (&self.buffer[..self.unfinished], start)
    }

    pub(crate) fn all_lines(&self) -> &str {
        &self.buffer[..self.unfinished]
    }

    pub(crate) fn take_breaks(&mut self) -> usize {
        std::mem::take(&mut self.breaks)
    }

    pub(crate) fn take_dropped_bytes(&mut self) -> u64 {
        std::mem::take(&mut self.dropped_bytes)
    }
}
