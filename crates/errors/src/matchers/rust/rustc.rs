//! Diagnostics of rustc and Clippy, and Cargo's own errors.

use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, muted, one_line, take_if};
use crate::text::{
    Lookbehind, Place, has_extension, indent, is_blank_or_indented, is_code_frame, starts_with_any,
};

const RUSTC: Tool = Tool::new("rustc", Language::Rust, Category::Compile);
const CARGO: Tool = Tool::new("cargo", Language::Rust, Category::Build);

/// Errors that only sum up others.
const SUMMARIES: &[&str] = &[
    "could not compile",
    "aborting due to",
    "test failed",
    "doctest failed",
    "test run failed",
    "process didn't exit successfully",
    "failed to run custom build command",
];

struct Diagnostic {
    finding: Finding,
    /// Many programs print `error: …`. It is Rust's only if a place or a cause follows.
    is_rust: bool,
    in_notes: bool,
    expects_cause: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "rust/rustc",
    priority: 102,
    triggers: &["rror"],
    signs: &[SignRule {
        triggers: &["Finished"],
        is_match: |line| line.starts_with("Finished ") && line.contains(" target(s) in "),
        sign: Sign::Success(Scope::Compilation, Speaker::Languages(&[Language::Rust])),
    }],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if let Some((place, rest)) =
        Place::leading(line).filter(|(it, _)| has_extension(it.file, &["rs"]))
    {
        return one_line(heading(rest)?.at(place.location()));
    }
    let finding = heading(line)?;
    let message = finding.root.message.as_str();
    if starts_with_any(message, SUMMARIES) || message.ends_with("failed:") {
        return muted(|_| Flow::End);
    }
    let is_rust = finding.root.kind.is_some()
        || starts_with_any(
            message,
            &["linking with", "linker `", "no matching package", "failed to select a version"],
        );
    Some(Box::new(Diagnostic { finding, is_rust, in_notes: false, expects_cause: false }))
}

fn heading(line: &str) -> Option<Finding> {
    let (code, message) = line.strip_prefix("error")?.split_once(':')?;
    let code =
        if code.is_empty() { None } else { Some(code.strip_prefix('[')?.strip_suffix(']')?) };
    Some(Finding::new(RUSTC, code, message))
}

impl Block for Diagnostic {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        let finding = &mut self.finding;
        if let Some(place) = crate::text::strip_any(text, &["--> ", "::: "]) {
            self.is_rust = true;
            finding.locate(Place::parse_or_file(place).own());
        } else if line == "Caused by:" {
            self.is_rust = true;
            self.expects_cause = true;
            finding.tool = CARGO;
        } else if text.is_empty() {
            return Flow::Pass(1);
        } else if std::mem::take(&mut self.expects_cause) {
            finding.caused_by(Cause::new(None, text));
        } else if starts_with_any(line, &["note:", "help:"]) {
            self.in_notes = true;
        } else if is_code_frame(line) {
            // The label under the primary span says what "mismatched types" leaves out.
            if let Some((_, label)) =
                text.rsplit_once("^ ").filter(|_| !self.in_notes && text.starts_with('|'))
            {
                finding.root.add(label.trim_start_matches(['-', ' ']));
            }
        } else if finding.location.is_none() && self.is_rust && text.contains("undefined ") {
            finding.root.add(text.trim_start_matches("= note: "));
        } else {
            let is_status =
                regex!(r"^ +[A-Z][a-z]+(?:ing|ed) ").is_match(line) && indent(line) <= 8;
            let is_patch =
                text.starts_with(|c: char| c.is_ascii_digit()) && finding.location.is_some();
            return take_if(
                self.is_rust
                    && !is_status
                    && (is_blank_or_indented(line) || is_patch || text.starts_with("...")),
            );
        }
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if self.is_rust {
            let is_cargo = self.finding.location.is_none() && self.finding.root.kind.is_none();
            let tool = if is_cargo { CARGO } else { self.finding.tool };
            emit(Finding { tool, ..self.finding });
        }
    }
}
