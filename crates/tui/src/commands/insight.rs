//! `/context`, `/usage`, `/todos` and `/skills`. A figure that Harness has not published is left out.

use std::time::Duration;

use dshlens_harness::protocol::{ContextShare, ListSkills, MeasureContext};
use dshlens_lens::transcript::Timing;
use dshlens_term::{Line, Role};

use crate::cards::todo_line;
use crate::context::{Context, DraftEdit};
use crate::format;
use crate::views::{Picker, heading};

const LABEL_WIDTH: usize = 16;
const MAX_BAR_WIDTH: usize = 40;

pub(super) fn context(cx: &mut Context, _: &str) {
    let Some(session) = cx.session_id() else { return };
    cx.call("measure the context", &MeasureContext { session }, |cx, shares| {
        let Some(state) = cx.session.as_ref().map(|session| &session.projections) else { return };
        let (Some(pressure), Some(breakdown)) = (state.context, state.breakdown) else {
            return cx.note("The context is measured once the model has answered.");
        };
        let mut parts = vec![("tool schemas", breakdown.tools_tokens)];
        for share in &shares {
            match parts.iter_mut().find(|(name, _)| *name == share_name(share)) {
                Some((_, tokens)) => *tokens += share.tokens,
                None => parts.push((share_name(share), share.tokens)),
            }
        }
        parts.sort_by_key(|(_, tokens)| std::cmp::Reverse(*tokens));
        let used = pressure.projected_tokens;
        let window = pressure.context_window;
        let width = cx.size.text_width();
        let mut rows = vec![heading("Context").and(
            format!(" {} of {} tokens", format::short(used), format::short(window)),
            Role::Muted,
        )];
        rows.extend(bars(
            &[("used", used), ("free", window.saturating_sub(used))],
            format::short,
            width,
        ));
        cx.print(rows);
        let title = heading("What fills it").and(" as Harness estimates", Role::Muted);
        cx.print([title].into_iter().chain(bars(&parts, format::short, width)));
    });
}

fn share_name(share: &ContextShare) -> &'static str {
    match (share.kind.as_str(), share.source.as_deref()) {
        ("system/message", _) => "system prompt",
        ("assistant/message", _) => "replies",
        ("tool/result", _) => "tool results",
        (_, Some("user")) => "your prompts",
        (_, Some("agent-instructions")) => "instructions",
        (_, Some("compact-checkpoint")) => "summary",
        _ => "other notices",
    }
}

pub(super) fn usage(cx: &mut Context, _: &str) {
    let Some(session) = &cx.session else { return };
    let Some(usage) = session.projections.usage.filter(|usage| usage.total() > 0) else {
        return cx.note("No tokens have been used yet.");
    };
    let width = cx.size.text_width();
    let cached = (usage.cache_read_tokens * 100)
        .checked_div(usage.total() - usage.output_tokens)
        .unwrap_or(0);
    let summary = format!(
        " {} in all · {cached}% of the input came from the cache",
        format::short(usage.total())
    );
    let buckets = [
        ("input", usage.input_tokens),
        ("cache read", usage.cache_read_tokens),
        ("cache write", usage.cache_write_tokens),
        ("output", usage.output_tokens),
    ];
    let Timing { model, tools, approvals, retries, .. } = *session.transcript.timing();
    let times =
        [("model", model), ("tools", tools), ("your answers", approvals), ("retry waits", retries)];
    let times: Vec<_> = times
        .into_iter()
        .map(|(name, time)| (name, time.as_millis() as u64))
        .filter(|(_, millis)| *millis > 0)
        .collect();
    let seconds = |millis: u64| match millis {
        ..60_000 => format!("{:.1}s", millis as f64 / 1000.0),
        _ => format::duration(Duration::from_millis(millis)),
    };
    let turn = if session.running { "This turn's time" } else { "The last turn's time" };
    cx.print([heading("Tokens").and(summary, Role::Muted)].into_iter().chain(bars(
        &buckets,
        format::short,
        width,
    )));
    cx.print([heading(turn)].into_iter().chain(bars(&times, seconds, width)));
}

/// A row for each part, with its share of their sum.
fn bars(parts: &[(&str, u64)], figure: impl Fn(u64) -> String, width: usize) -> Vec<Line> {
    let total = parts.iter().map(|(_, amount)| amount).sum::<u64>().max(1) as f64;
    let room = width.saturating_sub(LABEL_WIDTH + 14).min(MAX_BAR_WIDTH);
    let row = |(name, amount): &(&str, u64)| {
        let share = *amount as f64 / total;
        let filled = ((share * room as f64).ceil() as usize).min(room);
        Line::plain(format!("  {name}"))
            .fitted(LABEL_WIDTH)
            .and("█".repeat(filled), Role::Accent)
            .and("░".repeat(room - filled), Role::Muted)
            .and(format!(" {:>7}", figure(*amount)), Role::Plain)
            .and(format!(" {:>3.0}%", share * 100.0), Role::Muted)
    };
    parts.iter().map(row).collect()
}

pub(super) fn todos(cx: &mut Context, _: &str) {
    let Some(state) = cx.session.as_ref().map(|session| &session.projections) else { return };
    let goal = state.goal.as_ref().map(|state| {
        heading("Goal")
            .and(format!(" {} · ", state.goal.phase), Role::Muted)
            .and(&state.goal.objective, Role::Plain)
    });
    let todos = state.todos.iter().map(|todo| Line::plain("  ").then(&todo_line(todo)));
    let lines =
        goal.into_iter().chain((!state.todos.is_empty()).then(|| heading("Todos"))).chain(todos);
    let rows: Vec<Line> =
        lines.flat_map(|line| line.wrapped(cx.size.text_width(), &Line::plain("    "))).collect();
    if rows.is_empty() {
        cx.note("The agent has no todo list and no goal.")
    } else {
        cx.print(rows)
    }
}

pub(super) fn skills(cx: &mut Context, _: &str) {
    let Some(session) = cx.session_id() else { return };
    cx.call("list the skills", &ListSkills { session }, |cx, skills| {
        if skills.is_empty() {
            return cx.note("Harness finds no skill for this directory.");
        }
        let mut picker = Picker::new("Skills", |cx, name: Option<String>| {
            name.into_iter().for_each(|name| cx.edit_draft(DraftEdit::Insert(format!("/{name} "))));
        });
        for skill in skills {
            picker.add(&skill.name, format::one_line(&skill.description), skill.name.clone());
        }
        cx.open(picker);
    });
}
