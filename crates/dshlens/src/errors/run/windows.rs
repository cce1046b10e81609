//! `errors run` on Windows. The command keeps the console and its input, and writes to pipes.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dshlens_errors::{Capture, Exit, LineMerger};
use windows_sys::Win32::Foundation::CompareObjectHandles;

use super::{Args, cannot_run};
use crate::errors::observe::Observer;

const STDOUT: usize = 0;
const STDERR: usize = 1;
const CHUNK_BYTES: usize = 64 * 1024;
/// How many chunks may wait before the command has to.
const BACKLOG: usize = 64;
/// How long, in all, to wait for output from what the command left running, such as a build daemon.
const LINGER: Duration = Duration::from_millis(300);

/// Once a stream's reader has gone, the command's pipe is closed too, so that it notices.
static HAS_LOST_READER: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

enum Event {
    Output { stream: usize, bytes: Vec<u8> },
    Ended(io::Result<ExitStatus>),
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("no command given")?;
    // The console sends ctrl-c to the command too, which decides whether to end.
    let was_interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGINT, was_interrupted.clone())?;

    let (sender, events) = sync_channel(BACKLOG);
    let stdout = pipe_to(STDOUT, &sender)?;
    // One pipe keeps the order of the two streams.
    let stderr = if go_to_one_place() { stdout.try_clone()? } else { pipe_to(STDERR, &sender)? };
    let started = find(program).args(arguments).stdout(stdout).stderr(stderr).spawn();
    let mut command = match started {
        Ok(command) => command,
        Err(error) => return Ok(cannot_run(program, &error)),
    };
    thread::spawn(move || sender.send(Event::Ended(command.wait())));

    let observer = Observer::start(&args.command, Capture::Stream, &args.options);
    let mut relay = Relay { observer, merger: LineMerger::default(), is_mid_line: false };
    let code = relay.run(&events)?.code().unwrap_or(1);
    let is_interrupted = code != 0 && was_interrupted.load(Ordering::SeqCst);
    relay.finish(if is_interrupted { Exit::Interrupted } else { Exit::Code(code) });
    // An `ExitCode` holds only 8 of a status's 32 bits.
    std::process::exit(code)
}

/// Like a shell, it also finds scripts such as `npm.cmd`.
fn find(program: &OsStr) -> Command {
    Command::new(which::which(program).unwrap_or_else(|_| program.into()))
}

#[allow(unsafe_code)]
fn go_to_one_place() -> bool {
    let stdout = io::stdout();
    let stderr = io::stderr();
    // SAFETY: the call only compares two handles, and accepts invalid ones.
    let are_same = unsafe { CompareObjectHandles(stdout.as_raw_handle(), stderr.as_raw_handle()) };
    are_same != 0 || (stdout.is_terminal() && stderr.is_terminal())
}

fn pipe_to(stream: usize, events: &SyncSender<Event>) -> io::Result<io::PipeWriter> {
    let (reader, writer) = io::pipe()?;
    let events = events.clone();
    thread::spawn(move || read_all(reader, stream, &events));
    Ok(writer)
}

fn read_all(mut pipe: PipeReader, stream: usize, events: &SyncSender<Event>) {
    let mut buffer = vec![0; CHUNK_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        let output = Event::Output { stream, bytes: buffer[..length].to_vec() };
        if events.send(output).is_err() || HAS_LOST_READER[stream].load(Ordering::SeqCst) {
            return;
        }
    }
}

struct Relay {
    observer: Observer,
    merger: LineMerger,
    is_mid_line: bool,
}

impl Relay {
    fn run(&mut self, events: &Receiver<Event>) -> Result<ExitStatus> {
        let status = loop {
            match events.recv_timeout(self.observer.deadline().unwrap_or(Duration::MAX)) {
                Ok(Event::Output { stream, bytes }) => self.pass_on(stream, &bytes)?,
                Ok(Event::Ended(status)) => break status,
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(error.into()),
            }
            self.observer.tick();
            if !self.is_mid_line {
                let _ = io::stderr().write_all(self.observer.take_notes().as_bytes());
            }
        };
        let mut patience = LINGER;
        loop {
            let start = Instant::now();
            let Ok(Event::Output { stream, bytes }) = events.recv_timeout(patience) else {
                return status.context("cannot wait for the command");
            };
            patience = patience.saturating_sub(start.elapsed());
            self.pass_on(stream, &bytes)?;
        }
    }

    fn pass_on(&mut self, stream: usize, bytes: &[u8]) -> Result<()> {
        let written = match stream {
            STDOUT => write_raw(io::stdout(), bytes),
            _ => write_raw(io::stderr(), bytes),
        };
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                HAS_LOST_READER[stream].store(true, Ordering::SeqCst);
            }
            written => written.context("cannot pass on the command's output")?,
        }
        self.is_mid_line = !bytes.ends_with(b"\n");
        self.observer.feed(&self.merger.push(stream, bytes));
        Ok(())
    }

    fn finish(mut self, exit: Exit) {
        self.observer.feed(&self.merger.flush());
        let summary = self.observer.finish(exit);
        if !summary.is_empty() {
            let gap = if self.is_mid_line { "\n\n" } else { "\n" };
            let _ = write!(io::stderr(), "{gap}{summary}");
        }
    }
}

/// The standard streams refuse to write anything but UTF-8 to a console. A plain handle leaves the
/// bytes to the console's code page, as the command's own writes would.
fn write_raw(stream: impl AsHandle, bytes: &[u8]) -> io::Result<()> {
    File::from(stream.as_handle().try_clone_to_owned()?).write_all(bytes)
}
