//! What must outlast a kill, a fork or a failure, and what must not be left behind.

use std::fs;

use dshlens_harness::log::Store;
use dshlens_scripted::Script;
use rustix::process::Signal;

use crate::support::{PIXEL, World, eventually, keys, processes};

fn world_with_image() -> World {
    let world = World::new(Script::new());
    fs::write(world.project.join("shot.gif"), PIXEL).unwrap();
    world
}

#[test]
fn a_draft_and_its_image_outlast_sigkill() {
    let world = world_with_image();
    let terminal = world.ready();
    terminal.turn("/image shot.gif", "with shot.gif");
    terminal.paste("half a thought");
    let is_saved = |file: fs::DirEntry| {
        file.path().extension().is_some()
            && fs::read_to_string(file.path()).is_ok_and(|text| text.contains("half a thought"))
    };
    let drafts = world.state_folder().join("drafts");
    assert!(eventually(|| fs::read_dir(&drafts).into_iter().flatten().flatten().any(is_saved)));
    processes::signal(terminal.pid(), Signal::KILL);
    drop(terminal);

    let terminal = world.ready();
    terminal.wait_draft("half a thought");
    terminal.turn("", "Done.");
    assert!(world.last_request().contains(r#""type":"image""#));
    assert!(eventually(|| fs::read_dir(&drafts).unwrap().count() == 0));
}

#[test]
fn a_prompt_that_a_fork_returns_keeps_its_image() {
    let world = world_with_image();
    let terminal = world.ready();
    terminal.turn("/image shot.gif", "with shot.gif");
    terminal.turn("what is it?", "Done.");
    terminal.submit("/fork");
    terminal.wait_selected("1. what is it?");
    terminal.send(keys::ENTER);
    terminal.wait_for("── new session ──");
    terminal.wait_draft("what is it?");
    terminal.send(keys::ENTER);
    assert!(eventually(|| world.last_request().matches(r#""type":"image""#).count() == 1
        && terminal.text().matches("Done.").count() == 2));
}

#[test]
fn a_prompt_whose_send_fails_comes_back_with_its_image() {
    let mut world = world_with_image();
    world.add_plugin(
        "full-inbox",
        "export const apply = (ctx) => { ctx.on('agent/created', ({ agent }) => { \
         agent.followup = () => { throw new Error('the inbox is full'); }; }); };",
    );
    // Typed ahead, so that the image joins the prompt only as it is sent.
    let terminal = world.start(&["/image shot.gif"]);
    terminal.wait_for("waiting › /image shot.gif");
    terminal.submit("what is it?");
    terminal.wait_for("The prompt was not sent: the inbox is full");
    terminal.wait_for("› what is it?\n  with shot.gif");
}

#[test]
fn sessions_that_got_no_prompt_are_not_left_behind() {
    let world = World::new(Script::new());
    let mut terminal = world.ready();
    terminal.turn("/new", "── new session ──");
    terminal.turn("hello", "Done.");
    terminal.turn("/new", "To return: dshlens --resume");
    terminal.submit("/exit");
    assert_eq!(terminal.exit_code(), Some(0));
    let left = Store::in_home(&world.dsh_home()).sessions_in(&world.project);
    assert_eq!(left.iter().map(|entry| entry.has_turns().unwrap()).collect::<Vec<_>>(), [true]);
}

#[test]
fn an_error_before_a_megabyte_of_a_commands_output_reaches_the_board_and_the_agent() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    let command = "!python3 -c '{}[\"cou\" + \"pon\"]' 2>&1; yes padding | head -c 1000000; exit 1";
    terminal.turn(command, "exit 1");
    terminal.wait_for("KeyError: 'coupon'");
    terminal.turn("why?", "Done.");
    assert!(world.last_request().contains("KeyError: 'coupon'"));
}

#[test]
fn a_search_finds_more_sessions_than_one_page_holds() {
    let world = World::new(Script::new());
    let terminal = world.ready();
    for number in 1..=22 {
        terminal.submit(&format!("number {number}"));
        terminal.wait_until("the reply", |it| it.text().matches("Done.").count() == number);
        terminal.wait_idle();
        terminal.submit("/new");
    }
    terminal.submit("/sessions Done");
    terminal.wait_for("1 of 22");
}
