//! Picks a reply from the conversation so far.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::request::user_texts;
use crate::{Reply, Request};

/// Conversations, each started by a cue in a user's message.
///
/// The newest message that holds a cue picks the conversation, and the number of the model's own
/// messages since then picks the step. So one script serves parents and children at once.
pub struct Script {
    conversations: Vec<Conversation>,
    opening: Vec<Reply>,
    otherwise: Reply,
}

struct Conversation {
    cue: String,
    steps: Vec<Reply>,
    /// Served once each, before any step.
    failures: Vec<Reply>,
    requests: AtomicUsize,
}

impl Default for Script {
    fn default() -> Self {
        Self {
            conversations: Vec::new(),
            opening: Vec::new(),
            otherwise: Reply::new().text("Done."),
        }
    }
}

impl Script {
    pub fn new() -> Self {
        Self::default()
    }

    /// The steps of a conversation in which no cue has come up, counted from its start.
    pub fn opening(self, steps: impl IntoIterator<Item = Reply>) -> Self {
        Self { opening: steps.into_iter().collect(), ..self }
    }

    pub fn on(self, cue: &str, steps: impl IntoIterator<Item = Reply>) -> Self {
        self.on_after_failures(cue, [], steps)
    }

    pub fn on_after_failures(
        mut self,
        cue: &str,
        failures: impl IntoIterator<Item = Reply>,
        steps: impl IntoIterator<Item = Reply>,
    ) -> Self {
        self.conversations.push(Conversation {
            cue: cue.to_owned(),
            steps: steps.into_iter().collect(),
            failures: failures.into_iter().collect(),
            requests: AtomicUsize::new(0),
        });
        self
    }

    /// The reply when no cue matches, a conversation has run out, or the request offers no tools.
    pub fn otherwise(self, reply: Reply) -> Self {
        Self { otherwise: reply, ..self }
    }

    pub fn answer(&self, request: &Request) -> Reply {
        self.scripted(request).unwrap_or(&self.otherwise).clone()
    }

    fn scripted(&self, request: &Request) -> Option<&Reply> {
        if !request.offers_tools() {
            return None;
        }
        let mut step = 0;
        for message in request.messages().iter().rev() {
            step += usize::from(message["role"] == "assistant");
            let cued = |text: &&str| {
                self.conversations.iter().find(|conversation| text.contains(&conversation.cue))
            };
            if let Some(conversation) = user_texts(message).iter().rev().find_map(cued) {
                let earlier_requests = conversation.requests.fetch_add(1, Ordering::Relaxed);
                return conversation
                    .failures
                    .get(earlier_requests)
                    .or(conversation.steps.get(step));
            }
        }
        self.opening.get(step)
    }
}
