//! The menu that completes a command or a path.

use dshlens_term::{Key, Line, Role};

use super::{Composer, paths};
use crate::commands;
use crate::context::{Action, Context, State};
use crate::views::{Area, Cursor};

const MAX_ROWS: usize = 8;

#[derive(Default)]
pub(super) struct Menu {
    cursor: Cursor,
    /// Until the next edit.
    dismissed: bool,
}

impl Menu {
    pub(super) fn dismiss(&mut self) {
        self.dismissed = true;
    }
}

struct Completion {
    text: String,
    description: String,
}

impl Composer {
    /// The word that is being completed, and what it could become.
    fn completions(&self, state: &State) -> (&str, Vec<Completion>) {
        let typed = self.editor.text();
        if let Some(mention) = self.mention().filter(|_| !self.menu.dismissed) {
            let completion = |path: &String| Completion {
                text: paths::mention_of(path),
                description: String::new(),
            };
            return (mention, self.paths.matches().iter().map(completion).collect());
        }
        let is_command = typed.starts_with('/') && typed.len() < 64;
        if self.menu.dismissed || !is_command || self.editor.before_cursor() != typed {
            return ("", Vec::new());
        }
        if let Some((name, argument)) = typed[1..].split_once(' ') {
            let words = commands::arguments(state, name).into_iter();
            let longer = words.filter(|(word, _)| word.starts_with(argument) && word != argument);
            return (
                argument,
                longer.map(|(text, description)| Completion { text, description }).collect(),
            );
        }
        let mut commands = commands::all(state);
        commands.retain(|command| command.name.starts_with(&typed[1..]));
        commands.sort_by_key(|command| command.name != typed[1..]);
        let completions = commands.into_iter().map(|command| Completion {
            text: format!("/{}", command.name),
            description: command.description,
        });
        (typed, completions.collect())
    }

    /// Returns whether the menu is open and took the key.
    pub(crate) fn menu_key(&mut self, key: Key, cx: &mut Context) -> bool {
        if matches!(key, Key::Char(_)) {
            return false;
        }
        let (word, completions) = self.completions(cx);
        let is_behind = word.starts_with('@') && self.paths.is_behind(word);
        let length = word.len();
        let menu = &mut self.menu;
        let Some(chosen) = completions.get(menu.cursor.index(completions.len())) else {
            return false;
        };
        match key {
            Key::Escape => menu.dismiss(),
            Key::Tab | Key::Enter if is_behind => {}
            Key::Enter if chosen.text.starts_with('/') => {
                self.editor.complete(length, &chosen.text);
                cx.push(Action::SubmitDraft);
            }
            // Only tab completes an argument, so that enter sends what was typed and no more.
            Key::Enter if !chosen.text.starts_with('@') => return false,
            Key::Tab | Key::Enter => {
                self.editor.complete(length, &format!("{} ", chosen.text));
                self.match_paths(cx);
            }
            Key::Home | Key::End => return false,
            _ => return menu.cursor.press(key, completions.len()),
        }
        true
    }

    pub(super) fn menu_rows(&self, state: &State, area: Area) -> Vec<Line> {
        let (_, completions) = self.completions(state);
        let column =
            completions.iter().map(|completion| completion.text.len()).max().unwrap_or(0) + 2;
        let area = Area { height: area.height.min(MAX_ROWS), ..area };
        self.menu.cursor.rows(&completions, area, |completion, style| {
            Line::styled(format!("{:column$}", completion.text), style)
                .and(&completion.description, Role::Muted)
        })
    }
}
