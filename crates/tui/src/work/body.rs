//! The rows under an opened item. Only what is new is laid out, so a flood costs a key nothing.

use dshlens_lens::Tail;
use dshlens_lens::work::{Agent, Bookmark, Child, Inside, Item, Kind, Row, Workflow};
use dshlens_term::markdown::Markdown;
use dshlens_term::{Line, Role, Style, text};

use super::rows;
use crate::context::State;
use crate::printer::Printer;
use crate::views::Scroll;
use crate::{cards, format};

const MAX_TRANSCRIPT_ROWS: usize = 4000;
const MAX_PREVIEW_ROWS: usize = 200;
const EARLIER: &str = "[… the start is not kept …]";

#[derive(Default)]
pub(super) struct Body {
    /// What `rows` were laid out for. When it changes they are laid out afresh.
    source: Option<Source>,
    /// The rows that no longer change.
    rows: Vec<Line>,
    reader: Option<(Printer, Bookmark)>,
}

#[derive(PartialEq)]
struct Source {
    width: usize,
    /// Each run of a child starts its journal anew.
    run: Option<u64>,
    /// The size of a text that is laid out whole.
    bytes: usize,
}

impl Body {
    /// The rows in view.
    pub(super) fn window(
        &mut self,
        item: &Item,
        state: &State,
        scroll: &Scroll,
        (width, height): (usize, usize),
    ) -> Vec<Line> {
        let source =
            Source { width, run: item.runs.last().map(|run| run.start), bytes: bytes(item) };
        if self.source.as_ref() != Some(&source) {
            *self = Self { source: Some(source), rows: whole_text(item, width), reader: None };
        }
        let changing = match (item.agent(), &item.kind) {
            (Some(agent), _) => self.follow(agent, width),
            (_, Kind::Workflow(workflow)) => members(item, workflow, state, width),
            _ if self.rows.is_empty() => Line::muted(why_empty(item)).confined(width, &Line::new()),
            _ => Vec::new(),
        };
        let settled = self.rows.len();
        self.rows.extend(changing);
        let window = scroll.window(&self.rows, height);
        self.rows.truncate(settled);
        window
    }

    /// Adds what the child has finished since the last frame, and returns what is still changing.
    fn follow(&mut self, agent: &Agent, width: usize) -> Vec<Line> {
        self.reader.take_if(|(_, bookmark)| agent.journal.has_outrun(*bookmark));
        let (printer, bookmark) = self.reader.get_or_insert_with(|| {
            let mut printer = Printer::new(width);
            printer.set_cwd(&agent.cwd);
            self.rows =
                (!agent.journal.is_whole()).then(|| Line::muted(EARLIER)).into_iter().collect();
            (printer, Bookmark::default())
        });
        printer.entries(agent.journal.read(bookmark));
        self.rows.extend(broken(printer.take(), width));
        if let Some(excess @ 1..) = self.rows.len().checked_sub(MAX_TRANSCRIPT_ROWS) {
            self.rows.splice(..=excess, [Line::muted(EARLIER)]);
        }
        let mut changing = printer.preview(MAX_PREVIEW_ROWS);
        for run in agent.transcript.running_calls() {
            changing.push(Line::new());
            changing.extend(cards::running(run, &agent.cwd, width));
        }
        let queued = agent.queued().map(|text| format!("  queued › {}", format::one_line(&text)));
        changing.extend(queued.map(Line::muted));
        changing
    }
}

fn output(item: &Item) -> Option<&Tail> {
    match &item.kind {
        Kind::Job(job) => job.output.as_ref(),
        Kind::Workflow(workflow) => Some(&workflow.log),
        Kind::Child(_) => None,
    }
}

fn final_message(item: &Item) -> Option<&str> {
    match &item.kind {
        Kind::Child(Child { inside: Inside::Managed { message }, .. }) => message.as_deref(),
        _ => None,
    }
}

fn bytes(item: &Item) -> usize {
    output(item).map(Tail::received).or(final_message(item).map(str::len)).unwrap_or(0)
}

fn whole_text(item: &Item, width: usize) -> Vec<Line> {
    let mut rows = Vec::new();
    if let Some(tail) = output(item) {
        rows.extend(tail.is_cut().then(|| Line::muted(EARLIER)));
        rows.extend(tail.text().lines().map(|line| match Tail::is_gap(line) {
            true => Line::styled(line, Role::Warning),
            false => Line::plain(text::printed(line)),
        }));
    }
    if let Some(message) = final_message(item) {
        let mut markdown = Markdown::new(Style::default());
        rows.extend(markdown.push(message, width));
        rows.extend(markdown.finish(width));
    }
    broken(rows, width).collect()
}

fn why_empty(item: &Item) -> &'static str {
    match &item.kind {
        Kind::Child(Child { inside: Inside::Unread, .. }) => "Its log has not been read yet.",
        Kind::Child(_) if item.is_active() => {
            "Its provider reports only its start and its end. The final message will appear here."
        }
        Kind::Child(_) => "There is no final message.",
        _ if output(item).is_none() => "Harness keeps no job's output across a resume.",
        _ if item.is_active() => "No output yet.",
        _ => "It wrote no output.",
    }
}

fn members(item: &Item, workflow: &Workflow, state: &State, width: usize) -> Vec<Line> {
    let members = state.work().map(|work| work.under(&item.id)).unwrap_or_default();
    let row = |item| rows::one_line(Row { item, depth: 0 }, Style::default(), state, width);
    let gap = (workflow.log.received() > 0 && !members.is_empty()).then(Line::new);
    // A stack trace would push the message that it belongs to out of view.
    let error = (workflow.error.iter().flat_map(|error| error.lines()))
        .filter(|line| !line.trim_start().starts_with("at "));
    let error =
        error.flat_map(|line| Line::styled(line, Role::Error).confined(width, &Line::new()));
    gap.into_iter().chain(members.into_iter().map(row)).chain(error).collect()
}

/// No terminal wraps a row of the live region, so the wide ones are broken here.
fn broken(rows: Vec<Line>, width: usize) -> impl Iterator<Item = Line> {
    rows.into_iter()
        .flat_map(move |row| if row.width() > width { row.split(width) } else { vec![row] })
}
