//! The screen writer: finished lines go once into the scrollback, and a live region below them is
//! redrawn.
//!
//! It moves only relative to the cursor and asks the terminal nothing. A window can change at any
//! byte, and the program hears of it later, so no move relies on the window's size:
//!
//! - It goes down only by a line feed from the end of a row that it has just written. That always
//!   reaches the next row, where a cursor move would stop at the bottom of a shrunken window or
//!   land on the second half of a rewrapped row.
//! - It goes up only by as many rows as it went down.
//!
//! So it can fall short of the region's top and leave a stale row, but it never passes the top and
//! erases a finished one. With no caret the cursor waits at the top, and cannot even fall short.

use std::fmt::Write;

use crate::{Line, Theme};

const BEGIN_UPDATE: &str = "\x1b[?2026h";
const END_UPDATE: &str = "\x1b[?2026l";
const HIDE_CURSOR: &str = "\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";
const WRAPPING_OFF: &str = "\x1b[?7l";
const WRAPPING_ON: &str = "\x1b[?7h";
/// The line feed comes first, while the cursor is still at the end of a row that may be rewrapped.
const NEXT_ROW: &str = "\n\r";
const ERASE_ROW: &str = "\x1b[K";
/// From the second column: tmux takes an erase from the top left corner for a clear, and copies
/// the screen into its history.
const ERASE_FROM_ROW: &str = "\r\x1b[C\x1b[J\r\x1b[K";
/// In columns. Bounds the backspaces that it takes to reach the start of a rewrapped row.
const NARROWEST_WINDOW: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub columns: usize,
    pub rows: usize,
}

impl Size {
    /// The last column stays free, as terminals disagree on what follows a write to it.
    pub fn text_width(self) -> usize {
        self.columns.saturating_sub(1).max(1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caret {
    pub row: usize,
    pub column: usize,
}

/// The live region. Without a caret the cursor is hidden.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub rows: Vec<Line>,
    pub caret: Option<Caret>,
}

impl Frame {
    /// Puts `below` under these rows, and takes its caret if it has one.
    pub fn append(&mut self, below: Self) {
        let moved = below.caret.map(|caret| Caret { row: caret.row + self.rows.len(), ..caret });
        self.caret = moved.or(self.caret);
        self.rows.extend(below.rows);
    }

    /// Where the cursor waits between frames.
    fn cursor(&self) -> Caret {
        self.caret.unwrap_or(Caret { row: 0, column: 0 })
    }

    /// Clips rows to the width, and drops those at the top that the height has no room for.
    fn fit(mut self, size: Size) -> Self {
        let excess = self.rows.len().saturating_sub(size.rows.max(1));
        self.rows.drain(..excess);
        if self.rows.is_empty() {
            self.rows.push(Line::new());
        }
        for row in self.rows.iter_mut().filter(|row| row.width() > size.text_width()) {
            *row = row.clipped(size.text_width());
        }
        self.caret = self.caret.and_then(|caret| {
            let row = caret.row.checked_sub(excess).filter(|row| *row < self.rows.len())?;
            Some(Caret { row, column: caret.column.min(size.text_width()) })
        });
        self
    }
}

impl From<Vec<Line>> for Frame {
    fn from(rows: Vec<Line>) -> Self {
        Self { rows, caret: None }
    }
}

/// Whether the cursor can find the start of a row that the terminal has rewrapped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reflow {
    Unknown,
    /// A backspace in the first column goes up only within a wrapped row. Some other terminals go
    /// up from any row.
    Tmux,
}

impl Reflow {
    pub fn from_environment() -> Self {
        let is_set = |name| std::env::var_os(name).is_some();
        // A terminal that was started from tmux inherits TMUX, but sets its own TERM.
        let term = std::env::var("TERM").unwrap_or_default();
        let has_tmux_term = term.starts_with("tmux") || term.starts_with("screen");
        let is_nested = is_set("STY") || is_set("ZELLIJ");
        if is_set("TMUX") && has_tmux_term && !is_nested { Self::Tmux } else { Self::Unknown }
    }
}

pub struct Screen {
    reflow: Reflow,
    shown: Option<Shown>,
}

#[derive(PartialEq)]
struct Shown {
    frame: Frame,
    size: Size,
    theme: Theme,
}

impl Screen {
    pub fn new(reflow: Reflow) -> Self {
        Self { reflow, shown: None }
    }

    /// What to write, in one piece, to add `finished` and show `frame`. Empty if nothing changed.
    pub fn paint(&mut self, finished: &[Line], frame: Frame, size: Size, theme: Theme) -> String {
        let next = Shown { frame: frame.fit(size), size, theme };
        if finished.is_empty() && self.shown.as_ref() == Some(&next) {
            return String::new();
        }
        let mut pen = self.pen(theme);
        pen.out.push_str(BEGIN_UPDATE);
        let had_caret = self.shown.as_ref().map(|shown| shown.frame.caret.is_some());
        let has_caret = next.frame.caret.is_some();
        if had_caret != Some(false) && !has_caret {
            pen.out.push_str(HIDE_CURSOR);
        }
        let reusable = self.shown.as_ref().filter(|shown| {
            finished.is_empty()
                && shown.size == size
                && shown.theme == theme
                && had_caret == Some(has_caret)
        });
        match reusable {
            Some(shown) => pen.draw(&shown.frame.rows, &next.frame),
            None => {
                self.erase(size, &mut pen);
                pen.print(finished);
                pen.draw(&[], &next.frame);
            }
        }
        if had_caret != Some(true) && has_caret {
            pen.out.push_str(SHOW_CURSOR);
        }
        self.shown = Some(next);
        pen.out + END_UPDATE
    }

    /// What to write to add `finished`, remove the live region and hand the screen back.
    pub fn release(&mut self, finished: &[Line], size: Size, theme: Theme) -> String {
        let mut pen = self.pen(theme);
        self.erase(size, &mut pen);
        pen.print(finished);
        self.shown = None;
        pen.out
    }

    fn pen(&self, theme: Theme) -> Pen {
        let row = self.shown.as_ref().map_or(0, |shown| shown.frame.cursor().row);
        Pen { out: String::new(), row, reflow: self.reflow, theme }
    }

    fn erase(&self, size: Size, pen: &mut Pen) {
        match &self.shown {
            Some(shown) => pen.climb(0, &shown.frame.rows),
            // Wraps to a new row only if earlier output left its last one unfinished.
            None => pen.out.push_str(&" ".repeat(size.columns)),
        }
        pen.out.push_str(ERASE_FROM_ROW);
    }
}

/// Output under construction, and the row of the region on which it leaves the cursor.
struct Pen {
    out: String,
    row: usize,
    reflow: Reflow,
    theme: Theme,
}

impl Pen {
    fn print(&mut self, finished: &[Line]) {
        for line in finished {
            line.encode(self.theme, &mut self.out);
            self.out.push_str(NEXT_ROW);
        }
    }

    /// Rewrites the rows that differ from `old`, and those that the cursor passes on its way down.
    fn draw(&mut self, old: &[Line], frame: &Frame) {
        let rows = &frame.rows;
        let cursor = frame.cursor();
        let has_shrunk = old.len() > rows.len();
        let must_write = |index: &usize| {
            old.get(*index) != Some(&rows[*index])
                || (*index == cursor.row && cursor.row > self.row)
                || (*index + 1 == rows.len() && has_shrunk)
        };
        let first = (0..rows.len()).find(must_write);
        let last = (0..rows.len()).rfind(must_write);
        if let (Some(first), Some(last)) = (first, last) {
            self.climb(first.min(self.row), old);
            self.write(&rows[self.row..=last.max(cursor.row)], has_shrunk);
        }
        self.climb(cursor.row, rows);
        if cursor.column > 0 {
            let _ = write!(self.out, "\x1b[{}C", cursor.column);
        }
    }

    /// Writes `rows` from the cursor's row on, and stays at the end of the last.
    fn write(&mut self, rows: &[Line], erase_below: bool) {
        self.out.push_str(WRAPPING_OFF);
        for (index, row) in rows.iter().enumerate() {
            if index > 0 {
                self.out.push_str(NEXT_ROW);
                self.row += 1;
            }
            let is_last = index + 1 == rows.len();
            self.out.push_str(if is_last && erase_below { ERASE_FROM_ROW } else { ERASE_ROW });
            row.encode(self.theme, &mut self.out);
        }
        self.out.push_str(WRAPPING_ON);
    }

    /// Goes up to the start of row `target`. The screen holds `rows`.
    fn climb(&mut self, target: usize, rows: &[Line]) {
        self.out.push('\r');
        if self.reflow == Reflow::Tmux {
            for index in (target..=self.row).rev() {
                let wraps = rows.get(index).map_or(0, |row| row.width() / NARROWEST_WINDOW);
                self.out.push_str(&"\x08\r".repeat(wraps));
                if index > target {
                    self.out.push_str("\x1b[A");
                }
            }
        } else if self.row > target {
            let _ = write!(self.out, "\x1b[{}A", self.row - target);
        }
        self.row = target;
    }
}
