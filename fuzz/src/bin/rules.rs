//! Any rules are refused with a line, or scan any log.
//!
//! The input is a `dshlens.toml`, a form feed and a log.

#![no_main]

use dshlens_errors::{Exit, LogOptions, LogReader, UnixMillis};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (toml, log) = input.split_once('\x0c').unwrap_or((input, input));
    let mut options = LogOptions::default();
    if let Err(mistake) = options.rules.add(toml) {
        return assert!((1..=toml.lines().count() + 1).contains(&mistake.line));
    }
    let mut reader = LogReader::new(options, UnixMillis(0));
    reader.feed(log.as_bytes());
    reader.finish(Exit::Code(1)).board.to_json();
});
