//! The process that passes the command's output on and reads it for cards.
//!
//! It lives until the output's last writer has closed it, which may be long after the command
//! and the supervisor have ended. It has a process group of its own and ignores the usual signals,
//! so that it still delivers what the command writes in answer to one.

use std::io::{self, PipeWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use dshlens_errors::{Capture, Exit, LineMerger};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{OutputModes, tcgetattr};

use super::copier::{self, Copier, Cursor, Request};
use super::link::{Answer, Answers, Message, Messages, ToSupervisor};
use super::streams::Output;
use super::{Args, supervisor, sys};
use crate::errors::observe::Observer;

/// How many chunks the cards may fall behind before the command has to wait for them.
const BACKLOG: usize = 64;

pub(super) enum Event {
    Output { index: usize, bytes: Vec<u8> },
    CaughtUp { index: usize },
    Closed { index: usize, failure: Option<io::Error> },
    Stopped,
    Ended(Exit),
}

pub(super) fn run(args: &Args, outputs: Vec<Output>, link: ToSupervisor) {
    let _ = rustix::process::setpgid(None, None);
    supervisor::CAUGHT.into_iter().chain([libc::SIGTTOU]).for_each(sys::ignore);
    let ToSupervisor { mut messages, answers } = link;
    let Some(Message::Started(command)) = messages.next() else { return };

    let has_terminal = outputs.iter().any(|output| output.terminal.is_some());
    let capture = if has_terminal { Capture::Terminal } else { Capture::Stream };
    let (sender, events) = sync_channel(BACKLOG);
    let cursor = Arc::<Mutex<Cursor>>::default();
    let mut streams = Vec::new();
    let mut copiers = Vec::new();
    for (index, output) in outputs.into_iter().enumerate() {
        let Ok((reader, requests)) = io::pipe() else { return };
        let cursor = if output.is_stderr { cursor.clone() } else { Arc::default() };
        let copier =
            Copier { index, command, output, requests: reader, events: sender.clone(), cursor };
        copiers.push(thread::spawn(move || copier.run()));
        streams.push(Stream { requests, is_open: true, is_awaited: false });
    }
    thread::spawn(move || listen(messages, command, &sender));

    // A fault in reading cards must not cost the command its output.
    let _ = catch_unwind(AssertUnwindSafe(move || {
        let observer = Observer::start(&args.command, capture, &args.options);
        Relay { observer, streams, merger: LineMerger::default(), cursor, answers, failure: None }
            .run(&events);
    }));
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stderr(null);
    }
    for copier in copiers {
        let _ = copier.join();
    }
}

fn listen(messages: Messages, command: Pid, events: &SyncSender<Event>) {
    for message in messages {
        match message {
            Message::Ended(exit) => return drop(events.send(Event::Ended(exit))),
            Message::Stopped => drop(events.send(Event::Stopped)),
            Message::Started(_) => {}
        }
    }
    // The supervisor has died of a signal that it could not catch, which was meant for the command.
    let _ = kill_process(command, Signal::KILL);
    let _ = events.send(Event::Ended(Exit::Interrupted));
}

struct Stream {
    requests: PipeWriter,
    is_open: bool,
    /// Whether its copier has yet to answer a request.
    is_awaited: bool,
}

struct Relay {
    observer: Observer,
    streams: Vec<Stream>,
    merger: LineMerger,
    cursor: Arc<Mutex<Cursor>>,
    answers: Answers,
    /// Why output was lost.
    failure: Option<io::Error>,
}

impl Relay {
    fn run(mut self, events: &Receiver<Event>) {
        let mut exit = None;
        let mut is_pausing = false;
        loop {
            match events.recv_timeout(self.observer.deadline().unwrap_or(Duration::MAX)) {
                Ok(Event::Output { index, bytes }) => self.feed(index, &bytes),
                Ok(Event::CaughtUp { index }) => self.streams[index].is_awaited = false,
                Ok(Event::Closed { index, failure }) => self.close(index, failure),
                Ok(Event::Stopped) => {
                    is_pausing = true;
                    self.request(Request::Pause);
                }
                Ok(Event::Ended(ending)) => {
                    exit = Some(ending);
                    self.request(Request::Finish);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if self.streams.iter().all(|stream| !stream.is_awaited) {
                if let Some(exit) = exit {
                    return self.finish(exit);
                }
                if std::mem::take(&mut is_pausing) {
                    self.answers.send(Answer::CaughtUp);
                }
            }
            self.observer.tick();
            if exit.is_none() {
                self.show_notes();
            }
        }
    }

    fn request(&mut self, request: Request) {
        for stream in self.streams.iter_mut().filter(|stream| stream.is_open) {
            stream.is_awaited = true;
            // A copier that has ended says so with an event.
            let _ = stream.requests.write_all(&[request as u8]);
        }
    }

    fn feed(&mut self, index: usize, bytes: &[u8]) {
        if self.streams.len() == 1 {
            return self.observer.feed(bytes);
        }
        self.observer.feed(&self.merger.push(index, bytes));
    }

    fn close(&mut self, index: usize, failure: Option<io::Error>) {
        self.streams[index].is_open = false;
        self.streams[index].is_awaited = false;
        self.failure = self.failure.take().or(failure);
    }

    /// Slips notes in between the command's lines, never into one or into a full-screen display.
    fn show_notes(&mut self) {
        let cursor = copier::lock(&self.cursor);
        if !cursor.is_mid_line && !cursor.is_full_screen {
            say(&self.observer.take_notes());
        }
    }

    fn finish(mut self, exit: Exit) {
        self.observer.feed(&self.merger.flush());
        if let Some(error) = self.failure.filter(|_| exit != Exit::Interrupted) {
            self.observer.finish(Exit::Interrupted);
            say(&format!("dshlens: cannot pass on the command's output: {error}\n"));
            return self.answers.send(Answer::OutputLost);
        }
        let summary = self.observer.finish(exit);
        if !summary.is_empty() {
            let cursor = copier::lock(&self.cursor);
            let gap = if cursor.is_mid_line { "\n\n" } else { "\n" };
            say(&format!("{gap}{summary}"));
        }
        self.answers.send(Answer::Finished);
    }
}

/// A closed stderr must not change how the command ends.
fn say(text: &str) {
    if text.is_empty() {
        return;
    }
    let stderr = io::stderr();
    let adds_returns = OutputModes::OPOST | OutputModes::ONLCR;
    let _ = match tcgetattr(&stderr) {
        Ok(modes) if !modes.output_modes.contains(adds_returns) => {
            copier::write_all(&stderr, &copier::with_carriage_returns(text.as_bytes()))
        }
        _ => copier::write_all(&stderr, text.as_bytes()),
    };
}
