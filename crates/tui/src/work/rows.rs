//! An item as a row. One set of rules serves every provider: a fact that the item lacks is left out.

use dshlens_lens::work::{self, Child, Inside, Item, Kind, Outcome, Row, Timeline};
use dshlens_term::{Line, Role, Style};

use crate::context::State;
use crate::{cards, format};

/// What clipping leaves of a label or a target before whole facts are dropped.
const MIN_CLIPPED: usize = 14;
const TIME_WIDTH: usize = 7;
const MAX_INDENT: usize = 4;

/// A piece of a row. As the row narrows, higher ranks go first.
pub(super) struct Fact {
    rank: u8,
    pub(super) line: Line,
    /// Whether it is clipped before anything is dropped.
    is_elastic: bool,
}

fn fact(rank: u8, text: impl AsRef<str>, style: impl Into<Style>) -> Fact {
    Fact { rank, line: Line::styled(text, style), is_elastic: false }
}

fn elastic(rank: u8, line: Line) -> Fact {
    Fact { rank, line, is_elastic: true }
}

/// What an item is, and what it is doing. Together they make a row, or one line each.
pub(super) struct Facts {
    pub(super) identity: Vec<Fact>,
    pub(super) doing: Vec<Fact>,
}

pub(super) fn label(item: &Item) -> String {
    Some(format::one_line(&item.label))
        .filter(|label| !label.is_empty())
        .unwrap_or("(unnamed)".into())
}

/// Only work that is seen to be under way moves.
pub(super) fn mark(item: &Item, state: &State) -> Line {
    let (mark, role) = match (&item.state, &item.kind) {
        (work::State::Ended(outcome), _) => {
            let (mark, _, role) = verdict(outcome);
            (mark, role)
        }
        (work::State::Stopping, _) => ("◐", Role::Warning),
        _ if item.agent().is_some_and(|agent| agent.is_in_turn()) => {
            (state.spinner(), Role::Accent)
        }
        (_, Kind::Child(_)) => ("●", Role::Accent),
        (_, Kind::Job(_)) => ("•", Role::Accent),
        (_, Kind::Workflow(_)) => ("◆", Role::Accent),
    };
    Line::styled(format!("{mark} "), role)
}

fn verdict(outcome: &Outcome) -> (&'static str, &str, Role) {
    match outcome {
        Outcome::Completed => ("✓", "done", Role::Success),
        Outcome::Stopped => ("⊘", "stopped", Role::Warning),
        Outcome::Failed(cause) => ("✗", cause, Role::Error),
        Outcome::Lost => ("?", "died with DSH", Role::Warning),
        Outcome::Unknown => ("?", "ended", Role::Muted),
    }
}

pub(super) fn facts(item: &Item, state: &State) -> Facts {
    let now = state.wall_clock();
    let time = match item.agent().filter(|_| item.is_active()) {
        Some(agent) => agent.active_time(now),
        None => item.elapsed(now),
    };
    let identity = [
        what(item).map(|what| fact(3, what, Role::Muted)),
        time.map(|time| fact(2, format::duration(time), Role::Muted)),
    ];
    let mut doing: Vec<Fact> = status(item).into_iter().collect();
    if let Kind::Workflow(workflow) = &item.kind {
        let started = format::count(workflow.members_started as usize, "member");
        doing.push(fact(4, started, Role::Muted));
    }
    if let Some(agent) = item.agent() {
        doing.extend(agent.route.as_ref().map(|route| fact(4, &route.model, Role::Muted)));
        let spent = agent.tokens.filter(|tokens| *tokens > 0).map(format::short);
        doing.extend(spent.map(|spent| fact(5, format!("{spent} tokens"), Role::Muted)));
    }
    Facts { identity: identity.into_iter().flatten().collect(), doing }
}

fn what(item: &Item) -> Option<&str> {
    match &item.kind {
        Kind::Child(child) => child.backend.as_deref(),
        Kind::Job(job) => Some(&job.kind),
        Kind::Workflow(_) => Some("workflow"),
    }
}

fn status(item: &Item) -> Option<Fact> {
    let published = |text: &str| elastic(1, Line::plain(format::one_line(text)));
    match (&item.state, &item.kind) {
        (work::State::Ended(outcome), _) => {
            let (_, word, role) = verdict(outcome);
            Some(fact(1, word, role))
        }
        (work::State::Stopping, _) => Some(fact(1, "stopping", Role::Warning)),
        (_, Kind::Child(Child { inside: Inside::Observed(agent), .. })) => {
            let doing = agent.doing();
            let target =
                doing.target.map(|target| cards::relative(&format::one_line(target), &agent.cwd));
            Some(published(&format!("{} {}", doing.word, target.unwrap_or_default())))
        }
        (_, Kind::Child(Child { inside: Inside::Managed { .. }, .. })) => {
            Some(fact(1, "provider-managed", Role::Plain))
        }
        (_, Kind::Child(Child { inside: Inside::Unread, .. })) => None,
        (_, Kind::Job(job)) => job.progress.as_deref().map(published),
        (_, Kind::Workflow(workflow)) => workflow.phase.as_deref().map(published),
    }
}

/// Whether the row is better on two lines at this width.
pub(super) fn wants_two_lines(item: &Item, width: usize) -> bool {
    let needed = if item.agent().is_some() { 120 } else { 60 };
    item.is_active() && width < needed && status(item).is_some()
}

pub(super) fn one_line(row: Row, style: Style, state: &State, width: usize) -> Line {
    let Facts { identity, doing } = facts(row.item, state);
    let facts = [name(row, style)].into_iter().chain(identity).chain(doing).collect();
    joined(lead(row, state), facts, width)
}

pub(super) fn first_line(row: Row, style: Style, state: &State, width: usize) -> Line {
    let facts = [name(row, style)].into_iter().chain(facts(row.item, state).identity).collect();
    joined(lead(row, state), facts, width)
}

pub(super) fn second_line(row: Row, state: &State, width: usize) -> Line {
    joined(indent(row).and("  ", Role::Plain), facts(row.item, state).doing, width)
}

fn indent(row: Row) -> Line {
    Line::plain("  ".repeat(row.depth.min(MAX_INDENT)))
}

fn lead(row: Row, state: &State) -> Line {
    indent(row).then(&mark(row.item, state))
}

fn name(row: Row, style: Style) -> Fact {
    let phase = row.item.member().and_then(|member| member.phase.as_deref());
    let phase = phase.map(|phase| Line::muted(format::one_line(phase)).clipped(MIN_CLIPPED));
    let phase = phase.map(|phase| phase.and(" › ", Role::Muted)).unwrap_or_default();
    elastic(0, phase.and(label(row.item), style))
}

fn joined(lead: Line, mut facts: Vec<Fact>, width: usize) -> Line {
    let room = width.saturating_sub(lead.width());
    let width_with = |facts: &[Fact], limit: usize| {
        let widths = facts.iter().map(|fact| match fact.is_elastic {
            true => fact.line.width().min(limit),
            false => fact.line.width(),
        });
        widths.sum::<usize>() + 3 * facts.len().saturating_sub(1)
    };
    while facts.len() > 1 && width_with(&facts, MIN_CLIPPED) > room {
        let least = (0..facts.len()).max_by_key(|index| facts[*index].rank);
        facts.remove(least.unwrap_or(0));
    }
    let limit = (1..=room).rev().find(|limit| width_with(&facts, *limit) <= room).unwrap_or(1);
    let mut line = lead;
    for (index, fact) in facts.into_iter().enumerate() {
        line.push(if index == 0 { "" } else { " · " }, Role::Muted);
        line.append(&if fact.is_elastic { fact.line.clipped(limit) } else { fact.line });
    }
    line
}

/// The finished list: name, outcome, duration and a bar, in columns.
pub(super) struct Table {
    timeline: Timeline,
    name: usize,
    outcome: usize,
    time: usize,
    bar: usize,
}

impl Table {
    pub(super) fn new(rows: &[Row], state: &State, width: usize) -> Self {
        let widest = |cell: &dyn Fn(Row) -> Line| {
            rows.iter().map(|row| cell(*row).width()).max().unwrap_or(0)
        };
        let outcome = widest(&outcome).min(MIN_CLIPPED);
        let time = widest(&|row| duration(row, state)).min(TIME_WIDTH);
        let rest = width.saturating_sub(outcome + time + 3);
        let bar = (rest / 4).min(24);
        let name = widest(&|row| named(row, Style::default(), state, usize::MAX)).min(rest - bar);
        let timeline = Timeline::new(rows.iter().flat_map(|row| &row.item.runs));
        Self { timeline, name, outcome, time, bar }
    }

    pub(super) fn row(&self, row: Row, style: Style, state: &State) -> Line {
        let time = duration(row, state);
        let mut line = named(row, style, state, self.name).fitted(self.name).and(" ", Role::Plain);
        line.append(&outcome(row).fitted(self.outcome));
        line.push(" ".repeat(1 + self.time.saturating_sub(time.width())), Role::Plain);
        line.append(&time.and(" ", Role::Plain));
        for is_on in self.timeline.cells(&row.item.runs, self.bar) {
            let (cell, role) = if is_on { ("━", Role::Accent) } else { ("·", Role::Muted) };
            line.push(cell, role);
        }
        line
    }
}

/// The mark and the name, and what it is where that fits too.
fn named(row: Row, style: Style, state: &State, width: usize) -> Line {
    let line = lead(row, state).then(&name(row, style).line);
    let whole = what(row.item).map(|what| line.clone().and(format!(" · {what}"), Role::Muted));
    whole.filter(|whole| whole.width() <= width).unwrap_or(line)
}

fn outcome(row: Row) -> Line {
    status(row.item).map(|fact| fact.line).unwrap_or_default()
}

fn duration(row: Row, state: &State) -> Line {
    Line::muted(row.item.elapsed(state.wall_clock()).map(format::duration).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_clips_its_long_texts_before_it_drops_a_fact() {
        let row = |width| {
            let facts = vec![
                elastic(0, Line::plain("Review the whole of the cart")),
                fact(3, "backend", Role::Muted),
                fact(2, "5s", Role::Muted),
                fact(1, "provider-managed", Role::Plain),
            ];
            joined(Line::plain("● "), facts, width).text()
        };
        assert_eq!(row(70), "● Review the whole of the cart · backend · 5s · provider-managed");
        assert_eq!(row(54), "● Review the whole … · backend · 5s · provider-managed");
        assert_eq!(row(37), "● Review the whol… · provider-managed");
        assert_eq!(row(8), "● Revie…");
    }
}
