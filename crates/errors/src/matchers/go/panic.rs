//! Go's panics, fatal errors and race reports, with their goroutine dumps.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Flow, Matcher, Opened, block};
use crate::text::{Lookbehind, Place, contains_any, split_once, starts_with_any, strip_any};

const TOOL: Tool = Tool::new("go", Language::Go, Category::Runtime);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "go/panic",
    priority: 114,
    triggers: &["panic", "fatal error", ".go:", "DATA RACE", "SIGSEGV", "SIGABRT"],
    signs: &[],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let (kind, message) = if line == "WARNING: DATA RACE" {
        ("data race", "DATA RACE")
    } else if let Some(message) = line.strip_prefix("panic: ") {
        ("panic", message)
    } else if let Some(message) = line.strip_prefix("fatal error: ") {
        ("fatal error", message)
    } else if starts_with_any(line, &["SIGSEGV: ", "SIGABRT: "]) {
        split_once(line, ": ")?
    } else if let Some((_, rest)) = split_once(line, "panic serving ") {
        ("panic", split_once(rest, ": ")?.1)
    } else if source(line).is_some() {
        return recovered(line, behind);
    } else {
        return None;
    };
    let message = split_once(message, " [recovered").map_or(message, |(message, _)| message);
    let mut finding = Finding::new(TOOL, Some(kind), message);
    finding.test =
        behind.previous().and_then(|above| super::test::failed(&above).map(String::from));
    let mut dump = Dump::default();
    block(finding, move |finding, line| dump.read(finding, line))
}

/// A dump that a program printed after recovering, under a message of its own.
fn recovered(line: &str, behind: &Lookbehind) -> Opened {
    let above: Vec<_> = behind.lines().take(4).collect();
    let start = above.iter().position(|line| line.ends_with("[running]:"))?;
    let own_line =
        split_once(&above[start], "goroutine ").map(|(said, _)| said).filter(|it| !it.is_empty());
    let said = own_line.or(above.get(start + 1).map(AsRef::as_ref))?;
    if !contains_any(said, &["panic", "recover", "runtime error"]) {
        return None;
    }
    behind.claim(start + 2);
    let message = regex!(r"^[0-9/]+ [0-9:.]+ ").replace(said, "");
    let mut finding = Finding::new(TOOL, Some("panic"), &message);
    let mut dump = Dump::default();
    for line in above[..=start].iter().rev().map(AsRef::as_ref).chain([line]) {
        dump.read(&mut finding, line);
    }
    block(finding, move |finding, line| dump.read(finding, line))
}

#[derive(Default)]
struct Dump {
    goroutines: usize,
    /// Whether the function on the previous line is the standard library's.
    in_standard: bool,
}

impl Dump {
    fn read(&mut self, finding: &mut Finding, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        if let Some(place) = source(line) {
            let others = ["_testmain.go", "_cgo_gotypes.go", "@v", "/vendor/"];
            if !self.in_standard && !contains_any(place.file, &others) {
                finding.locate(place.own());
            }
        } else if text.contains("goroutine ") && text.ends_with(':')
            || text.starts_with("Goroutine ")
        {
            // Only one goroutine panics, so a second running one starts another dump.
            if self.goroutines > 0 && text.ends_with("[running]:") {
                return Flow::End;
            }
            self.goroutines += 1;
        } else if let Some(function) = function(text) {
            self.in_standard = is_standard(function);
            // The frames above `panic` are the handlers that ran after it.
            if function == "panic" && self.goroutines <= 1 {
                finding.location = None;
            }
        } else if text.starts_with("=====") {
            return Flow::Last;
        } else if starts_with_any(line, &["panic: ", "exit status", "FAIL", "fatal error"]) {
            return Flow::End;
        } else if self.goroutines == 0 && line.starts_with('\t') && !text.starts_with("panic: ") {
            finding.root.add(text);
        } else if !starts_with_any(text, &["[signal ", "panic: ", "runtime stack:", "..."]) {
            return Flow::Pass(3);
        }
        Flow::Take
    }
}

/// `\t/src/main.go:9 +0x85`.
fn source(line: &str) -> Option<Place<'_>> {
    let text = strip_any(line, &["\t", "  "])?;
    let place = split_once(text, " +0x").map_or(text, |(place, _)| place);
    Place::parse(place).filter(|place| place.file.ends_with(".go") || place.file.ends_with(".s"))
}

/// The name in `net/http.(*conn).serve(0x1)` or in `created by main.run in goroutine 1`.
fn function(text: &str) -> Option<&str> {
    if let Some(creator) = text.strip_prefix("created by ") {
        return creator.split(' ').next();
    }
    let (name, _) = text.strip_suffix(')')?.rsplit_once('(')?;
    (!name.contains(' ')).then_some(name)
}

fn is_standard(function: &str) -> bool {
    #[rustfmt::skip]
    const PACKAGES: &[&str] = &[
        "archive", "bufio", "bytes", "compress", "container", "context", "crypto", "database",
        "encoding", "errors", "flag", "fmt", "hash", "html", "image", "internal", "io", "iter",
        "log", "maps", "math", "mime", "net", "os", "panic", "path", "reflect", "regexp", "runtime",
        "slices", "sort", "strconv", "strings", "sync", "syscall", "testing", "text", "time", "unicode",
    ];
    PACKAGES.contains(&function.split(['/', '.']).next().unwrap_or(function))
}
