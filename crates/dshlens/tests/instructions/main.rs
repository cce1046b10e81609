//! `dshlens instructions`, through the binary.

mod cases;
mod check;
mod fixes;
mod hosted;
mod levels;
mod limits;
mod observed;
mod project;
mod real_agents;
mod report;
#[path = "../../../../xtask/src/conform/rig/mod.rs"]
#[allow(dead_code, reason = "`cargo xtask conform` uses the rest")]
mod rig;
mod skills;
mod why;
