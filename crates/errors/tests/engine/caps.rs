//! What the caps drop is counted.

use dshlens_errors::{Board, Exit, Limits, Status};

use crate::{START, after, cards, run, run_on, traceback, type_error};

fn board(change: impl FnOnce(&mut Limits)) -> Board {
    let mut limits = Limits::default();
    change(&mut limits);
    Board::new(limits)
}

fn lines(board: &Board) -> Vec<u32> {
    board.cards().iter().filter_map(|card| card.location.as_ref()?.line).collect()
}

#[test]
fn a_flood_keeps_its_first_cards_and_a_later_fault_replaces_the_stalest() {
    let mut board = board(|limits| limits.max_active = 3);
    let flood: String = (1..=10).map(type_error).collect();
    run_on(&mut board, "tsc", flood.as_bytes(), Exit::Code(2), START);
    assert_eq!((lines(&board), board.dropped().cards), (vec![1, 2, 3], 7));
    run_on(
        &mut board,
        "tsc b.ts",
        type_error(20).replace("a.ts", "b.ts").as_bytes(),
        Exit::Code(2),
        after(60_000),
    );
    assert_eq!((lines(&board), board.dropped().cards), (vec![2, 3, 20], 8));
    assert!(board.to_markdown().contains("a list was full: 8"));
}

#[test]
fn a_fault_that_has_a_card_is_still_counted_in_a_flood() {
    let mut board = board(|limits| {
        limits.max_active = 2;
        limits.max_ignored = 0;
    });
    let flood: String = (1..=10).chain([2, 11, 2]).map(type_error).collect();
    run_on(&mut board, "tsc", flood.as_bytes(), Exit::Code(2), START);
    assert_eq!(board.cards().iter().map(|card| card.count).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(board.dropped().cards, 9);
}

#[test]
fn the_other_lists_drop_their_stalest() {
    let mut board = board(|limits| (limits.max_resolved, limits.max_ignored) = (1, 1));
    let errors: String = (1..=4).map(type_error).collect();
    run_on(&mut board, "tsc", errors.as_bytes(), Exit::Code(2), START);
    let ids: Vec<_> = board.list(Status::Active).map(|card| card.fingerprint).collect();
    board.resolve(ids[1], after(1)).unwrap();
    board.resolve(ids[0], after(2)).unwrap();
    board.ignore(ids[2], after(3)).unwrap();
    board.ignore(ids[3], after(4)).unwrap();
    assert_eq!((lines(&board), board.dropped().cards), (vec![1, 4], 2));
}

#[test]
fn lowering_a_cap_deletes_nothing() {
    let mut full = run("tsc", (1..=4).map(type_error).collect::<String>(), Exit::Code(2));
    full.set_limits(board(|limits| limits.max_active = 1).limits());
    assert_eq!((full.counts().active, full.dropped().cards), (4, 0));
}

#[test]
fn a_huge_trace_keeps_its_root_and_counts_the_rest() {
    let frames = "\tat org.apache.catalina.Valve.invoke(Valve.java:1)\n".repeat(5000);
    let root = "Caused by: java.io.IOException: full\n\tat com.acme.Disk.write(Disk.java:7)\n";
    let card = &cards(format!("java.lang.RuntimeException: outer\n{frames}{root}"))[0];
    assert_eq!(card.title(), "java.io.IOException: full");
    assert_eq!((card.context.len(), card.context_omitted), (30, 5003 - 30));
    assert!(card.context.iter().any(|line| line.starts_with("Caused by")));
}

#[test]
fn an_over_long_line_is_cut_and_the_next_is_read() {
    let board = run("", "x".repeat(1 << 20) + "\n" + &type_error(1), Exit::Unknown);
    assert_eq!((lines(&board), board.dropped().line_bytes), (vec![1], (1 << 20) - (64 << 10)));
}

#[test]
fn an_endless_progress_bar_loses_nothing() {
    let board = run("", "50%\r".repeat(100_000) + &type_error(1), Exit::Unknown);
    assert_eq!((lines(&board), board.dropped().line_bytes), (vec![1], 0));
}

#[test]
fn a_long_message_is_shortened() {
    let card = &cards(traceback("a.py", 1, &format!("ValueError: {}", "长".repeat(9000))))[0];
    assert!(card.root_cause.message.len() < 1010 && card.root_cause.message.ends_with('…'));
}

#[test]
fn more_services_than_lanes_lose_no_card() {
    let log: String = (1..=100).map(|line| format!("web-{line} | {}", type_error(line))).collect();
    assert_eq!(cards(log).len(), 100);
}

#[test]
fn what_a_message_and_a_chain_lose_is_counted() {
    let frame = "\tat com.acme.A.b(A.java:1)\n";
    let wrappers = format!("Caused by: java.lang.Error: middle\n{frame}").repeat(19);
    let root = format!("Caused by: java.lang.Error: root\n{}{frame}", "detail\n".repeat(10));
    let card = &cards(format!("java.lang.Error: outer\n{frame}{wrappers}{root}"))[0];
    assert_eq!((card.chain.len(), card.chain_omitted, card.root_cause.lines_omitted), (16, 4, 3));
    assert!(card.to_markdown().contains("Left out message lines: 3; wrappers: 4."));
    assert_eq!(&dshlens_errors::Card::from_record(&card.to_record()).unwrap().chain_omitted, &4);

    let link = "\nThe above exception was the direct cause of the following exception:\n\n";
    assert_eq!(cards(vec![traceback("a.py", 1, "OSError: x"); 20].join(link))[0].chain_omitted, 3);
}

#[test]
fn what_a_group_loses_is_counted() {
    let members = |member: fn(u32) -> String| (1..=70).map(member).collect::<String>();
    let python =
        "  + Exception Group Traceback (most recent call last):\n  | ExceptionGroup: many\n"
            .to_owned()
            + &members(|n| format!("    +---- {n} ----\n    | Error{n}: failed\n"));
    let vite =
        "error during build:\n".to_owned() + &members(|n| format!("src/a.ts:{n}:1: ERROR: bad\n"));
    let node = "AggregateError: many\n    at run (/app/a.js:1:1) {\n  [errors]: [\n".to_owned()
        + &members(|n| format!("    Error: failed\n        at run (/app/a.js:{n}:1),\n"));
    let leaks = "==1==ERROR: LeakSanitizer: detected memory leaks\n\n".to_owned()
        + &members(|n| format!("Direct leak of 4 byte(s)\n    #0 0x1 in f /src/a.c:{n}\n\n"));
    for log in [python, vite, node, leaks] {
        let board = run("", &log, Exit::Unknown);
        let omitted = board.dropped().group_members;
        assert!(omitted > 0 && board.cards().len() as u64 + omitted == 70, "{omitted}: {log}");
        assert!(board.to_markdown().contains(&format!("over-large groups: {omitted}.")));
    }
}
