//! What each program of a run has checked, and how that came out.

use std::sync::Arc;

use super::attribution::{guess, scripts_around};
use super::ending::Ending;
use super::origin::Origin;
use super::run::RunState;
use super::sightings::Sighting;
use super::tally::{self, Tally};
use crate::card::Card;
use crate::check::{Check, Purpose};
use crate::command::{Outcome, Role, Status, Step, View, tool_named};
use crate::plain;
use crate::report::{Mentions, Trial, Verdict};
use crate::tracking::Detail;

fn trial(check: Check, command: &str, verdict: Verdict) -> Trial {
    Trial {
        check,
        command: command.to_owned(),
        verdict,
        is_real_check: false,
        is_a_round: false,
        is_complete: true,
        faults: Vec::new(),
        failed_tests: Vec::new(),
        totals: None,
        mentions: Arc::default(),
    }
}

/// Whether no other step of the command could print a success line for `step`'s faults.
pub(super) fn has_no_peer(step: &Step, origin: &Origin) -> bool {
    let program = |step: &Step| step.check.tool.split(' ').next().map(String::from);
    let is_peer =
        |other: &Step| program(other) == program(step) && other.check.purpose != Purpose::Chore;
    origin.plan().working_steps().filter(|it| is_peer(it.1)).count() <= 1
}

/// A server has come up, so it has got past whatever crashed it on starting.
pub(super) fn of_start(run: &RunState) -> Vec<Trial> {
    let is_program = |step: &&Step| step.check.purpose == Purpose::Program && step.does_work();
    let mut programs = run.origin.plan().steps.iter().filter(is_program);
    let (Some(server), None) = (programs.next(), programs.next()) else { return Vec::new() };
    vec![trial(server.check.clone(), &server.text, Verdict::Lasted(u64::MAX))]
}

pub(super) fn of_tsc_round(run: &RunState, faults: Vec<Arc<Card>>) -> Vec<Trial> {
    let origin = &run.origin;
    let steps = || origin.plan().working_steps().map(|it| it.1);
    let mut known = steps().filter(|step| step.check.tool == "tsc");
    let (check, step) = match (known.next(), known.next(), steps().next_back(), tool_named("tsc")) {
        (Some(step), None, ..) => (step.check.clone(), step),
        (None, _, Some(step), Some(tsc)) => (guess(tsc, step, origin), step),
        _ => return Vec::new(),
    };
    let verdict = if faults.is_empty() { Verdict::Passed } else { Verdict::Failed };
    let is_complete = !run.sightings.has_overflowed && step.view == View::Whole;
    vec![Trial {
        is_real_check: true,
        is_a_round: true,
        is_complete,
        faults,
        ..trial(check, &step.text, verdict)
    }]
}

/// Hands each summary to the step that printed it.
pub(super) fn tallies_by_step(run: &RunState, last_lines: &[String]) -> Vec<Vec<Tally>> {
    let plan = run.origin.plan();
    let mut by_step = vec![Vec::new(); plan.steps.len()];
    let checks = || plan.working_steps().filter(|it| it.1.check.purpose != Purpose::Chore);
    let mut seen: Vec<&'static str> = Vec::new();
    for first in &run.progress.tallies {
        if seen.contains(&first.tools) {
            continue;
        }
        seen.push(first.tools);
        let tallies: Vec<&Tally> =
            run.progress.tallies.iter().filter(|it| it.tools == first.tools).collect();
        let is_runner =
            |step: &Step| first.is_of(&step.check.tool) && step.check.tool != "cargo fmt";
        let mut steps: Vec<usize> = checks().filter(|it| is_runner(it.1)).map(|it| it.0).collect();
        if steps.len() > tallies.len() {
            steps.retain(|&step| plan.steps[step].view != View::Partial);
        }
        let mut sum = first.clone();
        tallies[1..].iter().for_each(|tally| sum.add(tally));
        match steps[..] {
            [] => {
                let opaque = checks().filter(|it| tool_named(&it.1.check.tool).is_none());
                let runner = opaque.max_by_key(|it| it.1.check.purpose == Purpose::Tests);
                runner.into_iter().for_each(|it| by_step[it.0].push(sum.clone()));
            }
            // What comes before a runner's own summary is that of runs which its tests started.
            [only] if first.is_one_line() && first.tools != "mvn" => {
                by_step[only].extend(tallies.last().copied().cloned())
            }
            _ if tallies.len() <= steps.len()
                && first.tools != "go test"
                && (first.tools != "cargo" || tallies.len() == steps.len()) =>
            {
                steps
                    .iter()
                    .zip(tallies)
                    .for_each(|(&step, tally)| by_step[step].push(tally.clone()));
            }
            _ => {
                let has_tests =
                    steps.iter().any(|&step| plan.steps[step].check.purpose == Purpose::Tests);
                steps
                    .retain(|&step| !has_tests || plan.steps[step].check.purpose == Purpose::Tests);
                steps.iter().for_each(|&step| by_step[step].push(sum.clone()));
            }
        }
    }
    // `| tail -1` leaves only this of unittest's summary.
    let last = last_lines.iter().rev().find(|line| !line.is_empty()).filter(|line| *line == "OK");
    let mut unittests = checks().filter(|it| it.1.check.tool == "unittest");
    if let Some(((step, _), mut ok)) =
        unittests.next_back().zip(last.and_then(|line| tally::read(line)))
        && by_step[step].is_empty()
    {
        ok.totals = None;
        by_step[step].push(ok);
    }
    by_step
}

/// Whether all that a step printed has arrived.
fn is_seen_whole(run: &RunState, step: &Step) -> bool {
    !run.is_cut
        && match step.view {
            View::Whole => true,
            View::Tail(lines) | View::Head(lines) => run.progress.line_count < lines,
            View::Failures | View::Partial => false,
        }
}

/// Whether a step's summaries say that it passed, if they can be believed.
pub(super) fn verdict_of_tallies(run: &RunState, ending: &Ending, index: usize) -> Option<bool> {
    let step = run.origin.step(index);
    let tallies = &ending.tallies[index];
    if tallies.iter().any(|tally| tally.has_failed) {
        return Some(false);
    }
    // These tools end with a word of any failure, so the end of their output is enough.
    let has_the_end =
        is_seen_whole(run, step) || matches!(step.view, View::Tail(_) | View::Failures);
    let is_built = step.check.tool.starts_with("cargo") && step.check.purpose != Purpose::Tests;
    let is_sure = |tally: &Tally| {
        (tally.is_decisive || is_built)
            && (tally.is_one_line() || has_the_end || is_built)
            && !tally.was_interrupted
    };
    let is_program =
        step.check.purpose == Purpose::Program && tool_named(&step.check.tool).is_some();
    (!tallies.is_empty()
        && tallies.iter().all(is_sure)
        && !is_program
        && !may_have_been_stopped(run, ending, step))
    .then_some(true)
}

fn may_have_been_stopped(run: &RunState, ending: &Ending, step: &Step) -> bool {
    let elapsed = run.now.0.saturating_sub(run.origin.started.0);
    ending.outcome == Outcome::Interrupted || step.time_limit.is_some_and(|limit| limit <= elapsed)
}

fn verdict(run: &RunState, ending: &Ending, index: usize, has_faults: bool) -> Option<Verdict> {
    let step = run.origin.step(index);
    let check = &step.check;
    let said = verdict_of_tallies(run, ending, index);
    let is_stopped = may_have_been_stopped(run, ending, step);
    match ending.statuses[index] {
        Status::Skipped => None,
        Status::Failed => Some(Verdict::Failed).filter(|_| has_faults),
        Status::Passed
            if has_faults || said == Some(false) && tool_named(&check.tool).is_none() =>
        {
            Some(Verdict::Failed).filter(|_| has_faults)
        }
        Status::Passed => Some(Verdict::Passed),
        Status::Hidden if has_faults => Some(Verdict::Failed).filter(|_| !is_stopped),
        Status::Hidden if said.is_some() => Some(Verdict::Passed).filter(|_| said == Some(true)),
        Status::Hidden => {
            let mut last = ending.last_lines.iter().rev().take(plain::LINES_READ);
            let is_doubtful =
                !run.explained && last.any(|it| plain::is_reason(it) && tally::read(it).is_none());
            let is_whole = is_seen_whole(run, step);
            // A checker prints its faults last, or nothing at all.
            let shows_failures =
                is_whole || step.view == View::Failures || matches!(step.view, View::Tail(_));
            if is_doubtful || !shows_failures || ending.outcome == Outcome::Failed && !run.explained
            {
                return None;
            }
            if is_stopped {
                let elapsed = run.now.0.saturating_sub(run.origin.started.0);
                let lasted = step
                    .time_limit
                    .filter(|limit| *limit > 0)
                    .map_or(elapsed, |it| it.min(elapsed));
                return (check.purpose == Purpose::Program && is_whole)
                    .then_some(Verdict::Lasted(lasted));
            }
            let is_known = tool_named(&check.tool).is_some() && check.purpose.is_check();
            let is_silent_when_right = check.purpose != Purpose::Tests
                || check.tool.starts_with("mvn")
                || check.tool.starts_with("gradle");
            match (is_known, is_silent_when_right) {
                (true, true) if is_whole && ending.outcome != Outcome::Unknown => {
                    Some(Verdict::Passed)
                }
                (true, false) if step.view != View::Failures => None,
                _ => Some(Verdict::Quiet),
            }
        }
    }
}

fn of_step(
    run: &RunState,
    ending: &Ending,
    index: usize,
    mentions: &Arc<Mentions>,
) -> Option<Trial> {
    let step = run.origin.step(index);
    let mut sightings: Vec<&Sighting> =
        run.sightings.iter().filter(|it| it.suspects.contains(&index)).collect();
    sightings.sort_by_key(|sighting| sighting.order);
    let is_blameless = ending.statuses[index] == Status::Passed
        && sightings.iter().all(|it| it.suspects.len() > 1);
    sightings.retain(|_| !is_blameless);
    let verdict = verdict(run, ending, index, !sightings.is_empty())?;
    let tally = ending.tallies[index].first();
    let totals = tally.and_then(|tally| tally.totals).filter(|_| {
        tally.is_some_and(Tally::is_one_line)
            || is_seen_whole(run, step)
            || step.view == View::Failures
    });
    let mut failed_tests: Vec<_> =
        sightings.iter().flat_map(|it| it.tests.iter().cloned()).collect();
    failed_tests.dedup();
    let is_placeholder = |it: &&Sighting| it.fault.tracking.traits.detail == Detail::Placeholder;
    let seen = if failed_tests.is_empty() {
        sightings.iter().map(|it| it.count).sum()
    } else {
        failed_tests.len() as u64
    };
    let counts_all = tally.is_some_and(|it| {
        it.is_one_line() || step.view != View::Partial && !it.tools.starts_with("cargo")
    });
    let has_all_failures = counts_all
        && tally.and_then(|it| it.failures).is_some_and(|count| 0 < count && count <= seen);
    let is_last_words = !step.check.purpose.is_check() && matches!(step.view, View::Tail(_));
    let is_complete = (is_seen_whole(run, step) || has_all_failures || is_last_words)
        && !run.sightings.has_overflowed
        && !sightings.iter().any(is_placeholder)
        && tally.is_none_or(|it| !it.was_interrupted);
    let is_filtered = !step.check.filters.is_empty();
    let ran_nothing =
        match tally.and_then(|it| it.totals).filter(|_| step.check.purpose == Purpose::Tests) {
            Some(seen) => seen.ran() == 0 && (totals.is_some() || is_filtered),
            None => false,
        };
    Some(Trial {
        is_real_check: step.check.purpose.is_check() && !ran_nothing,
        is_complete: is_complete || verdict != Verdict::Failed,
        faults: sightings.iter().map(|it| Arc::clone(&it.fault)).collect(),
        failed_tests,
        totals,
        mentions: Arc::clone(mentions),
        ..trial(step.check.clone(), &step.text, verdict)
    })
}

/// The trials of the tools that a program which is not known has run, going by its output.
fn guessed(run: &RunState, ending: &Ending, index: usize, own: &Trial) -> Vec<Trial> {
    let step = run.origin.step(index);
    if tool_named(&step.check.tool).is_some() || step.check.purpose.is_one_off() {
        return Vec::new();
    }
    let of_tally = |tally: &Tally| {
        let name = match tally.tools {
            "cargo" if tally.totals.is_some() => "cargo test",
            "cargo" => "cargo check",
            "mvn" => "mvn test",
            name => name,
        };
        let check = guess(tool_named(name)?, step, &run.origin);
        let has_passed =
            !tally.has_failed && tally.is_decisive && (own.is_complete || tally.is_one_line());
        let verdict =
            if has_passed && own.faults.is_empty() { own.verdict } else { Verdict::Failed };
        let is_real_check = tally.totals.is_none_or(|totals| totals.ran() > 0);
        Some(Trial { check, verdict, is_real_check, totals: tally.totals, ..own.clone() })
    };
    ending.tallies[index].iter().filter_map(of_tally).collect()
}

pub(super) fn of_ending(run: &RunState, ending: &Ending) -> Vec<Trial> {
    let origin = &run.origin;
    let mentions = Arc::new(run.progress.mentions.clone());
    let mut trials = Vec::new();
    // By step: whether it showed no sign of failure.
    let mut is_clean = vec![true; ending.statuses.len()];
    // As in `git stash; pytest; git stash pop`, where other code was tested.
    let swap = origin.plan().steps.iter().rposition(Step::swaps_files);
    let is_current = |index: usize| swap.is_none_or(|swap| index > swap);
    for (index, step) in origin.plan().working_steps().filter(|it| is_current(it.0)) {
        let own = of_step(run, ending, index, &mentions);
        let is_chore = step.check.purpose == Purpose::Chore;
        is_clean[index] = own.as_ref().map_or(is_chore, |it| it.verdict != Verdict::Failed);
        let Some(mut own) = own else { continue };
        // `npm test` may run a plain program.
        let script = scripts_around(index, origin).next().map(|at| origin.step(at));
        if let Some(script) = script.filter(|it| it.check.purpose.is_check() && !is_chore) {
            own.is_real_check |= !step.check.purpose.is_check();
            own.command.clone_from(&script.text);
        }
        let guessed = guessed(run, ending, index, &own);
        if !is_chore || own.verdict == Verdict::Passed {
            trials.push(own);
        }
        trials.extend(guessed);
    }
    for (index, step) in origin.plan().steps.iter().enumerate() {
        if let Role::Script { end } = step.role
            && is_current(index)
            && matches!(ending.statuses[index], Status::Passed | Status::Hidden)
            && is_clean[index..end].iter().all(|it| *it)
            && ending.outcome != Outcome::Interrupted
        {
            trials.push(trial(step.check.clone(), &step.text, Verdict::Quiet));
        }
    }
    let is_whole_clean = is_clean.iter().all(|it| *it) && !run.sightings.shows_fault();
    if origin.plan().working_steps().nth(1).is_some()
        && is_whole_clean
        && swap.is_none()
        && ending.outcome == Outcome::Succeeded
    {
        let command = origin.shown_command().unwrap_or_default();
        trials.push(trial(origin.whole_check(), &command, Verdict::Quiet));
    }
    trials
}
