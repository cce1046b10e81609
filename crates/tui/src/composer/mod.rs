//! Where prompts are written: the editor, its history and its completion menu.

mod history;
mod menu;
mod paths;

use dshlens_harness::protocol::{Image, Message};
use dshlens_term::editor::{Editor, FOLD_BYTES, MAX_TEXT_BYTES};
use dshlens_term::{Frame, Key, Line, Role};
use history::History;
use menu::Menu;
use paths::Paths;

use crate::context::{Context, DraftEdit, State};
use crate::views::{Area, MARGIN, with_mark};

const MAX_ROWS: usize = 12;

#[derive(Default)]
pub(crate) struct Composer {
    pub(crate) editor: Editor,
    /// They go with the next prompt.
    pub(crate) images: Vec<Image>,
    history: History,
    menu: Menu,
    paths: Paths,
}

impl Composer {
    pub(crate) fn is_empty(&self) -> bool {
        self.editor.is_empty() && self.images.is_empty()
    }

    /// The draft that a recalled prompt replaced is restored.
    pub(crate) fn take(&mut self) -> String {
        self.menu = Menu::default();
        let text = self.editor.take();
        self.editor.set_text(&self.history.leave().unwrap_or_default());
        text
    }

    /// The unsent text, which must be saved.
    pub(crate) fn drafts(&self) -> [&str; 2] {
        [self.history.set_aside(), self.editor.text()]
    }

    /// Empties the draft in a way that undo reverses.
    pub(crate) fn clear(&mut self) {
        self.images.clear();
        self.editor.set_text(&self.history.leave().unwrap_or_default());
    }

    pub(crate) fn restore_message(&mut self, message: Message) {
        self.restore(&message.text);
        self.images.extend(message.images);
    }

    /// Puts back text that could not be sent, before whatever has been typed since.
    pub(crate) fn restore(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let typed = self.editor.text();
        let draft = if typed.is_empty() { text.to_owned() } else { format!("{text}\n\n{typed}") };
        self.editor.set_text(&draft);
        self.menu.dismiss();
    }

    pub(crate) fn apply(&mut self, edit: DraftEdit, cx: &mut Context) {
        match edit {
            DraftEdit::Restore(message) => self.restore_message(message),
            DraftEdit::AddParagraph(text) => {
                let gap = if self.editor.is_empty() { "" } else { "\n\n" };
                self.paste(&format!("{gap}{text}\n"), cx);
            }
            DraftEdit::Insert(text) => self.editor.complete(0, &text),
            DraftEdit::Type(letter) => self.press(Key::Char(letter), cx),
            DraftEdit::Attach(image) => self.images.push(image),
            DraftEdit::Recall(prompt) => self.show_earlier(&prompt, cx),
            DraftEdit::RefreshPaths => self.match_paths(cx),
        }
    }

    pub(crate) fn press(&mut self, key: Key, cx: &mut Context) {
        let width = cx.size.text_width().saturating_sub(MARGIN);
        if self.editor.press(key, width) {
            self.menu = Menu::default();
            return self.match_paths(cx);
        }
        match key {
            Key::Up | Key::Ctrl('p') => self.recall(-1, cx),
            Key::Down | Key::Ctrl('n') => self.recall(1, cx),
            _ => {}
        }
    }

    pub(crate) fn paste(&mut self, text: &str, cx: &mut Context) {
        // A command is one visible line. A log or a page that starts with `!` must not be run.
        let would_run = self.editor.before_cursor().is_empty() && text.starts_with('!');
        let is_prose = would_run && (text.trim_end().contains('\n') || text.len() > FOLD_BYTES);
        if !self.editor.paste(&format!("{}{text}", if is_prose { " " } else { "" })) {
            cx.flash(format!("Not pasted: a draft holds at most {} MiB.", MAX_TEXT_BYTES >> 20));
        }
        self.match_paths(cx);
    }

    pub(crate) fn frame(&self, state: &State, area: Area) -> Frame {
        let menu = self.menu_rows(state, Area { height: area.height.saturating_sub(1), ..area });
        let height = area.height.saturating_sub(menu.len() + 1).min(MAX_ROWS);
        let mut frame = with_mark(self.editor.frame(area.width.saturating_sub(MARGIN), height));
        if self.editor.is_empty() {
            let hint = if state.turn_is_running() {
                "Enter queues, ctrl-s steers"
            } else {
                "Ask anything · / commands · @ files"
            };
            frame.rows[0].push(hint, Role::Muted);
        }
        let images: Vec<&str> = self.images.iter().map(|image| image.name.as_str()).collect();
        let footer = match images.as_slice() {
            _ if self.editor.text().starts_with('!') => {
                Line::styled("  runs in the shell", Role::Warning)
            }
            [] => Line::new(),
            names => Line::styled(format!("  with {}", names.join(", ")), Role::Accent)
                .and(" · ctrl-c removes", Role::Muted),
        };
        frame.rows.extend(if menu.is_empty() { vec![footer] } else { menu });
        frame
    }
}
