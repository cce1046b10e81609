//! Everything on one card, as rows.

use dshlens_errors::{Capture, Card, Status};
use dshlens_lens::boards::Diagnosis;
use dshlens_term::{Line, Role, markdown};

use super::place_of;
use crate::format;

const LABEL_WIDTH: usize = 12;

/// `now` is in milliseconds since the epoch.
pub(super) fn rows(
    card: &Card,
    diagnosis: Option<&Diagnosis>,
    root: &str,
    now: u64,
    width: usize,
) -> Vec<Line> {
    let flush = |line: Line| line.confined(width, &Line::new());
    let role = if card.status == Status::Active { Role::Error } else { Role::Plain };
    let mut rows = flush(Line::styled(card.title(), role.bold()));
    rows.extend(card.root_cause.message.lines().skip(1).map(Line::plain).flat_map(flush));
    rows.extend(card.omissions().into_iter().map(Line::muted).flat_map(flush));
    rows.extend(card.explanation.iter().map(Line::plain).flat_map(flush));

    let answer = match (diagnosis, &card.diagnosis) {
        (Some(Diagnosis::Waiting), _) => vec![Line::styled("Asking the model…", Role::Accent)],
        (failure, earlier) => {
            let mut rows = Vec::new();
            if let Some(Diagnosis::Failed { reason }) = failure {
                rows.push(Line::styled(format!("No diagnosis: {reason}"), Role::Warning));
            }
            if let Some(text) = earlier {
                rows.push(Line::styled("The model's diagnosis", Role::Accent));
                rows.extend(markdown::render(text, Role::Plain, width));
            }
            rows
        }
    };
    if !answer.is_empty() {
        rows.push(Line::new());
        rows.extend(answer.into_iter().flat_map(flush));
    }

    rows.push(Line::new());
    let indent = Line::plain(" ".repeat(LABEL_WIDTH));
    for (label, value) in facts(card, root, now).into_iter().filter(|(_, it)| !it.is_empty()) {
        let line =
            Line::muted(label).fitted(LABEL_WIDTH).and(format::one_line(&value), Role::Plain);
        rows.extend(line.confined(width, &indent));
    }

    rows.extend((!card.context.is_empty()).then(Line::new));
    for line in &card.context {
        let pieces = Line::plain(line).split(width.saturating_sub(2).max(1));
        rows.extend(pieces.iter().map(|piece| Line::muted("│ ").then(piece)));
    }
    if let omitted @ 1.. = usize::try_from(card.context_omitted).unwrap_or(usize::MAX) {
        rows.push(Line::muted(format!("… {} left out", format::count(omitted, "line"))));
    }
    rows
}

fn facts(card: &Card, root: &str, now: u64) -> Vec<(&'static str, String)> {
    let column = card.location.as_ref().and_then(|location| location.line.and(location.column));
    let column = column.map(|column| format!(":{column}")).unwrap_or_default();
    let [first, last] = [card.first_seen, card.last_seen].map(|time| format::age(time.0, now));
    let seen = match card.count {
        1 => format!("once, {last}"),
        count if first == last => format!("{count} times, {last}"),
        count => format!("{count} times, first {first}, last {last}"),
    };
    let status = match &card.resolution {
        Some(it) => {
            let ignored = if card.status == Status::Ignored { "ignored, and " } else { "" };
            format!("{ignored}resolved {} · {}", format::age(it.at.0, now), it.evidence)
        }
        None => card.status.to_string(),
    };
    let capture = match card.capture {
        Capture::Stream => "live, from the job stream".to_owned(),
        Capture::Terminal => "live, from a terminal".to_owned(),
        Capture::Result => "from the tool's result".to_owned(),
        other => format!("from a {other}"),
    };
    let lost = if card.output_lost { "; some output was lost" } else { "" };
    let text = |value: &Option<String>| value.clone().unwrap_or_default();

    let mut facts = vec![("Location", place_of(card, root) + &column)];
    facts.extend(card.chain.iter().rev().map(|wrapper| ("Wrapped in", wrapper.to_string())));
    facts.extend([
        ("Test", text(&card.test)),
        ("Service", text(&card.service)),
        ("Command", text(&card.command)),
        ("Folder", text(&card.directory)),
        ("Run by", card.source.as_ref().map(|source| source.name.clone()).unwrap_or_default()),
        ("To check", text(&card.settling_command)),
        ("Kind", format!("{} · {} · {}", card.category, card.tool, card.language)),
        ("Seen", seen),
        ("Captured", capture + lost),
        ("Status", status),
    ]);
    facts
}
