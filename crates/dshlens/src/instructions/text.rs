//! The three answers as text for a terminal. Every name and sentence passes through [`visible`].

use std::fmt::Display;
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use dshlens_instructions::{
    AgentReport, Cell, Code, Diagnostic, Evidence, Explanation, Finding, Level, Matrix, Place,
    Report, Sweep, Verdict, grouped,
};
use dshlens_term::text::{visible, width};

const PLAIN: Style = Style::new();
const HEADING: Style = Style::new().bold();
const MUTED: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const WAITING: Style = AnsiColor::Cyan.on_default();
const FAULT: Style = AnsiColor::Yellow.on_default();
const ERROR: Style = AnsiColor::Red.on_default();
const PAGE_WIDTH: usize = 80;
/// Of the files under one finding.
const MAX_FILES_SHOWN: usize = 12;
/// The longest of the agents' titles and the kinds of evidence.
const TITLE_WIDTH: usize = "unavailable".len();

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", visible(&text.to_string()))
}

fn joined(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count as u64), if count == 1 { one } else { many })
}

pub(super) fn report(report: &Report) -> String {
    let mut lines =
        vec![format!("Starting in {}", paint(HEADING, report.cwd.display())), String::new()];
    lines.extend(table(&report.matrix()));
    lines.push(String::new());
    lines.extend(report.agents.iter().flat_map(summary));
    lines.extend(report.diagnostics.iter().map(note_line));
    for finding in &report.findings {
        lines.push(String::new());
        lines.extend(finding_lines(finding, &|path| report.name(path), ""));
    }
    joined(lines)
}

/// A name that would push its row past the page's edge has a line of its own.
fn table(matrix: &Matrix) -> Vec<String> {
    let has_tokens = matrix.rows.iter().any(|row| row.estimated_tokens.is_some());
    let last = |text: String| has_tokens.then_some((MUTED, text));
    let titles = matrix.columns.iter().map(|it| (HEADING, it.agent.title().to_owned()));
    let evidence =
        matrix.columns.iter().map(|it| (evidence_style(it.evidence), it.evidence.to_string()));
    let mut rows: Vec<(String, Vec<(Style, String)>)> = vec![
        (String::new(), titles.chain(last("tokens".to_owned())).collect()),
        (String::new(), evidence.chain(last("(est.)".to_owned())).collect()),
    ];
    for row in &matrix.rows {
        let cells = row.cells.iter().map(|&cell| (cell_style(cell), cell.to_string()));
        let tokens = row.estimated_tokens.map(|tokens| (MUTED, grouped(tokens)));
        rows.push((visible(&row.name).to_string(), cells.chain(tokens).collect()));
    }
    let widest =
        |index: usize| rows.iter().filter_map(|(_, cells)| Some(cells.get(index)?.1.len())).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let room = PAGE_WIDTH.saturating_sub(widths.iter().map(|width| width + 2).sum());
    let name_width =
        rows.iter().map(|(name, _)| width(name)).filter(|&it| it <= room).max().unwrap_or(0);

    let mut lines = Vec::new();
    for (mut line, cells) in rows {
        if width(&line) > name_width {
            lines.push(std::mem::take(&mut line));
        }
        let mut gap = name_width - width(&line);
        for ((style, text), width) in cells.into_iter().zip(&widths) {
            line += &format!("{:gap$}  {}", "", paint(style, &text));
            gap = width - text.len();
        }
        lines.push(line);
    }
    if matrix.rows.is_empty()
        && matrix.columns.iter().all(|column| column.evidence != Evidence::Unavailable)
    {
        lines.push("  No instruction files.".to_owned());
    }
    lines
}

fn evidence_style(evidence: Evidence) -> Style {
    match evidence {
        Evidence::Observed => GOOD,
        Evidence::Unavailable => FAULT,
        _ => MUTED,
    }
}

fn cell_style(cell: Cell) -> Style {
    match cell {
        Cell::Loaded { .. } | Cell::Listed => GOOD,
        Cell::Deferred => WAITING,
        Cell::Absent => MUTED,
        _ => FAULT,
    }
}

/// An agent's bytes against its budget, the run that was observed, and its notes.
fn summary(column: &AgentReport) -> Vec<String> {
    let mut lines = Vec::new();
    if column.evidence != Evidence::Unavailable {
        let bytes =
            column.bytes().map(|bytes| format!(", {}", counted(bytes as usize, "byte", "bytes")));
        let budget = column.budget.map(|budget| {
            format!("; {} of its budget of {} used", grouped(budget.used), grouped(budget.limit))
        });
        let no_budget = (column.evidence == Evidence::Predicted).then(|| "; no budget".to_owned());
        let figures: String = bytes.into_iter().chain(budget.or(no_budget)).collect();
        lines.push(counted(column.sources.len(), "file", "files") + &figures);
        let tokens = column.estimated_tokens.filter(|&tokens| tokens > 0);
        lines.extend(tokens.map(|tokens| {
            format!("about {} at the start", counted(tokens as usize, "token", "tokens"))
        }));
    }
    if let Some(run) = &column.run {
        let version = run.version.as_ref().map(|version| format!(", version {version}"));
        let time = run.time.as_ref().map(|time| format!(", last active {time}"));
        lines.push(paint(
            PLAIN,
            format_args!(
                "session {}{}",
                run.id,
                version.into_iter().chain(time).collect::<String>()
            ),
        ));
    }
    let notes = column
        .diagnostics
        .iter()
        .filter(|note| !note.code.is_finding() || column.evidence == Evidence::Unavailable);
    lines.extend(notes.map(|note| {
        format!("{} {}", visible(&note.message), paint(MUTED, format_args!("[{}]", note.code)))
    }));
    under(column.agent.title(), lines)
}

/// `lines`, hanging from a title.
fn under(title: &str, lines: Vec<String>) -> Vec<String> {
    let titles = std::iter::once(title).chain(std::iter::repeat(""));
    titles
        .zip(lines)
        .map(|(title, line)| {
            format!("{}  {line}", paint(HEADING, format_args!("{title:TITLE_WIDTH$}")))
        })
        .collect()
}

fn finding_lines(finding: &Finding, name: &dyn Fn(&Path) -> String, context: &str) -> Vec<String> {
    let place = finding.path.as_deref().map(|path| with_line(name(path), finding.line) + ": ");
    let style = if finding.level == Level::Error { ERROR } else { FAULT };
    let mut lines = vec![
        format!(
            "{}{} {}",
            paint(HEADING, place.unwrap_or_default()),
            paint(style, format_args!("{}:", finding.level)),
            finding.code
        ),
        format!("  {}", visible(&format!("{}{context}", finding.message))),
    ];
    let files = finding.files.iter().map(|file| with_line(name(&file.path), file.line));
    lines.extend(files.take(MAX_FILES_SHOWN).map(|file| format!("    {}", visible(&file))));
    if let hidden @ 1.. = finding.files.len().saturating_sub(MAX_FILES_SHOWN) {
        lines.push(paint(MUTED, format_args!("    and {hidden} more, which --json lists")));
    }
    lines.push(format!("  {} {}", paint(MUTED, "fix:"), visible(&finding.fix)));
    lines
}

fn with_line(name: String, line: Option<usize>) -> String {
    name + &line.map(|line| format!(":{line}")).unwrap_or_default()
}

pub(super) fn place_name(sweep: &Sweep, place: &Place) -> String {
    with_line(sweep.name(&place.path), place.line)
}

fn note_line(note: &Diagnostic) -> String {
    format!("{} {}", paint(MUTED, "note:"), visible(&note.message))
}

/// Where to start in order to see a finding, unless the root will do.
pub(super) fn starting_in(sweep: &Sweep, finding: &Finding) -> String {
    // A switched-off file is lost from the root too, when the agent reads a file beside it.
    if finding.cwd == sweep.root || finding.code == Code::AgentsMdOff {
        String::new()
    } else {
        format!(" (when started in {})", sweep.name(&finding.cwd))
    }
}

pub(super) fn total(sweep: &Sweep) -> String {
    let errors = sweep.findings.iter().filter(|finding| finding.level == Level::Error).count();
    match sweep.findings.len() - errors {
        0 if errors == 0 => "No findings".to_owned(),
        warnings => format!(
            "{} and {}",
            counted(errors, "error", "errors"),
            counted(warnings, "warning", "warnings")
        ),
    }
}

pub(super) fn sweep(sweep: &Sweep, allowed: usize) -> String {
    let mut lines = Vec::new();
    for finding in &sweep.findings {
        lines.extend(finding_lines(
            finding,
            &|path| sweep.name(path),
            &starting_in(sweep, finding),
        ));
        lines.push(String::new());
    }
    lines.extend(sweep.diagnostics.iter().map(note_line));
    let verdict = paint(if sweep.findings.is_empty() { GOOD } else { FAULT }, total(sweep));
    let allowed = if allowed == 0 { String::new() } else { format!(", {allowed} allowed") };
    let starts = counted(sweep.directories, "starting directory", "starting directories");
    lines.push(format!("{verdict} from {starts}{allowed}."));
    if !sweep.repairs.is_empty() {
        lines.push(format!(
            "--fix repairs {}; --diff shows how.",
            counted(sweep.repairs.len(), "file", "files")
        ));
    }
    joined(lines)
}

pub(super) fn why(explanation: &Explanation) -> String {
    let file = paint(HEADING, explanation.name(&explanation.path));
    let mut lines =
        vec![format!("{file}, starting in {}", paint(PLAIN, explanation.cwd.display()))];
    for verdict in &explanation.agents {
        lines.push(String::new());
        lines.extend(under(verdict.agent.title(), verdict_lines(explanation, verdict)));
    }
    joined(lines)
}

fn verdict_lines(explanation: &Explanation, verdict: &Verdict) -> Vec<String> {
    let name = |path: &Path| explanation.name(path);
    let state = match verdict.cell {
        Cell::Loaded { order } | Cell::Changed { order } => {
            format!("loaded, number {order} in order")
        }
        Cell::Cut { order } => format!("cut, number {order} in order"),
        other => other.to_string(),
    };
    let mut lines = vec![format!(
        "{} {}",
        paint(cell_style(verdict.cell), state),
        paint(evidence_style(verdict.evidence), format_args!("({})", verdict.evidence))
    )];
    let mut say = |label: &str, text: String| {
        lines.push(format!("{} {}", paint(MUTED, label), visible(&text)))
    };
    say("why:", verdict.detail.clone());
    if let Some(path) = &verdict.found_as {
        say("found as:", name(path));
    }
    if !verdict.imported_by.is_empty() {
        let hops: String = verdict
            .imported_by
            .iter()
            .map(|import| format!("{}:{} → ", name(&import.path), import.line))
            .collect();
        say("imports:", hops + &name(verdict.found_as.as_ref().unwrap_or(&explanation.path)));
    }
    if !verdict.patterns.is_empty() {
        say("paths:", verdict.patterns.join(", "));
    }
    if let Some(cut) = verdict.cut {
        let place = cut.line.map(|line| format!("at line {line}, ")).unwrap_or_default();
        say("cut:", format!("{place}losing {} bytes", grouped(cut.lost_bytes)));
    }
    verdict.notes.iter().for_each(|note| say("note:", note.clone()));
    verdict.fix.iter().for_each(|fix| say("fix:", fix.clone()));
    lines
}
