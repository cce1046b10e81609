//! JVM stack traces with their `Caused by` chains, whoever prints them.

use super::frame::{Frame, expected_throwable, throwable};
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, log};
use crate::text::{
    Lookbehind, contains_any, indent, is_cut_mark, is_log_entry, split_once, starts_with_any,
    strip_any,
};

pub(super) const JAVA: Tool = Tool::new("java", Language::Java, Category::Runtime);
const JUNIT: Tool = Tool::new("junit", Language::Java, Category::Test);
/// How far above its first frame a throwable's heading is looked for.
const MAX_MESSAGE_LINES: usize = 40;

struct Trace {
    finding: Finding,
    /// Whether the current throwable has shown a frame, and one in the project.
    framed: bool,
    located: bool,
    /// A frame in a jar that is not a known library. It is used if no frame is the project's.
    in_jar: Option<Location>,
    in_jar_is_current: bool,
    /// The indentation of the `Suppressed:` being skipped.
    suppressed: Option<usize>,
    /// JUnit's console leaves out the word `at`.
    bare_frames: bool,
    /// Gradle puts a cause on the line after `Caused by:`.
    cause_is_next: bool,
    /// Whether the place so far is under a domain that mostly libraries use.
    may_be_library: bool,
    /// Whether lines were cut out, and with them perhaps a cause.
    is_cut: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "java/trace",
    priority: 141,
    triggers: &[
        "\tat ",
        "  at ",
        "   => ",
        "xception",
        "rror",
        "java.lang.",
        "org.junit.",
        "org.mockito.",
        "错误",
    ],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    if Frame::parse(text).is_some() {
        let mut trace = Trace::new(heading(behind).or_else(|| bare_heading(behind))?);
        trace.push(line);
        return Some(Box::new(trace));
    }
    if let Some(cause) = text.strip_prefix("=> ").and_then(throwable) {
        let test = behind.lines().nth(1).unwrap_or_default();
        let trace = Trace::new(Finding::of(JUNIT, cause).in_test(&test));
        return Some(Box::new(Trace { bare_frames: true, ..trace }));
    }
    // Surefire trims a trace to the test's own frames, of which there may be none.
    if let Some(cause) =
        starts_with_any(line, &["java.lang.Assertion", "org.junit.", "org.mockito."])
            .then(|| throwable(line))
            .flatten()
        && let Some(test) =
            behind.lines().next().filter(|it| it.ends_with('!')).and_then(|it| failed_test(&it))
    {
        behind.claim(1);
        return Some(Box::new(Trace::new(Finding::of(JUNIT, cause).in_test(&test))));
    }
    // These are errors even if no frame follows.
    let cause = if text.starts_with("Exception in thread \"") {
        throwable(text)?
    } else {
        let launch = [
            "Error: Could not find or load main class",
            "Error: LinkageError",
            "Error: Unable to initialize main",
            "错误: 找不到或无法加载主类",
        ];
        starts_with_any(text, &launch).then(|| Cause::new(None, text))?
    };
    Some(Box::new(Trace::new(Finding::of(JAVA, cause))))
}

/// The throwable above a first frame, with the lines of its message.
fn heading(behind: &Lookbehind) -> Option<Finding> {
    let mut lines = behind.lines();
    let mut message = Vec::new();
    let mut cause = loop {
        let line = lines.next().filter(|line| Frame::parse(line).is_none())?;
        let text = line.trim_ascii_start();
        if starts_with_any(text, &["Suppressed: ", "java.lang.Thread.State: "])
            || message.len() == MAX_MESSAGE_LINES
            || is_cut_mark(text)
        {
            return None;
        }
        let text = text.strip_prefix("Caused by: ").unwrap_or(text);
        // JUnit lists the failures of an `assertAll` in its message.
        let is_listed = line.trim_start_matches(' ').starts_with("\torg.opentest4j.");
        if !is_listed && let Some(cause) = throwable(text).or_else(|| throwable_after_prefix(text))
        {
            break cause;
        }
        if let Some(test) = text.ends_with('!').then(|| failed_test(text)).flatten() {
            // Mockito's failures print no type.
            behind.claim(message.len() + 1);
            message.reverse();
            return Some(Finding::new(JUNIT, None, &message.join("\n")).in_test(&test));
        }
        message.push(line);
    };
    message.iter().rev().for_each(|line| cause.add(line));
    let above: Vec<_> = lines.take(2).collect();
    let intro = above.iter().position(|line| !line.is_empty());
    behind.claim(message.len() + 1 + intro.map_or(0, |index| index + 1));
    let intro = intro.map_or("", |index| &above[index]);
    let finding = Finding::of(JAVA, cause);
    Some(match failed_test(intro) {
        Some(test) => Finding { tool: JUNIT, ..finding }.in_test(&test),
        None if is_handled(intro, &finding.root) => finding.weighing(Weight::Suspect),
        None => finding,
    })
}

/// A class outside any package, right above the frames.
fn bare_heading(behind: &Lookbehind) -> Option<Finding> {
    let above = behind.lines().next().filter(|line| indent(line) == 0)?;
    let cause = expected_throwable(&above)?;
    behind.claim(1);
    Some(Finding::of(JAVA, cause))
}

/// Whether a logger printed the throwable below error level, under the entry `intro`.
fn is_handled(intro: &str, cause: &Cause) -> bool {
    let is_quoted = || cause.kind.as_deref().is_some_and(|kind| intro.contains(kind));
    log::is_warning(intro)
        || starts_with_any(intro, &["WARNING: ", "WARN "]) && !intro.contains("cancelling refresh")
        || intro.contains(" WARN ") && !intro.contains("cancelling refresh")
        || intro.contains("INFO ") && (is_quoted() || intro.contains(": Error "))
}

/// Some log patterns put the throwable on the message's own line.
fn throwable_after_prefix(line: &str) -> Option<Cause> {
    if !contains_any(line, &["ERROR", "SEVERE"]) {
        return None;
    }
    let found = regex!(r" (?:[a-z][a-z0-9_]*\.)+[A-Z][A-Za-z0-9$]*(?:Exception|Error)(?::|$)");
    throwable(&line[found.find(line)?.start()..])
}

/// The test that Surefire, Gradle or JUnit 4 names above a trace.
fn failed_test(line: &str) -> Option<String> {
    if line.ends_with("<<< FAILURE!") || line.ends_with("<<< ERROR!") {
        // `method(a.Class)` or `a.Class.method`, spelled as in Surefire's summary.
        let name = line.trim_start_matches("[ERROR] ").split(' ').next()?;
        let full = match name.strip_suffix(')').and_then(|name| name.split_once('(')) {
            Some((method, class)) if !method.contains('.') => format!("{class}.{method}"),
            _ => name.split('(').next()?.to_owned(),
        };
        return Some(
            full[full.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1)..].to_owned(),
        );
    }
    let numbered = || line.split_once(") ").filter(|(number, _)| crate::text::is_number(number));
    line.strip_suffix(" FAILED").or_else(|| numbered().map(|(_, test)| test)).map(String::from)
}

impl Trace {
    fn new(finding: Finding) -> Self {
        Self {
            finding,
            framed: false,
            located: false,
            in_jar: None,
            in_jar_is_current: false,
            suppressed: None,
            bare_frames: false,
            cause_is_next: false,
            may_be_library: false,
            is_cut: false,
        }
    }

    fn frame(&mut self, frame: &Frame) {
        self.framed = true;
        let is_settled = self.located && (!self.may_be_library || frame.may_be_library());
        if is_settled || self.suppressed.is_some() {
            return;
        }
        let Some(location) = frame.location() else { return };
        if !frame.is_from_jar() {
            // A jar in the application's own package is one of its modules.
            let is_module = |jar: &mut Location| {
                self.in_jar_is_current
                    && jar.file.split('/').take(2).eq(location.file.split('/').take(2))
            };
            let location = self.in_jar.take_if(is_module).unwrap_or(location);
            self.finding.location = Some(location);
            self.located = true;
            self.may_be_library = frame.may_be_library();
        } else if !self.in_jar_is_current {
            self.in_jar = Some(location);
            self.in_jar_is_current = true;
        }
    }
}

impl Block for Trace {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        let bare = || Frame::parse_call(text).filter(|_| self.bare_frames && indent(line) > 4);
        if let Some(frame) = Frame::parse(text).or_else(bare) {
            self.frame(&frame);
        } else if text == "Caused by:" {
            self.cause_is_next = true;
        } else if let Some(cause) = std::mem::take(&mut self.cause_is_next)
            .then_some(text)
            .or(strip_any(text, &["Caused by: ", "原因: "]))
        {
            if self.suppressed.is_none_or(|depth| indent(line) < depth) && !cause.starts_with('[') {
                self.finding.caused_by(
                    expected_throwable(cause).unwrap_or_else(|| Cause::new(None, cause)),
                );
                self.framed = false;
                self.located = false;
                self.in_jar_is_current = false;
                self.suppressed = None;
            }
        } else if text.starts_with("Suppressed: ") {
            self.suppressed = Some(self.suppressed.map_or(indent(line), |d| d.min(indent(line))));
            self.framed = false;
        } else if starts_with_any(
            text,
            &["... ", "[...]", "*__checkpoint", "Error has been observed", "Original Stack Trace"],
        ) {
            self.framed = true;
        } else if starts_with_any(text, &["[ERROR] ", "[INFO]"]) && !self.framed
            || text.starts_with("Exception in thread")
            || self.framed && throwable(text).is_some()
        {
            return Flow::End;
        } else if self.framed {
            return Flow::Pass(3);
        } else {
            // A message goes on until its first frame; if none comes, other output has resumed.
            if self.suppressed.is_none() && !is_log_entry(text) {
                self.finding.root.add(text);
            }
            return Flow::Pass(MAX_MESSAGE_LINES);
        }
        Flow::Take
    }

    fn awaits_frames(&self) -> bool {
        !self.framed
    }

    fn cut(&mut self) -> Flow {
        self.framed = true;
        self.is_cut = true;
        Flow::Take
    }

    fn finish(self: Box<Self>, emit: Emit) {
        let Self { mut finding, in_jar, is_cut, .. } = *self;
        finding.locate(in_jar);
        // Spring repeats the chain in the message, which is all there is if the rest was cut off.
        while let Some(nested) = split_once(&finding.root.message, "nested exception is ")
            .and_then(|(_, nested)| throwable(nested))
        {
            finding.caused_by(nested);
        }
        // So does a wrapper that was given no message of its own.
        while is_cut && let Some(quoted) = throwable(&finding.root.message) {
            finding.caused_by(quoted);
        }
        let outermost = finding.wrappers.first().unwrap_or(&finding.root);
        if outermost.message.starts_with("Failed to load ApplicationContext") {
            finding.weight = Weight::Setup;
        } else if outermost.kind.as_deref().is_some_and(|it| it.starts_with("org.apache.maven.")) {
            // `mvn -e` repeats its verdict as a trace.
            finding.weight = Weight::Verdict;
        }
        // Spring's test framework repeats this for each test after a context failed to load.
        if finding.root.message.starts_with("ApplicationContext failure threshold") {
            finding.weight = Weight::Verdict;
        }
        emit(finding);
    }
}
