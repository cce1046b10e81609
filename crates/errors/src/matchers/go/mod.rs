//! Go's compiler, runtime and test runner.

pub(super) mod build;
pub(super) mod gin;
pub(super) mod panic;
pub(super) mod test;
