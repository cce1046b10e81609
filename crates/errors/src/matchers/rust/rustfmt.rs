//! The differences that `cargo fmt --check` reports.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, block, take_if};
use crate::text::{Lookbehind, Place, has_extension};

const TOOL: Tool = Tool::new("rustfmt", Language::Rust, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "rust/rustfmt", priority: 101, triggers: &["Diff in"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    let place = Place::parse(line.strip_prefix("Diff in ")?.strip_suffix(':')?)
        .filter(|place| has_extension(place.file, &["rs"]))?;
    block(Finding::new(TOOL, None, "Diff in formatting").at(place.own()), |_, line| {
        take_if(line.is_empty() || line.starts_with([' ', '+', '-']))
    })
}
