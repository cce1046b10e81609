//! The ways in which a rule does not do what its author meant, in words and with their fixes.

use std::path::Path;

use super::document::Document;
use super::front_matter::Flaw;
use crate::codes::Code;
use crate::glob::MAX_LIST_BYTES;
use crate::paths;
use crate::report::{Diagnostic, Import};
use crate::start::Start;

pub(super) fn notes(start: Start, path: &Path, document: &Document) -> Vec<Diagnostic> {
    let flaws =
        document.flaws.iter().map(|&(flaw, line)| note(start, path, flaw).at(path, Some(line)));
    let mut notes: Vec<_> = flaws.collect();
    if notes.is_empty() && names_bracketed_folder(start, path, document) {
        let message = format!(
            "{} names a folder with brackets, which a pattern reads as a choice of letters",
            start.name(path)
        );
        let note = Diagnostic::new(Code::RuleNeverMatches, message).at(path, None);
        notes.push(note.with_fix("write each bracket as `?`, as in `app/?id?/**`"));
    }
    notes
}

fn note(start: Start, path: &Path, flaw: Flaw) -> Diagnostic {
    let name = start.name(path);
    let always = |code, cause: &str| Diagnostic::new(code, format!("{name} always loads: {cause}"));
    match flaw {
        Flaw::WrongKey => always(Code::GlobsNotPaths, "only the key `paths` scopes a rule")
            .with_fix("rename the key to `paths`"),
        Flaw::BrokenYaml => always(Code::RuleScopeIgnored, "its front matter is not valid YAML")
            .with_fix("put each pattern in quotes"),
        Flaw::Misplaced => {
            always(Code::RuleScopeIgnored, "its front matter does not open on line 1 and close")
                .with_fix("put `---` alone on line 1 and after the keys, and all else below")
        }
        Flaw::EmptyList => always(Code::RuleScopeIgnored, "an empty `paths` is no scope")
            .with_fix("list the files that it is for in `paths`"),
        Flaw::DeadPattern => {
            let message = format!("{name} has a pattern in `paths` that matches no file");
            Diagnostic::new(Code::RuleNeverMatches, message).with_fix(
                "write one quoted pattern per list item, relative to the directory holding .claude, with `/` and without `./`",
            )
        }
        Flaw::TooManyPatterns => {
            let size = MAX_LIST_BYTES >> 10;
            let message =
                format!("only the first {size} KiB of the patterns of {name} were looked at");
            Diagnostic::new(Code::LimitReached, message)
        }
    }
}

/// Whether a pattern spells out a path such as `app/[id]` that exists, and so cannot match it.
fn names_bracketed_folder(start: Start, path: &Path, document: &Document) -> bool {
    let Some(scope) = &document.scope else { return false };
    scope.patterns.iter().any(|pattern| {
        let fixed: Vec<_> = pattern.split('/').take_while(|name| !name.contains('*')).collect();
        let fixed = fixed.join("/");
        fixed.contains('[')
            && start.files.exists(&paths::owner(path).join(&fixed))
            && !scope.matches(&pattern.replace('*', "x"))
    })
}

pub(super) fn unscoped_import(start: Start, import: &Import, file: &Path) -> Diagnostic {
    let message = format!(
        "{} loads at every start: the `paths` of {} do not hold for its imports",
        start.name(file),
        start.name(&import.path)
    );
    let note = Diagnostic::new(Code::ImportUnscoped, message).at(&import.path, Some(import.line));
    note.with_fix("put the text in the rule itself")
}
