//! Stories of everyday work, played with real tools. The README here gives their format.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod story;

use std::process::Stdio;

use dshlens_scripted::Script;
use story::Story;
use support::{BINARY, World, bash, eventually, say};

fn play_all(file: &str) {
    let play = |story: &Story| {
        let mut world = World::new(Script::new());
        story.prepare(&mut world);
        story.play(&world, |command| {
            let mut run = world.command(BINARY);
            run.args(["errors", "run", "--", "bash", "-c", command]).stdin(Stdio::null());
            let output = run.output().unwrap();
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
        })
    };
    let faults: Vec<String> = Story::all_in(file).iter().filter_map(|it| play(it).err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn basics() {
    play_all("basics.toml");
}

#[test]
fn detours() {
    play_all("detours.toml");
}

#[test]
fn habits() {
    play_all("habits.toml");
}

#[test]
fn routines() {
    play_all("routines.toml");
}

#[test]
fn fixing() {
    play_all("fixing.toml");
}

#[test]
fn a_few_through_dsh() {
    let names = ["wrong-fix-behind-a-pipe", "one-error-from-two-folders", "a-probe-expires"];
    let mut stories = Story::all_in("basics.toml");
    stories.retain(|story| names.contains(&story.name.as_str()));
    assert_eq!(stories.len(), names.len());
    for story in stories {
        // The tool answers once the command's output has been read.
        let look = || dshlens_scripted::Reply::new().call("errors", serde_json::json!({}));
        let script =
            (story.commands().enumerate()).fold(Script::new(), |script, (index, command)| {
                script.on(
                    &format!("#{index}."),
                    [bash(command), look(), say(format!("Ran {index}."))],
                )
            });
        let mut world = World::new(script);
        story.prepare(&mut world);
        let terminal = world.ready();
        let mut turns = 0..;
        let played = story.play(&world, |_| {
            let index = turns.next().unwrap();
            terminal.turn(&format!("#{index}."), &format!("Ran {index}."));
            terminal.text()
        });
        assert_eq!(played, Ok(()));
        if story.name == names[0] {
            assert!(eventually(|| terminal.text().contains("· failed, though it exited 0")));
        }
    }
}
