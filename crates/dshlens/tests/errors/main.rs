//! `dshlens errors`, as a user runs it.

#![allow(clippy::unwrap_used)]

mod board;
mod like_bare;
mod like_bare_terminal;
mod run;
mod scan;
mod terminal;

use std::io::{Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const DSHLENS: &str = env!("CARGO_BIN_EXE_dshlens");
const TYPE_ERROR: &str = "a.ts(3,7): error TS2304: Cannot find name x.";
const TITLE: &str = "✗ TS2304: Cannot find name x.";

fn errors(args: &[&str]) -> Command {
    let mut command = Command::new(DSHLENS);
    command
        .arg("errors")
        .args(args)
        .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn output(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut child = errors(args).spawn().expect("dshlens starts");
    child.stdin.take().expect("a pipe").write_all(input.as_ref()).expect("the input is read");
    child.wait_with_output().expect("dshlens ends")
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A stream that is read while its writer runs.
struct Watched {
    chunks: Receiver<Vec<u8>>,
    seen: Vec<u8>,
}

impl Watched {
    fn new(mut stream: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                if sender.send(buffer[..length].to_vec()).is_err() {
                    break;
                }
            }
        });
        Self { chunks, seen: Vec::new() }
    }

    /// Everything so far, once it includes `wanted`.
    fn until(&mut self, wanted: &str) -> String {
        while !text(&self.seen).contains(wanted) {
            match self.chunks.recv_timeout(Duration::from_secs(60)) {
                Ok(chunk) => self.seen.extend(chunk),
                Err(error) => panic!("no {wanted:?} in {:?}: {error}", text(&self.seen)),
            }
        }
        text(&self.seen)
    }
}
