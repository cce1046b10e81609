//! The commands that read and change the project's board.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use dshlens_errors::{Board, CardId, Change, Health, Listing, Status};
use dshlens_project::{Project, SharedBoard};

use super::format::Format;
use super::{now, report};
use crate::output::{deliver, tell};
use dshlens_project::folders;

#[derive(clap::Args)]
pub(crate) struct ListArgs {
    /// Also print the resolved and ignored cards
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct ShowArgs {
    /// The start of the card's fingerprint
    card: String,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct CardArgs {
    /// The start of each card's fingerprint
    #[arg(required = true, value_name = "CARD")]
    cards: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct ClearArgs {
    /// Only the resolved cards
    #[arg(long)]
    resolved: bool,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

/// The board of the project that holds the current folder.
pub(super) fn open() -> Result<(Project, SharedBoard)> {
    let project =
        Project::containing(&std::env::current_dir().context("cannot tell the current folder")?);
    let state = folders::state().context("there is no home folder to keep the board in")?;
    let mut shared = SharedBoard::open(&state, &project, now());
    check(&mut shared)?;
    Ok((project, shared))
}

/// A board that cannot be read must not pass for an empty one.
fn check(shared: &mut SharedBoard) -> Result<()> {
    if !shared.flush(now()) {
        bail!("{}", shared.failure().unwrap_or("the project's board cannot be saved"));
    }
    if let Some(notice) = shared.take_notice() {
        tell(&format!("dshlens: {notice}"));
    }
    Ok(())
}

/// The cards that count, then the stale ones, then with `all` the rest.
pub(super) fn listing(board: &Board, all: bool) -> Listing<'_> {
    let lists = [Status::Active, Status::Stale, Status::Ignored, Status::Resolved];
    let lists = if all { &lists[..] } else { &lists[..2] };
    Listing { board, cards: lists.iter().flat_map(|&status| board.list(status)).collect() }
}

pub(super) fn list(args: &ListArgs) -> Result<ExitCode> {
    let (_, shared) = open()?;
    if shared.unreadable() > 0 {
        tell(&format!(
            "dshlens: saved cards that are damaged or from a later release: {}",
            shared.unreadable()
        ));
    }
    let listing = listing(shared.board(), args.all);
    let text =
        args.format.render(&listing, &[], |palette| report::listing(&listing, now(), palette));
    deliver(io::stdout(), &text, shared.board().health() == Health::Broken)
}

pub(super) fn show(args: &ShowArgs) -> Result<ExitCode> {
    let (_, shared) = open()?;
    let card = shared.board().find(&args.card)?;
    let listing = Listing { board: shared.board(), cards: vec![card] };
    let text = args.format.render(&listing, &[], |palette| report::details(card, now(), palette));
    deliver(io::stdout(), &text, false)
}

pub(super) fn change_cards(args: &CardArgs, change: fn(CardId) -> Change) -> Result<ExitCode> {
    let (_, mut shared) = open()?;
    // One wrong name changes nothing.
    let named = args.cards.iter().map(|prefix| Ok(shared.board().find(prefix)?.fingerprint));
    let mut text = String::new();
    for id in named.collect::<Result<Vec<CardId>>>()? {
        shared.change(change(id), now())?;
        if let Some(card) = shared.board().card(id) {
            text += &format!("{} is {}: {}\n", report::short_id(card), card.status, card.title());
        }
    }
    check(&mut shared)?;
    deliver(io::stdout(), &text, false)
}

pub(super) fn clear(args: &ClearArgs) -> Result<ExitCode> {
    let (_, mut shared) = open()?;
    let board = shared.board();
    let count = if args.resolved { board.counts().resolved } else { board.cards().len() };
    if count > 0 && !args.yes && io::stdin().is_terminal() && !agrees_to_remove(count)? {
        return deliver(io::stdout(), "Nothing was removed.\n", false);
    }
    let changed =
        shared.change(Change::Clear { session: None, only_resolved: args.resolved }, now())?;
    check(&mut shared)?;
    deliver(io::stdout(), &format!("Removed {}.\n", cards(changed.removed.len())), false)
}

fn cards(count: usize) -> String {
    if count == 1 { "1 card".to_owned() } else { format!("{count} cards") }
}

fn agrees_to_remove(count: usize) -> io::Result<bool> {
    write!(io::stderr(), "Remove {}? [y/N] ", cards(count))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
