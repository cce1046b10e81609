//! Writing a prompt.

use std::thread::sleep;
use std::time::Duration;

use dshlens_scripted::Script;

use crate::support::{PIXEL, World, keys, say};

#[test]
fn the_real_cursor_rests_on_the_caret() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    terminal.send("你好");
    terminal.wait_draft("你好");
    assert_eq!(terminal.cursor().unwrap().1, "› ".chars().count() + 4);
    terminal.send(&["e\u{301}👨‍👩‍👧", keys::BACKSPACE, keys::BACKSPACE, "!"].concat());
    terminal.wait_draft("你好!");
}

#[test]
fn every_newline_key_inserts_one() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    for (word, newline) in
        [("aa", "\x1b[13;2u"), ("bb", "\x1b[27;2;13~"), ("cc", "\x1b\r"), ("dd", "\n")]
    {
        terminal.send(&format!("{word}{newline}"));
        terminal.wait_for(&format!(" {word}\n"));
    }
    terminal.turn("ee", "Done.");
    assert!(world.model_got("aa\nbb\ncc\ndd\nee"));
}

fn thousand_lines() -> String {
    (1..=1000).map(|number| format!("\tline {number}\n")).collect()
}

#[test]
fn a_chunked_paste_stays_one_unsent_viewable_draft() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    let pasted = format!("\x1b[200~{}\x1b[201~", thousand_lines().replace('\n', "\r"));
    for chunk in pasted.as_bytes().chunks(1021) {
        terminal.send(std::str::from_utf8(chunk).unwrap());
        sleep(Duration::from_millis(10));
    }
    terminal.wait_draft("[pasted 1000 lines]");
    terminal.send(keys::CTRL_O);
    terminal.wait_for("line 1000");
    terminal.send(&keys::UP.repeat(1000));
    terminal.wait_for("line 1\n");
    assert!(world.endpoint.requests().is_empty());
    terminal.turn("", "Done.");
    assert!(world.model_got(&thousand_lines()));
}

#[test]
fn an_unbracketed_paste_stays_one_unsent_draft() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    terminal.send(&thousand_lines().replace('\n', "\r"));
    terminal.wait_draft("[pasted 1000 lines]");
    assert!(world.endpoint.requests().is_empty());
    terminal.turn("", "Done.");
    assert!(world.model_got(&thousand_lines()));
}

#[test]
fn history_lasts_across_runs_and_keeps_the_draft() {
    let world = World::new(Script::new().on("older", [say("One.")]).on("newer", [say("Two.")]));
    let mut first = world.ready();
    first.turn("older", "One.");
    first.turn("newer", "Two.");
    first.send(keys::CTRL_D);
    assert_eq!(first.exit_code(), Some(0));

    let terminal = world.ready();
    terminal.send("half");
    for (key, draft) in
        [(keys::UP, "newer"), (keys::UP, "older"), (keys::DOWN, "newer"), (keys::DOWN, "half")]
    {
        terminal.send(key);
        terminal.wait_draft(draft);
    }
    terminal.send(keys::UP);
    terminal.turn("", "Two.");
    terminal.wait_draft("half");
}

#[test]
fn ctrl_r_searches_earlier_prompts_and_undo_brings_back_a_cleared_draft() {
    let world = World::new(Script::new());
    let records = ["deploy to staging", "run the tests"]
        .map(|text| format!("{{\"version\":1,\"cwd\":\"/\",\"text\":\"{text}\"}}\n"));
    world.write("../.local/state/dshlens/history.jsonl", &records.concat());
    let terminal = world.ready();
    terminal.send("\x12");
    terminal.wait_selected("run the tests");
    terminal.submit("stag");
    terminal.wait_draft("deploy to staging");
    terminal.send(&[keys::CTRL_C, "\x1f", "\x17", "prod"].concat());
    terminal.wait_draft("deploy to prod");
}

#[test]
fn at_completes_paths_fuzzily_and_respects_gitignore() {
    let world = World::new(Script::new());
    world.write(".gitignore", "\u{feff}target/\r\n");
    for path in ["src/cart/totals.rs", "target/cart/totals.rs", "docs/read me.md"] {
        world.write(path, "");
    }
    let terminal = world.ready();
    terminal.send("see @crttot");
    terminal.wait_selected("@src/cart/totals.rs");
    assert!(!terminal.text().contains("target"));
    terminal.send(keys::TAB);
    terminal.send("@");
    terminal.paste("readme");
    terminal.wait_selected("@\"docs/read me.md\"");
    terminal.send(keys::ENTER);
    terminal.wait_draft("see @src/cart/totals.rs @\"docs/read me.md\"");
}

#[test]
fn the_draft_can_be_edited_in_the_users_editor() {
    let mut world = World::new(Script::new());
    world.write("edit.sh", "read -r word && printf '\\357\\273\\277%s %s\\r\\n' \"$(cat \"$1\")\" $word > \"$1\"; [ $word != fail ]");
    world.environment.insert("EDITOR", "echo editing; sh edit.sh".into());
    let terminal = world.ready();
    terminal.send("one\x07");
    terminal.wait_for("editing");
    terminal.send("two\r");
    terminal.wait_draft("one two");
    terminal.send("\x07");
    terminal.wait_for("two\nediting");
    terminal.send("fail\r");
    terminal.wait_for("The draft is unchanged");
    terminal.wait_draft("one two");
}

#[test]
fn an_image_goes_with_the_next_prompt() {
    let world = World::new(Script::new());
    std::fs::write(world.project.join("my shot.png"), PIXEL).unwrap();
    world.write("notes.png", "text");
    let terminal = world.ready();
    terminal.submit("/image notes.png");
    terminal.wait_for_words("it is not a PNG, JPEG, GIF or WebP image");
    terminal.turn("/image my\\ shot.png", "with my shot.png");
    terminal.turn("what is it?", "› what is it?\n  [image]\n\nDone.");
    assert!(world.last_request().contains(r#""type":"image""#));
}

#[test]
fn pasted_prose_that_starts_with_a_bang_is_not_run() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    terminal.send("!");
    terminal.wait_for("runs in the shell");
    terminal.send(keys::BACKSPACE);
    terminal.turn("!!! note\ntouch ran", "Done.");
    assert!(world.model_got(" !!! note\ntouch ran") && !world.project.join("ran").exists());
}

#[test]
fn a_shell_command_runs_where_the_agent_has_moved() {
    let moves =
        dshlens_scripted::Reply::new().call("working_directory", serde_json::json!({"cd": "pkg"}));
    let world = World::new(Script::new().on("go", [moves]));
    world.write("pkg/marker", "");
    let terminal = world.ready();
    terminal.turn("go", "Done.");
    terminal.turn("!ls", "✓ $ ls\n  │ marker");
}
