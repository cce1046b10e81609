//! GNU ld, lld and Apple's linker.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{Lookbehind, Place, contains_any, is_blank_or_indented, split_once};

const TOOL: Tool = Tool::new("ld", Language::C, Category::Build);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "c/linker",
    priority: 108,
    triggers: &["ndefined ", "multiple def", "ld: ", "rror"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if line.starts_with("Undefined symbols for architecture") {
        return block(Finding::new(TOOL, None, "Undefined symbols"), |finding, line| {
            if line.is_empty() || !is_blank_or_indented(line) {
                return Flow::End;
            }
            finding.root.add(line);
            Flow::Take
        });
    }
    let (from_linker, text) = match split_once(line, ": ")? {
        (program, text) if is_linker(program) => (true, text),
        _ => (false, line),
    };
    let about_symbol =
        [": undefined reference to ", ": multiple definition of "].iter().find_map(|mark| {
            split_once(text, mark).map(|(place, _)| (place, &text[place.len() + 2..]))
        });
    if let Some((place, message)) =
        about_symbol.filter(|it| from_linker || it.0.contains(['.', '(']))
    {
        // `main.c:4` with debug information, and else `main.c:(.text+0x1e)`.
        let place = split_once(place, ":(").map_or(place, |(place, _)| place);
        let place = Some(Place::parse_or_file(place))
            .filter(|it| it.is_source() && !it.file.ends_with(".o"));
        return one_line(Finding::new(TOOL, None, message).at(place.and_then(Place::own)));
    }
    if !from_linker
        || contains_any(
            text,
            &[
                "in function",
                "warning",
                "more undefined references",
                "note:",
                "NOTE:",
                "skipping incompatible",
            ],
        )
    {
        return None;
    }
    let sums_up =
        contains_any(text, &["symbol(s) not found", "error adding symbols", "final link failed"]);
    let weight = if sums_up { Weight::Verdict } else { Weight::Certain };
    let finding = Finding::new(TOOL, None, text.strip_prefix("error: ").unwrap_or(text));
    block(finding.weighing(weight), |finding, line| {
        let Some(note) = line.strip_prefix(">>> ") else { return Flow::End };
        let place = crate::text::strip_any(note, &["referenced by ", "defined at "]);
        finding.locate(place.and_then(|it| Place::parse(it.split(' ').next()?)?.own()));
        Flow::Take
    })
}

fn is_linker(program: &str) -> bool {
    let start = memchr::memrchr2(b'/', b'\\', program.as_bytes()).map_or(0, |at| at + 1);
    let name = &program[start..];
    let name = name.strip_suffix(".exe").unwrap_or(name);
    matches!(name, "ld" | "ld.lld" | "ld.gold" | "ld.bfd" | "mold") || name.ends_with("-ld")
}
