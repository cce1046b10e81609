//! The modules that Vue CLI could not find. Its other errors are webpack's.

use super::webpack::TOOL;
use crate::finding::Finding;
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, split_once, starts_with_any};

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/vue_cli",
    priority: 117,
    triggers: &["not found"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    let subjects =
        ["This relative module", "These relative modules", "This dependency", "These dependencies"];
    if !starts_with_any(line, &subjects) || !line.ends_with(" not found:") {
        return None;
    }
    block(Finding::new(TOOL, None, ""), |finding, line| {
        let Some((module, importers)) =
            line.strip_prefix("* ").and_then(|it| split_once(it, " in "))
        else {
            return if line.is_empty() { Flow::Take } else { Flow::End };
        };
        finding.root.add(&format!("Module not found: {module}"));
        // Loaders come before the importer's name, and a query after it.
        let importer = importers.rsplit('!').next().and_then(|it| it.split(['?', ',']).next());
        finding.locate(importer.map(Place::file).filter(Place::is_source).and_then(Place::own));
        Flow::Take
    })
}
