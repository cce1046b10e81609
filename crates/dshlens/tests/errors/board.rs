//! The commands that read and change the project's board.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::{TYPE_ERROR, Watched, errors, text};

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(project.0.path().join("shop/.git")).unwrap();
        fs::create_dir_all(project.0.path().join("shop/web")).unwrap();
        project.write(".git/HEAD", "");
        project.write("check.sh", &format!("echo '{TYPE_ERROR}'; exit 2"));
        project
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.0.path().join("shop").join(path), text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = errors(&line.split(' ').collect::<Vec<_>>());
        command.env("HOME", self.0.path()).env("XDG_STATE_HOME", self.0.path().join("state"));
        command.current_dir(self.0.path().join("shop")).stdin(Stdio::null());
        command
    }

    /// The exit status, and stdout followed by stderr.
    fn run(&self, line: &str) -> (i32, String) {
        let output = self.command(line).output().unwrap();
        (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
    }

    fn cards(&self) -> Vec<Value> {
        let listed = self.command("list --all --json").output().unwrap();
        let board: Value = serde_json::from_slice(&listed.stdout).unwrap();
        board["cards"].as_array().unwrap().clone()
    }

    fn prefix(&self) -> String {
        self.cards()[0]["fingerprint"].as_str().unwrap()[..4].to_owned()
    }

    fn store(&self) -> PathBuf {
        let files = fs::read_dir(self.0.path().join("state/dshlens/boards")).unwrap();
        files
            .map(|it| it.unwrap().path())
            .find(|it| it.extension().is_some_and(|it| it == "sqlite"))
            .unwrap()
    }
}

#[test]
fn a_card_goes_through_every_list_by_its_prefix() {
    let project = Project::new();
    assert_eq!(project.run("list").0, 0);
    project.run("run --no-save -- sh check.sh");
    assert!(project.cards().is_empty());

    project.run("run -- sh check.sh");
    let from_below =
        project.command("list").current_dir(project.0.path().join("shop/web")).output();
    assert_eq!(from_below.unwrap().status.code(), Some(1));
    let card = project.prefix();
    assert!(project.run(&format!("show {card}")).1.contains("sh check.sh"));
    let actions = [
        ("resolve", "resolved", 0),
        ("reopen", "active", 1),
        ("ignore", "ignored", 0),
        ("unignore", "active", 1),
    ];
    for (action, status, code) in actions {
        assert_eq!(project.run(&format!("{action} {card}")).0, 0);
        assert_eq!(project.cards()[0]["status"], status);
        assert_eq!(project.run("list --markdown").0, code);
    }
    let (code, said) = project.run("resolve nothing");
    assert!(code == 2 && said.contains("no card's fingerprint starts with"), "{said}");
    assert_eq!(project.run("clear"), (0, "Removed 1 card.\n".to_owned()));
}

#[test]
fn unignoring_a_fault_that_was_fixed_meanwhile_breaks_nothing() {
    let project = Project::new();
    project.run("run -- sh check.sh");
    let card = project.prefix();
    project.run(&format!("ignore {card}"));
    project.write("check.sh", "true");
    project.run("run -- sh check.sh");
    project.run(&format!("unignore {card}"));
    let (code, said) = project.run("list");
    assert!(code == 0 && said.contains("check.sh"), "{said}");
}

#[test]
fn watch_shows_what_another_process_finds() {
    let project = Project::new();
    let mut watch = project.command("watch").spawn().unwrap();
    let mut shown = Watched::new(watch.stdout.take().unwrap());
    project.run("run -- sh check.sh");
    shown.until("TS2304");
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[test]
fn the_store_is_private_and_a_damaged_one_is_set_aside() {
    let project = Project::new();
    project.run("run -- sh check.sh");
    let store = project.store();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&store), mode(store.parent().unwrap())], [0o600, 0o700]);

    fs::write(&store, "no database ".repeat(500)).unwrap();
    let (code, said) = project.run("run -- sh check.sh");
    let aside = said.split("it is kept as ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!((code, fs::read(aside).unwrap().len()), (2, 6000));
    assert_eq!(project.cards().len(), 1);
}

#[test]
fn a_store_that_cannot_be_written_is_named_once_and_the_command_still_runs() {
    let project = Project::new();
    fs::write(project.0.path().join("state"), "no folder").unwrap();
    project
        .write("check.sh", &format!("echo '{TYPE_ERROR}'; sleep 0.6; echo '{TYPE_ERROR}'; exit 7"));
    let (code, said) = project.run("run -- sh check.sh");
    assert_eq!((code, said.matches("board cannot be saved").count()), (7, 1), "{said}");
    assert!(said.contains("✗ TS2304"), "{said}");
}

/// Each writer has a fault of its own, and they all share one more.
#[test]
fn eight_writers_that_are_killed_at_random_lose_no_count_and_no_ignore() {
    const WRITERS: usize = 8;
    let project = Project::new();
    project.write("check.sh", "echo \"$1.ts(1,1): error TS2304: No $1.\"; echo 'all.ts(1,1): error TS2304: No all.'; exit 2");
    let name = |writer: usize| ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"][writer];
    let card_of = |name: &str| {
        let is_it = |card: &Value| card["root_cause"]["message"] == format!("No {name}.");
        project.cards().into_iter().find(is_it).unwrap()
    };
    let write = |writer: usize| {
        let line = format!("run -- sh check.sh {}", name(writer));
        let mut random = fastrand::Rng::with_seed(writer as u64);
        let mut finished = 0;
        let mut killed = 0;
        for round in 0..12 {
            let mut child = project.command(&line).spawn().unwrap();
            if round > 0 && random.bool() {
                thread::sleep(Duration::from_micros(random.u64(..150_000)));
                child.kill().unwrap();
            }
            let output = child.wait_with_output().unwrap();
            let was_saved = output.status.code() == Some(2);
            assert!(!text(&output.stderr).contains("board"), "{output:?}");
            *(if was_saved { &mut finished } else { &mut killed }) += 1;
            if round == 0 {
                let card = card_of(name(writer));
                assert_eq!(
                    project.run(&format!("ignore {}", card["fingerprint"].as_str().unwrap())).0,
                    0
                );
            }
        }
        finished..=finished + killed
    };
    let counts: Vec<_> = thread::scope(|scope| {
        let writers: Vec<_> =
            (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });

    for (writer, possible) in counts.iter().enumerate() {
        let card = card_of(name(writer));
        assert_eq!(card["status"], "ignored");
        assert!(possible.contains(&card["count"].as_u64().unwrap()), "{possible:?} {card}");
    }
    let least: u64 = counts.iter().map(|possible| possible.start()).sum();
    assert!(least < 12 * WRITERS as u64, "no writer was killed");
    assert!(card_of("all")["count"].as_u64().unwrap() >= least);
}
