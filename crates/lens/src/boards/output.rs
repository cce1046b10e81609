//! One command's output, from its arrival to the reader.
//!
//! Both channels go through one reader, since a run has one verdict.

use std::collections::VecDeque;

use dshlens_errors::{Exit, LineMerger, Report, RunReader, UnixMillis};
use dshlens_harness::protocol::{Chunk, Spills};

use super::channel::{Channel, Piece, Step};

/// Unscanned text beyond this is replaced by a gap, which the spill file may fill.
const MAX_BACKLOG_BYTES: usize = 2 * 1024 * 1024;
/// An unfinished line is handed over when it has waited this long.
const HOLD_MILLIS: u64 = 300;
/// The least time between two reports, each of which is a write to the disk.
const REPORT_PAUSE_MILLIS: u64 = 100;
const STDOUT: usize = 0;
const STDERR: usize = 1;

pub(super) struct CommandOutput {
    reader: RunReader,
    channels: [Channel; 2],
    merger: LineMerger,
    last_read: UnixMillis,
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
            merger: LineMerger::default(),
            last_read: now,
            is_mid_trace: false,
            backlog: VecDeque::new(),
            end: None,
            last_report: UnixMillis(0),
            is_report_due: false,
        }
    }

    /// Marks the earlier output as missed. It is not read back, as it may be on the board already.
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
            let text = chunk.text.clone();
            let gap_before = chunk.gap_before;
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
        self.merger.is_holding().then_some(UnixMillis(self.last_read.0 + HOLD_MILLIS))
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
                let bytes = self.merger.flush();
                self.feed(&bytes, self.last_read);
            }
            self.reader.tick(now);
            return;
        };
        let bytes = match self.channels[index].step(piece) {
            Step::More(bytes) => bytes,
            Step::Done { lost_before, bytes } => {
                self.backlog.pop_front();
                if lost_before {
                    let held = self.merger.flush_before_gap(index);
                    self.feed(&held, now);
                    self.reader.gap(None, now);
                }
                bytes
            }
        };
        self.last_read = now;
        let ready = self.merger.push(index, &bytes);
        self.feed(&ready, now);
    }

    /// For a run that has ended and has no backlog.
    pub(super) fn finish(mut self) -> Option<Report> {
        let (exit, at) = self.end?;
        let bytes = self.merger.flush();
        self.feed(&bytes, at);
        Some(self.reader.finish(exit, at))
    }

    /// The reader takes any call for output, which would end a silence.
    fn feed(&mut self, bytes: &[u8], now: UnixMillis) {
        if !bytes.is_empty() {
            self.reader.feed(bytes, now);
        }
    }
}
