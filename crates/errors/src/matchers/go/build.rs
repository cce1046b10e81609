//! The Go compiler and `go vet`.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, with_indented_detail};
use crate::text::{Lookbehind, Place, has_extension};

const TOOL: Tool = Tool::new("go", Language::Go, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "go/build", priority: 111, triggers: &[".go:"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    let (place, message) = Place::leading(line.strip_prefix("vet: ").unwrap_or(line))?;
    // Only the compiler gives a column: a program's log and a test's stop at the line.
    let is_diagnostic =
        has_extension(place.file, &["go"]) && place.column.is_some() && place.is_source();
    if !is_diagnostic || line.starts_with([' ', '\t']) || message == "too many errors" {
        return None;
    }
    with_indented_detail(Finding::new(TOOL, None, message).at(place.location()))
}
