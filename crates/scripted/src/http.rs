//! One HTTP exchange on a raw socket, which a script must be able to cut mid-stream.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::Request;

const MAX_HEAD_BYTES: usize = 64 * 1024;
const MAX_BODY_BYTES: u64 = 256 * 1024 * 1024;

pub(crate) fn read_request(stream: &mut TcpStream) -> io::Result<Request> {
    let mut received = Vec::new();
    let mut chunk = [0; 8192];
    while received.len() < MAX_HEAD_BYTES {
        let count = stream.read(&mut chunk)?;
        if count == 0 {
            break;
        }
        received.extend_from_slice(&chunk[..count]);
        let mut fields = [httparse::EMPTY_HEADER; 96];
        let mut head = httparse::Request::new(&mut fields);
        let httparse::Status::Complete(head_length) =
            head.parse(&received).map_err(io::Error::other)?
        else {
            continue;
        };
        let mut request = Request {
            path: head.path.unwrap_or_default().to_owned(),
            headers: (head.headers.iter())
                .map(|field| {
                    (field.name.to_ascii_lowercase(), String::from_utf8_lossy(field.value).into())
                })
                .collect(),
            body: Value::Null,
        };
        let length = request.header("content-length").and_then(|text| text.parse().ok());
        let mut body = Vec::new();
        (&received[head_length..])
            .chain(stream)
            .take(length.unwrap_or(0).min(MAX_BODY_BYTES))
            .read_to_end(&mut body)?;
        request.body = serde_json::from_slice(&body).unwrap_or(Value::Null);
        return Ok(request);
    }
    Err(io::ErrorKind::InvalidData.into())
}

pub(crate) fn send_json(
    mut stream: TcpStream,
    status: u16,
    retry_after_seconds: Option<u32>,
    body: &Value,
) -> io::Result<()> {
    let body = body.to_string();
    let retry_after = retry_after_seconds.map(|seconds| format!("retry-after: {seconds}\r\n"));
    let response = format!(
        "HTTP/1.1 {status} Scripted\r\ncontent-type: application/json\r\nconnection: close\r\n\
         {}content-length: {}\r\n\r\n{body}",
        retry_after.unwrap_or_default(),
        body.len(),
    );
    stream.write_all(response.as_bytes())
}

/// A server-sent event stream. Dropping it without `finish` cuts the connection.
pub(crate) struct EventStream(TcpStream);

impl EventStream {
    pub(crate) fn open(mut stream: TcpStream) -> io::Result<Self> {
        stream.write_all(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\
              transfer-encoding: chunked\r\n\r\n",
        )?;
        Ok(Self(stream))
    }

    /// Sends `data` as an event named after its `type` field.
    pub(crate) fn send(&mut self, data: &Value) -> io::Result<()> {
        let event = format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or("data"));
        self.write(&event)
    }

    pub(crate) fn send_unnamed(&mut self, data: &Value) -> io::Result<()> {
        self.write(&format!("data: {data}\n\n"))
    }

    fn write(&mut self, event: &str) -> io::Result<()> {
        self.0.write_all(format!("{:x}\r\n{event}\r\n", event.len()).as_bytes())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.0.write_all(b"0\r\n\r\n")
    }
}
