//! A report as the model reads it: relative names, evidence, states and codes.

use dshlens_instructions::{Cell, Evidence, Portable, PortableNote};

/// For files and for findings. The tool's metadata has them all.
const MAX_LINES: usize = 100;

pub(super) fn text(report: &Portable) -> String {
    let mut lines = vec![format!("Instruction files, starting in {}", quoted(&report.cwd))];
    for column in &report.agents {
        let mut line = format!("{}: {}", column.agent, column.evidence);
        if let Some(budget) = column.budget {
            line += &format!(", {} of {} budget bytes", budget.used, budget.limit);
        }
        if let (Evidence::Unavailable, Some(cause)) = (column.evidence, column.diagnostics.first())
        {
            line += &format!(" ({})", cause.message.escape_debug());
        }
        lines.push(line);
    }
    let files = report.matrix.rows.iter().map(|row| {
        let cells = report.matrix.columns.iter().zip(&row.cells);
        let states = cells.map(|(column, cell)| format!("{} {}", column.agent, state(*cell)));
        format!("{}: {}", quoted(&row.name), states.collect::<Vec<_>>().join(", "))
    });
    let notes = report.agents.iter().flat_map(|column| {
        column.diagnostics.iter().map(|note| format!("{} {}", column.agent, coded(note)))
    });
    lines.extend(section("Files (#n is the load order)", files.collect()));
    lines.extend(section("Findings", report.findings.iter().map(coded).collect()));
    lines.extend(section("Notes", notes.collect()));
    lines.join("\n")
}

fn section(title: &str, items: Vec<String>) -> Vec<String> {
    let heading = format!("{title}:{}", if items.is_empty() { " none" } else { "" });
    let rest = (items.len() > MAX_LINES).then(|| format!("and {} more", items.len() - MAX_LINES));
    let shown = items.into_iter().take(MAX_LINES).chain(rest).map(|item| format!("- {item}"));
    std::iter::once(heading).chain(shown).collect()
}

fn state(cell: Cell) -> String {
    match cell {
        Cell::Loaded { order } => format!("loaded #{order}"),
        Cell::Cut { order } => format!("cut #{order}"),
        Cell::Changed { order } => format!("loaded #{order} but changed since"),
        other => other.to_string(),
    }
}

fn coded(note: &PortableNote) -> String {
    let path = note.path.as_deref().map(|path| format!(" in {}", quoted(path)));
    let line = note.line.map(|line| format!(" line {line}"));
    [Some(note.code.clone()), path, line].into_iter().flatten().collect()
}

/// Escapes a name, so that it cannot be mistaken for a line of the report.
fn quoted(name: &str) -> String {
    format!("{name:?}")
}
