//! Walks a parsed shell command, keeping track of its folder, variables and redirections.

use std::collections::BTreeMap;
use std::ops::Range;

use brush_parser::ast::{
    self, AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind,
    IoFileRedirectTarget, IoRedirect, SeparatorOperator,
};
use brush_parser::{Parser, ParserOptions};

use super::call::Call;
use super::hiding::Hiding;
use super::{Node, Plan, Role, Step, View, programs, words};
use crate::files::Tree;
use crate::redact::Secrets;

/// A command with more programs than this counts as one program that is not known.
const MAX_STEPS: usize = 256;
/// Scripts that run scripts.
const MAX_SCRIPT_DEPTH: usize = 8;
const MAX_COMMAND_BYTES: usize = 256 * 1024;
/// The parser backtracks, and takes too long on brackets nested more deeply.
const MAX_NESTING: usize = 12;
const MAX_UNROLLED_LOOPS: usize = 8;

/// The state of one shell.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub(super) tree: &'a Tree,
    pub(super) directory: String,
    previous_directory: String,
    pub(super) variables: BTreeMap<String, String>,
    /// `NAME=value` for each variable that the command line gives to its programs.
    pub(super) environment: Vec<String>,
    /// `$1` and on.
    pub(super) arguments: Vec<String>,
    /// The folder of the project's script that this shell runs, if it runs one.
    pub(super) script_directory: Option<String>,
    pub(super) time_limit: Option<u64>,
    pub(super) errexit: bool,
    pub(super) pipefail: bool,
    depth: usize,
}

impl Scope<'_> {
    pub(super) fn absolute_directory(&self) -> String {
        match self.tree.root() {
            Some(root) if !crate::files::is_outside(&self.directory) => {
                format!("{root}/{}", self.directory)
            }
            _ if self.directory.starts_with('/') => self.directory.clone(),
            _ => ".".to_owned(),
        }
    }

    pub(super) fn path(&self, typed: &str) -> String {
        self.tree.join(&self.directory, typed)
    }

    pub(super) fn change_directory(&mut self, typed: &str) {
        let next = if typed == "-" { self.previous_directory.clone() } else { self.path(typed) };
        self.previous_directory = std::mem::replace(&mut self.directory, next);
    }

    /// The scope of a shell that this one starts.
    pub(super) fn child(&self) -> Self {
        Self { errexit: false, pipefail: false, depth: self.depth + 1, ..self.clone() }
    }

    pub(super) fn is_too_deep(&self) -> bool {
        self.depth >= MAX_SCRIPT_DEPTH
    }
}

pub(super) struct Walker<'a> {
    pub(super) hiding: Hiding<'a>,
    pub(super) steps: Vec<Step>,
    /// Files that took the output of some steps, in case a later one shows them.
    logs: Vec<(String, Range<usize>)>,
    /// Commands and scripts visited, which bounds the work whether or not they add steps.
    visits: usize,
}

pub(super) fn read(command: &str, directory: &str, tree: &Tree, secrets: &Secrets) -> Plan {
    let scope = Scope {
        tree,
        directory: directory.to_owned(),
        previous_directory: directory.to_owned(),
        variables: BTreeMap::new(),
        environment: Vec::new(),
        arguments: Vec::new(),
        script_directory: None,
        time_limit: None,
        errexit: false,
        pipefail: false,
        depth: 0,
    };
    let mut walker =
        Walker { hiding: Hiding::new(secrets), steps: Vec::new(), logs: Vec::new(), visits: 0 };
    let mut root = walker.script(command, &mut scope.clone());
    if walker.is_full() {
        walker.truncate(0);
        root = walker.unreadable(command, &scope);
    }
    Plan { steps: walker.steps, root }
}

/// The parser panics on a number too large for a file descriptor or a folder's index.
fn is_safe_to_parse(text: &str) -> bool {
    let mut nesting: usize = 0;
    let mut digits = 0;
    let mut after_tilde = false;
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' => nesting += 1,
            b')' | b'}' => nesting = nesting.saturating_sub(1),
            _ => {}
        }
        if nesting > MAX_NESTING || digits > 8 && (after_tilde || matches!(byte, b'<' | b'>')) {
            return false;
        }
        digits = if byte.is_ascii_digit() { digits + 1 } else { 0 };
        after_tilde = byte == b'~' || after_tilde && matches!(byte, b'0'..=b'9' | b'+' | b'-');
    }
    let blocks = text.split_ascii_whitespace().filter(|it| matches!(*it, "then" | "do" | "case"));
    text.len() <= MAX_COMMAND_BYTES && blocks.count() <= MAX_STEPS
}

impl Walker<'_> {
    pub(super) fn is_full(&self) -> bool {
        self.visits > 2 * MAX_STEPS || self.steps.len() > MAX_STEPS
    }

    /// Counts a visit, and says whether there is room for it.
    pub(super) fn may_visit(&mut self) -> bool {
        self.visits += 1;
        !self.is_full()
    }

    /// Forgets the steps from `length` on.
    pub(super) fn truncate(&mut self, length: usize) {
        self.steps.truncate(length);
        self.logs.retain(|(_, writers)| writers.end <= length);
    }

    pub(super) fn script(&mut self, text: &str, scope: &mut Scope) -> Node {
        if text.trim().is_empty() {
            return Node::Empty;
        }
        self.hiding.learn(text);
        let parse = || Parser::new(text.as_bytes(), &ParserOptions::default()).parse_program().ok();
        let Some(program) = is_safe_to_parse(text).then(parse).flatten() else {
            return self.unreadable(text, scope);
        };
        self.items(program.complete_commands.iter().flat_map(|list| &list.0), scope)
    }

    /// A command that is not a POSIX shell's only proves something about itself.
    fn unreadable(&mut self, text: &str, scope: &Scope) -> Node {
        let words: Vec<String> = text.split_whitespace().map(String::from).collect();
        let is_simple = !text.contains([';', '&', '\n']);
        let reads = |part: &str| part.split_whitespace().next().is_some_and(programs::is_reader);
        let role = if is_simple && text.split('|').all(reads) {
            Role::Reads { follows: false }
        } else {
            Role::Works
        };
        let call = Call::new(words, scope);
        let check = programs::unknown(&call, scope);
        self.add_step(&call, check, role, scope)
    }

    fn list(&mut self, list: &ast::CompoundList, scope: &mut Scope) -> Node {
        self.items(list.0.iter(), scope)
    }

    fn items<'i>(
        &mut self,
        items: impl Iterator<Item = &'i ast::CompoundListItem>,
        scope: &mut Scope,
    ) -> Node {
        // Under `set -e`, each command is the condition of all that follow it.
        let mut nodes: Vec<(Node, bool)> = Vec::new();
        for ast::CompoundListItem(list, separator) in items {
            if self.is_full() {
                break;
            }
            let node = match separator {
                SeparatorOperator::Sequence => self.and_or(list, scope),
                SeparatorOperator::Async => {
                    let mut scope = Scope { time_limit: Some(0), ..scope.clone() };
                    Node::Detached(Box::new(self.and_or(list, &mut scope)))
                }
            };
            nodes.push((node, scope.errexit && list.additional.is_empty()));
        }
        let mut rest: Vec<Node> = Vec::new();
        for (node, stops) in nodes.into_iter().rev() {
            if stops && !rest.is_empty() {
                rest = vec![node.and(Node::Sequence(rest))];
            } else {
                rest.insert(0, node);
            }
        }
        Node::Sequence(rest)
    }

    fn and_or(&mut self, list: &ast::AndOrList, scope: &mut Scope) -> Node {
        let mut node = self.pipeline(&list.first, scope);
        for next in &list.additional {
            if self.is_full() {
                break;
            }
            node = match next {
                AndOr::And(next) => node.and(self.pipeline(next, scope)),
                AndOr::Or(next) => Node::Or(Box::new(node), Box::new(self.pipeline(next, scope))),
            };
        }
        node
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, scope: &mut Scope) -> Node {
        let node = match &pipeline.seq[..] {
            [only] => self.command(only, scope),
            commands => {
                let first = self.steps.len();
                let mut nodes = Vec::new();
                for command in commands {
                    let start = self.steps.len();
                    nodes.push(self.command(command, &mut scope.clone()));
                    self.pipe_into(start, first..start);
                }
                Node::Pipe { nodes, pipefail: scope.pipefail }
            }
        };
        if pipeline.bang { Node::Detached(Box::new(node)) } else { node }
    }

    /// Notes that the step at `reader` takes the output of `writers`.
    fn pipe_into(&mut self, reader: usize, writers: Range<usize>) {
        let view = self.steps.get(reader).map_or(View::Partial, programs::view_through);
        self.restrict(writers, view);
    }

    fn restrict(&mut self, steps: Range<usize>, view: View) {
        for step in &mut self.steps[steps] {
            step.view = match (step.view, view) {
                (own, View::Whole) => own,
                (View::Whole, view) => view,
                (View::Failures, View::Tail(_)) => View::Failures,
                _ => View::Partial,
            };
        }
    }

    fn command(&mut self, command: &Command, scope: &mut Scope) -> Node {
        if !self.may_visit() {
            return Node::Empty;
        }
        let first = self.steps.len();
        match command {
            Command::Simple(simple) => self.simple(simple, scope),
            Command::Compound(compound, redirections) => {
                let node = self.compound(compound, scope);
                self.redirect(redirections.iter().flat_map(|list| &list.0), first, scope);
                node
            }
            Command::Function(_) => Node::Empty,
            Command::ExtendedTest(..) => self.call(Call::new(vec!["[[".to_owned()], scope), scope),
        }
    }

    fn compound(&mut self, compound: &CompoundCommand, scope: &mut Scope) -> Node {
        let maybe = |node| Node::Maybe(Box::new(node));
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, scope),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list, &mut scope.clone()),
            CompoundCommand::ForClause(clause) => self.for_loop(clause, scope),
            CompoundCommand::IfClause(clause) => {
                let condition = self.list(&clause.condition, scope);
                let mut node = condition.and(self.list(&clause.then, &mut scope.clone()));
                for other in clause.elses.iter().flatten() {
                    let condition = other.condition.as_ref().map(|it| self.list(it, scope));
                    let body = self.list(&other.body, &mut scope.clone());
                    let branch = condition.unwrap_or(Node::Empty).and(body);
                    node = Node::Or(Box::new(node), Box::new(branch));
                }
                Node::Detached(Box::new(node))
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let condition = Node::Detached(Box::new(self.list(&clause.0, scope)));
                Node::Sequence(vec![condition, maybe(self.list(&clause.1.list, scope))])
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                maybe(self.list(&clause.body.list, scope))
            }
            CompoundCommand::CaseClause(clause) => {
                let bodies = clause.cases.iter().filter_map(|case| case.cmd.as_ref());
                Node::Sequence(bodies.map(|it| maybe(self.list(it, &mut scope.clone()))).collect())
            }
            CompoundCommand::Coprocess(coprocess) => maybe(self.command(&coprocess.body, scope)),
            CompoundCommand::Arithmetic(_) => maybe(Node::Empty),
        }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, scope: &mut Scope) -> Node {
        let typed = clause.values.iter().flatten();
        let values: Vec<String> =
            typed.flat_map(|it| words::expand(&it.value, scope).words).collect();
        let mut rounds = Vec::new();
        for value in values.iter().take(MAX_UNROLLED_LOOPS) {
            scope.variables.insert(clause.variable_name.clone(), value.clone());
            rounds.push(self.list(&clause.body.list, scope));
        }
        // The status is that of the last round, and a glob or a range stands for many rounds.
        let is_exact = values.len() <= MAX_UNROLLED_LOOPS
            && !values.iter().any(|value| value.contains(['*', '{', '$', '`']));
        let node = Node::Sequence(rounds);
        if is_exact { node } else { Node::Detached(Box::new(node)) }
    }

    fn simple(&mut self, command: &ast::SimpleCommand, scope: &mut Scope) -> Node {
        let mut call = Call::new(Vec::new(), scope);
        let mut assignments = Vec::new();
        let mut substitutions = Vec::new();
        let mut redirections = Vec::new();
        let name = command.word_or_name.clone().map(Item::Word);
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    let expansion = words::expand(&word.value, scope);
                    substitutions.extend(expansion.substitutions);
                    if matches!(item, Item::AssignmentWord(..)) && call.words.is_empty() {
                        assignments.push(expansion.words.join(" "));
                    } else {
                        call.words.extend(expansion.words);
                    }
                }
                Item::IoRedirect(redirection) => redirections.push(redirection),
                Item::ProcessSubstitution(_, subshell) => {
                    substitutions.push(subshell.list.to_string());
                }
            }
        }
        call.input = redirections.iter().find_map(|it| input_of(it, scope));

        let mut nodes: Vec<Node> =
            substitutions.iter().map(|command| self.substitution(command, scope)).collect();
        let first = self.steps.len();
        if call.words.is_empty() {
            let pairs = assignments.iter().filter_map(|assignment| assignment.split_once('='));
            scope.variables.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        } else {
            call.typed = [&assignments[..], &call.words].concat();
            call.environment.extend(assignments);
            let shown = call.words[1..].iter().map(|word| scope.path(word)).collect::<Vec<_>>();
            nodes.push(self.call(call, scope));
            self.show_logs(first, &shown);
        }
        self.redirect(redirections.into_iter(), first, scope);
        if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) }
    }

    fn substitution(&mut self, command: &str, scope: &Scope) -> Node {
        if scope.is_too_deep() {
            return self.unreadable(command, scope);
        }
        let first = self.steps.len();
        let node = self.script(command, &mut scope.child());
        self.restrict(first..self.steps.len(), View::Partial);
        Node::Detached(Box::new(node))
    }

    /// Applies redirections to the steps from `first` on.
    fn redirect<'r>(
        &mut self,
        redirections: impl Iterator<Item = &'r IoRedirect>,
        first: usize,
        scope: &Scope,
    ) {
        let mut files = redirections.filter_map(|redirection| output_of(redirection, scope));
        let Some(file) = files.next() else { return };
        let steps = first..self.steps.len();
        if self.steps[steps.clone()].iter().all(|step| step.view == View::Whole) {
            self.logs.push((file, steps.clone()));
        }
        self.restrict(steps, View::Partial);
    }

    /// In `pytest > log; tail log`, the output of `pytest` arrives through `tail`.
    fn show_logs(&mut self, reader: usize, files: &[String]) {
        let Some(step) = self.steps.get(reader).filter(|step| !step.does_work()) else { return };
        let view = programs::view_through(step);
        for (_, writers) in self.logs.extract_if(.., |(file, _)| files.contains(file)) {
            self.steps[writers].iter_mut().for_each(|step| step.view = view);
        }
    }
}

/// The file that a redirection sends output to.
fn output_of(redirection: &IoRedirect, scope: &Scope) -> Option<String> {
    use IoFileRedirectKind::{Append, Clobber, Write};
    let file = match redirection {
        IoRedirect::File(_, Write | Append | Clobber, IoFileRedirectTarget::Filename(file))
        | IoRedirect::OutputAndError(file, _) => file,
        _ => return None,
    };
    let file = words::expand(&file.value, scope).words.concat();
    (!matches!(&*file, "/dev/stderr" | "/dev/stdout")).then(|| scope.path(&file))
}

/// The text or the file that a redirection gives as input.
fn input_of(redirection: &IoRedirect, scope: &Scope) -> Option<String> {
    match redirection {
        IoRedirect::HereDocument(_, document) => Some(document.doc.value.clone()),
        IoRedirect::HereString(_, word) => Some(word.value.clone()),
        IoRedirect::File(_, IoFileRedirectKind::Read, IoFileRedirectTarget::Filename(file)) => {
            (file.value != "/dev/null").then(|| scope.path(&file.value))
        }
        _ => None,
    }
}
