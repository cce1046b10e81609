//! One matcher per tool. A matcher knows the line that opens its kind of block, follows the block
//! to its end and reports what it found. It keeps only what it will report.
//!
//! Simple formats are data, in `data/*.toml`. The others are code.

mod buildkit;
mod c;
pub(crate) mod data;
mod diff;
mod entry_set;
mod go;
mod java;
pub(crate) mod lane;
mod log;
mod node;
mod python;
mod registry;
mod rust;
mod servers;
pub(crate) mod signs;
mod typescript;

pub(crate) use log::logged_error;
pub(crate) use registry::{Candidates, Registry};
use signs::SignRule;

use crate::finding::Finding;
use crate::text::{Lookbehind, contains_any, is_blank_or_indented};

pub(crate) struct Matcher {
    name: &'static str,
    /// Where two matchers know a line, the higher gets it.
    priority: i32,
    /// Every line that it opens on has one of these, each of four bytes or more. Colour may fall
    /// between words, so they are best kept within one. `error TS` may span two, since `rror`
    /// is a trigger of its own and has the line read.
    triggers: &'static [&'static str],
    signs: &'static [SignRule],
    open: fn(&str, &Lookbehind) -> Opened,
}

const MATCHERS: &[Matcher] = &[
    buildkit::MATCHER,
    diff::MATCHER,
    log::MATCHER,
    servers::MATCHER,
    c::abort::MATCHER,
    c::cmake::MATCHER,
    c::compiler::MATCHER,
    c::gtest::MATCHER,
    c::linker::MATCHER,
    c::sanitizer::MATCHER,
    c::valgrind::MATCHER,
    go::build::MATCHER,
    go::gin::MATCHER,
    go::panic::MATCHER,
    go::test::MATCHER,
    java::boot::MATCHER,
    java::crash::MATCHER,
    java::gradle::MATCHER,
    java::javac::MATCHER,
    java::maven::MATCHER,
    java::trace::MATCHER,
    node::eslint::MATCHER,
    node::jest::MATCHER,
    node::node_test::MATCHER,
    node::npm::MATCHER,
    node::thrown::MATCHER,
    node::trace::MATCHER,
    node::vitest::MATCHER,
    python::django::MATCHER,
    python::doctest::MATCHER,
    python::fatal::MATCHER,
    python::mypy::MATCHER,
    python::pip::MATCHER,
    python::pytest::MATCHER,
    python::ruff::MATCHER,
    python::traceback::MATCHER,
    rust::panic::MATCHER,
    rust::rustc::MATCHER,
    rust::rustfmt::MATCHER,
    typescript::esbuild::MATCHER,
    typescript::next::MATCHER,
    typescript::tsc::MATCHER,
    typescript::turbopack::MATCHER,
    typescript::vite::MATCHER,
    typescript::vue_cli::MATCHER,
    typescript::webpack::MATCHER,
];

/// What a block makes of the next line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Take,
    /// It takes the line, and ends with it.
    Last,
    /// The line is not the block's, which goes on unless the line opens another block or more
    /// than this many such lines come in a row. Output from two writers is often mixed.
    Pass(usize),
    /// The block ended before this line.
    End,
}

pub(crate) type Emit<'a> = &'a mut dyn FnMut(Finding);

pub(crate) trait Block: Send {
    fn push(&mut self, line: &str) -> Flow;

    /// Stands for `push` where lines were cut out.
    fn cut(&mut self) -> Flow {
        Flow::Last
    }

    /// Whether the block may be closed here when the output pauses.
    fn is_ready(&self) -> bool {
        true
    }

    /// Whether a `[name]` before the next line would be part of the report, and no service's.
    fn expects_tag(&self) -> bool {
        false
    }

    /// Whether the next stack frame is the block's, whatever line it follows.
    fn awaits_frames(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>, emit: Emit);
}

pub(crate) type Opened = Option<Box<dyn Block>>;

/// A block with one finding, which a closure fills in from the following lines.
struct Single<F> {
    finding: Finding,
    read: F,
}

impl<F: FnMut(&mut Finding, &str) -> Flow + Send> Block for Single<F> {
    fn push(&mut self, line: &str) -> Flow {
        (self.read)(&mut self.finding, line)
    }

    /// The place may still come after a cut.
    fn cut(&mut self) -> Flow {
        if self.finding.location.is_none() { Flow::Take } else { Flow::Last }
    }

    fn finish(self: Box<Self>, emit: Emit) {
        if self.finding.root.kind.is_some() || !self.finding.root.message.is_empty() {
            emit(self.finding);
        }
    }
}

/// Opens a block for one finding. It is dropped if it ends with neither type nor message.
fn block(
    finding: Finding,
    read: impl FnMut(&mut Finding, &str) -> Flow + Send + 'static,
) -> Opened {
    Some(Box::new(Single { finding, read }))
}

/// Opens a block that its first line completes.
fn one_line(finding: Finding) -> Opened {
    block(finding, |_, _| Flow::End)
}

/// Opens a block whose message goes on in indented lines.
fn with_indented_detail(finding: Finding) -> Opened {
    block(finding, |finding, line| {
        if line.is_empty() || !is_blank_or_indented(line) {
            return Flow::End;
        }
        finding.root.add(line);
        Flow::Take
    })
}

/// A block that hides its lines from the other parsers.
struct Muted<F>(F);

impl<F: FnMut(&str) -> Flow + Send> Block for Muted<F> {
    fn push(&mut self, line: &str) -> Flow {
        self.0(line)
    }

    fn finish(self: Box<Self>, _: Emit) {}
}

fn muted(read: impl FnMut(&str) -> Flow + Send + 'static) -> Opened {
    Some(Box::new(Muted(read)))
}

/// Whether the line may be the first of a Java or JavaScript stack trace.
fn is_heading_of_trace(line: &str) -> bool {
    !is_blank_or_indented(line)
        && contains_any(line, &["Error", "Exception"])
        && (java::frame::throwable(line).is_some() || node::stack::error_heading(line).is_some())
}

fn take_if(belongs: bool) -> Flow {
    if belongs { Flow::Take } else { Flow::End }
}
