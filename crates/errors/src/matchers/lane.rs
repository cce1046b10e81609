//! Groups one service's lines into blocks, each read by the parser that opened it.

use super::{Block, Candidates, Flow, Registry, is_heading_of_trace};
use crate::context::Transcript;
use crate::finding::Finding;
use crate::text::{Lookbehind, is_cut_mark};

/// A block that never sees its end must not swallow the rest of a log.
const MAX_BLOCK_LINES: usize = 10_000;

/// Receives each finding with the text of its block.
pub(crate) type Report<'a> = &'a mut dyn FnMut(Finding, &Transcript);

#[derive(Default)]
pub(crate) struct Lane {
    block: Option<Box<dyn Block>>,
    transcript: Transcript,
    lines: usize,
    /// Lines in a row that were not the block's.
    passed: usize,
    /// Whether the last of those may be the heading of another stack trace.
    has_passed_heading: bool,
}

impl Lane {
    pub(crate) fn is_open(&self) -> bool {
        self.block.is_some()
    }

    pub(crate) fn expects_tag(&self) -> bool {
        self.block.as_ref().is_some_and(|block| block.expects_tag())
    }

    /// Offers a line to the open block, and says whether it took it. `is_cut` is whether the line
    /// stands for others that were cut out.
    pub(crate) fn offer(&mut self, line: &str, is_cut: bool, number: u64, report: Report) -> bool {
        let Some(block) = &mut self.block else { return false };
        self.lines += 1;
        let starts_other_trace = std::mem::take(&mut self.has_passed_heading)
            && line.trim_ascii_start().starts_with("at ")
            && !block.awaits_frames();
        let flow = if self.lines > MAX_BLOCK_LINES || starts_other_trace {
            Flow::End
        } else if is_cut {
            block.cut()
        } else {
            block.push(line)
        };
        match flow {
            Flow::Take | Flow::Last => {
                self.passed = 0;
                self.transcript.last_line = number;
                self.transcript.push(line);
            }
            Flow::Pass(_) if line.is_empty() => {
                self.passed += 1;
                self.transcript.push(line);
            }
            Flow::Pass(_) | Flow::End => self.passed += 1,
        }
        match flow {
            Flow::Take => {}
            Flow::Pass(patience) if self.passed <= patience => {
                self.has_passed_heading = is_heading_of_trace(line);
            }
            _ => self.close(report),
        }
        matches!(flow, Flow::Take | Flow::Last)
    }

    /// Starts the block that a matcher has opened on `line`.
    pub(crate) fn open(
        &mut self,
        (matcher, block): (&'static str, Box<dyn Block>),
        line: &str,
        number: u64,
        behind: &Lookbehind,
        report: Report,
    ) {
        self.close(report);
        let earlier = behind.claimed();
        earlier.iter().for_each(|earlier| self.transcript.push(earlier));
        self.transcript.push(line);
        self.transcript.matcher = matcher;
        self.transcript.first_line = number.saturating_sub(earlier.len() as u64);
        self.transcript.last_line = number;
        self.block = Some(block);
    }

    /// Closes the block, unless what it has so far would make no card.
    pub(crate) fn close_if_ready(&mut self, report: Report) {
        if self.block.as_ref().is_some_and(|block| block.is_ready()) {
            self.close(report);
        }
    }

    pub(crate) fn close(&mut self, report: Report) {
        let Some(block) = self.block.take() else { return };
        block.finish(&mut |finding| report(finding, &self.transcript));
        self.transcript.clear();
        self.lines = 0;
        self.passed = 0;
        self.has_passed_heading = false;
    }
}

/// The findings in a text that was inside a line, such as the stack trace of a JSON record.
pub(crate) fn findings_in(text: &str) -> Vec<Finding> {
    let mut lane = Lane::default();
    let mut findings = Vec::new();
    let mut start = 0;
    let report: Report = &mut |finding, _| findings.push(finding);
    let registry = Registry::built_in();
    let mut candidates = Candidates::default();
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_ascii_end();
        // A record inside a record is left alone, which bounds the recursion.
        let is_record = line.starts_with(['{', '[']) && line.contains("{\"") || line.ends_with('}');
        if !lane.offer(line, is_cut_mark(line), 0, report)
            && !is_record
            && registry.wake(line, line.len(), &mut candidates)
        {
            let behind = Lookbehind::new(&text[..start]);
            if let Some(opened) = registry.open(line, &behind, &candidates) {
                lane.open(opened, line, 0, &behind, report);
            }
        }
        start += whole.len();
    }
    lane.close(report);
    findings
}
