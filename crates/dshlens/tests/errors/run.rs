//! `errors run` behind pipes.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::{TITLE, TYPE_ERROR, Watched, errors, output, text};

#[test]
fn input_output_and_status_pass_through() {
    let bytes = b"plain \xff\x1b[1m\r\n\0no line feed";
    let printed = output(&["run", "--", "sh", "-c", "cat; echo out of stock >&2; exit 7"], bytes);
    assert_eq!((printed.status.code(), &printed.stdout[..]), (Some(7), &bytes[..]));
    let notes = text(&printed.stderr);
    assert!(
        notes.contains("out of stock\n") && notes.ends_with("1 root cause: 1 active.\n"),
        "{notes}"
    );
}

#[test]
fn a_large_output_arrives_whole() {
    let printed = output(&["run", "seq", "300000"], "");
    assert!(
        text(&printed.stdout).lines().map(|line| line.parse().ok()).eq((1..=300_000).map(Some))
    );
}

#[test]
fn a_card_is_noted_while_the_command_runs() {
    let script = format!("echo '{TYPE_ERROR}'; read line");
    let mut child = errors(&["run", "--", "sh", "-c", &script]).spawn().unwrap();
    let mut notes = Watched::new(child.stderr.take().unwrap());
    notes.until(&format!("dshlens: {TITLE} (a.ts:3:7)\n"));
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    notes.until("1 root cause");
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_half_line_on_one_stream_does_not_spoil_the_other() {
    let script = format!("printf 'working: '; sleep 0.1; echo '{TYPE_ERROR}' >&2");
    assert!(
        text(&output(&["run", "--", "sh", "-c", &script], "").stderr).contains("\n  a.ts:3:7  tsc")
    );
}

#[test]
fn a_signal_reaches_the_command_and_its_death_is_mirrored() {
    let trapping = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done";
    for (script, ending) in
        [(trapping, (Some(9), None)), ("echo ready; exec sleep 60", (None, Some(15)))]
    {
        let mut child = errors(&["run", "--", "sh", "-c", script]).spawn().unwrap();
        Watched::new(child.stdout.take().unwrap()).until("ready");
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        let printed = child.wait_with_output().unwrap();
        assert_eq!((printed.status.code(), printed.status.signal()), ending);
        assert!(text(&printed.stderr).ends_with("No errors found.\n"));
    }
}

#[test]
fn a_process_left_behind_does_not_hold_it_up() {
    // The `cat` keeps the output open until this test closes its input.
    let mut child = errors(&["run", "--", "sh", "-c", "exec 3<&0; cat <&3 &"]).spawn().unwrap();
    Watched::new(child.stderr.take().unwrap()).until("No errors found.");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_reader_ends_the_command() {
    let mut child = errors(&["run", "yes"]).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().signal(), Some(13));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let printed = errors(&["run", "echo", "hi"]).stdout(full).output().unwrap();
    assert_eq!(printed.status.code(), Some(2));
    assert!(text(&printed.stderr).contains("No space left"));
}

#[test]
fn under_nohup_a_hang_up_ends_nothing() {
    let script = "kill -HUP $PPID $$; echo alive";
    let mut nohup = std::process::Command::new("nohup");
    nohup.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let printed =
        nohup.args([crate::DSHLENS, "errors", "run", "sh", "-c", script]).output().unwrap();
    assert_eq!((printed.status.code(), text(&printed.stdout)), (Some(0), "alive\n".into()));
}

#[test]
fn a_missing_program_exits_as_in_a_shell() {
    let printed = output(&["run", "--", "./no-such-program"], "");
    assert_eq!(printed.status.code(), Some(127));
    assert!(text(&printed.stderr).contains("cannot run \"./no-such-program\""));
}
