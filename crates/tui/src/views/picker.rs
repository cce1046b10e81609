//! Picks one item from a list that typing narrows.

use dshlens_term::editor::Editor;
use dshlens_term::{Frame, Input, Key, Line, Role, text};

use super::{Area, Cursor, Flow, View, heading, text_input, with_mark};
use crate::context::{Context, State, Then};

const MAX_ROWS: usize = 12;

pub(crate) struct Picker<T> {
    title: String,
    items: Vec<Item<T>>,
    filter: Editor,
    cursor: Cursor,
    /// Given `None` when the picker is dismissed.
    action: Option<Then<Option<T>>>,
}

struct Item<T> {
    label: String,
    detail: String,
    value: T,
}

impl<T> Picker<T> {
    pub(crate) fn new(
        title: impl Into<String>,
        action: impl FnOnce(&mut Context, Option<T>) + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            items: Vec::new(),
            filter: Editor::default(),
            cursor: Cursor::default(),
            action: Some(Box::new(action)),
        }
    }

    pub(crate) fn add(&mut self, label: impl Into<String>, detail: impl Into<String>, value: T) {
        self.items.push(Item { label: label.into(), detail: detail.into(), value });
    }

    /// Adds an item that may be the one in use, which is marked and starts out selected.
    pub(crate) fn add_marked(
        &mut self,
        label: impl Into<String>,
        detail: &str,
        is_current: bool,
        value: T,
    ) {
        let details = [detail, if is_current { "current" } else { "" }];
        self.add(
            label,
            details.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" · "),
            value,
        );
        if is_current {
            self.select_last();
        }
    }

    /// Starts with the cursor on the item added last.
    pub(crate) fn select_last(&mut self) {
        self.cursor = Cursor::at(self.items.len().saturating_sub(1));
    }

    /// The indices of the items that hold every word of the filter.
    fn matching(&self) -> Vec<usize> {
        let filter = self.filter.text().to_lowercase();
        let matches = |item: &Item<T>| {
            let text = format!("{} {}", item.label, item.detail).to_lowercase();
            filter.split_whitespace().all(|word| text.contains(word))
        };
        (0..self.items.len()).filter(|index| matches(&self.items[*index])).collect()
    }

    fn close(&mut self, cx: &mut Context, picked: Option<usize>) -> Flow {
        if let Some(action) = self.action.take() {
            action(cx, picked.map(|index| self.items.swap_remove(index).value));
        }
        Flow::Close
    }
}

impl<T> View for Picker<T> {
    fn frame(&self, _: &State, area: Area) -> Frame {
        let mut frame = Frame::from(vec![heading(&self.title)]);
        frame.append(with_mark(self.filter.frame(area.width.saturating_sub(2), 1)));
        let widest = self.items.iter().map(|item| text::width(&item.label)).max().unwrap_or(0);
        let list = Area { height: area.below(2).height.min(MAX_ROWS), ..area };
        let rows = self.cursor.rows(&self.matching(), list, |index, style| {
            let item = &self.items[*index];
            let label = Line::styled(&item.label, style);
            match item.detail.as_str() {
                "" => label,
                detail => label
                    .fitted(widest.min(area.width * 3 / 5))
                    .and(format!("  {detail}"), Role::Muted),
            }
        });
        frame.rows.extend(if rows.is_empty() {
            vec![Line::muted("  Nothing matches.")]
        } else {
            rows
        });
        frame
    }

    fn hint(&self, _: &State) -> String {
        "type to filter · enter picks · esc closes".to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let matching = self.matching();
        match *input {
            Input::Key(Key::Escape | Key::Ctrl('c')) => self.close(cx, None),
            Input::Key(Key::Enter) => match matching.get(self.cursor.index(matching.len())) {
                Some(index) => self.close(cx, Some(*index)),
                None => Flow::Handled,
            },
            Input::Key(key) if self.cursor.press(key, matching.len()) => Flow::Handled,
            _ => {
                let flow = text_input::edit_line(&mut self.filter, input);
                if self.matching() != matching {
                    self.cursor = Cursor::default();
                }
                flow
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Bench;

    #[test]
    fn the_selection_moves_to_the_top_only_when_the_list_changes() {
        let mut picker = Picker::new("Fruit", |_, _| {});
        ["apple", "apricot", "pear"].into_iter().for_each(|fruit| picker.add(fruit, "", ()));
        picker.select_last();
        let mut bench = Bench::new();
        bench.run(|cx| cx.open(picker));
        bench.press(Key::Backspace);
        assert!(bench.screen().contains("❯ pear"));
        bench.press(Key::Char('r'));
        assert!(bench.screen().contains("❯ apricot"));
    }
}
