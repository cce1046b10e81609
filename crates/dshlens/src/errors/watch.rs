//! `errors watch`: the project's board as it changes.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use dshlens_errors::{Board, Listing};
use dshlens_term::text;

use super::report::{self, Palette};
use super::{board, now};
use crate::output::tell;

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also show the resolved and ignored cards
    #[arg(long)]
    all: bool,
    /// Print one line of JSON for each state of the board
    #[arg(long)]
    json: bool,
}

pub(super) fn watch(args: &Args) -> Result<ExitCode> {
    let (project, mut shared) = board::open()?;
    let is_screen = io::stdout().is_terminal() && !args.json;
    let title = text::visible(&project.root().to_string_lossy()).into_owned();
    let mut shown = String::new();
    let mut has_changed = true;
    loop {
        // On a screen, ages and the window's size change too.
        let state = if is_screen {
            screen(shared.board(), args.all, &title)
        } else if has_changed {
            record(&board::listing(shared.board(), args.all), args.json)?
        } else {
            shown.clone()
        };
        if state != shown {
            let mut stdout = io::stdout();
            match stdout.write_all(state.as_bytes()).and_then(|()| stdout.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                    return Ok(ExitCode::SUCCESS);
                }
                written => written.context("cannot write the board")?,
            }
            shown = state;
        }
        std::thread::sleep(POLL);
        has_changed = shared.refresh(now());
        if let Some(notice) = shared.take_notice() {
            tell(&format!("dshlens: {notice}"));
        }
    }
}

fn record(listing: &Listing, as_json: bool) -> Result<String> {
    if as_json {
        return Ok(serde_json::to_string(listing)? + "\n");
    }
    Ok(report::listing(listing, now(), Palette::of(&io::stdout())) + "\n")
}

/// The newest cards that fit, under the board's health. It changes no mode that outlasts the write,
/// so ctrl-c needs no handler.
fn screen(board: &Board, all: bool, title: &str) -> String {
    let palette = Palette::of(&io::stdout());
    let rows = terminal_size::terminal_size_of(io::stdout())
        .map_or(24, |(_, rows)| usize::from(rows.0).max(4));
    let mut cards = board::listing(board, all).cards;
    cards.sort_by_key(|card| (card.resolution.is_some(), std::cmp::Reverse(card.last_seen)));
    let mut lines =
        vec![format!("{title} (ctrl-c to leave)"), report::health(board, now(), palette)];
    for (index, card) in cards.iter().enumerate() {
        let entry = report::listed_entry(card, now(), palette);
        let room = rows.saturating_sub(lines.len() + 3);
        if entry.lines().count() > room && index > 0 {
            lines.push(format!("and {} more", cards.len() - index));
            break;
        }
        lines.push(String::new());
        lines.extend(entry.lines().take(room).map(String::from));
    }
    // Home, no wrapping, each line over the old one, erase the rest, wrapping again.
    let lines: String = lines.iter().map(|line| format!("\x1b[2K{line}\n")).collect();
    format!("\x1b[H\x1b[?7l{lines}\x1b[J\x1b[?7h")
}
