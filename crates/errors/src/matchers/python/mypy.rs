//! The type checkers mypy and Pyright.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, block, take_if, with_indented_detail};
use crate::text::{Lookbehind, Place, has_extension, is_blank_or_indented, split_once};

const MYPY: Tool = Tool::new("mypy", Language::Python, Category::Compile);
const PYRIGHT: Tool = Tool::new("pyright", Language::Python, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/mypy",
    priority: 134,
    triggers: &[": error: ", " - error: "],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    split_once(line, ".py")?;
    let python = |place| {
        Some(Place::parse_or_file(place)).filter(|it| has_extension(it.file, &["py", "pyi"]))
    };
    if let Some((place, message)) = split_once(line, " - error: ") {
        return with_indented_detail(
            Finding::new(PYRIGHT, None, message).at(python(place)?.location()),
        );
    }
    let (place, said) = split_once(line, ": error: ")?;
    // `--show-error-end` adds a second line and column.
    let place = regex!(r"^.*?:[0-9]+:[0-9]+").find(place).map_or(place, |start| start.as_str());
    let coded = said.strip_suffix(']').and_then(|said| said.rsplit_once("  ["));
    let (message, code) = coded.map_or((said, None), |(message, code)| (message, Some(code)));
    let finding = Finding::new(MYPY, code, message).at(python(place)?.location());
    block(finding, |_, line| {
        take_if(!line.is_empty() && is_blank_or_indented(line) || line.contains(": note: "))
    })
}
