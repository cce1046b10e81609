//! A program in a pty, seen through a terminal emulator.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::Processor;
use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::termios::LocalModes;

use super::{eventually, processes};

pub mod keys {
    pub const ENTER: &str = "\r";
    pub const SHIFT_TAB: &str = "\x1b[Z";
    pub const TAB: &str = "\t";
    /// Spelled in full, so that it cannot join the next key.
    pub const ESCAPE: &str = "\x1b[27u";
    pub const BACKSPACE: &str = "\x7f";
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";
    pub const LEFT: &str = "\x1b[D";
    pub const RIGHT: &str = "\x1b[C";
    pub const ALT_UP: &str = "\x1b[1;3A";
    pub const CTRL_C: &str = "\x03";
    pub const CTRL_D: &str = "\x04";
    pub const CTRL_O: &str = "\x0f";
    pub const CTRL_U: &str = "\x15";
}

/// It answers no query, so every test also shows that a mute terminal stalls nothing.
pub struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    seen: Arc<Mutex<Seen>>,
    reader: JoinHandle<()>,
}

struct Seen {
    emulator: Term<VoidListener>,
    bytes: Vec<u8>,
}

impl Terminal {
    pub(super) fn spawn(command: Command) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let child = command.spawn(pts).unwrap();
        let config = Config { kitty_keyboard: true, ..Config::default() };
        let emulator = Term::new(config, &TermSize::new(80, 24), VoidListener);
        let (pty, seen) =
            (Arc::new(pty), Arc::new(Mutex::new(Seen { emulator, bytes: Vec::new() })));
        let (output, shared) = (Arc::clone(&pty), Arc::clone(&seen));
        let reader = thread::spawn(move || {
            let (mut parser, mut chunk) = (<Processor>::new(), [0; 16 * 1024]);
            while let Ok(count @ 1..) = (&*output).read(&mut chunk) {
                let mut seen = shared.lock().unwrap_or_else(PoisonError::into_inner);
                parser.advance(&mut seen.emulator, &chunk[..count]);
                seen.bytes.extend(&chunk[..count]);
            }
        });
        Self { pty, child, seen, reader }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    pub fn paste(&self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    /// Enters a line. As a bracketed paste, so that nothing sent after it can join it.
    pub fn submit(&self, text: &str) {
        self.paste(text);
        self.send(keys::ENTER);
        self.paste("");
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        let mut seen = self.seen();
        seen.emulator.resize(TermSize::new(columns.into(), rows.into()));
        self.pty.resize(Size::new(rows, columns)).unwrap();
    }

    /// Everything that the program has written.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.seen().bytes).into_owned()
    }

    /// The scrollback and the screen, as copying them would give.
    pub fn text(&self) -> String {
        self.copy_from(|emulator| emulator.topmost_line())
    }

    /// The screen alone.
    pub fn screen(&self) -> String {
        self.copy_from(|_| Line(0))
    }

    fn copy_from(&self, top: fn(&Term<VoidListener>) -> Line) -> String {
        let emulator = &self.seen().emulator;
        let end = Point::new(emulator.bottommost_line(), emulator.last_column());
        let text = emulator.bounds_to_string(Point::new(top(emulator), Column(0)), end);
        text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    }

    /// The last row.
    pub fn status(&self) -> String {
        self.screen().lines().last().unwrap_or_default().to_owned()
    }

    /// The cursor's row, as text, and its column, unless it is hidden.
    pub fn cursor(&self) -> Option<(String, usize)> {
        let emulator = &self.seen().emulator;
        let at = emulator.grid().cursor.point;
        let row = emulator.bounds_to_string(
            Point::new(at.line, Column(0)),
            Point::new(at.line, emulator.last_column()),
        );
        emulator
            .mode()
            .contains(TermMode::SHOW_CURSOR)
            .then(|| (row.trim_end().to_owned(), at.column.0))
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, done: impl Fn(&Self) -> bool) {
        eventually(|| self.reader.is_finished() || done(self));
        assert!(done(self), "never saw {what}. The terminal holds:\n{}", self.last_lines());
    }

    /// Waits until the scrollback or the screen holds `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(&format!("{text:?}"), |terminal| terminal.text().contains(text));
    }

    /// Like [`Self::wait_for`], wherever the rows happen to break.
    #[track_caller]
    pub fn wait_for_words(&self, words: &str) {
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.wait_until(&format!("{words:?}"), |terminal| {
            squeezed(&terminal.text()).contains(words)
        });
    }

    #[track_caller]
    pub fn wait_gone(&self, text: &str) {
        self.wait_until(&format!("the end of {text:?}"), |terminal| {
            !terminal.text().contains(text)
        });
    }

    #[track_caller]
    pub fn wait_idle(&self) {
        self.wait_until("an idle status line", |terminal| terminal.status().starts_with("idle"));
    }

    /// Waits until the cursor is in a composer that holds just `draft`.
    #[track_caller]
    pub fn wait_draft(&self, draft: &str) {
        self.wait_until(&format!("the draft {draft:?}"), |terminal| {
            terminal.cursor().is_some_and(|(row, _)| row.strip_prefix("› ") == Some(draft))
        });
    }

    /// Waits until a list has the keys, with its pointer on `item`.
    #[track_caller]
    pub fn wait_selected(&self, item: &str) {
        self.wait_for(&format!("❯ {item}"));
    }

    /// Sends a prompt and waits for the end of a turn that says `last_words`.
    #[track_caller]
    pub fn turn(&self, prompt: &str, last_words: &str) {
        self.submit(prompt);
        self.wait_for(last_words);
        self.wait_idle();
    }

    /// Waits for the program to end, checks that it restored the terminal, and returns its code.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        assert!(eventually(|| self.reader.is_finished()), "it never ended:\n{}", self.last_lines());
        let local_modes = rustix::termios::tcgetattr(&*self.pty).unwrap().local_modes;
        assert!(local_modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        assert_eq!(*self.seen().emulator.mode(), TermMode::default());
        let raw = self.raw();
        assert!(raw.rfind("\x1b[>4m") >= raw.rfind("\x1b[>4;1m"), "modifyOtherKeys is still on");
        self.child.wait().unwrap().code()
    }

    /// Quits, and returns the id of the session to resume.
    #[track_caller]
    pub fn quit(&mut self) -> String {
        self.submit("/exit");
        assert_eq!(self.exit_code(), Some(0));
        let text = self.text();
        let command =
            text.rsplit_once("To resume: dshlens --resume ").expect("no resume command").1;
        command.split_whitespace().next().unwrap().to_owned()
    }

    /// The process that dshlens started.
    pub fn dsh_pid(&self) -> u32 {
        assert!(eventually(|| !processes::descendants(self.pid()).is_empty()));
        processes::descendants(self.pid())[0]
    }

    fn last_lines(&self) -> String {
        let text = self.text();
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(80)..].join("\n")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Politely first, so that DSH has stopped writing when the scratch folder is removed.
        if let Ok(None) = self.child.try_wait() {
            processes::signal(self.pid(), rustix::process::Signal::HUP);
            eventually(|| !matches!(self.child.try_wait(), Ok(None)));
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
