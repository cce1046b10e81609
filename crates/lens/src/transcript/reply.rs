//! Joins a reply's deltas with the message that commits it, so that no text is shown twice.

use dshlens_harness::event::Block;

use super::{Entry, Voice};

#[derive(Default)]
pub(super) struct Reply {
    open: Option<(usize, Voice)>,
    /// Bytes already shown, by voice.
    shown: [usize; 2],
}

impl Reply {
    pub(super) fn stream(&mut self, block: usize, voice: Voice, text: &str) -> Vec<Entry> {
        self.shown[voice as usize] += text.len();
        self.show(block, voice, text)
    }

    /// Shows the text that was not streamed. In a replay that is all of it.
    pub(super) fn commit(&mut self, blocks: &[Block]) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let (voice, text) = match block {
                Block::Text { text } => (Voice::Reply, text),
                Block::Reasoning { text } => (Voice::Reasoning, text),
                _ => continue,
            };
            let shown = text.floor_char_boundary(self.shown[voice as usize]);
            self.shown[voice as usize] -= shown;
            if shown < text.len() {
                entries.extend(self.show(index, voice, &text[shown..]));
            }
        }
        if std::mem::take(self).open.is_some() {
            entries.extend([Entry::TextEnd, Entry::TextCommitted]);
        }
        entries
    }

    pub(super) fn discard(&mut self) -> Vec<Entry> {
        std::mem::take(self).open.map(|_| Entry::TextDiscarded).into_iter().collect()
    }

    fn show(&mut self, block: usize, voice: Voice, text: &str) -> Vec<Entry> {
        let ended = self.open.replace((block, voice)).filter(|open| *open != (block, voice));
        ended
            .map(|_| Entry::TextEnd)
            .into_iter()
            .chain([Entry::Text(voice, text.to_owned())])
            .collect()
    }
}
