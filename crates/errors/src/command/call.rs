//! Turns one simple command into steps: a builtin, a script that can be read, or a program.

use super::shell::{Scope, Walker};
use super::{Node, Role, Step, is_listed, programs, words, wrappers};
use crate::check::{Check, Purpose};
use crate::files::{file_name, parent};
use crate::fingerprint;

const MAX_TEXT_BYTES: usize = 200;
/// Longer lists of a check's targets or options are kept as one digest.
const MAX_ITEMS: usize = 32;
const SHELLS: &str = "sh bash zsh dash ksh";

/// A program with its arguments, expanded.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) words: Vec<String>,
    /// `NAME=value`, for the variables that the command line sets.
    pub(super) environment: Vec<String>,
    /// The text or file that it gets as input.
    pub(super) input: Option<String>,
    /// The words before any wrapper was taken off, and the variables set just for them.
    pub(super) typed: Vec<String>,
    typed_in: String,
}

impl Call {
    pub(super) fn new(words: Vec<String>, scope: &Scope) -> Self {
        Self {
            typed: words.clone(),
            typed_in: scope.directory.clone(),
            words,
            environment: scope.environment.clone(),
            input: None,
        }
    }

    /// The program as it was typed.
    pub(super) fn path(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    pub(super) fn program(&self) -> &str {
        let name = file_name(self.path());
        [".exe", ".cmd"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
    }

    pub(super) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The program's name, unless it is a file of the project: `./test` is not the builtin.
    pub(super) fn system_program(&self) -> Option<&str> {
        let is_installed = !self.path().contains('/')
            || ["/bin/", "/usr/", "/opt/"].iter().any(|folder| self.path().starts_with(folder));
        is_installed.then(|| self.program())
    }

    pub(super) fn has(&self, flags: &str) -> bool {
        self.arguments().iter().any(|argument| is_listed(flags, argument))
    }
}

impl Walker<'_> {
    pub(super) fn call(&mut self, mut call: Call, outer: &mut Scope) -> Node {
        run_builtin(&call, outer);
        let mut scope = outer.clone();
        wrappers::remove(&mut call, &mut scope);
        scope.environment.clone_from(&call.environment);
        if !scope.is_too_deep() {
            let script = (self.shell(&call, &scope))
                .or_else(|| self.package_script(&mut call, &mut scope))
                .or_else(|| self.make(&call, &scope));
            if let Some(node) = script {
                return node;
            }
        }
        let (check, role) = programs::read(&call, &scope);
        self.add_step(&call, check, role, &scope)
    }

    /// `bash -c SCRIPT`, or one of the project's shell scripts.
    fn shell(&mut self, call: &Call, scope: &Scope) -> Option<Node> {
        let is_shell = call.system_program().is_some_and(|name| is_listed(SHELLS, name));
        let mut inner = scope.child();
        let mut words = &call.words[usize::from(is_shell).min(call.words.len())..];
        let mut is_inline = false;
        while let [flag, rest @ ..] = words
            && is_shell
            && (flag.starts_with('-') || flag == "pipefail")
        {
            let letters = if flag.starts_with("--") { "" } else { flag.as_str() };
            inner.pipefail |= flag == "pipefail";
            inner.errexit |= flag != "pipefail" && letters.contains('e');
            is_inline |= letters.contains('c');
            if flag == "-n" {
                return None;
            }
            words = rest;
        }
        let Some((first, arguments)) = words.split_first() else {
            return Some(self.script(call.input.as_ref().filter(|_| is_shell)?, &mut inner));
        };
        if is_inline {
            inner.arguments = arguments.iter().skip(1).cloned().collect();
            return Some(self.script(first, &mut inner));
        }
        let path = scope.path(first);
        let text = scope.tree.read(&path).filter(|_| is_shell || first.contains('/'))?;
        let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        let names_a_shell =
            |line: &str| line.split_whitespace().any(|word| is_listed(SHELLS, file_name(word)));
        if !is_shell && !interpreter.map_or(path.ends_with(".sh"), names_a_shell) {
            return None;
        }
        inner.errexit |= interpreter.is_some_and(|line| line.contains(" -e"));
        inner.arguments = arguments.to_vec();
        inner.script_directory = Some(parent(&path).to_owned());
        let check = programs::script(&path, arguments, call, scope);
        Some(self.add_script(call, check, scope, |walker| walker.script(&text, &mut inner)))
    }

    /// Adds a step for a script, then the steps of its `body`.
    pub(super) fn add_script(
        &mut self,
        call: &Call,
        check: Check,
        scope: &Scope,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let index = self.steps.len();
        self.add_step(call, check, Role::Works, scope);
        let body = body(self);
        let is_work = |step: &Step| step.does_work() && step.check.purpose != Purpose::Chore;
        let inner = &self.steps[index + 1..];
        if inner.iter().any(is_work) {
            self.steps[index].role = Role::Script { end: self.steps.len() };
            return Node::Script(index, Box::new(body));
        }
        // A script such as `echo ok` checks nothing, whatever it is called.
        let can_fail = inner.iter().any(|step| matches!(step.role, Role::Asks { .. }));
        if !can_fail && self.steps[index].check.purpose.is_check() {
            self.steps[index].check.purpose = Purpose::Program;
        }
        self.truncate(index + 1);
        Node::Step(index)
    }

    pub(super) fn add_step(
        &mut self,
        call: &Call,
        check: Check,
        role: Role,
        scope: &Scope,
    ) -> Node {
        let check = match role {
            Role::Works | Role::Asks { only_reads: false } => self.storable(check),
            _ => check,
        };
        let text = match role {
            Role::Works | Role::Asks { only_reads: false } => {
                self.hiding.presentable(&words::join(&call.typed), MAX_TEXT_BYTES)
            }
            _ => String::new(),
        };
        self.steps.push(Step {
            check,
            role,
            program: call.program().to_owned(),
            text,
            typed_in: call.typed_in.clone(),
            directory: scope.directory.clone(),
            view: super::View::Whole,
            is_in_script: scope.script_directory.is_some(),
            time_limit: scope.time_limit,
        });
        Node::Step(self.steps.len() - 1)
    }

    /// Redacted and of bounded size.
    fn storable(&self, mut check: Check) -> Check {
        check.tool = self.short(&check.tool);
        check.home = self.short(&check.home);
        // An option and its value are judged together.
        let arguments = words::join(&check.arguments);
        check.arguments = Vec::from_iter((!arguments.is_empty()).then(|| self.short(&arguments)));
        for list in [&mut check.targets, &mut check.narrowing, &mut check.widening] {
            if list.len() > MAX_ITEMS {
                *list = vec![list.join(" ")];
            }
            *list = list.iter().map(|item| self.short(item)).collect();
        }
        check.filters.truncate(MAX_ITEMS);
        for filter in &mut check.filters {
            for pattern in filter.all_of.iter_mut().chain(&mut filter.none_of) {
                *pattern = self.short(pattern);
            }
        }
        check
    }

    /// Texts that differ only after the cut still differ.
    fn short(&self, text: &str) -> String {
        let redacted = self.hiding.redact(text);
        if redacted.len() <= MAX_TEXT_BYTES {
            return redacted;
        }
        let start = crate::text::clip(&redacted, MAX_TEXT_BYTES);
        format!("{start}…{}", fingerprint::of_words([&*redacted]))
    }
}

/// Carries out the builtins that change what later commands mean.
fn run_builtin(call: &Call, scope: &mut Scope) {
    let mut operands = call.arguments().iter().filter(|it| *it == "-" || !it.starts_with('-'));
    match call.path() {
        "cd" | "pushd" => scope.change_directory(operands.next().map_or("~", String::as_str)),
        "popd" => scope.change_directory("-"),
        "export" | "local" | "declare" | "readonly" => {
            for assignment in operands {
                let Some((name, value)) = assignment.split_once('=') else { continue };
                scope.variables.insert(name.to_owned(), value.to_owned());
                if call.path() == "export" {
                    scope.environment.push(assignment.clone());
                }
            }
        }
        "set" => {
            let mut turns_on = true;
            for word in call.arguments() {
                if word.starts_with(['-', '+']) {
                    turns_on = word.starts_with('-');
                }
                if word == "pipefail" {
                    scope.pipefail = turns_on;
                } else if word == "errexit" || word.starts_with(['-', '+']) && word.contains('e') {
                    scope.errexit = turns_on;
                }
            }
        }
        _ => {}
    }
}
