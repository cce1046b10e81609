//! What a C or C++ program prints as it aborts: a failed `assert`, an exception or a damaged heap.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{Lookbehind, Place, split_once, starts_with_any};

const TOOL: Tool = Tool::new("c runtime", Language::C, Category::Runtime);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "c/abort",
    priority: 105,
    triggers: &[
        "terminat",
        "ssertion",
        "corrupted size",
        "corrupted double",
        "or corruption",
        "(): invalid",
        "(): corrupted",
    ],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if let Some(kind) = line.strip_prefix("terminate called after throwing an instance of ") {
        return block(Finding::new(TOOL, Some(kind.trim_matches('\'')), ""), |finding, line| {
            let Some(what) = line.trim_ascii_start().strip_prefix("what():") else {
                return Flow::End;
            };
            finding.root.add(what);
            Flow::Last
        });
    }
    if let Some((_, thrown)) = split_once(line, "uncaught exception of type ") {
        let (kind, message) = split_once(thrown, ": ").unwrap_or((thrown, ""));
        return one_line(Finding::new(TOOL, Some(kind), message));
    }
    // glibc's words for a damaged heap.
    if starts_with_any(line, &["corrupted size", "corrupted double", "double free or corruption"])
        || line.split_once("(): ").is_some_and(|(function, said)| {
            matches!(function, "free" | "malloc" | "realloc" | "munmap_chunk")
                && starts_with_any(said, &["invalid", "corrupted"])
        })
    {
        let tool = Tool { category: Category::Memory, ..TOOL };
        return one_line(Finding::new(tool, None, line).weighing(Weight::Verdict));
    }
    // On macOS and Windows: `Assertion failed: (n > 0), function total, file cart.c, line 12.`
    if line.starts_with("Assertion failed: ") {
        let (message, place) = line.rsplit_once(", file ")?;
        let (file, number) = split_once(place.trim_end_matches('.'), ", line ")?;
        return one_line(Finding::new(TOOL, None, message).at(Place::on_line(file, number).own()));
    }
    // `shop: cart.c:12: total: Assertion `n > 0' failed.`
    let (before, _) = split_once(line, ": Assertion ").filter(|_| line.ends_with("failed."))?;
    let place = before.split(": ").find_map(|part| Place::parse(part).filter(Place::is_source))?;
    one_line(Finding::new(TOOL, None, &line[before.len() + 2..]).at(place.own()))
}
