use std::time::Duration;

use dshlens_harness::protocol::ChildLog;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;

fn decoded<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}

fn event(kind: &str, time: u64, data: Value) -> Value {
    json!({"type": kind, "seq": 0, "time": time, "data": data})
}

fn restored(log: &[Value]) -> Work {
    Work::restore(SessionId("root".into()), &decoded::<Vec<Event>>(&json!(log)))
}

fn hear(work: &mut Work, session: &str, event: Value) {
    let news = json!({"session": session, "presented": {"event": event}});
    work.apply(&Notification::Event(decoded(&news)));
}

fn start(work: &mut Work, parent: &str, child: &str, time: u64, log: Value) {
    let started =
        json!({"parent": parent, "child": child, "backend": "any", "time": time, "log": log});
    work.apply(&Notification::ChildStarted(decoded(&started)));
}

fn end(work: &mut Work, child: &str, time: u64) {
    let ended = json!({"child": child, "stopReason": "completed", "time": time});
    work.apply(&Notification::ChildEnded(decoded(&ended)));
}

fn log(boundary_known: bool, earlier: &[Value]) -> Value {
    json!({"cwd": "/p", "boundaryKnown": boundary_known, "earlier": earlier, "latest": [], "work": []})
}

fn child<'a>(work: &'a Work, id: &str) -> &'a Item {
    work.get(&Id::Child(SessionId(id.into()))).unwrap()
}

fn reply(tokens: u64) -> Value {
    event(
        "assistant/message",
        0,
        json!({"message": {"content": []}, "usage": {"outputTokens": tokens}}),
    )
}

fn job(kind: &str, status: Option<&str>) -> Value {
    let call = json!({"callId": "inner", "rootCallId": "call"});
    event(kind, 0, json!({"jobId": "job-1", "label": "make", "toolCall": call, "status": status}))
}

fn result(text: &str, is_error: bool) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    event(
        "tool/result",
        0,
        json!({"message": {"toolCallId": "call", "content": content, "isError": is_error}}),
    )
}

fn catalogued(id: &str, time: u64) -> Value {
    let entry =
        json!({"childId": id, "childCreatedAt": time, "mode": "continuable", "label": "Look"});
    event("subagent/catalog", time, entry)
}

fn settled(id: &str, time: u64, words: &str) -> Value {
    let summary = format!("Background subagent {id} {words}");
    let source = json!({"kind": "subagent-settled", "summary": summary, "senderSessionId": id});
    event(
        "agent/inbox/spliced",
        time,
        json!({"inserted": [{"id": "m", "content": [], "source": source}]}),
    )
}

fn states(rows: &[Row]) -> Vec<State> {
    rows.iter().map(|row| row.item.state.clone()).collect()
}

#[test]
fn tokens_are_left_out_where_the_inherited_ones_cannot_be_told_apart() {
    let mut work = restored(&[]);
    for (id, boundary_known) in [("known", true), ("unknown", false)] {
        start(&mut work, "root", id, 0, log(boundary_known, &[reply(5)]));
        hear(&mut work, id, reply(7));
    }
    hear(&mut work, "root", reply(1000));
    assert_eq!(
        ["known", "unknown"].map(|id| child(&work, id).agent().unwrap().tokens),
        [Some(12), None]
    );
}

#[test]
fn a_child_has_no_model_before_its_own_first_request() {
    let mut work = restored(&[]);
    start(&mut work, "root", "a", 0, log(true, &[]));
    let header = |model| {
        event("request/header", 0, json!({"header": {"config": {"provider": "p", "model": model}}}))
    };
    hear(&mut work, "root", header("parents"));
    assert!(child(&work, "a").agent().unwrap().route.is_none());
    hear(&mut work, "a", header("own"));
    assert_eq!(child(&work, "a").agent().unwrap().route.as_ref().unwrap().model, "own");
}

#[test]
fn the_activity_comes_from_the_tools_presentation() {
    let doing = |card: Value| {
        let mut work = restored(&[]);
        start(&mut work, "root", "a", 0, log(true, &[]));
        let call = event("tool/call", 0, json!({"callId": "c", "name": "tool", "arguments": "{}"}));
        let news = json!({"session": "a", "presented": {"event": call, "card": card}});
        work.apply(&Notification::Event(decoded(&news)));
        let Doing { word, target } = child(&work, "a").agent().unwrap().doing();
        format!("{word} {}", target.unwrap())
    };
    let cards = [
        json!({"card": "generic", "kind": "read", "title": "Read a.py", "locations": [{"path": "a.py"}]}),
        json!({"card": "generic", "kind": "search", "title": "Grep x", "rawInput": "x"}),
        json!({"card": "diff", "title": "Edit b", "diffs": [{"path": "b", "newText": ""}]}),
        json!({"card": "future", "title": "Ponder", "rawInput": "a long script"}),
        Value::Null,
    ];
    assert_eq!(
        cards.map(doing),
        ["reading a.py", "searching x", "editing b", "calling Ponder", "calling tool"]
    );
}

#[test]
fn a_job_is_listed_only_if_its_call_leaves_it_behind() {
    let registered = job("job/registered", None);
    let over = job("job/settled", Some("completed"));
    let listed = |events: &[&Value]| {
        let mut work = restored(&[]);
        events.iter().for_each(|event| hear(&mut work, "root", (*event).clone()));
        states(&[work.active(), work.finished()].concat())
    };
    assert_eq!(listed(&[&registered]), []);
    assert_eq!(listed(&[&registered, &over, &result("output", false)]), []);
    assert_eq!(listed(&[&registered, &result("aborted", true), &over]), []);
    assert_eq!(listed(&[&registered, &result("it goes on", false)]), [State::Running]);
    assert_eq!(
        listed(&[&registered, &over, &result("started job-1", false)]),
        [State::Ended(Outcome::Completed)]
    );
}

#[test]
fn a_crash_is_no_stop_and_a_stop_is_no_failure() {
    let outcome = |status: &str, detail: &str, cause: &str| {
        let job = json!({"jobId": "j", "status": status, "detail": detail, "cause": cause});
        let log = ["job/registered", "job/settled"].map(|kind| event(kind, 0, job.clone()));
        states(&restored(&log).finished()).remove(0)
    };
    let failed = |cause: &str| State::Ended(Outcome::Failed(cause.to_owned()));
    assert_eq!(outcome("completed", "exit code: 3; a note", "producer"), failed("exit 3"));
    assert_eq!(outcome("killed", "signal: SIGSEGV", "producer"), failed("signal 11"));
    assert_eq!(outcome("completed", "exit code: 143", "kill"), State::Ended(Outcome::Stopped));
}

#[test]
fn another_sessions_work_is_not_listed() {
    let mut work = restored(&[]);
    start(&mut work, "other", "a", 0, Value::Null);
    hear(&mut work, "other", catalogued("a", 0));
    assert_eq!(work.counts().total(), 0);
}

#[test]
fn a_log_gives_each_outcome_and_nothing_that_runs() {
    let endings = [
        "finished.",
        "was stopped before it finished.",
        "failed before it finished.",
        "levitated.",
    ];
    let mut log = vec![catalogued("lost", 0)];
    for (time, words) in (1..).zip(endings) {
        log.extend([catalogued(&format!("c{time}"), 0), settled(&format!("c{time}"), time, words)]);
    }
    let work = restored(&log);
    let outcomes = [
        Outcome::Unknown,
        Outcome::Failed("failed".into()),
        Outcome::Stopped,
        Outcome::Completed,
        Outcome::Lost,
    ];
    assert_eq!(states(&work.finished()), outcomes.map(State::Ended));
    assert_eq!(child(&work, "c3").elapsed(99), Some(Duration::from_millis(3)));
    assert_eq!(child(&work, "lost").elapsed(99), None);
}

#[test]
fn a_second_run_has_no_duration_until_the_childs_own_log_is_read() {
    let mut work = restored(&[
        catalogued("a", 0),
        settled("a", 10, "finished."),
        settled("a", 500, "finished."),
    ]);
    assert_eq!(child(&work, "a").elapsed(999), None);
    let turn = |start, end| {
        let reason = json!({"reason": {"kind": "completed"}});
        [event("turn/start", start, json!({"turn": 1})), event("turn/end", end, reason)]
    };
    let mut own = log(true, &[turn(0, 10), turn(480, 500)].concat());
    own["work"] = json!([catalogued("below", 5)]);
    work.child_read(&SessionId("a".into()), &decoded::<ChildLog>(&own));
    assert_eq!(child(&work, "a").elapsed(999), Some(Duration::from_millis(30)));
    assert_eq!(work.finished().iter().map(|row| row.depth).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(work.counts().total(), 0);
}

#[test]
fn finished_work_and_a_childs_runs_are_bounded_and_active_work_is_never_dropped() {
    let mut work = restored(&[]);
    start(&mut work, "root", "old", 0, Value::Null);
    for time in 0..300 {
        for id in [&format!("c{time}"), "again"] {
            start(&mut work, "root", id, time * 10, Value::Null);
            end(&mut work, id, time * 10 + 1);
        }
    }
    assert_eq!((work.active().len(), work.finished().len()), (1, MAX_FINISHED));
    assert!(work.has_dropped() && work.get(&Id::Child(SessionId("c0".into()))).is_none());
    let again = child(&work, "again");
    assert_eq!((again.runs.len(), again.elapsed(0)), (32, Some(Duration::from_millis(300))));
}
