//! The project's chores, run as `cargo xtask`.

mod bench;
mod conform;
mod cross;
mod dist;
mod fuzz;
mod plugin;
mod providers;
mod setup;
mod shell;
mod suite;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what the tests need into .tools
    Setup,
    /// Set up, lint, and run every test
    Test,
    /// Lint, and run the tests that start no agent
    Quick,
    /// Regenerate, format and bundle the plugin
    Plugin,
    /// Measure speed beside other programs, in one run
    Bench(bench::Args),
    /// Compare `dshlens instructions` with the real agents on random layouts
    Conform(conform::Args),
    /// Build a wheel and an archive in target/dist
    Dist,
    /// Test the Windows build under Wine, and lint the macOS one
    Cross(cross::Args),
    /// Feed the parsers inputs that a coverage-guided search makes up
    Fuzz(fuzz::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Setup => setup::run(),
        Task::Test => suite::run(),
        Task::Quick => suite::quick(),
        Task::Plugin => plugin::build(),
        Task::Bench(args) => bench::run(&args),
        Task::Conform(args) => conform::run(&args),
        Task::Cross(args) => cross::run(&args),
        Task::Dist => dist::run(),
        Task::Fuzz(args) => fuzz::run(&args),
    }
}
