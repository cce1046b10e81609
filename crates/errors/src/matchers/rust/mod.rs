//! Rust's compiler, Cargo and panics.

pub(super) mod panic;
pub(super) mod rustc;
pub(super) mod rustfmt;
