//! JSON and Markdown, and that foreign text stays text.

use dshlens_errors::Exit;
use serde_json::{Value, json};

use crate::{cards, run, traceback, type_error};

#[test]
fn the_json_document_keeps_its_shape() {
    let board = run("npx tsc", type_error(3), Exit::Code(2));
    let document: Value = serde_json::from_str(&board.to_json()).unwrap();
    let card = json!({
        "fingerprint": board.cards()[0].fingerprint.to_string(),
        "status": "active", "language": "typescript", "tool": "tsc", "category": "compile",
        "root_cause": {"type": "TS2304", "message": "Cannot find name 'x'."},
        "chain": [], "location": {"file": "src/a.ts", "line": 3, "column": 1},
        "test": null, "service": null, "explanation": null, "count": 1,
        "first_seen": 1_000_000, "last_seen": 1_000_000, "updated": 1_000_000,
        "command": "npx tsc", "capture": "stream", "output_lost": false,
        "context": [type_error(3).trim()], "context_omitted": 0,
        "resolution": null, "diagnosis": null,
    });
    let expected = json!({
        "schema": 1, "health": "broken", "counts": {"active": 1, "stale": 0, "resolved": 0, "ignored": 0},
        "dropped": {"cards": 0, "group_members": 0, "steps": 0, "line_bytes": 0, "gaps": 0, "gap_bytes": 0}, "cards": [card],
    });
    assert_eq!(document, expected);
}

#[test]
fn a_chain_is_listed_and_explained() {
    let card = &cards(include_bytes!("../cases/java-prefix-boot-redis.log"))[0];
    assert_eq!((card.tool.as_str(), card.service.as_deref()), ("redis", Some("shop-1")));
    assert_eq!(card.category.to_string(), "network");
    assert!(card.explanation.as_ref().unwrap().starts_with("Nothing listens"));
    let wrappers: Vec<_> =
        card.chain.iter().filter_map(|it| it.kind.as_ref()?.rsplit('.').next()).collect();
    assert_eq!(wrappers[..2], ["RedisConnectionFailureException", "RedisConnectionException"]);
}

#[test]
fn markup_in_a_log_stays_inside_code() {
    let markdown =
        cards(traceback("a.py", 1, "ValueError: ``` <img src=x> [a](b)"))[0].to_markdown();
    assert!(markdown.starts_with("## ```` ValueError: ``` <img src=x> [a](b) ````\n"));
    assert!(markdown.contains("\n````text\nTraceback") && markdown.ends_with("\n````\n"));
}

#[test]
fn no_control_character_reaches_a_card() {
    let hostile = "a\x1b]0;title\x07b\u{9b}c\u{202e}d\0e";
    let record = json!({"level": "error", "err": hostile}).to_string();
    let board =
        run(hostile, traceback(hostile, 1, &format!("E: {hostile}")) + &record, Exit::Code(1));
    assert_eq!(board.cards().len(), 2);
    assert!(
        !board.to_markdown().contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}')
    );
}
