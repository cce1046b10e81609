//! A shared board on a bad day, and as time passes.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::PathBuf;

use dshlens_errors::{Capture, Card, Change, Exit, Health, RunReader, Status, UnixMillis};
use dshlens_project::{Project, SharedBoard};
use rusqlite::Connection;
use tempfile::TempDir;

const NOW: UnixMillis = UnixMillis(1_000_000);
const DAY: u64 = 24 * 60 * 60 * 1000;

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn open(&self, project: &str) -> SharedBoard {
        let root = self.0.path().join(project);
        fs::create_dir_all(&root).unwrap();
        SharedBoard::open(&self.0.path().join("state"), &Project::containing(&root), NOW)
    }

    fn stores(&self) -> Vec<PathBuf> {
        let paths =
            fs::read_dir(self.0.path().join("state/boards")).unwrap().map(|it| it.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|it| it == "sqlite")).collect()
    }
}

fn run(board: &mut SharedBoard, command: &str, output: &str, code: i32) {
    let mut reader = RunReader::new(command, Capture::Stream, NOW);
    reader.feed(output.as_bytes(), NOW);
    board.change(Change::Report(reader.finish(Exit::Code(code), NOW)), NOW).unwrap();
}

fn fail(board: &mut SharedBoard) {
    run(board, "tsc -p web", "web/a.ts(1,1): error TS2304: Cannot find name 'x'.\n", 2);
}

#[test]
fn a_locked_store_costs_only_the_saving_and_takes_the_changes_later() {
    let machine = Machine::new();
    let mut board = machine.open("shop");
    fail(&mut board);
    let lock = Connection::open(&machine.stores()[0]).unwrap();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    fail(&mut board);
    assert_eq!((board.board().cards()[0].count, board.failure()), (2, None));

    let later = UnixMillis(NOW.0 + 10_000);
    board.refresh(later);
    assert!(board.take_notice().unwrap().contains("another process keeps it locked"));
    board.refresh(later);
    assert_eq!(board.take_notice(), None);

    drop(lock);
    assert!(board.flush(later));
    assert_eq!(machine.open("shop").board().cards()[0].count, 2);
}

#[test]
fn what_a_later_release_stored_is_left_as_it_is() {
    let machine = Machine::new();
    fail(&mut machine.open("shop"));
    let path = &machine.stores()[0];
    let connection = Connection::open(path).unwrap();
    connection.execute(r#"INSERT INTO cards VALUES ('00', 1, '{"version":99}')"#, []).unwrap();
    let mut board = machine.open("shop");
    board.change(Change::Clear { session: None, only_resolved: false }, NOW).unwrap();
    assert_eq!(machine.open("shop").unreadable(), 1);

    connection.pragma_update(None, "user_version", 2).unwrap();
    let before = fs::read(path).unwrap();
    fail(&mut board);
    assert!(board.failure().unwrap().contains("a later dshlens wrote it"));
    assert_eq!((board.board().health(), fs::read(path).unwrap()), (Health::Broken, before));
}

#[test]
fn a_project_that_is_gone_is_forgotten() {
    let machine = Machine::new();
    for name in ["gone", "kept"] {
        fail(&mut machine.open(name));
    }
    fs::remove_dir(machine.0.path().join("gone")).unwrap();
    fail(&mut machine.open("new"));
    assert_eq!(machine.stores().len(), 2);
    assert_eq!(machine.open("kept").board().health(), Health::Broken);
}

#[test]
fn after_a_day_a_card_is_stale_and_names_the_command_that_would_settle_it() {
    let machine = Machine::new();
    let mut board = machine.open("shop");
    fail(&mut board);
    assert!(!board.refresh(UnixMillis(NOW.0 + DAY - 1)));
    assert!(board.refresh(UnixMillis(NOW.0 + DAY)));
    let card = &board.board().cards()[0];
    assert_eq!(
        (card.status, card.settling_command.as_deref()),
        (Status::Stale, Some("tsc -p web"))
    );
    assert_eq!(board.board().health(), Health::Unknown);
}

#[test]
fn a_pass_vouches_for_a_day() {
    let mut board = SharedBoard::in_memory();
    run(&mut board, "tsc", "", 0);
    assert_eq!(board.board().last_pass().unwrap().check, "tsc");
    board.refresh(UnixMillis(NOW.0 + DAY));
    assert_eq!(board.board().health(), Health::Unknown);
}

#[test]
fn an_ignored_card_of_the_first_release_stays_ignored_when_it_recurs() {
    let machine = Machine::new();
    let old = Card::from_record(include_str!("records/ignored-v1.json")).unwrap();
    for _ in 0..2 {
        machine.open("shop").import("session-1", vec![old.clone()], NOW);
    }
    let mut board = machine.open("shop");
    fail(&mut board);
    let [card] = board.board().cards() else { panic!("{:?}", board.board().cards()) };
    assert_eq!((card.status, card.count), (Status::Ignored, old.count + 1));
}
