//! The JVM and its build tools.

pub(super) mod boot;
pub(super) mod crash;
pub(super) mod frame;
pub(super) mod gradle;
pub(super) mod javac;
pub(super) mod maven;
pub(super) mod trace;
