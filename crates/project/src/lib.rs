//! A project's root, its files, and the error board that all who work on it share.

mod files;
mod project;
mod shared;
mod store;
mod sweep;

pub use project::Project;
pub use shared::SharedBoard;
pub use store::StoreError;
