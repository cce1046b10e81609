//! Earlier prompts, recalled with up and down or searched.

use std::collections::HashSet;

use super::Composer;
use crate::context::{Context, DraftEdit};
use crate::format;
use crate::views::Picker;

const MAX_PROMPTS: usize = 2000;

#[derive(Default)]
pub(super) struct History {
    /// Oldest first. Read at first use, to keep it out of start-up.
    prompts: Option<Vec<String>>,
    /// The recalled prompt that is showing, and the draft that it replaced.
    browsing: Option<(usize, String)>,
}

impl History {
    /// Returns the draft that was set aside.
    pub(super) fn leave(&mut self) -> Option<String> {
        self.browsing.take().map(|(_, draft)| draft)
    }

    pub(super) fn set_aside(&self) -> &str {
        self.browsing.as_ref().map_or("", |(_, draft)| draft)
    }
}

impl Composer {
    fn earlier_prompts(&mut self, cx: &mut Context) -> &mut Vec<String> {
        self.history.prompts.get_or_insert_with(|| {
            let history = cx.store.history(&cx.options.launch.cwd);
            history.damage.iter().for_each(|damage| cx.warn(damage));
            history.prompts
        })
    }

    pub(crate) fn remember(&mut self, text: &str, cx: &mut Context) {
        // It takes no argument, so one is likely a key.
        let text = if text.starts_with("/connect") { "/connect" } else { text };
        let prompts = self.earlier_prompts(cx);
        if prompts.last().is_some_and(|last| last == text) {
            return;
        }
        prompts.push(text.to_owned());
        prompts.drain(..prompts.len().saturating_sub(MAX_PROMPTS));
        let stored = dshlens_errors::redact_known_keys(text);
        if let Err(error) = cx.store.add_to_history(&cx.options.launch.cwd, &stored) {
            cx.flash(format!("The prompt history cannot be saved: {error}"));
        }
    }

    pub(crate) fn search_history(&mut self, cx: &mut Context) {
        let mut picker = Picker::new("Earlier prompts", |cx, prompt: Option<String>| {
            if let Some(prompt) = prompt {
                cx.edit_draft(DraftEdit::Recall(prompt));
            }
        });
        let mut listed = HashSet::new();
        for prompt in self.earlier_prompts(cx).iter().rev().filter(|prompt| listed.insert(*prompt))
        {
            picker.add(format::one_line(prompt), "", prompt.clone());
        }
        cx.open(picker);
    }

    pub(super) fn show_earlier(&mut self, prompt: &str, cx: &mut Context) {
        let draft = self.history.leave().unwrap_or_else(|| self.editor.text().to_owned());
        let index = self.earlier_prompts(cx).iter().rposition(|earlier| earlier == prompt);
        self.history.browsing = index.map(|index| (index, draft));
        self.editor.set_text(prompt);
        self.menu.dismiss();
    }

    pub(super) fn recall(&mut self, step: isize, cx: &mut Context) {
        let newest = self.earlier_prompts(cx).len();
        let (shown, draft) = (self.history.browsing.take())
            .unwrap_or_else(|| (newest, self.editor.text().to_owned()));
        let wanted = shown.saturating_add_signed(step).min(newest);
        if wanted != shown {
            let text = self.earlier_prompts(cx).get(wanted).unwrap_or(&draft).clone();
            self.editor.set_text(&text);
            self.menu.dismiss();
        }
        self.history.browsing = (wanted < newest).then_some((wanted, draft));
    }
}
