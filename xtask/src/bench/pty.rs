//! Times a program in a pty, whose queries an emulator answers.

use std::fs;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::{Processor, Rgb};
use anyhow::{Context, Result};
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};
use rustix::termios::LocalModes;

/// Letters that no banner or escape sequence holds.
const PROBE: &str = "ж";
const LETTERS: &str = "бвгдзиклмнптфцчшщыэю";
/// Slow enough not to be taken for a paste.
const KEY_GAP: Duration = Duration::from_millis(30);
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Program {
    pty: Pty,
    child: Child,
    started: Instant,
    parser: Processor,
    emulator: Term<Answers>,
    answers: Receiver<String>,
    bytes_read: usize,
}

struct Answers(Sender<String>);

impl EventListener for Answers {
    fn send_event(&self, event: Event) {
        let _ = match event {
            Event::PtyWrite(answer) => self.0.send(answer),
            Event::ColorRequest(_, answer) => self.0.send(answer(Rgb::default())),
            _ => Ok(()),
        };
    }
}

impl Program {
    pub(super) fn start(command: Command) -> Result<Self> {
        let (pty, pts) = pty_process::blocking::open()?;
        pty.resize(pty_process::Size::new(30, 100))?;
        let (sender, answers) = mpsc::channel();
        let emulator = Term::new(Config::default(), &TermSize::new(100, 30), Answers(sender));
        let started = Instant::now();
        let child = command.spawn(pts)?;
        Ok(Self { pty, child, started, parser: Processor::new(), emulator, answers, bytes_read: 0 })
    }

    pub(super) fn send(&mut self, keys: &str) -> Result<()> {
        Ok(self.pty.write_all(keys.as_bytes())?)
    }

    pub(super) fn signal(&self, signal: Signal) -> Result<()> {
        Ok(rustix::process::kill_process(Pid::from_child(&self.child), signal)?)
    }

    /// Waits until the program writes `text`, and returns the time since its start.
    pub(super) fn wait_for(&mut self, text: &str) -> Result<Duration> {
        let seen = self.read(PATIENCE, Some(text))?;
        Ok(seen.with_context(|| format!("the program never wrote {text:?}"))? - self.started)
    }

    /// The time from the start until a typed character is drawn by the program itself.
    pub(super) fn first_key(&mut self) -> Result<Duration> {
        let mut typed = 0;
        loop {
            anyhow::ensure!(self.started.elapsed() < PATIENCE, "the program never drew a key");
            if rustix::termios::tcgetattr(&self.pty)?.local_modes.contains(LocalModes::ECHO) {
                self.read(Duration::from_micros(500), None)?;
                continue;
            }
            // Again and again, since some programs discard early input.
            self.send(PROBE)?;
            typed += 1;
            if let Some(drawn) = self.read(Duration::from_millis(10), Some(PROBE))? {
                self.erase(typed)?;
                return Ok(drawn - self.started);
            }
        }
    }

    /// The 95th percentile of the time from a key to its character, over 200 keys.
    pub(super) fn echo_p95(&mut self) -> Result<Duration> {
        let mut delays = Vec::new();
        for _ in 0..10 {
            for letter in LETTERS.chars().map(String::from) {
                let sent = Instant::now();
                self.send(&letter)?;
                delays.push(
                    self.read(PATIENCE, Some(&letter))?.context("a key was not drawn")? - sent,
                );
                self.read(KEY_GAP, None)?;
            }
            self.erase(LETTERS.chars().count())?;
        }
        delays.sort();
        Ok(delays[delays.len() * 95 / 100 - 1])
    }

    /// The bytes that the program writes in the next `span`.
    pub(super) fn bytes_in(&mut self, span: Duration) -> Result<usize> {
        let before = self.bytes_read;
        self.read(span, None)?;
        Ok(self.bytes_read - before)
    }

    /// Resident megabytes of the program, and of its first child if it has one. Linux only.
    pub(super) fn memory(&self) -> Result<(f64, Option<f64>)> {
        let pid = self.child.id();
        let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"))?;
        let child = children.split_whitespace().next().map(resident_megabytes).transpose()?;
        Ok((resident_megabytes(&pid.to_string())?, child))
    }

    fn erase(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            self.send("\x7f")?;
            self.read(Duration::from_millis(5), None)?;
        }
        self.read(Duration::from_millis(100), None).map(drop)
    }

    /// Reads for `span`, or until `wanted` is written, and then returns that moment.
    fn read(&mut self, span: Duration, wanted: Option<&str>) -> Result<Option<Instant>> {
        let deadline = Instant::now() + span;
        let mut chunk = vec![0; 64 * 1024];
        let mut recent = Vec::new();
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let mut ready = [PollFd::new(&self.pty, PollFlags::IN)];
            if rustix::event::poll(&mut ready, Some(&Timespec::try_from(left)?))? == 0 {
                break;
            }
            let count = self.pty.read(&mut chunk).context("the program closed its terminal")?;
            let arrived = Instant::now();
            self.bytes_read += count;
            self.parser.advance(&mut self.emulator, &chunk[..count]);
            let answers: String = self.answers.try_iter().collect();
            self.send(&answers)?;
            if let Some(wanted) = wanted {
                recent.drain(..recent.len().saturating_sub(wanted.len()));
                recent.extend(&chunk[..count]);
                if String::from_utf8_lossy(&recent).contains(wanted) {
                    return Ok(Some(arrived));
                }
            }
        }
        Ok(None)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(Pid::from_child(&self.child), Signal::TERM);
        // Reading fails as soon as it has exited.
        let _ = self.read(Duration::from_secs(5), None);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn resident_megabytes(pid: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/smaps_rollup"))?;
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("Rss:")?.split_whitespace().next());
    Ok(kilobytes.context("no Rss line")?.parse::<f64>()? / 1024.0)
}
