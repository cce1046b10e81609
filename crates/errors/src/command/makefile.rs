//! What `make` runs for the goals that are not files, from the plain parts of a Makefile.

use std::collections::HashMap;

use super::call::Call;
use super::shell::{Scope, Walker};
use super::{Node, Role, is_listed, programs};
use crate::check::{Check, Ecosystem, Purpose};

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Variables that name variables.
const MAX_EXPANSIONS: usize = 64;
const MAX_LINE_BYTES: usize = 16 * 1024;

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    rules: HashMap<String, Rule>,
    first_goal: Option<String>,
}

#[derive(Clone, Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

impl Makefile {
    fn parse(text: &str, overrides: &[&str]) -> Self {
        let mut makefile = Self::default();
        let mut targets: Vec<String> = Vec::new();
        let pairs = overrides.iter().filter_map(|it| it.split_once('='));
        let overrides: HashMap<&str, &str> = pairs.collect();
        let defaults = [("CC", "cc"), ("CXX", "c++"), ("MAKE", "make"), ("RM", "rm -f")];
        for (name, value) in defaults.into_iter().chain(overrides.clone()) {
            makefile.variables.insert(name.to_owned(), value.to_owned());
        }
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if let Some(command) = line.strip_prefix('\t') {
                for target in &targets {
                    let rule = makefile.rules.entry(target.clone()).or_default();
                    rule.recipe.push(command.to_owned());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default();
            let assignment = regex!(r"(?-u)^(?:export +)?([\w.]+) *([:?+]?)= *");
            if let Some(found) = assignment.captures(line) {
                if !overrides.contains_key(&found[1]) {
                    makefile.assign(&found[1], &found[2], line[found[0].len()..].trim());
                }
            } else if let Some((names, rest)) = line.split_once(':') {
                targets = makefile.words(names);
                makefile.add_rule(&targets, rest);
            }
        }
        makefile
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str) {
        let known = self.variables.entry(name.to_owned()).or_default();
        match operator {
            "?" if !known.is_empty() => {}
            "+" => *known = format!("{known} {value}"),
            _ => value.clone_into(known),
        }
    }

    fn add_rule(&mut self, targets: &[String], rest: &str) {
        let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
        let prerequisites = self.words(prerequisites);
        for target in targets {
            if !target.starts_with('.') && !target.contains('%') {
                self.first_goal.get_or_insert_with(|| target.clone());
            }
            let rule = self.rules.entry(target.clone()).or_default();
            rule.prerequisites.extend(prerequisites.iter().cloned());
            rule.recipe.extend((!command.trim().is_empty()).then(|| command.to_owned()));
        }
    }

    fn words(&self, text: &str) -> Vec<String> {
        self.expand(text).split_whitespace().map(String::from).collect()
    }

    /// A variable that the file does not set becomes the shell's variable of that name.
    fn expand(&self, text: &str) -> String {
        let reference = regex!(r"(?-u)\$[({](\w+)[)}]");
        let mut text = text.replace("$$", "\0");
        for _ in 0..MAX_EXPANSIONS {
            let found = reference.captures(&text).filter(|_| text.len() < MAX_LINE_BYTES);
            let Some(found) = found else { break };
            let value = match self.variables.get(&found[1]) {
                Some(value) => value.clone(),
                None if found[1].ends_with("FLAGS") || found[1].ends_with("ARGS") => String::new(),
                None => format!("\0{}", &found[1]),
            };
            text.replace_range(found.get_match().range(), &value);
        }
        text.replace('\0', "$")
    }

    fn is_phony(&self, goal: &str, rule: &Rule, scope: &Scope) -> bool {
        let declared = self.rules.get(".PHONY").map(|rule| &rule.prerequisites);
        let makes_it = |line: &String| line.contains("$@") || line.contains(&format!("-o {goal}"));
        declared.is_some_and(|goals| goals.iter().any(|it| it == goal))
            || !scope.tree.exists(&scope.path(goal))
                && !goal.contains(['.', '/'])
                && !rule.recipe.iter().any(|line| makes_it(line) || makes_it(&self.expand(line)))
    }
}

impl Walker<'_> {
    pub(super) fn make(&mut self, call: &Call, outer: &Scope) -> Option<Node> {
        if !is_listed("make gmake", call.program()) || call.has("-n --dry-run -q -v --version") {
            return None;
        }
        let mut scope = outer.clone();
        let mut file = None;
        let mut goals = Vec::new();
        let mut overrides = Vec::new();
        let mut words = call.arguments().iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "-C" | "--directory" => scope.change_directory(words.next()?),
                "-f" | "--file" => file = words.next(),
                _ if word.starts_with("-C") => scope.change_directory(&word[2..]),
                _ if word.starts_with(['-', '$']) || crate::text::is_number(word) => {}
                _ if word.contains('=') => overrides.push(word),
                _ => goals.push(word),
            }
        }
        let mut names = file.map_or(NAMES.to_vec(), |file| vec![file]).into_iter();
        let text = names.find_map(|name| scope.tree.read(&scope.path(name))).unwrap_or_default();
        // CMake's Makefiles only call others that it wrote.
        let text = if text.starts_with("# CMAKE generated") { "" } else { &text };
        self.hiding.learn(text);
        let makefile = Makefile::parse(text, &overrides);
        if goals.is_empty() {
            let named = makefile.variables.get(".DEFAULT_GOAL").or(makefile.first_goal.as_ref());
            goals.push(named.map_or("all", String::as_str));
        }
        let mut call = call.clone();
        call.environment.extend(overrides.iter().map(|it| (*it).to_owned()));
        let goal = |node: Node, goal| node.and(self.goal(&makefile, goal, &call, &scope));
        let node = goals.into_iter().fold(Node::Empty, goal);
        Some(if call.has("-i --ignore-errors") { Node::Detached(Box::new(node)) } else { node })
    }

    fn goal(&mut self, makefile: &Makefile, goal: &str, call: &Call, scope: &Scope) -> Node {
        let check = programs::task(&format!("make {goal}"), goal, &[], call, scope);
        let mut check = Check { stops_early: !call.has("-k --keep-going"), ..check };
        let Some(rule) = makefile.rules.get(goal) else {
            return self.add_step(call, check, Role::Works, scope);
        };
        if !self.may_visit() || scope.is_too_deep() || !makefile.is_phony(goal, rule, scope) {
            // With a folder called `test` and no `.PHONY`, `make test` does nothing.
            let is_idle = rule.prerequisites.is_empty() && scope.tree.exists(&scope.path(goal));
            check.purpose = if is_idle { Purpose::Chore } else { Purpose::Build };
            check.ecosystem = Ecosystem::Unknown;
            return self.add_step(call, check, Role::Works, scope);
        }
        let mut inner = scope.child();
        inner.script_directory = Some(scope.directory.clone());
        self.add_script(call, check, scope, |walker| {
            let mut node = Node::Empty;
            let is_made =
                |name: &&String| makefile.rules.contains_key(*name) || !name.contains('.');
            for prerequisite in rule.prerequisites.iter().filter(is_made).take(32) {
                node = node.and(walker.goal(makefile, prerequisite, call, &inner));
            }
            for line in rule.recipe.iter().take(64) {
                let first = rule.prerequisites.first().map_or("", String::as_str);
                let line = line.replace("$<", first).replace("$^", &rule.prerequisites.join(" "));
                let line = makefile.expand(&line.replace("$@", goal));
                let command = line.trim_start_matches(['@', '-', '+', ' ']);
                let may_fail = line[..line.len() - command.len()].contains('-');
                let step = walker.script(command, &mut inner.clone());
                node = node.and(if may_fail { Node::Detached(Box::new(step)) } else { step });
            }
            node
        })
    }
}
