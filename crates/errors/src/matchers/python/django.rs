//! Django's system checks. Its other failures are ordinary tracebacks.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, omit_members};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened};
use crate::text::{Lookbehind, is_blank_or_indented};

const TOOL: Tool = Tool::new("django", Language::Python, Category::Configuration);
const MAX_ISSUES: usize = 256;

#[derive(Default)]
struct Checks {
    issues: Vec<Finding>,
    in_errors: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/django",
    priority: 136,
    triggers: &["ERRORS:", "CRITICALS:"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if !matches!(line, "ERRORS:" | "CRITICALS:") {
        return None;
    }
    Some(Box::new(Checks { in_errors: true, ..Checks::default() }))
}

impl Block for Checks {
    fn push(&mut self, line: &str) -> Flow {
        let issue = regex!(r"^([^ ]+): \(([A-Za-z_0-9]+\.[A-Z][0-9]+)\) (.+)");
        if let Some((_, [subject, code, message])) = issue.captures(line).map(|it| it.extract()) {
            let message =
                if subject == "?" { message.to_owned() } else { format!("{subject}: {message}") };
            if self.in_errors && self.issues.len() < MAX_ISSUES {
                self.issues.push(Finding::new(TOOL, Some(code), &message));
            } else if self.in_errors {
                omit_members(&mut self.issues, 1);
            }
        } else if matches!(line, "ERRORS:" | "WARNINGS:" | "INFOS:") {
            self.in_errors = line == "ERRORS:";
        } else if !is_blank_or_indented(line) {
            return Flow::End;
        } else if let Some(issue) = self.issues.last_mut().filter(|_| self.in_errors) {
            issue.root.add(line);
        }
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        self.issues.into_iter().for_each(emit);
    }
}
