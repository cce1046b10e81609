//! `dshlens errors`: root-cause cards from saved logs or from a running command.

mod observe;
mod report;
mod run;
mod scan;

use std::process::ExitCode;
use std::time::SystemTime;

use dshlens_errors::{Board, Limits, UnixMillis};

pub(crate) const EXAMPLES: &str = "\
Examples:
  dshlens errors scan build.log        cards from a saved log
  dshlens errors run -- npm run dev    cards while it runs";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Read saved output; exit 1 if it gives cards
    Scan(scan::Args),
    /// Run a command, note its cards as they appear, and exit as it does
    Run(run::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Scan(args) => scan::scan(&args),
            Self::Run(args) => run::run(&args),
        }
    }
}

#[derive(clap::Args)]
struct Caps {
    /// Keep at most this many cards in each list
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..))]
    max_cards: u16,
    /// Keep at most this many lines of output on a card
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_context_lines)]
    max_context_lines: usize,
}

impl Caps {
    fn board(&self) -> Board {
        let mut limits = Limits::default();
        limits.max_active = self.max_cards.into();
        limits.max_resolved = self.max_cards.into();
        limits.max_context_lines = self.max_context_lines;
        Board::new(limits)
    }
}

fn now() -> UnixMillis {
    SystemTime::now().into()
}
