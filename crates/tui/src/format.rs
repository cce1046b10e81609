//! Figures and paths as people read and type them.

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// How long before `now` a time was, both in milliseconds.
pub(crate) fn age(time: u64, now: u64) -> String {
    match now.saturating_sub(time) / 60_000 {
        0 => "now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

/// At most three digits and a unit.
pub(crate) fn short(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..99_950 => format!("{:.1}k", number as f64 / 1e3),
        99_950..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// `noun` is singular, and its plural regular.
pub(crate) fn count(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

pub(crate) fn home_relative(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| Some(path.strip_prefix(home).ok()?.to_owned())) {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => format!("~/{}", rest.display()),
        None => path.display().to_string(),
    }
}

/// A path as it is typed, or as a terminal quotes a file that is dropped on it.
pub(crate) fn path_argument(cwd: &Path, argument: &str) -> PathBuf {
    let words = shell_words::split(argument).ok().filter(|words| words.len() == 1);
    let path = words.as_ref().map_or(argument, |words| &words[0]);
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => cwd.join(path),
    }
}

/// The start of `text` on one line, enough to fill any row.
pub(crate) fn one_line(text: &str) -> String {
    text[..text.floor_char_boundary(1024)].split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_stay_short() {
        assert_eq!([999, 1_250, 99_999, 999_999].map(short), ["999", "1.2k", "100k", "1.0M"]);
        assert_eq!(
            [59, 61, 3_720].map(Duration::from_secs).map(duration),
            ["59s", "1m 01s", "1h 02m"]
        );
    }
}
