//! Jest's report of one failure.

use super::stack::{error_heading, frame, heading, own_place};
use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::lane::findings_in;
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, muted, take_if, typescript};
use crate::text::{Lookbehind, indent, is_blank_or_indented, is_code_frame, starts_with_any};

const TOOL: Tool = Tool::new("jest", Language::JavaScript, Category::Test);
const MAX_COMPILER_BYTES: usize = 32 * 1024;

struct Failure {
    finding: Finding,
    /// Whether the current error's message is over, and whether it has a place.
    quoted: bool,
    located: bool,
    expects_cause: bool,
    /// The diagnostics that ts-jest reports in place of an error.
    compiler: String,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/jest",
    priority: 126,
    triggers: &["● ", "console."],
    signs: &[
        SignRule {
            triggers: &["passed"],
            is_match: |line| {
                regex!(r"^Tests: +(?:[0-9]+ (?:skipped|todo), )*[0-9]+ passed").is_match(line)
            },
            sign: Sign::Success(Scope::Tests, Speaker::Tool("jest")),
        },
        SignRule {
            triggers: &["failing tests"],
            is_match: |line| line == "Summary of all failing tests",
            sign: Sign::Recap,
        },
        SignRule {
            triggers: &[" passing"],
            is_match: |line| regex!(r"^[0-9]+ passing ").is_match(line),
            sign: Sign::Success(Scope::SomeTests, Speaker::Tool("mocha")),
        },
    ],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    // What a test logs is no failure, though Jest prints a stack under it.
    if text == "● Console" || indent(line) == 2 && regex!(r"^console\.[a-z]+$").is_match(text) {
        return muted(|line| take_if(line.is_empty() || indent(line) >= 4));
    }
    let test = text.strip_prefix("● ").filter(|_| indent(line) == 2)?;
    if starts_with_any(test, &["Deprecation Warning", "Validation Warning"]) {
        return None;
    }
    let finding = Finding::new(TOOL, None, "").in_test(test);
    let compiler = String::new();
    Some(Box::new(Failure {
        finding,
        quoted: false,
        located: false,
        expects_cause: false,
        compiler,
    }))
}

impl Block for Failure {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        if text.is_empty() {
            return Flow::Take;
        }
        if text.starts_with("● ") || is_blank_or_indented(line) && indent(line) < 4 {
            return Flow::End;
        }
        if !is_blank_or_indented(line) {
            // A transformer's message keeps its own indentation.
            return if text.starts_with("RUNS") { Flow::Pass(2) } else { Flow::End };
        }
        let root = &mut self.finding.root;
        if text.contains(" - error TS") || !self.compiler.is_empty() {
            if self.compiler.len() < MAX_COMPILER_BYTES {
                self.compiler.extend([line.get(4..).unwrap_or(text), "\n"]);
            }
        } else if let Some(call) = frame(text) {
            self.quoted = true;
            if !self.located
                && let Some(location) = own_place(call)
            {
                self.finding.location = Some(location);
                self.located = true;
            }
        } else if is_code_frame(text) {
            self.quoted = true;
        } else if text == "Cause:" {
            self.expects_cause = true;
        } else if std::mem::take(&mut self.expects_cause) {
            self.finding.caused_by(heading(text).unwrap_or_else(|| Cause::new(None, text)));
            self.quoted = false;
            self.located = false;
        } else if let Some(error) = error_heading(text).filter(|_| {
            // Jest puts a page of advice before a syntax error.
            root.message.is_empty() || root.message.starts_with("Jest encountered")
        }) {
            self.finding.location =
                typescript::vite::place_in_message(&error.message).or(self.finding.location.take());
            self.located = self.finding.location.is_some();
            *root = error;
            self.quoted = false;
        } else if let Some(place) = crate::text::Place::parse(text)
            .filter(|it| it.is_source() && root.message.starts_with("Jest encountered"))
        {
            self.finding.location = place.own();
        } else if !self.quoted {
            root.add(text);
        }
        Flow::Take
    }

    /// The place may still come after a cut.
    fn cut(&mut self) -> Flow {
        self.quoted = true;
        if self.located || self.finding.root == Cause::default() { Flow::Last } else { Flow::Take }
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if !self.compiler.is_empty() {
            findings_in(&self.compiler).into_iter().for_each(emit);
        } else if self.finding.root != Cause::default() {
            emit(self.finding);
        }
    }
}
