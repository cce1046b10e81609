//! The TypeScript compiler and the bundlers.

pub(super) mod esbuild;
pub(super) mod next;
pub(super) mod tsc;
pub(super) mod turbopack;
pub(super) mod vite;
pub(super) mod vue_cli;
pub(super) mod webpack;
