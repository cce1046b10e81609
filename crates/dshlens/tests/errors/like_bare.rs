//! Each script runs twice, with `$RUN` empty and with `errors run` in its place, and must print
//! the same.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::{DSHLENS, text};

/// `await FILE` waits for it. `count.py` prints how often its signal came before SIGUSR2.
const PRELUDE: &str = r#"
await() { for _ in $(seq 1200); do [ -e "$1" ] && return; sleep 0.05; done; echo "no $1"; }
export -f await
cat > count.py <<'END'
import os, signal, sys
read, write = os.pipe()
os.set_blocking(write, False)
signal.set_wakeup_fd(write)
for number in getattr(signal, "SIG" + sys.argv[1]), signal.SIGUSR2:
    signal.signal(number, lambda *_: None)
open("ready", "w")
count = 0
while os.read(read, 1)[0] != signal.SIGUSR2:
    count += 1
    open(f"got{count}", "w")
print(count)
END
"#;

/// A folder with a link to dshlens, whose own path may hold spaces.
pub(crate) fn scratch() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(DSHLENS, folder.path().join("dshlens")).unwrap();
    folder
}

#[track_caller]
fn assert_both_print(script: &str, expected: &str) {
    for run in ["", "./dshlens errors run --"] {
        let folder = scratch();
        let mut bash = Command::new("bash");
        bash.args(["-c", &format!("{PRELUDE}{script}")]).current_dir(folder.path());
        bash.env("RUN", run).env("HOME", folder.path()).env_remove("XDG_STATE_HOME");
        let printed = bash.stdin(Stdio::null()).process_group(0).output().unwrap();
        let stderr = text(&printed.stderr);
        assert_eq!(text(&printed.stdout).trim(), expected, "with RUN={run:?}: {stderr}");
    }
}

#[test]
fn a_non_blocking_output_loses_nothing() {
    let script = "{ python3 -c 'import os; os.set_blocking(1, False)'
                    $RUN python3 -c 'import os, select
for n in range(20000):
    select.select([], [1], []); os.write(1, b\"0123456789\\n\")'
                  } | (sleep 1; wc -l)";
    assert_both_print(script, "20000");
}

#[test]
fn output_through_a_slow_filter_arrives() {
    assert_both_print(
        "$RUN bash -c 'exec > >(await go; cat); echo result' | cat & touch go",
        "result",
    );
    assert_both_print(
        "{ $RUN bash -c 'exec > >(await go; cat); echo result'; touch go; } | cat",
        "result",
    );
}

#[test]
fn a_process_left_behind_runs_on_and_is_heard() {
    let script = "$RUN bash -c '(await go; echo late; echo late >&2; touch done) & echo early' 2>err
                  echo ended; touch go; await done; until grep late err >/dev/null; do sleep 0.05; done";
    assert_both_print(script, "early\nended\nlate");
}

#[test]
fn a_signal_ends_it_though_nobody_reads() {
    let script = "mkfifo out; exec 3<>out
                  $RUN sh -c 'touch ready; exec yes' >out 2>&1 3<&- & await ready; sleep 0.3
                  kill $!; wait $!; echo $?";
    assert_both_print(script, "143");
}

#[test]
fn what_was_written_before_a_signal_is_still_delivered() {
    let script = "{ $RUN sh -c 'seq 9000; touch ready; exec sleep 60' & await ready
                    kill $!; wait; touch ended; } | (await ended; wc -l)";
    assert_both_print(script, "9000");
}

#[test]
fn a_stalled_stdout_does_not_hold_up_stderr() {
    let script = "$RUN sh -c 'seq 200000 & sleep 0.3; echo hello >&2; wait' 2> >(read _; touch go; cat >/dev/null) |
                  (await go; wc -l)";
    assert_both_print(script, "200000");
}

#[test]
fn each_signal_arrives_once_however_it_is_sent() {
    for signal in ["HUP", "INT", "QUIT", "TERM", "USR1", "ALRM", "TSTP"] {
        let script = format!(
            "set -m; $RUN python3 count.py {signal} & await ready
             kill -{signal} -- -$!; await got1; sleep 0.1
             kill -{signal} $!; await got2
             kill -{signal} -- -$!; await got3; sleep 0.1
             kill -USR2 $!; wait $!"
        );
        assert_both_print(&script, "3");
    }
}

#[test]
fn a_signal_to_the_group_reaches_a_command_that_makes_its_own() {
    let script = "set -m; $RUN python3 -c 'import os; os.setpgid(0, 0); exec(open(\"count.py\").read())' TERM &
                  await ready; kill -- -$!; await got1; sleep 0.1; kill -USR2 $!; wait $!";
    assert_both_print(script, "1");
}

#[test]
fn a_signal_to_the_command_spares_its_children() {
    let script = "$RUN bash -c '(await go; echo spared) & touch ready; wait' & await ready
                  kill $!; wait $!; touch go";
    assert_both_print(script, "spared");
}

#[test]
fn ignored_and_blocked_signals_stay_so() {
    let script = "trap '' HUP INT QUIT TERM USR1 PIPE TSTP
                  $RUN sh -c 'for s in HUP INT QUIT TERM USR1 PIPE TSTP; do kill -$s $$; done; echo alive'";
    assert_both_print(script, "alive");
    let script = "python3 -c 'import os, signal as s, sys
s.pthread_sigmask(s.SIG_BLOCK, [s.SIGCHLD, s.SIGTERM]); s.signal(s.SIGCHLD, s.SIG_IGN)
os.execvp(sys.argv[1], sys.argv[1:])' $RUN \"$(python3 -c 'import sys; print(sys.executable)')\" -c 'import signal as s
print(s.SIGTERM in s.pthread_sigmask(s.SIG_BLOCK, []), s.getsignal(s.SIGCHLD) == s.SIG_IGN); exit(3)'; echo $?";
    assert_both_print(script, "True True\n3");
}

#[test]
fn the_caller_sees_the_signal_that_the_command_died_of() {
    let script = "ulimit -c 0; python3 -c 'import signal, subprocess, sys
for name in \"SEGV ABRT KILL PIPE QUIT USR1\".split():
    status = subprocess.call(sys.argv[1:] + [\"sh\", \"-c\", f\"kill -{name} $$\"])
    print(signal.Signals(-status).name, end=\" \")' $RUN";
    assert_both_print(script, "SIGSEGV SIGABRT SIGKILL SIGPIPE SIGQUIT SIGUSR1");
}

#[test]
fn sigkill_ends_the_command() {
    let script = "{ $RUN sh -c 'touch ready; exec sleep 600' & await ready; kill -KILL $!; } | cat; echo ended";
    assert_both_print(script, "ended");
}

#[test]
fn a_command_that_is_stopped_by_its_id_can_be_continued_so() {
    let script = "$RUN bash -c 'echo $$ >pid; touch ready; await go; echo went' & await ready
                  kill -STOP $(cat pid); sleep 0.3; kill -CONT $(cat pid); touch go; wait $!; echo $?";
    assert_both_print(script, "went\n0");
}

#[test]
fn programs_are_found_and_refused_as_by_a_shell() {
    let script = "echo 'echo ran $1' >plain; chmod +x plain; $RUN ./plain once
                  PATH=$PWD:$PATH $RUN plain twice
                  touch text; for program in ./text ./nothing /; do $RUN $program; echo $?; done";
    assert_both_print(script, "ran once\nran twice\n126\n127\n126");
}

#[test]
fn input_that_the_command_leaves_is_there_for_the_next() {
    assert_both_print("printf 'a\\nb\\n' | { $RUN sh -c 'read x; echo 1$x'; cat; }", "1a\nb");
}

#[test]
fn a_descriptor_that_the_command_closes_is_closed() {
    let other = "$RUN bash -c 'echo ready >&3; exec 3>&-; await go' 3>&1 >log | (cat; touch go)
                 cat log";
    assert_both_print(other, "ready");
    assert_both_print(
        "$RUN bash -c 'echo a; exec >&-; await go >&2' 2>err | (cat; touch go); grep 'no go' err",
        "a",
    );
    assert_both_print("(yes; touch go) | $RUN bash -c 'exec <&-; await go; echo on'", "on");
}

#[test]
fn the_environment_and_the_arguments_are_unchanged() {
    let script = "diff <(env | grep -v '^_=' | sort) <($RUN env | grep -v '^_=' | sort)
                  $RUN printf '[%s]' '' -- --help 'a b'";
    assert_both_print(script, "[][--][--help][a b]");
}
