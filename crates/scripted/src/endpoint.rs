//! The server: accepts connections, records requests and routes them to a wire format.

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use serde_json::json;

use crate::{Reply, Request, completions, contents, http, messages, responses};

/// Each request repeats the whole conversation, so only the newest are kept.
const MAX_RECORDED_REQUESTS: usize = 256;

/// A running endpoint. It stops accepting connections when dropped.
pub struct Endpoint {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<VecDeque<Request>>,
    stopped: AtomicBool,
}

impl Endpoint {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared {
            answer: Box::new(answer),
            requests: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let accepting = Arc::clone(&shared);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if accepting.stopped.load(Ordering::Relaxed) {
                    break;
                }
                let shared = Arc::clone(&accepting);
                // A client that hangs up has cancelled its request, which is no fault.
                thread::spawn(move || shared.serve(stream).ok());
            }
        });
        Ok(Self { address, shared })
    }

    /// The base URL, with no trailing slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The model requests received so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap_or_else(PoisonError::into_inner).clone().into()
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
        // Wakes the accepting thread.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let request = http::read_request(&mut stream)?;
        let route = request.path.split('?').next().unwrap_or_default();
        match route {
            "/v1/messages" => messages::send(stream, &request, &self.reply_to(&request)),
            "/v1/responses" => responses::send(stream, &self.reply_to(&request)),
            "/v1/chat/completions" => completions::send(stream, &request, &self.reply_to(&request)),
            _ if route.ends_with(":streamGenerateContent") => {
                contents::send(stream, &self.reply_to(&request))
            }
            "/v1/models" => http::send_json(
                stream,
                200,
                None,
                &json!({"data": [{"id": "scripted-small"}, {"id": "scripted-large"}]}),
            ),
            "/v1/messages/count_tokens" => {
                http::send_json(stream, 200, None, &json!({"input_tokens": 1}))
            }
            _ => http::send_json(stream, 404, None, &json!({"error": "no such route"})),
        }
    }

    fn reply_to(&self, request: &Request) -> Reply {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        if requests.len() == MAX_RECORDED_REQUESTS {
            requests.pop_front();
        }
        requests.push_back(request.clone());
        drop(requests);
        (self.answer)(request)
    }
}
