//! One of a command's output channels, with its gaps filled from DSH's spill file.
//!
//! DSH's offsets leave out what was lost, and its text has replacement characters for bytes, so
//! the place in the file is found by counting line ends. From the first gap on, the file is the
//! source and the chunks only say that there is more; thus nothing is read twice.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use memchr::{memchr, memchr_iter, memmem, memrchr};

/// The most that is read from the file in one step.
const SLICE_BYTES: usize = 32 * 1024;
/// How much of the file's end is looked for in the chunk that follows it.
const SEAM_BYTES: usize = 256;

/// A chunk that waits to be scanned.
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) gap_before: bool,
    /// Whether the spill file holds it.
    pub(super) spilled: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    /// Bytes from the file. More of this piece follows.
    More(Vec<u8>),
    /// The piece's last bytes.
    Done { lost_before: bool, bytes: Vec<u8> },
}

#[derive(Default)]
pub(super) struct Channel {
    spill: Spill,
    /// How far the chunks got before the first gap, less what the file has been read past.
    seen: Position,
    /// The last bytes of the file.
    seam: Vec<u8>,
}

#[derive(Default)]
enum Spill {
    #[default]
    NotYet,
    /// Opened early, since that keeps it readable after DSH has deleted it.
    Spare(File),
    Following(File),
    /// The file has ended, or the offset in it is no longer known.
    Useless,
}

#[derive(Default)]
struct Position {
    lines: usize,
    /// Bytes into the next line.
    column: usize,
}

impl Position {
    fn advance(&mut self, bytes: &[u8]) {
        self.lines += memchr_iter(b'\n', bytes).count();
        self.column = memrchr(b'\n', bytes)
            .map_or(self.column + bytes.len(), |line_end| bytes.len() - line_end - 1);
    }

    /// Counts down through `bytes`, and returns how many of them lie before the position.
    fn skip(&mut self, bytes: &[u8]) -> usize {
        let mut start = 0;
        while self.lines > 0 {
            let Some(end) = memchr(b'\n', &bytes[start..]) else { return bytes.len() };
            start = start + end + 1;
            self.lines -= 1;
        }
        // Replacement characters can make the column too great, but never past its line's end.
        self.column = self.column.min(memchr(b'\n', &bytes[start..]).unwrap_or(usize::MAX));
        let within = self.column.min(bytes.len() - start);
        self.column -= within;
        start + within
    }
}

impl Channel {
    /// For a command whose earlier output someone else has counted.
    pub(super) fn forgo_spill(&mut self) {
        self.spill = Spill::Useless;
    }

    pub(super) fn offer_spill(&mut self, path: &Path) {
        // Opening anything but a plain file could block.
        if matches!(self.spill, Spill::NotYet)
            && fs::metadata(path).is_ok_and(|metadata| metadata.is_file())
            && let Ok(file) = File::open(path)
        {
            self.spill = Spill::Spare(file);
        }
    }

    /// Gives the next bytes up to the end of `piece`.
    pub(super) fn step(&mut self, piece: &Piece) -> Step {
        let text = piece.text.as_bytes();
        match std::mem::replace(&mut self.spill, Spill::Useless) {
            Spill::Following(file) => self.follow(file, piece),
            Spill::Spare(file) if piece.gap_before => self.follow(file, piece),
            spill => {
                if !piece.gap_before {
                    self.spill = spill;
                    self.seen.advance(text);
                }
                Step::Done { lost_before: piece.gap_before, bytes: text.to_vec() }
            }
        }
    }

    fn follow(&mut self, mut file: File, piece: &Piece) -> Step {
        let mut bytes = Vec::with_capacity(SLICE_BYTES);
        match file.by_ref().take(SLICE_BYTES as u64).read_to_end(&mut bytes) {
            Ok(1..) => {
                self.spill = Spill::Following(file);
                self.seam.extend(&bytes[bytes.len().saturating_sub(SEAM_BYTES)..]);
                self.seam.drain(..self.seam.len().saturating_sub(SEAM_BYTES));
                bytes.drain(..self.seen.skip(&bytes));
                Step::More(bytes)
            }
            // A file that ends before the chunks did was given up earlier.
            Ok(0) if piece.spilled && self.seen.lines == 0 && !self.seam.is_empty() => {
                self.spill = Spill::Following(file);
                Step::Done { lost_before: false, bytes }
            }
            _ => self.rejoin(piece.text.as_bytes()),
        }
    }

    /// Returns to the chunks after the file's end, which the first of them may overlap.
    fn rejoin(&self, text: &[u8]) -> Step {
        let seam = Some(&self.seam).filter(|seam| !seam.is_empty() && self.seen.lines == 0);
        let first = seam.and_then(|seam| memmem::find(text, seam));
        let last = seam.and_then(|seam| memmem::rfind(text, seam));
        let start = last.map_or(0, |at| at + self.seam.len());
        Step::Done { lost_before: last.is_none() || first != last, bytes: text[start..].to_vec() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes that come of `pieces`, with `|` for each loss.
    fn read(spill: Option<&[u8]>, pieces: &[(&str, bool, bool)]) -> Vec<u8> {
        let mut channel = Channel::default();
        let mut all = Vec::new();
        if let Some(content) = spill {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, content).unwrap();
            channel.offer_spill(file.path());
        }
        for &(text, gap_before, spilled) in pieces {
            let piece = Piece { text: text.to_owned(), gap_before, spilled };
            loop {
                match channel.step(&piece) {
                    Step::More(bytes) => all.extend(bytes),
                    Step::Done { lost_before, bytes } => {
                        all.extend(lost_before.then_some(b'|').into_iter().chain(bytes));
                        break;
                    }
                }
            }
        }
        all
    }

    fn numbered(lines: std::ops::Range<usize>) -> String {
        lines.map(|number| format!("line {number}\n")).collect()
    }

    #[test]
    fn a_gap_is_filled_and_nothing_comes_twice_wherever_it_falls() {
        let whole = numbered(0..9000);
        for cut in [0, 3, 7, SLICE_BYTES - 1, SLICE_BYTES, SLICE_BYTES + 1, 70_001] {
            let pieces = [(&whole[..cut], false, false), ("x", true, true), ("y", false, true)];
            assert!(read(Some(whole.as_bytes()), &pieces) == whole.as_bytes(), "cut at {cut}");
        }
    }

    #[test]
    fn replacement_characters_do_not_shift_the_place() {
        let pieces = [("\u{fffd}\u{fffd}\na\u{fffd}", false, false), ("end\n", true, true)];
        let read = read(Some(b"\xff\xff\na\xff\nlost\nend\n"), &pieces);
        assert_eq!(String::from_utf8(read).unwrap(), "\u{fffd}\u{fffd}\na\u{fffd}\nlost\nend\n");
    }

    #[test]
    fn a_gap_that_no_file_covers_is_a_loss() {
        assert_eq!(read(None, &[("a\n", false, false), ("z\n", true, true)]), b"a\n|z\n");
        assert_eq!(read(Some(b"a\nb\n"), &[("z\n", true, false)]), b"a\nb\n|z\n");
        let past_its_end = [("a\nb\nc\n", false, false), ("z\n", true, false)];
        assert_eq!(read(Some(b"a\n"), &past_its_end), b"a\nb\nc\n|z\n");
    }

    #[test]
    fn the_chunk_that_overlaps_a_deleted_file_continues_it() {
        let file = numbered(0..100);
        let overlapping = numbered(50..120);
        let pieces = [("", true, true), (&overlapping, false, false), ("end", false, false)];
        assert_eq!(read(Some(file.as_bytes()), &pieces), (numbered(0..120) + "end").as_bytes());
    }
}
