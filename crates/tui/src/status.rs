//! The status line. As it narrows, segments drop whole, the least important first.

use dshlens_lens::{Session, git};
use dshlens_term::{Line, Role};

use crate::context::{Action, Context, Phase, State};
use crate::{errors, format, work};

/// Lower ranks stay longer.
struct Segment {
    rank: u8,
    line: Line,
}

fn segment(rank: u8, text: impl AsRef<str>, role: Role) -> Segment {
    Segment { rank, line: Line::styled(text, role) }
}

/// What the status line needs to know beyond the state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub(crate) is_busy: bool,
    pub(crate) is_asking: bool,
    pub(crate) has_view: bool,
}

pub(crate) fn line(state: &State, facts: Facts) -> Line {
    let (word, role) = summary(state, facts);
    let mut segments = vec![segment(0, word, role)];
    if let Some(work) = work::running(state) {
        let fits = word.len() + work.len() + 3 <= state.size.text_width();
        let work = if fits { work } else { format!("{} running", state.work_counts().total()) };
        segments.push(segment(0, work, Role::Accent));
        if !facts.has_view {
            segments.push(segment(5, "/work", Role::Muted));
        }
    }
    if state.options.demo {
        segments.push(segment(1, "scripted model", Role::Warning));
    }
    if let Some(session) = &state.session {
        segments.extend(session_segments(session));
    }
    segments.extend(errors::health(state).map(|(rank, text, role)| segment(rank, text, role)));
    segments.extend(state.session.as_ref().map(|_| segment(6, place(state), Role::Muted)));
    join(segments, state.size.text_width())
}

/// The folder that the agent works in, with its branch.
fn place(state: &State) -> String {
    let directory = state.working_directory();
    let folder = directory.file_name().unwrap_or(directory.as_os_str()).to_string_lossy();
    match &state.branch {
        Some(branch) if *branch != folder => format!("{folder} ({branch})"),
        _ => folder.into_owned(),
    }
}

pub(crate) fn find_branch(cx: &mut Context) {
    let directory = cx.working_directory();
    cx.in_background(
        move |_| git::branch(&directory),
        |cx, branch| cx.push(Action::SetBranch(branch)),
    );
}

pub(crate) fn window_title(state: &State) -> String {
    let title = state.session.as_ref().and_then(|session| session.projections.title.clone());
    format!("{} · dshlens", title.unwrap_or_else(|| place(state)))
}

fn summary(state: &State, facts: Facts) -> (&'static str, Role) {
    match state.phase {
        Phase::Stopped => ("DSH stopped", Role::Error),
        _ if facts.is_asking => ("needs you", Role::Warning),
        Phase::Booting => ("starting DSH…", Role::Muted),
        Phase::Opening | Phase::Checking => ("opening…", Role::Muted),
        Phase::Ready if facts.is_busy => ("working", Role::Accent),
        Phase::Ready if state.work_counts().total() > 0 => ("background", Role::Accent),
        Phase::Ready => ("idle", Role::Success),
    }
}

fn session_segments(session: &Session) -> Vec<Segment> {
    let state = &session.projections;
    let mut segments = vec![segment(5, &session.route.model, Role::Muted)];
    if let Some(preset) = state.permissions.as_ref().map(|permissions| &permissions.current_value) {
        let (rank, role) =
            if preset.starts_with("danger") { (1, Role::Warning) } else { (4, Role::Muted) };
        segments.push(segment(rank, preset, role));
    }
    if let Some(tokens @ 1..) = state.usage.map(|usage| usage.total()) {
        segments.push(segment(8, format!("{} tokens", format::short(tokens)), Role::Muted));
    }
    if let Some(percent) = state
        .context
        .and_then(|context| (context.projected_tokens * 100).checked_div(context.context_window))
    {
        let (rank, role) = if percent >= 80 { (2, Role::Warning) } else { (7, Role::Muted) };
        segments.push(segment(rank, format!("{percent}% context"), role));
    }
    if state.plan.is_some_and(|plan| plan.active) {
        segments.push(segment(1, "plan mode", Role::Accent));
    }
    if let Some(goal) = state.goal.as_ref().map(|state| &state.goal) {
        segments.push(segment(2, format!("goal {}", goal.phase), Role::Accent));
    }
    let done = state.todos.iter().filter(|todo| todo.status == "completed").count();
    if done < state.todos.len() {
        segments.push(segment(5, format!("todo {done}/{}", state.todos.len()), Role::Muted));
    }
    segments
}

fn join(mut segments: Vec<Segment>, width: usize) -> Line {
    loop {
        let mut line = Line::new();
        for segment in &segments {
            line.push(if line.is_empty() { "" } else { " · " }, Role::Muted);
            line.append(&segment.line);
        }
        match (1..segments.len()).max_by_key(|index| segments[*index].rank) {
            Some(least) if line.width() > width => drop(segments.remove(least)),
            _ => return line,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    #[test]
    fn the_place_is_shown_and_goes_before_a_mode_does() {
        let mut bench = Bench::new();
        bench.session().cwd = "/work/shop".into();
        bench.session().projections.set("plan", json!({"active": true}));
        bench.state.branch = Some("main".into());
        assert!(line(&bench.state, Facts::default()).text().ends_with("plan mode · shop (main)"));
        bench.state.size.columns = 20;
        assert_eq!(line(&bench.state, Facts::default()).text(), "idle · plan mode");
    }
}
