//! Tool cards, drawn from Harness's generic presentations. No tool is known by name.

mod proposal;
mod todos;

use std::time::Duration;

use dshlens_harness::card::{CardBody, FileDiff, FileMatches, NumberedLine};
use dshlens_harness::event::text_of;
use dshlens_harness::projection::Todo;
use dshlens_harness::wording::{self, Decision};
use dshlens_lens::transcript::{Outcome, ToolRun};
use dshlens_term::{Line, Role, text};
pub(crate) use proposal::proposed;
use similar::{ChangeTag, TextDiff};
pub(crate) use todos::{todo_changes, todo_line, todos_of};

use crate::format;

const LIVE_TAIL_LINES: usize = 5;
const GENEROUS_LINES: usize = 200;
const TITLE_LINES: usize = 4;
/// A folded line may take this many rows.
const ROWS_PER_LINE: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Folded,
    /// Up to [`GENEROUS_LINES`] lines.
    Generous,
    Full,
}

/// What stands under a card's title, and how much of it shows without a key press.
struct Body {
    summary: Option<String>,
    lines: Vec<Line>,
    shown: Shown,
}

enum Shown {
    First(usize),
    Last(usize),
}

pub(crate) fn running(run: &ToolRun, cwd: &str, width: usize) -> Vec<Line> {
    let title = title(run, cwd, Detail::Folded).into_iter().next().unwrap_or_default();
    let mut tail: Vec<Line> =
        run.tail.text().lines().rev().take(LIVE_TAIL_LINES).map(output_line).collect();
    tail.reverse();
    let header = Line::styled("○ ", Role::Accent).then(&title);
    let rows = std::iter::once(header).chain(tail.iter().map(|line| gutter().then(line)));
    rows.map(|row| row.clipped(width)).collect()
}

pub(crate) fn finished(run: &ToolRun, cwd: &str, width: usize, detail: Detail) -> Vec<Line> {
    let Body { summary, mut lines, shown } = body(run, cwd);
    let mut rows = title(run, cwd, detail);
    if run.title().is_none() && detail == Detail::Folded {
        rows = rows.iter().map(|row| row.clipped(width.saturating_sub(16))).collect();
    }
    // Indented, so that a script's lines cannot be taken for the conversation.
    let indent = Line::plain("    ");
    let later_lines = rows.split_off(1);
    rows.extend(later_lines.iter().flat_map(|line| match detail {
        Detail::Folded => vec![indent.clone().then(line).clipped(width)],
        _ => indent.clone().then(line).confined(width, &indent),
    }));
    label(run, summary, &mut rows, width);

    let limit = match (detail, &shown) {
        (Detail::Folded, Shown::First(limit) | Shown::Last(limit)) => *limit,
        (Detail::Generous, _) => GENEROUS_LINES,
        (Detail::Full, _) => lines.len(),
    };
    // Folding one line into a one-line note would save no space.
    if lines.len() > limit + 1 || limit == 0 {
        let hidden = format::count(lines.len().saturating_sub(limit), "more line");
        let note = Line::muted(format!("… {hidden} (ctrl-o)"));
        match shown {
            _ if limit == 0 => lines.clear(),
            Shown::First(_) => drop(lines.splice(limit.., [note])),
            Shown::Last(_) => drop(lines.splice(..lines.len() - limit, [note])),
        }
    }
    for line in lines {
        let line =
            if detail == Detail::Folded { line.clipped(width * ROWS_PER_LINE) } else { line };
        rows.extend(gutter().then(&line).wrapped(width, &gutter()));
    }
    rows
}

/// The call as its tool names it, else by its arguments. A command is left for the terminal to wrap.
fn title(run: &ToolRun, cwd: &str, detail: Detail) -> Vec<Line> {
    let Some(title) = run.title() else {
        let name = Line::styled(&run.call.name, Role::Plain.bold());
        let arguments = run.arguments();
        return match detail {
            Detail::Folded | Detail::Generous => {
                let described = arguments.iter().find_map(|it| it.strip_prefix("description: "));
                let gist = format::one_line(described.unwrap_or(&arguments.join(", ")));
                vec![name.and(format!(" {gist}"), Role::Muted)]
            }
            Detail::Full => [name]
                .into_iter()
                .chain(arguments.iter().flat_map(|pair| pair.lines()).map(Line::plain))
                .collect(),
        };
    };
    if !run.is_command() {
        return vec![Line::styled(format::one_line(&relative(title, cwd)), Role::Plain.bold())];
    }
    let mut rows: Vec<Line> =
        title.trim_end().split('\n').map(|line| Line::styled(line, Role::Plain.bold())).collect();
    rows[0] = Line::muted("$ ").then(&rows[0]);
    if detail == Detail::Folded && rows.len() > TITLE_LINES + 1 {
        let hidden = rows.split_off(TITLE_LINES).len();
        rows.push(Line::muted(format!("… {}", format::count(hidden, "more line"))));
    }
    rows
}

/// Puts the outcome's mark before the title and its facts after it.
fn label(run: &ToolRun, summary: Option<String>, title: &mut Vec<Line>, width: usize) {
    let (mark, role, verdict) = match run.outcome() {
        _ if let Some(decision) = run.decision() => match decision {
            Decision::PlanApproved => ("✓ ", Role::Success, Some("approved".to_owned())),
            Decision::KeepPlanning(_) => ("– ", Role::Muted, Some("keep planning".to_owned())),
            Decision::Dismissed => ("– ", Role::Muted, Some("dismissed".to_owned())),
        },
        // Only its card tells whether a call that raised no error went well.
        Outcome::Done if run.call_card.is_none() => ("• ", Role::Accent, None),
        Outcome::Done => ("✓ ", Role::Success, None),
        Outcome::Backgrounded => ("→ ", Role::Accent, Some("in the background".to_owned())),
        Outcome::Exited(code) => ("✗ ", Role::Error, Some(format!("exit {code}"))),
        Outcome::PrintedErrors => {
            ("✗ ", Role::Error, Some("failed, though it exited 0".to_owned()))
        }
        Outcome::Killed(signal) => ("✗ ", Role::Error, Some(format!("killed by {signal}"))),
        Outcome::Failed if run.approved == Some(false) => {
            ("– ", Role::Muted, Some("not approved".to_owned()))
        }
        Outcome::Failed => ("✗ ", Role::Error, Some("failed".to_owned())),
        Outcome::Unknown => ("? ", Role::Warning, Some("outcome unknown".to_owned())),
    };
    let timed =
        run.is_command() && run.approved != Some(false) && run.duration >= Duration::from_secs(1);
    let facts = [
        (verdict, role),
        (summary, Role::Muted),
        ((run.approved == Some(true)).then(|| "approved".to_owned()), Role::Muted),
        (timed.then(|| format::duration(run.duration)), Role::Muted),
    ];
    if let Some(first) = title.first_mut() {
        *first = Line::styled(mark, role).then(first);
    }
    let facts =
        facts.into_iter().filter_map(|(fact, role)| Some(Line::muted(" · ").and(fact?, role)));
    let facts = facts.fold(Line::new(), |all, fact| all.then(&fact));
    match title.as_mut_slice() {
        [only] if only.width() + facts.width() <= width => only.append(&facts),
        // On a row of their own, so that a long command copies without them.
        _ => title.extend((!facts.is_empty()).then(|| Line::plain(" ").then(&facts))),
    }
}

fn body(run: &ToolRun, cwd: &str) -> Body {
    let Some(result) = &run.result else { return output(run.tail.text(), Shown::Last(5)) };
    let failed = !matches!(run.outcome(), Outcome::Done | Outcome::Backgrounded);
    match run.result_card.as_ref().map(|card| &card.body) {
        _ if let Some(Decision::KeepPlanning(feedback)) = run.decision() => {
            output(feedback, Shown::First(10))
        }
        // The result is an order to the model.
        _ if run.decision().is_some() || (result.is_error && run.approved == Some(false)) => {
            output("", Shown::First(0))
        }
        _ if result.is_error => match run.tail.text().trim_end() {
            "" => output(&result.text, Shown::First(10)),
            // The result of a command that was stopped holds none of its output.
            printed => output(&format!("{printed}\n{}", result.text), Shown::Last(15)),
        },
        Some(CardBody::Terminal { output: Some(text), .. }) => {
            output(text, Shown::Last(if failed { 15 } else { 5 }))
        }
        Some(CardBody::Diff { diffs }) => diff(diffs, cwd),
        Some(CardBody::Read { lines, total_lines, .. }) => read(lines, *total_lines),
        Some(CardBody::Search { files, paths, total }) => search(files, paths, *total, cwd),
        Some(CardBody::Generic { content }) if !content.is_empty() => output(
            unfenced(&text_of(content)),
            Shown::First(if run.is_question() { 20 } else { 3 }),
        ),
        _ => match run.call_card.as_ref().map(|card| &card.body) {
            Some(CardBody::Checklist(todos)) => checklist(todos),
            _ => {
                let lines: Vec<String> = result.text.lines().map(wording::result_line).collect();
                output(&lines.join("\n"), Shown::First(3))
            }
        },
    }
}

fn checklist(todos: &[Todo]) -> Body {
    Body { summary: None, lines: todos.iter().map(todo_line).collect(), shown: Shown::First(12) }
}

fn output(text: &str, shown: Shown) -> Body {
    Body { summary: None, lines: text.trim_end().lines().map(output_line).collect(), shown }
}

fn output_line(line: &str) -> Line {
    Line::plain(text::printed(line))
}

/// Generic content is markdown, and often just one block of code.
fn unfenced(text: &str) -> &str {
    let code =
        text.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    code.unwrap_or(text)
}

fn diff(diffs: &[FileDiff], cwd: &str) -> Body {
    let mut lines = Vec::new();
    let mut added = 0;
    let mut removed = 0;
    let several_files = diffs.iter().any(|other| other.path != diffs[0].path);
    for (index, file) in diffs.iter().enumerate() {
        if several_files {
            lines.push(Line::styled(relative(&file.path, cwd), Role::Accent));
        } else if index > 0 {
            lines.push(Line::muted("⋮"));
        }
        let old: Vec<&str> = file.old_text.as_deref().unwrap_or_default().lines().collect();
        let new: Vec<&str> = file.new_text.lines().collect();
        let changes =
            TextDiff::configure().timeout(Duration::from_millis(50)).diff_slices(&old, &new);
        for change in changes.iter_all_changes() {
            let (sign, role) = match change.tag() {
                ChangeTag::Equal => ("  ", Role::Muted),
                ChangeTag::Insert => ("+ ", Role::Success),
                ChangeTag::Delete => ("- ", Role::Error),
            };
            added += usize::from(change.tag() == ChangeTag::Insert);
            removed += usize::from(change.tag() == ChangeTag::Delete);
            lines.push(Line::styled(sign, role).and(change.value(), role));
        }
    }
    Body { summary: Some(format!("+{added} -{removed}")), lines, shown: Shown::First(20) }
}

fn read(lines: &[NumberedLine], total: Option<u64>) -> Body {
    let summary = match total.filter(|total| *total > lines.len() as u64) {
        Some(total) => format!("{} of {total} lines", lines.len()),
        None => format::count(lines.len(), "line"),
    };
    let lines = lines
        .iter()
        .map(|line| Line::muted(format!("{:>4} ", line.number)).and(&line.text, Role::Plain));
    Body { summary: Some(summary), lines: lines.collect(), shown: Shown::First(0) }
}

fn search(files: &[FileMatches], paths: &[String], total: u64, cwd: &str) -> Body {
    let matches = files.iter().flat_map(|file| {
        let path = relative(&file.path, cwd);
        let line = move |found: &NumberedLine| {
            Line::muted(format!("{path}:{} ", found.number)).and(found.text.trim(), Role::Plain)
        };
        file.matches.iter().map(line)
    });
    let lines = matches.chain(paths.iter().map(|path| Line::plain(relative(path, cwd)))).collect();
    let summary = format::count(total as usize, if paths.is_empty() { "match" } else { "file" });
    Body { summary: Some(summary), lines, shown: Shown::First(4) }
}

pub(crate) fn relative(text: &str, cwd: &str) -> String {
    if cwd.is_empty() {
        return text.to_owned();
    }
    let prefix = format!("{cwd}/");
    text.strip_prefix(&prefix).unwrap_or(text).replace(&format!(" {prefix}"), " ")
}

fn gutter() -> Line {
    Line::muted("  │ ")
}

#[test]
fn paths_are_made_relative_even_with_spaces() {
    assert_eq!(relative("Read /my shop/a.py", "/my shop"), "Read a.py");
    assert_eq!(relative("/old/shop/a.py", "/shop"), "/old/shop/a.py");
}
