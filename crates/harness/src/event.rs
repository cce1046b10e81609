//! DSH's session events, live or from a log.
//!
//! Decoding never fails on an event's data: an unknown type or shape becomes [`Body::Other`].

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::ids::{CallId, JobId, SessionId};
use crate::shell::{Ending, JobEnd};
use crate::work::WorkEvent;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Envelope")]
pub struct Event {
    pub seq: u64,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub body: Body,
}

#[derive(Debug, Clone)]
pub enum Body {
    TurnStart(TurnStart),
    TurnEnd(TurnEnd),
    UserMessage(UserMessage),
    AssistantMessage(AssistantMessage),
    /// A request that ended without a message. Its streamed text is discarded.
    AssistantAttempt,
    Retry(Retry),
    RetryStarted,
    RequestHeader(RequestHeader),
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    ApprovalAsked(ApprovalAsked),
    ApprovalDecided(ApprovalDecided),
    JobRegistered(LoggedJob),
    JobSettled(LoggedJob),
    CommandRun(CommandRun),
    CommandDone(CommandDone),
    CompactionStart,
    CompactionEnd,
    Work(WorkEvent),
    Other {
        kind: String,
        /// Whether the event adds to what the model sees.
        model_visible: bool,
    },
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    seq: u64,
    #[serde(default)]
    time: u64,
    data: Option<Box<RawValue>>,
    #[serde(rename = "surfaceOp")]
    surface_op: Option<Value>,
}

impl From<Envelope> for Event {
    fn from(envelope: Envelope) -> Self {
        let data = envelope.data.as_deref().map_or("null", RawValue::get);
        let rewrites_history = envelope.surface_op.as_ref().is_some_and(Value::is_object);
        // A rewrite repeats earlier content for the model, and is not shown again.
        let body = if rewrites_history { None } else { decode(&envelope.kind, data) };
        let body = body.unwrap_or_else(|| Body::Other {
            model_visible: envelope.surface_op.is_some() && !rewrites_history,
            kind: envelope.kind,
        });
        Self { seq: envelope.seq, time: envelope.time, body }
    }
}

fn decode(kind: &str, data: &str) -> Option<Body> {
    use serde_json::from_str as parse;
    Some(match kind {
        "turn/start" => Body::TurnStart(parse(data).unwrap_or_default()),
        "turn/end" => Body::TurnEnd(parse(data).unwrap_or_default()),
        "user/message" => Body::UserMessage(parse(data).ok()?),
        "assistant/message" => Body::AssistantMessage(parse(data).ok()?),
        "assistant/attempt" => Body::AssistantAttempt,
        "llm/retry" => Body::Retry(parse(data).ok()?),
        "llm/retry-started" => Body::RetryStarted,
        "request/header" => Body::RequestHeader(parse(data).ok()?),
        "tool/call" => Body::ToolCall(parse(data).ok()?),
        "tool/result" => Body::ToolResult(parse(data).ok()?),
        "approval/asked" => Body::ApprovalAsked(parse(data).ok()?),
        "approval/decided" => Body::ApprovalDecided(parse(data).ok()?),
        "job/registered" => Body::JobRegistered(parse(data).ok()?),
        "job/settled" => Body::JobSettled(parse(data).ok()?),
        "command/run" => Body::CommandRun(parse(data).ok()?),
        "command/done" => Body::CommandDone(parse(data).ok()?),
        "compaction/start" => Body::CompactionStart,
        "compaction/end" => Body::CompactionEnd,
        "system/message" | "developer/message" => {
            Body::Other { kind: kind.to_owned(), model_visible: false }
        }
        _ => Body::Work(WorkEvent::decode(kind, data)?),
    })
}

/// One piece of a message.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    Image {
        /// Harness's reference to the stored image.
        #[serde(default)]
        attachment: Value,
    },
    /// How log formats before 4 wrap a tool's result.
    #[serde(rename_all = "camelCase")]
    ToolResult {
        tool_call_id: CallId,
        content: Vec<Block>,
        #[serde(default)]
        is_error: bool,
    },
    #[serde(other)]
    Other,
}

/// The text of `blocks`, with a mark for each image.
pub fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match block {
        Block::Text { text } => Some(text.as_str()),
        Block::Image { .. } => Some("[image]"),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct TurnStart {
    /// Counted from 1.
    pub turn: u64,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct TurnEnd {
    pub reason: EndReason,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct EndReason {
    /// `completed`, `aborted`, `error`, `interrupted`, `blocked`, `max-tokens` or `forked`.
    pub kind: String,
    pub error: Option<Failure>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub provider_retry_after_ms: Option<f64>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct UserMessage {
    pub id: String,
    pub content: Vec<Block>,
    pub source: Source,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// Only `user` is the user.
    pub kind: String,
    pub summary: Option<String>,
    /// The agent that a message is from or about.
    pub sender_session_id: Option<SessionId>,
}

impl UserMessage {
    pub fn is_from_user(&self) -> bool {
        self.source.kind == "user"
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct AssistantMessage {
    pub message: Content,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Content {
    pub content: Vec<Block>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// Input tokens that were not read from the cache.
    #[serde(alias = "uncachedInputTokens")]
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

impl Usage {
    pub fn total(&self) -> u64 {
        self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retry {
    pub retry: u32,
    pub max_retries: Option<u32>,
    pub delay_ms: f64,
    #[serde(default)]
    pub failure: Failure,
}

#[derive(Debug, Clone, Deserialize)]
pub struct RequestHeader {
    pub header: Header,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Header {
    pub config: crate::protocol::Route,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub call_id: CallId,
    pub name: String,
    /// JSON as the model wrote it, so perhaps not JSON at all.
    pub arguments: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "ResultData")]
pub struct ToolResult {
    pub call_id: CallId,
    pub text: String,
    pub is_error: bool,
}

#[derive(Deserialize)]
struct ResultData {
    message: ResultMessage,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResultMessage {
    tool_call_id: Option<CallId>,
    content: Vec<Block>,
    #[serde(default)]
    is_error: bool,
}

impl TryFrom<ResultData> for ToolResult {
    type Error = &'static str;

    fn try_from(ResultData { message }: ResultData) -> Result<Self, Self::Error> {
        let (call_id, content, is_error) = match (&message.tool_call_id, message.content.first()) {
            (Some(id), _) => (id, &message.content, message.is_error),
            (None, Some(Block::ToolResult { tool_call_id, content, is_error })) => {
                (tool_call_id, content, *is_error)
            }
            (None, _) => return Err("a tool result names no call"),
        };
        Ok(Self { call_id: call_id.clone(), text: text_of(content), is_error })
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalAsked {
    pub id: String,
    pub call_id: Option<CallId>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ApprovalDecided {
    pub id: String,
    pub outcome: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoggedJob {
    pub job_id: JobId,
    pub tool_call: Option<CallReference>,
    #[serde(default)]
    pub kind: String,
    #[serde(default)]
    pub label: String,
    /// `running`, `stopping`, `completed`, `killed` or `failed`.
    pub status: Option<String>,
    cause: Option<String>,
    pub progress: Option<String>,
    pub detail: Option<String>,
    #[serde(default)]
    pub started_at: u64,
    pub finished_at: Option<u64>,
}

impl LoggedJob {
    /// Needed because a command that fails has the status `completed` too.
    pub fn ending(&self) -> Option<Ending> {
        let status = self.status.clone()?;
        let detail = self.detail.clone();
        JobEnd { status, detail, cause: self.cause.clone() }.ending()
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallReference {
    pub call_id: CallId,
    root_call_id: Option<CallId>,
}

impl CallReference {
    /// The model's own call, where one tool has called another.
    pub fn outermost(&self) -> &CallId {
        self.root_call_id.as_ref().unwrap_or(&self.call_id)
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct CommandRun {
    pub name: String,
    #[serde(default)]
    pub args: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct CommandDone {
    /// `success` or `error`.
    pub kind: String,
    #[serde(default)]
    pub text: String,
}
