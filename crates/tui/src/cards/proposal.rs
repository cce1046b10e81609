//! A call that waits for an approval.

use dshlens_harness::card::CardBody;
use dshlens_lens::transcript::ToolRun;
use dshlens_term::{Line, Role};

use super::{Detail, diff, title};

/// All of what a call would do, for the user who must approve it.
pub(crate) fn proposed(run: &ToolRun, reason: &str) -> Vec<Line> {
    let mut rows = match run.title() {
        Some(_) => title(run, "", Detail::Full),
        None => Vec::new(),
    };
    rows.iter_mut().skip(1).for_each(|row| *row = Line::plain("  ").then(row));
    let diffs = match run.call_card.as_ref().map(|card| &card.body) {
        Some(CardBody::Diff { diffs }) => diffs.as_slice(),
        _ => &[],
    };
    rows.extend(diff(diffs, "").lines);
    // A card leaves out what it thinks minor, such as the directory that a command runs in.
    let is_shown = |name: &str, value: &str| {
        (run.is_command() && run.title() == Some(value))
            || (matches!(name, "sandbox_permissions" | "justification") && reason.contains(value))
            || diffs.iter().any(|file| {
                [Some(&file.path), file.old_text.as_ref(), Some(&file.new_text)]
                    .into_iter()
                    .flatten()
                    .any(|text| text == value)
            })
    };
    for pair in run.arguments() {
        let words = match pair.split_once(": ") {
            Some((name, value)) if is_shown(name, value) => continue,
            Some((name, value)) => argument_in_words(name, value),
            None => pair,
        };
        rows.extend(words.lines().map(|line| Line::plain("  ").and(line, Role::Plain)));
    }
    rows
}

fn argument_in_words(name: &str, value: &str) -> String {
    match (name, value) {
        ("description", _) => value.to_owned(),
        ("workdir", _) => format!("In the directory {value}"),
        ("run_in_background", "true") => "In the background".to_owned(),
        _ => {
            let mut words = String::new();
            for letter in name.chars() {
                match letter {
                    _ if words.is_empty() => words.extend(letter.to_uppercase()),
                    '_' | '-' => words.push(' '),
                    'A'..='Z' => words.extend([' ', letter.to_ascii_lowercase()]),
                    _ => words.push(letter),
                }
            }
            format!("{words}: {value}")
        }
    }
}
