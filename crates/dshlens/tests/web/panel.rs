//! The panel under a real hand: double clicks, selections, the focus and the search.

use dshlens_scripted::Script;
use serde_json::json;

use crate::browser::{BADGE, Browser, PANEL, Page};
use crate::hud::{card, wait_lists};
use crate::support::{bash, say};
use crate::ui::{Ui, world};

const SEARCH: &str = "role=searchbox[name='Search']";
const DIAGNOSIS: &str = "## Cause\n\nThe **import** is `missing`.\n\n1. Add it\n2. Rebuild\n\n\
    <img src=x onerror=alert(1)> [docs](javascript:alert(1)) ![pixel](/pixel.png)\n\nThen check th";

#[test]
fn the_panel_does_what_the_hand_meant() {
    let names = ["apple", "banana", "cherry"];
    let script = names.iter().fold(Script::new(), |script, name| {
        script
            .on(&format!("#{name}"), [bash(&format!("sh {name}.sh")), say(format!("Ran {name}."))])
    });
    let world = world(script.otherwise(say(DIAGNOSIS).out_of_tokens()));
    for name in names {
        let error = format!("{name}.ts(3,7): error TS2304: Cannot find name '{name}'.");
        world.write(&format!("{name}.sh"), &format!("echo \"{error}\"; exit 2"));
    }
    let (ui, browser) = (Ui::start(&world), Browser::new(&world));
    let page = browser.open(&ui);
    page.wait_text(BADGE, "No result yet");
    for name in names {
        page.turn(&format!("#{name}"), &format!("Ran {name}."));
    }

    new_cards_come_first_and_are_marked(&page);
    selecting_text_does_not_toggle_a_card(&page);
    a_diagnosis_is_safe_markdown(&page);
    the_search_covers_all_text_and_stays(&page);
    a_double_click_acts_once(&page);
    clearing_asks_and_can_be_undone(&page);
}

fn new_cards_come_first_and_are_marked(page: &Page) {
    page.wait_text(BADGE, "3 errors 3 new");
    page.assert_readable();
    page.click(BADGE);
    for (place, name) in ["cherry", "banana", "apple"].into_iter().enumerate() {
        page.wait_text(&format!(".dl-card >> nth={place}"), name);
    }
    page.click(&card("apple"));
    page.wait(&format!("{}[data-new=false]", card("apple")));
    assert_eq!(page.count(".dl-card[data-new=true]"), 2);
    page.assert_readable();
    page.click_button("Close");
    assert_eq!(page.text(BADGE), "3 errors");
    page.click(BADGE);
}

fn selecting_text_does_not_toggle_a_card(page: &Page) {
    let selection = || page.call("evaluate", json!(["String(getSelection())"]));
    let [x, y, ..] = page.bounds(&format!("{} .dl-message", card("banana")));
    page.drag([x + 1.0, y + 10.0], [x + 250.0, y + 10.0]);
    assert_eq!(selection(), "Cannot find name 'banana'.");
    assert_eq!(page.count(".dl-detail"), 0);

    let [x, y, ..] = page.bounds(&format!("{} .dl-message", card("cherry")));
    page.call("mouse.dblclick", json!([x + 10.0, y + 10.0]));
    assert_eq!(selection(), "Cannot");
    assert_eq!(page.count(".dl-detail"), 0);
}

fn a_diagnosis_is_safe_markdown(page: &Page) {
    page.click(&format!("{} .dl-type", card("apple")));
    page.click_button("Diagnose");
    page.wait_text(".dl-diagnosis", "Then check th The answer was cut off here.");
    for (tag, text) in [("h5", "Cause"), ("strong", "import"), ("code", "missing")] {
        assert_eq!(page.text(&format!(".dl-diagnosis {tag}")), text);
    }
    assert_eq!(page.count(".dl-diagnosis ol > li"), 2);
    page.wait_text(".dl-diagnosis", "<img src=x onerror=alert(1)> docs (javascript:alert(1))");
    assert_eq!(page.count(".dl-diagnosis :is(a, img)"), 0);
    page.assert_readable();
    page.screenshot("diagnosis");
}

fn the_search_covers_all_text_and_stays(page: &Page) {
    // A word of the diagnosis, and one of the command.
    page.fill(SEARCH, "REBUILD apple.sh");
    wait_lists(page, [1, 0, 0]);
    page.click_tab("Instructions");
    page.click_tab("Errors");
    assert_eq!(page.call("inputValue", json!([SEARCH])), "REBUILD apple.sh");
    page.press("Escape");
    wait_lists(page, [3, 0, 0]);
    page.press("Escape");
    page.wait(BADGE);
    page.click(BADGE);
}

/// The second click comes after the first has had its effect, as a person's does.
fn double_click(page: &Page, selector: &str, between: impl FnOnce()) {
    page.call("hover", json!([selector]));
    let click = |count: u32| {
        page.call("mouse.down", json!([{"clickCount": count}]));
        page.call("mouse.up", json!([{"clickCount": count}]));
    };
    click(1);
    between();
    click(2);
}

fn a_double_click_acts_once(page: &Page) {
    for name in ["banana", "cherry"] {
        page.click(&format!("{} .dl-type", card(name)));
    }
    let resolve = |name: &str| format!("{} >> role=button[name='Resolve']", card(name));
    let first_place = page.bounds(&resolve("cherry"));
    double_click(page, &resolve("cherry"), || {
        wait_lists(page, [2, 1, 0]);
        page.wait(&format!("{} .dl-summary:focus", card("banana")));
        assert_eq!(page.bounds(&resolve("banana")), first_place);
    });
}

fn clearing_asks_and_can_be_undone(page: &Page) {
    double_click(page, "role=button[name='Clear all']", || {
        page.wait_text("role=alertdialog", "Delete all 3 cards?");
    });
    page.assert_readable();
    page.screenshot("question");
    page.press("Escape");
    page.wait("button:focus:text('Clear all')");
    // The focus is on "Cancel", so a key that repeats deletes nothing.
    page.press("Enter");
    page.press("Enter");
    assert_eq!(page.count("role=alertdialog"), 0);

    page.click_button("Clear all");
    double_click(page, "role=button[name='Delete']", || {
        page.wait_text(PANEL, "Cleared 3 cards.");
    });
    wait_lists(page, [0, 0, 0]);
    page.click_button("Undo");
    // Neither double click has done anything more.
    wait_lists(page, [2, 1, 0]);
    assert_eq!(page.count(".dl-card[data-new=true]"), 0);
    page.click(&card("apple"));
    page.wait_text(".dl-diagnosis", "Rebuild");
}
