//! What a command line and its exit status imply.

use dshlens_errors::{Exit, only_reads};

use crate::{run, traceback};

#[test]
fn commands_that_only_read() {
    for command in [
        "cat app.log",
        "tail -n 50 app.log | grep -i 'error|fail' 2>&1",
        "cd logs && LC_ALL=C /usr/bin/grep -rn \"a; b\" . || true",
        "git --no-pager -C repo log -p",
        "find . -name '*.log' -exec cat {} \\;",
        "ls *.log | xargs -n 1 head",
        "for f in *.log; do cat $f; done",
        "bash -c 'sed -n 1,9p x'",
    ] {
        assert!(only_reads(command), "{command}");
        assert_eq!(run(command, traceback("a.py", 1, "KeyError: 1"), Exit::Code(0)).cards(), []);
    }
}

#[test]
fn commands_that_do_more() {
    for command in [
        "",
        "cargo test 2>&1 | tail -20",
        "cat input | python job.py",
        "echo start; make",
        "git push",
        "find . -exec python {} +",
        "ls | xargs node",
        "echo $(python job.py)",
        "echo \"$(python job.py)\"",
        "docker compose logs",
    ] {
        assert!(!only_reads(command), "{command}");
    }
}

fn plain(command: &str, output: &str, exit: Exit) -> Vec<String> {
    run(command, output, exit).cards().iter().map(|card| card.title()).collect()
}

#[test]
fn an_unexplained_failure_gets_one_plain_card() {
    let output = "uploading\nbucket is missing\nmake: *** [Makefile:2: deploy] Error 1\n";
    assert_eq!(plain("make deploy", output, Exit::Code(2)), ["bucket is missing"]);
    assert_eq!(plain("./job", "", Exit::Code(3)), ["./job exited with status 3"]);
    assert_eq!(plain("./job", "starting\n", Exit::Signal(11)), ["Segmentation fault: ./job"]);
    assert_eq!(plain("grep x nope", "grep: nope: No such file\n", Exit::Code(2)).len(), 0);
}

#[test]
fn a_crash_counts_even_when_a_pipe_hides_the_status() {
    let piped = |output| plain("sh t.sh 2>&1 | tail", output, Exit::Code(0));
    assert_eq!(piped("starting\nSegmentation fault\n"), ["Segmentation fault"]);
    assert_eq!(piped("t.sh: line 2:  77 Bus error  ./app\n").len(), 1);
    assert_eq!(piped("ok 3 - survives a Segmentation fault\n"), [""; 0]);
    assert_eq!(plain("sh t.sh", "Segmentation fault\n", Exit::Code(0)), [""; 0]);
}

#[test]
fn interruptions_and_answers_get_none() {
    for (command, exit) in [
        ("npm run dev", Exit::Code(130)),
        ("npm run dev", Exit::Signal(15)),
        ("npm run dev", Exit::Interrupted),
        ("timeout 5 npm run dev", Exit::Code(124)),
        ("ps aux | grep node", Exit::Code(1)),
        ("diff a b", Exit::Code(1)),
        ("git diff --exit-code", Exit::Code(1)),
        ("[ -f x ]", Exit::Code(1)),
        ("test -f x && echo yes", Exit::Code(1)),
        ("command -v go", Exit::Code(1)),
    ] {
        assert_eq!(plain(command, "some text\n", exit), [""; 0], "{command}");
    }
}

#[test]
fn errors_that_passing_tests_provoke_are_withdrawn_unless_a_pipe_hides_the_status() {
    let output = traceback("a.py", 1, "KeyError: 1") + "Ran 2 tests in 0.1s\n";
    assert_eq!(plain("python -m unittest", &output, Exit::Code(0)).len(), 0);
    assert_eq!(plain("python -m unittest | tail", &output, Exit::Code(0)).len(), 1);
}

#[test]
fn a_fault_counts_again_in_gradles_next_build() {
    let build = "A.java:3: error: missing return statement\n  }\n  ^\n1 error\n\n\
                 FAILURE: Build failed with an exception.\n";
    assert_eq!(crate::cards(build.repeat(2))[0].count, 2);
}

#[test]
fn a_secret_stays_hidden_wherever_the_shell_takes_it() {
    for command in [
        "DB_PASSWORD=hunter2pw; ./login \"$DB_PASSWORD\"",
        "export API_TOKEN='hunter2pw x1' && pytest -k \"$API_TOKEN\"",
        "bash -c './login \"$2\"' sh --password hunter2pw",
    ] {
        let record = run(command, "denied\n", Exit::Code(1)).cards()[0].to_record();
        assert!(!record.contains("hunter2"), "{record}");
    }
}
