//! Decides which programs of a command line may have shown a fault.

use super::origin::{Origin, from_root};
use super::progress::Progress;
use super::source::is_test_file;
use crate::card::{Category, Language};
use crate::check::{Check, Ecosystem, Purpose, TestId};
use crate::command::{Role, Step, Tool, home_of, tool_named};
use crate::files::{file_name, is_within, parent};
use crate::finding::Finding;
use crate::tracking::Witness;

/// The indexes of the steps that may have shown `finding`, the likeliest first.
pub(super) fn suspects(finding: &Finding, report: &str, origin: &Origin) -> Vec<usize> {
    let ecosystem = ecosystem_of(finding.tool.language);
    let is_running = !matches!(finding.tool.category, Category::Compile | Category::Build);
    let runs_code = |step: &Step| !matches!(step.check.purpose, Purpose::Analysis | Purpose::Build);
    let rank = |step: &Step| {
        let check = &step.check;
        let tool = tool_named(&check.tool);
        let is_own = check.ecosystem == ecosystem && ecosystem != Ecosystem::Unknown;
        let is_named =
            tool.is_none() && check.tool.contains('.') && report.contains(file_name(&check.tool));
        let runs_tests = check.purpose == Purpose::Tests;
        match check.purpose {
            Purpose::Chore if tool.is_some_and(|tool| tool.reports(finding.tool.name)) => 4,
            Purpose::Chore => u8::from(is_own),
            _ if tool.is_some_and(|tool| tool.reports(finding.tool.name)) => {
                // Go's compiler and its panics have one name.
                7 + u8::from(is_running && runs_code(step))
                    + u8::from(finding.test.is_some() && runs_tests)
            }
            _ if is_own && is_named => 6,
            _ if is_own && (runs_code(step) || !is_running) => 5,
            // A program that is not known may run any other.
            _ if tool.is_none() && is_running == runs_code(step) => 4,
            _ if tool.is_none() || is_running && runs_code(step) => 3,
            _ => 2,
        }
    };
    let ranked: Vec<(usize, u8)> =
        origin.plan().working_steps().map(|(at, it)| (at, rank(it))).collect();
    let best = ranked.iter().map(|it| it.1).max();
    ranked.into_iter().filter(|it| Some(it.1) == best).map(|it| it.0).collect()
}

/// Leaves the suspects that look at `file`, and of several runs of one test runner the one whose
/// turn it is.
pub(super) fn narrow(
    suspects: &mut Vec<usize>,
    file: Option<&str>,
    progress: &Progress,
    origin: &Origin,
) {
    let Some(&first) = suspects.first().filter(|_| suspects.len() > 1) else { return };
    let check = &origin.step(first).check;
    let is_one_tool = suspects.iter().all(|&at| origin.step(at).check.tool == check.tool);
    let ended =
        progress.tallies.iter().filter(|it| it.is_of(&check.tool) && it.is_decisive).count();
    let sums_up_once =
        !["cargo", "go ", "mocha", "node"].iter().any(|it| check.tool.starts_with(it));
    if is_one_tool && check.purpose == Purpose::Tests && sums_up_once && ended < suspects.len() {
        suspects.drain(..ended);
        suspects.truncate(1);
        return;
    }
    let Some(file) = file else { return };
    let looks_at_it = |at: &usize| {
        let step = origin.step(*at);
        match tool_named(&step.check.tool) {
            Some(tool) => {
                step.check.reaches_file(file, &package_of(tool, file, &step.check, origin))
            }
            None => is_within(file, &step.directory),
        }
    };
    if suspects.iter().any(looks_at_it) {
        suspects.retain(looks_at_it);
    }
}

fn package_of(tool: &Tool, file: &str, check: &Check, origin: &Origin) -> String {
    home_of(tool, parent(file), &origin.tree).unwrap_or_else(|| check.home.clone())
}

/// The checks that would show the fault again.
pub(super) fn witnesses(
    finding: &Finding,
    suspects: &[usize],
    file: Option<&str>,
    test: Option<&TestId>,
    origin: &Origin,
) -> Vec<Witness> {
    let Some(&first) = suspects.first() else { return Vec::new() };
    let is_known = tool_named(&origin.step(first).check.tool).is_some();
    // Where the same compiler runs twice, either would show it.
    let steps = if is_known && test.is_some() { &suspects[..1] } else { suspects };
    let is_joint = steps.len() > 1 && !(is_known && finding.tool.category == Category::Compile);
    let place = test.and_then(|test| test.file.as_deref()).or(file);
    let witness = |check: Check, at: usize| {
        let step = origin.step(at);
        let tool = tool_named(&check.tool);
        let home = tool.zip(place).map(|(tool, file)| package_of(tool, file, &check, origin));
        Witness {
            home: home.unwrap_or_else(|| check.home.clone()),
            check,
            command: command_for(at, origin),
            test: test.cloned(),
            is_in_script: step.is_in_script,
            ..Witness::default()
        }
    };
    let own = |&at: &usize| Witness { is_joint, ..witness(origin.step(at).check.clone(), at) };
    let mut witnesses: Vec<Witness> = steps.iter().map(own).collect();
    if let Some(tool) = Tool::behind(finding.tool.name).filter(|_| !is_known)
        && (tool.purpose == Purpose::Tests) == test.is_some()
        && !origin.step(first).check.purpose.is_one_off()
    {
        let mut check = guess(tool, origin.step(first), origin);
        check.narrowing.clear();
        check
            .widening
            .extend(finding.root.message.contains("-Werror").then(|| "-Werror".to_owned()));
        witnesses.push(witness(check, first));
    }
    if test.is_none() {
        // The script itself may be what gets fixed, and the suspect may be the wrong one.
        let scripts = scripts_around(first, origin).filter(|_| !is_joint);
        witnesses.extend(scripts.map(|at| Witness {
            is_in_script: true,
            ..witness(origin.step(at).check.clone(), at)
        }));
        if origin.plan().working_steps().nth(1).is_some() {
            let mut whole = witness(origin.whole_check(), first);
            if witnesses.iter().all(|it| it.check.purpose.is_one_off()) {
                whole.check.purpose = Purpose::Probe;
            }
            witnesses.insert(0, whole);
        }
    }
    witnesses
}

/// The indexes of the scripts that run a step, the outermost first.
pub(super) fn scripts_around(step: usize, origin: &Origin) -> impl Iterator<Item = usize> {
    (0..step).filter(move |&at| matches!(origin.step(at).role, Role::Script { end } if step < end))
}

/// A script's programs may be found only on the path that it sets, so the script is the command.
fn command_for(step: usize, origin: &Origin) -> String {
    let step = origin.step(scripts_around(step, origin).next().unwrap_or(step));
    from_root(&step.text, &step.typed_in)
}

/// What a program that is not known has checked, if its output is that of `tool`.
pub(super) fn guess(tool: &Tool, step: &Step, origin: &Origin) -> Check {
    let program = &step.check.tool;
    let is_a_test = is_test_file(program) && !program.ends_with(".sh") && program.contains('.');
    let words = step.check.arguments.iter().flat_map(|it| it.split(' '));
    let arguments = words.filter(|word| !matches!(*word, "-v" | "-q" | "run" | "test" | "check"));
    Check {
        tool: tool.name.to_owned(),
        purpose: tool.purpose,
        ecosystem: tool.ecosystem,
        home: home_of(tool, &step.directory, &origin.tree)
            .unwrap_or_else(|| step.directory.clone()),
        spans_packages: true,
        targets: vec![if is_a_test { program.clone() } else { step.directory.clone() }],
        narrowing: arguments.map(String::from).collect(),
        widening: step.check.widening.clone(),
        stops_early: step.check.stops_early,
        is_guessed: true,
        ..Check::default()
    }
}

fn ecosystem_of(language: Language) -> Ecosystem {
    match language {
        Language::Java => Ecosystem::Java,
        Language::Python => Ecosystem::Python,
        Language::JavaScript | Language::TypeScript => Ecosystem::Node,
        Language::Rust => Ecosystem::Rust,
        Language::Go => Ecosystem::Go,
        Language::C => Ecosystem::C,
        _ => Ecosystem::Unknown,
    }
}
