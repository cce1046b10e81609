//! Any log gives the same steps and cards however it is split, and every format takes them.

#![no_main]

use dshlens_errors::{Exit, LogOptions, LogReader, Scan, UnixMillis};
use dshlens_fuzz::chunks;

fn scan<'a>(pieces: impl IntoIterator<Item = &'a [u8]>, exit: Exit) -> Scan {
    let mut reader = LogReader::new(LogOptions::default(), UnixMillis(0));
    pieces.into_iter().for_each(|piece| reader.feed(piece));
    reader.finish(exit)
}

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let exit = [Exit::Code(1), Exit::Unknown][log.len() % 2];
    let whole = scan([log], exit);
    assert_eq!(scan(chunks(log), exit).board.to_json(), whole.board.to_json());
    let listing = whole.board.listing();
    assert!(listing.to_brief(&whole.totals).len() <= 4096);
    listing.to_github();
    listing.to_sarif();
    listing.to_quickfix();
});
