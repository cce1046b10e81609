//! Ruff's default report, and the one-line form that it shares with Flake8 and Pylint.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, block, one_line, take_if};
use crate::text::{Lookbehind, Place, has_extension, is_code_frame, is_number, split_once};

const TOOL: Tool = Tool::new("ruff", Language::Python, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/ruff",
    priority: 133,
    triggers: &[
        "--> ", ".py:1", ".py:2", ".py:3", ".py:4", ".py:5", ".py:6", ".py:7", ".py:8", ".py:9",
    ],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let Some(place) = line.trim_ascii_start().strip_prefix("--> ") else { return concise(line) };
    let place = Place::parse(place)?;
    let heading = has_extension(place.file, &["py", "pyi"]).then(|| behind.previous())??;
    let (code, message) = heading.split_once(' ').filter(|_| !heading.starts_with("warning"))?;
    behind.claim(1);
    let finding =
        Finding::new(TOOL, Some(code.trim_end_matches(':')), message.trim_start_matches("[*] "));
    block(finding.at(place.location()), |_, line| {
        take_if(is_code_frame(line) || line.starts_with("help: "))
    })
}

/// `a.py:1:1: F401 'os' imported but unused`.
fn concise(line: &str) -> Opened {
    let (place, said) = split_once(line, ".py:").and_then(|_| Place::leading(line))?;
    let (code, message) =
        said.split_once(' ').filter(|_| place.column.is_some() && place.is_source())?;
    let code = code.trim_end_matches(':');
    // Pylint's and pycodestyle's conventions and warnings have these letters.
    let number = code.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = &code[..code.len() - number.len()];
    if !is_number(number) || matches!(letters, "" | "C" | "R" | "W") {
        return None;
    }
    let tool = Tool { name: "lint", ..TOOL };
    one_line(
        Finding::new(tool, Some(code), message.trim_start_matches("[*] ")).at(place.location()),
    )
}
