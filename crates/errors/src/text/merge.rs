//! Joins a command's two streams into one.

/// An unfinished line is passed on when it is longer than this.
const MAX_HELD_BYTES: usize = 64 * 1024;

/// Joins stdout (stream 0) and stderr (stream 1) so that neither cuts into a line of the other.
/// Its methods return the bytes that are ready for a [`RunReader`](crate::RunReader).
#[derive(Debug, Default)]
pub struct LineMerger {
    /// Each stream's unfinished line.
    held: [Vec<u8>; 2],
    /// The stream whose unfinished line was passed on last.
    mid_line: Option<usize>,
}

impl LineMerger {
    /// Takes the next bytes of a stream.
    pub fn push(&mut self, stream: usize, bytes: &[u8]) -> Vec<u8> {
        let held = &mut self.held[stream];
        held.extend_from_slice(bytes);
        let whole_lines = memchr::memrchr(b'\n', held).map_or(0, |end| end + 1);
        let is_too_long = held.len() - whole_lines > MAX_HELD_BYTES;
        let ready = if is_too_long { held.len() } else { whole_lines };
        self.take(stream, ready)
    }

    /// Whether an unfinished line is held back.
    pub fn is_holding(&self) -> bool {
        self.held.iter().any(|line| !line.is_empty())
    }

    /// Gives up both unfinished lines.
    pub fn flush(&mut self) -> Vec<u8> {
        [0, 1].map(|stream| self.take(stream, self.held[stream].len())).concat()
    }

    /// Gives up the unfinished line of a stream whose next bytes were lost.
    pub fn flush_before_gap(&mut self, stream: usize) -> Vec<u8> {
        let bytes = self.take(stream, self.held[stream].len());
        self.mid_line = None;
        bytes
    }

    fn take(&mut self, stream: usize, length: usize) -> Vec<u8> {
        let rest = self.held[stream].split_off(length);
        let mut bytes = std::mem::replace(&mut self.held[stream], rest);
        let Some(&last) = bytes.last() else { return bytes };
        if self.mid_line.is_some_and(|other| other != stream) {
            bytes.insert(0, b'\n');
        }
        self.mid_line = (last != b'\n').then_some(stream);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_stream_cuts_into_a_line_of_the_other() {
        let mut merger = LineMerger::default();
        assert_eq!(merger.push(0, b"one\ntw"), b"one\n");
        assert_eq!(merger.push(1, b"Error\nha"), b"Error\n");
        assert_eq!(merger.push(0, b"o\nthree"), b"two\n");
        assert_eq!(merger.flush(), b"three\nha");
        assert_eq!(merger.push(1, b"lf\n"), b"lf\n");
        assert!(!merger.is_holding());
    }
}
