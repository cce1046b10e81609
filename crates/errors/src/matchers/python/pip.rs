//! The output of a package's build, which pip and uv quote when the build fails.

use std::collections::VecDeque;

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::lane::findings_in;
use crate::matchers::{Block, Emit, Flow, Matcher, Opened};
use crate::text::{Lookbehind, clip, contains_any, indent, is_blank_or_indented};

const TOOL: Tool = Tool::new("pip", Language::Python, Category::Dependency);
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 4096;

/// The end of the quotation, without its margin.
struct Quotation {
    margin: usize,
    lines: VecDeque<String>,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/pip",
    priority: 132,
    triggers: &["of output]", "  [stderr]"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if line == "      [stderr]" {
        return Some(Box::new(Quotation { margin: indent(line), lines: VecDeque::new() }));
    }
    if !line.trim_ascii_start().starts_with("╰─> [") || !line.ends_with(" lines of output]") {
        return None;
    }
    Some(Box::new(Quotation { margin: indent(line) + 4, lines: VecDeque::new() }))
}

impl Block for Quotation {
    fn push(&mut self, line: &str) -> Flow {
        if !is_blank_or_indented(line) || !line.is_empty() && indent(line) < self.margin {
            return Flow::End;
        }
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(
            clip(line.get(self.margin..).unwrap_or_default(), MAX_LINE_BYTES).to_owned(),
        );
        Flow::Take
    }

    fn cut(&mut self) -> Flow {
        Flow::Take
    }

    fn finish(mut self: Box<Self>, emit: Emit) {
        let mut findings = findings_in(&self.lines.make_contiguous().join("\n"));
        if findings.is_empty() {
            let mut finding = Finding::new(TOOL, None, "");
            let is_reason = |line: &&String| contains_any(line, &["rror:", "ERROR:", "not found"]);
            self.lines.iter().filter(is_reason).for_each(|line| finding.root.add(line));
            findings.extend(Some(finding).filter(|it| !it.root.message.is_empty()));
        }
        findings.into_iter().for_each(emit);
    }
}
