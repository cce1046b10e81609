//! Node's own test runner, with its `spec` and `tap` reporters.

use super::stack::{error_heading, heading, own_place};
use super::trace::Trace;
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::lane::findings_in;
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, block, muted, take_if};
use crate::text::{Lookbehind, Place, indent};

const TOOL: Tool = Tool::new("node:test", Language::JavaScript, Category::Test);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/node_test",
    priority: 124,
    triggers: &["not ok", "✖ "],
    signs: &[
        SignRule {
            triggers: &["fail 0"],
            is_match: |line| matches!(line, "# fail 0" | "ℹ fail 0"),
            sign: Sign::Success(Scope::Tests, Speaker::Tool("node:test")),
        },
        SignRule {
            triggers: &["failing tests"],
            is_match: |line| line == "✖ failing tests:",
            sign: Sign::Recap,
        },
    ],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    if let Some(numbered) = text.strip_prefix("not ok ") {
        let test = numbered.split_once(" - ").map_or(numbered, |(_, test)| test);
        return if test.contains(" # TODO") { None } else { tap(test, behind) };
    }
    if text.starts_with("✖ ") && text.contains("ms) # ") {
        // A test that is marked as to do may fail.
        let depth = indent(line);
        return muted(move |line| take_if(line.is_empty() || indent(line) > depth));
    }
    let (test, time) = text.strip_prefix("✖ ")?.rsplit_once(" (")?;
    let declared =
        behind.previous().and_then(|above| Place::parse(above.strip_prefix("test at ")?)?.own());
    let failure = Spec { test: test.to_owned(), indent: indent(line), declared, trace: None };
    time.ends_with("ms)").then(|| Box::new(failure) as Box<dyn Block>)
}

/// `✖ name (1ms)` and the error indented under it.
struct Spec {
    test: String,
    indent: usize,
    declared: Option<Location>,
    trace: Option<Trace>,
}

impl Block for Spec {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        if text.is_empty() {
            return Flow::Take;
        }
        if indent(line) <= self.indent || text.starts_with(['✖', '✔', '▶', 'ℹ']) {
            return Flow::End;
        }
        if let Some(trace) = &mut self.trace {
            if trace.push(line) == Flow::End {
                trace.continue_message(text);
            }
            return Flow::Take;
        }
        let cause = error_heading(text).or_else(|| heading(text));
        let mut finding =
            Finding::of(TOOL, cause.unwrap_or_else(|| Cause::new(None, text.trim_matches('\''))));
        // A file that crashed has printed its own error already.
        if text == "'test failed'" || text.contains("subtest") {
            finding.weight = Weight::Verdict;
        }
        self.trace = Some(Trace::new(finding.in_test(&self.test), indent(line)));
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        for mut finding in self.trace.into_iter().flat_map(Trace::roots) {
            finding.locate(self.declared.clone());
            // The list of failures at the end repeats it, with the place of the test.
            if finding.location.is_none() && finding.weight == Weight::Certain {
                finding.weight = Weight::Suspect;
            }
            emit(finding);
        }
    }
}

/// `not ok 1 - name` and the YAML under it.
fn tap(test: &str, behind: &Lookbehind) -> Opened {
    let crash = crash_above(behind);
    let mut key = String::new();
    let mut margin = None;
    let mut declared = None;
    let mut is_parent = false;
    block(Finding::new(TOOL, None, "").in_test(test), move |finding, line| {
        let text = line.trim_ascii_start();
        let Some(margin) = margin else {
            margin = Some(indent(line));
            return if text == "---" { Flow::Take } else { Flow::End };
        };
        let mut value = text;
        if indent(line) == margin {
            if text == "..." {
                finding.locate(declared.take());
                if is_parent {
                    finding.root = Cause::default();
                } else if let Some(crash) =
                    crash.clone().filter(|_| finding.root.message == "test failed")
                {
                    *finding = Finding { test: finding.test.take(), tool: TOOL, ..crash };
                }
                return Flow::Last;
            }
            let (name, rest) = text.split_once(": ").unwrap_or((text, ""));
            name.clone_into(&mut key);
            value = rest
                .strip_prefix(['\'', '"'])
                .and_then(|it| it.strip_suffix(['\'', '"']))
                .unwrap_or(rest);
        } else if indent(line) < margin && !text.is_empty() {
            return Flow::End;
        }
        match key.as_str() {
            _ if value == "|-" => {}
            "error" => finding.root.add(value),
            "name" => finding.root.kind = Some(value.to_owned()),
            "code" if value != "ERR_TEST_FAILURE" => finding.root.code = Some(value.to_owned()),
            "failureType" => is_parent = matches!(value, "subtestsFailed" | "cancelledByParent"),
            "location" => declared = Place::parse(value).and_then(Place::own),
            "stack" => finding.locate(own_place(value)),
            _ => {}
        }
        Flow::Take
    })
}

/// The error of a test file that crashed, which TAP quotes above as comments.
fn crash_above(behind: &Lookbehind) -> Option<Finding> {
    let comments =
        behind.lines().take(60).map_while(|line| Some(line.strip_prefix("# ")?.to_owned()));
    let mut comments: Vec<String> = comments.collect();
    comments.reverse();
    findings_in(&comments.join("\n")).pop()
}
