//! The engine, through its public interface.

#![allow(clippy::unwrap_used)]

mod board;
mod caps;
mod commands;
mod corpus;
mod examples;
mod export;
mod fingerprints;
mod live;
mod logs;
mod redaction;

use dshlens_errors::{Board, Capture, Card, Exit, Scanner, UnixMillis};

const START: UnixMillis = UnixMillis(1_000_000);

fn after(millis: u64) -> UnixMillis {
    UnixMillis(START.0 + millis)
}

fn run_on(board: &mut Board, command: &str, output: &[u8], exit: Exit, now: UnixMillis) {
    let mut scanner = Scanner::new(command, Capture::Stream, now);
    scanner.feed(output, now, board);
    scanner.finish(exit, now, board);
}

fn run(command: &str, output: impl AsRef<[u8]>, exit: Exit) -> Board {
    let mut board = Board::default();
    run_on(&mut board, command, output.as_ref(), exit, START);
    board
}

fn cards(output: impl AsRef<[u8]>) -> Vec<Card> {
    run("", output, Exit::Unknown).cards().to_vec()
}

fn traceback(file: &str, line: u32, exception: &str) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"{file}\", line {line}, in run\n    work()\n{exception}\n"
    )
}

fn type_error(line: u32) -> String {
    format!("src/a.ts({line},1): error TS2304: Cannot find name 'x'.\n")
}
