//! One command's output, from its arrival to the reader.
//!
//! Both channels go through one reader, since a run has one verdict. Each hands over only whole
//! lines, so that neither cuts into a line of the other.

use std::collections::VecDeque;

use dshlens_errors::{Exit, Report, RunReader, UnixMillis};
use dshlens_harness::protocol::{Chunk, Spills};

use super::channel::{Channel, Piece, Step};

/// Unscanned text beyond this gives way to a gap, which the spill file may fill.
const MAX_BACKLOG_BYTES: usize = 2 * 1024 * 1024;
/// An unfinished line is handed over when it is this long, or has waited this long.
const MAX_HELD_BYTES: usize = 64 * 1024;
const HOLD_MILLIS: u64 = 300;
/// The least time between two reports, each of which is a write to the disk.
const REPORT_PAUSE_MILLIS: u64 = 100;
const STDOUT: usize = 0;
const STDERR: usize = 1;

pub(super) struct CommandOutput {
    reader: RunReader,
    channels: [Channel; 2],
    /// Each channel's unfinished line.
    held: [Vec<u8>; 2],
    last_read: UnixMillis,
    /// The channel whose unfinished line the reader has.
    mid_line: Option<usize>,
    /// Whether the latest output was stderr's, and ended in an indented or unfinished line.
    is_mid_trace: bool,
    backlog: VecDeque<(usize, Piece)>,
    end: Option<(Exit, UnixMillis)>,
    last_report: UnixMillis,
    /// Whether the reader may have news that the pause between reports has held back.
    is_report_due: bool,
}

fn index_of(chunk: &Chunk) -> usize {
    if chunk.channel.as_deref() == Some("stderr") { STDERR } else { STDOUT }
}

impl CommandOutput {
    pub(super) fn new(reader: RunReader, now: UnixMillis) -> Self {
        Self {
            reader,
            channels: Default::default(),
            held: Default::default(),
            last_read: now,
            mid_line: None,
            is_mid_trace: false,
            backlog: VecDeque::new(),
            end: None,
            last_report: UnixMillis(0),
            is_report_due: false,
        }
    }

    /// Says that the output so far was missed, and must not be made up for: it may be counted.
    pub(super) fn join_late(&mut self) {
        self.channels.iter_mut().for_each(Channel::forgo_spill);
        let gap = Piece { text: String::new(), gap_before: true, spilled: false };
        self.backlog.push_back((STDOUT, gap));
    }

    pub(super) fn push(&mut self, chunks: &[Chunk], spills: &Spills) {
        let mut chunks: Vec<&Chunk> = chunks.iter().collect();
        // DSH polls stdout first, which would land in a trace that the last poll cut in two.
        if self.is_mid_trace {
            chunks.sort_by_key(|chunk| index_of(chunk) == STDOUT);
        }
        self.is_mid_trace = chunks.last().is_some_and(|last| {
            let line = last.text.lines().next_back().unwrap_or_default();
            index_of(last) == STDERR
                && (line.starts_with([' ', '\t']) || !last.text.ends_with('\n'))
        });
        for chunk in chunks {
            let index = index_of(chunk);
            let spill = [&spills.stdout, &spills.stderr][index];
            if let Some(path) = spill {
                self.channels[index].offer_spill(path.as_ref());
            }
            let (text, gap_before) = (chunk.text.clone(), chunk.gap_before);
            self.backlog.push_back((index, Piece { text, gap_before, spilled: spill.is_some() }));
        }
        self.shed_backlog();
    }

    fn shed_backlog(&mut self) {
        let mut bytes: usize = self.backlog.iter().map(|(_, piece)| piece.text.len()).sum();
        let mut emptied = [false; 2];
        self.backlog.retain_mut(|(index, piece)| {
            if bytes <= MAX_BACKLOG_BYTES {
                return true;
            }
            bytes -= std::mem::take(&mut piece.text).len();
            piece.gap_before = true;
            // One empty piece stands for each channel's loss.
            !std::mem::replace(&mut emptied[*index], true)
        });
    }

    /// Keeps the first exit status reported.
    pub(super) fn end(&mut self, exit: Exit, now: UnixMillis) {
        self.end.get_or_insert((exit, now));
    }

    pub(super) fn ended_at(&self) -> Option<UnixMillis> {
        self.end.map(|(_, at)| at)
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// When [`Self::step`] next has something to do.
    pub(super) fn due(&self) -> Option<UnixMillis> {
        if self.has_backlog() || self.end.is_some() {
            return Some(UnixMillis(0));
        }
        let report = UnixMillis(self.last_report.0 + REPORT_PAUSE_MILLIS);
        let report = self.is_report_due.then_some(report);
        [self.release_at(), self.reader.deadline(), report].into_iter().flatten().min()
    }

    fn release_at(&self) -> Option<UnixMillis> {
        let holds = self.held.iter().any(|line| !line.is_empty());
        holds.then_some(UnixMillis(self.last_read.0 + HOLD_MILLIS))
    }

    /// Scans one slice, or tells the reader of silence.
    pub(super) fn step(&mut self, now: UnixMillis) -> Option<Report> {
        self.read(self.ended_at().unwrap_or(now));
        self.is_report_due = self.last_report.0.abs_diff(now.0) < REPORT_PAUSE_MILLIS;
        if self.is_report_due {
            return None;
        }
        self.reader.take_report().inspect(|_| self.last_report = now)
    }

    fn read(&mut self, now: UnixMillis) {
        let Some(&(index, ref piece)) = self.backlog.front() else {
            if self.release_at().is_some_and(|at| at <= now) {
                self.release_all(self.last_read);
            }
            self.reader.tick(now);
            return;
        };
        let bytes = match self.channels[index].step(piece) {
            Step::More(bytes) => bytes,
            Step::Done { lost_before, bytes } => {
                self.backlog.pop_front();
                if lost_before {
                    self.release(index, self.held[index].len(), now);
                    self.reader.gap(None, now);
                    self.mid_line = None;
                }
                bytes
            }
        };
        self.last_read = now;
        let held = &mut self.held[index];
        held.extend(bytes);
        let whole_lines = memchr::memrchr(b'\n', held).map_or(0, |end| end + 1);
        let ready =
            if held.len() - whole_lines > MAX_HELD_BYTES { held.len() } else { whole_lines };
        self.release(index, ready, now);
    }

    /// For a run that has ended and has no backlog.
    pub(super) fn finish(mut self) -> Option<Report> {
        let (exit, at) = self.end?;
        self.release_all(at);
        Some(self.reader.finish(exit, at))
    }

    fn release_all(&mut self, now: UnixMillis) {
        for index in [STDOUT, STDERR] {
            self.release(index, self.held[index].len(), now);
        }
    }

    fn release(&mut self, index: usize, length: usize, now: UnixMillis) {
        let bytes = &self.held[index][..length];
        let Some(&last) = bytes.last() else { return };
        if self.mid_line.is_some_and(|other| other != index) {
            self.reader.feed(b"\n", now);
        }
        self.reader.feed(bytes, now);
        self.mid_line = (last != b'\n').then_some(index);
        self.held[index].drain(..length);
    }
}
