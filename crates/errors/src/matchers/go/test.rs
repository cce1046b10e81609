//! Failures of `go test`, with testify's reports.

use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened};
use crate::text::{
    Lookbehind, Place, contains_any, has_extension, indent, starts_with_any, strip_any,
};

const TOOL: Tool = Tool::new("go test", Language::Go, Category::Test);
const MAX_MESSAGES: usize = 64;

/// One test and what it logged. Go prints `t.Log` and `t.Error` alike.
struct Failure {
    test: String,
    messages: Vec<Finding>,
    /// The indentation of the last message, beyond which a line continues it.
    margin: usize,
    /// The indentation of the verdict.
    depth: usize,
    /// Whether subtests or a panic follow, which say why it failed.
    is_explained_below: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "go/test",
    priority: 112,
    triggers: &["FAIL"],
    signs: &[SignRule {
        triggers: &["ok  \t"],
        is_match: |line| line.starts_with("ok  \t"),
        sign: Sign::Success(Scope::SomeTests, Speaker::Tool("go test")),
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let test = failed(line)?;
    let mut failure = Failure {
        test: test.to_owned(),
        messages: Vec::new(),
        margin: usize::MAX,
        depth: indent(line),
        is_explained_below: false,
    };
    // With `-v` the messages come before the verdict, under the line that names their test.
    let mut section = Vec::new();
    let mut own = Vec::new();
    let is_log = |line: &str| {
        starts_with_any(line, &[" ", "=== ", "--- "])
            || !starts_with_any(line, &["ok ", "FAIL", "PASS"])
    };
    let reach = if behind.mentions("RUN") { 300 } else { 0 };
    for (index, line) in behind.lines().take(reach).take_while(|line| is_log(line)).enumerate() {
        let Some(name) = strip_any(&line, &["=== RUN", "=== NAME", "=== CONT"]) else {
            section.push(line);
            continue;
        };
        if name.trim_ascii() == test {
            own.append(&mut section);
            if own.len() >= index {
                behind.claim(index + 1);
            }
            if line.starts_with("=== RUN") {
                break;
            }
        }
        section.clear();
    }
    own.iter().rev().for_each(|line| failure.read(line));
    failure.margin = usize::MAX;
    Some(Box::new(failure))
}

/// The test in `--- FAIL: TestName (0.00s)`.
pub(super) fn failed(line: &str) -> Option<&str> {
    line.trim_ascii_start().strip_prefix("--- FAIL: ")?.split(' ').next()
}

impl Failure {
    fn read(&mut self, line: &str) {
        let text = line.trim_ascii_start();
        let start = Place::leading(text)
            .filter(|(place, _)| has_extension(place.file, &["go"]) && place.is_source());
        if let Some(last) = self
            .messages
            .last_mut()
            .filter(|_| indent(line) > self.margin && !text.starts_with("--- "))
        {
            match text.split_once(':') {
                Some(("Error Trace" | "Test", _)) => {}
                Some(("Error" | "Messages", said)) => last.root.add(said),
                _ => last.root.add(text),
            }
        } else if let Some((place, message)) = start.filter(|_| indent(line) > 0) {
            if self.messages.len() == MAX_MESSAGES {
                self.messages.remove(0);
            }
            self.messages
                .push(Finding::new(TOOL, None, message).at(place.location()).in_test(&self.test));
            self.margin = indent(line);
        }
    }
}

impl Block for Failure {
    fn push(&mut self, line: &str) -> Flow {
        if self.test.starts_with("Example")
            && !starts_with_any(line, &["FAIL", "--- ", "=== ", "panic: "])
        {
            if self.messages.is_empty() {
                let message = format!("{} printed other output", self.test);
                self.messages.push(Finding::new(TOOL, None, &message).in_test(&self.test));
            }
            self.messages[0].root.add(line);
            return Flow::Take;
        }
        self.is_explained_below = indent(line) > self.depth || line.starts_with("panic: ");
        if !line.starts_with(' ')
            || line.trim_ascii_start().starts_with("--- ") && indent(line) <= self.margin
        {
            return Flow::End;
        }
        self.read(line);
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if self.messages.is_empty() && !self.is_explained_below {
            let message = format!("{} failed", self.test);
            return emit(Finding::new(TOOL, None, &message).in_test(&self.test));
        }
        // A failed test keeps at least one message, even if all of them look like plain logs.
        let last = self.messages.len().saturating_sub(1);
        let only_narrates = self.messages.iter().all(|message| is_narration(&message.root));
        let last_complaint = self.messages.iter().rposition(|message| complains(&message.root));
        for (index, mut finding) in self.messages.into_iter().enumerate() {
            if finding.root.message.starts_with("race detected") {
                finding.weight = Weight::Verdict;
            }
            let is_aside = is_narration(&finding.root)
                || Some(index) < last_complaint && is_note(&finding.root);
            if !is_aside || only_narrates && index == last {
                emit(finding);
            }
        }
    }
}

fn complains(said: &Cause) -> bool {
    let complaints =
        ["want", "expect", "got ", "should", "must", "fail", "err", "Err", "not ", "issing"];
    contains_any(&said.message, &complaints)
}

/// Whether a message sounds like `t.Log("starting the server")` rather than a complaint.
fn is_narration(said: &Cause) -> bool {
    let first = said.message.split([' ', ':']).next().unwrap_or_default();
    let narrates = first.ends_with("ing")
        || first.ends_with("ed")
        || first.contains('=')
        || matches!(first, "setup" | "step" | "debug" | "input" | "response" | "done");
    narrates && !complains(said)
}

/// Whether a message is only a name and a value, like `t.Log("seed", 42)`.
fn is_note(said: &Cause) -> bool {
    let verdicts = ["wrong", "bad", "invalid", "mismatch", "no ", "nil", "empty", "time"];
    said.message.split_whitespace().count() <= 2
        && !complains(said)
        && !contains_any(&said.message, &verdicts)
}
