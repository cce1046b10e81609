//! An error as Node prints it: stack, properties, `[cause]` and an aggregate's `[errors]`.

use std::borrow::Cow;

use super::stack::{error_heading, frame, heading, own_place};
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight, omit_members};
use crate::matchers::{Block, Emit, Flow, Matcher, Opened, log, typescript};
use crate::text::{
    Lookbehind, Place, contains_any, has_extension, indent, is_blank_or_indented, is_code_frame,
    is_cut_mark, split_once, starts_with_any, strip_any,
};

pub(super) const NODE: Tool = Tool::new("node", Language::JavaScript, Category::Runtime);
const MOCHA: Tool = Tool::new("mocha", Language::JavaScript, Category::Test);
/// How far above its first frame an error's heading is looked for.
const MAX_MESSAGE_LINES: usize = 60;
const MAX_LINES_ABOVE_CUT: usize = 12;
const MAX_ERRORS: usize = 64;

/// One error of the tree.
struct Node {
    finding: Finding,
    indent: usize,
    parent: Option<usize>,
    framed: bool,
    /// The indentation of its `[errors]: [`, while inside that list.
    listing: Option<usize>,
}

pub(super) struct Trace {
    errors: Vec<Node>,
    current: usize,
    /// Errors that there was no room for.
    omitted: usize,
    /// The indentation of the line that will close the properties, while they are open.
    braced: Option<usize>,
    /// Where the source quoted above the heading is.
    thrown_at: Option<Location>,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/trace",
    priority: 140,
    triggers: &["\tat ", "  at ", "truncated", "omitted", "Error", "xception"],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    let trace = if text.len() < line.len() && frame(text).is_some() {
        let mut trace = from_above(Some(indent(line)), behind)?;
        trace.push(line);
        trace
    } else if is_cut_mark(line) {
        // The cut took every frame, but the heading may stand above it.
        let mut trace = from_above(None, behind)?;
        trace.cut();
        trace
    } else if text.starts_with('[') && text.ends_with(['{', ']']) {
        let mut trace = Trace::new(Finding::of(NODE, error_heading(text)?), indent(line));
        let (used, quoted) = trace.introduce(line, &behind.lines().take(5).collect::<Vec<_>>());
        behind.claim(used);
        (trace.thrown_at, trace.errors[0].framed) = (quoted, true);
        trace.braced = text.ends_with('{').then_some(indent(line));
        trace
    } else {
        return None;
    };
    Some(Box::new(trace))
}

/// Finds the heading above a first frame, and what stands above that.
fn from_above(frame_indent: Option<usize>, behind: &Lookbehind) -> Option<Trace> {
    let mut lines = behind.lines();
    let mut above: Vec<Cow<str>> = Vec::new();
    let mut found = None;
    for line in lines.by_ref().take(if frame_indent.is_some() {
        MAX_MESSAGE_LINES
    } else {
        MAX_LINES_ABOVE_CUT
    }) {
        if frame(&line).is_some() || is_cut_mark(&line) {
            break;
        }
        if indent(&line) <= frame_indent.unwrap_or(0) {
            found = error_heading(&line).or_else(|| frame_indent.and(heading_after_prefix(&line)));
        }
        above.push(line);
        if found.is_some() {
            break;
        }
    }
    if found.is_some()
        && let Some((count, cause)) = heading_under_quotation(behind, above.len())
    {
        above.extend(lines.by_ref().take(count));
        found = Some(cause);
    }
    let (index, mut cause) = match found {
        Some(cause) => (above.len() - 1, cause),
        // An error class can have any name, but then it must stand right above.
        None => {
            (0, above.first().filter(|_| frame_indent.is_some()).and_then(|line| heading(line))?)
        }
    };
    let is_notice = |kind: &str| kind == "Trace" || kind.ends_with("Warning");
    if cause.kind.as_deref().is_some_and(is_notice) || above[0].contains("Warning: ") && !above[0].contains("RejectionWarning: ")
        // Vite warns of a failed scan, then reports the error itself.
        || above[index].starts_with("(!)")
    {
        return None;
    }
    let mut location = None;
    for line in above[..index].iter().rev().filter(|line| !is_code_frame(line)) {
        cause.add(line);
        location = location
            .or_else(|| line.strip_prefix("- ").map(Place::file).filter(Place::is_source)?.own());
    }
    // Next's mark shifts the heading, but not the lines under it.
    let margin = if above[index].starts_with(" ⨯") { 0 } else { indent(&above[index]) };
    let mut trace = Trace::new(Finding::of(NODE, cause), margin);
    above.extend(lines.take(5));
    // Without a frame, only the carets of Node's own quotation show that this is JavaScript.
    if frame_indent.is_none() && !above.get(index + 2).is_some_and(|line| line.ends_with('^')) {
        return None;
    }
    let (used, quoted) = trace.introduce(&above[index], &above[index + 1..]);
    if above[index].contains("Build failed because of webpack errors") {
        trace.errors[0].finding.weight = Weight::Pointer;
    }
    // `execSync` passes a child's error on, and then quotes it.
    if above.get(index + 1 + used).is_some_and(|it| it.starts_with("Error: Command failed: ")) {
        trace.errors[0].finding.weight = Weight::Verdict;
    }
    trace.thrown_at = quoted.or(location);
    behind.claim(index + 1 + used);
    Some(trace)
}

/// A message may have a later line that looks like a heading. The real one follows the source that
/// Node quotes. Gives how many lines further up it is.
fn heading_under_quotation(behind: &Lookbehind, lines_read: usize) -> Option<(usize, Cause)> {
    let mut lines = behind.lines().skip(lines_read);
    let message: Vec<_> =
        lines.by_ref().take(MAX_LINES_ABOVE_CUT).take_while(|line| !line.is_empty()).collect();
    let cause =
        error_heading(message.last()?).filter(|it| !it.message.starts_with("Command failed"))?;
    let is_one_message = message.iter().all(|line| frame(line).is_none());
    (is_one_message && lines.next()?.ends_with('^')).then_some((message.len(), cause))
}

/// `console.error("query failed:", error)` and most loggers put words before the heading.
fn heading_after_prefix(line: &str) -> Option<Cause> {
    if !line.contains("Error") || is_code_frame(line) {
        return None;
    }
    let found =
        regex!(r"[ :\]](?:[A-Z][A-Za-z]*)?Error(?: \[[A-Za-z0-9_]+\])?(?:: |$)").find(line)?;
    error_heading(&line[found.start() + 1..])
}

impl Trace {
    pub(super) fn new(finding: Finding, indent: usize) -> Self {
        let top = Node { finding, indent, parent: None, framed: false, listing: None };
        Self { errors: vec![top], current: 0, omitted: 0, braced: None, thrown_at: None }
    }

    /// Reads the lines above the heading, nearest first. Gives how many belong to the error, and
    /// the place of the source that they quote.
    fn introduce(&mut self, heading: &str, above: &[Cow<str>]) -> (usize, Option<Location>) {
        let finding = &mut self.errors[0].finding;
        let nearest =
            above.iter().find(|line| !line.is_empty()).map_or("", |line| line.trim_ascii_start());
        if heading.starts_with("     ")
            && let Some(test) = nearest.strip_suffix(':')
        {
            finding.tool = MOCHA;
            finding.test = Some(test.to_owned());
            return (1, None);
        }
        let said_before = finding.root.kind.as_deref().and_then(|kind| split_once(heading, kind));
        if said_before.is_some_and(|(before, _)| log::is_warning(&before.replace("warn", "WARN")))
            || nearest.starts_with("err: {")
            || above.iter().take_while(|it| !it.is_empty()).any(|it| it.starts_with("WARNING in "))
        {
            finding.weight = Weight::Suspect;
        }
        // Next gives the place in the source above frames that are in the compiled code.
        if let Some((place, _)) = nearest.strip_prefix("⨯ ").and_then(|it| split_once(it, " @ "))
        {
            finding.location = Place::parse(place).and_then(Place::own);
            return (1, None);
        }
        let quoted =
            above.iter().take(5).enumerate().skip(1).find_map(|(index, line)| {
                Some((index, Place::parse(line).filter(Place::is_source)?))
            });
        quoted.map_or((0, None), |(index, place)| (index + 1, place.own()))
    }

    /// Adds a line to the message, unless the frames have begun.
    pub(super) fn continue_message(&mut self, text: &str) {
        let node = &mut self.errors[self.current];
        if !node.framed {
            node.finding.root.add(text);
        }
    }

    fn adopt(&mut self, cause: Cause, indent: usize, parent: usize) {
        if self.errors.len() < MAX_ERRORS {
            let finding = Finding::of(self.errors[0].finding.tool, cause);
            self.current = self.errors.len();
            self.errors.push(Node {
                finding,
                indent,
                parent: Some(parent),
                framed: false,
                listing: None,
            });
        } else {
            self.omitted += 1;
        }
    }

    /// The innermost error that a line with this indentation is a property of.
    fn owner(&self, indent: usize) -> usize {
        let mut index = self.current;
        while let Some(parent) =
            self.errors[index].parent.filter(|_| self.errors[index].indent >= indent)
        {
            index = parent;
        }
        index
    }

    fn property(&mut self, text: &str, indent: usize) {
        let owner = self.owner(indent);
        let node = &mut self.errors[owner];
        let is_direct = indent == node.indent + 2;
        node.listing = node.listing.filter(|&list| indent > list);
        let child = if node.listing == Some(indent.saturating_sub(2)) {
            error_heading(text)
        } else {
            // Sequelize's errors have no message, only the driver's error as their parent.
            let parent =
                text.strip_prefix("parent: ").filter(|_| node.finding.root.message.is_empty());
            let cause = strip_any(text, &["[cause]: ", "cause: "]).or(parent).filter(|_| is_direct);
            cause.and_then(|cause| error_heading(cause).or_else(|| heading(cause)))
        };
        if let Some(child) = child {
            self.adopt(child, indent, owner);
            self.errors[self.current].framed = text.ends_with(['{', ']']);
        } else if is_direct && matches!(text, "[errors]: [" | "errors: [") {
            node.listing = Some(indent);
        } else if let Some(code) = text.strip_prefix("code: '").filter(|_| is_direct) {
            node.finding.root.code = Some(code.trim_end_matches([',', '\'']).to_owned());
        } else if owner != self.current {
            // Frames from here on are those of an error in some other property.
            self.errors[self.current].framed = true;
        } else if !node.framed {
            node.finding.root.add(text);
        }
    }

    /// One finding for each error that has no cause.
    pub(super) fn roots(self) -> Vec<Finding> {
        let is_leaf = |index: &usize| !self.errors.iter().any(|node| node.parent == Some(*index));
        let mut roots: Vec<Finding> = Vec::new();
        for index in (0..self.errors.len()).filter(is_leaf) {
            let mut finding = self.errors[index].finding.clone();
            let mut parent = self.errors[index].parent;
            while let Some(outer) = parent.map(|index| &self.errors[index]) {
                finding.wrap_in(&outer.finding);
                parent = outer.parent;
            }
            let top = &self.errors[0].finding;
            finding.test = top.test.clone();
            finding.weight = top.weight;
            roots.push(finding);
        }
        omit_members(&mut roots, self.omitted);
        roots
    }
}

impl Block for Trace {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        let indent = indent(line);
        if let Some(call) = frame(text) {
            let top_indent = self.errors[0].indent;
            let node = &mut self.errors[self.current];
            if node.finding.location.is_none()
                && (self.braced.is_none() || indent <= node.indent + 4)
            {
                node.finding.location = own_place(call);
            }
            node.framed = true;
            if text.ends_with('{') {
                self.braced.get_or_insert(top_indent);
            }
            return Flow::Take;
        }
        // Next quotes the source between the frames and the properties, which hides their brace.
        if self.braced.is_none() && is_code_frame(line) {
            return Flow::Take;
        }
        if starts_with_any(line, &["  digest: ", "  [cause]: "]) {
            self.braced.get_or_insert(0);
        }
        if let Some(depth) = self.braced {
            if indent <= depth && text.starts_with('}') {
                return Flow::Last;
            }
            if !is_blank_or_indented(line) {
                return Flow::Pass(8);
            }
            self.property(text, indent);
        } else if let Some(cause) =
            strip_any(text, &["caused by: ", "Caused by: "]).and_then(heading)
        {
            self.adopt(cause, indent, self.current);
        } else if !starts_with_any(text, &["Emitted 'error' event", "... ", "From previous event"])
        {
            return Flow::End;
        }
        Flow::Take
    }

    fn cut(&mut self) -> Flow {
        self.braced.get_or_insert(self.errors[0].indent);
        Flow::Take
    }

    fn finish(mut self: Box<Self>, emit: Emit) {
        let thrown_at = self.thrown_at.take();
        for mut finding in self.roots() {
            if let Some((_, reason)) =
                split_once(&finding.root.message, "The promise rejected with")
            {
                finding.root.message = format!("A promise rejected with{reason}");
            }
            if finding.root.message.is_empty() {
                finding.root.message = finding.root.code.clone().unwrap_or_default();
            }
            let message = &finding.root.message;
            // A tool that throws after reporting its errors adds nothing to them.
            let repeats = [
                "failed with",
                "Unable to compile TypeScript",
                "Command failed",
                "Failed to collect page",
                "Export encountered",
            ];
            if contains_any(finding.root.headline(), &repeats) {
                finding.weight = Weight::Verdict;
            }
            let importer = split_once(message, " imported from ")
                .and_then(|(_, file)| Place::file(file.lines().next()?).own());
            let in_message = typescript::vite::place_in_message(message);
            if finding.root.kind.as_deref() == Some("SyntaxError") && finding.wrappers.is_empty() {
                finding.location = in_message
                    .or(thrown_at.clone().filter(|it| it.line.is_some()))
                    .or(finding.location);
            }
            finding.locate(importer.or(thrown_at.clone()));
            if finding
                .location
                .as_ref()
                .is_some_and(|it| has_extension(&it.file, &["ts", "tsx", "mts"]))
            {
                finding.tool.language = Language::TypeScript;
            }
            emit(finding);
        }
    }
}
