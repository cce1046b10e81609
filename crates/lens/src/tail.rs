//! The end of a job's output.

use dshlens_harness::protocol::Chunk;

const GAP: &str = "[… output lost …]\n";

#[derive(Debug, Clone)]
pub struct Tail {
    text: String,
    max_bytes: usize,
    received: usize,
}

impl Tail {
    pub fn new(max_bytes: usize) -> Self {
        Self { text: String::new(), max_bytes, received: 0 }
    }

    /// The bytes that were ever pushed.
    pub fn received(&self) -> usize {
        self.received
    }

    /// Whether the start was dropped to stay within the cap.
    pub fn is_cut(&self) -> bool {
        self.received > self.max_bytes
    }

    /// Only the last line may be unfinished. Each gap is marked on a line of its own.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether a line of [`Self::text`] stands for lost output.
    pub fn is_gap(line: &str) -> bool {
        line == GAP.trim_end()
    }

    pub fn push(&mut self, chunk: &Chunk) {
        let before = self.text.len();
        if chunk.gap_before {
            if !self.text.is_empty() && !self.text.ends_with('\n') {
                self.text.push('\n');
            }
            self.text.push_str(GAP);
        }
        self.text.push_str(&chunk.text);
        self.received += self.text.len() - before;
        if let Some(excess @ 1..) = self.text.len().checked_sub(self.max_bytes) {
            let cut = self.text.ceil_char_boundary(excess);
            let next_line = self.text[cut..].trim_end().find('\n').map_or(0, |newline| newline + 1);
            self.text.drain(..cut + next_line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_whole_lines_and_marks_gaps() {
        let mut tail = Tail::new(36);
        for (text, gap_before) in [("一\nsecond\nthi", false), ("last\n", true)] {
            tail.push(&Chunk { text: text.to_owned(), channel: None, gap_before });
        }
        assert_eq!(tail.text(), "thi\n[… output lost …]\nlast\n");
    }
}
