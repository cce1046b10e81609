//! Renders markdown as it streams, in time proportional to its length.
//!
//! A row in the scrollback cannot be taken back, so blocks are recognised line by line and nothing
//! later restyles them. A line break in the source stays one. Code has no gutter or indent, so
//! that it copies clean.

mod block;
mod inline;
mod table;

use block::{Fence, Prefix};
use table::Table;

use crate::{Highlighter, Line, Role, Style};

/// An unfinished line longer than this prints its complete rows, unless inline markup is open.
const PIECE_BYTES: usize = 256;
/// Past this, open markup is taken for plain text.
const MAX_PIECE_BYTES: usize = 2048;
/// A longer word or line of code is broken.
const MAX_ROW_BYTES: usize = 32 * 1024;

#[derive(Clone)]
pub struct Markdown {
    base: Style,
    /// Source that is not rendered yet, all of one line.
    source: String,
    /// The rendered start of that line, if it has been cut.
    started: Option<Started>,
    block: Block,
    in_list: bool,
    spacing: Spacing,
    rows: Vec<Line>,
}

#[derive(Clone)]
struct Started {
    last_row: Line,
    indent: Line,
    style: Style,
}

#[derive(Clone, Default)]
enum Block {
    #[default]
    Prose,
    Fenced(Fence, Box<Highlighter>),
    IndentedCode,
    /// A line with a `|`, which is a table's header if a delimiter row follows.
    Header(String),
    Table(Table),
}

#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    Start,
    AfterText,
    AfterBlank,
}

/// Renders a whole text.
pub fn render(source: &str, base: impl Into<Style>, width: usize) -> Vec<Line> {
    let mut markdown = Markdown::new(base);
    let mut rows = markdown.push(source, width);
    rows.extend(markdown.finish(width));
    rows
}

impl Markdown {
    pub fn new(base: impl Into<Style>) -> Self {
        Self {
            base: base.into(),
            source: String::new(),
            started: None,
            block: Block::Prose,
            in_list: false,
            spacing: Spacing::Start,
            rows: Vec::new(),
        }
    }

    /// Takes more text, and returns the rows that nothing can change any more.
    pub fn push(&mut self, mut text: &str, width: usize) -> Vec<Line> {
        while !text.is_empty() {
            let step = &text[..text.floor_char_boundary(PIECE_BYTES)];
            match step.split_once('\n') {
                Some((end, _)) => {
                    self.source.push_str(end);
                    self.end_line(width);
                    text = &text[end.len() + 1..];
                }
                None => {
                    self.source.push_str(step);
                    self.shorten_line(width);
                    text = &text[step.len()..];
                }
            }
        }
        std::mem::take(&mut self.rows)
    }

    /// The remaining rows, as they would be if the text ended here.
    pub fn preview(&self, width: usize) -> Vec<Line> {
        self.clone().finish(width)
    }

    pub fn finish(mut self, width: usize) -> Vec<Line> {
        if !self.source.is_empty() || self.started.is_some() {
            self.end_line(width);
        }
        if !matches!(self.block, Block::Fenced(..)) {
            self.close_block(width);
        }
        self.rows
    }

    fn end_line(&mut self, width: usize) {
        let source = std::mem::take(&mut self.source);
        let line = source.strip_suffix('\r').unwrap_or(&source);
        if self.started.is_some() {
            self.prose(line, width);
        } else if self.continue_block(line, width) {
            return;
        } else {
            self.close_block(width);
            self.open_block(line, width);
        }
        self.end_prose();
    }

    fn continue_block(&mut self, line: &str, width: usize) -> bool {
        match &mut self.block {
            Block::Fenced(fence, _) if fence.is_closed_by(line) => self.close_block(width),
            Block::Fenced(fence, highlighter) => self.rows.push(highlighter.line(fence.code(line))),
            Block::IndentedCode if block::is_indented(line) => self.emit([Line::plain(line)]),
            Block::Header(header) => match Table::new(header, line, self.base) {
                Some(table) => self.block = Block::Table(table),
                None => return false,
            },
            Block::Table(table) if line.contains('|') => {
                let rows = table.push(line, width);
                self.emit(rows);
            }
            _ => return false,
        }
        true
    }

    fn close_block(&mut self, width: usize) {
        match std::mem::take(&mut self.block) {
            Block::Prose | Block::IndentedCode => {}
            Block::Fenced(..) => self.emit([Line::muted("└")]),
            Block::Table(mut table) => self.emit(table.flush(width)),
            Block::Header(line) => {
                self.prose(&line, width);
                self.end_prose();
            }
        }
    }

    fn open_block(&mut self, line: &str, width: usize) {
        if line.trim().is_empty() {
            if self.spacing == Spacing::AfterText {
                self.spacing = Spacing::AfterBlank;
            }
        } else if block::is_indented(line) && !self.in_list && self.spacing != Spacing::AfterText {
            self.block = Block::IndentedCode;
            self.emit([Line::plain(line)]);
        } else if let Some((fence, marker, language)) = Fence::open(line) {
            self.emit([marker.and(format!("┌ {language}").trim_end(), Role::Muted)]);
            self.block = Block::Fenced(fence, Box::new(Highlighter::new(language)));
        } else if block::is_rule(line) {
            self.emit([Line::muted("─".repeat(width.min(40)))]);
        } else if line.contains('|') && line.len() <= MAX_PIECE_BYTES {
            self.block = Block::Header(line.to_owned());
        } else {
            self.prose(line, width);
        }
    }

    /// Renders a line, or its next piece, and holds back the last row.
    fn prose(&mut self, source: &str, width: usize) {
        let (started, text) = match self.started.take() {
            Some(started) => (started, source),
            None => {
                let (prefix, text) = Prefix::parse(source, self.base);
                self.in_list = prefix.is_item || (self.in_list && source.starts_with([' ', '\t']));
                (
                    Started { last_row: prefix.marker, indent: prefix.indent, style: prefix.style },
                    text,
                )
            }
        };
        let line = started.last_row.then(&inline::render(text, started.style).line);
        let mut rows = line.wrapped(width, &started.indent);
        let last_row = rows.pop_if(|row| row.text().len() < MAX_ROW_BYTES).unwrap_or_default();
        self.emit(rows);
        self.started = Some(Started { last_row, ..started });
    }

    fn end_prose(&mut self) {
        if let Some(Started { mut last_row, .. }) = self.started.take() {
            last_row.trim_end();
            self.emit([last_row]);
        }
    }

    fn shorten_line(&mut self, width: usize) {
        let length = self.source.len();
        let is_prose = self.started.is_some()
            || (matches!(self.block, Block::Prose | Block::Header(_))
                && !block::is_indented(&self.source)
                && (length > MAX_PIECE_BYTES || !self.source.contains('|')));
        if length <= PIECE_BYTES || !is_prose {
            if length > MAX_ROW_BYTES {
                self.end_line(width);
            }
            return;
        }
        let cut = inline::last_break(&self.source);
        let closed = cut.filter(|cut| !inline::render(&self.source[..*cut], self.base).may_be_open);
        let forced = || (length > MAX_PIECE_BYTES).then(|| cut.unwrap_or(length));
        if let Some(cut) = closed.or_else(forced) {
            let piece: String = self.source.drain(..cut).collect();
            self.close_block(width);
            self.prose(&piece, width);
        }
    }

    fn emit(&mut self, rows: impl IntoIterator<Item = Line>) {
        for row in rows {
            if std::mem::replace(&mut self.spacing, Spacing::AfterText) == Spacing::AfterBlank {
                self.rows.push(Line::new());
            }
            self.rows.push(row);
        }
    }
}

#[cfg(test)]
mod tests;
