//! Follows one block of a matcher that is data.

use std::sync::Arc;

use regex::Captures;

use super::{DataMatcher, Pattern, SpecWeight, group_of};
use crate::card::Cause;
use crate::finding::{Finding, Weight};
use crate::matchers::{Block, Emit, Flow, Opened};
use crate::text::{Lookbehind, Place};

/// How far `above` and `maybe_above` look.
const LINES_ABOVE: usize = 40;
const MAX_LINES: usize = 300;

struct DataBlock {
    matcher: Arc<DataMatcher>,
    finding: Finding,
    /// Those that `split` has ended.
    earlier: Vec<Finding>,
    first_line: String,
    lines: usize,
}

pub(in crate::matchers) fn open(
    matcher: &Arc<DataMatcher>,
    line: &str,
    behind: &Lookbehind,
) -> Opened {
    let spec = &matcher.spec;
    if !spec.start.is_match(line) || spec.unless.as_ref().is_some_and(|it| it.is_match(line)) {
        return None;
    }
    let nearest =
        |pattern: &Pattern| behind.lines().take(LINES_ABOVE).find(|it| pattern.is_match(it));
    let is_barred = |line: &str| spec.unless_above.as_ref().is_some_and(|it| it.is_match(line));
    let required = match &spec.above {
        Some(pattern) => {
            let mut above = behind.lines().take(LINES_ABOVE).take_while(|it| !is_barred(it));
            Some((pattern, above.find(|it| pattern.is_match(it))?))
        }
        None => None,
    };
    let optional = spec.maybe_above.iter().filter_map(|pattern| Some((pattern, nearest(pattern)?)));

    let weight = match spec.weight {
        SpecWeight::Certain => Weight::Certain,
        SpecWeight::Verdict => Weight::Verdict,
        SpecWeight::Weak => Weight::Suspect,
    };
    let finding = Finding::new(matcher.tool, None, "").weighing(weight);
    let mut block = DataBlock {
        matcher: Arc::clone(matcher),
        finding,
        earlier: Vec::new(),
        first_line: line.to_owned(),
        lines: 0,
    };
    read(&mut block.finding, &spec.start, line);
    for (pattern, earlier) in required.into_iter().chain(optional) {
        read(&mut block.finding, pattern, &earlier);
    }
    Some(Box::new(block))
}

/// Says whether the pattern matched. A message grows, and of all else the first value stands.
fn read(finding: &mut Finding, pattern: &Pattern, line: &str) -> bool {
    // Finding the groups costs far more than matching, and most frames come after the place.
    let has_line = finding.location.as_ref().is_some_and(|it| it.line.is_some());
    if has_line && pattern.groups().all(|group| matches!(group, "file" | "line" | "column")) {
        return pattern.is_match(line);
    }
    let Some(found) = pattern.captures(line) else { return false };
    let value = |group| group_value(pattern, &found, group);
    if let Some(kind) = value("cause") {
        let cause = Cause::new(Some(kind), "");
        if finding.root == Cause::default() {
            finding.root = cause;
        } else {
            finding.caused_by(cause);
        }
    }
    if let Some(message) = value("message") {
        finding.root.add(message);
    }
    let texts = [
        ("type", &mut finding.root.kind),
        ("code", &mut finding.root.code),
        ("test", &mut finding.test),
    ];
    for (group, field) in texts.into_iter().filter(|(_, field)| field.is_none()) {
        *field = value(group).map(String::from);
    }
    let number = |group| value(group).and_then(|digits| digits.parse().ok());
    let place = |file| Place { file, line: number("line"), column: number("column") }.own();
    if let Some(innermost) = value("innermost_file").and_then(place) {
        finding.location = Some(innermost);
    }
    match (value("file"), &mut finding.location) {
        (Some(file), None) => finding.location = place(file),
        (None, Some(location)) if location.line.is_none() => {
            location.line = number("line");
            location.column = number("column");
        }
        _ => {}
    }
    true
}

fn group_value<'a>(pattern: &Pattern, found: &Captures<'a>, group: &str) -> Option<&'a str> {
    let names = pattern.regex().as_ref().ok()?.capture_names().flatten();
    let mut values =
        names.filter(|name| group_of(name) == group).filter_map(|name| found.name(name));
    values.next().map(|value| value.as_str().trim()).filter(|value| !value.is_empty())
}

impl Block for DataBlock {
    fn push(&mut self, line: &str) -> Flow {
        let spec = &self.matcher.spec;
        self.lines += 1;
        let is_until = spec.until.as_ref().is_some_and(|until| until.is_match(line));
        if self.lines > MAX_LINES || is_until || spec.start.is_match(line) {
            return Flow::End;
        }
        if let Some(split) = spec.split.as_ref().filter(|split| split.is_match(line)) {
            let next = Finding::new(self.finding.tool, None, "").weighing(self.finding.weight);
            self.earlier.push(std::mem::replace(&mut self.finding, next));
            read(&mut self.finding, split, line);
            return Flow::Take;
        }
        if spec.last.as_ref().is_some_and(|last| read(&mut self.finding, last, line)) {
            return Flow::Last;
        }
        let is_read = spec.lines.iter().any(|pattern| read(&mut self.finding, pattern, line));
        if is_read || spec.until.is_some() || spec.last.is_some() { Flow::Take } else { Flow::End }
    }

    fn finish(self: Box<Self>, emit: Emit) {
        let spec = &self.matcher.spec;
        for mut finding in self.earlier.into_iter().chain([self.finding]) {
            let lacks_something = spec.needs_file && finding.location.is_none()
                || spec.needs_message && finding.root.message.is_empty()
                || spec.needs_test && finding.test.is_none();
            if finding.root.message.is_empty() {
                finding.root.add(&self.first_line);
            }
            if !lacks_something {
                emit(finding);
            }
        }
    }
}
