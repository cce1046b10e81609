//! What an agent or a colleague needs in place of a whole log.

use super::Listing;
use crate::card::Card;
use crate::text::clip;

const MAX_BYTES: usize = 4096;
const MAX_LINE_BYTES: usize = 240;
/// So that the causes always have room.
const MAX_NAMES_BYTES: usize = 1400;
/// From the most lines of output that a card may quote, down to its title alone.
const DETAIL_LEVELS: [usize; 6] = [30, 16, 8, 4, 2, 0];

impl Listing<'_> {
    /// The failed steps, causes, places and tests in at most 4,096 bytes. `totals` are the log's own.
    pub fn to_brief(&self, totals: &[String]) -> String {
        let cards: Vec<&Card> = self.active().collect();
        let mut head = format!("Errors: {}.\n", self.board.counts());
        match self.board.last_pass() {
            Some(pass) => head += &line(&format!("Healthy, by: {}", pass.check)),
            None if cards.is_empty() => head += "No check shows that all is well.\n",
            None => {}
        }
        let mut steps: Vec<String> = cards.iter().filter_map(|card| step_line(card)).collect();
        steps.dedup();
        head.extend(steps.iter().take(3).chain(totals.iter().take(3)).map(|it| line(it)));
        head.extend(self.board.dropped().notes().iter().map(|note| line(note)));

        // The first cards matter most, so detail goes from the last ones first.
        let fitting = |shown: usize, first: usize, rest: usize| {
            let details = [first].into_iter().chain(std::iter::repeat(rest));
            let mut text = head.clone();
            text.extend(
                cards[..shown]
                    .iter()
                    .zip(details)
                    .zip(1..)
                    .map(|((card, detail), number)| entry(card, number, detail)),
            );
            text += &rest_line(&cards, shown);
            (text.len() <= MAX_BYTES).then_some(text)
        };
        let all = cards.len().min(60);
        let whole = DETAIL_LEVELS.iter().map(|&level| (all, level.max(8), level));
        let fewer = (0..all).rev().flat_map(|shown| [(shown, 8, 2), (shown, 4, 0)]);
        whole
            .chain(fewer)
            .find_map(|(shown, first, rest)| fitting(shown, first, rest))
            .unwrap_or_else(|| clip(&head, MAX_BYTES).to_owned())
    }
}

fn line(text: &str) -> String {
    let text = text.trim_end().replace('\n', " ");
    let mark = if text.len() > MAX_LINE_BYTES { "…" } else { "" };
    format!("{}{mark}\n", clip(&text, MAX_LINE_BYTES))
}

fn step_line(card: &Card) -> Option<String> {
    match (&card.step, &card.command) {
        (Some(step), Some(command)) if !step.contains(command) => {
            Some(format!("Failed step: {step}: {command}"))
        }
        (Some(step), _) => Some(format!("Failed step: {step}")),
        (None, command) => command.as_ref().map(|command| format!("Command: {command}")),
    }
}

fn entry(card: &Card, number: usize, detail: usize) -> String {
    let mut text = line(&format!("{number}. {}", card.title()));
    let facts = [
        card.location.as_ref().map(|location| format!("at {location}")),
        card.test.as_ref().map(|test| format!("test {test}")),
        (card.count > 1).then(|| format!("{} times", card.count)),
        card.group.as_ref().map(|group| format!("{} more of this kind", group.others)),
        Some(match card.log_line {
            Some(line) => format!("log line {line}"),
            None => format!("card {:.8}", card.fingerprint.to_string()),
        }),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    text.extend((!facts.is_empty()).then(|| line(&format!("   {}", facts.join("; ")))));

    // The message's own lines come first, and then the output around it.
    let said = card.root_cause.message.lines().skip(1).map(String::from);
    let wrappers = card.chain.iter().rev().take(2).map(|wrapper| format!("wrapped in {wrapper}"));
    let is_new = |it: &&String| {
        !it.trim().is_empty()
            && !card.root_cause.message.lines().any(|said| it.trim_end().ends_with(said))
    };
    let context = card.context.iter().filter(is_new).cloned();
    text.extend(
        said.chain(wrappers)
            .chain(context)
            .take(detail)
            .map(|it| line(&format!("   | {}", it.trim()))),
    );
    text
}

/// Names the failed tests, or else the places, of the faults that have no entry.
fn rest_line(cards: &[&Card], shown: usize) -> String {
    let place = |location: &Option<crate::Location>| location.as_ref().map(ToString::to_string);
    let unshown =
        cards[shown..].iter().map(|card| card.test.clone().or_else(|| place(&card.location)));
    let members = cards.iter().flat_map(|card| &card.group).flat_map(|group| &group.members);
    let names = unshown.chain(members.map(|it| it.test.clone().or_else(|| place(&it.location))));
    let in_groups: u64 = cards.iter().flat_map(|card| &card.group).map(|group| group.others).sum();
    let count = (cards.len() - shown) as u64 + in_groups;
    if count == 0 {
        return String::new();
    }
    let mut text = format!("{count} more:");
    for name in names.flatten() {
        if text.len() + name.len() > MAX_NAMES_BYTES {
            text += " …";
            break;
        }
        text += &format!(" {name};");
    }
    text + "\n"
}
