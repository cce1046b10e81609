//! A question with a few fixed answers.

use dshlens_term::{Frame, Input, Key, Line, Role};

use super::{Area, Cursor, Flow, View};
use crate::context::{Context, DraftEdit, State, Then};

pub(crate) struct Dialog {
    title: String,
    body: Vec<Line>,
    choices: Vec<Choice>,
    /// The choice that escape makes.
    fallback: Option<usize>,
    cursor: Cursor,
    /// A letter only selects, because it may be the start of a prompt.
    deliberate: bool,
    /// That letter, until the next key tells which it was.
    letter: Option<char>,
    on_paste: Option<Then<String>>,
}

struct Choice {
    key: char,
    label: String,
    action: Box<dyn FnOnce(&mut Context)>,
}

impl Dialog {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: Vec::new(),
            choices: Vec::new(),
            fallback: None,
            cursor: Cursor::default(),
            deliberate: false,
            letter: None,
            on_paste: None,
        }
    }

    /// For a choice that cannot be taken back: only enter makes it.
    pub(crate) fn deliberate(self) -> Self {
        Self { deliberate: true, ..self }
    }

    /// Takes a pasted word as the answer.
    pub(crate) fn on_paste(self, action: impl FnOnce(&mut Context, String) + 'static) -> Self {
        Self { on_paste: Some(Box::new(action)), ..self }
    }

    pub(crate) fn text(self, text: &str) -> Self {
        self.lines(text.lines().map(Line::plain))
    }

    pub(crate) fn lines(mut self, lines: impl IntoIterator<Item = Line>) -> Self {
        self.body.extend(lines);
        self
    }

    pub(crate) fn choice(
        mut self,
        key: char,
        label: impl Into<String>,
        action: impl FnOnce(&mut Context) + 'static,
    ) -> Self {
        self.choices.push(Choice { key, label: label.into(), action: Box::new(action) });
        self
    }

    /// A choice that escape makes too.
    pub(crate) fn fallback(
        mut self,
        key: char,
        label: impl Into<String>,
        action: impl FnOnce(&mut Context) + 'static,
    ) -> Self {
        self.fallback = Some(self.choices.len());
        self.choice(key, label, action)
    }
}

const PRINTED_ABOVE: &str = "The whole request is printed above.";

impl Dialog {
    fn rows_above_choices(&self, width: usize) -> Vec<Line> {
        let title = Line::styled(&self.title, Role::Warning.bold());
        let lines = std::iter::once(&title).chain(&self.body);
        lines.flat_map(|line| line.confined(width, &Line::new())).collect()
    }
}

impl View for Dialog {
    fn overflow(&mut self, area: Area) -> Vec<Line> {
        let note = vec![Line::plain(PRINTED_ABOVE)];
        let fits = self.rows_above_choices(area.width).len() + self.choices.len() <= area.height;
        if fits || self.body.is_empty() || self.body == note {
            return Vec::new();
        }
        std::mem::replace(&mut self.body, note)
    }

    fn frame(&self, _: &State, area: Area) -> Frame {
        let mut rows = self.rows_above_choices(area.width);
        rows.truncate(area.below(self.choices.len()).height);
        rows.extend(self.cursor.rows(&self.choices, area.below(rows.len()), |choice, style| {
            Line::styled(&choice.label, style).and(format!(" ({})", choice.key), Role::Muted)
        }));
        rows.into()
    }

    fn hint(&self, _: &State) -> String {
        let hint = if self.deliberate {
            "↑↓ or a letter selects · enter confirms"
        } else {
            "↑↓ move · enter or a letter chooses"
        };
        hint.to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let letter = self.letter.take();
        let chosen = match *input {
            Input::Key(Key::Char(key)) if self.deliberate => {
                let named = self.choices.iter().position(|choice| choice.key == key);
                match (letter, named) {
                    (None, Some(index)) => {
                        (self.cursor, self.letter) = (Cursor::at(index), Some(key))
                    }
                    (Some(letter), _) => {
                        cx.edit_draft(DraftEdit::Type(letter));
                        return Flow::Ignored;
                    }
                    _ => return Flow::Ignored,
                }
                return Flow::Handled;
            }
            Input::Key(Key::Enter) => Some(self.cursor.index(self.choices.len())),
            Input::Key(Key::Char(key)) => self.choices.iter().position(|choice| choice.key == key),
            Input::Key(Key::Escape | Key::Ctrl('c')) if self.fallback.is_none() => {
                return Flow::Close;
            }
            Input::Key(Key::Escape | Key::Ctrl('c')) => self.fallback,
            Input::Key(key) => return Flow::handled_if(self.cursor.press(key, self.choices.len())),
            Input::Paste(ref text) => {
                let is_word = text.split_whitespace().count() == 1;
                let Some(action) = self.on_paste.take_if(|_| is_word) else { return Flow::Ignored };
                action(cx, text.trim().to_owned());
                return Flow::Close;
            }
        };
        let Some(index) = chosen else { return Flow::Ignored };
        (self.choices.swap_remove(index).action)(cx);
        Flow::Close
    }
}
