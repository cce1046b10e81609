//! Breaks prose between words.

use crate::{Line, Role, Style, text};

/// CJK text breaks between any two characters, except next to these.
const NEVER_FIRST: &str = "，。、；：！？）】》」』…,.;:!?)";
const NEVER_LAST: &str = "（【《「『";

impl Line {
    /// Rows for the scrollback; all but the first start with `indent`. A word or a piece of inline
    /// code that no row can hold gets an unindented row to itself, which the terminal wraps, so
    /// that it copies as one line.
    pub fn wrapped(&self, width: usize, indent: &Self) -> Vec<Self> {
        let indent = if indent.width() * 2 > width { &Self::new() } else { indent };
        let margin = indent.width();
        let mut rows = Vec::new();
        let mut row = Self::new();
        let mut used = 0;
        for word in self.words() {
            let cells = word.text.width();
            if used + cells > width && used > margin {
                row.trim_end();
                let next = if margin + cells > width { Self::new() } else { indent.clone() };
                used = next.width();
                rows.push(std::mem::replace(&mut row, next));
            }
            row.append(&word.text);
            row.append(&word.spaces);
            used += cells + word.spaces.width();
        }
        rows.push(row);
        rows
    }

    /// Rows for the live region, where none may be wider than `width`.
    pub fn confined(&self, width: usize, indent: &Self) -> Vec<Self> {
        let rows = self.wrapped(width, indent).into_iter();
        rows.flat_map(|mut row| {
            row.trim_end();
            row.split(width)
        })
        .collect()
    }

    fn words(&self) -> Vec<Word> {
        let mut words = Vec::new();
        let mut word = Word::default();
        let mut previous: (&str, Style) = ("", Style::default());
        for (grapheme, style) in self.graphemes() {
            let in_code = style.role == Role::Code;
            if grapheme == " " && !in_code {
                word.spaces.push(grapheme, style);
                continue;
            }
            let joined = in_code && previous.1.role == Role::Code;
            if !word.spaces.is_empty() || (!joined && breaks_between(previous.0, grapheme)) {
                words.push(std::mem::take(&mut word));
            }
            word.text.push(grapheme, style);
            previous = (grapheme, style);
        }
        words.push(word);
        words
    }
}

#[derive(Default)]
struct Word {
    text: Line,
    spaces: Line,
}

fn breaks_between(before: &str, after: &str) -> bool {
    (text::width(before) > 1 || text::width(after) > 1)
        && !NEVER_FIRST.contains(after)
        && !NEVER_LAST.contains(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap(line: &Line, width: usize) -> Vec<String> {
        line.wrapped(width, &Line::plain("  ")).iter().map(Line::text).collect()
    }

    #[test]
    fn rows_break_at_spaces_and_hang() {
        assert_eq!(
            wrap(&Line::plain("• one two three four"), 10),
            ["• one two", "  three", "  four"]
        );
    }

    #[test]
    fn a_long_url_or_command_stays_one_unindented_row() {
        let line =
            Line::plain("• see https://example.com/a/b or ").and("ls -l --all -h", Role::Code);
        assert_eq!(wrap(&line, 10), ["• see", "https://example.com/a/b", "  or", "ls -l --all -h"]);
    }

    #[test]
    fn chinese_breaks_anywhere_but_before_punctuation() {
        assert_eq!(wrap(&Line::plain("一二三四五，六"), 10), ["一二三四", "  五，六"]);
    }
}
