//! The sanitizers' reports: address, leak, thread, memory and undefined behaviour.

use crate::card::{Category, Language, Location};
use crate::finding::{Finding, Tool, omit_members};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, block, take_if};
use crate::text::{Lookbehind, Place, is_number, split_once, starts_with_any};

const TOOL: Tool = Tool::new("sanitizer", Language::C, Category::Memory);
const MAX_LEAKS: usize = 64;

struct Report {
    heading: Finding,
    /// A leak report lists each allocation site, and each is a fault of its own.
    leaks: Vec<Finding>,
    /// Whether the frames being read say where the fault is.
    in_stack: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "c/sanitizer",
    priority: 110,
    triggers: &["Sanitizer", "runtime error"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if let Some((place, message)) = split_once(line, ": runtime error: ") {
        let place =
            Place::parse(place).filter(|place| place.column.is_some() && place.is_source())?;
        let tool = Tool { category: Category::Runtime, ..TOOL };
        let finding =
            Finding::new(tool, Some("UndefinedBehaviorSanitizer"), message).at(place.own());
        return block(finding, |finding, line| {
            finding.locate(frame(line).flatten());
            take_if(frame(line).is_some())
        });
    }
    let (before, said) = split_once(line, "Sanitizer: ")?;
    let (level, name) = before.rsplit_once(": ").filter(|(_, name)| !name.contains(' '))?;
    if !level.ends_with("ERROR") && !level.ends_with("WARNING") {
        return None;
    }
    // Addresses and registers differ from run to run and tell a reader nothing.
    let message = [" at pc ", " (pc ", " (pid="]
        .iter()
        .find_map(|mark| split_once(said, mark))
        .map_or(said, |(it, _)| it);
    let heading = Finding::new(TOOL, Some(&format!("{name}Sanitizer")), message);
    Some(Box::new(Report { heading, leaks: Vec::new(), in_stack: true }))
}

/// For a line such as `    #1 0x55 in copy /src/buf.c:6`, its place if that is the project's.
fn frame(line: &str) -> Option<Option<Location>> {
    let (number, rest) = line.trim_ascii_start().strip_prefix('#')?.split_once(' ')?;
    let place = rest.rsplit(' ').find_map(|word| Place::parse(word).filter(Place::is_source));
    let in_runtime = |place: &Place| {
        starts_with_any(
            place.file,
            &["../csu/", "../nptl/", "nptl/", "stdlib/", "../../../../src/"],
        )
    };
    is_number(number).then(|| place.filter(|it| !in_runtime(it)).and_then(Place::own))
}

impl Block for Report {
    fn push(&mut self, line: &str) -> Flow {
        if let Some(location) = frame(line) {
            if self.in_stack {
                self.leaks.last_mut().unwrap_or(&mut self.heading).locate(location);
            }
        } else if line.starts_with("SUMMARY: ") {
            return Flow::Last;
        } else if line.contains("Sanitizer: ") {
            return Flow::End;
        } else if line.starts_with("Direct leak of ") && self.leaks.len() == MAX_LEAKS {
            omit_members(&mut self.leaks, 1);
        } else if line.starts_with("Direct leak of ") {
            let mut leak = self.heading.clone();
            leak.root.add(line.trim_end_matches(" allocated from:"));
            self.leaks.push(leak);
            self.in_stack = true;
        } else if starts_with_any(line, &["READ of", "WRITE of"]) {
            self.heading.root.add(split_once(line, " at 0x").map_or(line, |(access, _)| access));
        } else {
            self.in_stack &= !line.is_empty();
            return Flow::Pass(12);
        }
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if self.leaks.is_empty() {
            emit(self.heading);
        }
        self.leaks.into_iter().for_each(emit);
    }
}
