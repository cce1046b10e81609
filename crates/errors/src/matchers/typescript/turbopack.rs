//! The errors of a failed Turbopack build, each under its file.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, omit_members};
use crate::matchers::node::stack::frame;
use crate::matchers::{Block, Emit, Flow, Matcher, Opened};
use crate::text::{Lookbehind, Place, is_blank_or_indented, is_code_frame, starts_with_any};

const TOOL: Tool = Tool::new("turbopack", Language::TypeScript, Category::Build);
const MAX_ERRORS: usize = 64;

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/turbopack",
    priority: 150,
    triggers: &["Turbopack build failed"],
    signs: &[],
    open,
};

#[derive(Default)]
struct Report {
    errors: Vec<Finding>,
    /// Whether text at the margin is more of the last error's message.
    is_in_message: bool,
    follows_blank: bool,
}

fn open(line: &str, _: &Lookbehind) -> Opened {
    let line = line.strip_prefix("Error: ").unwrap_or(line);
    let is_heading = line.starts_with("Turbopack build failed with ") && line.ends_with(':');
    is_heading.then(|| Box::new(Report::default()) as _)
}

impl Report {
    fn start_error(&mut self, place: &str) {
        self.is_in_message = self.errors.len() < MAX_ERRORS;
        if self.is_in_message {
            self.errors.push(Finding::new(TOOL, None, "").at(Place::parse_or_file(place).own()));
        } else {
            omit_members(&mut self.errors, 1);
        }
    }
}

impl Block for Report {
    fn push(&mut self, line: &str) -> Flow {
        let follows_blank = std::mem::replace(&mut self.follows_blank, line.is_empty());
        let is_path = || !line.contains(' ') || Place::parse_or_file(line).is_source();
        if line.starts_with("./") && is_path() {
            self.start_error(line);
        } else if follows_blank && line.is_empty() || frame(line).is_some() {
            self.is_in_message = false;
        } else if starts_with_any(
            line,
            &["npm ", "error ", "ELIFECYCLE", " ELIFECYCLE", "Error: Command"],
        ) {
            return Flow::End;
        } else if !is_blank_or_indented(line)
            && !is_code_frame(line)
            && !starts_with_any(line, &["Import trace", "https://"])
        {
            match self.errors.last_mut().filter(|_| self.is_in_message) {
                Some(error) => error.root.add(line),
                None => return Flow::Pass(8),
            }
        }
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        let is_whole = |it: &Finding| it.location.is_some() && !it.root.message.is_empty();
        self.errors.into_iter().filter(is_whole).for_each(emit);
    }
}
