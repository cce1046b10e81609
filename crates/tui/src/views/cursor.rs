//! The selected row of a list that may be taller than its window.

use std::cell::Cell;

use dshlens_term::{Key, Line, Role, Style};

use super::Area;

#[derive(Default)]
pub(crate) struct Cursor {
    index: usize,
    /// The first item and the number of items last drawn.
    window: Cell<(usize, usize)>,
}

impl Cursor {
    pub(crate) fn at(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// Keeps the window where it is, if the row is in it.
    pub(crate) fn move_to(&mut self, index: usize) {
        self.index = index;
    }

    pub(crate) fn index(&self, length: usize) -> usize {
        self.index.min(length.saturating_sub(1))
    }

    /// Returns whether the key moves a cursor.
    pub(crate) fn press(&mut self, key: Key, length: usize) -> bool {
        let index = self.index(length);
        let length = length.max(1);
        let page = self.window.get().1.max(1);
        self.index = match key {
            Key::Up | Key::Ctrl('p') => (index + length - 1) % length,
            Key::Down | Key::Ctrl('n') => (index + 1) % length,
            Key::PageUp => index.saturating_sub(page),
            Key::PageDown => index + page,
            Key::Home => 0,
            Key::End => length - 1,
            _ => return false,
        };
        true
    }

    /// One row for each item in view. `draw` is given the style for the item's main text.
    pub(crate) fn rows<T>(
        &self,
        items: &[T],
        area: Area,
        draw: impl Fn(&T, Style) -> Line,
    ) -> Vec<Line> {
        let overflows = items.len() > area.height && area.height > 1;
        let index = self.index(items.len());
        let shown = (area.height - usize::from(overflows)).max(1);
        let first = (self.window.get().0.clamp((index + 1).saturating_sub(shown), index))
            .min(items.len().saturating_sub(shown));
        self.window.set((first, shown));
        let row = |(at, item)| match at == index && area.focused {
            true => Line::styled("❯ ", Role::Accent).then(&draw(item, Role::Accent.bold())),
            false => Line::plain("  ").then(&draw(item, Style::default())),
        };
        let position =
            overflows.then(|| Line::muted(format!("  {} of {}", index + 1, items.len())));
        items.iter().enumerate().skip(first).take(shown).map(row).chain(position).collect()
    }
}
