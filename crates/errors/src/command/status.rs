//! Works out how each program of a command line ended, from the one exit status and the output.

use super::words::{FIRST_STATUS, STATUS};
use super::{Node, Plan, Role, Step, View};
use crate::check::Purpose;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// With this status. As in a shell, 128 plus a signal's number stands for that signal.
    Code(i32),
    /// Killed by this signal.
    Signal(i32),
    /// Stopped on purpose, by the user or a time limit.
    Interrupted,
    /// Nobody knows, as with a saved log.
    Unknown,
}

impl Exit {
    pub(crate) fn signal(self) -> Option<i32> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::Code(code @ 129..160) => Some(code - 128),
            _ => None,
        }
    }
}

/// What the exit status says about the whole command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Succeeded,
    Failed,
    /// Status 1 from a program like `grep`, which is an answer.
    Answered,
    Interrupted,
    Unknown,
}

/// How one step ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Passed,
    Failed,
    /// It ran, and its status is not known.
    Hidden,
    /// It may not have run.
    Skipped,
}

/// What the output says about one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clue {
    pub(crate) ran: bool,
    pub(crate) failed: bool,
}

impl Plan {
    pub(crate) fn outcome(&self, exit: Exit) -> Outcome {
        const WINDOWS_CTRL_C: i32 = 0xC000_013A_u32.cast_signed();

        match exit {
            Exit::Code(0) => Outcome::Succeeded,
            Exit::Unknown => Outcome::Unknown,
            Exit::Interrupted | Exit::Code(WINDOWS_CTRL_C) => Outcome::Interrupted,
            // Hang-up, interrupt, closed pipe and termination.
            _ if matches!(exit.signal(), Some(1 | 2 | 13 | 15)) => Outcome::Interrupted,
            Exit::Code(124) if self.steps.iter().any(|it| it.time_limit.is_some()) => {
                Outcome::Interrupted
            }
            Exit::Code(1) if self.exit_1_means_no_match() => Outcome::Answered,
            Exit::Code(_) | Exit::Signal(_) => Outcome::Failed,
        }
    }

    /// Whether status 1 can only have come from a program like `grep`.
    fn exit_1_means_no_match(&self) -> bool {
        self.last_to_fail(&self.root).is_some_and(|step| matches!(step.role, Role::Asks { .. }))
    }

    fn last_to_fail(&self, node: &Node) -> Option<&Step> {
        match node {
            Node::Empty | Node::Detached(_) => None,
            Node::Step(index) | Node::Script(index, _) => Some(&self.steps[*index])
                .filter(|step| !matches!(step.role, Role::Echoes(_) | Role::Reads { .. })),
            Node::And(first, second) => self.last_to_fail(second).or(self.last_to_fail(first)),
            Node::Or(_, last) | Node::Maybe(last) => self.last_to_fail(last),
            Node::Sequence(nodes) | Node::Pipe { nodes, .. } | Node::Unordered(nodes) => {
                self.last_to_fail(nodes.last()?)
            }
        }
    }

    /// The status of each step. `last_lines` is the end of the output, or all of it if `is_whole`.
    pub(crate) fn statuses(
        &self,
        outcome: Outcome,
        clues: &[Clue],
        last_lines: &[String],
        is_whole: bool,
    ) -> Vec<Status> {
        let statuses = vec![Status::Skipped; self.steps.len()];
        let mut inference = Inference { steps: &self.steps, clues, last_lines, is_whole, statuses };
        let status = match outcome {
            Outcome::Succeeded => Status::Passed,
            Outcome::Failed | Outcome::Answered => Status::Failed,
            Outcome::Interrupted | Outcome::Unknown => Status::Hidden,
        };
        inference.assign(&self.root, status);
        inference.statuses
    }
}

/// Whether a step after `||` makes the command fail. `is_alone` is whether it is the only one there.
fn ends_in_failure(step: &Step, is_alone: bool) -> bool {
    let status = step.check.arguments.first().map(|word| word.parse::<u8>());
    match (step.program.as_str(), status) {
        ("exit" | "travis_terminate", Some(Ok(status))) => status != 0,
        // A bare `exit` and `exit $?` pass on the last status.
        ("exit" | "false", _) => is_alone,
        _ => false,
    }
}

struct Inference<'a> {
    steps: &'a [Step],
    clues: &'a [Clue],
    last_lines: &'a [String],
    is_whole: bool,
    statuses: Vec<Status>,
}

impl Inference<'_> {
    /// Says that `node` ended with `status`, and draws the conclusions.
    fn assign(&mut self, node: &Node, status: Status) {
        let status = match status {
            Status::Skipped if !self.was_seen(node) => return,
            Status::Skipped => Status::Hidden,
            status => status,
        };
        match node {
            Node::Empty => {}
            Node::Step(index) => self.statuses[*index] = status,
            Node::Script(index, body) => {
                self.statuses[*index] = status;
                // A script that could not even start has run nothing.
                self.assign(body, if self.clues[*index].failed { Status::Skipped } else { status });
            }
            Node::And(first, second) => self.assign_and(first, second, status),
            Node::Or(first, second) => self.assign_or(first, second, status),
            Node::Sequence(nodes) => self.assign_sequence(nodes, status),
            Node::Pipe { nodes, pipefail } => self.assign_pipe(nodes, *pipefail, status),
            Node::Unordered(nodes) => {
                let each = if status == Status::Passed { status } else { Status::Skipped };
                nodes.iter().for_each(|node| self.assign(node, each));
            }
            Node::Detached(inner) => self.assign(inner, Status::Hidden),
            Node::Maybe(inner) => self.assign(inner, Status::Skipped),
        }
    }

    fn assign_and(&mut self, first: &Node, second: &Node, status: Status) {
        let first_failed = self.any(first, &|index| self.clues[index].failed);
        let went_on = status == Status::Passed
            || self.was_seen(second)
            || !first_failed && self.is_routine(first);
        if went_on {
            self.assign(first, Status::Passed);
            return self.assign(second, status);
        }
        let stopped = status == Status::Failed && (first_failed || self.cannot_fail(second))
            || self.was_not_printed(second);
        self.assign(first, if stopped { Status::Failed } else { Status::Hidden });
    }

    fn assign_or(&mut self, first: &Node, second: &Node, status: Status) {
        if status == Status::Failed || self.was_seen(second) {
            self.assign(first, Status::Failed);
            return self.assign(second, status);
        }
        let is_alone = matches!(second, Node::Step(_));
        let is_failing = |index: usize| ends_in_failure(&self.steps[index], is_alone);
        let is_other_exit =
            |index: usize| self.steps[index].program == "exit" && !is_failing(index);
        let fails = self.any(second, &is_failing) && !self.any(second, &is_other_exit);
        let passed = self.was_not_printed(second) || fails && status == Status::Passed;
        self.assign(first, if passed { Status::Passed } else { Status::Hidden });
    }

    fn assign_sequence(&mut self, nodes: &[Node], status: Status) {
        for (at, node) in nodes.iter().enumerate() {
            let Some(next) = nodes.get(at + 1) else { return self.assign(node, status) };
            match (self.status_printed_by(next), last_pipe(node)) {
                (Some((printed, FIRST_STATUS)), Some(first)) => {
                    self.assign(node, Status::Hidden);
                    self.assign(first, printed);
                }
                (Some((printed, _)), _) => self.assign(node, printed),
                (None, _) => self.assign(node, Status::Hidden),
            }
        }
    }

    fn assign_pipe(&mut self, nodes: &[Node], pipefail: bool, status: Status) {
        let can_fail = nodes.iter().filter(|node| !self.cannot_fail(node)).count();
        for (at, node) in nodes.iter().enumerate() {
            let is_its_own = match status {
                Status::Failed if pipefail => can_fail == 1 && !self.cannot_fail(node),
                _ => pipefail || at + 1 == nodes.len(),
            };
            self.assign(node, if is_its_own { status } else { Status::Hidden });
        }
    }

    fn any(&self, node: &Node, test: &dyn Fn(usize) -> bool) -> bool {
        match node {
            Node::Empty => false,
            Node::Step(index) => test(*index),
            Node::Script(index, body) => test(*index) || self.any(body, test),
            Node::And(first, second) | Node::Or(first, second) => {
                self.any(first, test) || self.any(second, test)
            }
            Node::Sequence(nodes) | Node::Pipe { nodes, .. } | Node::Unordered(nodes) => {
                nodes.iter().any(|node| self.any(node, test))
            }
            Node::Detached(inner) | Node::Maybe(inner) => self.any(inner, test),
        }
    }

    fn was_seen(&self, node: &Node) -> bool {
        self.any(node, &|index| self.clues[index].ran || self.was_printed(index) == Some(true))
    }

    /// Whether `node` starts with an `echo` whose line is certainly not in the output.
    fn was_not_printed(&self, node: &Node) -> bool {
        first_step(node).is_some_and(|index| self.was_printed(index) == Some(false))
    }

    fn was_printed(&self, index: usize) -> Option<bool> {
        let step = &self.steps[index];
        let Role::Echoes(text) = &step.role else { return None };
        let is_unique = self.steps.iter().filter(|other| other.role == step.role).count() == 1;
        if !is_unique || text.trim().is_empty() || text.contains(['$', '\\', '*', '\n']) {
            return None;
        }
        let is_there = self.last_lines.iter().any(|line| fill(text, line).is_some());
        (is_there || self.is_whole && step.view == View::Whole).then_some(is_there)
    }

    /// What `echo "exit $?"` printed, and which of the two marks it had.
    fn status_printed_by(&self, node: &Node) -> Option<(Status, char)> {
        let index = first_step(node)?;
        let role = &self.steps[index].role;
        let Role::Echoes(text) = role else { return None };
        let mark = text.chars().find(|c| matches!(*c, STATUS | FIRST_STATUS))?;
        // The same words may be printed after each of several programs.
        let later = self.steps[index + 1..].iter().filter(|step| step.role == *role).count();
        let code = self.last_lines.iter().rev().filter_map(|line| fill(text, line)).nth(later)?;
        let status = match code {
            "0" => Status::Passed,
            "124" | "130" | "141" | "143" => Status::Hidden,
            _ => Status::Failed,
        };
        Some((status, mark))
    }

    /// Whether `node` only does things like `cd` and `mkdir`, which say so if they fail.
    fn is_routine(&self, node: &Node) -> bool {
        !self.any(node, &|index| {
            let step = &self.steps[index];
            step.check.purpose != Purpose::Chore || matches!(step.role, Role::Asks { .. })
        })
    }

    fn cannot_fail(&self, node: &Node) -> bool {
        match node {
            Node::Empty | Node::Detached(_) => true,
            Node::Step(index) => {
                let step = &self.steps[*index];
                matches!(step.role, Role::Echoes(_))
                    || matches!(&*step.program, "true" | ":" | "head" | "tail" | "tee" | "cat")
            }
            Node::Script(..) | Node::Maybe(_) | Node::Unordered(_) => false,
            Node::And(first, second) => self.cannot_fail(first) && self.cannot_fail(second),
            Node::Or(_, second) => self.cannot_fail(second),
            Node::Pipe { nodes, pipefail: true } => nodes.iter().all(|it| self.cannot_fail(it)),
            Node::Sequence(nodes) | Node::Pipe { nodes, .. } => {
                nodes.last().is_none_or(|last| self.cannot_fail(last))
            }
        }
    }
}

/// The step that `node` starts with.
fn first_step(node: &Node) -> Option<usize> {
    match node {
        Node::Step(index) => Some(*index),
        Node::And(first, _) | Node::Or(first, _) => first_step(first),
        Node::Sequence(nodes) => first_step(nodes.first()?),
        _ => None,
    }
}

/// The first program of the pipe that `node` ends with, if all before it is sure to succeed.
fn last_pipe(node: &Node) -> Option<&Node> {
    match node {
        Node::Pipe { nodes, .. } => nodes.first(),
        Node::And(_, second) => last_pipe(second),
        _ => None,
    }
}

/// If `line` is what `template` prints, the status in it, or nothing for a template with none.
pub(crate) fn fill<'a>(template: &str, line: &'a str) -> Option<&'a str> {
    let line = line.trim();
    let Some((before, after)) = template.trim().split_once([STATUS, FIRST_STATUS]) else {
        return (line == template.trim()).then_some("");
    };
    line.strip_prefix(before)?.strip_suffix(after).filter(|code| crate::text::is_number(code))
}
