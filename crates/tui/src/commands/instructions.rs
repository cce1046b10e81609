//! `/instructions`: what this session was told, beside what the other agents would be.

use dshlens_instructions::{
    Cell, Evidence, Matrix, Portable, PortableAgent, PortableNote, grouped,
};
use dshlens_lens::instructions;
use dshlens_term::{Line, Role, text};

use crate::context::Context;
use crate::format;
use crate::views::heading;

/// The longest of the agents' titles and the kinds of evidence, and a gap.
const COLUMN: usize = "unavailable".len() + 2;
/// With less room than this, each name gets a row to itself.
const MIN_NAME_WIDTH: usize = 16;

pub(super) fn print(cx: &mut Context, argument: &str) {
    if !argument.is_empty() {
        return cx.warn(
            "/instructions takes no argument. To explain one file, run `dshlens instructions why FILE`.",
        );
    }
    let Some(session) = cx.session_id() else { return };
    cx.in_background(
        move |link| link.map(|link| instructions::inspect(&link, &session)),
        |cx, report| match report {
            None => {}
            Some(Ok(report)) => show(cx, &report),
            Some(Err(error)) => cx.error(&format!("Cannot compare the instructions: {error}")),
        },
    );
}

fn show(cx: &mut Context, report: &Portable) {
    let width = cx.size.text_width();
    let mut title = heading("Instructions");
    if report.cwd != "." {
        title.push(format!(" in {}", report.cwd), Role::Muted);
    }
    cx.print([title].into_iter().chain(table(&report.matrix, width)));
    cx.print(report.agents.iter().flat_map(|column| summary(column, width)));
    for note in &report.findings {
        cx.print(finding(note, width));
    }
}

fn table(matrix: &Matrix, width: usize) -> Vec<Line> {
    let longest = matrix.rows.iter().map(|row| text::width(&text::visible(&row.name))).max();
    let room = (width + 2).saturating_sub(matrix.columns.len() * COLUMN);
    let name_width = if room < MIN_NAME_WIDTH { 0 } else { room.min(longest.unwrap_or(0) + 2) };
    let row = |name: &str, cells: Vec<Line>| {
        let name = Line::plain(name);
        let fits = name.is_empty() || name.width() < name_width;
        let mut row = if fits { name.clone() } else { Line::new() }.fitted(name_width);
        for (index, cell) in cells.iter().enumerate() {
            row.append(&if index + 1 < cells.len() { cell.fitted(COLUMN) } else { cell.clone() });
        }
        (!fits).then_some(name).into_iter().chain([row])
    };
    let titles = matrix.columns.iter().map(|of| Line::styled(of.agent.title(), Role::Plain.bold()));
    let evidence = matrix.columns.iter().map(|of| evidence(of.evidence));
    let files = (matrix.rows.iter())
        .flat_map(|file| row(&file.name, file.cells.iter().copied().map(cell).collect()));
    let none = matrix.rows.is_empty().then(|| Line::muted("No instruction files were found."));
    row("", titles.collect()).chain(row("", evidence.collect())).chain(files).chain(none).collect()
}

fn evidence(evidence: Evidence) -> Line {
    let role = match evidence {
        Evidence::Observed => Role::Success,
        Evidence::Unavailable => Role::Warning,
        _ => Role::Muted,
    };
    Line::styled(evidence.as_str(), role)
}

fn cell(cell: Cell) -> Line {
    let role = match cell {
        Cell::Loaded { .. } | Cell::Listed => Role::Success,
        Cell::Deferred => Role::Accent,
        Cell::Absent | Cell::Unknown => Role::Muted,
        _ => Role::Warning,
    };
    Line::styled(cell.to_string(), role)
}

/// An agent's bytes against its budget, and its notes.
fn summary(column: &PortableAgent, width: usize) -> Vec<Line> {
    let bytes = column.bytes.map(|bytes| match bytes {
        ..1000 => format::count(bytes as usize, "byte"),
        _ => format!("{} bytes", grouped(bytes)),
    });
    let budget = (column.budget).map(|budget| {
        format!("{} of its budget of {} used", grouped(budget.used), grouped(budget.limit))
    });
    let figures = bytes.into_iter().chain(budget).collect::<Vec<_>>().join("; ");
    let notes = (column.diagnostics.iter())
        .map(|note| Line::plain(&note.message).and(format!(" [{}]", note.code), Role::Muted));
    let lines = (!figures.is_empty()).then(|| Line::plain(figures)).into_iter().chain(notes);
    let indent = Line::new().fitted(COLUMN);
    let title = Line::styled(column.agent.title(), Role::Plain.bold()).fitted(COLUMN);
    let leads = std::iter::once(title).chain(std::iter::repeat(indent.clone()));
    leads.zip(lines).flat_map(|(lead, line)| lead.then(&line).wrapped(width, &indent)).collect()
}

fn finding(note: &PortableNote, width: usize) -> Vec<Line> {
    let indent = Line::plain("  ");
    let line = note.line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = note.path.as_ref().map(|path| format!("{path}{line}: ")).unwrap_or_default();
    let title = Line::styled("! ", Role::Warning).and(place, Role::Plain.bold());
    let fix = note.fix.as_ref().map(|fix| Line::muted("  fix: ").and(fix, Role::Plain));
    [title.and(&note.code, Role::Warning), indent.clone().and(&note.message, Role::Plain)]
        .into_iter()
        .chain(fix)
        .flat_map(|row| row.wrapped(width, &indent))
        .collect()
}
