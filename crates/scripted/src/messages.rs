//! Writes a reply in the Messages streaming format, which DSH and Claude Code both read.

use std::io;
use std::net::TcpStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::http::{self, EventStream};
use crate::reply::Part;
use crate::{Reply, Request};

pub(crate) fn send(stream: TcpStream, request: &Request, reply: &Reply) -> io::Result<()> {
    if let Some(refusal) = reply.refusal {
        // As some gateways do, it echoes the key.
        let key = request.header("x-api-key").unwrap_or_default();
        let message = format!("refused by the script, which got {key} (upstream_token=Tk93mQ7x)");
        let error = json!({"type": "error", "error": {"message": message}});
        return http::send_json(stream, refusal.status, refusal.retry_after_seconds, &error);
    }
    let mut blocks = Blocks { events: EventStream::open(stream)?, count: 0, open: None };
    blocks.events.send(&json!({"type": "message_start", "message": {
        "id": unique_id("msg"), "type": "message", "role": "assistant", "content": [],
        "model": request.model(),
        "usage": {"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 0},
    }}))?;
    let mut stop_reason = if reply.is_out_of_tokens { "max_tokens" } else { "end_turn" };
    for part in &reply.parts {
        match part {
            Part::Text(text) => blocks.stream("text", reply.deltas(text))?,
            Part::Reasoning(text) => blocks.stream("thinking", reply.deltas(text))?,
            Part::Call { name, input } => {
                stop_reason = "tool_use";
                let id = unique_id("call");
                blocks.start(
                    "tool_use",
                    &json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
                )?;
                blocks.delta(
                    &json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                )?;
            }
            Part::Wait(gate) => gate.wait(),
            Part::Cut => return Ok(()),
        }
    }
    blocks.stop()?;
    blocks.events.send(&json!({
        "type": "message_delta", "delta": {"stop_reason": stop_reason},
        "usage": {"output_tokens": 10},
    }))?;
    blocks.events.send(&json!({"type": "message_stop"}))?;
    blocks.events.finish()
}

struct Blocks {
    events: EventStream,
    /// Blocks already closed, which is the open block's index.
    count: usize,
    open: Option<&'static str>,
}

impl Blocks {
    fn stream<'a>(
        &mut self,
        kind: &'static str,
        mut deltas: impl Iterator<Item = &'a str>,
    ) -> io::Result<()> {
        if self.open != Some(kind) {
            self.start(kind, &json!({"type": kind, kind: ""}))?;
        }
        deltas
            .try_for_each(|text| self.delta(&json!({"type": format!("{kind}_delta"), kind: text})))
    }

    fn start(&mut self, kind: &'static str, block: &Value) -> io::Result<()> {
        self.stop()?;
        self.open = Some(kind);
        self.events.send(
            &json!({"type": "content_block_start", "index": self.count, "content_block": block}),
        )
    }

    fn delta(&mut self, delta: &Value) -> io::Result<()> {
        self.events
            .send(&json!({"type": "content_block_delta", "index": self.count, "delta": delta}))
    }

    fn stop(&mut self) -> io::Result<()> {
        if self.open.take().is_some() {
            self.events.send(&json!({"type": "content_block_stop", "index": self.count}))?;
            self.count += 1;
        }
        Ok(())
    }
}

/// Unique across restarts too, since a resumed session still holds the earlier ids.
pub(crate) fn unique_id(prefix: &str) -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    format!("{prefix}_{now:x}_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
