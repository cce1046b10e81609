//! Writes a reply in OpenAI's Responses streaming format, which Codex reads.

use std::io;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::Reply;
use crate::http::{self, EventStream};
use crate::messages::unique_id;
use crate::reply::Part;

pub(crate) fn send(stream: TcpStream, reply: &Reply) -> io::Result<()> {
    if let Some(refusal) = reply.refusal {
        let error = json!({"error": {"message": "refused by the script"}});
        return http::send_json(stream, refusal.status, refusal.retry_after_seconds, &error);
    }
    let id = unique_id("resp");
    let mut items = Items { events: EventStream::open(stream)?, message: None };
    items.events.send(&json!({"type": "response.created", "response": {"id": id}}))?;
    for part in &reply.parts {
        match part {
            Part::Text(text) => reply.deltas(text).try_for_each(|delta| items.text(delta))?,
            Part::Reasoning(text) => items.whole(&json!({
                "type": "reasoning", "id": unique_id("rs"),
                "summary": [{"type": "summary_text", "text": text}],
            }))?,
            // A custom tool takes free text where a function takes JSON.
            Part::Call { name, input: Value::String(input) } => items.whole(&json!({
                "type": "custom_tool_call", "call_id": unique_id("call"), "name": name, "input": input,
            }))?,
            Part::Call { name, input } => {
                // The tools of an MCP server are in a namespace, which a script writes before a dot.
                let (namespace, name) = name.split_once('.').map_or((None, &**name), |(it, name)| (Some(it), name));
                items.whole(&json!({
                    "type": "function_call", "call_id": unique_id("call"), "name": name,
                    "namespace": namespace, "arguments": input.to_string(),
                }))?;
            }
            Part::Wait(gate) => gate.wait(),
            Part::Cut => return Ok(()),
        }
    }
    items.close_message()?;
    let usage = json!({"input_tokens": 120, "output_tokens": 10, "total_tokens": 130});
    items
        .events
        .send(&json!({"type": "response.completed", "response": {"id": id, "usage": usage}}))?;
    items.events.finish()
}

struct Items {
    events: EventStream,
    /// The open message's id and its text so far.
    message: Option<(String, String)>,
}

impl Items {
    fn text(&mut self, delta: &str) -> io::Result<()> {
        let (id, text) = self.message.get_or_insert_with(|| (unique_id("msg"), String::new()));
        if text.is_empty() {
            self.events
                .send(&json!({"type": "response.output_item.added", "item": message(id, "")}))?;
        }
        text.push_str(delta);
        self.events
            .send(&json!({"type": "response.output_text.delta", "item_id": id, "delta": delta}))
    }

    fn whole(&mut self, item: &Value) -> io::Result<()> {
        self.close_message()?;
        self.events.send(&json!({"type": "response.output_item.done", "item": item}))
    }

    fn close_message(&mut self) -> io::Result<()> {
        self.message.take().map_or(Ok(()), |(id, text)| self.whole(&message(&id, &text)))
    }
}

fn message(id: &str, text: &str) -> Value {
    json!({"type": "message", "id": id, "role": "assistant", "content": [{"type": "output_text", "text": text}]})
}
