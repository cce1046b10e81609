//! Real Claude Code and real Codex, with the plugin that `dshlens integrate` installs.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod board;
mod harmless;
mod mcp;
mod rig;
mod setting_up;
