//! The terminal, driven as a person would drive it.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

#[path = "../../../../xtask/src/bench/long_session/mod.rs"]
mod long_session;

mod asks;
mod bad_days;
mod changes;
mod commands;
mod composer;
mod contract;
mod conversation;
mod demo;
mod extensions;
mod habits;
mod insight;
mod keeping;
mod quiet;
mod reading;
mod routes;
mod scrollback;
mod secrets;
mod sessions;
mod starting;
mod turns;
