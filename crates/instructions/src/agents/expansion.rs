//! Imports that are expanded in place, depth first, as Copilot CLI and Gemini CLI do.

use std::ops::Range;
use std::path::Path;

use crate::codes::{Code, Reason};
use crate::report::{AgentReport, Diagnostic, Import, Skipped, Source};
use crate::start::Start;
use crate::text::BadEncoding;
use crate::{paths, text};

/// dshlens's own cap on the imports of one file and of all that it imports.
const MAX_IMPORTS: usize = 5000;

/// An `@path` in a text.
pub(super) struct Mention<'a> {
    pub(super) path: &'a str,
    pub(super) offset: usize,
}

/// How one agent expands imports.
pub(super) struct Expansion<'a> {
    pub(super) start: Start<'a>,
    /// No file outside it is imported.
    pub(super) boundary: &'a Path,
    pub(super) max_hops: usize,
    /// What the imports of one file may come to in all.
    pub(super) max_bytes: u64,
    /// Whether a file that two imports name is sent twice.
    pub(super) repeats: bool,
    /// From this many hops on, the imports of a linked file are relative to its target.
    pub(super) follows_links_from: usize,
    pub(super) mentions: fn(&str) -> Vec<Mention<'_>>,
}

impl Expansion<'_> {
    /// Adds the imports of `file`, which is the report's last source.
    pub(super) fn run(&self, file: &Path, report: &mut AgentReport) {
        let first = report.sources.len().saturating_sub(1);
        self.expand(file, &[], first, report);
        if report.sources.len() - first > MAX_IMPORTS {
            let limit = text::grouped(MAX_IMPORTS as u64);
            let message = format!("only the first {limit} imports of a file were looked at");
            report.note(Diagnostic::new(Code::LimitReached, message).at(file, None));
        }
    }

    fn expand(&self, file: &Path, above: &[Import], first: usize, report: &mut AgentReport) {
        let files = self.start.files;
        let Some(content) = files.content(file) else { return };
        let text = content.text();
        let place =
            if above.len() >= self.follows_links_from { files.real(file) } else { file.to_owned() };
        for mention in (self.mentions)(&text) {
            if report.sources.len() - first > MAX_IMPORTS {
                return;
            }
            let line = text::line_at(text.as_bytes(), mention.offset);
            let chain = [above, &[Import { path: file.to_owned(), line }]].concat();
            let target = paths::absolute(paths::parent(&place), mention.path);
            let is_repeat = match self.repeats {
                true => chain[1..].iter().any(|import| import.path == target),
                false => (report.sources[first..].iter())
                    .any(|source| files.real(&source.path) == files.real(&target)),
            };
            let imported_bytes =
                || report.sources[first + 1..].iter().filter_map(|it| it.bytes).sum::<u64>();
            let (path, reason, detail) = match files.content(&target) {
                Some(_) if is_repeat => continue,
                Some(_) if !files.real(&target).starts_with(files.real(self.boundary)) => {
                    (target, Reason::External, format!("it is outside {}", self.boundary_name()))
                }
                Some(_) if chain.len() > self.max_hops => {
                    (target, Reason::TooDeep, format!("imports go {} hops only", self.max_hops))
                }
                Some(content) if imported_bytes() + content.size > self.max_bytes => {
                    let limit = text::grouped(self.max_bytes);
                    (
                        target,
                        Reason::TooLarge,
                        format!("one file's imports may come to {limit} bytes"),
                    )
                }
                Some(content) => {
                    let detail = format!("{} imports it", self.start.name(file));
                    let source = Source::new(&target, Reason::Import, detail).holding(&content);
                    let after_reading = report.sources[first].after_reading.clone();
                    let source = Source { imported_by: chain.clone(), after_reading, ..source };
                    send(self.start, source, report);
                    self.expand(&target, &chain, first, report);
                    continue;
                }
                None => {
                    let bare = mention.path.trim_end_matches(|c: char| !c.is_alphanumeric());
                    let meant = paths::absolute(paths::parent(&place), bare);
                    if files.is_file(&meant) && meant != target {
                        (meant, Reason::Punctuation, "punctuation follows its name".to_owned())
                    } else if bare.ends_with(".md") && !bare.contains(['*', '<', '{', '$']) {
                        (meant, Reason::Missing, "there is no such file".to_owned())
                    } else {
                        continue;
                    }
                }
            };
            report
                .skipped
                .push(Skipped { imported_by: chain, ..Skipped::new(&path, reason, detail) });
        }
    }

    fn boundary_name(&self) -> String {
        match self.boundary == self.start.workspace.names.root {
            true => "the repository".to_owned(),
            false => self.start.name(self.boundary),
        }
    }
}

/// Adds a source, with a note if it does not arrive as text.
pub(super) fn send(start: Start, source: Source, report: &mut AgentReport) {
    let content = start.files.content(&source.path).filter(|it| it.digest().is_some());
    if let Some(bad_encoding) = content.and_then(|content| BadEncoding::of(&content.bytes)) {
        report.note(start.garbled(&source.path, bad_encoding));
    }
    report.sources.push(source);
}

/// Adds a file that the agent looks for by name. False if it is not there, or is of no use.
pub(super) fn load(start: Start, source: Source, report: &mut AgentReport) -> bool {
    match start.files.read(&source.path) {
        None => {}
        Some(Err(fault)) => report.skip(&source.path, Reason::Unreadable, fault.to_string()),
        Some(Ok(content)) if text::js_trim(&content.text()).is_empty() => {
            report.skip(&source.path, Reason::Blank, "it is blank");
        }
        Some(Ok(content)) => {
            send(start, source.holding(&content), report);
            return true;
        }
    }
    false
}

/// What lies between a run of backticks and the next run as long, or else a shorter one.
pub(super) fn code_spans(text: &str) -> Vec<Range<usize>> {
    /// Longer runs are tried as this long, which keeps the search quick.
    const LONGEST: &str = "````````";
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(open) = text[from..].find('`').map(|at| from + at) {
        let run = text[open..].bytes().take(LONGEST.len()).take_while(|&byte| byte == b'`').count();
        let end = (1..=run).rev().find_map(|length| {
            Some(open + 2 * length + text[open + length..].find(&LONGEST[..length])?)
        });
        let Some(end) = end else { break };
        spans.push(open..end);
        from = end;
    }
    spans
}

/// Each `@` outside code that starts the text or follows one of `openers`, with the word after it.
pub(super) fn words_after_at<'a>(text: &'a str, openers: &[char]) -> Vec<Mention<'a>> {
    let spans = code_spans(text);
    let is_code = |at: usize| {
        spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|it| it.contains(&at))
    };
    let starts = text.match_indices('@').map(|(offset, _)| offset);
    let starts = starts.filter(|&at| (at == 0 || text[..at].ends_with(openers)) && !is_code(at));
    let word = |at: usize| text[at + 1..].split([' ', '\t', '\r', '\n']).next().unwrap_or_default();
    starts.map(|offset| Mention { path: word(offset), offset }).collect()
}
