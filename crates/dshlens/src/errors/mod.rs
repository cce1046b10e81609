//! `dshlens errors`: root-cause cards from saved logs or a running command, and the project's board.

mod board;
mod format;
mod observe;
mod report;
mod run;
mod scan;
mod watch;

use std::process::ExitCode;
use std::time::SystemTime;

use dshlens_errors::{Board, Change, Limits, UnixMillis};

pub(crate) const EXAMPLES: &str = "\
Examples:
  dshlens errors scan build.log        cards from a saved log
  dshlens errors run -- npm run dev    cards while it runs
  dshlens errors list                  what is broken in this project";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Read saved output; exit 1 if it gives cards
    Scan(scan::Args),
    /// Run a command, note its cards as they appear, and exit as it does
    Run(run::Args),
    /// Print the project's board; exit 1 if a card is active
    #[command(after_help = "Examples:\n  dshlens errors list --all")]
    List(board::ListArgs),
    /// Print one card in full
    #[command(after_help = "Examples:\n  dshlens errors show 3fa9")]
    Show(board::ShowArgs),
    /// Mark cards as fixed
    #[command(after_help = "Examples:\n  dshlens errors resolve 3fa9 c01d")]
    Resolve(board::CardArgs),
    /// Make resolved or stale cards active again
    #[command(after_help = "Examples:\n  dshlens errors reopen 3fa9")]
    Reopen(board::CardArgs),
    /// Hide cards, also when they recur
    #[command(after_help = "Examples:\n  dshlens errors ignore 3fa9")]
    Ignore(board::CardArgs),
    /// Stop hiding cards
    #[command(after_help = "Examples:\n  dshlens errors unignore 3fa9")]
    Unignore(board::CardArgs),
    /// Remove the project's cards
    #[command(after_help = "Examples:\n  dshlens errors clear --resolved")]
    Clear(board::ClearArgs),
    /// Show the project's board as it changes
    #[command(after_help = "Examples:\n  dshlens errors watch")]
    Watch(watch::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Scan(args) => scan::scan(&args),
            Self::Run(args) => run::run(&args),
            Self::List(args) => board::list(&args),
            Self::Show(args) => board::show(&args),
            Self::Resolve(args) => board::change_cards(&args, Change::Resolve),
            Self::Reopen(args) => board::change_cards(&args, Change::Reopen),
            Self::Ignore(args) => board::change_cards(&args, Change::Ignore),
            Self::Unignore(args) => board::change_cards(&args, Change::Unignore),
            Self::Clear(args) => board::clear(&args),
            Self::Watch(args) => watch::watch(&args),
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
