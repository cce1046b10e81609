//! Where a run's output comes from.

use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use crate::board::Limits;
use crate::card::{Capture, Source};
use crate::card_id::CardId;
use crate::check::{Check, Purpose};
use crate::command::{Plan, Step, View};
use crate::files::Tree;
use crate::fingerprint;
use crate::redact::Secrets;
use crate::rules::Rules;
use crate::time::UnixMillis;

pub(super) const MAX_MESSAGE_BYTES: usize = 1000;
pub(super) const MAX_NAME_BYTES: usize = 400;

pub(super) struct Origin {
    pub(super) id: CardId,
    pub(super) command: String,
    pub(super) capture: Capture,
    pub(super) started: UnixMillis,
    /// As the caller gave it.
    pub(super) directory: String,
    pub(super) tree: Tree,
    pub(super) secrets: Secrets,
    pub(super) source: Option<Source>,
    pub(super) limits: Limits,
    pub(super) rules: Rules,
    /// What a CI system has marked as errors.
    pub(super) marked_lines: Vec<String>,
    pub(super) reads_any_command: bool,
    pub(super) is_apart: bool,
    /// Read on first use, when the caller has said all of the above.
    read: OnceCell<ReadCommand>,
}

struct ReadCommand {
    directory: String,
    plan: Arc<Plan>,
    only_reads: bool,
    has_checks: bool,
    is_filtered: bool,
}

impl Origin {
    pub(super) fn new(command: &str, capture: Capture, started: UnixMillis) -> Self {
        Self {
            id: CardId(RandomState::new().hash_one((command, started.0))),
            command: command.trim().to_owned(),
            capture,
            started,
            directory: String::new(),
            tree: Tree::default(),
            secrets: Secrets::default(),
            source: None,
            limits: Limits::default(),
            rules: Rules::default(),
            marked_lines: Vec::new(),
            reads_any_command: false,
            is_apart: false,
            read: OnceCell::new(),
        }
    }

    fn read(&self) -> &ReadCommand {
        self.read.get_or_init(|| {
            let directory = self.tree.join("", &self.directory);
            let plan = Plan::read(&self.command, &directory, &self.tree, &self.secrets);
            let checks = || plan.working_steps().filter(|it| it.1.check.purpose != Purpose::Chore);
            let has_checks = checks().next().is_some();
            let is_filtered = checks().any(|(_, step)| step.view != View::Whole);
            ReadCommand {
                directory,
                only_reads: plan.only_reads(),
                has_checks,
                is_filtered,
                plan: Arc::new(plan),
            }
        })
    }

    pub(super) fn plan(&self) -> &Arc<Plan> {
        &self.read().plan
    }

    pub(super) fn step(&self, index: usize) -> &Step {
        &self.plan().steps[index]
    }

    /// The command's folder, relative to the project's root.
    pub(super) fn folder(&self) -> &str {
        &self.read().directory
    }

    pub(super) fn skips_output(&self) -> bool {
        !self.reads_any_command && self.read().only_reads
    }

    /// Whether the command runs anything but chores.
    pub(super) fn has_checks(&self) -> bool {
        self.read().has_checks
    }

    /// Whether a program such as `tail` may have left some output out.
    pub(super) fn is_filtered(&self) -> bool {
        self.read().is_filtered
    }

    /// The command as cards show it.
    pub(super) fn shown_command(&self) -> Option<String> {
        (!self.command.is_empty())
            .then(|| self.secrets.presentable(&self.command, MAX_MESSAGE_BYTES))
    }

    /// A check that only the very same command in the same folder stands in for.
    pub(super) fn whole_check(&self) -> Check {
        let digest = fingerprint::of_words(self.secrets.redact(&self.command).split_whitespace());
        let is_one_off = self.plan().working_steps().all(|it| it.1.check.purpose.is_one_off());
        Check {
            tool: format!("command {digest}"),
            purpose: if is_one_off { Purpose::Probe } else { Purpose::Program },
            home: self.folder().to_owned(),
            ..Check::default()
        }
    }
}

/// `command` as it would be typed in the project's root.
pub(super) fn from_root(command: &str, folder: &str) -> String {
    if folder.is_empty() || command.is_empty() {
        command.to_owned()
    } else if folder.contains(|c: char| !c.is_alphanumeric() && !"/._-@".contains(c)) {
        format!("cd '{}' && {command}", folder.replace('\'', r"'\''"))
    } else {
        format!("cd {folder} && {command}")
    }
}
