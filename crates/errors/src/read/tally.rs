//! The lines in which tools sum up a run, such as `1 failed, 2 passed in 0.1s`.

use crate::text::{clip, contains, find_all, split_once};
use crate::tracking::Totals;

/// One of these is in every line that [`read`] knows.
#[rustfmt::skip]
pub(super) const TRIGGERS: &[&str] = &[
    "passed", "failed", "FAILED", "PASSED", "skipped", "deselected", " error", "no tests ran", "Ran ",
    "Tests:", " passing", " failing", " pending", "# pass", "# fail", "ℹ ", "Finished", "not compile",
    "ok  \t", "FAIL", "no test files", "no issues", "BUILD ", "Tests run", "successful", "OK (",
    "KeyboardInterrupt", "Interrupted", "No tests", "no tests",
];

/// What one run of a tool said of itself, from one line or several.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The tools that print it, by the start of their names, with commas between them.
    pub(super) tools: &'static str,
    pub(super) totals: Option<Totals>,
    pub(super) has_failed: bool,
    /// Whether the line that would tell of failures has come.
    pub(super) is_decisive: bool,
    /// How many faults or failed tests there were, if it says.
    pub(super) failures: Option<u64>,
    pub(super) was_interrupted: bool,
    /// Its most telling line.
    pub(super) line: String,
    /// Which of the tool's lines it has. One that comes again starts another tally.
    parts: u8,
}

/// A part that may come any number of times, and adds up.
const REPEATED: u8 = 0;

impl Tally {
    pub(super) fn is_of(&self, tool: &str) -> bool {
        self.tools.split(',').any(|name| tool.starts_with(name))
    }

    /// Whether a single line has it all, so that no filter can show a part that misleads.
    pub(super) fn is_one_line(&self) -> bool {
        !["cargo", "go ", "mocha", "gtest", "junit"].contains(&self.tools)
    }

    pub(super) fn continues_with(&self, next: &Self) -> bool {
        let is_later_part = next.parts > self.parts || next.parts == REPEATED;
        self.tools == next.tools && is_later_part
    }

    pub(super) fn add(&mut self, next: &Self) {
        if let Some(more) = next.totals {
            let totals = self.totals.get_or_insert_default();
            totals.passed = totals.passed.saturating_add(more.passed);
            totals.failed = totals.failed.saturating_add(more.failed);
            totals.skipped = totals.skipped.saturating_add(more.skipped);
        }
        if let Some(more) = next.failures {
            self.failures = Some(self.failures.unwrap_or(0).saturating_add(more));
        }
        if next.has_failed && (!self.has_failed || next.failures > Some(0)) {
            self.line.clone_from(&next.line);
        }
        self.has_failed |= next.has_failed;
        self.is_decisive |= next.is_decisive;
        self.was_interrupted |= next.was_interrupted;
        self.parts |= next.parts;
    }

    fn part(tools: &'static str, parts: u8) -> Self {
        Self { tools, parts, ..Self::default() }
    }

    fn deciding(self, has_failed: bool) -> Self {
        Self { has_failed, is_decisive: true, ..self }
    }

    fn with_failures(self, count: u64) -> Self {
        Self { failures: Some(count), ..self.deciding(count > 0) }
    }

    fn counting(self, passed: u64, failed: u64, skipped: u64) -> Self {
        Self { totals: Some(Totals { passed, failed, skipped }), ..self }
    }

    fn of_tests(self, passed: u64, failed: u64, skipped: u64) -> Self {
        self.counting(passed, failed, skipped).with_failures(failed)
    }
}

/// The number just before `word`, or zero.
fn before(line: &str, word: &str) -> u64 {
    let number = |at: usize| {
        line[..at].trim_end().rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    find_all(line, word).find_map(number).unwrap_or(0)
}

/// The number just after `word`, or zero.
fn after(line: &str, word: &str) -> u64 {
    let rest = split_once(line, word).map_or("", |it| it.1).trim_start();
    rest.split(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok()).unwrap_or(0)
}

pub(super) fn read(line: &str) -> Option<Tally> {
    let line = line.trim();
    let tally = [python, node, rust, go, java, c, checker].iter().find_map(|read| read(line))?;
    Some(Tally { line: clip(line.trim_matches(['=', ' ']), 400).to_owned(), ..tally })
}

fn python(line: &str) -> Option<Tally> {
    if line.starts_with("!!!") && contains(line, "KeyboardInterrupt") {
        return Some(Tally { was_interrupted: true, ..Tally::part("pytest", 1) });
    }
    let is_pytests = |line: &str| {
        regex!(r"(?-u)^(?:=+ )?(?:no tests ran|[0-9]+ [a-z ]+(?:, [0-9]+ [a-z ]+)*) in [0-9.]+ ?s")
            .is_match(line)
    };
    if line.starts_with(|c: char| c.is_ascii_digit() || c == '=' || c == 'n')
        && contains(line, " in ")
        && is_pytests(line)
    {
        let failed = before(line, " failed") + before(line, " error");
        let skipped = before(line, " skipped") + before(line, " xfailed");
        let is_known =
            ["passed", "failed", "error", "skipped", "deselected", "no tests", "warning"];
        let tally = Tally::part("pytest", 2).of_tests(before(line, " passed"), failed, skipped);
        return is_known.iter().any(|word| line.contains(word)).then_some(tally);
    }
    if line.starts_with("Ran ") && contains(line, " test") && contains(line, " in ") {
        return Some(Tally::part("unittest", 1).counting(after(line, "Ran "), 0, 0));
    }
    let details = line.strip_prefix("OK").or(line.strip_prefix("FAILED"))?;
    let has_counts = details.starts_with(" (") && details.contains('=');
    if !details.is_empty() && !has_counts {
        return None;
    }
    let expected = after(line, "expected failures=");
    let failed =
        after(&line.replace("expected failures", ""), "failures=") + after(line, "errors=");
    let tally = Tally::part("unittest", 2).with_failures(failed).deciding(line.starts_with('F'));
    let skipped = after(line, "skipped=") + expected;
    (line != "FAILED").then(|| tally.counting(0, failed, skipped))
}

fn node(line: &str) -> Option<Tally> {
    let counts = |tally: Tally| {
        tally.of_tests(before(line, " passed"), before(line, " failed"), before(line, " skipped"))
    };
    let failed_files = |tally: Tally| Tally { has_failed: before(line, " failed") > 0, ..tally };
    let is_counted = line.ends_with(')') || line.ends_with("no tests");
    if let Some(rest) = line.strip_prefix("# ").or(line.strip_prefix("ℹ ")) {
        let (name, count) = rest.split_once(' ')?;
        let count = count.parse().ok()?;
        return Some(match name {
            "pass" => Tally::part("node --test", 1).counting(count, 0, 0),
            "fail" => Tally::part("node --test", 2).of_tests(0, count, 0),
            "cancelled" => Tally { has_failed: count > 0, ..Tally::part("node --test", 4) },
            "skipped" => Tally::part("node --test", 8).counting(0, 0, count),
            _ => return None,
        });
    }
    if line.starts_with("Test Suites: ") {
        Some(failed_files(Tally::part("jest", 1)))
    } else if line.starts_with("Tests: ") && line.ends_with(" total") {
        Some(counts(Tally::part("jest", 2)))
    } else if line.starts_with("Test Files  ") {
        Some(failed_files(Tally::part("vitest", 1)))
    } else if line.starts_with("Tests  ") && is_counted {
        Some(counts(Tally::part("vitest", 2)))
    } else if line.starts_with("Errors  ") && before(line, " error") > 0 {
        Some(Tally::part("vitest", 4).deciding(true))
    } else {
        let (count, rest) = line.split_once(' ')?;
        let count = count.parse().ok()?;
        match rest {
            "pending" => Some(Tally::part("mocha", 2).counting(0, 0, count)),
            "failing" => Some(Tally::part("mocha", 4).of_tests(0, count, 0)),
            _ => {
                rest.starts_with("passing (").then(|| Tally::part("mocha", 1).of_tests(count, 0, 0))
            }
        }
    }
}

fn rust(line: &str) -> Option<Tally> {
    if line.starts_with("Finished ") && contains(line, " target(s) in ") {
        // It is no word on tests, or on a program, that run next.
        Some(Tally::part("cargo", 1))
    } else if line.starts_with("test result: ") || line.starts_with("Summary [") {
        let skipped = before(line, " ignored") + before(line, " skipped");
        Some(Tally::part("cargo", REPEATED).of_tests(
            before(line, " passed"),
            before(line, " failed"),
            skipped,
        ))
    } else if line.starts_with("error: could not compile") {
        Some(Tally::part("cargo", REPEATED).with_failures(before(line, " previous error").max(1)))
    } else {
        let ends = ["error: test failed", "error: doctest failed", "error: test run failed"];
        let is_end = ends.iter().any(|it| line.starts_with(it))
            || line.starts_with("error: ") && line.ends_with(" failed:");
        is_end.then(|| Tally::part("cargo", REPEATED).deciding(true))
    }
}

/// Go counts packages.
fn go(line: &str) -> Option<Tally> {
    let part = Tally::part("go test", REPEATED);
    if line.starts_with("ok  \t") || line.starts_with("?   \t") {
        let has_tests = !line.ends_with("[no tests to run]") && !line.ends_with("[no test files]");
        Some(part.counting(u64::from(has_tests), 0, 0).deciding(false))
    } else if line.starts_with("FAIL\t") {
        Some(part.counting(0, u64::from(!line.ends_with("failed]")), 0).deciding(true))
    } else {
        (line == "FAIL").then(|| part.deciding(true))
    }
}

fn java(line: &str) -> Option<Tally> {
    let text = line.strip_prefix('[').and_then(|it| split_once(it, "] ")).map_or(line, |it| it.1);
    if text.starts_with("Tests run: ") && !contains(text, "Time elapsed") {
        let failed = after(text, "Failures:") + after(text, "Errors:");
        let skipped = after(text, "Skipped:");
        let passed = after(text, "Tests run:").saturating_sub(failed + skipped);
        let tools = if contains(text, "Errors:") { "mvn" } else { "junit" };
        Some(Tally::part(tools, REPEATED).of_tests(passed, failed, skipped))
    } else if matches!(text, "BUILD SUCCESS" | "BUILD FAILURE") {
        Some(Tally::part("mvn", 1).deciding(text.ends_with("FAILURE")))
    } else if text.starts_with("BUILD SUCCESSFUL in") || text.starts_with("BUILD FAILED in") {
        Some(Tally::part("gradle", 2).deciding(contains(text, "FAILED")))
    } else if contains(text, " completed, ") && text.starts_with(|c: char| c.is_ascii_digit()) {
        Some(Tally::part("gradle", REPEATED).with_failures(before(text, " failed")))
    } else if text.starts_with("OK (") && contains(text, " test") {
        Some(Tally::part("junit", 1).of_tests(after(text, "OK ("), 0, 0))
    } else if line.starts_with("[ ") && contains(line, " tests successful") {
        Some(Tally::part("junit", 1).counting(before(line, " tests"), 0, 0))
    } else {
        let is_failed = line.starts_with("[ ") && contains(line, " tests failed");
        is_failed.then(|| Tally::part("junit", 2).of_tests(0, before(line, " tests"), 0))
    }
}

fn c(line: &str) -> Option<Tally> {
    if contains(line, "% tests passed, ") {
        let failed = before(line, " tests failed");
        let passed = after(line, "out of").saturating_sub(failed);
        Some(Tally::part("ctest", 1).of_tests(passed, failed, 0))
    } else if line.starts_with("No tests were found") {
        Some(Tally::part("ctest", 1).of_tests(0, 0, 0))
    } else if line.starts_with("[  PASSED  ] ") {
        Some(Tally::part("gtest", 1).of_tests(after(line, "] "), 0, 0))
    } else {
        let is_failed = line.starts_with("[  FAILED  ] ") && line.ends_with("listed below:");
        is_failed.then(|| Tally::part("gtest", 2).of_tests(0, after(line, "] "), 0))
    }
}

/// Type checkers and linters.
fn checker(line: &str) -> Option<Tally> {
    let errors = before(line, " error");
    let (tools, count) = if line.starts_with("Success: no issues found") {
        ("mypy", 0)
    } else if line == "All checks passed!" {
        ("ruff check", 0)
    } else if line.starts_with("Found ") && line.ends_with(" remaining).") {
        ("ruff check", before(line, " remaining"))
    } else if line.starts_with("Found ") && errors > 0 && line.ends_with(')') {
        ("mypy", errors)
    } else if line.starts_with("Found ") && errors > 0 && !contains(line, "Watching") {
        (if contains(line, " in ") { "tsc" } else { "ruff check,tsc" }, errors)
    } else if line.starts_with('✖') && contains(line, " problem") {
        ("eslint", errors)
    } else if line.starts_with(|c: char| c.is_ascii_digit()) && contains(line, " information") {
        ("pyright", errors)
    } else if errors > 0 && line.split(' ').count() == 2 {
        ("javac", errors)
    } else {
        return None;
    };
    Some(Tally::part(tools, 1).with_failures(count))
}
