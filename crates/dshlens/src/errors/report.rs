//! Cards as text for a user at a terminal.

use std::io::IsTerminal;

use dshlens_errors::{Board, Card, Health, Listing, Scan, Status, UnixMillis};

const ACTIVE: &str = "1;31";
const RESOLVED: &str = "32";
const STALE: &str = "33";
const PLACE: &str = "36";
const ASIDE: &str = "2";

#[derive(Clone, Copy)]
pub(super) struct Palette {
    coloured: bool,
}

impl Palette {
    pub(super) fn of(stream: &impl IsTerminal) -> Self {
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self { coloured: stream.is_terminal() && !declined }
    }

    fn paint(self, style: &str, text: &str) -> String {
        if self.coloured { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// One line for a card that has just appeared.
pub(super) fn note(card: &Card, palette: Palette) -> String {
    let place = card.location.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
    let tag = palette.paint(ASIDE, "dshlens:");
    let mark = palette.paint(ACTIVE, "✗");
    format!("{tag} {mark} {}{}\n", card.title(), palette.paint(PLACE, &place))
}

/// Every card, then the totals.
pub(super) fn summary(board: &Board, palette: Palette) -> String {
    let entries: String =
        board.cards().iter().map(|card| entry(card, &[], palette) + "\n").collect();
    entries + &totals(board, "No errors found.")
}

pub(super) fn scanned(scan: &Scan, explains: bool, palette: Palette) -> String {
    let scanned_entry = |card: &Card| {
        let line = card.log_line.map(|line| format!("line {line} of the log"));
        let origin: Vec<String> =
            card.step.iter().map(|step| shortened(step)).chain(line).collect();
        let mut asides = vec![origin.join(" · ")];
        asides.extend(
            card.group.as_ref().map(|group| format!("and {} more of this kind", group.others)),
        );
        asides.extend(explains.then(|| card.explain_reading()));
        entry(card, &asides, palette) + "\n"
    };
    let none = if scan.shows_success {
        "No errors found."
    } else {
        "No error was recognised, but nothing shows success either."
    };
    scan.board.cards().iter().map(scanned_entry).collect::<String>() + &totals(&scan.board, none)
}

fn totals(board: &Board, if_empty: &str) -> String {
    let text = match board.cards().len() {
        0 => format!("{if_empty}\n"),
        1 => format!("1 root cause: {}.\n", board.counts()),
        total => format!("{total} root causes: {}.\n", board.counts()),
    };
    board.dropped().notes().iter().fold(text, |text, note| text + note + "\n")
}

/// One line for a card of the project's that a run has resolved.
pub(super) fn resolved_note(card: &Card, palette: Palette) -> String {
    format!("{} {}\n", palette.paint(RESOLVED, "✓ No longer broken:"), shortened(&card.title()))
}

/// Some cards of a project's board, then its health.
pub(super) fn listing(listing: &Listing, now: UnixMillis, palette: Palette) -> String {
    let board = listing.board;
    let entries = listing.cards.iter().map(|card| listed_entry(card, now, palette) + "\n");
    let text = entries.collect::<String>() + &health(board, now, palette) + "\n";
    board.dropped().notes().iter().fold(text, |text, note| text + note + "\n")
}

/// One line.
pub(super) fn health(board: &Board, now: UnixMillis, palette: Palette) -> String {
    let counts = if board.cards().is_empty() {
        String::new()
    } else {
        format!(" Cards: {}.", board.counts())
    };
    match (board.health(), board.last_pass()) {
        (Health::Broken, _) => format!("{}: {}.", palette.paint(ACTIVE, "Broken"), board.counts()),
        (_, Some(pass)) => {
            let check = pass.check.replace('\n', " ");
            format!(
                "{}: `{check}`, {}.{counts}",
                palette.paint(RESOLVED, "Healthy"),
                pass.at.ago(now)
            )
        }
        _ if board.cards().is_empty() => {
            "Unknown: no check has passed here in the last day.".to_owned()
        }
        _ => format!("Unknown: no check vouches for the project yet.{counts}"),
    }
}

/// All of one card.
pub(super) fn details(card: &Card, now: UnixMillis, palette: Palette) -> String {
    let seen =
        format!("{} · {} · first seen {}", card.fingerprint, card.status, card.first_seen.ago(now));
    let mut text = entry(card, &[last_run(card, now), seen], palette) + "\n";
    card.context.iter().for_each(|line| text += &format!("    {line}\n"));
    if card.context_omitted > 0 {
        text += &palette.paint(ASIDE, &format!("    ({} more lines)", card.context_omitted));
        text.push('\n');
    }
    if card.output_lost {
        text += "\nSome of that run's output was lost.\n";
    }
    text + &card
        .diagnosis
        .as_ref()
        .map(|it| format!("\nDiagnosis by the model:\n{it}\n"))
        .unwrap_or_default()
}

/// The start of its fingerprint, which the other commands take.
pub(super) fn short_id(card: &Card) -> String {
    card.fingerprint.to_string()[..8].to_owned()
}

/// A card of a project's board, with who showed it and when.
pub(super) fn listed_entry(card: &Card, now: UnixMillis, palette: Palette) -> String {
    let history = shortened(&format!("{} · {}", short_id(card), last_run(card, now)));
    entry(card, &[history], palette)
}

fn last_run(card: &Card, now: UnixMillis) -> String {
    let mut facts = vec![card.last_seen.ago(now)];
    facts.extend(card.source.as_ref().map(|source| source.name.clone()));
    let folder = card.directory.as_ref().map(|it| format!(" (in {it})")).unwrap_or_default();
    facts.extend(card.command.as_ref().map(|command| command.replace('\n', " ") + &folder));
    facts.join(" · ")
}

fn mark(card: &Card) -> (&'static str, &'static str) {
    match card.status {
        Status::Active => (ACTIVE, "✗"),
        Status::Stale => (STALE, "?"),
        Status::Ignored => (ASIDE, "-"),
        _ => (RESOLVED, "✓"),
    }
}

fn entry(card: &Card, asides: &[String], palette: Palette) -> String {
    let (style, mark) = mark(card);
    let mut lines = vec![palette.paint(style, &format!("{mark} {}", card.title()))];
    lines.extend(card.root_cause.message.lines().skip(1).map(|line| format!("    {line}")));

    let mut facts = vec![card.tool.clone()];
    facts.extend(card.service.clone());
    facts.extend(card.test.clone());
    facts.extend((card.count > 1).then(|| format!("{} times", card.count)));
    let place = card.location.as_ref().map(|it| palette.paint(PLACE, &it.to_string()) + "  ");
    let facts = palette.paint(ASIDE, &facts.join(" · "));
    lines.push(format!("  {}{facts}", place.unwrap_or_default()));

    let wrappers = card.chain.iter().rev().map(|wrapper| format!("  wrapped in {wrapper}"));
    lines.extend(wrappers.map(|line| palette.paint(ASIDE, &shortened(&line))));
    lines.extend(card.omissions().map(|it| palette.paint(ASIDE, &format!("  {it}"))));
    lines.extend(card.explanation.iter().map(|explanation| format!("  {explanation}")));
    lines.extend(card.resolution.iter().map(|it| format!("  Resolved; {}", it.evidence)));
    lines
        .extend(card.settling_command.iter().map(|it| format!("  Stale; to settle it, run: {it}")));
    lines.extend(asides.iter().map(|aside| palette.paint(ASIDE, &format!("  {aside}"))));
    lines.join("\n") + "\n"
}

fn shortened(line: &str) -> String {
    line.char_indices().nth(160).map_or(line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
}
