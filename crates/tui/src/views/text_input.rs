//! Asks for one line of text.

use dshlens_term::editor::Editor;
use dshlens_term::{Caret, Frame, Input, Key, Line};

use super::{Area, Flow, View, heading, with_mark};
use crate::context::{Context, State, Then};

pub(crate) struct TextInput {
    title: String,
    editor: Editor,
    is_secret: bool,
    /// Given the trimmed text, or `None` when the input is dismissed.
    action: Option<Then<Option<String>>>,
}

impl TextInput {
    /// `action` runs only if the user confirms.
    pub(crate) fn new(
        title: impl Into<String>,
        initial: &str,
        action: impl FnOnce(&mut Context, String) + 'static,
    ) -> Self {
        let input = Self::secret(title, |cx, text| {
            if let Some(text) = text {
                action(cx, text);
            }
        });
        Self { is_secret: false, ..input.filled(initial) }
    }

    /// `action` also runs if the user dismisses it.
    pub(crate) fn optional(
        title: impl Into<String>,
        action: impl FnOnce(&mut Context, Option<String>) + 'static,
    ) -> Self {
        Self { is_secret: false, ..Self::secret(title, action) }
    }

    pub(crate) fn filled(mut self, text: &str) -> Self {
        self.editor.set_text(text);
        self
    }

    /// The text is never drawn.
    pub(crate) fn secret(
        title: impl Into<String>,
        action: impl FnOnce(&mut Context, Option<String>) + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            editor: Editor::default(),
            is_secret: true,
            action: Some(Box::new(action)),
        }
    }
}

impl View for TextInput {
    fn frame(&self, _: &State, area: Area) -> Frame {
        let mut frame = Frame::from(vec![heading(&self.title)]);
        frame.append(with_mark(if self.is_secret {
            let dots = self.editor.text().chars().count().min(32);
            Frame {
                rows: vec![Line::plain("•".repeat(dots))],
                caret: Some(Caret { row: 0, column: dots }),
            }
        } else {
            self.editor.frame(area.width.saturating_sub(2), area.below(1).height)
        }));
        frame
    }

    fn hint(&self, _: &State) -> String {
        "enter confirms · esc cancels".to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let text = match input {
            Input::Key(Key::Enter) => Some(self.editor.take().trim().to_owned()),
            Input::Key(Key::Escape | Key::Ctrl('c')) => None,
            _ => return edit_line(&mut self.editor, input),
        };
        if let Some(action) = self.action.take() {
            action(cx, text);
        }
        Flow::Close
    }
}

/// Applies `input` to an editor that holds a single line.
pub(crate) fn edit_line(editor: &mut Editor, input: &Input) -> Flow {
    Flow::handled_if(match input {
        Input::Key(Key::Newline) => false,
        Input::Key(key) => editor.press(*key, usize::MAX),
        Input::Paste(text) => editor.paste(&text.trim_end_matches('\n').replace('\n', " ")),
    })
}
