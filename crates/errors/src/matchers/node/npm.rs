//! The package managers' own failures. That a script failed is no card: its output says why.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool, Weight};
use crate::matchers::{Flow, Matcher, Opened, block, one_line};
use crate::text::{Lookbehind, contains_any, starts_with_any, strip_any};

const NPM: Tool = Tool::new("npm", Language::JavaScript, Category::Dependency);
const PNPM: Tool = Tool::new("pnpm", Language::JavaScript, Category::Dependency);

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "node/npm",
    priority: 122,
    triggers: &["npm error", "ERR!", "ERR_"],
    signs: &[],
    open,
};

fn open(line: &str, _: &Lookbehind) -> Opened {
    if npm_text(line).is_some() {
        let mut is_script = false;
        let mut read = move |finding: &mut Finding, line: &str| {
            let Some(text) = npm_text(line) else {
                return if line.is_empty() { Flow::Pass(1) } else { Flow::End };
            };
            is_script |= contains_any(
                text,
                &["Lifecycle script", "ELIFECYCLE", "command failed", "Test failed"],
            );
            // In a workspace npm words a missing script as a failed one.
            if text.starts_with("Missing script") {
                is_script = false;
                finding.weight = Weight::Certain;
            }
            read_npm(finding, text, is_script);
            if text.ends_with(".log") { Flow::Last } else { Flow::Take }
        };
        let mut finding = Finding::new(NPM, None, "");
        read(&mut finding, line);
        return block(finding, read);
    }
    // pnpm pads its code with thin spaces, or brackets it.
    let text = line.trim_start_matches([' ', '\u{2009}', '[']);
    let (code, message) =
        text.starts_with("ERR_PNPM_").then(|| text.split_once([' ', '\u{2009}', ']']))??;
    let weight = if code.contains("RECURSIVE") { Weight::Suspect } else { Weight::Certain };
    one_line(Finding::new(PNPM, Some(code), message.trim()).weighing(weight))
}

fn npm_text(line: &str) -> Option<&str> {
    strip_any(line, &["npm error", "npm ERR!"]).map(str::trim_ascii_start)
}

fn read_npm(finding: &mut Finding, text: &str, is_script: bool) {
    let bookkeeping = [
        "errno ",
        "syscall ",
        "path ",
        "workspace ",
        "location ",
        "A complete log",
        "Log files",
        "To see a list",
        "npm run",
    ];
    if is_script && finding.weight == Weight::Certain {
        finding.weight = Weight::Suspect;
        finding.root = crate::card::Cause::default();
    }
    if let Some(code) = text.strip_prefix("code ") {
        if code.starts_with('E') && !is_script {
            finding.root.kind = Some(code.to_owned());
        }
    } else if is_script {
        // npm quotes the output of an install script, which it alone has seen.
        if contains_any(text, &["rror:", "not found"]) {
            finding.root.add(text);
        }
    } else if !starts_with_any(text, &bookkeeping) && !text.contains("_logs") {
        // Each line repeats a short form of the code.
        let (tag, rest) = text.split_once(' ').unwrap_or((text, ""));
        let code = finding.root.kind.as_deref().unwrap_or_default();
        let is_tag = tag.eq_ignore_ascii_case(code)
            || code.strip_prefix('E') == Some(tag)
            || matches!(tag, "notarget" | "network" | "JSON.parse");
        finding.root.add(if is_tag { rest } else { text });
    }
}
