//! Panics with their backtraces, and the error that `main` or a test returns.

use crate::card::{Category, Cause, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{
    Lookbehind, Place, is_blank_or_indented, is_number, split_once, starts_with_any,
};

const RUST: Tool = Tool::new("rust", Language::Rust, Category::Runtime);
const TEST: Tool = Tool::new("cargo test", Language::Rust, Category::Test);
/// How far the closing quote of a message from before Rust 1.73 is looked for.
const MAX_QUOTED_LINES: usize = 30;

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "rust/panic",
    priority: 103,
    triggers: &["panic", "Error:", "overflowed"],
    signs: &[SignRule {
        triggers: &["result: ok"],
        is_match: |line| line.starts_with("test result: ok."),
        sign: Sign::Success(Scope::SomeTests, Speaker::Tool("cargo test")),
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    if let Some(message) = text.strip_prefix("Error: ") {
        // GitHub's page spells Cargo's `error:` so.
        let is_summary = message.starts_with("failed to run custom build command");
        return if is_summary { None } else { returned(message, behind) };
    }
    if line == "Error:" {
        return eyre();
    }
    if let Some(place) = text.strip_prefix("note: test did not panic as expected") {
        let location = place.strip_prefix(" at ").and_then(Place::parse).and_then(Place::own);
        let finding = Finding::new(TEST, None, "test did not panic as expected").at(location);
        return one_line(finding.in_test(&test_above(behind).unwrap_or_default()));
    }
    let (thread, rest) = split_once(text, "thread '")?.1.split_once('\'')?;
    if rest.ends_with("has overflowed its stack") {
        return one_line(Finding::new(RUST, Some("stack overflow"), text));
    }
    let (_, said) = split_once(rest, " panicked at ")?;
    // Before Rust 1.73 the message came first, in quotes.
    let (message, place) = match said.strip_prefix('\'') {
        Some(quoted) => quoted.rsplit_once("', ").unwrap_or((quoted, "")),
        None => ("", said.trim_end_matches(':')),
    };
    let mut quoted_lines_left =
        if said.starts_with('\'') && place.is_empty() { MAX_QUOTED_LINES } else { 0 };
    let mut finding =
        Finding::new(RUST, Some("panic"), message).at(Place::parse(place).and_then(Place::own));
    let above = behind.previous().unwrap_or_default();
    // With `--nocapture`, a panic that the test expects is printed too.
    if above.ends_with("- should panic ...") {
        finding.weight = Weight::Suspect;
    }
    // A doctest is a program of its own, whose output cargo quotes a few lines below its name.
    let doctest = || {
        behind.lines().take(6).find_map(|line| test_in(&line)).filter(|it| it.contains(" (line "))
    };
    if let Some(test) = (thread == "main").then(doctest).flatten() {
        finding = Finding { tool: TEST, ..finding }.in_test(&test);
    } else if thread.contains("::") || above.ends_with(" stdout ----") {
        finding = Finding { tool: TEST, ..finding }.in_test(thread);
    }
    let mut in_backtrace = false;
    let mut more = Vec::<String>::new();
    block(finding, move |finding, line| {
        let text = line.trim_ascii_start();
        if quoted_lines_left > 0 {
            quoted_lines_left -= 1;
            let closing = text.rsplit_once("', ");
            if let Some((last, Some(place))) = closing.map(|(it, rest)| (it, Place::parse(rest))) {
                more.drain(..).for_each(|line| finding.root.add(&line));
                finding.root.add(last);
                finding.locate(place.own());
                quoted_lines_left = 0;
                return Flow::Take;
            }
        }
        in_backtrace |= text == "stack backtrace:";
        let is_note = text.starts_with("note: ") && text.contains("RUST_BACKTRACE");
        if is_note || in_backtrace {
            more.drain(..).for_each(|line| finding.root.add(&line));
        }
        if is_note {
            return Flow::Last;
        }
        if in_backtrace {
            finding.locate(backtrace_place(text));
            return crate::matchers::take_if(
                !text.is_empty() && is_blank_or_indented(line) || text == "stack backtrace:",
            );
        }
        if text.is_empty() && (finding.root.message.is_empty() || quoted_lines_left > 0) {
            return Flow::Pass(3);
        }
        let goes_on = finding.root.message.is_empty()
            || is_blank_or_indented(line)
            || finding.root.message.ends_with(':');
        if text.is_empty() || text.starts_with("thread '") {
            return Flow::End;
        }
        // Only the runtime's next line shows that these were the message and not other output.
        if !goes_on || !more.is_empty() {
            more.push(text.to_owned());
            return Flow::Pass(8);
        }
        finding.root.add(text);
        // Joining a thread that panicked only passes that panic on.
        if text.ends_with("Any { .. }")
            || text.contains("JoinError::Panic")
            || text.contains("PoisonError")
            || text.starts_with("panic in a ")
            || text == "a scoped thread panicked"
        {
            finding.weight = Weight::Verdict;
        }
        Flow::Take
    })
}

fn test_above(behind: &Lookbehind) -> Option<String> {
    test_in(&behind.previous()?)
}

fn test_in(heading: &str) -> Option<String> {
    Some(heading.strip_prefix("---- ")?.strip_suffix(" stdout ----")?.to_owned())
}

fn backtrace_place(text: &str) -> Option<crate::card::Location> {
    Place::parse(text.strip_prefix("at ")?)?.own()
}

/// Any program may print `Error: …`, so this is a card only under a test's name or above the
/// causes or backtrace that anyhow prints.
fn returned(message: &str, behind: &Lookbehind) -> Opened {
    let mut error = Some(Cause::new(None, message));
    let mut finding = Finding::new(RUST, None, "");
    let printed = behind.lines().take(20).enumerate();
    let mut printed = printed.take_while(|(index, line)| *index == 0 || !line.is_empty());
    if let Some(test) = printed.find_map(|(_, line)| test_in(&line)) {
        finding = Finding { tool: TEST, ..finding }.in_test(&test);
    }
    let mut listing = false;
    let mut in_backtrace = false;
    let mut blanks = 0;
    block(finding, move |finding, line| {
        let text = line.trim_ascii_start();
        blanks += usize::from(text.is_empty());
        // A test may print such a line too. It is the result only if nothing else follows.
        if (blanks == 2 || starts_with_any(line, &["failures:", "---- "]))
            && finding.test.is_some()
            && let Some(error) = error.take()
        {
            finding.root = error;
        }
        if matches!(line, "Caused by:" | "Stack backtrace:") {
            listing = true;
            in_backtrace = line != "Caused by:";
            if let Some(error) = error.take() {
                finding.root = error;
            }
        } else if text.is_empty() {
            return Flow::Pass(1);
        } else if !listing || !is_blank_or_indented(line) {
            return Flow::End;
        } else if in_backtrace {
            finding.locate(backtrace_place(text));
        } else {
            let numbered = text.split_once(": ").filter(|(number, _)| is_number(number));
            finding.caused_by(Cause::new(None, numbered.map_or(text, |(_, cause)| cause)));
        }
        Flow::Take
    })
}

/// color-eyre numbers the causes under a bare `Error:`, and then gives the place.
fn eyre() -> Opened {
    block(Finding::new(RUST, None, ""), |finding, line| {
        let numbered = line.trim_ascii_start().split_once(": ").filter(|(it, _)| is_number(it));
        match numbered {
            Some(("0", error)) => finding.root.add(error),
            _ if finding.root.message.is_empty() => return Flow::End,
            Some((_, cause)) => finding.caused_by(Cause::new(None, cause)),
            None if line.is_empty() || line == "Location:" => {}
            None if is_blank_or_indented(line) => {
                finding.locate(Place::parse(line).and_then(Place::own));
                return Flow::Last;
            }
            None => return Flow::End,
        }
        Flow::Take
    })
}
