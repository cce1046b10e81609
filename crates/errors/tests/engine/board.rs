//! The life cycle of cards.

use dshlens_errors::{
    Board, Capture, Card, CardId, Evidence, Exit, Health, RecordError, Scanner, Status,
};

use crate::{START, after, run, run_on, type_error};

fn broken() -> (Board, CardId) {
    let board = run("npx tsc", type_error(1), Exit::Code(2));
    let id = board.cards()[0].fingerprint;
    (board, id)
}

fn recur(board: &mut Board, millis: u64) {
    run_on(board, "npx tsc", type_error(1).as_bytes(), Exit::Code(2), after(millis));
}

fn evidence(board: &Board) -> Option<Evidence> {
    board.cards()[0].resolution.clone().map(|resolution| resolution.evidence)
}

#[test]
fn health_follows_the_evidence() {
    assert_eq!(Board::default().health(), Health::Unknown);
    assert_eq!(run("make", "", Exit::Code(0)).health(), Health::Healthy);
    assert_eq!(run("cat notes", "", Exit::Code(0)).health(), Health::Unknown);
    assert_eq!(run("make", "", Exit::Interrupted).health(), Health::Unknown);
    let (mut board, id) = broken();
    assert_eq!(board.health(), Health::Broken);
    board.resolve(id, START).unwrap();
    board.clear_resolved();
    assert_eq!((board.health(), board.cards().len()), (Health::Unknown, 0));
    run_on(&mut board, "npx tsc", b"", Exit::Code(0), START);
    assert_eq!(board.last_pass().unwrap().check, "npx tsc");
    board.clear();
    assert_eq!(board.health(), Health::Unknown);
}

#[test]
fn a_recurrence_reopens_a_resolved_card() {
    let (mut board, id) = broken();
    board.resolve(id, after(1)).unwrap();
    assert_eq!(evidence(&board), Some(Evidence::User));
    recur(&mut board, 2);
    let [card] = board.cards() else { panic!("one card") };
    assert_eq!((card.status, card.count, &card.resolution), (Status::Active, 2, &None));
    assert_eq!((card.first_seen, card.last_seen), (START, after(2)));
}

#[test]
fn an_ignored_card_stays_ignored_until_unignored() {
    let (mut board, id) = broken();
    board.ignore(id, after(1)).unwrap();
    recur(&mut board, 2);
    assert_eq!((board.cards()[0].status, board.cards()[0].count), (Status::Ignored, 2));
    board.unignore(id, after(4)).unwrap();
    assert_eq!(board.health(), Health::Broken);
}

#[test]
fn unignoring_a_fault_that_was_fixed_meanwhile_breaks_nothing() {
    let (mut board, id) = broken();
    board.ignore(id, after(1)).unwrap();
    run_on(&mut board, "npx tsc", b"", Exit::Code(0), after(2));
    assert_eq!(board.cards()[0].status, Status::Ignored);
    board.unignore(id, after(3)).unwrap();
    assert_eq!((board.cards()[0].status, board.health()), (Status::Resolved, Health::Healthy));
}

#[test]
fn an_unknown_card_is_an_error_and_changes_nothing() {
    let (mut board, _) = broken();
    let revision = board.revision();
    let error = board.resolve("ff".parse().unwrap(), START).unwrap_err();
    assert_eq!(error.to_string(), "there is no card 00000000000000ff");
    assert_eq!(board.revision(), revision);
}

#[test]
fn the_revision_tells_which_cards_changed() {
    let mut board = run("npx tsc", type_error(1) + &type_error(2), Exit::Code(2));
    let (revision, second) = (board.revision(), board.cards()[1].fingerprint);
    board.set_diagnosis(second, "Declare x; token=abc123", after(1)).unwrap();
    let changed: Vec<_> = board.changed_since(revision).map(|it| it.diagnosis.as_deref()).collect();
    assert_eq!(changed, [Some("Declare x; token=[REDACTED]")]);
}

#[test]
fn a_clean_run_of_the_same_command_resolves() {
    let (mut board, _) = broken();
    run_on(&mut board, "npx  tsc ", b"", Exit::Code(0), after(1));
    assert_eq!(evidence(&board), Some(Evidence::CleanRun { command: "npx tsc".into() }));
}

#[test]
fn nothing_less_than_a_clean_run_resolves() {
    let other_error = type_error(9).replace("a.ts", "b.ts");
    for (command, output, exit) in [
        ("npx eslint", "", Exit::Code(0)),
        ("npx tsc", "", Exit::Interrupted),
        ("npx tsc", "", Exit::Code(1)),
        ("npx tsc | head -1", other_error.as_str(), Exit::Code(0)),
    ] {
        let (mut board, _) = broken();
        run_on(&mut board, command, output.as_bytes(), exit, after(1));
        assert_eq!(board.cards()[0].status, Status::Active, "{command} {exit:?}");
    }
}

#[test]
fn a_run_elsewhere_or_earlier_or_with_a_gap_is_no_evidence() {
    let (mut board, _) = broken();
    let scanner = |millis| Scanner::new("npx tsc", Capture::Stream, after(millis));
    scanner(1).in_directory("/other").finish(Exit::Code(0), after(1), &mut board);

    let mut lossy = scanner(2);
    lossy.gap(None, after(2), &mut board);
    lossy.finish(Exit::Code(0), after(2), &mut board);

    let early = scanner(3);
    recur(&mut board, 4);
    early.finish(Exit::Code(0), after(5), &mut board);
    assert_eq!(board.cards()[0].status, Status::Active);
}

const SAMPLE: &str = include_str!("../records/card-v1.json");

#[test]
fn a_version_1_record_opens_whole() {
    let card = Card::from_record(SAMPLE).unwrap();
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(serde_json::to_value(&card).unwrap(), json(SAMPLE)["card"]);
    assert_eq!(Card::from_record(&card.to_record()).unwrap(), card);
}

#[test]
fn a_version_1_card_still_meets_its_recurrence_and_its_clean_run() {
    let mut board = Board::default();
    board.restore(Card::from_record(SAMPLE).unwrap());
    let log = include_bytes!("../cases/python-chain-three.log");
    let mut reopened = board.clone();
    run_on(&mut reopened, "python other.py", log, Exit::Code(1), after(10));
    assert_eq!(reopened.cards().iter().map(|card| card.count).collect::<Vec<_>>(), [2]);
    run_on(&mut reopened, "python boot.py", b"", Exit::Code(0), after(20));
    assert_eq!(reopened.health(), Health::Healthy);
}

#[test]
fn a_newer_or_damaged_record_is_refused() {
    let newer = Card::from_record(r#"{"version":3,"card":"anything"}"#);
    assert!(matches!(newer, Err(RecordError::Newer(3))));
    assert!(matches!(Card::from_record(&SAMPLE[..100]), Err(RecordError::Damaged(_))));
}

#[test]
fn of_two_saved_versions_the_later_stays() {
    let (mut board, id) = broken();
    let old = board.cards()[0].to_record();
    board.ignore(id, after(1)).unwrap();
    let new = board.cards()[0].to_record();
    for order in [[&old, &new], [&new, &old]] {
        let mut merged = Board::default();
        order.iter().for_each(|record| merged.restore(Card::from_record(record).unwrap()));
        assert_eq!(merged.to_json(), board.to_json());
    }
}

#[test]
fn a_fault_that_was_taken_for_another_gets_its_own_count_back() {
    let at = |line| crate::traceback("app.py", line, "KeyError: 'pear'");
    let mut board = run("python3 app.py", at(11), Exit::Code(1));
    let output = at(18).repeat(3) + &at(11);
    run_on(&mut board, "python3 app.py", output.as_bytes(), Exit::Code(1), after(5000));
    let counts =
        board.cards().iter().map(|card| (card.location.as_ref().unwrap().line, card.count));
    assert_eq!(counts.collect::<Vec<_>>(), [(Some(11), 2), (Some(18), 3)]);
}

fn active_tests(runs: [(&str, String); 2]) -> Vec<String> {
    let mut board = Board::default();
    for (index, (command, output)) in (0..).zip(runs) {
        run_on(&mut board, command, output.as_bytes(), Exit::Code(1), after(5000 * index));
    }
    board.list(Status::Active).filter_map(|card| card.test.clone()).collect()
}

#[test]
fn a_run_that_bails_has_passed_only_the_tests_before_it_in_its_own_file() {
    let failure = |file: &str, test: &str, line: u32| {
        format!(" FAIL  {file} > {test}\nError: no {test}\n ❯ {file}:{line}:9\n\n⎯⎯⎯⎯⎯⎯⎯\n\n")
    };
    let active = |first_file| {
        let last = failure("b.test.ts", "tax", 9);
        let all = failure(first_file, "cart", 3) + &last + "  Tests  2 failed | 7 passed (9)\n";
        let bailed = last + "  Tests  1 failed | 2 passed (9)\n";
        active_tests([("npx vitest run", all), ("npx vitest run --bail=1", bailed)])
    };
    assert_eq!(active("b.test.ts"), ["b.test.ts > tax"]);
    assert_eq!(active("a.test.ts"), ["a.test.ts > cart", "b.test.ts > tax"]);
}

#[test]
fn the_order_of_tests_that_ran_side_by_side_proves_nothing() {
    let failure = |test: &str, line: u32| {
        format!("____ {test} ____\n\nE       OSError: no {test}\n\ntest_a.py:{line}: OSError\n")
    };
    let active = |first, second| {
        let last = failure("test_tax", 9);
        let all = failure("test_cart", 3) + &last + "==== 2 failed, 7 passed in 0.1s ====\n";
        active_tests([(first, all), (second, last + "==== 1 failed, 2 passed in 0.1s ====\n")])
    };
    assert_eq!(active("pytest", "pytest -x"), ["test_tax"]);
    assert_eq!(active("pytest -n 4", "pytest -x"), ["test_cart", "test_tax"]);
    assert_eq!(active("pytest", "pytest -x -n 4"), ["test_cart", "test_tax"]);
}

#[test]
fn status_0_after_a_fallback_proves_something_only_if_the_fallback_fails() {
    let health = |fallback: &str| {
        let (mut board, _) = broken();
        let command = format!("npx tsc >/dev/null || {fallback}");
        run_on(&mut board, &command, b"", Exit::Code(0), after(5000));
        board.health()
    };
    for fallback in
        ["exit", "exit 1", "exit $?", "false", "{ date; exit 2; }", "travis_terminate 1"]
    {
        assert_eq!(health(fallback), Health::Healthy, "{fallback}");
    }
    for fallback in ["exit 0", "true", "{ date; exit; }", "{ [ -n \"$CI\" ] || exit 0; exit 1; }"] {
        assert_eq!(health(fallback), Health::Broken, "{fallback}");
    }
}
