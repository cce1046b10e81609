//! Writes a reply in the Chat Completions streaming format, as a local server would.

use std::io;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::http::EventStream;
use crate::reply::Part;
use crate::{Reply, Request};

pub(crate) fn send(stream: TcpStream, request: &Request, reply: &Reply) -> io::Result<()> {
    let mut events = EventStream::open(stream)?;
    let mut send = |delta: Value, end: Option<&str>| {
        events
            .send_unnamed(&json!({"choices": [{"index": 0, "delta": delta, "finish_reason": end}]}))
    };
    send(json!({"role": "assistant"}), None)?;
    let mut calls = 0;
    for part in &reply.parts {
        match part {
            Part::Text(text) => {
                for delta in reply.deltas(text) {
                    send(json!({"content": delta}), None)?;
                }
            }
            Part::Call { name, input } => {
                let id = format!("call_{}_{calls}", request.messages().len());
                let function = json!({"name": name, "arguments": input.to_string()});
                let call =
                    json!({"index": calls, "id": id, "type": "function", "function": function});
                send(json!({"tool_calls": [call]}), None)?;
                calls += 1;
            }
            _ => return Err(io::Error::other("only text and calls are scripted in this format")),
        }
    }
    send(json!({}), Some(if calls == 0 { "stop" } else { "tool_calls" }))?;
    events.finish()
}
