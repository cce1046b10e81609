//! Saved logs: CI steps, ranking, groups, encodings, users' rules and the formats.

use dshlens_errors::{Exit, LogOptions, LogReader, Rules, Scan};
use serde_json::Value;

use crate::{START, traceback, type_error};

fn scan_with(options: LogOptions, log: &[u8], exit: Exit) -> Scan {
    let read = |size: usize| {
        let mut reader = LogReader::new(options.clone(), START);
        log.chunks(size).for_each(|chunk| reader.feed(chunk));
        reader.finish(exit)
    };
    let whole = read(1 << 20);
    assert_eq!(whole.board.to_json(), read(7).board.to_json(), "the size of the chunks matters");
    whole
}

fn scan(log: &str) -> Scan {
    scan_with(LogOptions::default(), log.as_bytes(), Exit::Unknown)
}

fn titles(scan: &Scan) -> Vec<String> {
    scan.board.cards().iter().map(|card| card.title()).collect()
}

fn with_rules(toml: &str, log: &str) -> Scan {
    let mut options = LogOptions::default();
    options.rules.add(toml).unwrap();
    scan_with(options, log.as_bytes(), Exit::Code(1))
}

#[test]
fn a_card_for_several_cases_of_a_fault_is_ranked_by_the_first() {
    let failure = |test: &str, line: u32, error: &str| {
        format!("____ {test} ____\n\n>       total()\nE       {error}\n\ncart.py:{line}: OSError\n")
    };
    let log = [
        "==== FAILURES ====\n".to_owned(),
        failure("test_a", 3, "OSError: cannot reach 'db'"),
        failure("test_b", 9, "OSError: the disk is full"),
        failure("test_c", 3, "OSError: cannot reach 'cache'"),
        failure("test_a", 3, "OSError: cannot reach 'db'"),
        failure("test_c", 3, "OSError: cannot reach 'cache'"),
    ];
    let mut options = LogOptions::default();
    options.command = "pytest".to_owned();
    let scanned = scan_with(options, log.concat().as_bytes(), Exit::Code(1));
    assert_eq!(titles(&scanned), ["OSError: cannot reach 'db'", "OSError: the disk is full"]);
}

#[test]
fn a_weak_finding_counts_only_near_the_end() {
    let missing = "E: Unable to locate package libfoo\n";
    assert_eq!(titles(&scan(missing)), ["Unable to locate package libfoo"]);
    let log =
        format!("{missing}{}configure: error: no libxml\n", "checking for cc... yes\n".repeat(99));
    let went_on = scan_with(LogOptions::default(), log.as_bytes(), Exit::Code(1));
    assert_eq!(titles(&went_on), ["configure: error: no libxml"]);
}

#[test]
fn only_the_failed_step_of_a_ci_log_gives_cards() {
    let passing = type_error(1);
    let failing = "the disk is full: cannot write dist/app.js\n";
    let stamped = |prefix: &str, log: &str| -> String {
        log.lines().map(|line| format!("{prefix}2026-03-09T14:02:11.0133771Z {line}\n")).collect()
    };
    let github = format!(
        "##[group]Run ./warm-up\nshell: bash\n##[endgroup]\n{passing}##[group]Run make dist\nmake dist || echo 'error: no'\n\
         ##[endgroup]\n{failing}##[error]Process completed with exit code 2.\nPost job cleanup.\n{passing}"
    );
    let logs = [
        (stamped("", &github), "Run make dist"),
        (stamped("build\tPackage\t", &github), "build / Package"),
        (
            format!(
                "travis_time:start:a1\r\x1b[0K$ ./warm-up\r\n{passing}travis_time:end:a1:start=1\r\x1b[0K\n\
                 travis_time:start:b2\r\x1b[0K$ make dist\r\n{failing}travis_time:end:b2:start=2\r\x1b[0K\n\
                 The command \"make dist\" exited with 2.\n\nDone. Your build exited with 1.\n"
            ),
            "make dist",
        ),
        (
            format!(
                "Running with gitlab-runner 17.0.0\nExecuting \"step_script\" stage of the job script\n$ ./warm-up\n{passing}\
                 \x1b[32;1m$ make dist\x1b[0;m\n{failing}Running after_script\n$ ./tidy\n{passing}ERROR: Job failed: exit code 2\n"
            ),
            "make dist",
        ),
        (
            format!(
                "[Pipeline] {{ (Package)\n[Pipeline] sh\n+ ./warm-up\n{passing}[Pipeline] sh\n+ make dist\n{failing}[Pipeline] }}\n\
                 [Pipeline] {{ (Declarative: Post Actions)\n[Pipeline] sh\n+ ./tidy\nERROR: script returned exit code 2\n"
            ),
            "Package",
        ),
        (
            stamped(
                "",
                &format!(
                    "##[section]Starting: Warm up\n{passing}##[section]Starting: Package\n{failing}##[error]Bash exited with code '2'.\n"
                ),
            ),
            "Package",
        ),
    ];
    for (log, step) in logs {
        let scan = scan(&log);
        assert_eq!(titles(&scan), [failing.trim()], "{log}");
        let card = &scan.board.cards()[0];
        let line = log.lines().position(|line| line.contains("disk is full")).unwrap() as u64 + 1;
        assert_eq!((card.step.as_deref(), card.log_line), (Some(step), Some(line)), "{log}");
    }
}

#[test]
fn failed_steps_that_are_not_read_are_counted() {
    let step = |number| {
        let error = type_error(number);
        format!("##[section]Starting: Job {number}\n{error}##[error]Bash exited with code '2'.\n")
    };
    let scan = scan(&(1..=40).map(step).collect::<String>());
    assert_eq!(scan.board.cards().len(), 32);
    assert_eq!(scan.board.dropped().notes(), ["Later failed steps that were not read: 8."]);
}

#[test]
fn a_job_that_was_cut_off_does_not_take_in_the_next() {
    let job = |id: &str, line| {
        let start = format!("travis_time:start:{id}\r\x1b[0K$ make {id}\r\n");
        format!("travis_fold:start:worker_info\r\n{start}{}", type_error(line))
    };
    let end = "travis_time:end:b2:start=2\nThe command \"make b2\" exited with 2.\n";
    let scan = scan(&(job("a1", 1) + &job("b2", 2) + end));
    let steps: Vec<_> = scan.board.cards().iter().map(|card| card.step.as_deref()).collect();
    assert_eq!(steps, [Some("make a1"), Some("make b2")]);
    let quiet_then_cut = job("a1", 1).replace(&type_error(1), "fetching\n") + &job("b2", 2);
    assert_eq!(titles(&self::scan(&quiet_then_cut)), ["TS2304: Cannot find name 'x'."]);
}

#[test]
fn what_passing_tests_print_gives_no_card_once_the_command_succeeds() {
    let provoked = "Error: refused\n    at connect (/app/src/db.js:3:9)\n";
    for totals in [
        "TOTAL: 4 SUCCESS",
        "4 examples, 0 failures",
        "4 runs, 9 assertions, 0 failures, 0 errors, 0 skips",
        "OK (4 tests, 9 assertions)",
        "1 doctest, 4 tests, 0 failures",
        "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 9 ms",
        "00:01 +4: All tests passed!",
    ] {
        let log = format!("{provoked}{totals}\n");
        let cards = |exit| titles(&scan_with(LogOptions::default(), log.as_bytes(), exit));
        assert_eq!(cards(Exit::Code(0)), [""; 0], "{totals}");
        assert_eq!(cards(Exit::Code(1)), ["Error: refused"], "{totals}");
    }
}

#[test]
fn a_step_of_docker_build_that_is_done_gives_no_card() {
    let log = format!(
        "#7 [2/3] RUN tsc || true\n#8 [web 2/2] RUN npm run build\n#7 0.512 {}#8 0.601 {}#7 DONE 0.6s\n",
        type_error(1),
        type_error(2)
    );
    let scan = scan(&log);
    let [card] = scan.board.cards() else { panic!("{:?}", titles(&scan)) };
    assert_eq!(
        (card.step.as_deref(), card.log_line),
        (Some("[web 2/2] RUN npm run build"), Some(4))
    );
}

#[test]
fn a_handled_trace_hides_no_later_error_and_ranks_below_it() {
    let log = traceback("a.py", 1, "OSError: busy")
        + &"INFO uploading\n".repeat(80)
        + "ERROR deploy failed\n";
    for exit in [Exit::Unknown, Exit::Code(1)] {
        let scan = scan_with(LogOptions::default(), log.as_bytes(), exit);
        assert_eq!(titles(&scan), ["deploy failed", "OSError: busy"]);
        assert!(
            scan.board.cards()[1]
                .explain_reading()
                .starts_with("taken by python/traceback; the output goes on")
        );
    }
}

#[test]
fn with_no_status_an_error_still_gives_a_card_and_silence_is_no_success() {
    for line in [
        "make: *** No targets specified and no makefile found.  Stop.",
        "fatal: not a git repository (or any of the parent directories): .git",
        "bash: line 1: pytst: command not found",
        "Segmentation fault (core dumped)",
        "Cart.cs(3,7): error CS0103: The name 'x' does not exist in the current context",
        "cart.py:3:8: F632 Use `==` to compare constant literals",
    ] {
        let built = "    Finished `dev` profile [unoptimized] target(s) in 0.3s";
        for log in [line.to_owned(), format!("{built}\n{line}")] {
            assert_eq!(scan(&log).board.cards().len(), 1, "{log}");
        }
    }
    assert_eq!(titles(&scan("fatal: no tags, using 0.0.0\n3 passed in 0.1s\n")), [""; 0]);
    assert_eq!(titles(&scan("3 passed in 0.1s\nfatal: no tags, using 0.0.0\nDone.\n")), [""; 0]);
    assert!(!scan("3 tests, 0 failures, 3 invalid\n").shows_success);
    assert!(!scan("copying files\n").shows_success && scan("3 passed in 0.1s\n").shows_success);
}

#[test]
fn the_general_reader_splits_errors_and_reads_each_spelling_of_a_place() {
    let fail = |log: &str| scan_with(LogOptions::default(), log.as_bytes(), Exit::Code(1));
    assert_eq!(
        titles(&fail("a.xyz:1: error: one\nb.xyz:2: error: two\n2 errors found\nhint: fix them\n"))
            .len(),
        2
    );
    for (log, place) in [
        ("Error: no seats\n  in src/Cart.xyz:line 4", "src/Cart.xyz:4"),
        ("Error: no seats\n  on main.xyz line 4", "main.xyz:4"),
        ("cannot book seats\n  cart.xyz:4:in `book'", "cart.xyz:4"),
        ("Error: no seats at file:///app/cart.xyz:4:2", "/app/cart.xyz:4:2"),
        ("src/cart.xyz\nError: no seats", "src/cart.xyz"),
    ] {
        let location = fail(log).board.cards()[0].location.as_ref().map(ToString::to_string);
        assert_eq!(location.as_deref(), Some(place), "{log}");
    }
}

#[test]
fn json_records_are_read_in_an_array_and_without_their_colours() {
    let record = r#"{"level":"error","msg":"\u001b[31mno seats\u001b[0m","error":"sold out"}"#;
    for log in [format!("[{record}]"), format!("[\n  {record},\n  {{\"level\":\"info\"}}\n]")] {
        assert_eq!(titles(&scan(&log)), ["no seats: sold out"], "{log}");
    }
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    let bytes = encoding_rs::WINDOWS_1251.encode("a.c:1:1: error: ошибка").0;
    let unnamed = scan_with(LogOptions::default(), &bytes, Exit::Unknown);
    assert!(unnamed.has_invalid_bytes && titles(&unnamed)[0].contains('\u{fffd}'));
    let mut options = LogOptions::default();
    options.encoding = Some(encoding_rs::WINDOWS_1251);
    assert_eq!(titles(&scan_with(options, &bytes, Exit::Unknown)), ["ошибка"]);
}

#[test]
fn hundreds_of_one_kind_are_one_card_and_every_format_counts_them() {
    let mut options = LogOptions::default();
    options.limits.max_active = 1000;
    let scan =
        scan_with(options, (1..=300).map(type_error).collect::<String>().as_bytes(), Exit::Unknown);
    let [card] = scan.board.cards() else { panic!("not one card") };
    assert_eq!(card.group.as_ref().unwrap().others, 299);
    let listing = scan.board.listing();
    assert!(listing.to_github().ends_with("::notice::299 more errors are not annotated.\n"));
    assert!(
        listing
            .to_quickfix()
            .starts_with("src/a.ts:1:1: error: TS2304: Cannot find name 'x'.\nsrc/a.ts:2:1: ")
    );
    assert!(listing.to_brief(&[]).contains("299 more: src/a.ts:2:1;"));
}

#[test]
fn annotations_stop_at_ten_and_keep_text_from_being_a_command() {
    let errors: String = (1..=12)
        .map(|line| format!("a,b.ts({line},1): error TS1: 5%\n  ::stop-commands::x\n"))
        .collect();
    let text = scan(&errors).board.listing().to_github();
    assert!(
        text.starts_with(
            "::error file=a%2Cb.ts,line=1,col=1,title=TS1::TS1: 5%25%0A::stop-commands::x\n"
        ),
        "{text}"
    );
    assert_eq!(text.lines().count(), 11);
}

#[test]
fn sarif_has_a_rule_a_message_and_a_uri() {
    let text = scan("/my shop/a.c:3:7: error: no seats\n").board.listing().to_sarif();
    let result = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0]["results"][0];
    assert_eq!(result["message"]["text"], "no seats");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "file:///my%20shop/a.c"
    );
}

#[test]
fn a_brief_names_every_test_that_fits_within_its_size() {
    let failure = |number| {
        format!("FAILED tests/test_a.py::test_{number} - AssertionError: {}\n", "long ".repeat(40))
    };
    let scan = scan(&((1..=40).map(failure).collect::<String>() + "40 failed, 2 passed in 1.0s\n"));
    let brief = scan.board.listing().to_brief(&scan.totals);
    assert!(
        brief.len() <= 4096
            && brief.contains("40 failed, 2 passed")
            && brief.contains("log line 1\n"),
        "{brief}"
    );
    assert!((1..=40).all(|number| brief.contains(&format!("test_{number};"))), "{brief}");
}

#[test]
fn users_rules_add_a_matcher_ignore_lines_and_say_whose_code_is_whose() {
    let matcher = "[[errors.matcher]]\nname = 'berth'\nstart = '^!! (?<message>.+)'\nlines = ['^ +see (?<file>.+)#(?<line>[0-9]+)']";
    let scan = with_rules(matcher, "!! no quay, password=hunter2pw\n  see plan.brt#4\n");
    assert_eq!(titles(&scan), ["no quay, password=[REDACTED]"]);
    assert_eq!(scan.board.cards()[0].location.as_ref().unwrap().to_string(), "plan.brt:4");

    let two = type_error(1) + &traceback("a.py", 1, "OSError: busy");
    assert_eq!(titles(&with_rules("errors.ignore = ['TS2304']", &two)), ["OSError: busy"]);

    let has_place = |rules, file| {
        with_rules(rules, &traceback(file, 1, "OSError: busy")).board.cards()[0].location.is_some()
    };
    assert!(!has_place("errors.third_party = ['vendored']", "/app/vendored/a.py"));
    assert!(has_place(
        "errors.first_party = ['site-packages/shop']",
        "/env/site-packages/shop/a.py"
    ));
    assert!(!has_place("", "/env/site-packages/shop/a.py"));
}

#[test]
fn a_mistake_in_the_rules_is_named_with_its_line() {
    for (toml, said) in [
        ("[errors]\nignore = ['(']", "line 2: this is no regular expression: unclosed group"),
        ("[[errors.matcher]]\nname = 'a'\nstart = '(?<mesage>.)'", "line 3: the group `mesage`"),
        (
            "[[errors.matcher]]\nname = 'a'\nstart = 'a'\ntriggers = ['a']",
            "line 4: a trigger needs 4 bytes",
        ),
        ("[errors]\n\nredaction = false", "line 3: unknown field `redaction`"),
    ] {
        let error = Rules::default().add(toml).unwrap_err().to_string();
        assert!(error.starts_with(said), "{error}");
    }
}

#[test]
fn a_bundlers_update_answers_the_faults_of_its_own_service() {
    let fault = "web:dev: [vite] Internal server error: Failed to resolve import \"./a\"\n\
                 web:dev:   File: /app/a.ts:1:1\n";
    let active_after = |prefix: &str| {
        let log =
            format!("{fault}{}{prefix} [vite] hmr update /a.ts\n", "web:dev: ok\n".repeat(20));
        scan(&log).board.counts().active
    };
    assert_eq!(active_after("docs:dev:"), 1);
    assert_eq!(active_after("web:dev:"), 0);
    assert_eq!(active_after("\x1b[35mweb\x1b[0m:\x1b[36mdev\x1b[0m:"), 0);
}

#[test]
fn a_line_that_is_too_long_has_one_number() {
    for long in ["progress 42%\r".repeat(20_000), "x".repeat(70_000) + "\r"] {
        let scan = scan(&format!("start\n{long}\n{}", type_error(1)));
        assert_eq!(scan.board.cards()[0].log_line, Some(3));
    }
}
