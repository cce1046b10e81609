//! Writes a reply in the `streamGenerateContent` format.

use std::io;
use std::net::TcpStream;

use serde_json::json;

use crate::Reply;
use crate::http::EventStream;
use crate::reply::Part;

pub(crate) fn send(stream: TcpStream, reply: &Reply) -> io::Result<()> {
    let parts = reply.parts.iter().map(|part| match part {
        Part::Text(text) => Ok(json!({"text": text})),
        Part::Call { name, input } => Ok(json!({"functionCall": {"name": name, "args": input}})),
        _ => Err(io::Error::other("only text and calls are scripted in this format")),
    });
    let content = json!({"role": "model", "parts": parts.collect::<io::Result<Vec<_>>>()?});
    let mut events = EventStream::open(stream)?;
    events.send_unnamed(&json!({"candidates": [{"content": content, "finishReason": "STOP"}]}))?;
    events.finish()
}
