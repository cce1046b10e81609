//! Runs the built binary in a pty, in a scratch world, against real DSH and the scripted model.

// Each test target uses its own part of this.
#![allow(dead_code, unused_imports, unreachable_pub, clippy::unwrap_used)]

pub mod processes;
mod terminal;
mod world;

use std::time::{Duration, Instant};

use dshlens_scripted::Reply;
use serde_json::json;
pub use terminal::{Terminal, keys};
pub use world::{BINARY, World, system_path, tools};

/// Only bounds a test that is going to fail, so it allows for a very busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// With this, DSH's own probe finds no runner, as it does on a system that has none.
pub const NO_SANDBOX_PLUGIN: &str = "export const inject = ['sandbox']; \
    export const apply = (ctx) => { ctx.sandbox.internals.chain = []; };";

/// The smallest image.
pub const PIXEL: &[u8] = b"GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\x00\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;";

/// Polls until `done`, and says whether that came.
pub fn eventually(mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}

pub fn say(text: impl Into<String>) -> Reply {
    Reply::new().text(text)
}

pub fn bash(command: &str) -> Reply {
    Reply::new().call("bash", json!({"command": command, "description": "Run it"}))
}

/// A command that asks to leave the sandbox, which needs an approval.
pub fn bash_unconfined(command: &str) -> Reply {
    let input = json!({
        "command": command, "description": "Run it",
        "sandbox_permissions": "danger-full-access", "justification": "It needs the whole disk.",
    });
    Reply::new().call("bash", input)
}

/// Shell that waits until the test creates `file` in the project.
pub fn until_exists(file: &str) -> String {
    format!("until [ -e {file} ]; do sleep 0.1; done")
}
