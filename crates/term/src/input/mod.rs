//! Turns what the terminal sends into keys and pastes. The time is handed in.

mod burst;
mod decoder;

use std::time::Instant;

use burst::BurstDetector;
use decoder::Decoder;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Alt(char),
    Enter,
    /// Shift-enter, alt-enter or ctrl-j.
    Newline,
    CtrlEnter,
    Tab,
    BackTab,
    Escape,
    Backspace,
    WordBackspace,
    Delete,
    WordDelete,
    Up,
    AltUp,
    Down,
    Left,
    Right,
    WordLeft,
    WordRight,
    Home,
    End,
    PageUp,
    PageDown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    /// Its lines end in `\n`.
    Paste(String),
}

#[derive(Default)]
pub struct InputReader {
    decoder: Decoder,
    bursts: BurstDetector,
}

impl InputReader {
    /// Call with whatever was read, and with nothing once the deadline has come.
    pub fn feed(&mut self, bytes: &[u8], now: Instant) -> Vec<Input> {
        let decoded = self.decoder.feed(bytes, now);
        self.bursts.feed(decoded, now)
    }

    /// When to call `feed` again, to release input that was held in case more followed.
    pub fn deadline(&self) -> Option<Instant> {
        self.decoder.deadline().into_iter().chain(self.bursts.deadline()).min()
    }
}

fn paste(text: &str) -> Input {
    Input::Paste(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Feeds each chunk at its time in milliseconds, and then waits.
    fn read(chunks: &[(u64, &[u8])]) -> Vec<Input> {
        let mut reader = InputReader::default();
        let start = Instant::now();
        let mut inputs = Vec::new();
        for &(millis, bytes) in chunks.iter().chain(&[(60_000, &b""[..])]) {
            let now = start + Duration::from_millis(millis);
            while let Some(deadline) = reader.deadline().filter(|deadline| *deadline <= now) {
                inputs.extend(reader.feed(b"", deadline));
            }
            inputs.extend(reader.feed(bytes, now));
        }
        inputs
    }

    fn keys(keys: &[Key]) -> Vec<Input> {
        keys.iter().copied().map(Input::Key).collect()
    }

    #[test]
    fn every_spelling_of_a_key_decodes() {
        let cases: &[(&[u8], Key)] = &[
            (b"\x1b[13;2u", Key::Newline),
            (b"\x1b[27;2;13~", Key::Newline),
            (b"\x1b\r", Key::Newline),
            (b"\n", Key::Newline),
            (b"\x1b[106;5u", Key::Newline),
            (b"\x1b[13;5u", Key::CtrlEnter),
            (b"\x1b[57414u", Key::Enter),
            (b"\x1b[57399;129u", Key::Char('0')),
            (b"\x1b[57408u", Key::Char('9')),
            (b"\x1b[57409u", Key::Char('.')),
            (b"\x1b[57413u", Key::Char('+')),
            (b"\x1b[57416u", Key::Char(',')),
            (b"\x1b[57417u", Key::Left),
            (b"\x1b[57418;5u", Key::WordRight),
            (b"\x1b[57420u", Key::Down),
            (b"\x1b[57421u", Key::PageUp),
            (b"\x1b[57424u", Key::End),
            (b"\x1b[57426u", Key::Delete),
            (b"\x1b[99;5u", Key::Ctrl('c')),
            (b"\x1b[99;133u", Key::Ctrl('c')),
            (b"\x1b[1089::99;5u", Key::Ctrl('c')),
            (b"\x1b[45;6u", Key::Ctrl('_')),
            (b"\x1f", Key::Ctrl('_')),
            (b"\x1b", Key::Escape),
            (b"\x1b[27u", Key::Escape),
            (b"\x1bb", Key::Alt('b')),
            (b"\x1b\x7f", Key::WordBackspace),
            (b"\x1bOA", Key::Up),
            (b"\x1b[1;3A", Key::AltUp),
            (b"\x1b\x1b[A", Key::AltUp),
            (b"\x1b[1;5D", Key::WordLeft),
            (b"\x1b[3~", Key::Delete),
            (b"\x1b[Z", Key::BackTab),
            ("你".as_bytes(), Key::Char('你')),
        ];
        for (bytes, key) in cases {
            assert_eq!(read(&[(0, bytes)]), keys(&[*key]), "{bytes:?}");
            let one_by_one: Vec<_> = bytes.chunks(1).map(|byte| (0, byte)).collect();
            assert_eq!(read(&one_by_one), keys(&[*key]), "{bytes:?} in pieces");
        }
    }

    #[test]
    fn reports_and_broken_bytes_type_nothing() {
        assert_eq!(
            read(&[(0, b"\x1b[12;40R\x1b[?64;1c\xff\x1b[I"), (900, b"a")]),
            keys(&[Key::Char('a')])
        );
    }

    #[test]
    fn super_hyper_meta_and_unbound_functional_keys_do_nothing() {
        let unbound =
            ["99;9u", "99;13u", "99;17u", "99;33u", "13;9u", "27;9;99~", "57425u", "57376u"];
        for sequence in unbound {
            assert_eq!(read(&[(0, format!("\x1b[{sequence}").as_bytes())]), [], "{sequence}");
        }
    }

    #[test]
    fn an_over_long_sequence_types_nothing_however_it_is_split() {
        let bytes = format!("\x1b[{}Aa", "1;".repeat(200));
        for length in [1, 70, bytes.len()] {
            let pieces: Vec<_> = bytes.as_bytes().chunks(length).map(|piece| (0, piece)).collect();
            assert_eq!(read(&pieces), keys(&[Key::Char('a')]));
        }
    }

    #[test]
    fn a_bracketed_paste_is_text_however_it_is_split() {
        let chunks: &[(u64, &[u8])] =
            &[(0, b"\x1b[200~a\r\n\x03"), (400, b"b\r\x1b[20"), (800, b"1~")];
        assert_eq!(read(chunks), [Input::Paste("a\n\x03b\n".into())]);
    }

    #[test]
    fn an_unbracketed_paste_sends_nothing() {
        let chunks: &[(u64, &[u8])] = &[(0, b"a\r\tb\r"), (60, b"c\r"), (120, b"\r")];
        assert_eq!(read(chunks), [Input::Paste("a\n\tb\nc\n\n".into())]);
        let by_line: &[(u64, &[u8])] = &[(0, b"a\r"), (20, b"b\r")];
        assert_eq!(read(by_line), [Input::Key(Key::Char('a')), Input::Paste("\nb\n".into())]);
    }

    #[test]
    fn a_line_and_its_enter_that_arrive_together_are_typing() {
        let typed = keys(&[Key::Char('h'), Key::Char('i'), Key::Enter]);
        assert_eq!(read(&[(0, b"hi\r")]), typed);
        assert_eq!(read(&[(0, b"h"), (90, b"i"), (180, b"\r")]), typed);
    }
}
