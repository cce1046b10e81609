//! Lets Claude Code and Codex feed and read a project's error board. It needs no DSH.

mod agent;
pub mod hook;
pub mod install;
pub mod mcp;
pub mod status;

pub use agent::Agent;
