use dshlens_harness::SessionId;
use serde_json::{Value, json};

use super::*;

fn event(transcript: &mut Transcript, event: Value) -> Vec<String> {
    let mut event = event;
    event["seq"] = 0.into();
    let presented = serde_json::from_str(&json!({"event": event}).to_string()).unwrap();
    names(transcript.event(&presented))
}

fn delta(transcript: &mut Transcript, block: usize, kind: DeltaKind, text: &str) -> Vec<String> {
    names(transcript.delta(&Delta {
        session: SessionId("s".into()),
        block,
        kind,
        text: text.into(),
        tool: None,
    }))
}

fn names(entries: Vec<Entry>) -> Vec<String> {
    entries.iter().map(|entry| format!("{entry:?}")).collect()
}

fn message() -> Value {
    json!({"type": "assistant/message", "data": {"message": {"content": [
        {"type": "reasoning", "text": "why"}, {"type": "text", "text": "你好!"},
    ]}}})
}

#[test]
fn a_message_adds_only_what_was_not_streamed() {
    let mut transcript = Transcript::default();
    delta(&mut transcript, 0, DeltaKind::Reasoning, "why");
    assert_eq!(
        delta(&mut transcript, 1, DeltaKind::Text, "你"),
        ["TextEnd", "Text(Reply, \"你\")"]
    );
    assert_eq!(
        event(&mut transcript, message()),
        ["Text(Reply, \"好!\")", "TextEnd", "TextCommitted"]
    );
    assert!(delta(&mut transcript, 0, DeltaKind::End, "").is_empty());
}

#[test]
fn a_retry_shows_its_reply_from_the_start() {
    let mut transcript = Transcript::default();
    delta(&mut transcript, 0, DeltaKind::Text, "half a rep");
    assert_eq!(event(&mut transcript, json!({"type": "assistant/attempt"})), ["TextDiscarded"]);
    assert_eq!(event(&mut transcript, message())[2], "Text(Reply, \"你好!\")");
}

#[test]
fn an_unknown_event_is_named_only_if_the_model_saw_it() {
    let mut transcript = Transcript::default();
    assert!(event(&mut transcript, json!({"type": "future/bookkeeping", "data": {}})).is_empty());
    let seen = json!({"type": "future/message", "surfaceOp": "append"});
    assert_eq!(event(&mut transcript, seen), ["Unknown(\"future/message\")"]);
    let reshaped = json!({"type": "user/message", "data": 7, "surfaceOp": "append"});
    assert_eq!(event(&mut transcript, reshaped), ["Unknown(\"user/message\")"]);
}

#[test]
fn compaction_repeats_nothing() {
    let mut rewrite = message();
    rewrite["surfaceOp"] = json!({"op": "replace", "startSeq": 1, "endSeq": 2});
    assert!(event(&mut Transcript::default(), rewrite).is_empty());
}

#[test]
fn a_turns_time_is_split_by_what_was_going_on() {
    let mut transcript = Transcript::default();
    for (time, kind, data) in [
        (1000, "turn/start", json!({"turn": 1})),
        (1100, "llm/retry", json!({"retry": 1, "delayMs": 500})),
        (1600, "llm/retry-started", json!({})),
        (1800, "tool/call", json!({"callId": "c", "name": "t", "arguments": "{}"})),
        (1810, "approval/asked", json!({"id": "a", "callId": "c"})),
        (5810, "approval/decided", json!({"id": "a", "outcome": "allowed-once"})),
        (5900, "tool/result", json!({"message": {"toolCallId": "c", "content": []}})),
        (6000, "turn/end", json!({"reason": {"kind": "completed"}})),
        (9000, "session/title", json!({})),
    ] {
        event(&mut transcript, json!({"type": kind, "time": time, "data": data}));
    }
    let Timing { model, tools, approvals, retries, .. } = transcript.timing();
    assert_eq!([model, tools, approvals, retries].map(Duration::as_millis), [400, 100, 4000, 500]);
}
