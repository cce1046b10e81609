//! What real DSH cannot be made to do on cue: orders of events, floods and timeouts.

use std::sync::Arc;
use std::time::Duration;

use dshlens_errors::{Board, Capture, Change, Exit, RunReader, Status, UnixMillis};
use dshlens_harness::SessionId;
use dshlens_harness::link::CallError;
use dshlens_harness::protocol::{Chunk, Spills};
use dshlens_project::{Project, SharedBoard};

use super::output::CommandOutput;
use super::project_board::ProjectBoard;
use super::runs::{RunId, Runs};
use super::session::SessionState;
use super::{Diagnosis, SettingValues, Snapshot};

const START: UnixMillis = UnixMillis(1000);
const SETTINGS: SettingValues = SettingValues {
    enabled: true,
    diagnosis: true,
    explanations: true,
    max_context_lines: 30,
    max_active: 100,
    max_resolved: 100,
    max_ignored: 100,
};

fn session() -> SessionId {
    SessionId("s".to_owned())
}

fn project() -> Project {
    Project::containing("/p".as_ref())
}

fn output_of(line: &str, at: UnixMillis) -> CommandOutput {
    CommandOutput::new(RunReader::new(line, Capture::Stream, at), at)
}

fn error(name: &str) -> String {
    format!("{name}.ts(3,7): error TS2304: No {name}.\n")
}

fn chunk(channel: &str, text: &str) -> Chunk {
    Chunk { text: text.to_owned(), channel: Some(channel.to_owned()), gap_before: false }
}

fn step(run: &mut CommandOutput, now: UnixMillis, board: &mut Board) {
    if let Some(report) = run.step(now) {
        board.apply(&report, now);
    }
}

fn finish(mut run: CommandOutput, exit: Exit, board: &mut Board) {
    run.end(exit, START);
    while run.has_backlog() {
        step(&mut run, START, board);
    }
    board.apply(&run.finish().unwrap(), START);
}

fn scan(chunks: &[Chunk], board: &mut Board) {
    let mut run = output_of("make", START);
    chunks.chunks(1).for_each(|one| run.push(one, &Spills::default()));
    finish(run, Exit::Code(2), board);
}

fn titles(board: &Board) -> Vec<String> {
    board.cards().iter().map(|card| card.title()).collect()
}

fn board_with(output: &str) -> ProjectBoard {
    let mut reader = RunReader::new("make", Capture::Stream, START);
    reader.feed(output.as_bytes(), START);
    let mut shared = SharedBoard::in_memory();
    shared.change(Change::Report(reader.finish(Exit::Code(2), START)), START).unwrap();
    ProjectBoard::new(shared, project().files())
}

fn snapshot_of(board: &mut ProjectBoard) -> Snapshot {
    let cards: Arc<Board> = board.publish(SETTINGS);
    Snapshot::new(&session(), &SessionState::new(project()), board, &cards, 1, SETTINGS)
}

/// A file with an error after two megabytes, and the one chunk that DSH would send of it.
fn spilled_burst(run: &mut CommandOutput) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "all is well\n".repeat(170_000) + &error("deep")).unwrap();
    let spills = Spills { stdout: file.path().to_str().map(str::to_owned), stderr: None };
    run.push(&[Chunk { gap_before: true, ..chunk("stdout", "") }], &spills);
}

#[test]
fn one_channel_never_cuts_into_a_line_of_the_other() {
    let line = error("a");
    let mut board = Board::default();
    scan(
        &[chunk("stderr", &line[..20]), chunk("stdout", "x\ny"), chunk("stderr", &line[20..])],
        &mut board,
    );
    assert_eq!(titles(&board), ["TS2304: No a."]);
}

#[test]
fn a_trace_that_spans_two_polls_survives_a_chatty_stdout() {
    let mut run = output_of("serve", START);
    let mut board = Board::default();
    let head = "Traceback (most recent call last):\n  File \"app.py\", line 2, in <module>\n";
    for part in [head, "    run()\nKeyError: 'pear'\n"] {
        run.push(
            &[chunk("stdout", "GET /health 200\n"), chunk("stderr", part)],
            &Spills::default(),
        );
    }
    finish(run, Exit::Interrupted, &mut board);
    assert_eq!(titles(&board), ["KeyError: 'pear'"]);
}

#[test]
fn an_unfinished_line_becomes_a_card_after_a_silence_and_then_nothing_is_due() {
    let mut run = output_of("serve", START);
    let mut board = Board::default();
    run.push(&[chunk("stdout", error("a").trim_end())], &Spills::default());
    let mut now = START;
    while let Some(due) = run.due() {
        now = now.max(due);
        step(&mut run, now, &mut board);
    }
    assert_eq!((titles(&board), now), (vec!["TS2304: No a.".to_owned()], UnixMillis(1300)));
}

#[test]
fn a_backlog_past_its_cap_is_one_stated_gap() {
    let mut chunks = vec![chunk("stdout", &error("lost"))];
    let mut board = Board::default();
    chunks.extend(vec![chunk("stdout", &"all is well\n".repeat(5000)); 50]);
    chunks.push(chunk("stdout", &error("kept")));
    scan(&chunks, &mut board);
    assert_eq!((titles(&board), board.dropped().gaps), (vec!["TS2304: No kept.".to_owned()], 1));
}

#[test]
fn a_command_that_was_joined_late_is_not_read_again_from_its_start() {
    let mut run = output_of("serve", START);
    let mut board = Board::default();
    run.join_late();
    spilled_burst(&mut run);
    finish(run, Exit::Interrupted, &mut board);
    assert!(board.cards().is_empty() && board.dropped().gaps > 0);
}

#[test]
fn a_long_scan_takes_turns_with_other_commands_but_precedes_the_run_that_answers_it() {
    let mut board = Board::default();
    let mut runs = Runs::default();
    for (number, line, at) in [(0, "make", 1000), (1, "serve", 1000), (2, "make", 3000)] {
        runs.add(RunId::Stream(number), &session(), project(), output_of(line, UnixMillis(at)));
    }
    let step = |runs: &mut Runs, now, board: &mut Board| {
        let step = runs.step(|_| true, now);
        step.read.map(|read| board.apply(&read.report, read.at));
        step.next.is_some_and(|next| next <= now)
    };
    spilled_burst(runs.running(&RunId::Stream(0)).unwrap());
    let live = [chunk("stdout", &(error("live") + "next\n"))];
    runs.running(&RunId::Stream(1)).unwrap().push(&live, &Spills::default());
    for _ in 0..4 {
        step(&mut runs, START, &mut board);
    }
    assert_eq!(titles(&board), ["TS2304: No live."]);

    runs.running(&RunId::Stream(0)).unwrap().end(Exit::Code(2), UnixMillis(2000));
    runs.running(&RunId::Stream(2)).unwrap().end(Exit::Code(0), UnixMillis(4000));
    while step(&mut runs, UnixMillis(9000), &mut board) {}
    assert_eq!(board.list(Status::Resolved).next().unwrap().title(), "TS2304: No deep.");
}

#[test]
fn a_timeout_leaves_the_card_as_it_was() {
    let mut board = board_with(&error("a"));
    let card = board.shared.board().cards()[0].clone();
    let timeout = CallError::TimedOut(Duration::from_secs(90));
    board.finish_diagnosis(card.fingerprint, Err(timeout), START);
    let snapshot = snapshot_of(&mut board);
    let reason = "the model did not answer within 90 s".to_owned();
    assert_eq!(snapshot.diagnoses[&card.fingerprint], Diagnosis::Failed { reason });
    assert_eq!(snapshot.cards(), [card]);
    assert!(snapshot.to_json().contains("\"state\": \"failed\""));
}

#[test]
fn the_agent_gets_twenty_cards_and_the_number_of_the_rest() {
    let errors: String = ('a'..='y').map(|name| error(&format!("name_{name}"))).collect();
    let text = snapshot_of(&mut board_with(&errors)).for_agent();
    assert!(text.starts_with("Errors: 25 active.\n1. "));
    assert!(text.ends_with("\n5 more are not shown."));
    assert_eq!(text.lines().count(), 42);
}
