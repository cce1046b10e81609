//! The end of a run: how each program ended, and a card for a failure that nothing has explained.

use super::held::HOLD_MILLIS;
use super::run::RunState;
use super::sightings::{Shown, Sighting};
use super::tally::Tally;
use super::{proof, stage};
use crate::card::Category;
use crate::check::Purpose;
use crate::command::{Clue, Exit, Outcome, Role, Status, Step, View, fill, tool_named};
use crate::context::Transcript;
use crate::finding::Finding;
use crate::plain;
use crate::report::Event;
use crate::text::Lookbehind;
use crate::tracking::{Detail, Stage};

/// What is known of a run that has ended.
pub(super) struct Ending {
    pub(super) outcome: Outcome,
    /// By step.
    pub(super) statuses: Vec<Status>,
    /// By step: the summaries that it printed.
    pub(super) tallies: Vec<Vec<Tally>>,
    /// The end of the output, without what the command itself echoed.
    pub(super) last_lines: Vec<String>,
    /// Of each of those in the output.
    line_numbers: Vec<u64>,
}

impl Ending {
    /// The same, with only the output that follows this line.
    fn after(&self, line: Option<u64>) -> Self {
        let start = self.line_numbers.partition_point(|&number| Some(number) <= line);
        Self {
            last_lines: self.last_lines[start..].to_vec(),
            line_numbers: self.line_numbers[start..].to_vec(),
            outcome: self.outcome,
            statuses: self.statuses.clone(),
            tallies: self.tallies.clone(),
        }
    }
}

pub(super) fn finish(run: &mut RunState, exit: Exit, end: &Lookbehind) {
    let plan = run.origin.plan().clone();
    let mut outcome = plan.outcome(exit);
    if run.origin.skips_output() {
        return;
    }
    let mut numbered: Vec<_> =
        end.numbered_lines().filter(|(_, line)| !run.origin.rules.ignores(line)).collect();
    numbered.reverse();
    let lines: Vec<String> = numbered.iter().map(|(_, line)| line.to_string()).collect();
    // pytest exits 5 when a filter leaves no test.
    if exit == Exit::Code(5)
        && lines.iter().rfind(|it| !it.is_empty()).is_some_and(|it| it.contains(" deselected in "))
    {
        outcome = Outcome::Answered;
    }
    if outcome == Outcome::Failed && !run.explained {
        take_back_success(run);
    }
    let tallies = proof::tallies_by_step(run, &lines);
    let accused = accused_step(&plan.steps, &lines).filter(|&step| tallies[step].is_empty());
    let clue = |step: usize| {
        let is_its = |it: &Sighting| it.suspects.first() == Some(&step);
        let has_passed = !tallies[step].is_empty() && tallies[step].iter().all(|it| !it.has_failed);
        let failed = run.sightings.iter().any(is_its) && !has_passed
            || tallies[step].iter().any(|tally| tally.has_failed)
            || accused == Some(step);
        Clue { ran: failed || !tallies[step].is_empty(), failed }
    };
    let clues: Vec<Clue> = (0..plan.steps.len()).map(clue).collect();
    let is_whole = !run.is_cut && run.progress.line_count <= lines.len() as u64;
    let statuses = plan.statuses(outcome, &clues, &lines, is_whole);
    let is_echoed = |line: &str| {
        plan.steps
            .iter()
            .any(|step| matches!(&step.role, Role::Echoes(text) if fill(text, line).is_some()))
    };
    numbered.retain(|(_, line)| line.is_empty() || !is_echoed(line));
    let number = |distance| (run.lines_before + 1).saturating_sub(distance);
    let (line_numbers, last_lines) =
        numbered.into_iter().map(|(distance, line)| (number(distance), line.into_owned())).unzip();
    let ending = Ending { outcome, statuses, tallies, last_lines, line_numbers };

    withdraw_provoked(run, &ending);
    if !(ending.outcome == Outcome::Answered && exit == Exit::Code(5)) {
        explain_failures(run, &ending, exit, accused);
    }
    if plan.steps.iter().any(Step::swaps_files) {
        run.sightings.push(Event::FilesSwapped);
    }
    let trials = proof::of_ending(run, &ending);
    run.sightings.prove(trials, run.origin.started);
}

/// A success line just before a failing exit was about another part of the build.
fn take_back_success(run: &mut RunState) {
    let Some(answered) = run.answered.take().filter(|it| run.now <= it.at.plus(HOLD_MILLIS)) else {
        return;
    };
    run.sightings.push(Event::TakenBack { keys: answered.sightings.keys().copied().collect() });
    run.sightings.put_back(answered.sightings);
    run.explained = true;
}

/// The step that a line near the end names as the one that failed: `bash: pytest: not found`.
fn accused_step(steps: &[Step], lines: &[String]) -> Option<usize> {
    let accuses = |line: &str, step: &Step| {
        let name = &step.program;
        let after_name = |(at, _): (usize, &str)| {
            let is_whole_word = at == 0 || line[..at].ends_with([' ', '/', '\'', '‘', '`', '"']);
            is_whole_word.then(|| &line[at + name.len()..])
        };
        let mut rests = line.match_indices(name.as_str()).filter_map(after_name);
        if stage::is_failure_to_start(line) {
            return rests
                .any(|rest| rest.is_empty() || rest.starts_with([':', '\'', '’', '`', '"']));
        }
        line.starts_with(&format!("{name}: ")) && name != "make" && plain::is_reason(line)
    };
    let can_fail =
        |step: &Step| !step.program.is_empty() && (step.does_work() || step.program == "cd");
    let lines = lines.iter().rev().take(plain::LINES_READ).filter(|line| line.len() < 400);
    // The cheap test comes first, as the other has patterns to compile.
    let names_a_step = |line: &&String| steps.iter().any(|step| line.contains(&step.program));
    let lines = lines.filter(names_a_step);
    let mut reasons = lines.filter(|line| plain::is_reason(line) || line.contains("No module"));
    reasons.find_map(|line| steps.iter().position(|step| can_fail(step) && accuses(line, step)))
}

/// Passing tests print the errors that they provoke on purpose.
fn withdraw_provoked(run: &mut RunState, ending: &Ending) {
    let has_passed = |&step: &usize| {
        let tallies = &ending.tallies[step];
        let has_failed = tallies.iter().any(|tally| tally.has_failed);
        let ran_tests = tallies.iter().any(|it| it.totals.is_some_and(|totals| totals.ran() > 0));
        match ending.statuses[step] {
            Status::Passed => (ran_tests || run.tests_passed) && !has_failed,
            Status::Hidden => {
                ran_tests && proof::verdict_of_tallies(run, ending, step) == Some(true)
            }
            Status::Failed | Status::Skipped => false,
        }
    };
    let passed: Vec<usize> = (0..ending.statuses.len()).filter(has_passed).collect();
    let has_no_steps = ending.statuses.is_empty() && ending.outcome == Outcome::Succeeded;
    let all_passed = has_no_steps && run.tests_passed;
    let withdrawn = run.sightings.remove_where(|it| match it.suspects.first() {
        Some(step) => passed.contains(step),
        None => all_passed && it.tool.category != Category::Test,
    });
    if let Some(sighting) = withdrawn.values().next() {
        let command = sighting.suspects.first().map(|&step| run.origin.step(step).text.clone());
        let keys = withdrawn.keys().copied().collect();
        run.sightings.push(Event::Withdrawn { keys, command: command.unwrap_or_default() });
        run.explained = run.sightings.shows_fault();
    }
}

fn explain_failures(run: &mut RunState, ending: &Ending, exit: Exit, accused: Option<usize>) {
    let plan = run.origin.plan().clone();
    let has_fault =
        |run: &RunState, step: usize| run.sightings.iter().any(|it| it.suspects.contains(&step));
    for (index, step) in plan.working_steps() {
        let failed = ending.tallies[index].iter().find(|tally| tally.has_failed);
        let is_filtered = step.view != View::Whole || run.is_cut;
        let may_have_failed = matches!(ending.statuses[index], Status::Hidden | Status::Failed);
        if let Some(tally) = failed.filter(|_| may_have_failed && !has_fault(run, index))
            && (is_filtered || ending.outcome != Outcome::Failed)
            && ending.outcome != Outcome::Interrupted
        {
            add_placeholder(run, index, &tally.line);
        }
    }
    let is_unexplained =
        |run: &RunState, step: usize| !has_fault(run, step) && ending.tallies[step].is_empty();
    let with_status = |status| {
        let steps = plan.working_steps().filter(move |it| ending.statuses[it.0] == status);
        steps.filter(|it| it.1.role == Role::Works).map(|it| it.0)
    };
    let is_chore = |step: &usize| plan.steps[*step].check.purpose == Purpose::Chore;
    let hidden = with_status(Status::Hidden).rfind(|step| !is_chore(step));
    // As in `./jest || npx jest`.
    let was_retried = |&step: &usize| {
        let is_retry = |later: usize| {
            later > step && plan.steps[later].check.tool == plan.steps[step].check.tool
        };
        with_status(Status::Passed).any(is_retry)
    };
    let failed = with_status(Status::Failed).rfind(|step| !was_retried(step));
    let accused = accused.filter(|&step| {
        !has_fault(run, step) && ending.statuses[step] != Status::Passed && !was_retried(&step)
    });
    match ending.outcome {
        Outcome::Failed if !run.sightings.shows_fault() || !run.explained => {
            let last = plan.working_steps().next_back().map(|it| it.0);
            // A compiler or `make` rarely dies of a signal, and the program that it built does.
            let is_program = |step: &usize| plan.steps[*step].check.purpose == Purpose::Program;
            let crashed = last.filter(|step| exit.signal().is_some() && is_program(step));
            fail_plainly(run, ending, exit, accused.or(crashed).or(failed).or(hidden).or(last));
        }
        Outcome::Failed => explain_after_a_handled_error(run, ending),
        Outcome::Interrupted => run.release_logged(),
        _ => {
            let sounds_failed = |step: &usize| {
                !run.explained
                    && is_unexplained(run, *step)
                    && says_that_it_failed(&ending.last_lines)
            };
            let accused =
                accused.filter(|step| !is_chore(step) || plan.steps[*step].program == "cd");
            let failed = failed
                .filter(|&step| is_unexplained(run, step) && !is_chore(&step) && !run.explained);
            match accused.or(failed).or(hidden.filter(sounds_failed)) {
                Some(step) => fail_plainly(run, ending, Exit::Unknown, Some(step)),
                None if ending.outcome == Outcome::Unknown => {
                    run.release_logged();
                    if run.origin.is_apart && !run.sightings.shows_fault() {
                        explain_without_a_status(run, ending);
                    }
                }
                None => {}
            }
        }
    }
}

/// A trace that the program went on after does not say why it failed.
fn explain_after_a_handled_error(run: &mut RunState, ending: &Ending) {
    let Some(trace_end) = run.last_runtime_error else { return };
    if let Some(held) = run.held.take_logged().pop() {
        run.release(held);
    } else if trace_end + 2 * plain::LINES_READ as u64 <= run.lines_before {
        raise_if_certain(run, ending);
    }
}

fn explain_without_a_status(run: &mut RunState, ending: &Ending) {
    // What came before the last line of success is no reason.
    let ending = &ending.after(run.success_line);
    if run.success_line.is_some() && !fails_after_success(run, &ending.last_lines) {
        return;
    }
    let reading = read_plainly(run, ending, Exit::Unknown, "");
    if reading.is_certain || says_that_it_failed(&ending.last_lines) {
        let near_the_end = run.lines_before.saturating_sub(plain::LINES_READ as u64);
        let first_line = near_the_end.max(run.success_line.unwrap_or(0));
        run.held.take_best(&reading, first_line).into_iter().for_each(|held| run.release(held));
    }
    if !run.sightings.shows_fault() {
        raise_if_certain(run, ending);
    }
}

/// A program that goes on after an error has handled it, and a server that is up always goes on.
fn fails_after_success(run: &RunState, lines: &[String]) -> bool {
    let last = lines.iter().rfind(|line| !line.is_empty());
    let ends_in_error = last.is_some_and(|line| {
        plain::is_reason(line) || says_that_it_failed(std::slice::from_ref(line))
    });
    plain::ends_in_crash(lines) || ends_in_error && !run.sightings.has_come_up
}

fn raise_if_certain(run: &mut RunState, ending: &Ending) {
    let reading = read_plainly(run, ending, Exit::Unknown, "");
    let is_known = |(finding, _): &(Finding, Transcript)| {
        run.sightings
            .iter()
            .any(|it| finding.root.headline().contains(it.fault.root_cause.headline()))
    };
    let is_certain = reading.is_certain || plain::ends_in_crash(&ending.last_lines);
    if is_certain && !reading.findings.iter().any(is_known) {
        reading
            .findings
            .into_iter()
            .for_each(|(finding, text)| run.raise(finding, Shown::once(&text, "")));
    }
}

/// Reads what follows the last trace.
fn read_plainly(run: &RunState, ending: &Ending, exit: Exit, command: &str) -> plain::Reading {
    let after = run.last_runtime_error.filter(|_| run.explained).unwrap_or(0);
    let start = ending.line_numbers.partition_point(|&number| number <= after);
    let end = plain::End {
        lines: &ending.last_lines[start..],
        numbers: &ending.line_numbers[start..],
        marked: &run.origin.marked_lines,
    };
    plain::read(&end, exit, command, &run.origin.secrets)
}

/// Whether the end of the output has words that only a failed command leaves.
fn says_that_it_failed(lines: &[String]) -> bool {
    let failure = regex!(
        r"(?x-u) ^g?make(?:\[[0-9]+\])?:\ \*\*\* | ^npm\ (?:error|ERR!) | ELIFECYCLE | ^exit\ status\ [1-9]
        | ^ninja:\ build\ stopped | ^error\ Command\ failed | ^(?:error|fatal|ERROR):\ | ^Node\.js\ v[0-9]
        | =\ (?:FAILURES|ERRORS)\ = | [FE][.FEsxX]*\ +\[\ *[0-9]+%\]$"
    );
    let last = lines.iter().rev().filter(|line| !line.is_empty()).take(8);
    plain::ends_in_crash(lines)
        || last.into_iter().any(|it| failure.is_match(it) || stage::is_failure_to_start(it))
}

fn add_placeholder(run: &mut RunState, step: usize, summary: &str) {
    let message = format!("{}: {summary}", name_of(run.origin.step(step)));
    let finding = Finding::new(plain::TOOL, None, &message);
    let text = Transcript::of(summary).taken_by(plain::MATCHER, run.lines_before);
    let shown = Shown {
        detail: Detail::Placeholder,
        step: Some((step, Stage::Run)),
        ..Shown::once(&text, "")
    };
    run.raise(finding, shown);
    run.explained = true;
}

fn name_of(step: &Step) -> &str {
    tool_named(&step.check.tool).map_or(&step.text, |tool| tool.name)
}

fn fail_plainly(run: &mut RunState, ending: &Ending, exit: Exit, step: Option<usize>) {
    let plan = run.origin.plan().clone();
    let culprit = step.map(|step| &plan.steps[step]).filter(|step| step.does_work());
    let command = culprit.filter(|it| !it.is_in_script && !it.text.is_empty());
    let command = command.map_or(run.origin.command.as_str(), |step| &step.text);
    let reading = read_plainly(run, ending, exit, command);
    let Some((finding, _)) = reading.findings.first() else { return };
    let better = run.held.take_best(&reading, reading.outweighs_lines_before());
    if !better.is_empty() {
        return better.into_iter().for_each(|held| run.release(held));
    }
    let cannot_start =
        stage::is_failure_to_start(&finding.root.message) || matches!(exit, Exit::Code(126 | 127));
    // A logged error that is already a card says why the command failed.
    if run.sightings.shows_fault() && !cannot_start && !reading.is_specific {
        return;
    }
    let is_checker = culprit
        .is_some_and(|it| it.check.purpose.is_check() && tool_named(&it.check.tool).is_some());
    let is_unseen = culprit.is_some_and(|it| it.check.purpose.is_check() && it.view != View::Whole);
    let is_building = culprit.is_some_and(|it| it.check.purpose == Purpose::Build);
    let ran_tests = step.is_some_and(|step| {
        ending.tallies[step].iter().any(|it| it.totals.is_some_and(|it| it.ran() > 0))
    });
    let (stage, detail) = if cannot_start {
        (Stage::Start, Detail::Full)
    } else if is_unseen && !plain::ends_in_crash(&ending.last_lines) {
        (Stage::Run, Detail::Placeholder)
    } else if (is_checker || is_building) && !ran_tests {
        (Stage::Setup, Detail::Full)
    } else {
        (Stage::Run, Detail::Full)
    };
    for (finding, text) in reading.findings {
        run.raise(
            finding,
            Shown { detail, step: step.map(|step| (step, stage)), ..Shown::once(&text, "") },
        );
    }
}
