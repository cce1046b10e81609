//! A scripted model endpoint on loopback, so that real agents run without a real model.

mod completions;
mod contents;
mod endpoint;
mod http;
mod messages;
mod reply;
mod request;
mod responses;
mod script;

pub use endpoint::Endpoint;
pub use reply::{Gate, Reply};
pub use request::Request;
pub use script::Script;
