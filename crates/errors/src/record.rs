//! The saved form of a card and of a board's other state. Every release reads every earlier version.
//!
//! It is kept apart from the public JSON, so that either can change without the other.

use serde::{Deserialize, Serialize};

use crate::board::{Board, Limits, Standing};
use crate::card::{Capture, Card, Category, Cause, Language, Location, Resolution, Source, Status};
use crate::card_id::CardId;
use crate::dropped::Dropped;
use crate::time::UnixMillis;
use crate::tracking::Tracking;

const VERSION: u64 = 2;

/// Why a saved card cannot be read. The caller should leave the record as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// A later release wrote it.
    #[error("the saved card has version {0}, and this dshlens reads up to {VERSION}; upgrade it")]
    Newer(u64),
    /// It is no card record.
    #[error("the saved card is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct CardRecord {
    version: u64,
    card: SavedCard,
    /// Version 1 has none.
    tracking: Option<Tracking>,
}

/// Declares the saved card, and copies its fields to and from a card's.
macro_rules! saved_card {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        struct SavedCard {
            $($(#[$meta])* $field: $type,)*
        }

        impl SavedCard {
            fn of(card: Card) -> Self {
                Self { $($field: card.$field,)* }
            }

            fn into_card(self) -> Card {
                Card { $($field: self.$field,)* log_line: None, group: None, reading: Default::default(), tracking: Tracking::default(), revision: 0 }
            }
        }
    };
}

saved_card! {
    fingerprint: CardId,
    status: Status,
    language: Language,
    tool: String,
    category: Category,
    root_cause: Cause,
    chain: Vec<Cause>,
    #[serde(default)]
    chain_omitted: u64,
    location: Option<Location>,
    test: Option<String>,
    service: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step: Option<String>,
    explanation: Option<String>,
    count: u64,
    first_seen: UnixMillis,
    last_seen: UnixMillis,
    updated: UnixMillis,
    command: Option<String>,
    directory: Option<String>,
    source: Option<Source>,
    #[serde(default)]
    sessions: Vec<String>,
    capture: Capture,
    output_lost: bool,
    context: Vec<String>,
    context_omitted: u64,
    resolution: Option<Resolution>,
    settling_command: Option<String>,
    diagnosis: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StateRecord {
    version: u64,
    limits: Limits,
    dropped: Dropped,
    standing: Standing,
}

/// Reads a record, unless a later release wrote it.
fn parse<T: for<'a> Deserialize<'a>>(
    record: &str,
    version: fn(&T) -> u64,
) -> Result<T, RecordError> {
    let parsed = serde_json::from_str::<T>(record);
    let found = match &parsed {
        Ok(parsed) => version(parsed),
        Err(_) => serde_json::from_str::<Versioned>(record)?.version,
    };
    if found > VERSION {
        return Err(RecordError::Newer(found));
    }
    Ok(parsed?)
}

impl Card {
    /// The card as versioned JSON, to be stored under its fingerprint.
    pub fn to_record(&self) -> String {
        let tracking = Some(self.tracking.clone());
        let record = CardRecord { version: VERSION, card: SavedCard::of(self.clone()), tracking };
        serde_json::to_string(&record).expect("a card has only string keys")
    }

    /// Reads what [`Card::to_record`] wrote, in this release or an earlier one.
    pub fn from_record(record: &str) -> Result<Self, RecordError> {
        let record: CardRecord = parse(record, |it: &CardRecord| it.version)?;
        let mut card = record.card.into_card();
        card.tracking =
            record.tracking.unwrap_or_else(|| crate::read::tracking_of_version_1(&card));
        Ok(card)
    }
}

impl Board {
    /// All of the board but its cards, as versioned JSON.
    pub fn state_record(&self) -> String {
        let Self { limits, dropped, .. } = *self;
        let record =
            StateRecord { version: VERSION, limits, dropped, standing: self.standing.clone() };
        serde_json::to_string(&record).expect("a board has only string keys")
    }

    /// Takes in what [`Board::state_record`] wrote.
    pub fn restore_state(&mut self, record: &str) -> Result<(), RecordError> {
        let record: StateRecord = parse(record, |it: &StateRecord| it.version)?;
        self.limits = record.limits;
        self.dropped = record.dropped;
        self.standing = record.standing;
        self.revision += 1;
        Ok(())
    }
}
