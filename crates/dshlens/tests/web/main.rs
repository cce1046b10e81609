//! DSH's Web UI with the plugin in it, driven in Chromium as a person would drive it.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod failing;
mod hud;
mod install;
mod instructions;
mod old_dsh;
mod panel;
mod routes;
mod settings;
mod stored;
mod ui;
