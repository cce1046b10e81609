//! GCC, Clang and MSVC diagnostics.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{
    Lookbehind, Place, contains_any, has_extension, indent, is_blank_or_indented, is_code_frame,
    strip_any,
};

const TOOL: Tool = Tool::new("cc", Language::C, Category::Compile);
const EXTENSIONS: &[&str] = &[
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "tcc", "inl", "ipp", "m", "mm", "cu",
    "s", "S",
];

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "c/compiler", priority: 107, triggers: &["rror"], signs: &[], open };

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let mut finding = diagnostic(line).or_else(|| driver_error(line))?;
    // An error inside a library's template is caused where the project instantiates it.
    let foreign = finding.location.take_if(|it| Place::file(&it.file).own().is_none());
    if foreign.is_some() {
        let is_lead_in = |line: &str| !line.contains("error: ") || line.contains("required from");
        let lead_in: Vec<_> = behind.lines().take(60).take_while(|line| is_lead_in(line)).collect();
        let start = lead_in.iter().position(|line| instantiation(line).is_some());
        finding.location = start.and_then(|start| instantiation(&lead_in[start]));
        // GCC words its reason to reject an overload as an error of its own.
        let is_rejection =
            |start| lead_in.iter().take(start + 2).any(|it| it.contains(": In substitution of "));
        if start.is_none_or(is_rejection) {
            finding.weight = crate::finding::Weight::Verdict;
        }
    }
    let mut wrapping = Wrapping::Possible(None);
    block(finding, move |finding, line| {
        if let Some(rest) = wrapping.rest_before(line) {
            finding.root.message.push_str(&format!(" {rest}"));
        }
        if line.contains("note: ") {
            finding.locate(instantiation(line));
        } else if line.is_empty() || !is_blank_or_indented(line) && !is_code_frame(line) {
            return Flow::End;
        }
        Flow::Take
    })
}

/// On a terminal Clang wraps a long message, and indents the rest by six spaces.
enum Wrapping {
    /// With the last line, which is source instead if a caret follows.
    Possible(Option<String>),
    Over,
}

impl Wrapping {
    /// More of the message, once `line` shows that the line before it was that.
    fn rest_before(&mut self, line: &str) -> Option<String> {
        let Self::Possible(last) = std::mem::replace(self, Self::Over) else { return None };
        let is_marks = line.trim_ascii_start().starts_with(['^', '~']);
        if last.is_none() && indent(line) == 6 && !is_marks && !is_code_frame(line) {
            *self = Self::Possible(Some(line.trim().to_owned()));
        }
        last.filter(|_| !is_marks)
    }
}

fn diagnostic(line: &str) -> Option<Finding> {
    let (place, rest) = Place::leading(line)?;
    // A build tool may quote the compiler indented. Other indented lines are source or notes.
    let is_quoted = place.file.starts_with('/') && place.column.is_some();
    if !has_extension(place.file, EXTENSIONS) && !place.file.contains("/include/")
        || line.starts_with(' ') && !is_quoted
    {
        return None;
    }
    let rest = rest.strip_prefix("fatal ").unwrap_or(rest);
    let (code, message) = match strip_any(rest, &["error: ", "错误：", "致命错误：", "错误: "])
    {
        Some(message) => (None, message),
        None => {
            rest.strip_prefix("error ")?.split_once(": ").map(|(code, said)| (Some(code), said))?
        }
    };
    Some(Finding::new(TOOL, code, message).at(place.location()))
}

/// `cc1: fatal error: main.c: No such file or directory`.
fn driver_error(line: &str) -> Option<Finding> {
    let (program, rest) = line.starts_with(['g', 'c']).then(|| line.split_once(':'))??;
    let is_driver =
        matches!(program, "gcc" | "g++" | "cc" | "c++" | "cc1" | "cc1plus" | "clang" | "clang++");
    let message = strip_any(rest, &[" error: ", " fatal error: "]).filter(|_| is_driver)?;
    let is_wrapper = contains_any(message, &["linker command failed", "no input files"]);
    let weight =
        if is_wrapper { crate::finding::Weight::Verdict } else { crate::finding::Weight::Certain };
    Some(Finding::new(TOOL, None, message).weighing(weight))
}

fn instantiation(line: &str) -> Option<crate::card::Location> {
    let (place, rest) = Place::leading(line)?;
    contains_any(rest, &["required from", "requested here"]).then(|| place.own())?
}
