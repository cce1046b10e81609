//! The end of a long log, read without decoding the rest.

use std::collections::VecDeque;

use super::{Error, Log};
use crate::event::{Body, Event};

const MAX_KEPT_BYTES: usize = 8 << 20;

impl Log {
    /// The turns that began within the last `rows` rows; or, of a longer turn, those rows.
    pub fn latest_turns(mut self, rows: usize) -> Result<Vec<Event>, Error> {
        let mut kept = VecDeque::<String>::new();
        let mut bytes = 0;
        while let Some(row) = self.next_row()? {
            bytes += row.len();
            kept.push_back(row.to_owned());
            while kept.len() > rows || bytes > MAX_KEPT_BYTES {
                bytes -= kept.pop_front().map_or(0, |oldest| oldest.len());
            }
        }
        let mut events: Vec<Event> =
            kept.into_iter().filter_map(|row| serde_json::from_str(&row).ok()).collect();
        let first_turn = events.iter().position(|event| matches!(event.body, Body::TurnStart(_)));
        events.drain(..first_turn.unwrap_or(0));
        Ok(events)
    }
}
