//! Keeps the text of an open block within a cap, and picks the lines that a card shows.

use crate::finding::Finding;
use crate::redact::Secrets;
use crate::text::clip;

const MAX_BLOCK_BYTES: usize = 128 * 1024;
/// More than a card shows, so that redaction sees the whole of a secret at the card's edge.
const MAX_KEPT_LINE_BYTES: usize = 4096;
const MAX_SHOWN_LINE_BYTES: usize = 300;

#[derive(Clone, Default)]
pub(crate) struct Transcript {
    text: String,
    dropped_lines: usize,
    /// The matcher that took it.
    pub(crate) matcher: &'static str,
    /// The numbers of its first and last line in the output.
    pub(crate) first_line: u64,
    pub(crate) last_line: u64,
}

impl Transcript {
    pub(crate) fn of(text: &str) -> Self {
        let mut transcript = Self::default();
        text.lines().for_each(|line| transcript.push(line));
        transcript
    }

    pub(crate) fn taken_by(self, matcher: &'static str, line: u64) -> Self {
        Self { matcher, first_line: line, last_line: line, ..self }
    }

    pub(crate) fn push(&mut self, line: &str) {
        self.text.push_str(clip(line, MAX_KEPT_LINE_BYTES));
        self.text.push('\n');
        if self.text.len() > MAX_BLOCK_BYTES {
            self.drop_middle();
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.dropped_lines = 0;
    }

    /// Some tools put the cause first and some last; none puts it in the middle.
    fn drop_middle(&mut self) {
        let bytes = self.text.as_bytes();
        let line_after = |from: usize| {
            memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |end| from + end + 1)
        };
        let middle = line_after(bytes.len() / 4)..line_after(bytes.len() * 3 / 4);
        self.dropped_lines += memchr::memchr_iter(b'\n', &bytes[middle.clone()]).count();
        self.text.drain(middle);
    }

    /// At most `max_lines` redacted lines around the root cause, and how many others there are.
    pub(crate) fn excerpt(
        &self,
        finding: &Finding,
        max_lines: usize,
        secrets: &Secrets,
    ) -> (Vec<String>, u64) {
        let text = secrets.redact(self.text.trim_end().trim_start_matches('\n'));
        let lines: Vec<&str> = text.lines().collect();
        let headline = secrets.redact(finding.root.headline());
        let needle = clip(&headline, 60);
        let kind = finding.root.kind.as_deref().unwrap_or_default();
        // A wrapper often quotes its cause, so the shortest line with the message is the root's.
        let anchor = (0..lines.len())
            .filter(|&index| lines[index].contains(needle))
            .min_by_key(|&index| (!lines[index].contains(kind), lines[index].len()))
            .unwrap_or(0);
        let start = anchor.saturating_sub(max_lines / 3).min(lines.len().saturating_sub(max_lines));
        let shown: Vec<String> = lines[start..]
            .iter()
            .take(max_lines)
            .map(|line| secrets.presentable(line, MAX_SHOWN_LINE_BYTES))
            .collect();
        let omitted = self.dropped_lines + lines.len() - shown.len();
        (shown, omitted as u64)
    }
}
