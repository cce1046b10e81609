//! Turns the output of builds, tests and servers into one card per root cause.
//!
//! A [`RunReader`] reads one command and its output into [`Report`]s. A [`Board`] decides what
//! they prove, and keeps the [`Card`]s. A [`Scanner`] joins the two. The crate does no IO and reads
//! no clock: bytes, [`Files`] and the time are passed in. Memory is bounded, and text is redacted
//! before a card exists.
//!
//! ```
//! use dshlens_errors::{Board, Capture, Exit, Scanner, UnixMillis};
//!
//! let (mut board, now) = (Board::default(), UnixMillis(0));
//! let mut scanner = Scanner::new("npx tsc", Capture::Stream, now);
//! scanner.feed(b"src/a.ts(3,7): error TS2304: Cannot find name 'x'.\n", now, &mut board);
//! scanner.finish(Exit::Code(2), now, &mut board);
//! assert_eq!(board.cards()[0].title(), "TS2304: Cannot find name 'x'.");
//! ```

#![warn(missing_docs)]

/// A regular expression that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($pattern).expect("the pattern is a valid constant")
        });
        &*REGEX
    }};
}

mod board;
mod card;
mod card_id;
mod check;
mod command;
mod context;
mod dropped;
mod explain;
mod files;
mod finding;
mod fingerprint;
mod formats;
mod log;
mod matchers;
mod plain;
mod read;
mod record;
mod redact;
mod report;
mod rules;
mod scanner;
mod search;
mod text;
mod time;
mod tracking;

pub use board::{Board, Change, Changed, Counts, FindError, Health, Limits, Pass, UnknownCard};
pub use card::{
    Capture, Card, Category, Cause, Evidence, Group, Language, Location, Member, Resolution,
    Source, Status,
};
pub use card_id::CardId;
pub use command::{Exit, follows_a_file, only_reads};
pub use dropped::Dropped;
pub use explain::explanation_in_chinese;
pub use files::Files;
pub use formats::Listing;
pub use log::{LogOptions, LogReader, Scan};
pub use read::RunReader;
pub use record::RecordError;
pub use redact::{Secrets, redact, redact_known_keys};
pub use report::Report;
pub use rules::{RuleError, Rules};
pub use scanner::Scanner;
pub use text::LineMerger;
pub use time::UnixMillis;
