//! Texts that Harness writes for the model, put into words for the user. Any text that is not
//! recognised passes unchanged.

use crate::event::ToolResult;

/// A job's notice: `bash make [status: completed, exit code: 2]`.
pub fn notice(summary: &str) -> String {
    let Some((job, status)) = split_status(summary) else { return summary.to_owned() };
    let (kind, label) = job.trim_end().split_once(' ').unwrap_or((job, ""));
    let noun = if kind == "workflow" { "workflow" } else { "job" };
    format!("Background {noun} {status}: {label}")
}

/// A line of a tool's result, which may end in a job's status.
pub fn result_line(line: &str) -> String {
    match split_status(line) {
        Some(("", status)) => format!("The job {status}."),
        Some((before, status)) => format!("{before}({status})"),
        None => line.to_owned(),
    }
}

fn split_status(text: &str) -> Option<(&str, String)> {
    let (before, inside) = text.strip_suffix(']')?.rsplit_once("[status: ")?;
    let (status, detail) = inside.split_once(", ").unwrap_or((inside, ""));
    let words = match (status, detail.strip_prefix("exit code: ")) {
        ("completed", Some("0")) => return Some((before, "finished".to_owned())),
        ("completed", Some(code)) => return Some((before, format!("failed with exit {code}"))),
        ("completed", None) => "finished",
        ("running", _) => "is still running",
        ("stopping", _) => "is stopping",
        ("killed", _) => "was stopped",
        ("failed", _) => "failed",
        _ => return None,
    };
    Some((before, if detail.is_empty() { words.to_owned() } else { format!("{words} ({detail})") }))
}

/// What the user decided on a plan or a question. Harness reports some of these as errors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision<'a> {
    PlanApproved,
    /// With the user's feedback, which may be empty.
    KeepPlanning(&'a str),
    Dismissed,
}

pub fn decision(result: &ToolResult) -> Option<Decision<'_>> {
    let text = result.text.strip_prefix("Error: ").unwrap_or(&result.text);
    if let Some(rest) = text.strip_prefix("The user chose to keep planning; ") {
        Some(Decision::KeepPlanning(rest.strip_prefix("their feedback: ").unwrap_or_default()))
    } else if text.starts_with("The user dismissed the ") {
        Some(Decision::Dismissed)
    } else {
        text.starts_with("Plan approved — plan mode exited").then_some(Decision::PlanApproved)
    }
}

#[test]
fn a_jobs_status_reads_as_a_sentence() {
    let ended = |status| notice(&format!("bash make -j [status: {status}]"));
    assert_eq!(ended("completed, exit code: 0"), "Background job finished: make -j");
    assert_eq!(ended("completed, exit code: 2"), "Background job failed with exit 2: make -j");
    assert_eq!(ended("killed, by you"), "Background job was stopped (by you): make -j");
    assert_eq!(ended("novel"), "bash make -j [status: novel]");
    assert_eq!(result_line("[status: running]"), "The job is still running.");
}
