//! The general reader: it finds why a command failed in output that no matcher knew.

mod grade;
mod place;

use grade::Grade;
pub(crate) use grade::{is_reason, is_total};

use crate::card::{Category, Language};
use crate::command::Exit;
use crate::context::Transcript;
use crate::finding::{Finding, Tool};
use crate::redact::Secrets;
use crate::text::{indent, is_code_frame};

pub(crate) const TOOL: Tool = Tool::new("shell", Language::Unknown, Category::Command);
pub(crate) const MATCHER: &str = "general";
/// How many of the last lines can speak of how a command ended.
pub(crate) const LINES_READ: usize = 30;
const MAX_LINES: usize = 600;
const LINES_QUOTED: usize = 4;
const MAX_FINDINGS: usize = 20;
/// Errors of one list are at most this many lines apart.
const MAX_GAP: usize = 25;

/// The end of a command's output.
pub(crate) struct End<'a> {
    pub(crate) lines: &'a [String],
    /// Of each line in the output.
    pub(crate) numbers: &'a [u64],
    /// What a CI system has marked as errors.
    pub(crate) marked: &'a [String],
}

pub(crate) struct Reading {
    /// At least one, the likeliest first.
    pub(crate) findings: Vec<(Finding, Transcript)>,
    /// Whether any line sounded like a reason.
    pub(crate) is_telling: bool,
    /// Whether the first would be an error even if the command's status were not known.
    pub(crate) is_certain: bool,
    /// Whether it names a failed test or a place, and so says more than a logged error does.
    pub(crate) is_specific: bool,
}

impl Reading {
    /// A weak finding that ends before this line was survived, and says less than this reading.
    pub(crate) fn outweighs_lines_before(&self) -> u64 {
        let first = self.findings.first().filter(|_| self.is_certain);
        first.map_or(0, |(_, text)| text.first_line.saturating_sub(2 * LINES_READ as u64))
    }
}

struct Line<'a> {
    text: &'a str,
    number: u64,
    grade: Grade,
}

pub(crate) fn read(end: &End, exit: Exit, command: &str, secrets: &Secrets) -> Reading {
    let skipped = end.lines.len().saturating_sub(MAX_LINES);
    // Redacted before it is cut, since a secret's name may stand on an earlier line.
    let whole = secrets.redact(&end.lines[skipped..].join("\n")).into_owned();
    let numbered = whole.rsplit('\n').zip(end.numbers.iter().rev());
    let mut lines: Vec<Line> = numbered
        .map(|(text, &number)| Line { text, number, grade: grade::of(text.trim(), end.marked) })
        .collect();
    lines.reverse();

    let best = best_line(&lines);
    let grade = best.map_or(Grade::Noise, |best| lines[best].grade);
    // A signal says more than a line that only mentions an error.
    let least = if exit.signal().is_some() { Grade::Complaint } else { Grade::Doubt };
    let starts = best.filter(|_| grade >= least).map(|best| list_around(&lines, best));
    let findings = match starts {
        Some(starts) => {
            starts.iter().map(|&start| finding_at(&lines, start, starts.len() == 1)).collect()
        }
        None => vec![without_a_reason(&lines, exit, command)],
    };
    Reading {
        findings,
        is_telling: grade >= Grade::Doubt,
        is_certain: grade >= Grade::Error,
        is_specific: grade >= Grade::FailedTest,
    }
}

/// The strongest line, where being nearer the end makes up for some weakness.
fn best_line(lines: &[Line]) -> Option<usize> {
    let said = lines.iter().enumerate().rev().filter(|(_, line)| line.grade > Grade::Noise);
    let scored =
        said.zip(0..).map(|((index, line), distance)| (line.grade.score_at(distance), index));
    scored.max().map(|(_, index)| index)
}

/// Where each error starts that is in one list with the best line.
fn list_around(lines: &[Line], best: usize) -> Vec<usize> {
    let grade = lines[best].grade;
    let is_listed = matches!(grade, Grade::PlacedError | Grade::Placed | Grade::FailedTest);
    let gap = if is_listed { MAX_GAP } else { 3 };
    let is_alike = |index: &usize| match is_listed {
        true => lines[*index].grade == grade,
        false => lines[*index].grade >= grade.min(Grade::Complaint),
    };
    let mut starts = vec![best];
    while let Some(&first) = starts.first()
        && let Some(earlier) = (first.saturating_sub(gap)..first).rfind(is_alike)
    {
        starts.insert(0, earlier);
    }
    // The lines of a lesser kind are one message, which starts at the first.
    starts.truncate(if is_listed { MAX_FINDINGS } else { 1 });
    starts
}

fn finding_at(lines: &[Line], start: usize, is_alone: bool) -> (Finding, Transcript) {
    let first = &lines[start];
    let is_next_error = |line: &Line| !is_alone && line.grade == first.grade;
    let below = lines[start + 1..].iter().take(LINES_READ).take_while(|line| !is_next_error(line));
    let below: Vec<&Line> = below.collect();
    let mut finding = Finding::new(TOOL, None, without_time(first.text.trim()));

    let is_heading = first.text.trim_end().ends_with(':') || first.grade == Grade::FailedTest;
    let continues = |(index, line): &(usize, &&Line)| {
        !line.text.is_empty()
            && (indent(line.text) > indent(first.text) || is_heading && *index == 0)
    };
    let details = below.iter().skip_while(|it| is_heading && it.text.is_empty());
    let details = details.enumerate().take_while(continues).map(|(_, line)| *line);
    let details = details.filter(|line| line.grade > Grade::Noise && !is_code_frame(line.text));
    let mut quoted: Vec<&Line> = details.take(LINES_QUOTED).collect();
    if is_alone {
        let reasons = below.iter().filter(|line| line.grade >= Grade::Doubt).take(LINES_QUOTED - 1);
        let last = below.iter().rfind(|line| line.grade > Grade::Noise);
        quoted.extend(reasons.chain(last).copied());
    }
    quoted.sort_by_key(|line| line.number);
    quoted.dedup_by_key(|line| line.text);
    quoted
        .iter()
        .filter(|line| line.text != first.text)
        .for_each(|line| finding.root.add(without_time(line.text.trim())));

    let near = [first].into_iter().chain(below.iter().copied().take(8));
    let above = || lines[start.saturating_sub(MAX_GAP)..start].iter().map(|line| line.text);
    finding.location = place::under_heading(first.text, above())
        .or_else(|| near.filter_map(|line| place::in_line(without_time(line.text.trim()))).next())
        .or_else(|| place::alone(above().next_back()?));
    let shown = &lines[start.saturating_sub(LINES_READ / 3)..=start + below.len()];
    (finding, transcript(shown, first.number))
}

fn without_a_reason(lines: &[Line], exit: Exit, command: &str) -> (Finding, Transcript) {
    let mut finding = Finding::new(TOOL, None, "");
    if let Some(signal) = exit.signal().and_then(signal_name) {
        finding.root.add(&format!("{signal}: {command}"));
    }
    let lines = &lines[lines.len().saturating_sub(LINES_READ)..];
    let last = lines.iter().rfind(|line| line.grade > Grade::Noise);
    if let Some(last) = last {
        finding.root.add(without_time(last.text.trim_matches([' ', '\t', '='])));
        finding.locate(place::in_line(without_time(last.text.trim())));
    }
    if finding.root.message.is_empty() {
        let subject = if command.is_empty() { "The command" } else { command };
        finding.root.add(&match exit {
            Exit::Code(code) => format!("{subject} exited with status {code}"),
            Exit::Unknown => format!("{subject} failed"),
            _ => format!("{subject} was killed"),
        });
    }
    (finding, transcript(lines, last.or(lines.last()).map_or(1, |line| line.number)))
}

fn transcript(lines: &[Line], number: u64) -> Transcript {
    let mut text = Transcript::default().taken_by(MATCHER, number);
    lines.iter().for_each(|line| text.push(line.text));
    text
}

/// Whether a shell or `make` has just said that a program died of a signal.
pub(crate) fn ends_in_crash(lines: &[String]) -> bool {
    let crash = regex!(
        r"(?x) (?: ^ | :\ line\ [0-9]+:\ +[0-9]+\  | ^g?make.*\]\  )
        (?: Segmentation\ fault | Bus\ error | Illegal\ instruction | Floating\ point\ exception | Aborted\ \(core )"
    );
    lines.iter().rev().take(LINES_QUOTED).any(|line| crash.is_match(line))
}

fn without_time(line: &str) -> &str {
    let time =
        regex!(r"^\[?[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[ T][0-9:.,]+(?:Z| ?[+-][0-9:]+)?\]? +");
    time.find(line).map_or(line, |time| &line[time.end()..])
}

fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        4 => "Illegal instruction",
        6 => "Aborted",
        8 => "Floating point exception",
        9 => "Killed",
        11 => "Segmentation fault",
        _ => return None,
    })
}
