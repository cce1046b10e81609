//! The finished list, rebuilt from the log.

use dshlens_scripted::{Gate, Reply, Script};
use rustix::process::Signal;

use crate::support::{World, bash, eventually, keys, processes, say};
use crate::view::Starts;
use crate::workflows::workflow;

#[test]
fn finished_work_comes_back_and_what_died_with_dsh_does_not_run() {
    let never = Gate::default();
    let quick = Reply::new().delegate("subagent_fork", "Quick look", "@quick").background("exit 4");
    let slow = Reply::new().delegate("subagent", "Slow look", "@slow").background("sleep 600");
    let survey =
        workflow("survey", "phase('Read'); return agent('@part', {label: 'reader'})", false);
    let script = Script::new()
        .on("@warm", [survey, bash("echo in front"), say("Warm.")])
        .on("@first", [quick])
        .on("@second", [slow, bash("echo cut short; sleep 601")])
        .on("@quick", [say("Nothing amiss.")])
        .on("@slow", [say("s").wait(&never)])
        .on("@wake", [say("Awake again.")]);
    let world = World::new(script);
    let terminal = world.ready();
    terminal.turn("@warm", "Warm.");
    terminal.submit("@first");
    terminal.wait_for_words("“Quick look” finished");
    terminal.wait_idle();
    terminal.submit("@second");
    terminal.wait_for("│ cut short");
    terminal.open_work();
    terminal.wait_active("Slow look", &["writing"]);
    // DSH writes its log a moment after the events.
    let is_job = |row: &str, command| row.contains("job/registered") && row.contains(command);
    assert!(eventually(|| {
        let log = world.logged();
        let has_jobs =
            ["sleep 600", "sleep 601"].iter().all(|it| log.lines().any(|row| is_job(row, it)));
        has_jobs && log.lines().any(|row| row.contains("user/message") && row.contains("@slow"))
    }));

    processes::signal(terminal.dsh_pid(), Signal::KILL);
    terminal.wait_status("DSH stopped");
    terminal.wait_for("nothing is running");
    terminal.wait_for("Press shift-tab to answer this.");
    terminal.send(keys::SHIFT_TAB);
    terminal.wait_selected("Restart and resume");
    terminal.send("r");
    terminal.wait_idle();

    for lost in ["Slow look", "sleep 600"] {
        let row = terminal.wait_finished(lost, &["?", "died with DSH"]);
        assert!(!row.split("DSH").nth(1).unwrap().contains('s'), "a duration is made up: {row}");
    }
    terminal.wait_finished("exit 4", &["✗", "bash", "s "]);
    terminal.wait_finished("survey", &["✓", "done", "s "]);
    terminal.wait_finished("Read › reader", &["✓", "done", "s "]);
    terminal.wait_finished("Quick look", &["✓", "done", "s "]);
    assert!(!terminal.lists().concat().contains("echo"), "{}", terminal.screen());

    terminal.open_row("sleep 600");
    terminal.wait_for_words("Harness keeps no job's output across a resume.");
    terminal.back_to_list();
    terminal.open_row("Quick look");
    terminal.wait_for("Nothing amiss.");
    terminal.wait_for("fork · ");
    terminal.wait_for("done · deepseek-flash · 130 tokens");
    terminal.submit("@wake");
    terminal.wait_for("Awake again.");
    terminal.wait_for("done · deepseek-flash · 260 tokens");
}
