//! The badge, the panel and its cards.

use dshlens_scripted::{Reply, Script};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::browser::{BADGE, Browser, PANEL, Page};
use crate::support::{World, bash, eventually, say, until_exists};
use crate::ui::{Ui, key_error, world};

const SECRET: &str = "hunter2-planted-secret";
const MARKUP: &str = "<img src=x onerror=alert(1)>";
const DIAGNOSIS: &str = "Nothing listens on port 5432. Start the database, then run the app again.";

const APP: &str = "\
def connect(url):
    raise ConnectionRefusedError(f'cannot reach {url}')

try:
    connect('postgres://shop:hunter2-planted-secret@localhost:5432/shop')
except OSError as error:
    raise RuntimeError('the shop could not start') from error
";

fn shop() -> World {
    let in_terminal = json!({"command": format!("python3 '<b>bold.py'; {}", until_exists("end"))});
    let script = Script::new()
        .on("Start the shop", [bash("sh start.sh"), say("The shop cannot reach its database.")])
        .on("Check the types", [bash("sh tsc"), say("The cart has a type error.")])
        .on("markup", [Reply::new().call("errors_run", in_terminal), say("That failed too.")])
        .on("again", key_error("again"))
        .otherwise(say(DIAGNOSIS));
    let world = world(script);
    world.write("app.py", APP);
    world.write(
        "start.sh",
        &format!("python3 app.py 2>&1 | sed \"s|$PWD/||\"; {}; exit 1", until_exists("go")),
    );
    let tsc = "src/cart.ts(14,9): error TS2322: Type 'string' is not assignable to type 'number'.";
    world.write("tsc", &format!("echo \"{tsc}\"; exit 2"));
    world.write("<b>bold.py", &format!("raise ValueError('{MARKUP}')"));
    world
}

pub(crate) fn card(text: &str) -> String {
    format!(".dl-card:has-text({text:?})")
}

#[track_caller]
pub(crate) fn wait_lists(page: &Page, [active, resolved, ignored]: [u32; 3]) {
    page.wait_text(
        ".dl-segments",
        &format!("Active {active} Resolved {resolved} Ignored {ignored}"),
    );
}

#[test]
fn cards_appear_live_can_be_acted_on_and_survive_a_restart() {
    let world = shop();
    let (mut ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.wait_text(BADGE, "No result yet");
    assert_eq!(page.count(PANEL), 0);

    // The command goes on until the test lets it end.
    page.prompt("Start the shop.");
    page.wait_text(BADGE, "1 error");
    page.click(BADGE);
    page.click(&card("ConnectionRefusedError"));
    for part in [
        "app.py:2",
        "RuntimeError: the shop could not start",
        "Live, from the job's stream",
        "line 2, in connect",
    ] {
        page.wait_text(PANEL, part);
    }
    assert_eq!(world.endpoint.requests().len(), 1);
    world.write("go", "");
    page.wait("text=The shop cannot reach its database.");
    page.click_button("Close");
    page.turn("Check the types.", "The cart has a type error.");
    page.wait_text(BADGE, "2 errors");
    page.screenshot("badge");
    page.click(BADGE);
    page.click(&card("ConnectionRefusedError"));
    page.screenshot("errors");

    let side_requests = || {
        let requests = world.endpoint.requests().into_iter().filter(|it| !it.offers_tools());
        requests.map(|request| request.body.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(side_requests(), [""; 0]);
    page.click_button("Diagnose");
    page.wait_text(".dl-diagnosis", DIAGNOSIS);
    let [request] = &side_requests()[..] else { panic!("not one request") };
    assert!(request.contains("ConnectionRefusedError") && !request.contains(SECRET));
    assert!(!page.text(PANEL).contains(SECRET));

    page.click_button("Close");
    page.prompt("markup");
    page.click(BADGE);
    page.click(&card("ValueError"));
    for part in [MARKUP, "> <b>bold.py:1", "Live, from a terminal"] {
        page.wait_text(PANEL, part);
    }
    assert_eq!(page.count(".dl img, .dl b"), 0);
    world.write("end", "");
    page.wait("text=That failed too.");

    search_and_filter(&page);
    let session = page.session();
    let export = |name: &str| {
        let text = page.call("download", json!([format!("role=button[name='Export as {name}']")]));
        text.as_str().unwrap().to_owned()
    };
    let exported: Value = serde_json::from_str(&export("JSON")).unwrap();
    assert_eq!(exported, ui.get(&format!("{session}/snapshot")));
    let markdown = export("Markdown");
    assert!(markdown.starts_with("# Errors\n\n3 active") && !markdown.contains(SECRET));
    assert!(markdown.contains(&format!("## `ValueError: {MARKUP}`")), "{markdown}");

    page.click(&card("ValueError"));
    page.click_button("Resolve");
    wait_lists(&page, [2, 1, 0]);
    page.click(&card("TS2322"));
    page.click_button("Ignore");
    wait_lists(&page, [1, 1, 1]);

    // At once, while the last change may be unsaved.
    assert_eq!(ui.stop(Signal::INT), Some(130));
    page.wait_text(PANEL, "The connection to DSH is lost");
    let ui = Ui::on_port(&world, ui.host.rsplit_once(':').unwrap().1);
    page.call("goto", json!([ui.url]));
    page.wait_text(BADGE, "1 error");
    page.click(BADGE);
    wait_lists(&page, [1, 1, 1]);
    page.click(&card("ConnectionRefusedError"));
    page.wait_text(".dl-diagnosis", DIAGNOSIS);

    page.click_tab("Ignored");
    page.click(&card("TS2322"));
    page.click_button("Unignore");
    wait_lists(&page, [2, 1, 0]);
    page.click_tab("Resolved");
    page.click_button("Clear resolved");
    page.wait_text(".dl-bar", "Delete 1 resolved card?");
    page.click_button("Delete");
    wait_lists(&page, [2, 0, 0]);
    page.click_button("Clear all");
    page.click_button("Delete");
    wait_lists(&page, [0, 0, 0]);
}

fn search_and_filter(page: &Page) {
    let choose = |filter: &str, value: &str| {
        page.call("selectOption", json!([format!("role=combobox[name='{filter}']"), value]));
    };
    let search = "role=searchbox[name='Search']";
    choose("Language", "python");
    assert_eq!(page.count(".dl-card"), 2);
    page.fill(search, "SHOP start");
    assert_eq!((page.count(".dl-card"), page.count(&card("ConnectionRefusedError"))), (1, 1));
    choose("Category", "compile");
    page.wait_text(PANEL, "No card matches");
    page.fill(search, "");
    choose("Language", "");
    assert_eq!((page.count(".dl-card"), page.count(&card("TS2322"))), (1, 1));
    choose("Category", "");
}

#[test]
fn the_hud_moves_stays_in_the_window_and_needs_no_mouse() {
    let world = shop();
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.turn("Check the types.", "The cart has a type error.");
    page.turn("again", "Failed on again.");
    page.wait_text(BADGE, "2 errors");

    let [x, y, ..] = page.bounds(BADGE);
    page.drag([x + 10.0, y + 10.0], [x - 90.0, y - 40.0]);
    assert_eq!(page.bounds(BADGE)[..2], [x - 100.0, y - 50.0]);
    page.click(BADGE);
    let [x, y, width, height] = page.bounds(PANEL);
    page.drag([x + 16.0, y + 22.0], [x - 184.0, y + 2.0]);
    page.drag([x - 200.0, y + 100.0], [x - 260.0, y + 100.0]);
    let placed = [x - 260.0, y - 20.0, width + 60.0, height];
    assert_eq!(page.bounds(PANEL), placed);

    page.call("reload", json!([]));
    page.wait_text(BADGE, "2 errors");
    page.call("focus", json!([BADGE]));
    page.press("Enter");
    assert_eq!(page.bounds(PANEL), placed);
    page.call("setViewportSize", json!([{"width": 400, "height": 420}]));
    assert!(eventually(|| page.bounds(PANEL) == [8.0, 8.0, 384.0, 404.0]));
    page.screenshot("narrow");
    page.call("setViewportSize", json!([{"width": 1280, "height": 800}]));
    assert!(eventually(|| page.bounds(PANEL) == placed));

    let press = |keys: &str| keys.split(' ').for_each(|key| page.press(key));
    press("Shift+Tab ArrowLeft");
    assert_eq!(page.bounds(PANEL)[0], placed[0] - 16.0);
    press("Tab ArrowRight");
    page.wait(".dl-matrix");
    press("ArrowLeft Tab Tab Tab Tab Tab Tab Tab ArrowDown Enter Tab Enter");
    wait_lists(&page, [1, 1, 0]);
    page.wait(&format!("{} .dl-summary:focus", card("KeyError")));
    press("Tab Tab Tab Tab ArrowDown");
    assert_eq!(page.bounds(PANEL)[3], placed[3] + 16.0);
    press("Escape");
    page.wait(&format!("{BADGE}:focus"));
}

#[test]
fn a_preset_with_no_job_stream_gets_live_cards_from_errors_run() {
    let command = format!("python3 -c 'dict()[1]'; {}", until_exists("end"));
    let run = Reply::new().call("errors_run", json!({"command": command}));
    let mut world = world(Script::new().on("go", [run, say("It ended.")]));
    world.patch(&json!([{"id": "agent-preset-registry", "config": {"default": "minimal"}}]));
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.prompt("go");
    page.wait_text(BADGE, "1 error");
    assert!(!world.last_request().contains("job_output"));
    world.write("end", "");
    page.wait("text=It ended.");
}

#[test]
fn a_card_says_what_its_caps_dropped_in_either_language() {
    let world = world(Script::new().on("go", [bash("python3 app.py"), say("Ran it.")]));
    let app = "\
error = ValueError('root' + '\\n detail' * 9)
for _ in range(19):
    error, cause = RuntimeError('wrapped'), error
    try: raise cause
    except Exception: error.__cause__ = cause
raise error
";
    world.write("app.py", app);
    let ui = Ui::start(&world);
    for (locale, notes) in [
        ("en-US", ["Lines of the message left out: 2", "Wrappers left out: 3"]),
        ("zh-CN", ["消息中省略的行数：2", "省略的外层错误数：3"]),
    ] {
        let browser = Browser::with_locale(&world, locale);
        let page = browser.open(&ui);
        page.turn("go", "Ran it.");
        page.click(BADGE);
        page.click(&card("ValueError"));
        for note in notes {
            page.wait_text(PANEL, note);
        }
    }
}
