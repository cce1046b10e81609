//! The lines that were read last, so that looking back need not clean and split them again.

use std::ops::Range;

use super::Line;

/// This is also how many lines that carriage returns overwrote in the current one can be seen.
const MAX_LINES: usize = 256;

/// A ring, whose strings are reused.
#[derive(Default)]
pub(crate) struct RecentLines {
    lines: Vec<KeptLine>,
    kept: usize,
    /// How many line feeds precede the line that is being read.
    position: u64,
    /// The position of the last line that had to make room.
    last_dropped: Option<u64>,
}

#[derive(Default)]
pub(super) struct KeptLine {
    pub(super) names: [String; 2],
    /// Where its text is in the raw line. A line that needed cleaning has it in `cleaned`.
    range: Option<Range<usize>>,
    cleaned: String,
    /// Of its raw line, which it may share with others.
    pub(super) raw_size: usize,
    position: u64,
}

#[inline]
fn replace(old: &mut String, new: &str) {
    old.clear();
    // Most lines have no names, and copying nothing still takes a call.
    if !new.is_empty() {
        old.push_str(new);
    }
}

impl KeptLine {
    /// `raw` starts with its raw line.
    pub(super) fn text<'a>(&'a self, raw: &'a str) -> &'a str {
        self.range.clone().map_or(&self.cleaned, |range| &raw[range])
    }
}

impl RecentLines {
    /// Goes past this many line feeds.
    pub(crate) fn advance(&mut self, count: usize) {
        self.position += count as u64;
    }

    /// `range` is where the line's text is in its raw line, unless that needed cleaning.
    #[inline]
    pub(crate) fn keep(&mut self, line: Line, range: Option<Range<usize>>, raw_size: usize) {
        if self.lines.len() < MAX_LINES {
            self.lines.push(KeptLine::default());
        } else {
            self.last_dropped = Some(self.lines[self.kept % MAX_LINES].position);
        }
        let kept = &mut self.lines[self.kept % MAX_LINES];
        replace(&mut kept.names[0], line.names[0]);
        replace(&mut kept.names[1], line.names[1]);
        replace(&mut kept.cleaned, if range.is_some() { "" } else { line.text });
        kept.range = range;
        kept.raw_size = raw_size;
        kept.position = self.position;
        self.kept += 1;
    }

    /// The line that was kept before `later` others, with how many line feeds back it is. A raw
    /// line of which a part has been dropped must be read again.
    pub(super) fn get(&self, later: usize) -> Option<(u64, &KeptLine)> {
        let index = (later < self.lines.len()).then(|| (self.kept - 1 - later) % MAX_LINES)?;
        let line = &self.lines[index];
        let distance = self.position - line.position;
        (distance == 0 || self.last_dropped != Some(line.position)).then_some((distance, line))
    }
}
