//! `/diff`: a page for each file, with line numbers and highlighting.

use std::path::Path;

use dshlens_harness::protocol::{ChangedFile, FileChange, ReadChanges, TurnChanges};
use dshlens_term::{Highlighter, Line, Role};

use super::{NOTHING_RECORDED, counts};
use crate::context::Context;
use crate::views::{Page, Pager};

/// Highlighting is slow enough to hold up the keys on a generated file.
const MAX_HIGHLIGHTED_LINES: usize = 1500;

/// `/diff [TURN | session]`.
pub(crate) fn open(cx: &mut Context, argument: &str) {
    let Some(session) = &cx.state().session else { return };
    let turns: Vec<TurnChanges> = match (argument, argument.parse::<u64>()) {
        ("", _) => session.changes.last().cloned().into_iter().collect(),
        ("session", _) => session.changes.clone(),
        (_, Ok(turn)) => session.changes.iter().filter(|it| it.turn == turn).cloned().collect(),
        _ => return cx.warn("Use /diff for the last turn, /diff 3 for another, or /diff session."),
    };
    let title = match turns.as_slice() {
        [] if session.changes.is_empty() => return cx.note(NOTHING_RECORDED),
        [] => return cx.note(&format!("No changes of turn {argument} are on record.")),
        [only] => format!("Changes of turn {}", only.turn),
        _ => "Changes of this session".to_owned(),
    };
    let names_turns = turns.len() > 1;
    read(cx, title, names_turns, turns.into_iter(), Vec::new());
}

fn read(
    cx: &mut Context,
    title: String,
    names_turns: bool,
    mut turns: std::vec::IntoIter<TurnChanges>,
    mut pages: Vec<Page>,
) {
    let Some(turn) = turns.next() else { return cx.open(Pager::of_files(title, pages)) };
    let call = ReadChanges { session: turn.session.clone(), seq: turn.seq };
    cx.call("read the changes", &call, move |cx, changes| {
        let number = names_turns.then_some(turn.turn);
        for (file, change) in turn.files.into_iter().zip(changes) {
            pages.push(Box::new(move |width| page(number, &file, &change, width)));
        }
        read(cx, title, names_turns, turns, pages);
    });
}

fn page(turn: Option<u64>, file: &ChangedFile, change: &FileChange, width: usize) -> Vec<Line> {
    let mut heading =
        Line::styled(&file.display, Role::Accent.bold()).then(&counts(file.added, file.deleted));
    let remarks = [
        turn.map(|turn| format!("turn {turn}")),
        (!change.existed).then(|| "new".to_owned()),
        (!change.exists).then(|| "deleted".to_owned()),
        (!change.is_text).then(|| "binary, or over 2 MiB".to_owned()),
        (change.is_text && change.hunks.is_empty()).then(|| "no line changed".to_owned()),
    ];
    remarks.iter().flatten().for_each(|remark| heading.push(format!(" · {remark}"), Role::Muted));

    let last = change.hunks.last().map_or(0, |it| it.old_start.max(it.new_start) + it.lines.len());
    let digits = last.to_string().len();
    let is_short =
        change.hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>() <= MAX_HIGHLIGHTED_LINES;
    let language =
        Path::new(&file.path).extension().and_then(|it| it.to_str()).filter(|_| is_short);
    let mut rows = vec![heading];
    for (index, hunk) in change.hunks.iter().enumerate() {
        rows.extend((index > 0).then(|| Line::muted(format!("{:>digits$}", "⋮"))));
        let mut highlighter = Highlighter::new(language.unwrap_or_default());
        let mut old = hunk.old_start..;
        let mut new = hunk.new_start..;
        for (sign, text) in hunk.lines.iter().filter_map(|line| line.split_at_checked(1)) {
            let text = text.trim_end_matches('\r');
            let (number, role, code) = match sign {
                "-" => (old.next(), Role::Error, Line::styled(text, Role::Error)),
                "+" => (new.next(), Role::Success, highlighter.line(text)),
                _ => (old.next().and(new.next()), Role::Muted, highlighter.line(text)),
            };
            let gutter = Line::styled(format!("{:>digits$} {sign} ", number.unwrap_or(0)), role);
            let margins =
                [gutter].into_iter().chain(std::iter::repeat(Line::plain(" ".repeat(digits + 3))));
            let parts = code.split(width.saturating_sub(digits + 3).max(1));
            rows.extend(margins.zip(parts).map(|(margin, part)| margin.then(&part)));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::changes::recorded;
    use crate::testing::Bench;

    #[test]
    fn a_turn_is_shown_with_each_sides_line_numbers() {
        let mut bench = Bench::new();
        bench.session().changes = vec![recorded(1), recorded(2)];
        bench.command("/diff");
        let hunk = json!({"oldStart": 9, "newStart": 11, "lines": [" keep", "-old", "+new", " "]});
        let change = json!({"isText": true, "existed": true, "exists": true, "hunks": [hunk]});
        assert_eq!(bench.reply("changes/read", json!([change]))["seq"], 20);
        let screen = bench.screen();
        assert!(screen.contains("a.rs +1 −1\n11   keep\n10 - old\n12 + new\n13"), "{screen}");
    }
}
