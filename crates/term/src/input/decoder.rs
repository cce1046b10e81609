//! Decodes keys in the legacy, xterm and kitty spellings, and bracketed pastes.

use std::time::{Duration, Instant};

use super::{Input, Key, paste};
use crate::editor::MAX_TEXT_BYTES;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// A lone escape is the key unless a sequence follows this soon.
const ESCAPE_WAIT: Duration = Duration::from_millis(30);
const SEQUENCE_WAIT: Duration = Duration::from_millis(500);
/// A paste whose end mark was lost must not swallow the keyboard.
const PASTE_WAIT: Duration = Duration::from_secs(3);
const MAX_SEQUENCE_BYTES: usize = 64;
/// More than a draft holds, even once each CRLF has become one byte.
const MAX_PASTE_BYTES: usize = 2 * (MAX_TEXT_BYTES + 1);

const SHIFT: u32 = 1;
const ALT: u32 = 2;
const CTRL: u32 = 4;
/// Super, hyper and meta. The bits above them are caps lock and num lock.
const UNBOUND_MODIFIERS: u32 = 8 | 16 | 32;

/// Kitty's code for the keypad's 0. The keys of `KEYPAD_CHARACTERS` follow in order.
const KEYPAD_ZERO: u32 = 57399;
const KEYPAD_CHARACTERS: &[u8] = b"0123456789./*-+\r=,";

#[derive(Default)]
pub(super) struct Decoder {
    undecoded: Vec<u8>,
    /// Inside a bracketed paste: how much of `undecoded` is known to hold no end mark.
    pasted: Option<usize>,
    last_read: Option<Instant>,
}

impl Decoder {
    pub(super) fn deadline(&self) -> Option<Instant> {
        let wait = match self.undecoded.as_slice() {
            _ if self.pasted.is_some() => PASTE_WAIT,
            [] => return None,
            [ESC] | [ESC, _] => ESCAPE_WAIT,
            _ => SEQUENCE_WAIT,
        };
        Some(self.last_read? + wait)
    }

    pub(super) fn feed(&mut self, bytes: &[u8], now: Instant) -> Vec<Input> {
        if bytes.is_empty() {
            let overdue = self.deadline().is_some_and(|deadline| deadline <= now);
            return if overdue { self.give_up_waiting() } else { Vec::new() };
        }
        self.last_read = Some(now);
        self.undecoded.extend_from_slice(bytes);
        let mut inputs = Vec::new();
        let mut at = 0;
        loop {
            let rest = &self.undecoded[at..];
            if let Some(searched) = self.pasted {
                let end =
                    rest[searched..].windows(PASTE_END.len()).position(|mark| mark == PASTE_END);
                let Some(length) = end.map(|end| searched + end) else {
                    // An over-long paste is refused anyway, so only its start is kept.
                    let clear = rest.len().saturating_sub(PASTE_END.len());
                    let kept = clear.min(MAX_PASTE_BYTES);
                    self.undecoded.drain(at + kept..at + clear);
                    self.pasted = Some(kept);
                    break;
                };
                inputs.push(paste(&String::from_utf8_lossy(&rest[..length])));
                self.pasted = None;
                at += length + PASTE_END.len();
            } else if rest.starts_with(PASTE_START) {
                self.pasted = Some(0);
                at += PASTE_START.len();
            } else if let Some((length, key)) = next_key(rest, 0) {
                inputs.extend(key.map(Input::Key));
                at += length;
            } else {
                break;
            }
        }
        self.undecoded.drain(..at);
        if self.pasted.is_none() {
            // Keeps the start of an over-long sequence, so that its end is recognised and dropped.
            self.undecoded.truncate(2 * MAX_SEQUENCE_BYTES);
        }
        inputs
    }

    fn give_up_waiting(&mut self) -> Vec<Input> {
        let undecoded = std::mem::take(&mut self.undecoded);
        match undecoded.as_slice() {
            text if self.pasted.take().is_some() => vec![paste(&String::from_utf8_lossy(text))],
            [ESC] | [ESC, ESC] => vec![Input::Key(Key::Escape); undecoded.len()],
            _ => Vec::new(),
        }
    }
}

/// The length of the first sequence and its key, if it is one; `None` while it is incomplete.
fn next_key(bytes: &[u8], modifiers: u32) -> Option<(usize, Option<Key>)> {
    match bytes {
        [] | [ESC] | [ESC, b'O' | ESC] => None,
        [ESC, b'[', body @ ..] => {
            let end = body.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            if body[end].is_ascii_graphic() {
                let key = sequence_key(&body[..end], body[end], modifiers);
                Some((end + 3, key.filter(|_| end <= MAX_SEQUENCE_BYTES)))
            } else {
                Some((end + 2, None))
            }
        }
        [ESC, b'O', letter, ..] => Some((3, sequence_key(b"", *letter, modifiers))),
        [ESC, ESC, next, ..] if !b"[O".contains(next) => Some((1, Some(Key::Escape))),
        [ESC, rest @ ..] => next_key(rest, ALT).map(|(length, key)| (length + 1, key)),
        [control @ (0x01..=0x08 | 0x0a..=0x0c | 0x0e..=0x1a), ..] => {
            Some((1, modified(char::from(control + b'a' - 1), modifiers | CTRL)))
        }
        [0x1f, ..] => Some((1, Some(Key::Ctrl('_')))),
        _ => {
            let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next()?;
            match chunk.valid().chars().next() {
                Some(character) => Some((character.len_utf8(), modified(character, modifiers))),
                None if std::str::from_utf8(bytes).is_err_and(|bad| bad.error_len().is_none()) => {
                    None
                }
                None => Some((chunk.invalid().len(), None)),
            }
        }
    }
}

fn sequence_key(parameters: &[u8], last: u8, modifiers: u32) -> Option<Key> {
    let parameters = std::str::from_utf8(parameters).ok()?;
    let number = |index| parameters.split(';').nth(index)?.split(':').next()?.parse::<u32>().ok();
    let modifiers = modifiers | number(1).unwrap_or(1).saturating_sub(1);
    if modifiers & UNBOUND_MODIFIERS != 0 {
        return None;
    }
    let base_layout = parameters
        .split(';')
        .next()
        .and_then(|key| char::from_u32(key.split(':').nth(2)?.parse().ok()?));
    let by_word = modifiers & (ALT | CTRL) != 0;
    Some(match (last, number(0)) {
        (b'M', None) => return modified('\r', modifiers),
        // Kitty gives functional keys private-use code points.
        (b'u', Some(code @ 0xe000..=0xf8ff)) => return keypad_key(code, modifiers),
        // On a layout such as the Russian one, ctrl-c is known by the key's place.
        (b'u', Some(0x80..)) if by_word && base_layout.is_some() => {
            return modified(base_layout?, modifiers);
        }
        (b'u', code) => return modified(char::from_u32(code?)?, modifiers),
        (b'~', Some(27)) => return modified(char::from_u32(number(2)?)?, modifiers),
        (b'A', _) if modifiers & ALT != 0 => Key::AltUp,
        (b'A', _) => Key::Up,
        (b'B', _) => Key::Down,
        (b'C', _) if by_word => Key::WordRight,
        (b'C', _) => Key::Right,
        (b'D', _) if by_word => Key::WordLeft,
        (b'D', _) => Key::Left,
        (b'H', _) | (b'~', Some(1 | 7)) => Key::Home,
        (b'F', _) | (b'~', Some(4 | 8)) => Key::End,
        (b'Z', _) => Key::BackTab,
        (b'~', Some(3)) if by_word => Key::WordDelete,
        (b'~', Some(3)) => Key::Delete,
        (b'~', Some(5)) => Key::PageUp,
        (b'~', Some(6)) => Key::PageDown,
        _ => return None,
    })
}

/// A key of the keypad acts as its twin on the main keyboard.
fn keypad_key(code: u32, modifiers: u32) -> Option<Key> {
    let twin = |parameters: &[u8], last| sequence_key(parameters, last, modifiers);
    match code {
        57417 => twin(b"", b'D'),
        57418 => twin(b"", b'C'),
        57419 => twin(b"", b'A'),
        57420 => twin(b"", b'B'),
        57421 => twin(b"5", b'~'),
        57422 => twin(b"6", b'~'),
        57423 => twin(b"", b'H'),
        57424 => twin(b"", b'F'),
        57426 => twin(b"3", b'~'),
        _ => {
            let character = KEYPAD_CHARACTERS.get(code.checked_sub(KEYPAD_ZERO)? as usize)?;
            modified(char::from(*character), modifiers)
        }
    }
}

fn modified(character: char, modifiers: u32) -> Option<Key> {
    let [shift, alt, ctrl] = [SHIFT, ALT, CTRL].map(|bit| modifiers & bit != 0);
    Some(match character {
        '\r' if ctrl => Key::CtrlEnter,
        '\r' if shift || alt => Key::Newline,
        '\r' => Key::Enter,
        '\t' if shift => Key::BackTab,
        '\t' => Key::Tab,
        '\x1b' => Key::Escape,
        '\x7f' if alt || ctrl => Key::WordBackspace,
        '\x7f' => Key::Backspace,
        'j' if ctrl => Key::Newline,
        'h' if ctrl => Key::Backspace,
        'm' if ctrl => Key::Enter,
        '[' if ctrl => Key::Escape,
        '-' | '/' if ctrl => Key::Ctrl('_'),
        '-' if alt && shift => Key::Alt('_'),
        _ if character.is_control() => return None,
        _ if ctrl => Key::Ctrl(character.to_ascii_lowercase()),
        _ if alt => Key::Alt(character),
        _ if shift => Key::Char(character.to_ascii_uppercase()),
        _ => Key::Char(character),
    })
}
