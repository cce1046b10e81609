//! One tool call, from its start to its result.

use std::sync::OnceLock;
use std::time::Duration;

use dshlens_errors::{Board, Capture, Exit, Health, Scanner, UnixMillis};
use dshlens_harness::card::{Card, CardBody};
use dshlens_harness::event::{ToolCall, ToolResult};
use dshlens_harness::protocol::ShellExit;
use dshlens_harness::wording::{self, Decision};
use dshlens_harness::{CallId, JobId, question_cards};
use serde_json::Value;

use crate::Tail;

const TAIL_BYTES: usize = 4096;
const OWN_OUTPUT_BYTES: usize = 256 * 1024;

#[derive(Debug, Clone)]
pub struct ToolRun {
    pub call: ToolCall,
    pub call_card: Option<Card>,
    /// `None` while it runs, and if DSH exited before it ended.
    pub result: Option<ToolResult>,
    pub result_card: Option<Card>,
    /// Live output, where the call started a job.
    pub tail: Tail,
    /// The user's answer, if the call needed an approval.
    pub approved: Option<bool>,
    pub duration: Duration,
    /// While an approval is undecided.
    pub(super) approval_id: Option<String>,
    pub(super) job: Option<JobId>,
    job_running: bool,
    started: u64,
    /// Worked out when it is first asked for, as most of a long history is never drawn.
    printed_an_error: OnceLock<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Unknown,
    Done,
    /// The call returned, and its job goes on.
    Backgrounded,
    Exited(i32),
    /// It exited with 0, as `pytest | tail` does, but its output makes an error card.
    PrintedErrors,
    Killed(String),
    Failed,
}

impl ToolRun {
    pub(super) fn start(call: &ToolCall, card: Option<Card>, time: u64) -> Self {
        Self {
            call: call.clone(),
            call_card: card.or_else(|| question_cards::for_call(call)),
            result: None,
            result_card: None,
            tail: Tail::new(TAIL_BYTES),
            approved: None,
            duration: Duration::ZERO,
            approval_id: None,
            job: None,
            job_running: false,
            started: time,
            printed_an_error: OnceLock::new(),
        }
    }

    /// A command that the user runs, drawn like the agent's.
    pub fn own_command(command: &str, time: u64) -> Self {
        let call = ToolCall {
            call_id: CallId(String::new()),
            name: String::new(),
            arguments: String::new(),
        };
        let card = Card {
            subject: None,
            title: Some(command.to_owned()),
            kind: Some("execute".to_owned()),
            body: CardBody::Unknown,
        };
        Self { tail: Tail::new(OWN_OUTPUT_BYTES), ..Self::start(&call, Some(card), time) }
    }

    pub fn finish_own_command(&mut self, exit: ShellExit, time: u64) {
        let result =
            ToolResult { call_id: self.call.call_id.clone(), text: String::new(), is_error: false };
        let output = Some(self.tail.text().to_owned());
        let body = CardBody::Terminal { output, exit_code: exit.code, signal: exit.signal };
        self.finish(&result, Some(Card { title: None, kind: None, subject: None, body }), time);
    }

    pub(super) fn follow_job(&mut self, job: &JobId, running: bool, time: u64) {
        if running {
            // The wait for an approval is not the command's time.
            self.started = time;
        }
        self.job = Some(job.clone());
        self.job_running = running;
    }

    pub(super) fn finish(&mut self, result: &ToolResult, card: Option<Card>, time: u64) {
        self.duration = Duration::from_millis(time.saturating_sub(self.started));
        let card = card.or_else(|| {
            self.is_question().then(|| question_cards::for_result(&self.call, result))?
        });
        self.result = Some(result.clone());
        self.result_card = card;
    }

    pub fn outcome(&self) -> Outcome {
        let Some(result) = &self.result else { return Outcome::Unknown };
        match self.result_card.as_ref().map(|card| &card.body) {
            _ if result.is_error => Outcome::Failed,
            _ if self.job_running => Outcome::Backgrounded,
            Some(CardBody::Terminal { signal: Some(signal), .. }) => {
                Outcome::Killed(signal.clone())
            }
            Some(CardBody::Terminal { exit_code: Some(code), .. }) if *code != 0 => {
                Outcome::Exited(*code)
            }
            Some(CardBody::Terminal { output: Some(output), .. })
                if *self.printed_an_error.get_or_init(|| self.makes_a_card(output)) =>
            {
                Outcome::PrintedErrors
            }
            _ => Outcome::Done,
        }
    }

    /// It reads the logged output, so that a resumed session is drawn as the live one was.
    fn makes_a_card(&self, output: &str) -> bool {
        let now = UnixMillis(self.started);
        let mut board = Board::default();
        let mut scanner = Scanner::new(self.title().unwrap_or_default(), Capture::Result, now);
        scanner.feed(output.as_bytes(), now, &mut board);
        scanner.finish(Exit::Code(0), now, &mut board);
        board.health() == Health::Broken
    }

    pub fn is_question(&self) -> bool {
        self.call_card
            .as_ref()
            .is_some_and(|card| card.kind.as_deref() == Some(question_cards::KIND))
    }

    /// What the user decided, if the call put a plan or a question to them.
    pub fn decision(&self) -> Option<Decision<'_>> {
        self.result.as_ref().filter(|_| !self.is_command()).and_then(wording::decision)
    }

    /// Whether the title is a command line.
    pub fn is_command(&self) -> bool {
        self.call_card.as_ref().is_some_and(|card| {
            matches!(card.body, CardBody::Terminal { .. })
                || card.kind.as_deref() == Some("execute")
        })
    }

    /// The tool's own title for the call.
    pub fn title(&self) -> Option<&str> {
        self.call_card.as_ref()?.title.as_deref()
    }

    /// The arguments as `name: value` pairs, for a tool that gives no title.
    pub fn arguments(&self) -> Vec<String> {
        let Ok(Value::Object(fields)) = serde_json::from_str(&self.call.arguments) else {
            return vec![self.call.arguments.clone()];
        };
        let pair = |(name, value): (String, Value)| match value {
            Value::String(text) => format!("{name}: {text}"),
            other => format!("{name}: {other}"),
        };
        fields.into_iter().map(pair).collect()
    }
}
