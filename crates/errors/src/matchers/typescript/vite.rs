//! Vite, and the bundlers under it: Rollup and Rolldown.

use super::esbuild;
use crate::card::{Category, Cause, Language, Location};
use crate::finding::{Finding, Tool, Weight, omit_members};
use crate::matchers::Matcher;
use crate::matchers::node::stack::{error_heading, frame, own_place};
use crate::matchers::signs::{Scope, Sign, SignRule, Speaker};
use crate::matchers::{Block, Emit, Flow, Opened};
use crate::text::{
    Lookbehind, Place, contains_any, is_blank_or_indented, is_code_frame, split_once,
    starts_with_any, strip_any,
};

const VITE: Tool = Tool::new("vite", Language::TypeScript, Category::Build);
const ROLLUP: Tool = Tool::new("rollup", Language::TypeScript, Category::Build);
const MAX_ERRORS: usize = 64;

struct Report {
    tool: Tool,
    errors: Vec<Finding>,
    /// Whether the last error's message is over.
    quoted: bool,
    /// In the properties of the thrown error, which repeat it.
    in_properties: bool,
    /// Vite transforms imports ahead of time, and reports a failure again once it is requested.
    is_early: bool,
    /// Vite 4 logs the place before it throws the error.
    logged_at: Option<Location>,
    /// esbuild logs its errors in the configuration before Vite throws them.
    is_about_config: bool,
}

pub(in crate::matchers) const MATCHER: Matcher = Matcher {
    name: "typescript/vite",
    priority: 115,
    triggers: &["rror", "[!] "],
    signs: &[
        SignRule {
            triggers: &["hmr update", "page reload"],
            is_match: |line| line.contains("hmr update") || line.contains("page reload"),
            sign: Sign::Success(
                Scope::Bundle,
                Speaker::Languages(&[Language::JavaScript, Language::TypeScript]),
            ),
        },
        SignRule {
            triggers: &["built in"],
            is_match: |line| regex!(r"^(?:✓ )?built in [0-9]").is_match(line),
            sign: Sign::Success(
                Scope::Bundle,
                Speaker::Languages(&[Language::JavaScript, Language::TypeScript]),
            ),
        },
    ],
    open,
};

fn open(line: &str, behind: &Lookbehind) -> Opened {
    let text = line.trim_ascii_start();
    let mut report = Report {
        tool: VITE,
        errors: Vec::new(),
        quoted: false,
        in_properties: false,
        is_early: false,
        logged_at: None,
        is_about_config: false,
    };
    let served = || {
        ["Internal server error: ", "Pre-transform error: "]
            .iter()
            .find_map(|mark| split_once(text, mark))
    };
    let said = if text == "error during build:" {
        ""
    } else if let Some(said) = line.strip_prefix("[!] ") {
        report.tool = ROLLUP;
        said
    } else {
        let (before, said) = served()?;
        report.is_early = text[before.len()..].starts_with("Pre-");
        (before.is_empty() || before.contains("[vite]") || before.contains("(client)"))
            .then_some(said)?
    };
    if said.is_empty() {
        let place = |line: &str| Place::parse(line.strip_prefix("file: ")?)?.own();
        report.logged_at = behind.lines().take(8).find_map(|line| place(&line));
    }
    report.is_about_config = said.is_empty()
        && behind.previous().is_some_and(|it| it.starts_with("failed to load config"));
    report.push(said);
    Some(Box::new(report))
}

/// The place in a message of Babel's form, `/src/a.js: Unexpected token (3:8)`.
pub(in crate::matchers) fn place_in_message(message: &str) -> Option<Location> {
    let line =
        Some(message.lines().next()?.trim_end_matches(':')).filter(|line| line.ends_with(')'))?;
    let (file, _) = split_once(line, ": ")?;
    let place = Place::parse(&line[line.rfind('(')?..])?;
    Some(Place { file, ..place }).filter(Place::is_source)?.own()
}

/// `src/a.scss 2:10  root stylesheet`.
pub(super) fn sass_frame(text: &str) -> Option<Place<'_>> {
    let (file, rest) =
        split_once(text, "ss ").map(|(stem, rest)| (&text[..stem.len() + 2], rest))?;
    let (line, column) = rest.trim_ascii_start().split(' ').next()?.split_once(':')?;
    let place = Place { column: Some(column.parse().ok()?), ..Place::on_line(file, line) };
    place.is_source().then_some(place)
}

/// The importer that a message about an import names.
fn importer(message: &str) -> Option<Location> {
    let found = regex!(r#"(?:from|in|imported by) ["']?([^"' ]+\.[a-z]+)["']?(?:[. )]|$)"#)
        .captures_iter(message)
        .last()?;
    Place::file(&found[1]).own()
}

impl Report {
    fn start(&mut self, finding: Finding) {
        // A total such as "Build failed with 2 errors:" gives way to the errors themselves.
        self.errors.retain(|error| !error.root.headline().contains(" failed with "));
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(finding);
        } else {
            omit_members(&mut self.errors, 1);
        }
        self.quoted = false;
    }

    fn heading(&self, text: &str) -> Finding {
        let tags = regex!(
            r"^(?:\(plugin [^)]*\) |\[(?:vite|plugin|commonjs|builtin|sass|less)[^\]]*\]:? )*"
        );
        let text = &text[tags.find(text).map_or(0, |tags| tags.end())..];
        let coded = regex!(r"^\[([A-Z_]+)\] (?:Error: )?(.*)").captures(text);
        let mut cause = match coded {
            Some(coded) => Cause::new(Some(&coded[1]), &coded[2]),
            None => error_heading(text).unwrap_or_else(|| Cause::new(None, text)),
        };
        let mut location = place_in_message(&cause.message);
        if let Some((place, message)) =
            Place::leading(&cause.message).filter(|(it, _)| it.is_source())
        {
            location = place.own();
            cause.message = message.to_owned();
        }
        Finding::of(self.tool, cause).at(location)
    }
}

impl Block for Report {
    fn push(&mut self, line: &str) -> Flow {
        let text = line.trim_ascii_start();
        if self.in_properties {
            return if line == "}" {
                Flow::Last
            } else {
                crate::matchers::take_if(is_blank_or_indented(line))
            };
        }
        if text.is_empty() {
            return Flow::Pass(4);
        }
        if let Some(finding) = esbuild::thrown(text) {
            let weight = if self.is_about_config { Weight::Verdict } else { Weight::Certain };
            self.start(Finding { tool: self.tool, weight, ..finding });
            self.quoted = true;
            return Flow::Take;
        }
        let is_next = regex!(r"^\[(?:[A-Z_]{6,}|(?:plugin |builtin:)[^\]]+)\] ").is_match(text);
        let Some(last) = self
            .errors
            .last_mut()
            .filter(|last| !is_next && !last.root.headline().contains(" failed with "))
        else {
            if !text.starts_with("[plugin ") || !text.ends_with(']') {
                self.start(self.heading(text));
            }
            return Flow::Take;
        };
        let place =
            strip_any(text, &["file: ", "File: ", "╭─["]).map(|it| it.trim_end_matches(']'));
        if let Some(place) =
            place.map(Place::parse_or_file).or(Place::parse(text).filter(Place::is_source))
        {
            if last.location.as_ref().is_none_or(|known| known.line.is_none()) {
                last.location = place.own();
            }
            self.quoted = true;
        } else if let Some(place) = sass_frame(text) {
            last.location = last.location.take().filter(|it| it.line.is_some()).or(place.own());
            self.quoted = true;
        } else if let Some(call) = frame(text) {
            last.locate(own_place(call));
            self.quoted = true;
            self.in_properties = text.ends_with('{');
        } else if is_code_frame(text)
            || regex!(r"^(?:[0-9]+:(?: |$)|─|Plugin: |https://)").is_match(text)
        {
            self.quoted = true;
        } else if contains_any(text, &["[vite]", " error: "])
            || starts_with_any(text, &["npm ", "ELIFECYCLE", "hmr update ", "page reload "])
        {
            return Flow::End;
        } else if self.quoted {
            let repeats =
                error_heading(text).is_some_and(|it| it.headline() == last.root.headline());
            return if is_blank_or_indented(line) || repeats || text.starts_with("Caused by") {
                Flow::Take
            } else {
                Flow::Pass(2)
            };
        } else {
            last.root.add(text);
        }
        Flow::Take
    }

    fn is_ready(&self) -> bool {
        !self.errors.is_empty()
    }

    /// A plugin's error starts with its name.
    fn expects_tag(&self) -> bool {
        self.errors.is_empty()
    }

    fn finish(self: Box<Self>, emit: Emit) {
        for mut finding in self.errors {
            finding.locate(self.logged_at.clone());
            finding.locate(importer(finding.root.headline()));
            if self.is_early && finding.location.as_ref().is_none_or(|it| it.line.is_none()) {
                finding.weight = Weight::Logged;
            }
            emit(finding);
        }
    }
}
