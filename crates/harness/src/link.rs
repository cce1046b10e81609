//! Newline-delimited JSON-RPC with the plugin, over any pair of streams.
//!
//! One thread reads and one writes, so no caller ever waits on DSH. The inbox is bounded: when it
//! is full the reader stops, and the plugin, seeing its pipe fill, holds the agents back.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::protocol::{Call, Notification, Request};

const INBOX_MESSAGES: usize = 256;
const MAX_MESSAGE_BYTES: u64 = 64 * 1024 * 1024;
const CANCEL: &str = "$/cancel";

/// Names a call. Each end numbers its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(u64);

#[derive(Debug, Clone, thiserror::Error)]
pub enum CallError {
    /// `name` is the class of the error that DSH threw.
    #[error("{message}")]
    Refused { name: String, message: String },
    #[error("DSH did not answer within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("DSH is not running")]
    Closed,
    #[error("DSH's answer has an unknown shape: {0}")]
    Malformed(String),
}

/// A reply that is not yet decoded.
pub type RawReply = Result<Box<RawValue>, CallError>;

#[derive(Debug)]
pub enum Incoming {
    Notification(Notification),
    Request(RequestId, Request),
    /// The plugin no longer wants an answer to its request.
    Withdrawn(RequestId),
    Reply(RequestId, RawReply),
    /// Something that is no message, such as another plugin's `console.log`.
    Unreadable(String),
    Closed,
}

/// The sending half. The other end sees the end of its input after [`Link::close`].
#[derive(Clone)]
pub struct Link {
    lines: Sender<Option<String>>,
    shared: Arc<Shared>,
}

struct Shared {
    next_id: AtomicU64,
    /// Threads inside [`Link::call`]. `None` once the stream has ended.
    waiting: Mutex<Option<Waiting>>,
}

type Waiting = HashMap<RequestId, Sender<RawReply>>;

impl Shared {
    fn waiting(&self) -> MutexGuard<'_, Option<Waiting>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Link {
    /// `wake` is called after each message is put in the returned inbox.
    pub fn start(
        input: impl Read + Send + 'static,
        mut output: impl Write + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> (Self, Receiver<Incoming>) {
        let (lines, unsent) = mpsc::channel::<Option<String>>();
        thread::spawn(move || {
            while let Ok(Some(line)) = unsent.recv() {
                if output.write_all(line.as_bytes()).and_then(|()| output.flush()).is_err() {
                    break;
                }
            }
        });
        let shared =
            Shared { next_id: AtomicU64::new(1), waiting: Mutex::new(Some(HashMap::new())) };
        let link = Self { lines, shared: Arc::new(shared) };
        let (inbox, incoming) = mpsc::sync_channel(INBOX_MESSAGES);
        let reader = link.clone();
        thread::spawn(move || reader.read_all(BufReader::new(input), &inbox, wake));
        (link, incoming)
    }

    /// Starts a call. Its reply arrives in the inbox, in order with the notifications.
    pub fn send<C: Call>(&self, params: &C) -> RequestId {
        self.send_raw(C::METHOD, params)
    }

    /// Like [`Self::send`], for a call whose type has been erased.
    pub fn send_raw(&self, method: &str, params: &impl Serialize) -> RequestId {
        let id = self.next_id();
        self.write(json!({"id": id, "method": method, "params": params}));
        id
    }

    /// Makes a call and waits for it. Not for the thread that drains the inbox.
    pub fn call<C: Call>(&self, params: &C) -> Result<C::Reply, CallError> {
        let id = self.next_id();
        let (sender, reply) = mpsc::channel();
        self.shared.waiting().as_mut().ok_or(CallError::Closed)?.insert(id, sender);
        self.write(json!({"id": id, "method": C::METHOD, "params": params}));
        match reply.recv_timeout(C::DEADLINE) {
            Ok(reply) => decode_reply::<C>(reply),
            Err(mpsc::RecvTimeoutError::Disconnected) => Err(CallError::Closed),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                self.shared.waiting().as_mut().map(|waiting| waiting.remove(&id));
                self.cancel(id);
                Err(CallError::TimedOut(C::DEADLINE))
            }
        }
    }

    pub fn cancel(&self, id: RequestId) {
        self.write(json!({"method": CANCEL, "params": {"id": id}}));
    }

    pub fn respond(&self, id: RequestId, result: &impl Serialize) {
        self.write(json!({"id": id, "result": result}));
    }

    pub fn refuse(&self, id: RequestId, message: &str) {
        self.write(json!({"id": id, "error": {"code": -32000, "message": message}}));
    }

    pub fn close(&self) {
        let _ = self.lines.send(None);
    }

    fn next_id(&self) -> RequestId {
        RequestId(self.shared.next_id.fetch_add(1, Ordering::Relaxed))
    }

    fn write(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // A dead stream is reported once, by the reader.
        let _ = self.lines.send(Some(format!("{message}\n")));
    }

    fn read_all(&self, mut input: impl BufRead, inbox: &SyncSender<Incoming>, wake: impl Fn()) {
        loop {
            let mut line = Vec::new();
            let message = match (&mut input).take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line) {
                Ok(0) | Err(_) => break,
                Ok(length) if length as u64 == MAX_MESSAGE_BYTES && !line.ends_with(b"\n") => {
                    let _ = input.skip_until(b'\n');
                    Some(Incoming::Unreadable("a message of more than 64 MiB".to_owned()))
                }
                Ok(_) => self.route(&line),
            };
            // Keeps reading after the inbox is dropped, so that DSH can flush and exit.
            if message.is_some_and(|message| inbox.send(message).is_ok()) {
                wake();
            }
        }
        *self.shared.waiting() = None;
        let _ = inbox.send(Incoming::Closed);
        wake();
    }

    fn route(&self, line: &[u8]) -> Option<Incoming> {
        if line.trim_ascii().is_empty() {
            return None;
        }
        match decode(line) {
            Ok(Incoming::Reply(id, reply)) => {
                match self.shared.waiting().as_mut().and_then(|waiting| waiting.remove(&id)) {
                    Some(caller) => caller.send(reply).ok().and(None),
                    None => Some(Incoming::Reply(id, reply)),
                }
            }
            Ok(message) => Some(message),
            Err(Undecodable { request, reason }) => {
                if let Some(id) = request {
                    self.refuse(id, &reason);
                }
                Some(Incoming::Unreadable(reason))
            }
        }
    }
}

pub fn decode_reply<C: Call>(reply: RawReply) -> Result<C::Reply, CallError> {
    serde_json::from_str(reply?.get()).map_err(|error| CallError::Malformed(error.to_string()))
}

#[derive(Deserialize)]
struct Frame<'a> {
    id: Option<RequestId>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Cancel {
    id: RequestId,
}

struct Undecodable {
    /// A request that still needs a response.
    request: Option<RequestId>,
    reason: String,
}

fn decode(line: &[u8]) -> Result<Incoming, Undecodable> {
    let noise = || Undecodable {
        request: None,
        reason: String::from_utf8_lossy(line.trim_ascii()).chars().take(200).collect(),
    };
    let frame: Frame = serde_json::from_slice(line).map_err(|_| noise())?;
    let params = frame.params.map_or("null", RawValue::get);
    let Some(method) = frame.method else {
        let reply = match frame.error {
            Some(error) => Err(CallError::Refused {
                name: error["data"]["name"].as_str().unwrap_or_default().to_owned(),
                message: error["message"].as_str().unwrap_or("DSH gave no reason").to_owned(),
            }),
            None => Ok(frame.result.unwrap_or_default()),
        };
        return Ok(Incoming::Reply(frame.id.ok_or_else(noise)?, reply));
    };
    let decoded = match frame.id {
        Some(id) => Request::decode(&method, params)
            .map(|request| request.map(|request| Incoming::Request(id, request))),
        None if method == CANCEL => {
            Some(serde_json::from_str(params).map(|Cancel { id }| Incoming::Withdrawn(id)))
        }
        None => Notification::decode(&method, params).map(|news| news.map(Incoming::Notification)),
    };
    let failed = |reason| Undecodable { request: frame.id, reason };
    decoded
        .ok_or_else(|| failed(format!("unknown method {method}")))?
        .map_err(|error| failed(format!("{method}: {error}")))
}

#[cfg(test)]
mod tests {
    use std::io::pipe;

    use super::*;
    use crate::protocol::CheckSandbox;

    #[test]
    fn noise_costs_one_line_and_a_bad_request_is_answered() {
        let input =
            "hello from a plugin\n{\"id\":7,\"method\":\"nope\"}\n\n{\"id\":1,\"result\":null}\n";
        let (written, output) = pipe().unwrap();
        let (_link, inbox) = Link::start(input.as_bytes(), output, || ());
        let seen: Vec<String> = inbox.iter().map(|message| format!("{message:?}")).collect();
        assert_eq!(
            seen,
            [
                "Unreadable(\"hello from a plugin\")",
                "Unreadable(\"unknown method nope\")",
                "Reply(RequestId(1), Ok(RawValue(null)))",
                "Closed"
            ]
        );
        let response = BufReader::new(written).lines().next().unwrap().unwrap();
        assert_eq!(serde_json::from_str::<Value>(&response).unwrap()["id"], 7);
    }

    #[test]
    fn a_waiting_caller_gets_its_reply_and_then_learns_of_the_end() {
        let ((input, mut plugin_output), (plugin_input, output)) =
            (pipe().unwrap(), pipe().unwrap());
        let (link, _inbox) = Link::start(input, output, || ());
        thread::spawn(move || {
            let mut requests = BufReader::new(plugin_input).lines();
            requests.next();
            plugin_output.write_all(b"{\"id\":1,\"result\":true}\n").unwrap();
            requests.next();
        });
        assert!(link.call(&CheckSandbox {}).unwrap());
        assert!(matches!(link.call(&CheckSandbox {}), Err(CallError::Closed)));
    }
}
