//! Vitest's report of one failure, which several tests may share.

use super::stack::{frame, heading, own_place};
use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, muted, take_if};
use crate::text::{
    Lookbehind, Place, contains_any, is_code_frame, split_once, starts_with_any, strip_any,
};

const TOOL: Tool = Tool::new("vitest", Language::TypeScript, Category::Test);

struct Failure {
    finding: Finding,
    tests: usize,
    quoted: bool,
    located: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/vitest",
    priority: 125,
    triggers: &["stderr", "stdout |", "FAIL", "Rejection", "xception", "Error"],
    signs: &[SignRule {
        triggers: &["passed"],
        is_match: |line| {
            regex!(r"^Tests +(?:[0-9]+ (?:skipped|todo), )*[0-9]+ passed").is_match(line)
        },
        sign: Sign::Success(Scope::Tests, Speaker::Tool("vitest")),
    }],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    // What a test logs is no failure.
    if starts_with_any(line, &["stderr | ", "stdout | "]) {
        let mut is_first = true;
        return muted(move |line| take_if(std::mem::take(&mut is_first) || !line.is_empty()));
    }
    let finding = Finding::new(TOOL, None, "");
    let finding = match failed_test(line) {
        Some(test) => finding.in_test(test),
        None if line.starts_with('⎯')
            && contains_any(line, &["Unhandled Rejection", "Uncaught Exception", " Error "]) =>
        {
            finding
        }
        None => return None,
    };
    Some(Box::new(Failure { finding, tests: 1, quoted: false, located: false }))
}

/// ` FAIL  a.test.ts > name`, or ` FAIL  a.test.ts [ a.test.ts ]` for a whole file.
fn failed_test(line: &str) -> Option<&str> {
    let test = line.trim_ascii_start().strip_prefix("FAIL  ")?;
    (test.contains(" > ") || test.ends_with(" ]")).then_some(test)
}

impl Block for Failure {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        let is_empty = self.finding.root == Cause::default();
        if failed_test(line).is_some() {
            self.tests += usize::from(is_empty);
            return take_if(is_empty);
        }
        if text.starts_with('⎯') {
            return if text.contains("Serialized") { Flow::Take } else { Flow::End };
        }
        if starts_with_any(text, &["Test Files ", "This error originated"]) {
            return Flow::End;
        }
        // An error at start-up is printed as Node prints it, with its properties after its frames.
        if self.quoted && line == "}" {
            return Flow::Last;
        }
        let place = text.strip_prefix("❯ ").map(|call| call.rsplit(' ').next().unwrap_or(call));
        if let Some(call) = place.or(frame(text)) {
            self.quoted = true;
            if !self.located
                && let Some(location) = own_place(call)
            {
                self.finding.location = Some(location);
                self.located = true;
            }
        } else if let Some(cause) = text.strip_prefix("Caused by: ") {
            let cause = heading(cause).unwrap_or_else(|| Cause::new(None, cause));
            self.finding.caused_by(cause);
            self.quoted = false;
            self.located = false;
        } else if is_empty {
            self.finding.root = heading(text).unwrap_or_else(|| Cause::new(None, text));
        } else if let Some(place) = strip_any(text, &["File: ", "╭─["]) {
            self.finding.locate(Place::parse_or_file(place.trim_end_matches(']')).own());
            self.quoted = true;
            self.located = self.finding.location.is_some();
        } else if text.starts_with('[') && self.finding.root.message.contains(" failed with ") {
            self.finding.root = Cause::new(None, text);
        } else if let Some((place, message)) = split_once(text, ": ERROR: ") {
            self.finding.root = Cause::new(None, message);
            self.finding.location = Place::parse_or_file(place).own();
            self.located = true;
            self.quoted = true;
        } else if !self.quoted
            && !is_code_frame(text)
            && !starts_with_any(text, &["- Expected", "+ Received"])
        {
            self.finding.root.add(text);
        }
        Flow::Take
    }

    /// The place may still come after a cut.
    fn cut(&mut self) -> Flow {
        self.quoted = true;
        if self.located || self.finding.root == Cause::default() { Flow::Last } else { Flow::Take }
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if self.finding.root != Cause::default() {
            std::iter::repeat_n(self.finding, self.tests).for_each(emit);
        }
    }
}
