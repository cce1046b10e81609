//! One row of styled, safe text.

use unicode_segmentation::UnicodeSegmentation;

use crate::{Role, Style, Theme, text};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    spans: Vec<(String, Style)>,
}

impl Line {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn styled(text: impl AsRef<str>, style: impl Into<Style>) -> Self {
        Self::new().and(text, style)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::styled(text, Role::Plain)
    }

    pub fn muted(text: impl AsRef<str>) -> Self {
        Self::styled(text, Role::Muted)
    }

    #[must_use]
    pub fn and(mut self, text: impl AsRef<str>, style: impl Into<Style>) -> Self {
        self.push(text, style);
        self
    }

    #[must_use]
    pub fn then(mut self, other: &Self) -> Self {
        self.append(other);
        self
    }

    pub fn push(&mut self, text: impl AsRef<str>, style: impl Into<Style>) {
        let text = text::visible(text.as_ref());
        let style = style.into();
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some((last, last_style)) if *last_style == style => last.push_str(&text),
            _ => self.spans.push((text.into_owned(), style)),
        }
    }

    pub fn append(&mut self, other: &Self) {
        for (text, style) in &other.spans {
            self.push(text, *style);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|(text, _)| text::width(text)).sum()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|(text, _)| text.as_str()).collect()
    }

    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.spans.iter().map(|(text, style)| (text.as_str(), *style))
    }

    /// At most `width` cells, ending in `…` if anything was cut.
    #[must_use]
    pub fn clipped(&self, width: usize) -> Self {
        let mut clipped = Self::new();
        let mut used = 0;
        let mut cells = self.graphemes().peekable();
        while let Some((grapheme, style)) = cells.next() {
            used += text::width(grapheme);
            if used > width || (used == width && cells.peek().is_some()) {
                return if width == 0 { clipped } else { clipped.and("…", style) };
            }
            clipped.push(grapheme, style);
        }
        clipped
    }

    /// Exactly `width` cells, clipped or padded.
    #[must_use]
    pub fn fitted(&self, width: usize) -> Self {
        let clipped = self.clipped(width);
        let padding = " ".repeat(width.saturating_sub(clipped.width()));
        clipped.and(padding, Role::Plain)
    }

    /// The rows into which a terminal of this width would break the line.
    pub fn split(&self, width: usize) -> Vec<Self> {
        let mut rows = Vec::new();
        let mut row = Self::new();
        let mut used = 0;
        for (grapheme, style) in self.graphemes() {
            let cells = text::width(grapheme);
            if used > 0 && used + cells > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(grapheme, style);
            used += cells;
        }
        rows.push(row);
        rows
    }

    pub(crate) fn graphemes(&self) -> impl Iterator<Item = (&str, Style)> {
        self.spans().flat_map(|(text, style)| text.graphemes(true).map(move |one| (one, style)))
    }

    pub(crate) fn trim_end(&mut self) {
        while let Some((text, _)) = self.spans.last_mut() {
            text.truncate(text.trim_end_matches(' ').len());
            if !text.is_empty() {
                break;
            }
            self.spans.pop();
        }
    }

    /// Appends the line with its colours. No style outlasts it.
    pub(crate) fn encode(&self, theme: Theme, out: &mut String) {
        let mut current = Style::default();
        for (text, style) in self.spans() {
            if style != current {
                theme.select(style, out);
                current = style;
            }
            out.push_str(text);
        }
        if current != Style::default() {
            out.push_str("\x1b[0m");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_graphemes_whole() {
        let clip = |text, width| Line::plain(text).clipped(width).text();
        assert_eq!(clip("abcd", 4), "abcd");
        assert_eq!(clip("abcde", 4), "abc…");
        assert_eq!(clip("你好吗", 4), "你…");
        assert_eq!(clip("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
    }

    #[test]
    fn colour_ends_with_a_clipped_line() {
        let mut out = String::new();
        Line::styled("failed badly", Role::Error).clipped(4).encode(Theme::Ansi, &mut out);
        assert_eq!(out, "\x1b[0;31mfai…\x1b[0m");
    }
}
