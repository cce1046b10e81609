//! Every labelled log gives its cards, in whatever form it arrives.

use std::fs;
use std::path::Path;

use dshlens_errors::{Board, Capture, Card, Exit, Rules, RunReader, Scanner};
use serde::Deserialize;

use crate::{START, run};

#[derive(Deserialize)]
struct Case {
    command: String,
    exit_code: i32,
    cards: Vec<Label>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    log: Vec<u8>,
}

#[derive(Debug, Deserialize)]
struct Label {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    count: Option<u64>,
}

impl Label {
    fn fits(&self, card: &Card) -> bool {
        let kind = card.root_cause.kind.as_deref().unwrap_or_default();
        let location = card.location.as_ref();
        let file = format!("/{}", location.map_or("", |it| &it.file).replace('\\', "/"));
        self.kind.as_ref().is_none_or(|it| kind == it || kind.ends_with(&format!(".{it}")))
            && self.message.as_ref().is_none_or(|it| card.root_cause.message.contains(it))
            && self.file.as_ref().is_none_or(|it| file.ends_with(&format!("/{it}")))
            && self.line.is_none_or(|it| location.is_some_and(|place| place.line == Some(it)))
            && self.count.is_none_or(|it| card.count == it)
    }
}

fn pair_off(labels: &[Label], cards: &[&Card]) -> bool {
    let Some((label, others)) = labels.split_first() else { return cards.is_empty() };
    (0..cards.len()).any(|index| {
        label.fits(cards[index])
            && pair_off(others, &[&cards[..index], &cards[index + 1..]].concat())
    })
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths =
        fs::read_dir(folder).expect("the corpus").map(|entry| entry.expect("a file").path());
    let mut cases: Vec<Case> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .map(|path| Case {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            log: fs::read(path.with_extension("log")).expect("a log beside the label"),
            ..serde_json::from_slice(&fs::read(&path).expect("a label")).expect("a valid label")
        })
        .collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    assert!(cases.len() >= 85);
    cases
}

/// Checks every case's labels against its log as `rewrite` changes it.
fn check(rewrite: impl Fn(&str) -> Vec<u8>) {
    let mut wrong = Vec::new();
    for case in cases() {
        let log = rewrite(&String::from_utf8_lossy(&case.log));
        let board = run(&case.command, log, Exit::Code(case.exit_code));
        if !pair_off(&case.cards, &board.cards().iter().collect::<Vec<_>>()) {
            let got = board.cards().iter().map(|it| (&it.root_cause, &it.location, it.count));
            let got: Vec<_> = got.collect();
            wrong.push(format!("{}\n  want {:?}\n  got  {got:?}", case.name, case.cards));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check_lines(rewrite: impl Fn(&str) -> String) {
    check(|log| log.lines().map(|line| rewrite(line) + "\n").collect::<String>().into());
}

/// A multiplexer prefixes what is left on the screen of a line that redraws itself.
fn prefixed(prefix: &str, line: &str) -> String {
    let redrawn = line.split('\r').map(|part| format!("{prefix}{part}"));
    redrawn.collect::<Vec<_>>().join("\r")
}

fn utf16(log: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{log}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn as_captured() {
    check(|log| log.into());
}

#[test]
fn with_crlf() {
    check_lines(|line| format!("{line}\r"));
}

#[test]
fn without_a_final_line_feed() {
    check(|log| log.trim_end().into());
}

#[test]
fn with_a_byte_order_mark() {
    check(|log| format!("\u{feff}{log}").into());
}

#[test]
fn in_utf16() {
    check(|log| utf16(log, u16::to_le_bytes));
    check(|log| utf16(log, u16::to_be_bytes));
}

#[test]
fn skipping_by_trigger_changes_no_result() {
    let rules = Rules::without_skipping();
    let mut wrong = Vec::new();
    let examples =
        crate::examples::outputs().into_iter().map(|it| (String::new(), it.into_bytes(), 1));
    for (command, log, code) in
        cases().into_iter().map(|it| (it.command, it.log, it.exit_code)).chain(examples)
    {
        let mut board = Board::default();
        let reader = RunReader::new(&command, Capture::Stream, START).with_rules(rules.clone());
        let mut scanner = Scanner::from(reader);
        scanner.feed(&log, START, &mut board);
        scanner.finish(Exit::Code(code), START, &mut board);
        let skipping = run(&command, &log, Exit::Code(code));
        let [all, skipping] = [board, skipping].map(|board| board.to_json());
        if let Some(difference) =
            all.lines().zip(skipping.lines()).find(|(one, other)| one != other)
        {
            wrong.push(format!("{command}: {difference:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn after_invalid_utf8() {
    check(|log| [b"caf\xe9 \xff\xc3\n", log.as_bytes()].concat());
}

#[test]
fn with_no_break_spaces() {
    check(|log| log.replace(' ', "\u{a0}").into());
}

#[test]
fn in_colour() {
    check_lines(|line| format!("\x1b[31m{}\x1b[0m", line.replacen(": ", ":\x1b[1m ", 1)));
}

#[test]
fn behind_ci_timestamps() {
    check_lines(|line| prefixed("2026-03-09T14:02:11.0133771Z ", line));
    check_lines(|line| prefixed("2026-03-09 14:02:11,013 ", line));
    check_lines(|line| prefixed("test\tRun tests\t2026-03-09T14:02:11.0133771Z ", line));
}

#[test]
fn behind_task_prefixes() {
    for prefix in ["@shop/web:build: ", "packages/web build: ", "#12 0.532 ", "[0] "] {
        check_lines(|line| prefixed(prefix, line));
    }
}

#[test]
fn interleaved_with_another_service() {
    check_lines(|line| format!("cache-1  | 42%\n{}", prefixed("main-1   | ", line)));
}

#[test]
fn inside_dockers_json_records() {
    check_lines(|line| {
        format!(r#"{{"log":{},"stream":"stderr"}}"#, serde_json::json!(format!("{line}\n")))
    });
}

fn in_chunks(case: &Case, mut log: &[u8], random: &mut fastrand::Rng) -> Board {
    let mut board = Board::default();
    let mut scanner = Scanner::new(&case.command, Capture::Stream, START);
    let longest = 1 << random.usize(..12);
    while !log.is_empty() {
        let (chunk, rest) = log.split_at(random.usize(1..=longest).min(log.len()));
        scanner.feed(chunk, START, &mut board);
        log = rest;
    }
    scanner.finish(Exit::Code(case.exit_code), START, &mut board);
    board
}

#[test]
fn any_split_into_chunks_gives_the_same_cards() {
    let random = &mut fastrand::Rng::with_seed(1);
    for case in cases() {
        let wide = utf16(&String::from_utf8_lossy(&case.log), u16::to_le_bytes);
        let whole = run(&case.command, &case.log, Exit::Code(case.exit_code)).to_json();
        for log in [&case.log, &case.log, &case.log, &wide] {
            assert_eq!(in_chunks(&case, log, random).to_json(), whole, "{}", case.name);
        }
    }
}

#[test]
fn spliced_and_damaged_logs_never_panic_and_split_alike() {
    let (cases, random) = (cases(), &mut fastrand::Rng::with_seed(2));
    let rounds =
        std::env::var("DSHLENS_FUZZ_ROUNDS").map_or(300, |it| it.parse().expect("a number"));
    for _ in 0..rounds {
        let mut log = Vec::new();
        for _ in 0..random.usize(1..8) {
            let source = &cases[random.usize(..cases.len())].log;
            let start = random.usize(..=source.len());
            log.extend(&source[start..random.usize(start..=source.len())]);
        }
        for _ in 0..random.usize(..30) {
            let noise =
                ["错", "\x1b", "\r", "\n", ":", " ", "(", "\t", "|", "[", "\n[... truncated]\n"];
            let at = random.usize(..=log.len());
            let replaced = at..(at + random.usize(..4)).min(log.len());
            log.splice(replaced, noise[random.usize(..noise.len())].bytes());
        }
        let case = &cases[0];
        let whole = run(&case.command, &log, Exit::Code(case.exit_code));
        assert_eq!(in_chunks(case, &log, random).to_json(), whole.to_json());
    }
}

#[test]
fn a_record_is_read_though_other_output_follows_on_its_line() {
    let cards = crate::cards(r#"{"level":"error","msg":"save","error":"disk full"}GET /cart 500"#);
    assert_eq!(cards.iter().map(Card::title).collect::<Vec<_>>(), ["save: disk full"]);
}

#[test]
fn no_report_hides_a_later_fault() {
    let faults = [
        &crate::traceback("later.py", 3, "KeyError: 'id'"),
        "java.lang.IllegalStateException: closed\n\tat com.shop.Cart.add(later.java:3)\n",
        "TypeError: no id\n    at add (/srv/later.js:3:9)\n",
    ];
    let is_later =
        |card: &Card| card.location.as_ref().is_some_and(|it| it.file.contains("later."));
    let mut hiding = Vec::new();
    for (case, fault) in cases().iter().flat_map(|case| faults.map(|fault| (case, fault))) {
        let log = String::from_utf8_lossy(&case.log);
        // Only two blank lines end a list of Turbopack's that was cut before its frames.
        let is_open_ended = log.contains("Turbopack build failed") && !log.contains("    at ");
        let gap = if is_open_ended { "\n\n\n" } else { "\n\n" };
        if !crate::cards(format!("{}{gap}GET /cart 500\n{fault}", log.trim_end()))
            .iter()
            .any(is_later)
        {
            hiding.push(format!("{} hides {fault:?}", case.name));
        }
    }
    assert!(hiding.is_empty(), "{}", hiding.join("\n"));
}
