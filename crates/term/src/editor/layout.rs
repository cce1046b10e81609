//! Lays out only the rows near the cursor.

use std::borrow::Cow;
use std::ops::Range;

use super::Editor;
use crate::{Caret, Frame, Line, Role, text};

/// What the cursor steps over: a grapheme or a fold.
struct Unit<'a> {
    range: Range<usize>,
    shown: Cow<'a, str>,
    role: Role,
}

impl Editor {
    /// At most `height` rows of at most `width` cells, among them the cursor's.
    pub fn frame(&self, width: usize, height: usize) -> Frame {
        let height = height.max(1);
        let (rows, current) = self.rows_near_cursor(width, height);
        let scrolled = rows.partition_point(|row| row.start < self.scroll.get());
        let first = scrolled
            .clamp((current + 1).saturating_sub(height), current)
            .min(rows.len().saturating_sub(height));
        self.scroll.set(rows[first].start);
        let column = self.line(rows[current].start..self.cursor).width();
        Frame {
            rows: rows[first..].iter().take(height).map(|row| self.line(row.clone())).collect(),
            caret: Some(Caret { row: current - first, column }),
        }
    }

    pub(super) fn move_rows(&mut self, step: isize, width: usize) -> bool {
        let (rows, current) = self.rows_near_cursor(width, 1);
        let Some(index) = current.checked_add_signed(step).filter(|index| *index < rows.len())
        else {
            return false;
        };
        let target = rows[index].clone();
        let mut cells = self.line(rows[current].start..self.cursor).width();
        let mut at = target.start;
        // The end of a wrapped row is the start of the next.
        let wraps = rows.get(index + 1).is_some_and(|next| next.start == target.end);
        for unit in self.units(target.clone()) {
            match cells.checked_sub(text::width(&unit.shown)) {
                Some(left) if !(wraps && unit.range.end == target.end) => cells = left,
                _ => break,
            }
            at = unit.range.end;
        }
        self.cursor = at;
        true
    }

    /// The rows of the cursor's line and of `reach` lines on each side, and the cursor's index.
    fn rows_near_cursor(&self, width: usize, reach: usize) -> (Vec<Range<usize>>, usize) {
        let mut start = self.line_start(self.cursor);
        let mut lines = reach + 1;
        while start > 0 && lines <= 2 * reach {
            start = self.line_start(start - 1);
            lines += 1;
        }
        let mut rows = Vec::new();
        while lines > 0 && start <= self.text.len() {
            let end = self.line_end(start);
            self.wrap(start..end, width, &mut rows);
            start = end + 1;
            lines -= 1;
        }
        let current = rows.partition_point(|row| row.start <= self.cursor).saturating_sub(1);
        (rows, current)
    }

    fn wrap(&self, line: Range<usize>, width: usize, rows: &mut Vec<Range<usize>>) {
        let mut start = line.start;
        let mut used = 0;
        // Where the last word began, and the cells before it.
        let mut word = None;
        for unit in self.units(line.clone()) {
            let cells = text::width(&unit.shown);
            while used > 0 && used + cells > width {
                let (end, before) = word.take().unwrap_or((unit.range.start, used));
                rows.push(start..end);
                start = end;
                used -= before;
            }
            used += cells;
            if unit.shown == " " || cells > 1 {
                word = Some((unit.range.end, used));
            }
        }
        rows.push(start..line.end);
    }

    fn line(&self, range: Range<usize>) -> Line {
        self.units(range).fold(Line::new(), |line, unit| line.and(unit.shown, unit.role))
    }

    fn units(&self, mut rest: Range<usize>) -> impl Iterator<Item = Unit<'_>> {
        std::iter::from_fn(move || {
            let range =
                (!rest.is_empty()).then(|| rest.start..self.next(rest.start).min(rest.end))?;
            rest.start = range.end;
            let source = &self.text[range.clone()];
            Some(match self.fold_over(range.end - 1) {
                Some(_) => Unit { range, shown: fold_label(source).into(), role: Role::Accent },
                None => Unit { range, shown: text::visible(source), role: Role::Plain },
            })
        })
    }
}

fn fold_label(text: &str) -> String {
    match text.lines().count() {
        1 => format!("[pasted {} characters]", text.chars().count()),
        lines => format!("[pasted {lines} lines]"),
    }
}
