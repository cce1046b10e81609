//! `errors run` on a terminal.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};
use rustix::termios::{LocalModes, tcgetattr};

use crate::{DSHLENS, TITLE, TYPE_ERROR, Watched};

fn start(args: &[&str]) -> (Pty, Watched, Child) {
    let (terminal, device) = open().expect("a pty");
    terminal.resize(Size::new(30, 100)).expect("a size");
    let command = Command::new(DSHLENS)
        .arg("errors")
        .args(args)
        .env("NO_COLOR", "1")
        .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let child = command.spawn(device).expect("dshlens starts");
    let screen = File::from(terminal.as_fd().try_clone_to_owned().expect("a second handle"));
    (terminal, Watched::new(screen), child)
}

fn shell(script: &str) -> (Pty, Watched, Child) {
    start(&["run", "--", "sh", "-c", script])
}

#[test]
fn the_command_gets_a_terminal_with_keys_and_size() {
    let script = "test -t 0 -a -t 1 -a -t 2 && stty size; read word; echo got $word
                  until [ \"$(stty size)\" = '40 90' ]; do sleep 0.05; done; exit 3";
    let (mut terminal, mut screen, mut child) = shell(script);
    screen.until("30 100\r\n");
    terminal.write_all(b"hello\r").unwrap();
    screen.until("100\r\nhello\r\ngot hello\r\n");
    terminal.resize(Size::new(40, 90)).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_card_appears_live_and_control_c_brings_the_summary() {
    let (mut terminal, mut screen, mut child) =
        shell(&format!("echo '{TYPE_ERROR}'; exec sleep 60"));
    screen.until(&format!("\r\ndshlens: {TITLE} (a.ts:3:7)\r\n"));
    terminal.write_all(b"\x03").unwrap();
    screen.until("1 root cause: 1 active.\r\n");
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn a_note_waits_until_a_full_screen_display_ends() {
    let script = format!(
        "printf '\\033[?1049h\\n{TYPE_ERROR}\\n'; sleep 1; printf '\\033[?1049lback\\n'; read _"
    );
    let (mut terminal, mut screen, mut child) = shell(&script);
    let shown = screen.until(TITLE);
    assert!(shown.contains("back\r\ndshlens: "), "{shown:?}");
    terminal.write_all(b"\r").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn scan_does_not_wait_for_a_keyboard() {
    let (_terminal, mut screen, mut child) = start(&["scan"]);
    screen.until("nothing to scan");
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn control_z_suspends_the_command_until_the_shell_continues_it() {
    let (mut terminal, device) = open().expect("a pty");
    let script = r#""$0" errors run -- sh -c 'echo pid $$.; read word; echo got $word; exit 3'
                    echo suspended; read _; fg"#;
    let mut job_shell = Command::new("sh")
        .args(["-mc", script, DSHLENS])
        .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .spawn(device)
        .unwrap();
    let mut screen = Watched::new(File::from(terminal.as_fd().try_clone_to_owned().unwrap()));
    let shown = screen.until(".\r\n");
    let pid = shown.trim_start_matches("pid ").trim_end_matches(['.', '\r', '\n']);
    terminal.write_all(b"\x1a").unwrap();
    screen.until("suspended\r\n");
    assert!(tcgetattr(&terminal).unwrap().local_modes.contains(LocalModes::ICANON));
    let state = || std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
    assert!((0..100).any(|_| state().unwrap().stdout.trim_ascii().starts_with(b"T")));
    terminal.write_all(b"\rhello\r").unwrap();
    screen.until("got hello");
    assert_eq!(job_shell.wait().unwrap().code(), Some(3));
}

#[test]
fn control_z_does_nothing_without_a_shell_to_return_to() {
    let (mut terminal, mut screen, mut child) = shell("echo ready; read word; echo got $word");
    screen.until("ready");
    terminal.write_all(b"\x1a").unwrap();
    screen.until("^Z");
    terminal.write_all(b"hello\r").unwrap();
    screen.until("got hello");
    assert!(child.wait().unwrap().success());
}
