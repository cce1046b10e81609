//! What the model answers, independent of the wire format.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;

/// One response, built part by part.
#[derive(Debug, Clone)]
pub struct Reply {
    pub(crate) parts: Vec<Part>,
    pub(crate) refusal: Option<Refusal>,
    pub(crate) is_out_of_tokens: bool,
    pub(crate) delta_chars: usize,
    pub(crate) delta_gap: Duration,
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    Text(String),
    Reasoning(String),
    Call { name: String, input: Value },
    Wait(Gate),
    Cut,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Refusal {
    pub(crate) status: u16,
    pub(crate) retry_after_seconds: Option<u32>,
}

impl Default for Reply {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            refusal: None,
            is_out_of_tokens: false,
            delta_chars: 24,
            delta_gap: Duration::ZERO,
        }
    }
}

impl Reply {
    pub fn new() -> Self {
        Self::default()
    }

    /// An HTTP error in place of a stream.
    pub fn refuse(status: u16, retry_after_seconds: Option<u32>) -> Self {
        Self { refusal: Some(Refusal { status, retry_after_seconds }), ..Self::default() }
    }

    /// Adjacent texts form one block, even across a gate.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Part::Text(text.into()))
    }

    pub fn reasoning(self, text: impl Into<String>) -> Self {
        self.with(Part::Reasoning(text.into()))
    }

    pub fn call(self, name: &str, input: Value) -> Self {
        self.with(Part::Call { name: name.to_owned(), input })
    }

    /// Holds the stream here until `gate` opens.
    pub fn wait(self, gate: &Gate) -> Self {
        self.with(Part::Wait(gate.clone()))
    }

    /// Drops the connection here.
    pub fn cut(self) -> Self {
        self.with(Part::Cut)
    }

    /// Ends at the output limit, in the Messages format.
    pub fn out_of_tokens(self) -> Self {
        Self { is_out_of_tokens: true, ..self }
    }

    /// Streams `chars` characters per delta, `gap` apart.
    pub fn paced(self, chars: usize, gap: Duration) -> Self {
        Self { delta_chars: chars.max(1), delta_gap: gap, ..self }
    }

    fn with(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Splits `text` into deltas, sleeping before each as the pace asks.
    pub(crate) fn deltas<'a>(&self, mut text: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || {
            if text.is_empty() {
                return None;
            }
            std::thread::sleep(self.delta_gap);
            let end = text.char_indices().nth(self.delta_chars).map_or(text.len(), |(at, _)| at);
            let delta;
            (delta, text) = text.split_at(end);
            Some(delta)
        })
    }
}

/// A point in a stream that stays closed until a test opens it, so that no test races a clock.
#[derive(Debug, Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.0.1.notify_all();
    }

    pub(crate) fn wait(&self) {
        let open = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.0.1.wait_while(open, |open| !*open));
    }
}
