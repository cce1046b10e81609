//! Claude Code's auto memory: where a project's index lives, and how much of it is sent.

use std::path::Path;

use super::Directories;
use super::loader::{Loaded, Loader, Origin};
use super::settings::Settings;

use crate::text;

const MAX_LINES: usize = 200;
const MAX_CHARS: usize = 25_000;
const MAX_SLUG_CHARS: usize = 200;

pub(super) fn load(
    place: &Directories,
    settings: &Settings,
    loader: &mut Loader,
) -> Option<Loaded> {
    if !settings.has_memory {
        return None;
    }
    let usual = || place.records_of(&place.main).join("memory");
    let path = settings.memory_dir.clone().unwrap_or_else(usual).join("MEMORY.md");
    let mut memory = loader.file(&path, Origin::Memory).pop()?;
    let whole = &memory.document.text;
    let indent = whole.len() - whole.trim_start_matches(text::is_js_space).len();
    let text = text::js_trim(whole);
    let past_lines = text.match_indices('\n').nth(MAX_LINES - 1).map(|(offset, _)| offset);
    if let Some(overflow) = past_lines.into_iter().chain(text::js_overflow(text, MAX_CHARS)).min() {
        memory.cut_at_line_before(indent + overflow);
    }
    Some(memory)
}

/// The name of a directory's folder under `projects`. A long one is cut and ends in a hash.
pub(super) fn slug(dir: &Path) -> String {
    let units: Vec<u16> = dir.to_string_lossy().encode_utf16().collect();
    let plain = |&unit: &u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    let name: String = units.iter().take(MAX_SLUG_CHARS).map(plain).collect();
    if units.len() <= MAX_SLUG_CHARS {
        return name;
    }
    let hash =
        units.iter().fold(0_i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let quotients = std::iter::successors(Some(hash.unsigned_abs()), |rest| {
        Some(rest / 36).filter(|&rest| rest > 0)
    });
    let digits: Vec<char> = quotients.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{name}-{}", digits.iter().rev().collect::<String>())
}
