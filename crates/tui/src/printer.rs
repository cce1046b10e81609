//! Turns entries and messages into rows for the scrollback. Live and replay both come through here.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use dshlens_harness::event::{EndReason, Retry};
use dshlens_harness::projection::Todo;
use dshlens_lens::transcript::{Entry, ToolRun, Voice};
use dshlens_term::markdown::Markdown;
use dshlens_term::{Line, Role, Style};

use crate::cards::{self, Detail};
use crate::reasoning::FoldedReasoning;
use crate::views::Page;
use crate::{format, trouble};

const MAX_RECENT_CALLS: usize = 50;
const MAX_ERROR_ROWS: usize = 10;
const MAX_PROMPT_LINES: usize = 20;
/// A quicker turn gets no closing line and no bell.
pub(crate) const NOTABLE_TURN: Duration = Duration::from_secs(10);

pub(crate) struct Printer {
    width: usize,
    cwd: String,
    detail: Detail,
    rows: Vec<Line>,
    last: Last,
    text: Option<OpenText>,
    /// Whether rows of a reply that is not yet committed have been printed.
    at_risk: bool,
    folds_reasoning: bool,
    reasoning: Option<FoldedReasoning>,
    /// The list as it was last printed.
    todos: Vec<Todo>,
    /// The latest, oldest first.
    recent: VecDeque<Foldable>,
}

/// Something that can be opened in full.
#[derive(Clone)]
enum Foldable {
    Call(Rc<ToolRun>),
    Error(Rc<str>),
}

/// What was printed last, which decides whether a blank row comes next.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Block,
    /// No blank row is put between one-row cards.
    OneRowCard,
    Text,
}

struct OpenText {
    markdown: Markdown,
    /// Cached, since every key repaints it.
    preview: Option<Vec<Line>>,
}

impl Printer {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            width,
            cwd: String::new(),
            detail: Detail::Folded,
            rows: Vec::new(),
            last: Last::Nothing,
            text: None,
            at_risk: false,
            folds_reasoning: false,
            reasoning: None,
            todos: Vec::new(),
            recent: VecDeque::new(),
        }
    }

    /// The rows for `entries`, with nothing folded, to be read in a pager.
    pub(crate) fn in_full(entries: Vec<Entry>, cwd: &str, width: usize) -> Vec<Line> {
        let mut printer = Self { cwd: cwd.to_owned(), detail: Detail::Full, ..Self::new(width) };
        printer.entries(entries);
        printer.take_all()
    }

    /// Prints a card that shows more than the agent's would.
    pub(crate) fn own_command(&mut self, run: ToolRun) {
        self.detail = Detail::Generous;
        self.entry(Entry::Tool(Box::new(run)));
        self.detail = Detail::Folded;
    }

    pub(crate) fn fold_reasoning(&mut self, folds: bool) {
        self.end_text();
        self.folds_reasoning = folds;
    }

    pub(crate) fn set_width(&mut self, width: usize) {
        if std::mem::replace(&mut self.width, width) != width {
            self.text.iter_mut().for_each(|text| text.preview = None);
        }
    }

    /// Paths in cards are shown relative to `cwd`.
    pub(crate) fn set_cwd(&mut self, cwd: &str) {
        cwd.clone_into(&mut self.cwd);
        self.todos.clear();
    }

    /// A page for each of the latest finished calls and folded errors, in full.
    pub(crate) fn recent_calls(&self) -> Vec<Page> {
        let page = |foldable: Foldable| -> Page {
            let cwd = self.cwd.clone();
            Box::new(move |width| match &foldable {
                Foldable::Call(run) => cards::finished(run, &cwd, width, Detail::Full),
                Foldable::Error(text) => text.lines().map(Line::plain).collect(),
            })
        };
        self.recent.iter().cloned().map(page).collect()
    }

    /// The finished rows, each handed out once.
    pub(crate) fn take(&mut self) -> Vec<Line> {
        std::mem::take(&mut self.rows)
    }

    /// The finished rows, and the open text as far as it came.
    pub(crate) fn take_all(&mut self) -> Vec<Line> {
        self.end_text();
        self.take()
    }

    /// The last `height` rows of the open text, which can still change.
    pub(crate) fn preview(&mut self, height: usize) -> Vec<Line> {
        if let Some(reasoning) = &self.reasoning {
            return [vec![Line::new()], reasoning.live_rows(self.width)].concat();
        }
        let (width, Some(text)) = (self.width, &mut self.text) else { return Vec::new() };
        let rows = text.preview.get_or_insert_with(|| {
            text.markdown.preview(width).iter().flat_map(|row| row.split(width)).collect()
        });
        let gap = (self.last != Last::Text && !rows.is_empty()).then(Line::new);
        gap.into_iter().chain(rows[rows.len().saturating_sub(height)..].iter().cloned()).collect()
    }

    /// Whether rows printed now would land inside a reply.
    pub(crate) fn is_mid_text(&self) -> bool {
        self.text.is_some()
    }

    /// Prints rows, set apart from what came before.
    pub(crate) fn block(&mut self, rows: impl IntoIterator<Item = Line>) {
        self.print(Last::Block, rows.into_iter().collect());
    }

    pub(crate) fn note(&mut self, text: &str) {
        self.block(self.marked("· ", text, Role::Muted));
    }

    pub(crate) fn warn(&mut self, text: &str) {
        self.block(self.marked("! ", text, Role::Warning));
    }

    /// Lines after the first are detail.
    pub(crate) fn error(&mut self, text: &str) {
        let (headline, detail) = text.split_once('\n').unwrap_or((text, ""));
        let mut rows = self.marked("✗ ", headline, Role::Error);
        let limit = if self.detail == Detail::Full { usize::MAX } else { MAX_ERROR_ROWS };
        let shown = start_of(detail, limit, self.width);
        rows.extend(self.marked("  ", shown, Role::Muted));
        if shown.len() < detail.trim_end().len() {
            let hidden = format::short((detail.len() - shown.len()) as u64);
            rows.push(Line::muted(format!("  … {hidden}B more (ctrl-o)")));
            self.keep(Foldable::Error(text.into()));
        }
        self.block(rows);
    }

    pub(crate) fn entries(&mut self, entries: Vec<Entry>) {
        entries.into_iter().for_each(|entry| self.entry(entry));
    }

    fn entry(&mut self, entry: Entry) {
        match entry {
            Entry::EarlierTurns(turns) => self.note(&format!(
                "{}: /turns opens them",
                format::count(turns as usize, "earlier turn")
            )),
            Entry::Prompt(text) | Entry::Command(text) => self.prompt(&text),
            Entry::Text(Voice::Reasoning, text) if self.folds_reasoning => {
                self.reasoning.get_or_insert_default().push(&text);
            }
            Entry::Text(voice, text) => self.stream(voice, &text),
            Entry::TextEnd => self.end_text(),
            Entry::TextCommitted => self.at_risk = false,
            Entry::TextDiscarded => {
                self.text = None;
                self.reasoning = None;
                if std::mem::take(&mut self.at_risk) {
                    self.warn("The reply above was cut off and is discarded.");
                }
            }
            Entry::Tool(run) => self.tool(*run),
            Entry::CommandResult(done) if done.kind == "error" => self.error(&done.text),
            Entry::CommandResult(done) => {
                self.rows.extend(self.marked("  ", &done.text, Role::Plain))
            }
            Entry::Retry(retry) => self.retry(&retry),
            Entry::Notice(summary) => self.note(&summary),
            Entry::Unknown(kind) => {
                self.note(&format!("The model saw an event that dshlens cannot show: {kind}"))
            }
            Entry::TurnEnd(reason, duration) => self.end_turn(&reason, duration),
        }
    }

    fn tool(&mut self, run: ToolRun) {
        let rows = match cards::todos_of(&run).filter(|_| self.detail == Detail::Folded) {
            Some(todos) => {
                let earlier = std::mem::replace(&mut self.todos, todos.to_vec());
                cards::todo_changes(&earlier, todos, self.width)
            }
            None => cards::finished(&run, &self.cwd, self.width, self.detail),
        };
        self.print(if rows.len() == 1 { Last::OneRowCard } else { Last::Block }, rows);
        self.keep(Foldable::Call(run.into()));
    }

    fn keep(&mut self, foldable: Foldable) {
        if self.recent.len() == MAX_RECENT_CALLS {
            self.recent.pop_front();
        }
        self.recent.push_back(foldable);
    }

    fn prompt(&mut self, text: &str) {
        let indent = Line::plain("  ");
        let limit = if self.detail == Detail::Full { usize::MAX } else { MAX_PROMPT_LINES };
        let mut rows = Vec::new();
        for (index, line) in text.lines().take(limit).enumerate() {
            let mark =
                if index == 0 { Line::styled("› ", Role::Accent.bold()) } else { indent.clone() };
            let line =
                Line::styled(line, Role::Plain.bold()).clipped(self.width.saturating_mul(limit));
            rows.extend(mark.then(&line).wrapped(self.width, &indent));
        }
        if let hidden @ 1.. = text.lines().skip(limit).count() {
            rows.push(Line::muted(format!("  … {} (/turns)", format::count(hidden, "more line"))));
        }
        self.block(rows);
    }

    fn stream(&mut self, voice: Voice, text: &str) {
        let style: Style = match voice {
            Voice::Reply => Role::Plain.into(),
            Voice::Reasoning => Role::Muted.italic(),
        };
        let open = self
            .text
            .get_or_insert_with(|| OpenText { markdown: Markdown::new(style), preview: None });
        open.preview = None;
        let rows = open.markdown.push(text, self.width);
        self.print(Last::Text, rows);
    }

    fn end_text(&mut self) {
        if let Some(row) = self.reasoning.take().and_then(|it| it.folded_row(self.width)) {
            self.print(Last::OneRowCard, vec![row]);
        }
        if let Some(open) = self.text.take() {
            self.print(Last::Text, open.markdown.finish(self.width));
            self.last = Last::Block;
        }
    }

    fn retry(&mut self, retry: &Retry) {
        let limit = retry.max_retries.map(|limit| format!(" of {limit}")).unwrap_or_default();
        let text = format!(
            "{}. Retry {}{limit} in {:.1} s.",
            trouble::cause(&retry.failure),
            retry.retry,
            retry.delay_ms / 1000.0
        );
        self.print(Last::OneRowCard, self.marked("↻ ", &text, Role::Warning));
    }

    fn end_turn(&mut self, reason: &EndReason, duration: Duration) {
        match (reason.kind.as_str(), &reason.error) {
            (_, Some(failure)) => self.error(&trouble::failed_turn(failure)),
            ("completed", _) if duration < NOTABLE_TURN => {}
            ("completed", _) => self.note(&format!("Worked for {}", format::duration(duration))),
            ("aborted", _) => self.warn("Stopped."),
            ("interrupted", _) => self.warn("DSH ended during this turn."),
            ("max-tokens", _) => {
                self.warn("The reply reached the model's output limit. Ask it to go on.")
            }
            (other, _) => self.warn(&format!("The turn ended: {other}.")),
        }
    }

    fn marked(&self, mark: &str, text: &str, role: Role) -> Vec<Line> {
        let marks = std::iter::once(mark).chain(std::iter::repeat("  "));
        let lines =
            text.lines().zip(marks).map(|(line, mark)| Line::styled(mark, role).and(line, role));
        lines.flat_map(|line| line.wrapped(self.width, &Line::plain("  "))).collect()
    }

    fn print(&mut self, kind: Last, rows: Vec<Line>) {
        if rows.is_empty() {
            return;
        }
        let continues = self.last == kind && kind != Last::Block;
        if !continues && self.last != Last::Nothing {
            self.rows.push(Line::new());
        }
        self.at_risk |= kind == Last::Text;
        self.last = kind;
        self.rows.extend(rows);
    }
}

/// As much of `text` as fills about `rows` rows.
fn start_of(text: &str, rows: usize, width: usize) -> &str {
    let start = &text[..text.floor_char_boundary(rows.saturating_mul(width))];
    start.match_indices('\n').nth(rows - 1).map_or(start, |(end, _)| &start[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(rows: &[Line]) -> Vec<String> {
        rows.iter().map(Line::text).filter(|row| !row.is_empty()).collect()
    }

    #[test]
    fn reasoning_shows_its_end_live_and_folds_to_its_start() {
        let mut printer = Printer::new(30);
        printer.fold_reasoning(true);
        let steps =
            (1..=900).map(|step| Entry::Text(Voice::Reasoning, format!("Step {step}.\n\n")));
        printer.entries(steps.collect());
        assert_eq!(texts(&printer.preview(10)).last().unwrap(), "Step 900.");
        assert!(printer.take().is_empty());
        printer.entry(Entry::TextEnd);
        assert_eq!(texts(&printer.take()), ["· Thought: Step 1. Step 2. St…"]);
    }

    #[test]
    fn a_huge_error_folds_whether_it_has_one_line_or_many() {
        for body in ["<p>x</p>".repeat(56_000), "<p>\n".repeat(112_000)] {
            let mut printer = Printer::new(79);
            printer.error(&format!("The provider had an error.\n{body}"));
            let rows = texts(&printer.take());
            assert!(rows.len() <= MAX_ERROR_ROWS + 2 && rows.concat().len() < 1000);
            assert!(rows.last().unwrap().ends_with("kB more (ctrl-o)"));
            assert!(texts(&printer.recent_calls()[0](79)).concat().len() > 300_000);
        }
    }
}
