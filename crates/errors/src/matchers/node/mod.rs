//! Node, its package managers and its test runners.

pub(super) mod eslint;
pub(super) mod jest;
pub(super) mod node_test;
pub(super) mod npm;
pub(super) mod stack;
pub(super) mod thrown;
pub(super) mod trace;
pub(super) mod vitest;
