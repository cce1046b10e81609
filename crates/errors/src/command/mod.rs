//! Reads a shell command into the programs that it runs, and what each of them checks.

mod arguments;
mod call;
mod filters;
mod hiding;
mod makefile;
mod package_scripts;
mod programs;
mod scope;
mod shell;
mod status;
mod tools;
mod words;
mod wrappers;

pub(crate) use scope::{WITH_TESTS, home_of};
pub use status::Exit;
pub(crate) use status::{Clue, Outcome, Status, fill};
pub(crate) use tools::{Tool, tool_named};

use crate::check::Check;
use crate::files::Tree;
use crate::redact::Secrets;

/// A command line as programs, and the way that their statuses make up its own.
pub(crate) struct Plan {
    /// In the order in which they start. A script comes before what it runs.
    pub(crate) steps: Vec<Step>,
    root: Node,
}

/// One program of a command line.
#[derive(Clone, Default)]
pub(crate) struct Step {
    pub(crate) check: Check,
    pub(crate) role: Role,
    /// The program's name as it was typed, without its folder.
    pub(crate) program: String,
    /// The program and its arguments as they were typed, redacted.
    pub(crate) text: String,
    /// The folder that `text` was typed in.
    pub(crate) typed_in: String,
    /// The folder that it works in.
    pub(crate) directory: String,
    pub(crate) view: View,
    /// Whether one of the project's scripts runs it.
    pub(crate) is_in_script: bool,
    /// After how many milliseconds `timeout` stops it. Zero in the background, or if not known.
    pub(crate) time_limit: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Works,
    /// A script whose programs are the steps up to this index.
    Script { end: usize },
    /// Prints nothing, as `export` does.
    Silent,
    /// Prints this line. [`words::STATUS`] in it stands for the previous exit status.
    Echoes(String),
    /// Shows text that is already there.
    Reads { follows: bool },
    /// Status 1 means "no" or "different". It may show text too, as `grep` does.
    Asks { only_reads: bool },
}

/// How much of a program's output arrives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum View {
    #[default]
    Whole,
    /// At most this many lines from the end.
    Tail(u64),
    /// At most this many lines from the start.
    Head(u64),
    /// Only some lines, among which would be any that say "failed" or "error".
    Failures,
    /// Some lines or none.
    Partial,
}

enum Node {
    /// Succeeds and runs nothing.
    Empty,
    Step(usize),
    /// A script's step and its body.
    Script(usize, Box<Node>),
    And(Box<Node>, Box<Node>),
    Or(Box<Node>, Box<Node>),
    /// Each runs in turn, and the status is that of the last.
    Sequence(Vec<Node>),
    /// The status is that of the last, or with `pipefail` that of any that failed.
    Pipe {
        nodes: Vec<Node>,
        pipefail: bool,
    },
    /// They run in an order that is not known, until one fails.
    Unordered(Vec<Node>),
    /// Runs, and its status is lost.
    Detached(Box<Node>),
    /// May not run at all.
    Maybe(Box<Node>),
}

impl Node {
    fn and(self, next: Self) -> Self {
        match self {
            Self::Empty => next,
            first => Self::And(Box::new(first), Box::new(next)),
        }
    }
}

impl Plan {
    /// `directory` is relative to the project's root.
    pub(crate) fn read(command: &str, directory: &str, tree: &Tree, secrets: &Secrets) -> Self {
        shell::read(command, directory, tree, secrets)
    }

    pub(crate) fn only_reads(&self) -> bool {
        let heard = |step: &&Step| !matches!(step.role, Role::Silent | Role::Script { .. });
        let heard: Vec<&Step> = self.steps.iter().filter(heard).collect();
        // A script that only says "ok" has still run.
        let is_own_output =
            |step: &&Step| step.is_in_script && matches!(step.role, Role::Echoes(_));
        !heard.iter().all(is_own_output) && heard.iter().all(|step| !step.does_work())
    }

    /// The steps that can have faults of their own, with their indexes.
    pub(crate) fn working_steps(&self) -> impl DoubleEndedIterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(|(_, step)| step.does_work())
    }
}

impl Step {
    /// Whether git puts another version of the files in place.
    pub(crate) fn swaps_files(&self) -> bool {
        let swaps = regex!(
            r"^git +(?:-[cC] +[^ ]+ +)*(?:stash|checkout|switch|restore|pull|merge|rebase|cherry-pick|revert|reset .*--hard)(?: |$)"
        );
        let keeps = regex!(r" (?:-[bBcC] +[^ ]+$|stash (?:list|show|drop|clear)|--staged)");
        self.program == "git" && swaps.is_match(&self.text) && !keeps.is_match(&self.text)
    }

    pub(crate) fn does_work(&self) -> bool {
        matches!(self.role, Role::Works | Role::Asks { only_reads: false })
    }
}

/// Whether a shell command only prints or searches text, as `cat`, `grep` and `git log` do.
/// Errors in such output are old or quoted, so they do not make a project broken.
pub fn only_reads(command: &str) -> bool {
    Plan::read(command, "", &Tree::default(), &Secrets::default()).only_reads()
}

/// Whether a shell command shows a file as it grows, as `tail -f` does.
pub fn follows_a_file(command: &str) -> bool {
    let plan = Plan::read(command, "", &Tree::default(), &Secrets::default());
    plan.steps.iter().any(|step| step.role == Role::Reads { follows: true })
}

/// Whether `word` is in a list that spaces part.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}
