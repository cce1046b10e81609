//! A project's root, its files, and the error board that all who work on it share.

pub mod config;
mod files;
pub mod folders;
pub mod private;
mod project;
mod shared;
mod store;
mod sweep;

pub use project::Project;
pub use shared::SharedBoard;
pub use store::StoreError;
