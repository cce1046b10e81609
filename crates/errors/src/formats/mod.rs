//! A board as JSON and Markdown, and in the other formats. Text from the output never becomes markup.

mod brief;
mod tools;

use std::fmt;

use serde::Serialize;

use crate::board::{Board, Counts, Health, Pass};
use crate::card::Card;
use crate::dropped::Dropped;

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    health: Health,
    #[serde(skip_serializing_if = "Option::is_none")]
    passed: Option<&'a Pass>,
    counts: Counts,
    dropped: Dropped,
    cards: &'a [&'a Card],
}

/// Some of a board's cards, with the health and the counts of the whole.
#[derive(Clone, Debug)]
pub struct Listing<'a> {
    /// The whole board.
    pub board: &'a Board,
    /// The cards to show, in order.
    pub cards: Vec<&'a Card>,
}

/// The public JSON document.
impl Serialize for Listing<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = Document {
            schema: 1,
            health: self.board.health(),
            passed: self.board.last_pass(),
            counts: self.board.counts(),
            dropped: self.board.dropped(),
            cards: &self.cards,
        };
        document.serialize(serializer)
    }
}

/// The public JSON document.
impl Serialize for Board {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.listing().serialize(serializer)
    }
}

impl Listing<'_> {
    /// The public JSON document, indented.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a board has only string keys")
    }

    /// A report of the cards.
    pub fn to_markdown(&self) -> String {
        let mut text = format!("# Errors\n\n{}\n", self.board.counts());
        if let Some(pass) = self.board.last_pass() {
            text += &format!("\nHealthy, by {}.\n", span(&pass.check));
        }
        for note in self.board.dropped().notes() {
            text += &format!("\n{note}\n");
        }
        for card in &self.cards {
            text += &format!("\n{}", Section(card));
        }
        text
    }
}

impl Board {
    /// A listing of every card.
    pub fn listing(&self) -> Listing<'_> {
        Listing { board: self, cards: self.cards().iter().collect() }
    }

    /// The public JSON document, indented.
    pub fn to_json(&self) -> String {
        self.listing().to_json()
    }

    /// A report of every card.
    pub fn to_markdown(&self) -> String {
        self.listing().to_markdown()
    }
}

impl Card {
    /// The card as one Markdown section, for a report or a prompt.
    pub fn to_markdown(&self) -> String {
        Section(self).to_string()
    }
}

/// Such as `2 active, 1 resolved`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} active", self.active)?;
        [(self.stale, "stale"), (self.resolved, "resolved"), (self.ignored, "ignored")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, list)| write!(f, ", {count} {list}"))
    }
}

impl Dropped {
    /// One sentence for each kind of loss that occurred.
    pub fn notes(&self) -> Vec<String> {
        let Self { cards, group_members, steps, line_bytes, gaps, gap_bytes } = *self;
        let known =
            if gap_bytes > 0 { format!(" ({gap_bytes} bytes or more)") } else { String::new() };
        [
            (cards, format!("Cards dropped because a list was full: {cards}.")),
            (group_members, format!("Errors dropped from over-large groups: {group_members}.")),
            (steps, format!("Later failed steps that were not read: {steps}.")),
            (line_bytes, format!("Bytes cut from over-long lines: {line_bytes}.")),
            (gaps, format!("Gaps where output was lost: {gaps}{known}.")),
        ]
        .into_iter()
        .filter_map(|(count, note)| (count > 0).then_some(note))
        .collect()
    }
}

struct Section<'a>(&'a Card);

impl fmt::Display for Section<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let card = self.0;
        writeln!(f, "## {}\n", span(&card.title()))?;
        if let Some(explanation) = &card.explanation {
            writeln!(f, "{explanation}\n")?;
        }
        let location = card.location.as_ref().map(ToString::to_string);
        let evidence = card.resolution.as_ref().map(|resolution| resolution.evidence.to_string());
        let source = card.source.as_ref().map(|source| source.name.clone());
        for (label, value) in [
            ("Location", &location),
            ("Test", &card.test),
            ("Service", &card.service),
            ("Step", &card.step),
            ("Command", &card.command),
            ("Folder", &card.directory),
            ("Run by", &source),
            ("Resolved", &evidence),
            ("To settle it", &card.settling_command),
        ] {
            if let Some(value) = value {
                writeln!(f, "- {label}: {}", span(value))?;
            }
        }
        for wrapper in card.chain.iter().rev() {
            writeln!(f, "- Wrapped in: {}", span(&wrapper.to_string()))?;
        }
        if let Some(line) = card.log_line {
            writeln!(f, "- Line in the log: {line}")?;
        }
        if let Some(group) = &card.group {
            writeln!(f, "- More of this kind: {}", group.others)?;
        }
        if let Some(omissions) = card.omissions() {
            writeln!(f, "- {omissions}")?;
        }
        writeln!(f, "- Kind: {} ({}, {})", card.category, card.tool, card.language)?;
        writeln!(f, "- Status: {}, count {}", card.status, card.count)?;
        let lost = if card.output_lost { ", with some output lost" } else { "" };
        writeln!(f, "- Captured from: {}{lost}", card.capture)?;
        let shown = if card.context.is_empty() {
            &card.root_cause.message
        } else {
            &card.context.join("\n")
        };
        writeln!(f, "\n{}", fenced(shown))?;
        if card.context_omitted > 0 {
            writeln!(f, "\nLines left out: {}.", card.context_omitted)?;
        }
        if let Some(diagnosis) = &card.diagnosis {
            writeln!(f, "\nDiagnosis by the model:\n\n{}", fenced(diagnosis))?;
        }
        Ok(())
    }
}

/// A run of backticks that `text` cannot close.
fn delimiter(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn span(text: &str) -> String {
    let ticks = delimiter(text, 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace('\n', " "))
}

fn fenced(text: &str) -> String {
    let fence = delimiter(text, 3);
    format!("{fence}text\n{text}\n{fence}")
}
