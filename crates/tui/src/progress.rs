//! Rows of the live region that tell what the agent is doing and which prompts wait.

use std::time::Duration;

use dshlens_harness::protocol::Delivery;
use dshlens_lens::transcript::{Activity, StreamedCall, Voice};
use dshlens_term::{Line, Role};

use crate::context::{Phase, State};
use crate::{cards, format};

const MAX_QUEUE_ROWS: usize = 3;

pub(crate) fn activity_row(state: &State, runs_own_command: bool) -> Option<Line> {
    let transcript = &state.session.as_ref()?.transcript;
    let since = |time: u64| Duration::from_millis(state.wall_clock().saturating_sub(time));
    let activity = match transcript.activity() {
        _ if !transcript.running_calls().is_empty() || runs_own_command => "Running".to_owned(),
        Activity::Waiting => "Working".to_owned(),
        Activity::Speaking(Voice::Reasoning) => "Thinking".to_owned(),
        Activity::Speaking(Voice::Reply) => "Writing".to_owned(),
        Activity::Preparing(call) => preparing(call, &state.cwd().to_string_lossy()),
        Activity::Retrying(at) => {
            format!("Retrying in {}s", at.saturating_sub(state.wall_clock()).div_ceil(1000))
        }
        Activity::Compacting => "Compacting".to_owned(),
    };
    let elapsed =
        transcript.turn_started().map(|start| format!(" {}", format::duration(since(start))));
    let row = Line::styled(format!("{} {activity}", state.spinner()), Role::Accent);
    Some(row.and(format!("{} · ctrl-c stops", elapsed.unwrap_or_default()), Role::Muted))
}

fn preparing(call: &StreamedCall, cwd: &str) -> String {
    let mut text = format!("Preparing {}", call.tool);
    if let Some(path) = &call.path {
        text += &format!(" {}", cards::relative(path, cwd));
    }
    if call.bytes >= 1000 {
        text += &format!(" · {}B ·", format::short(call.bytes as u64));
    }
    text
}

/// Prompts that are about to enter the transcript, and those that wait their turn.
pub(crate) fn waiting_rows<'a>(
    state: &State,
    unsent: impl Iterator<Item = &'a str>,
    is_busy: bool,
) -> (Vec<Line>, Vec<Line>) {
    let known = state.session.as_ref().map_or(&[][..], |session| session.waiting());
    let mut taken = Vec::new();
    let mut queued = Vec::new();
    let row =
        |word: &str, text: &str| Line::muted(format!("  {word} › {}", format::one_line(text)));
    for prompt in known {
        match prompt.delivery {
            None => taken.push(
                Line::styled("› ", Role::Accent.bold())
                    .and(format::one_line(&prompt.message.text), Role::Plain.bold()),
            ),
            Some(Delivery::Queue) => queued.push(row("queued", &prompt.message.text)),
            Some(Delivery::Steer) => queued.push(row("steering", &prompt.message.text)),
        }
    }
    let paused = !queued.is_empty() && !is_busy && state.phase == Phase::Ready;
    let unknown = unsent.filter(|text| known.iter().all(|prompt| prompt.message.text != *text));
    queued.extend(unknown.map(|text| row("waiting", text)));
    if queued.len() > MAX_QUEUE_ROWS + 1 {
        let hidden = queued.split_off(MAX_QUEUE_ROWS).len();
        queued.push(Line::muted(format!("  … and {hidden} more")));
    }
    if paused {
        queued.push(Line::styled(
            "  The queue is paused. Enter runs it, alt-↑ edits it.",
            Role::Warning,
        ));
    }
    (taken, queued)
}
