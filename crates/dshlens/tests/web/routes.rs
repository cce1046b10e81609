//! The routes, as scripts and several tabs use them.

use dshlens_scripted::Script;
use serde_json::{Value, json};

use crate::browser::{BADGE, Browser, PANEL};
use crate::ui::{Ui, key_error, world};

const GETS: [&str; 3] = ["snapshot", "instructions", "events"];
const POSTS: [&str; 7] =
    ["resolve", "ignore", "unignore", "clear-resolved", "clear", "undo-clear", "diagnose"];
const UPGRADE: [(&str, &str); 4] = [
    ("Connection", "Upgrade"),
    ("Upgrade", "websocket"),
    ("Sec-WebSocket-Version", "13"),
    ("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="),
];

#[test]
fn four_tabs_follow_four_sessions_and_scripts_are_served_only_when_logged_in() {
    let keys = ["apple", "banana", "cherry", "damson"];
    let world =
        world(keys.iter().fold(Script::new(), |script, key| script.on(key, key_error(key))));
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let mut errors = ["No result yet", "1 error", "2 errors", "3 errors"].into_iter();
    let pages = keys.map(|key| {
        let earlier = errors.next().unwrap();
        let page = browser.open(&ui);
        if key != keys[0] {
            // A new tab opens on the latest session.
            page.wait_text(BADGE, earlier);
            page.click("role=button[name='New session'] >> nth=-1");
        }
        page.wait("role=button[name='Choose workspace']");
        page.wait_text(BADGE, earlier);
        page.turn(key, &format!("Failed on {key}."));
        page.click(BADGE);
        page
    });
    for (page, key) in pages.iter().zip(keys) {
        page.wait_text(PANEL, "Active 4");
        page.call("selectOption", json!(["role=combobox[name='Whose cards']", "session"]));
        page.wait_text(PANEL, &format!("'{key}'"));
        assert_eq!(page.count(".dl-card"), 1);
    }
    let session = pages[0].session();
    assert_eq!(ui.get(&format!("{session}/snapshot?scope=project"))["counts"]["active"], 4);
    every_route_is_guarded(&ui, &session);
    bad_requests_are_refused(&ui, &session);
    the_documents_are_as_released(&ui, &session);

    let mut events = ui.request("GET", &format!("{session}/events"), "");
    assert!(events.head.contains("text/event-stream"));
    let (first, snapshot) = events.event();
    assert_eq!((&snapshot["revision"], &snapshot["counts"]["active"]), (&json!(first), &json!(1)));
    let card = json!({"fingerprint": snapshot["cards"][0]["fingerprint"]}).to_string();
    let post = |route: &str| ui.request("POST", &format!("{session}/{route}"), &card).json();
    for route in ["ignore", "unignore"].repeat(10) {
        assert_eq!(post(route)["counts"]["ignored"], u8::from(route == "ignore"));
    }
    let last = post("resolve")["revision"].as_u64().unwrap();
    let mut ids = vec![first];
    while ids[ids.len() - 1] < last {
        ids.push(events.event().0);
    }
    assert!(ids.is_sorted_by(|earlier, later| earlier < later));
    let (_, again) = ui.request("GET", &format!("{session}/events"), "").event();
    assert_eq!(again["cards"][0]["status"], "resolved");

    pages[0].wait_text(PANEL, "Active 0 Resolved 1");
    pages[3].wait_text(PANEL, "Active 1 Resolved 0");
    pages[3].click("role=treeitem[name=/apple/]");
    pages[3].wait_text(PANEL, "Active 0 Resolved 1");
    pages[3].click_tab("Resolved");
    pages[3].click(".dl-card");
    pages[3].click_button("Reopen");
    pages[0].wait_text(PANEL, "Active 1 Resolved 0");

    assert_eq!(post("clear")["cards"], json!([]));
    assert_eq!(post("undo-clear?scope=project")["counts"]["active"], 4);
    assert_eq!(post("clear?scope=project")["cards"], json!([]));
    assert_eq!(world.board()["cards"], json!([]));
}

/// A later release may add to these documents, and change no field of them.
fn the_documents_are_as_released(ui: &Ui, session: &str) {
    let routes = ["status", "ID/snapshot", "ID/instructions", "ID/nothing"].map(|route| {
        let document = ui.request("GET", &route.replace("ID", session), "").json();
        format!("GET {route}\n{:#}\n", shape(&document))
    });
    insta::assert_snapshot!("routes", routes.join("\n"));
}

/// Each value's type in its place, and the first item for a list.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name, shape(value))).collect(),
        Value::Array(items) => items.iter().take(1).map(shape).collect(),
        Value::String(_) => "string".into(),
        Value::Number(_) => "number".into(),
        Value::Bool(_) => "boolean".into(),
        Value::Null => Value::Null,
    }
}

fn every_route_is_guarded(ui: &Ui, session: &str) {
    let (host, cookie) = (("Host", ui.host.as_str()), ("Cookie", ui.cookie.as_str()));
    let of_session = |method, name| (method, format!("{session}/{name}"), &[][..]);
    let routes = (GETS.map(|name| of_session("GET", name)).into_iter())
        .chain(POSTS.map(|name| of_session("POST", name)))
        .chain(["status", "no/such/route"].map(|route| ("GET", route.to_owned(), &[][..])))
        .chain([("GET", format!("socket?session={session}"), &UPGRADE[..])]);
    for (method, route, more) in routes {
        let status = |headers: &[(&str, &str)]| {
            ui.send(method, &format!("/api/dshlens/{route}"), &[headers, more].concat(), "").status
        };
        assert_eq!(status(&[host]), 401, "{route}");
        assert_eq!(status(&[host, cookie, ("Origin", "http://other.example")]), 403, "{route}");
        assert_eq!(status(&[("Host", "other.example"), cookie]), 403, "{route}");
    }
    let allowed =
        ui.send("GET", "/api/dshlens/socket", &[&[host, cookie][..], &UPGRADE].concat(), "");
    assert!(allowed.status == 101 && allowed.head.contains("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="));
}

fn bad_requests_are_refused(ui: &Ui, session: &str) {
    let no_card = r#"{"fingerprint": "0000000000000000"}"#;
    for (method, route, body, status, code) in [
        ("GET", "no-such-session/snapshot", "", 404, "unknown-session"),
        ("GET", "no-such-session/events", "", 404, "unknown-session"),
        ("GET", "a%20b/snapshot", "", 400, "bad-request"),
        ("GET", "ID/nothing", "", 404, "unknown-route"),
        ("GET", "ID/clear", "", 405, "wrong-method"),
        ("POST", "status", "", 405, "wrong-method"),
        ("POST", "ID/resolve", "{", 400, "bad-request"),
        ("POST", "ID/diagnose", no_card, 404, "unknown-card"),
        ("POST", "ID/clear", &" ".repeat(4097), 413, "too-large"),
    ] {
        let response = ui.request(method, &route.replace("ID", session), body);
        assert_eq!(response.status, status, "{route}");
        assert_eq!(response.json()["error"]["code"], code, "{route}");
    }
}
