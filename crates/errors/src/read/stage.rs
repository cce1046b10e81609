//! How far a tool had got when it reported a fault.

use crate::card::{Category, Language};
use crate::check::TestId;
use crate::command::is_listed;
use crate::finding::Finding;
use crate::text::{contains_any, starts_with_any};
use crate::tracking::Stage;

const RUST_BORROWS: &str = "E0373 E0381 E0382 E0384 E0499 E0502 E0503 E0505 E0506 E0507 E0515 E0521 E0594 E0596 E0597 E0716";

/// Whether the words say that a program is missing, or was called wrongly.
pub(super) fn is_failure_to_start(text: &str) -> bool {
    let failure = regex!(
        r"(?xi-u) command\ not\ found | :\ not\ found$ | ^[!-~]*python[0-9.]*:\ No\ module\ named
        | (?:sh|env|timeout):\ (?u:.*):\ (?:No\ such\ file\ or\ directory|Permission\ denied|Is\ a\ directory)
        | can't\ (?:open|read)\ file | Failed\ to\ spawn | could\ not\ determine\ executable | is\ not\ recognized\ as
        | Missing\ script | No\ rule\ to\ make\ target\ '[!-~]*'\.\ | No\ targets\ specified | Unknown\ command
        | no\ such\ (?:sub)?command | unrecognized\ (?:arguments|option|command) | unexpected\ argument
        | (?:unknown|invalid|bad)\ (?:compiler\ )?(?:option|flag|choice) | flag\ provided\ but\ not\ defined
        | ^ERROR:\ (?:file\ or\ directory\ )?not\ found | No\ tests?\ (?:files\ )?(?:found|matching|were\ executed)
        | Could\ not\ find\ '/ | Could\ not\ find\ or\ load\ main | Unable\ to\ access\ jarfile
        | could\ not\ find\ `Cargo\.toml` | no\ (?:test|bin|example)\ target\ named | did\ not\ match\ any\ packages
        | go\.mod\ file\ not\ found | cannot\ find\ main\ module | no\ Go\ files\ in | does\ not\ contain\ main\ module
        | no\ POM\ in\ this | Unknown\ lifecycle\ phase | TS(?:5057|5058|5023|6053|18003)
        | Could\ not\ read\ package\.json | No\ files\ matching | Start\ directory\ is\ not\ importable"
    );
    text.lines().any(|line| failure.is_match(line))
}

pub(super) fn of(finding: &Finding, test: Option<&TestId>) -> Stage {
    let kind = finding.root.kind.as_deref().unwrap_or_default();
    let headline = finding.root.headline();
    if test.is_some_and(|test| !test.path.is_empty()) {
        return Stage::Run;
    }
    let is_import = starts_with_any(kind, &["ModuleNotFound", "ImportError"])
        || contains_any(
            headline,
            &["Cannot find module", "Cannot find package", "provide an export"],
        );
    if finding.location.is_none() {
        let is_asked_for =
            !contains_any(&finding.root.message, &["imported from", "Require stack"]);
        let names_no_test = finding.tool.name == "unittest" && test.is_some();
        if is_failure_to_start(&format!("{kind} {}", finding.root.message))
            || is_failure_to_start(headline)
            || is_import && is_asked_for
            || names_no_test
            || finding.tool.name == "cc" && headline.ends_with("No such file or directory")
        {
            return Stage::Start;
        }
    }
    match finding.tool.category {
        Category::Compile => of_compiler(finding, kind, headline),
        Category::Build if finding.tool.name == "ld" => Stage::Link,
        Category::Build if is_listed("cargo maven gradle cmake", finding.tool.name) => {
            if headline.starts_with("linking with") { Stage::Link } else { Stage::Setup }
        }
        Category::Build => Stage::Compile,
        Category::Dependency | Category::Configuration => Stage::Setup,
        _ if is_listed("IndentationError TabError", kind) => Stage::Syntax,
        _ if kind == "SyntaxError" && !is_import && !headline.contains("JSON") => Stage::Syntax,
        _ if is_import || test.is_some() => Stage::Load,
        _ => Stage::Run,
    }
}

fn of_compiler(finding: &Finding, kind: &str, headline: &str) -> Stage {
    let is_syntax = match finding.tool.name {
        "tsc" => kind.len() == 6 && kind.starts_with("TS1"),
        "rustc" => {
            kind.is_empty()
                && starts_with_any(
                    headline,
                    &[
                        "expected ",
                        "unexpected ",
                        "unknown start",
                        "mismatched closing",
                        "this file contains",
                        "unterminated ",
                    ],
                )
        }
        "javac" => contains_any(
            headline,
            &[" expected", "illegal start", "end of file", "not a statement", "unclosed "],
        ),
        "cc" => false,
        _ => {
            is_listed("syntax invalid-syntax E999 SyntaxError", kind)
                || starts_with_any(
                    headline,
                    &["syntax error", "Parsing error", "expected '", "SyntaxError"],
                )
        }
    };
    let is_missing = match finding.tool.name {
        "rustc" => is_listed("E0432 E0583 E0463", kind),
        "cc" => {
            headline.ends_with("No such file or directory") || headline.ends_with("file not found")
        }
        "go" => contains_any(headline, &["no required module", "is not in std", "import cycle"]),
        "mypy" => contains_any(headline, &["Duplicate module", "found twice"]),
        _ => false,
    };
    let is_late = match finding.tool.name {
        "rustc" => is_listed(RUST_BORROWS, kind) || is_lint(finding),
        "go" => is_lint(finding),
        "javac" => contains_any(
            headline,
            &["might not have been", "missing return", "unreported exception", "unreachable "],
        ),
        _ => false,
    };
    let stages = [(is_syntax, Stage::Syntax), (is_missing, Stage::Load), (is_late, Stage::Late)];
    stages.into_iter().find(|it| it.0).map_or(Stage::Compile, |it| it.1)
}

/// Whether Clippy, `go vet` or a flag of rustc's asked for it, where the compiler alone would pass.
pub(super) fn is_lint(finding: &Finding) -> bool {
    let kind = finding.root.kind.as_deref().unwrap_or_default();
    let headline = finding.root.headline();
    match (finding.tool.language, finding.tool.category) {
        (Language::Rust, Category::Compile) => {
            let is_error = regex!(
                r"(?x-u) ^(?: expected | unexpected | unknown | mismatched | this\ file | unterminated
                | cannot\ find | couldn't | [0-9]+\ positional | argument\ never | invalid | no\ rules )"
            );
            !kind.starts_with("E0") && !is_error.is_match(headline)
        }
        (Language::Go, Category::Compile) => {
            let is_vets = regex!(
                r"(?x-u) \ format\ % | \ call\ (?:has|needs) | unreachable\ code | (?:passes|copies)\ lock
                | self-assignment | struct\ field\ tag | \ call\ not\ used | unkeyed\ fields | cancel\ function
                | redundant\ (?:newline|or|and) | non-constant\ format | does\ not\ support\ error-wrapping"
            );
            is_vets.is_match(headline)
        }
        _ => false,
    }
}
