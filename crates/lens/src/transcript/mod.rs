//! One session's events and deltas, folded into entries that are each shown once.
//!
//! Only unfinished things are kept, so memory does not grow with the session.

mod reply;
mod streamed_call;
mod timing;
mod tool_run;

use std::time::Duration;

use dshlens_harness::event::{Body, CommandDone, EndReason, Retry, text_of};
use dshlens_harness::protocol::{Delta, DeltaKind, JobOutput, Presented};
use dshlens_harness::{CallId, wording};
use reply::Reply;
pub use streamed_call::StreamedCall;
pub use timing::Timing;
pub use tool_run::{Outcome, ToolRun};

const RELAYED_BYTES: usize = 400;

#[derive(Debug, Clone)]
pub enum Entry {
    /// The history that was given leaves out this many turns.
    EarlierTurns(u64),
    Prompt(String),
    /// More of the open block of text, or the start of one.
    Text(Voice, String),
    TextEnd,
    /// The text since the last of these two is part of the conversation.
    TextCommitted,
    /// It belongs to a failed attempt.
    TextDiscarded,
    Tool(Box<ToolRun>),
    Command(String),
    CommandResult(CommandDone),
    Retry(Retry),
    /// Harness's summary of something that it told the model.
    Notice(String),
    /// The model saw an event of this unknown type.
    Unknown(String),
    TurnEnd(EndReason, Duration),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Reply,
    Reasoning,
}

/// What the agent was last seen doing, when no tool is running.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Activity {
    #[default]
    Waiting,
    Speaking(Voice),
    Preparing(StreamedCall),
    /// Waiting until this time, in milliseconds since the epoch, to try again.
    Retrying(u64),
    Compacting,
}

#[derive(Default)]
pub struct Transcript {
    reply: Reply,
    calls: Vec<ToolRun>,
    activity: Activity,
    last_turn: Option<u64>,
    turn_started: Option<u64>,
    timing: Timing,
}

impl Transcript {
    pub fn running_calls(&self) -> &[ToolRun] {
        &self.calls
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    /// In milliseconds since the epoch, while a turn is open.
    pub fn turn_started(&self) -> Option<u64> {
        self.turn_started
    }

    /// Of the open turn, else of the last.
    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    pub fn has_turns(&self) -> bool {
        self.last_turn.is_some()
    }

    pub fn delta(&mut self, delta: &Delta) -> Vec<Entry> {
        let voice = match delta.kind {
            DeltaKind::Text => Voice::Reply,
            DeltaKind::Reasoning => Voice::Reasoning,
            DeltaKind::Call => {
                let mut call = match std::mem::take(&mut self.activity) {
                    Activity::Preparing(call) if call.block == delta.block => call,
                    _ => StreamedCall::new(delta.block),
                };
                call.tool = delta.tool.clone().unwrap_or(call.tool);
                call.push(&delta.text);
                self.activity = Activity::Preparing(call);
                return Vec::new();
            }
            DeltaKind::End => return self.reply.discard(),
        };
        self.activity = Activity::Speaking(voice);
        self.reply.stream(delta.block, voice, &delta.text)
    }

    pub fn job_output(&mut self, output: &JobOutput) {
        if let Some(run) = self.calls.iter_mut().find(|run| run.job.as_ref() == Some(&output.job)) {
            output.chunks.iter().for_each(|chunk| run.tail.push(chunk));
        }
    }

    pub fn event(&mut self, Presented { event, card }: &Presented) -> Vec<Entry> {
        let mut entries = Vec::new();
        if self.turn_started.is_some() {
            self.timing.advance(event.time, &self.calls, &self.activity);
        }
        match &event.body {
            Body::TurnStart(start) => {
                if self.last_turn.replace(start.turn).is_none() && start.turn > 1 {
                    entries.push(Entry::EarlierTurns(start.turn - 1));
                }
                self.turn_started = Some(event.time);
                self.timing = Timing::starting(event.time);
            }
            Body::TurnEnd(end) => {
                let millis = event.time.saturating_sub(self.turn_started.unwrap_or(event.time));
                entries = self.abandon();
                let mut reason = end.reason.clone();
                if let Some(failure) = &mut reason.error {
                    // A provider may echo the request's headers.
                    failure.message = dshlens_errors::redact(&failure.message).into_owned();
                }
                entries.push(Entry::TurnEnd(reason, Duration::from_millis(millis)));
            }
            Body::UserMessage(message) if message.is_from_user() => {
                entries.push(Entry::Prompt(text_of(&message.content)));
            }
            Body::UserMessage(message) if message.source.kind == "agent-message" => {
                entries.push(Entry::Notice(relayed(&text_of(&message.content))));
            }
            Body::UserMessage(message) => entries
                .extend(message.source.summary.as_deref().map(wording::notice).map(Entry::Notice)),
            Body::AssistantMessage(message) => {
                self.activity = Activity::Waiting;
                entries = self.reply.commit(&message.message.content);
            }
            Body::AssistantAttempt => {
                self.activity = Activity::Waiting;
                entries = self.reply.discard();
            }
            Body::Retry(retry) => {
                self.activity =
                    Activity::Retrying(event.time.saturating_add(retry.delay_ms as u64));
                entries.push(Entry::Retry(retry.clone()));
            }
            Body::RetryStarted | Body::CompactionEnd => self.activity = Activity::Waiting,
            Body::CompactionStart => self.activity = Activity::Compacting,
            Body::ToolCall(call) => self.calls.push(ToolRun::start(call, card.clone(), event.time)),
            Body::ToolResult(result) => {
                let index = self.calls.iter().position(|run| run.call.call_id == result.call_id);
                if let Some(mut run) = index.map(|index| self.calls.remove(index)) {
                    run.finish(result, card.clone(), event.time);
                    entries.push(Entry::Tool(Box::new(run)));
                }
            }
            Body::JobRegistered(job) | Body::JobSettled(job) => {
                if let Some(run) =
                    job.tool_call.as_ref().and_then(|call| self.call_mut(&call.call_id))
                {
                    run.follow_job(
                        &job.job_id,
                        matches!(event.body, Body::JobRegistered(_)),
                        event.time,
                    );
                }
            }
            Body::ApprovalAsked(asked) => {
                if let Some(run) = asked.call_id.as_ref().and_then(|call| self.call_mut(call)) {
                    run.approval_id = Some(asked.id.clone());
                }
            }
            Body::ApprovalDecided(decided) => {
                for run in &mut self.calls {
                    if run.approval_id.take_if(|id| *id == decided.id).is_some() {
                        run.approved = Some(decided.outcome == "allowed-once");
                    }
                }
            }
            Body::CommandRun(run) => {
                entries.push(Entry::Command(format!("/{}{}", run.name, run.args)))
            }
            Body::CommandDone(done) => entries.push(Entry::CommandResult(done.clone())),
            Body::Other { kind, model_visible: true } => entries.push(Entry::Unknown(kind.clone())),
            _ => {}
        }
        entries
    }

    /// Closes the open reply and calls, whose ends will never come.
    pub fn abandon(&mut self) -> Vec<Entry> {
        self.activity = Activity::Waiting;
        self.turn_started = None;
        let mut entries = self.reply.discard();
        entries.extend(self.calls.drain(..).map(|run| Entry::Tool(Box::new(run))));
        entries
    }

    fn call_mut(&mut self, id: &CallId) -> Option<&mut ToolRun> {
        self.calls.iter_mut().find(|run| run.call.call_id == *id)
    }
}

/// The start of what one agent told another, on one line.
fn relayed(text: &str) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(RELAYED_BYTES));
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if rest.is_empty() { line } else { line + "…" }
}

#[cfg(test)]
mod tests;
