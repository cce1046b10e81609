//! Any command line can be read into what it checked, and redacted.
//!
//! The input is a command, a form feed, and the text of each of the project's files, such as its
//! `Makefile`.

#![no_main]

use std::sync::Arc;

use dshlens_errors::{Board, Capture, Exit, Files, RunReader, UnixMillis, redact};

const FAILURE: &str = "FAILED tests/test_a.py::test_b - KeyError: 1\n1 failed in 0.1s\n";

struct Project(String);

impl Files for Project {
    fn root(&self) -> &str {
        "/shop"
    }

    fn exists(&self, path: &str) -> bool {
        path.len().is_multiple_of(2)
    }

    fn read(&self, _: &str) -> Option<String> {
        Some(self.0.clone())
    }

    fn find_by_suffix(&self, suffix: &str) -> Vec<String> {
        vec![format!("api/{suffix}")]
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (command, file) = input.split_once('\x0c').unwrap_or((input, ""));
    let project = Arc::new(Project(file.to_owned()));
    let now = UnixMillis(0);
    let mut board = Board::default();
    for (output, exit) in [(FAILURE, Exit::Code(1)), ("1 passed in 0.1s\n", Exit::Code(0))] {
        let mut reader = RunReader::new(command, Capture::Result, now).in_project(project.clone());
        reader.feed(output.as_bytes(), now);
        board.apply(&reader.finish(exit, now), now);
    }
    redact(input);
});
