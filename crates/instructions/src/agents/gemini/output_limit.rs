//! Files that a read adds travel in the tool's output, which Gemini CLI cuts at 64 KiB.

use std::path::Path;

use crate::codes::Reason;
use crate::files::Entry;
use crate::report::{AgentReport, Skipped, Source};
use crate::start::Start;
use crate::text;

/// Less the notices of the added files and of the cut.
const ROOM: u64 = 65_536 - 92;
/// The two labels around a file, apart from its path in each.
const LABEL_BYTES: u64 = 55;

/// Cuts the sources from `first` on, which came with reading `file`.
pub(super) fn apply(start: Start, file: &Path, first: usize, report: &mut AgentReport) {
    let own = if let Entry::File { size } = start.files.entry(file) { size } else { 0 };
    let added = report.sources.split_off(first);
    let mut output = Output { start, room: ROOM.saturating_sub(own), kept: Vec::new() };
    while output.kept.len() < added.len() {
        output.add(&added);
    }
    for (source, kept) in added.into_iter().zip(output.kept) {
        let content = start.files.content(&source.path);
        if kept == 0 {
            let detail = "it comes in a tool's output, of which Gemini CLI keeps 64 KiB";
            report.skipped.push(Skipped::new(&source.path, Reason::OverBudget, detail));
        } else if let Some(content) = content.filter(|content| kept < content.size) {
            let line = text::line_at(&content.bytes, kept as usize);
            report.sources.push(source.cut_to(kept, Some(line)));
        } else {
            report.sources.push(source);
        }
    }
}

struct Output<'a> {
    start: Start<'a>,
    room: u64,
    /// How many bytes of each source fit.
    kept: Vec<u64>,
}

impl Output<'_> {
    /// Adds the next source, with its imports in their places.
    fn add(&mut self, sources: &[Source]) {
        let index = self.kept.len();
        let source = &sources[index];
        self.kept.push(0);
        let Some(content) = self.start.files.content(&source.path) else { return };
        let name_bytes = match source.reason {
            Reason::Import => source.path.file_name().unwrap_or_default().len(),
            _ => source.path.as_os_str().len(),
        };
        let label = LABEL_BYTES / 2 + name_bytes as u64;
        self.take(label);
        let mut written = 0;
        while let Some(next) = sources.get(self.kept.len())
            && let Some(import) = next.imported_by.get(source.imported_by.len())
        {
            let lines = content.bytes.split_inclusive(|&byte| byte == b'\n').take(import.line - 1);
            let offset = lines.map(<[u8]>::len).sum::<usize>() as u64;
            self.kept[index] += self.take(offset - written);
            written = offset;
            self.add(sources);
        }
        self.kept[index] += self.take(content.size - written);
        self.take(label);
    }

    fn take(&mut self, bytes: u64) -> u64 {
        let taken = bytes.min(self.room);
        self.room -= taken;
        taken
    }
}
