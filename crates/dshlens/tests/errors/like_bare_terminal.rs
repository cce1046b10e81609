//! Each story is typed into an interactive shell twice, with `$RUN` empty and with `errors run`
//! in its place.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::process::Child;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};
use tempfile::TempDir;

use crate::Watched;
use crate::like_bare::scratch;

const PROMPT: &str = "prompt>";

struct Shell {
    terminal: Pty,
    screen: Watched,
    process: Child,
    folder: TempDir,
}

impl Shell {
    fn press(&mut self, keys: &str) -> &mut Self {
        self.terminal.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Writes `script` to a file first, so that its echo cannot pass for its output.
    fn run(&mut self, line: &str, script: &str) -> &mut Self {
        std::fs::write(self.folder.path().join("script"), script).unwrap();
        self.press(&format!("{line}\r"))
    }

    /// Waits for `text`, and forgets the screen up to there.
    fn see(&mut self, text: &str) -> &mut Self {
        self.screen.until(text);
        let start = self.screen.seen.windows(text.len()).position(|it| it == text.as_bytes());
        self.screen.seen.drain(..start.unwrap() + text.len());
        self
    }

    /// `fg` prints the job before it hands the terminal over, and a ctrl-c between is the shell's.
    fn until_handed_over(&mut self) -> &mut Self {
        let shell = rustix::process::Pid::from_child(&self.process);
        let start = Instant::now();
        while rustix::termios::tcgetpgrp(&self.terminal) == Ok(shell) {
            assert!(start.elapsed() < Duration::from_secs(60), "the shell kept the terminal");
            std::thread::yield_now();
        }
        self
    }

    fn create(&mut self, file: &str) -> &mut Self {
        File::create(self.folder.path().join(file)).unwrap();
        self
    }

    fn status_is(&mut self, status: u8) -> &mut Self {
        self.see(PROMPT).press("echo status $?.\r").see(&format!("status {status}.")).see(PROMPT)
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn both(story: impl Fn(&mut Shell)) {
    for run in ["", "./dshlens errors run --"] {
        eprintln!("with RUN={run:?}");
        let folder = scratch();
        let (terminal, device) = open().unwrap();
        terminal.resize(Size::new(24, 200)).unwrap();
        let process = Command::new("bash")
            .args(["--norc", "--noprofile", "-i"])
            .current_dir(folder.path())
            .envs([("RUN", run), ("PS1", PROMPT), ("TERM", "xterm"), ("LESS", "")])
            .env("HOME", folder.path())
            .env_remove("XDG_STATE_HOME")
            .spawn(device)
            .unwrap();
        let screen = Watched::new(File::from(terminal.as_fd().try_clone_to_owned().unwrap()));
        story(Shell { terminal, screen, process, folder }.see(PROMPT));
    }
}

const UNTIL_GO: &str = "until [ -e go ]; do sleep 0.05; done";

#[test]
fn a_command_typed_ahead_runs_afterwards() {
    both(|shell| {
        shell.run("$RUN sh script", &format!("echo ready; {UNTIL_GO}; sleep 0.7")).see("ready");
        shell.press("echo $((6 * 7))\r").see("7))").create("go").see("42\r\n");
        shell.press("$RUN sleep 0.2\recho $((6 * 8))\r").see("48\r\n");
    });
}

#[test]
fn the_command_takes_only_the_input_that_it_reads() {
    both(|shell| {
        shell
            .run("$RUN sh script", "echo ready; read word; echo got $word; sleep 0.2")
            .see("ready");
        shell.press("one\recho $((6 * 7))\r").see("got one").see("42\r\n");
    });
}

#[test]
fn a_background_child_is_not_hung_up_on() {
    both(|shell| {
        shell.run("$RUN sh script", &format!("({UNTIL_GO}; echo late) & echo early"));
        shell.see("early\r\n").status_is(0).create("go").see("late\r\n");
    });
}

#[test]
fn a_job_stops_runs_on_in_the_background_and_comes_back() {
    both(|shell| {
        let script = "import os, time
print('ready')
while not os.path.exists('go'): time.sleep(0.05)
print('behind')
print('got', input())
exit(3)";
        shell.run("$RUN python3 script", script).see("ready").press("\x1a").see("Stopped");
        shell.status_is(128 + libc::SIGTSTP as u8);
        shell.press("bg\r").see(PROMPT).create("go").see("behind");
        shell.press("wait; fg\r").see("$RUN python3 script\r\n").press("one\r").see("got one");
        shell.status_is(3);
    });
}

#[test]
fn a_program_can_suspend_itself() {
    both(|shell| {
        shell.run("$RUN sh script", "echo leaving; kill -STOP $$; echo back");
        shell.see("leaving").see("Stopped").press("fg\r").see("back").status_is(0);
    });
}

#[test]
fn control_c_arrives_once_and_ends_the_shells_loop() {
    both(|shell| {
        let script = "trap 'n=$((n + 1)); echo caught' INT; echo ready
                      until [ -e go ]; do sleep 0.05; done; sleep 0.2; echo $n time";
        shell.run("$RUN sh script", script).see("ready").press("\x03").see("caught");
        shell.create("go").see("1 time").status_is(0);
        shell.run("for n in 1 2; do $RUN sh script; done", "echo ready; exec sleep 600");
        shell.see("ready").press("\x03").status_is(130);
    });
}

#[test]
fn a_command_that_makes_its_own_group_keeps_the_terminal() {
    both(|shell| {
        let script = "import os, time\nos.setpgid(0, 0)\nprint('ready')\nprint('got', input())\ntime.sleep(600)";
        shell.run("$RUN python3 script", script).see("ready").press("one\r").see("got one");
        shell.press("\x1a").see("Stopped").see(PROMPT).press("fg\r").see("$RUN python3 script\r\n");
        shell.until_handed_over().press("\x03").see("KeyboardInterrupt").status_is(130);
    });
}

#[test]
fn a_password_prompt_works() {
    both(|shell| {
        shell.run("$RUN python3 script", "import getpass\nprint(len(getpass.getpass()), 'long')");
        shell.see("Password: ").press("hunter2\r");
        assert!(!shell.screen.until("7 long").contains("hunter2"));
    });
}

#[test]
fn a_curses_program_gets_its_keys_and_its_size() {
    let script = "import curses
def show(screen):
    screen.addstr('ready')
    while (key := screen.getkey()) != 'q':
        screen.clear()
        screen.addstr(f'{key}:{screen.getmaxyx()[1]}')
curses.wrapper(show)";
    both(|shell| {
        shell.run("$RUN python3 script", script).see("ready").press("x").see("x:200");
        shell.terminal.resize(Size::new(30, 150)).unwrap();
        shell.see("KEY_RESIZE:150").press("q").status_is(0);
        shell.press("stty -a | grep -c -e -icanon -e '-echo '\r").see("0\r\n");
    });
}

#[test]
fn a_pager_gets_its_keys() {
    both(|shell| {
        shell.run("$RUN sh script", "seq -f 'line%g.' 100 | less").see("line23.");
        shell.press(" ").see("line46.").press("G").see("line100.").press("q").status_is(0);
    });
}

#[test]
fn a_shell_has_job_control() {
    let script =
        "import os, time\nprint('ready')\nwhile not os.path.exists('go'): time.sleep(0.05)";
    both(|shell| {
        shell.press("PS1=inner$ $RUN bash --norc\r").see("norc").see("inner$");
        shell.run("python3 script", script).see("ready").press("\x1a");
        shell.see("Stopped").see("inner$").press("fg\r").see("python3 script\r\n");
        shell.create("go").see("inner$").press("exit 4\r").status_is(4);
    });
}

#[test]
fn each_stream_is_a_terminal_only_if_it_was() {
    let script = "for n in 0 1 2; do [ -t $n ] && kinds=${kinds}t || kinds=$kinds-; done
                  echo $kinds >/dev/tty";
    both(|shell| {
        shell.run("$RUN sh script | cat", script).see("t-t").see(PROMPT);
        shell.press("echo | $RUN sh script\r").see("-tt").see(PROMPT);
        shell.press("$RUN sh script 2>err\r").see("tt-").see(PROMPT);
        shell.press("$RUN sh script &\r").see("ttt");
    });
}

#[test]
fn modes_that_the_command_sets_stay_set() {
    both(|shell| {
        shell.press("$RUN stty intr ^T\r").see(PROMPT).press("stty -a\r").see("intr = ^T");
    });
}

#[test]
fn a_line_printed_just_before_raw_mode_ends_at_the_margin() {
    both(|shell| {
        let script = "import sys, termios, tty\nprint('Press a key.')\ntty.setraw(0, termios.TCSADRAIN)\nsys.stdin.read(1)";
        shell.run("$RUN python3 script", script).see("Press a key.\r\n").press("x\r");
    });
}
