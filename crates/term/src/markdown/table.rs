//! Tables, aligned by cell width.

use super::inline;
use crate::{Line, Role, Style};

/// Columns can be sized only once their cells are known. A longer table is sized in parts.
const MAX_HELD_ROWS: usize = 200;
/// With less room than this for a wrapped column, rows are written as `header: value` lines.
const MIN_COLUMN_WIDTH: usize = 6;
const GAP: &str = " │ ";
const GAP_WIDTH: usize = 3;

#[derive(Clone, Copy)]
enum Alignment {
    Left,
    Centre,
    Right,
}

#[derive(Clone)]
pub(super) struct Table {
    alignments: Vec<Alignment>,
    header: Vec<Line>,
    rows: Vec<Vec<Line>>,
    header_shown: bool,
    style: Style,
}

impl Table {
    pub(super) fn new(header: &str, delimiter: &str, style: Style) -> Option<Self> {
        let alignments: Vec<_> =
            cells(delimiter).iter().map(|cell| alignment(cell)).collect::<Option<_>>()?;
        let header = rendered(header, Style { bold: true, ..style });
        (delimiter.contains('|') && header.len() == alignments.len()).then_some(Self {
            alignments,
            header,
            rows: Vec::new(),
            header_shown: false,
            style,
        })
    }

    /// Adds a row. Returns rendered rows once too many are buffered.
    pub(super) fn push(&mut self, line: &str, width: usize) -> Vec<Line> {
        let mut row = rendered(line, self.style);
        // A stray `|` must not make text vanish.
        for surplus in row.split_off(self.header.len().min(row.len())) {
            if let Some(last) = row.last_mut() {
                last.push(" | ", self.style);
                last.append(&surplus);
            }
        }
        row.resize(self.header.len(), Line::new());
        self.rows.push(row);
        if self.rows.len() < MAX_HELD_ROWS { Vec::new() } else { self.flush(width) }
    }

    pub(super) fn flush(&mut self, width: usize) -> Vec<Line> {
        let mut out = Vec::new();
        match self.column_widths(width) {
            Some(widths) => {
                if !self.header_shown {
                    self.draw_row(&self.header, &widths, &mut out);
                    let rules: Vec<String> =
                        widths.iter().map(|width| "─".repeat(*width)).collect();
                    out.push(Line::muted(rules.join("─┼─")));
                }
                self.rows.iter().for_each(|row| self.draw_row(row, &widths, &mut out));
            }
            None => self.draw_records(width, &mut out),
        }
        self.header_shown = true;
        self.rows.clear();
        out
    }

    /// Natural widths, the widest capped until they fit.
    fn column_widths(&self, width: usize) -> Option<Vec<usize>> {
        let widest = |column: usize| {
            self.rows.iter().chain([&self.header]).map(|row| row[column].width()).max()
        };
        let natural: Vec<usize> = (0..self.header.len()).filter_map(widest).collect();
        let room = width.checked_sub(GAP_WIDTH * natural.len().saturating_sub(1))?;
        let capped = |cap: usize| natural.iter().map(move |width| cap.min(*width));
        let cap =
            (MIN_COLUMN_WIDTH..=room).rev().find(|cap| capped(*cap).sum::<usize>() <= room)?;
        Some(capped(cap).collect())
    }

    fn draw_row(&self, row: &[Line], widths: &[usize], out: &mut Vec<Line>) {
        let cells: Vec<Vec<Line>> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.confined(*width, &Line::new()))
            .collect();
        for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::new();
            for (column, cell) in cells.iter().enumerate() {
                let text = cell.get(index).cloned().unwrap_or_default();
                let spare = widths[column].saturating_sub(text.width());
                let before = match self.alignments[column] {
                    Alignment::Left => 0,
                    Alignment::Centre => spare / 2,
                    Alignment::Right => spare,
                };
                line.push(if column == 0 { "" } else { GAP }, Role::Muted);
                line.push(" ".repeat(before), Role::Plain);
                line.append(&text);
                line.push(" ".repeat(spare - before), Role::Plain);
            }
            line.trim_end();
            out.push(line);
        }
    }

    fn draw_records(&self, width: usize, out: &mut Vec<Line>) {
        if self.rows.is_empty() && !self.header_shown {
            out.extend(self.header.iter().cloned());
        }
        for (index, row) in self.rows.iter().enumerate() {
            if index > 0 {
                out.push(Line::new());
            }
            for (name, value) in self.header.iter().zip(row) {
                let field = name.clone().and(": ", Role::Muted).then(value);
                out.extend(field.wrapped(width, &Line::plain("  ")));
            }
        }
    }
}

fn rendered(line: &str, style: Style) -> Vec<Line> {
    cells(line).iter().map(|cell| inline::render(cell, style).line).collect()
}

fn cells(line: &str) -> Vec<String> {
    let line = line.trim();
    let line = line.strip_prefix('|').unwrap_or(line);
    let mut cells: Vec<String> = Vec::new();
    for piece in line.split_terminator('|') {
        match cells.last_mut() {
            Some(cell) if cell.ends_with('\\') => {
                cell.pop();
                cell.extend(["|", piece]);
            }
            _ => cells.push(piece.to_owned()),
        }
    }
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

fn alignment(delimiter: &str) -> Option<Alignment> {
    let dashes = delimiter.trim_matches(':');
    let alignment = match (delimiter.starts_with(':'), delimiter.ends_with(':')) {
        (true, true) => Alignment::Centre,
        (false, true) => Alignment::Right,
        (_, false) => Alignment::Left,
    };
    (!dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')).then_some(alignment)
}
