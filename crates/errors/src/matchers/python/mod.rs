//! Python and its tools.

pub(super) mod django;
pub(super) mod doctest;
pub(super) mod fatal;
pub(super) mod mypy;
pub(super) mod pip;
pub(super) mod pytest;
pub(super) mod ruff;
pub(super) mod traceback;
