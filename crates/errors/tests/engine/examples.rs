//! The examples at the end of each matcher that is data.

use std::fs;
use std::path::Path;

use dshlens_errors::{Card, Exit};
use regex::Regex;
use serde::Deserialize;

use crate::run;

#[derive(Deserialize)]
struct File {
    example: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    output: String,
    /// A pattern for each card, against `TYPE MESSAGE TEST FILE:LINE`.
    cards: Vec<String>,
}

fn examples() -> Vec<Example> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/matchers/data");
    let paths = fs::read_dir(folder).expect("the rules").map(|entry| entry.expect("a file").path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "toml"));
    let read =
        |path| toml::from_str::<File>(&fs::read_to_string(path).expect("text")).expect("examples");
    files.flat_map(|path| read(path).example).collect()
}

pub(crate) fn outputs() -> Vec<String> {
    examples().into_iter().map(|example| example.output).collect()
}

fn summary(card: &Card) -> String {
    let place = card.location.as_ref().map(ToString::to_string);
    let parts = [&card.root_cause.kind, &Some(card.root_cause.message.clone()), &card.test, &place];
    parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_gives_its_cards_and_not_through_the_general_reader() {
    let mut wrong = Vec::new();
    for Example { output, cards } in examples() {
        let board = run("", &output, Exit::Code(1));
        let fits = |(pattern, card): (&String, &Card)| {
            card.tool != "shell"
                && Regex::new(&format!("(?s){pattern}"))
                    .expect("a pattern")
                    .is_match(&summary(card))
        };
        if cards.len() != board.cards().len() || !cards.iter().zip(board.cards()).all(fits) {
            let got: Vec<_> =
                board.cards().iter().map(|card| (&card.tool, summary(card))).collect();
            wrong.push(format!("want {cards:?}\n got {got:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
