//! Turns the output of builds, tests and servers into one card per root cause.
//!
//! A [`Scanner`] reads one command's output and puts [`Card`]s on a [`Board`]. The crate does no
//! IO and reads no clock: bytes and the time are passed in. Memory is bounded, and text is
//! redacted before a card exists.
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
mod command;
mod context;
mod explain;
mod export;
mod finding;
mod fingerprint;
mod lane;
mod parsers;
mod plain;
mod record;
mod recovery;
mod redact;
mod run;
mod scanner;
mod text;

pub use board::{Board, Counts, Dropped, Health, Limits, UnknownCard};
pub use card::{
    Capture, Card, CardId, Category, Cause, Evidence, Language, Location, Resolution, Status,
    UnixMillis,
};
pub use command::{Exit, only_reads};
pub use explain::explanation_in_chinese;
pub use record::RecordError;
pub use redact::{Secrets, redact, redact_known_keys};
pub use scanner::Scanner;
