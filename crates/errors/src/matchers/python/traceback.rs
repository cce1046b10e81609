//! Python tracebacks: chains, exception groups and syntax errors, whoever prints them.

use std::borrow::Cow;

use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight, omit_members};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, log};
use crate::text::{
    Lookbehind, Place, contains_any, indent, is_log_entry, split_once, starts_with_any, strip_any,
};

pub(super) const PYTHON: Tool = Tool::new("python", Language::Python, Category::Runtime);
const UNITTEST: Tool = Tool::new("unittest", Language::Python, Category::Test);

const START: &str = "Traceback (most recent call last):";
/// A shorter message, such as a `KeyError`'s, may turn up in another by chance.
const MIN_QUOTE_BYTES: usize = 9;
const MAX_MEMBERS: usize = 64;

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "python/traceback",
    priority: 139,
    triggers: &["Traceback", "  File \""],
    signs: &[SignRule {
        triggers: &["Ran "],
        is_match: |line| regex!(r"^Ran [0-9]+ tests? in").is_match(line),
        sign: Sign::Success(Scope::SomeTests, Speaker::Tool("unittest")),
    }],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let mut traceback = Traceback::new(PYTHON);
    // pytest's summary quotes the first line of a message, which may be a traceback's.
    let is_summary = |before: &&str| before.starts_with("FAILED ") && before.contains("::");
    if let Some(before) = line.strip_suffix(START).filter(|before| !is_summary(before)) {
        let intro: Vec<_> = behind.lines().take(3).collect();
        // pip quotes a build's traceback indented.
        traceback.margin = if before.trim_ascii().is_empty() { before.len() } else { 0 };
        traceback.introduce(&intro, behind);
        traceback.in_group = before.ends_with("+ Exception Group ");
    } else if is_rich_start(line) || line.ends_with("  Traceback (most recent call last)") {
        behind.claim(1);
    } else if frame(line).is_some() {
        // A syntax error has no heading, and a cut may have taken it.
        traceback.margin = indent(line).saturating_sub(2);
        traceback.is_headless = true;
        traceback.push(line);
    } else {
        return None;
    }
    Some(Box::new(traceback))
}

/// How an exception follows from the one printed before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    Cause,
    Context,
}

impl Link {
    pub(super) fn parse(line: &str) -> Option<Self> {
        match line.trim_ascii_start() {
            text if text.starts_with("The above exception was the direct cause") => {
                Some(Self::Cause)
            }
            text if text.starts_with("During handling of the above exception") => {
                Some(Self::Context)
            }
            _ => None,
        }
    }
}

/// Folds exceptions, printed deepest first, into their root causes.
#[derive(Default)]
pub(super) struct Chain {
    roots: Vec<Finding>,
    pub(super) link: Option<Link>,
}

impl Chain {
    /// An exception that was only being handled is no cause, unless the next one quotes it: that
    /// is how libraries translate errors without `from`.
    pub(super) fn add(&mut self, outer: Finding) {
        let is_quoted = |inner: &Finding| {
            let said = inner.root.headline();
            said.len() >= MIN_QUOTE_BYTES && outer.root.message.contains(said)
        };
        let is_cancelled =
            outer.root.kind.as_deref().is_some_and(|it| it.ends_with("CancelledError"));
        let is_interrupt =
            |inner: &Finding| inner.root.kind.as_deref() == Some("KeyboardInterrupt");
        match self.link.take() {
            Some(Link::Cause) => {}
            // An interrupt cancels the tasks that are waiting.
            Some(Link::Context) if is_cancelled && self.roots.iter().all(is_interrupt) => {}
            Some(Link::Context) => self.roots.retain(is_quoted),
            None => self.roots.clear(),
        }
        self.roots.iter_mut().for_each(|root| root.wrap_in(&outer));
        if self.roots.is_empty() {
            self.roots.push(outer);
        }
    }

    pub(super) fn into_roots(self) -> Vec<Finding> {
        self.roots
    }
}

/// Reads one chain. Each member of a group is a chain of its own, one level further in.
#[derive(Default)]
struct Level {
    chain: Chain,
    location: Option<Location>,
    /// The latest quoted source line, if it is an `assert`.
    assertion: Option<String>,
    exception: Option<Cause>,
    message_ended: bool,
    /// Whether the message starts on the line after the type.
    message_is_below: bool,
    /// `logging` says who called it under the error in its own frames.
    in_call_stack: bool,
    members: Vec<Finding>,
}

impl Level {
    /// `text` is without margin and group bars.
    fn read(&mut self, text: &str, tool: Tool) -> Flow {
        if let Some(link) = Link::parse(text) {
            self.settle(tool);
            self.chain.link = Some(link);
        } else if text == "Call stack:" || self.in_call_stack && text.starts_with(' ') {
            self.in_call_stack = true;
            self.location = frame(text).and_then(Place::own).or(self.location.take());
        } else if self.exception.is_some() {
            self.in_call_stack = false;
            return self.read_message(text);
        } else if let Some(place) =
            frame(text).or_else(|| rich_frame(text)).or_else(|| ipython_frame(text))
        {
            self.location = place.own().or(self.location.take());
            self.assertion = None;
        } else if text.starts_with("    assert ") {
            self.assertion = Some(text.to_owned());
        } else if text.starts_with([' ', '╭', '│', '╰'])
            || text.starts_with('-') && text.contains("-> ")
        {
            // Quoted source.
        } else if let Some(exception) = exception(text) {
            self.message_is_below = exception.message.is_empty() && text.ends_with(':');
            self.exception = Some(exception);
        } else if !text.ends_with(START) {
            return Flow::Pass(6);
        }
        Flow::Take
    }

    /// Nothing marks the end of a message, so it goes on only where that is to be expected.
    fn read_message(&mut self, text: &str) -> Flow {
        let Some(exception) = &mut self.exception else { return Flow::End };
        if text.ends_with(START) || frame(text).is_some() || is_rich_start(text) {
            return Flow::End;
        }
        let kind = exception.kind.as_deref().unwrap_or_default();
        let goes_on =
            starts_with_any(text, &[" ", "\t", "[SQL", "[param", "DETAIL", "LINE ", "HINT"])
                || exception.message.is_empty() && kind.contains('.')
                || self.message_is_below
                || exception.message.ends_with(':')
                || contains_any(kind, &["ValidationError", "yaml."]);
        let is_lead = self.message_is_below && exception.message.is_empty();
        self.message_ended |= text.is_empty() && !is_lead || !goes_on || is_log_entry(text);
        if self.message_ended {
            // The link to a next exception comes after a message of any length.
            return Flow::Pass(12);
        }
        exception.add(text);
        Flow::Take
    }

    fn settle(&mut self, tool: Tool) {
        let Some(mut exception) = self.exception.take() else { return };
        // A bare `assert` has no message of its own.
        if let Some(source) = self.assertion.take().filter(|_| exception.message.is_empty()) {
            exception.add(&source);
        }
        let finding = Finding::of(tool, exception).at(self.location.take());
        if !self.members.is_empty() {
            self.chain =
                Chain { roots: std::mem::take(&mut self.members), link: Some(Link::Cause) };
        }
        self.chain.add(finding);
        self.message_ended = false;
    }

    fn into_roots(mut self, tool: Tool) -> Vec<Finding> {
        self.settle(tool);
        self.chain.into_roots()
    }
}

pub(super) struct Traceback {
    tool: Tool,
    test: Option<String>,
    weight: Weight,
    margin: usize,
    in_group: bool,
    /// Frames without a heading may be a stack that was only printed.
    is_headless: bool,
    top: Level,
    /// The group members being read, outermost first.
    nested: Vec<Level>,
}

impl Traceback {
    pub(super) fn new(tool: Tool) -> Self {
        let top = Level::default();
        let nested = Vec::new();
        let weight = Weight::Certain;
        Self {
            tool,
            test: None,
            weight,
            margin: 0,
            in_group: false,
            is_headless: false,
            top,
            nested,
        }
    }

    /// Reads what the lines above say about the traceback.
    fn introduce(&mut self, above: &[Cow<str>], behind: &Lookbehind) {
        let Some(nearest) = above.first() else { return };
        let test = above.iter().find_map(|line| strip_any(line, &["FAIL: ", "ERROR: "]));
        if let Some(test) =
            test.filter(|_| nearest.starts_with("------") || nearest.contains("import test module"))
        {
            self.tool = UNITTEST;
            self.test = Some(test.to_owned());
        } else if log::is_warning(nearest) {
            self.weight = Weight::Suspect;
        }
        behind.claim(if self.test.is_some() { 2 } else { 1 });
    }

    /// Ends the members deeper than `depth`, giving their roots to their groups.
    fn rise_to(&mut self, depth: usize) {
        while self.nested.len() > depth {
            let roots = self.nested.pop().map(|level| level.into_roots(self.tool));
            let group = self.nested.last_mut().unwrap_or(&mut self.top);
            group.members.extend(roots.into_iter().flatten());
            let excess = group.members.drain(MAX_MEMBERS.min(group.members.len())..);
            let omitted = excess.map(|member| 1 + member.members_omitted as usize).sum();
            omit_members(&mut group.members, omitted);
        }
    }

    /// A line of a group's drawing: `  | text`, or a rule such as `  +-+---- 1 ----`.
    fn push_drawn(&mut self, line: &str) -> Option<Flow> {
        let bars = indent(line);
        let drawn = line.trim_ascii_start();
        let depth = (bars.saturating_sub(self.margin) / 2).saturating_sub(1).min(16);
        if drawn.starts_with("+-") {
            let depth = (depth + usize::from(drawn.starts_with("+-+"))).max(1);
            self.rise_to(depth - 1);
            if drawn.contains(|c: char| c.is_ascii_digit()) {
                self.nested.resize_with(depth, Level::default);
            }
            return Some(Flow::Take);
        }
        let text = strip_any(drawn, &["| ", "|", "+ "])?;
        self.rise_to(depth);
        self.nested.last_mut().unwrap_or(&mut self.top).read(text, self.tool);
        Some(Flow::Take)
    }
}

fn is_mark_of_a_pass(line: &str) -> bool {
    line == "PASSED"
        || line.starts_with('.') && line != "..." && line.bytes().all(|it| b".FEsx".contains(&it))
}

impl Block for Traceback {
    fn push(&mut self, line: &str) -> Flow {
        if line.ends_with(START) && line.contains("+ Exception Group") {
            if self.top.exception.is_some() {
                return Flow::End;
            }
            self.in_group = true;
        }
        if self.in_group
            && let Some(flow) = self.push_drawn(line)
        {
            return flow;
        }
        self.rise_to(0);
        // Under `pytest -s`, the mark of the test that printed it comes next.
        if self.top.exception.is_some() && !self.top.message_ended && is_mark_of_a_pass(line) {
            self.weight = Weight::Suspect;
            return Flow::End;
        }
        let is_unannounced = line.ends_with(START) && self.top.chain.link.is_none();
        if is_unannounced && self.top.location.is_some() {
            return Flow::End;
        }
        self.top.read(&line[self.margin.min(indent(line))..], self.tool)
    }

    fn cut(&mut self) -> Flow {
        // A link may have been cut out. What follows is far likelier to be the rest of this
        // chain than another traceback.
        if self.top.exception.is_some() {
            self.top.settle(self.tool);
            self.top.chain.link = Some(Link::Cause);
        }
        Flow::Take
    }

    fn is_ready(&self) -> bool {
        self.top.exception.is_some()
    }

    fn finish(mut self: Box<Self>, emit: Emit) {
        self.rise_to(0);
        let Self { tool, test, weight, is_headless, top, .. } = *self;
        for finding in top.into_roots(tool) {
            // Gunicorn's master only says that a worker, which printed why, did not start.
            let is_verdict = finding.root.kind.as_deref() == Some("gunicorn.errors.HaltServer");
            let kind = finding.root.kind.as_deref().unwrap_or_default();
            let is_doubtful = is_headless && !contains_any(kind, &["Error", "Exception", "."]);
            let weight = match weight {
                _ if is_verdict => Weight::Verdict,
                _ if is_doubtful => Weight::Suspect,
                weight => weight,
            };
            let kinds = finding.wrappers.iter().chain([&finding.root]);
            if !kinds.into_iter().any(|cause| cause.kind.as_deref() == Some("KeyboardInterrupt")) {
                emit(Finding { test: test.clone(), weight, ..finding });
            }
        }
    }
}

/// `  File "app.py", line 3, in main`. Loguru marks one with `>`.
pub(super) fn frame(line: &str) -> Option<Place<'_>> {
    let rest = line.trim_start_matches([' ', '>']).strip_prefix("File \"")?;
    let (file, rest) = split_once(rest, "\"")?;
    let rest = rest.strip_prefix(", line ")?;
    let (number, function) = split_once(rest, ",").unwrap_or((rest, ""));
    // Only Cython qualifies a function's name, and its path is from the machine that built it.
    Some(Place::on_line(
        if function.bytes().any(|byte| byte == b'.') { "<compiled>" } else { file },
        number,
    ))
}

/// Rich, and so Typer and structlog, draw a box around the frames.
fn is_rich_start(line: &str) -> bool {
    line.starts_with('╭') && line.contains(START.trim_end_matches(':'))
}

/// `│ /app/a.py:4 in main │`.
fn rich_frame(line: &str) -> Option<Place<'_>> {
    Place::parse(split_once(line.strip_prefix("│ ")?, " in ")?.0).filter(Place::is_source)
}

/// `File ~/app/a.py:3, in mean(rows)`.
fn ipython_frame(line: &str) -> Option<Place<'_>> {
    let rest = line.strip_prefix("File ")?;
    Place::parse(split_once(rest, ", in ").map_or(rest, |(place, _)| place))
}

/// `module.Type: message`, or the type alone.
pub(super) fn exception(text: &str) -> Option<Cause> {
    let (kind, message) = split_once(text, ": ").unwrap_or((text.trim_end_matches(':'), ""));
    let name = kind.rsplit('.').next()?.trim_start_matches('_');
    let is_type = kind.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '<' | '>'))
        && !kind.starts_with(|c: char| c.is_ascii_digit())
        && (name.starts_with(|c: char| !c.is_ascii_lowercase()) || kind.contains('.') || kind == "error")
        // A log level, from another writer.
        && !matches!(kind, "INFO" | "DEBUG" | "WARNING" | "ERROR");
    is_type.then(|| Cause::new(Some(kind), message))
}
