//! `errors scan`.

use serde_json::{Value, json};

use crate::{TITLE, TYPE_ERROR, errors, output, text};

const CHAIN: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../errors/tests/cases/java-chain-three.log");

fn document(args: &[&str], input: &str) -> Value {
    let printed = output(&[&["scan", "--json"], args].concat(), input);
    serde_json::from_slice(&printed.stdout).expect("JSON")
}

#[test]
fn cards_are_printed_and_exit_1() {
    let printed = output(&["scan", CHAIN], "");
    let expected = "\
✗ java.lang.NumberFormatException: For input string: \"30s\"
  com/acme/shop/Settings.java:6  java
  wrapped in java.lang.RuntimeException: bad timeout
  wrapped in java.lang.IllegalStateException: startup failed
  line 1 of the log

1 root cause: 1 active.
";
    assert_eq!((printed.status.code(), text(&printed.stdout)), (Some(1), expected.into()));
}

#[test]
fn clean_output_exits_0() {
    let printed = output(&["scan"], "==== 3 passed in 0.02s ====\n");
    assert_eq!(
        (printed.status.code(), text(&printed.stdout)),
        (Some(0), "No errors found.\n".into())
    );
}

#[test]
fn files_and_standard_input_share_one_board() {
    let document = document(&[CHAIN, "-", CHAIN], TYPE_ERROR);
    let cards = document["cards"].as_array().unwrap().iter();
    let seen: Vec<_> = cards.map(|card| json!([card["count"], card["capture"]])).collect();
    assert_eq!(
        (&document["schema"], seen),
        (&json!(1), vec![json!([2, "file"]), json!([1, "stream"])])
    );
}

#[test]
fn a_clean_file_resolves_nothing_in_another() {
    let document = document(&["--command=make", "--exit-code=0", CHAIN, "-"], "");
    assert_eq!(document["cards"][0]["status"], "active");
}

#[test]
fn a_failure_that_one_file_explains_gives_no_plain_card_from_another() {
    for files in [[CHAIN, "-"], ["-", CHAIN]] {
        let document = document(&[&["--exit-code=1"], &files[..]].concat(), "fine\n");
        assert_eq!(document["counts"]["active"], 1);
    }
}

#[test]
fn a_compressed_log_is_not_taken_for_a_clean_one() {
    let printed = output(&["scan"], zstd::encode_all(TYPE_ERROR.as_bytes(), 0).unwrap());
    assert_eq!(printed.status.code(), Some(2));
    assert!(text(&printed.stderr).contains("it is compressed; try `zstd -dc"));
}

#[test]
fn an_exit_status_is_taken_in_every_spelling() {
    let message = |code| {
        document(&["--command", "./job", "--exit-code", code], "")["cards"][0]["root_cause"]["message"].clone()
    };
    assert_eq!(message("139"), "Segmentation fault: ./job");
    assert_eq!(message("-11"), "Segmentation fault: ./job");
    assert_eq!(message("-1"), "./job exited with status -1");
    assert_eq!(message("3221225786"), Value::Null);
}

#[test]
fn markdown_has_a_section_per_card() {
    let printed = text(&output(&["scan", "--markdown"], TYPE_ERROR).stdout);
    assert!(
        printed.contains("\n## `TS2304: Cannot find name x.`\n\n- Location: `a.ts:3:7`\n"),
        "{printed}"
    );
}

#[test]
fn what_a_cap_drops_is_said() {
    let log = format!("{TYPE_ERROR}\nb{TYPE_ERROR}\n");
    let printed = text(&output(&["scan", "--max-cards=1"], log).stdout);
    assert!(printed.starts_with(TITLE) && printed.ends_with("a list was full: 1.\n"), "{printed}");
}

#[test]
fn an_unreadable_file_is_named_and_exits_2() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("missing.log"), folder.path().to_owned()] {
        let printed = output(&["scan", path.to_str().unwrap()], "");
        assert_eq!((printed.status.code(), printed.stdout.len()), (Some(2), 0));
        assert!(text(&printed.stderr).contains(&format!("cannot read {path:?}")));
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_keeps_the_verdict() {
    let mut child = errors(&["scan", CHAIN, "-"]).spawn().unwrap();
    drop(child.stdout.take());
    let printed = child.wait_with_output().unwrap();
    assert_eq!((printed.status.code(), text(&printed.stderr)), (Some(1), String::new()));
}
