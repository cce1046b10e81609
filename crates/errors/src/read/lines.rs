//! Hands each line of output to its service's lane.
//!
//! While no block is open, one quick search skips to the next line with a trigger word. That
//! is why ordinary output costs little more than `grep`.

use std::borrow::Cow;
use std::sync::Arc;

use memchr::memchr_iter;

use super::run::RunState;
use crate::context::Transcript;
use crate::matchers::lane::Lane;
use crate::matchers::signs::Sign;
use crate::matchers::{self, Candidates, Registry};
use crate::text::{
    Line, Lookbehind, Names, RawLine, RecentLines, find_last_byte, is_cut_mark, same,
};

/// Services that can each be in the middle of a block.
const MAX_LANES: usize = 32;
/// A block ends when its service is silent for this many lines of other services.
const MAX_LINES_BETWEEN: u64 = 500;
/// Lines read in full after a trigger, in case colour or escaping hides the next one.
const WAKEFUL_LINES: u8 = 2;

#[derive(Default)]
struct ServiceLane {
    names: [String; 2],
    lane: Lane,
    last_line: u64,
}

impl ServiceLane {
    /// Whether a line with `names` continues the block that this lane's tag began.
    fn goes_on_untagged(&self, names: Names) -> bool {
        let untagged = if self.names[1].is_empty() { "" } else { &self.names[0] };
        self.lane.is_open() && names == [untagged, ""]
    }

    /// Whether the last of `names` is a tag that this lane's block is waiting for.
    fn expects(&self, names: Names) -> bool {
        let untagged = if names[1].is_empty() { "" } else { names[0] };
        self.lane.expects_tag() && self.names == [untagged, ""]
    }
}

#[derive(Default)]
pub(super) struct Lines {
    lanes: Vec<ServiceLane>,
    /// The lane of the previous line, if its prefix was a tag.
    tag: Option<usize>,
    wakeful: u8,
    /// Counts only the lines that were read.
    lines_read: u64,
    candidates: Candidates,
    recent: RecentLines,
}

impl Lines {
    /// Reads whole lines from `start` on. Those before it have been read.
    pub(super) fn read(&mut self, lines: &str, mut start: usize, run: &mut RunState) {
        let registry = Arc::clone(run.origin.rules.registry());
        while start < lines.len() {
            if self.wakeful == 0 && !self.lanes.iter().any(|slot| slot.lane.is_open()) {
                let rest = &lines[start..];
                let hit = registry
                    .find_trigger(rest, |start| run.awaits_update(start))
                    .unwrap_or(rest.len());
                if let Some(end) = find_last_byte(&rest[..hit], b'\n') {
                    let skipped = &rest[..=end];
                    let count = memchr_iter(b'\n', skipped.as_bytes()).count();
                    run.follow(skipped, count);
                    self.recent.advance(count);
                    start += skipped.len();
                }
                if start == lines.len() {
                    break;
                }
            }
            self.wakeful = self.wakeful.saturating_sub(1);
            let (before, rest) = lines.split_at(start);
            let raw = RawLine::first_of(rest);
            raw.for_each(|whole| {
                let line = Line::split(&whole);
                if !line.is_shell_noise() {
                    let range = whole.len() - line.text.len()..whole.len();
                    let range = matches!(whole, Cow::Borrowed(_)).then_some(range);
                    let onward = range.as_ref().map_or(line.text, |range| &rest[range.start..]);
                    self.read_line(line, before, onward, &registry, run);
                    self.recent.keep(line, range, raw.size());
                }
            });
            run.follow(&rest[..raw.size()], 1);
            self.recent.advance(1);
            start += raw.size();
        }
    }

    pub(super) fn close_ready_blocks(&mut self, run: &mut RunState) {
        self.close_lanes(run, |_| true, Lane::close_if_ready);
    }

    pub(super) fn close_all_blocks(&mut self, run: &mut RunState) {
        self.close_lanes(run, |_| true, Lane::close);
    }

    /// `onward` starts with the line's text.
    fn read_line(
        &mut self,
        line: Line,
        before: &str,
        onward: &str,
        registry: &Registry,
        run: &mut RunState,
    ) {
        self.lines_read += 1;
        let number = self.lines_read;
        let log_line = run.lines_before + 1;
        if number.is_multiple_of(64) {
            self.close_lanes(run, |last| last + MAX_LINES_BETWEEN < number, Lane::close);
        }
        let tagged = self.tag.filter(|&tag| self.lanes[tag].goes_on_untagged(line.names));
        let expectant = line
            .is_tag
            .then(|| self.lanes.iter().position(|slot| slot.expects(line.names)))
            .flatten();
        let index = expectant.or(tagged).unwrap_or_else(|| self.lane_of(line.names, run));
        self.tag =
            (line.is_tag || tagged.is_some()).then_some(index).filter(|_| expectant.is_none());

        let ServiceLane { names: [service, _], lane, last_line } = &mut self.lanes[index];
        *last_line = number;
        let is_cut = is_cut_mark(line.text);
        if is_cut {
            run.note_cut();
        }
        let mut report = |finding, text: &Transcript| run.report(finding, text, service);
        if lane.offer(line.text, is_cut, log_line, &mut report)
            || !registry.wake(onward, line.text.len(), &mut self.candidates)
        {
            return;
        }
        if let Some(sign) = registry.sign(line.text, &self.candidates) {
            lane.close_if_ready(&mut report);
            if matches!(sign, Sign::StepPassed) {
                self.close_all_blocks(run);
            }
            return run.observe(sign, line.text, line.names[0]);
        }
        self.wakeful = WAKEFUL_LINES;
        let behind = Lookbehind::of_service(before, &self.recent, line.names);
        if let Some(opened) = registry.open(line.text, &behind, &self.candidates) {
            lane.open(opened, line.text, log_line, &behind, &mut report);
        } else if !run.is_explained_at(log_line)
            && let Some(finding) = matchers::logged_error(line.text)
        {
            run.report(
                finding,
                &Transcript::of(line.text).taken_by("log/level", log_line),
                service,
            );
        }
        if line.is_tag && self.candidates.has_trigger {
            self.end_untagged(index, run);
        }
    }

    /// A new `[name]` heading closes the block of untagged lines under the previous heading.
    fn end_untagged(&mut self, tagged: usize, run: &mut RunState) {
        let [outer, inner] = &self.lanes[tagged].names;
        let untagged = if inner.is_empty() { "" } else { outer };
        let is_bare =
            |slot: &&ServiceLane| same(&slot.names[0], untagged) && slot.names[1].is_empty();
        if let Some(bare) = self.lanes.iter().find(is_bare).map(|slot| slot.last_line) {
            self.close_lanes(run, |last| last == bare, Lane::close_if_ready);
        }
    }

    fn lane_of(&mut self, names: Names, run: &mut RunState) -> usize {
        if let Some(index) = self
            .lanes
            .iter()
            .position(|slot| same(&slot.names[0], names[0]) && same(&slot.names[1], names[1]))
        {
            return index;
        }
        if self.lanes.len() == MAX_LANES && self.lanes.iter().all(|slot| slot.lane.is_open()) {
            let oldest = self.lanes.iter().map(|slot| slot.last_line).min();
            self.close_lanes(run, |last| Some(last) == oldest, Lane::close);
        }
        let index = self.lanes.iter().position(|slot| !slot.lane.is_open()).unwrap_or_else(|| {
            self.lanes.push(ServiceLane::default());
            self.lanes.len() - 1
        });
        names
            .iter()
            .zip(&mut self.lanes[index].names)
            .for_each(|(new, old)| (*new).clone_into(old));
        index
    }

    /// Applies `close` to the lanes whose last line's number is `due`.
    fn close_lanes(
        &mut self,
        run: &mut RunState,
        due: impl Fn(u64) -> bool,
        close: fn(&mut Lane, crate::matchers::lane::Report),
    ) {
        for ServiceLane { names: [service, _], lane, last_line } in &mut self.lanes {
            if due(*last_line) {
                close(lane, &mut |finding, text| run.report(finding, text, service));
            }
        }
    }
}
