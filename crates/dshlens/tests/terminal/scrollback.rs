//! Finished output goes into the terminal's own scrollback, once.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use dshlens_scripted::{Gate, Script};

use crate::support::{BINARY, Terminal, World, eventually, say};

/// 87 cells each, so that they wrap at 40 and at 80 columns but not at 120.
fn numbered(numbers: RangeInclusive<u32>) -> String {
    numbers
        .map(|number| format!("row-{number:04} {}end-{number:04}\n", "filler ".repeat(10)))
        .collect()
}

#[track_caller]
fn assert_every_row_once(text: &str) {
    let marks: Vec<&str> = text
        .split_whitespace()
        .filter(|word| word.starts_with("row-") || word.starts_with("end-"))
        .collect();
    let expected: Vec<String> = (1..=2000)
        .flat_map(|number| ["row", "end"].map(|mark| format!("{mark}-{number:04}")))
        .collect();
    let first_fault = marks.iter().zip(&expected).position(|(seen, expected)| seen != expected);
    assert_eq!(first_fault.map(|at| &marks[at.saturating_sub(3)..marks.len().min(at + 3)]), None);
    assert_eq!(marks.len(), expected.len());
    assert_eq!(text.matches("filler").count(), 20_000);
    assert_eq!(text.matches("earlier shell output").count(), 1);
    assert_eq!(text.matches("Ask anything").count() + text.matches("Enter queues").count(), 1);
}

const SHELL_SCRIPT: &str = "echo earlier shell output; exec \"$0\" go";

fn after_shell_output(world: &World) -> Terminal {
    world.run("sh", ["-c", SHELL_SCRIPT, BINARY].map(Into::into).into())
}

#[test]
fn two_thousand_lines_stream_with_no_clearing_and_idle_writes_nothing() {
    let world = World::new(Script::new().on("go", [say(numbered(1..=2000))]));
    let terminal = after_shell_output(&world);
    terminal.wait_for("end-2000");
    terminal.wait_until("the last repaint", |terminal| {
        terminal.status().starts_with("idle") && terminal.status().contains("tokens")
    });
    assert_every_row_once(&terminal.text());
    let written = terminal.raw();
    for sequence in ["\x1b[2J", "\x1b[3J", "\x1b[?1049h", "\x1b[6n"] {
        assert!(!written.contains(sequence), "{sequence:?} was written");
    }
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!(terminal.raw().len(), written.len());
}

/// A reply that is still streaming when each of its two resizes comes, whatever the machine's speed.
fn resized_reply() -> (World, [Gate; 2]) {
    let gates = [Gate::default(), Gate::default()];
    let reply = say(numbered(1..=700))
        .wait(&gates[0])
        .text(numbered(701..=1400))
        .wait(&gates[1])
        .text(numbered(1401..=2000));
    (World::new(Script::new().on("go", [reply.paced(61, Duration::from_millis(1))])), gates)
}

fn resize_mid_stream(gates: &[Gate; 2], text: impl Fn() -> String, resize: impl Fn(u16)) {
    for (gate, mark, columns) in [(&gates[0], "row-0300", 40), (&gates[1], "row-1000", 120)] {
        assert!(eventually(|| text().contains(mark)), "{}", text());
        resize(columns);
        gate.open();
    }
    assert!(eventually(|| text().contains("end-2000") && text().contains("idle ·")));
    let text = text();
    assert_every_row_once(&text);
    let row = |mark| text.lines().find(|row| row.starts_with(mark)).unwrap().trim_end().len();
    assert_eq!([row("row-0100"), row("row-0990"), row("row-1990")], [87, 36, 87]);
}

#[test]
fn a_resize_mid_stream_loses_and_repeats_no_line() {
    let (world, gates) = resized_reply();
    let terminal = after_shell_output(&world);
    terminal.resize(120, 24);
    resize_mid_stream(&gates, || terminal.text(), |columns| terminal.resize(columns, 24));
}

/// A tmux server of the test's own.
struct Tmux<'a>(&'a World, PathBuf);

impl Tmux<'_> {
    fn run(&self, args: &[&str]) -> String {
        let output = self.0.command("tmux").arg("-uS").arg(&self.1).args(args).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
fn in_tmux_too_a_resize_mid_stream_leaves_every_line_once() {
    let (world, gates) = resized_reply();
    std::fs::write(world.home.join(".tmux.conf"), "set -g history-limit 20000\n").unwrap();
    let tmux = Tmux(&world, world.home.join("tmux.socket"));
    tmux.run(&["new-session", "-d", "-x", "120", "-y", "24", "sh", "-c", SHELL_SCRIPT, BINARY]);
    let resize = |columns: u16| drop(tmux.run(&["resize-window", "-x", &columns.to_string()]));
    resize_mid_stream(&gates, || tmux.run(&["capture-pane", "-pJ", "-S", "-"]), resize);
}

/// tmux tells a program of a resize up to 250 ms late, so these frames are drawn for the wrong size.
#[test]
fn in_tmux_a_storm_of_resizes_leaves_every_line_once_even_while_typing() {
    let gate = Gate::default();
    let reply = say(numbered(1..=2000)).wait(&gate).paced(47, Duration::from_millis(1));
    let world = World::new(Script::new().on("go", [reply]));
    std::fs::write(world.home.join(".tmux.conf"), "set -g history-limit 20000\n").unwrap();
    let tmux = Tmux(&world, world.home.join("tmux.socket"));
    tmux.run(&["new-session", "-d", "-x", "80", "-y", "30", "sh", "-c", SHELL_SCRIPT, BINARY]);
    let text = || tmux.run(&["capture-pane", "-pJ", "-S", "-"]);
    assert!(eventually(|| text().contains("row-0010")), "{}", text());

    let mut sizes = [("80", "15"), ("80", "30"), ("40", "30"), ("120", "16")].into_iter().cycle();
    assert!(eventually(|| {
        let (columns, rows) = sizes.next().unwrap();
        tmux.run(&["resize-window", "-x", columns, "-y", rows]);
        let text = text();
        if text.contains("row-1000") {
            tmux.run(&["send-keys", "k"]);
        }
        text.contains("row-2000")
    }));
    gate.open();
    tmux.run(&["send-keys", "C-u"]);
    assert!(eventually(|| text().contains("Ask anything") && text().contains("idle ·")));
    assert_every_row_once(&text());
}

#[test]
fn a_long_command_or_url_copies_as_one_unindented_line() {
    let command = format!("cargo run{}", " --flag value".repeat(23));
    let url = format!("https://example.com/{}", "segment/".repeat(35));
    let reply = format!(
        "1. Run it:\n   ```sh\n   {command}\n   ```\n2. Open {url} and run `{command} again` there."
    );
    let world = World::new(Script::new().on("go", [say(reply)]));
    let terminal = world.ready();
    terminal.turn("go", "there.");
    for whole in [command.clone(), url, format!("{command} again")] {
        assert!(
            whole.len() >= 300 && terminal.text().lines().any(|line| line == whole),
            "{}",
            terminal.text()
        );
    }
}
