//! pytest's report of one failure or error, in any traceback style, and its summary lines.

use super::traceback::{self, Chain, Link, Traceback};
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, muted, one_line, take_if};
use crate::text::{
    Lookbehind, Place, has_extension, is_blank_or_indented, is_cut_mark, split_once,
    starts_with_any, strip_any,
};

const TOOL: Tool = Tool::new("pytest", Language::Python, Category::Test);

#[derive(Default)]
struct Failure {
    test: Option<String>,
    chain: Chain,
    location: Option<Location>,
    exception: Option<Cause>,
    /// What pytest says in place of an exception, as of a doctest or a test that cannot run.
    remark: Option<Cause>,
    /// The report of `--tb=native` or of an exception group.
    native: Option<Box<Traceback>>,
    /// In what the test printed, which is no part of its failure.
    in_captured: bool,
    /// Whether the place after the exception has come, which ends it.
    is_placed: bool,
    /// Whether a cut has just interrupted the exception.
    is_cut: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/pytest",
    priority: 137,
    triggers: &["____", "_ test", "_ Test", "E   ", "FAIL", "RROR", "warnings summary", "live log"],
    signs: &[SignRule {
        triggers: &["passed"],
        is_match: |line| {
            regex!(r"^(?:=+ )?[0-9]+ passed(?:, [0-9]+ (?:skipped|deselected|x[a-z]+|warnings?))* in [0-9]").is_match(line)
        },
        sign: Sign::Success(Scope::Tests, Speaker::Tool("pytest")),
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    if let Some(title) = title(line) {
        let phases = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "];
        let test = strip_any(title, &phases).unwrap_or(title);
        let is_pytests = starts_with_any(title, &["test", "Test", "ERROR ", "[doctest] "]);
        let test = Some(test.to_owned());
        let remark = is_pytests.then(Cause::default);
        return Some(Box::new(Failure { test, remark, ..Failure::default() }));
    }
    if line.starts_with("==") && line.contains("= warnings summary ") {
        return muted(|line| {
            take_if(
                is_blank_or_indented(line)
                    || line.contains(".py") && !starts_with_any(line, &["FAILED ", "ERROR "]),
            )
        });
    }
    if line.starts_with("--") && line.contains("- live log ") {
        let ends = ["PASSED", "FAILED", "SKIPPED", "XFAIL", "XPASS", "=="];
        return muted(move |line| take_if(!starts_with_any(line, &ends)));
    }
    // The rest of a message whose start was cut out. The summary names that failure.
    if line.starts_with("E        ") && behind.lines().next().is_some_and(|it| is_cut_mark(&it)) {
        return muted(|line| take_if(line.starts_with("E ") || line == "E"));
    }
    if line.starts_with("E   ") {
        // A broken conftest.py has no title, and a cut may have taken it.
        let mut failure = Failure::default();
        let above: Vec<_> = behind
            .lines()
            .take(12)
            .take_while(|line| !line.starts_with(['=', 'E']) && !ends_report(line))
            .collect();
        behind.claim(above.len());
        for line in above.iter().rev().map(AsRef::as_ref).chain([line]) {
            failure.push(line);
        }
        return Some(Box::new(failure));
    }
    one_line(summary(line)?)
}

/// `____ test_name ____`.
fn title(line: &str) -> Option<&str> {
    let title = line.strip_prefix('_')?.strip_suffix('_')?.trim_matches('_');
    let title = title.strip_prefix(' ')?.strip_suffix(' ')?;
    (!title.starts_with('_') && !title.starts_with("coverage")).then_some(title)
}

/// `FAILED tests/a.py::Class::test - Type: message`.
fn summary(line: &str) -> Option<Finding> {
    let rest = strip_any(line, &["FAILED ", "ERROR "])?;
    let (mut id, mut said) = split_once(rest, " - ")?;
    // A parameter may hold a dash too.
    if id.contains('[') && !id.ends_with(']') {
        (id, said) = split_once(rest, "] - ").map(|(id, said)| (&rest[..=id.len()], said))?;
    }
    let (file, test) = split_once(id, "::").unwrap_or((id, id));
    // A log line may name its module in the same way.
    if !has_extension(file, &["py"]) || !id.contains("test") {
        return None;
    }
    let finding = Finding::of(TOOL, cause(said)).at(Place::file(file).location());
    Some(finding.in_test(&test.replace("::", ".")).weighing(Weight::Echo))
}

/// Whether `line` is the place that closes an earlier failure.
fn ends_report(line: &str) -> bool {
    Place::leading(line).is_some_and(|(_, rest)| !rest.is_empty() && !rest.starts_with("in "))
}

fn cause(text: &str) -> Cause {
    let implied = text.starts_with("assert ").then_some("AssertionError");
    traceback::exception(text).unwrap_or_else(|| Cause::new(implied, text))
}

impl Failure {
    fn settle(&mut self) {
        if let Some(exception) = self.exception.take() {
            let finding = Finding::of(TOOL, exception).at(self.location.take());
            self.chain.add(finding);
        }
    }

    /// The text after `E`.
    fn read_error(&mut self, text: &str) {
        if let Some(exception) = &mut self.exception {
            exception.add(text);
        } else if let Some(place) = traceback::frame(text) {
            self.location = place.own().or(self.location.take());
        } else {
            // A syntax error first quotes its source, indented further than the exception.
            let is_quoted = text.starts_with("     ") && self.location.is_some();
            let said = text.trim_ascii_start();
            let known = said.starts_with("assert ")
                || said.starts_with("fixture '")
                || traceback::exception(said).is_some_and(|it| {
                    !it.message.is_empty()
                        || !is_quoted
                        || it.kind.is_some_and(|kind| kind.ends_with("Error"))
                });
            if known || !is_quoted && !said.is_empty() {
                self.exception = Some(cause(said));
            }
        }
    }

    /// Whether the line is `path.py:3: in name` before a frame, or `path.py:3: Type` after one.
    fn read_place(&mut self, line: &str) -> bool {
        let missing_fixture = || {
            let (file, number) = split_once(line.strip_prefix("file ")?, ", line ")?;
            Some(Place::on_line(file, number))
        };
        let place = Place::leading(line).map(|(place, _)| place).or_else(missing_fixture);
        let place = place.filter(|place| has_extension(place.file, &["py"]));
        if let Some(place) = place {
            self.location = place.own().or(self.location.take());
        }
        place.is_some()
    }
}

impl Block for Failure {
    fn push(&mut self, line: &str) -> Flow {
        let is_banner = starts_with_any(line, &["==", "!!!"])
            && line.ends_with(['=', '!'])
            && line.contains(' ');
        let is_total = line.starts_with(|c: char| c.is_ascii_digit())
            && line.ends_with('s')
            && line.contains(" failed")
            && line.contains(" in ")
            && !line.contains(':');
        if is_banner
            || std::mem::take(&mut self.is_cut) && !line.starts_with("E ")
            || is_total
            || title(line).is_some()
            || starts_with_any(line, &["FAILED ", "make: ***"])
        {
            return Flow::End;
        }
        self.in_captured |= line.starts_with("--") && line.contains("- Captured ");
        if self.in_captured {
            return Flow::Take;
        }
        if line.ends_with("Traceback (most recent call last):")
            && !line.starts_with('E')
            && self.native.is_none()
        {
            self.native = Some(Box::new(Traceback::new(TOOL)));
        }
        if let Some(native) = &mut self.native {
            native.push(line);
        } else if let Some(text) = line.strip_prefix('E').filter(|text| is_blank_or_indented(text))
        {
            if self.is_placed {
                return Flow::End;
            }
            self.read_error(text);
        } else if let Some(link) = Link::parse(line) {
            self.settle();
            self.chain.link = Some(link);
            self.is_placed = false;
        } else if !line.is_empty() && !line.starts_with(['>', ' ']) {
            if !self.read_place(line) {
                if let Some(remark) = self.remark.as_mut().filter(|_| self.location.is_none()) {
                    // A doctest's source is quoted behind line numbers.
                    if !line.starts_with(|c: char| c.is_ascii_digit()) {
                        remark.add(line);
                    }
                }
                // The values of arguments, or another tool's output under a rule like pytest's.
                return Flow::Pass(if self.exception.is_some() { 3 } else { 100 });
            }
            self.is_placed = self.exception.is_some();
        } else if let Some(remark) = self.remark.as_mut().filter(|it| it.message.ends_with(':')) {
            remark.add(line);
        }
        Flow::Take
    }

    fn cut(&mut self) -> Flow {
        if self.exception.is_some() {
            self.is_cut = true;
            return if self.is_placed { Flow::Last } else { Flow::Take };
        }
        // What follows may be another test's.
        self.test = None;
        self.remark = None;
        Flow::Take
    }

    fn finish(mut self: Box<Self>, emit: Emit) {
        self.settle();
        let Self { test, chain, native, remark, location, is_placed, .. } = *self;
        let mut emit = |mut finding: Finding| {
            // `--tb=line` names no test, and may name only a library's line. Its summary says more.
            if is_placed && test.is_none() && finding.location.is_none() {
                finding.weight = Weight::Logged;
            }
            emit(Finding { test: test.clone(), ..finding });
        };
        let roots = chain.into_roots();
        match (native, remark.filter(|it| roots.is_empty() && !it.message.is_empty())) {
            (Some(native), _) => native.finish(&mut emit),
            (None, Some(remark)) if remark.message.contains(" failed subtest") => {}
            (None, Some(remark)) => emit(Finding::of(TOOL, remark).at(location)),
            (None, None) => roots.into_iter().for_each(emit),
        }
    }
}
