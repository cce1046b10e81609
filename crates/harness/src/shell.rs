//! What DSH's shell tools return, and how it words the end of a command.

use serde::Deserialize;

use crate::JobId;
use crate::protocol::{Chunk, Spills};

/// The notes that DSH's tools put where they leave output out, each with the text that ends it.
const LOSS_NOTES: [(&str, &str); 2] =
    [("<response clipped><NOTE>", "</NOTE>"), ("[some output was dropped from memory;", "]")];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Code(i32),
    Signal(i32),
    /// By the user, the agent or a time limit.
    Stopped,
    /// It never ran, or DSH does not say.
    Unknown,
}

impl Ending {
    pub fn of(code: Option<i32>, signal: Option<&str>) -> Self {
        signal.map(killed).or(code.map(Self::Code)).unwrap_or(Self::Unknown)
    }
}

/// The state of a job, as its events and `job_output` give it.
#[derive(Debug, Clone, Deserialize)]
pub struct JobEnd {
    pub(crate) status: String,
    pub(crate) detail: Option<String>,
    pub(crate) cause: Option<String>,
}

impl JobEnd {
    /// `None` while the job runs.
    pub fn ending(&self) -> Option<Ending> {
        let detail = self.detail.as_deref().and_then(|all| all.split(';').next()).unwrap_or("");
        Some(match (self.status.as_str(), detail.split_once(": ")) {
            ("running" | "stopping", _) => return None,
            // A command that traps the signal may exit with any status.
            _ if matches!(self.cause.as_deref(), Some("kill" | "teardown")) => Ending::Stopped,
            ("completed", Some(("exit code", code))) => exited(code),
            ("killed", Some(("signal", name))) => killed(name),
            ("killed", _) => Ending::Stopped,
            _ => Ending::Unknown,
        })
    }
}

/// The `value` of a result of `bash`, `pwsh` or `job_output`.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum ShellResult {
    Finished {
        stdout: Stream,
        stderr: Stream,
        exit_code: Option<i32>,
        signal: Option<String>,
        #[serde(default)]
        timed_out: bool,
        stopped: Option<String>,
    },
    /// The command goes on in the background.
    Detached {
        job_id: JobId,
        #[serde(default)]
        output: String,
    },
    /// More output of such a command.
    Read { text: String, job: ReadJob },
    /// A persistent shell's output and notes, in one string.
    Text(String),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    text: String,
    truncated: bool,
    spill_path: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ReadJob {
    id: JobId,
    #[serde(flatten)]
    state: JobEnd,
}

/// What one result adds to what is known of a command.
#[derive(Debug)]
pub struct Progress {
    /// Present for a command that outlives one call.
    pub job: Option<JobId>,
    /// Whether an earlier result began this command.
    pub continues: bool,
    pub chunks: Vec<Chunk>,
    pub spills: Spills,
    pub ending: Option<Ending>,
}

impl ShellResult {
    pub fn progress(&self) -> Progress {
        let (job, chunks, ending) = match self {
            Self::Finished { stdout, stderr, exit_code, signal, timed_out, stopped } => {
                let ending = match *timed_out || stopped.is_some() {
                    true => Ending::Stopped,
                    false => Ending::of(*exit_code, signal.as_deref()),
                };
                (None, vec![stdout.chunk("stdout"), stderr.chunk("stderr")], Some(ending))
            }
            Self::Detached { job_id, output } => (Some(job_id), between_notes(output), None),
            Self::Read { text, job } => (Some(&job.id), between_notes(text), job.state.ending()),
            Self::Text(text) => {
                let (output, ending) = split_status(text);
                (None, between_notes(output), Some(ending))
            }
        };
        let spills = match self {
            Self::Finished { stdout, stderr, .. } => {
                Spills { stdout: stdout.spill_path.clone(), stderr: stderr.spill_path.clone() }
            }
            _ => Spills::default(),
        };
        let continues = matches!(self, Self::Read { .. });
        Progress { job: job.cloned(), continues, chunks, spills, ending }
    }
}

impl Stream {
    fn chunk(&self, channel: &str) -> Chunk {
        let text = self.text.clone();
        let channel = Some(channel.to_owned());
        Chunk { text, channel, gap_before: self.truncated }
    }
}

fn exited(code: &str) -> Ending {
    code.parse().map_or(Ending::Unknown, Ending::Code)
}

/// Tells a crash, by its number on Linux, from a request to stop.
fn killed(signal: &str) -> Ending {
    Ending::Signal(match signal {
        "SIGILL" => 4,
        "SIGTRAP" => 5,
        "SIGABRT" => 6,
        "SIGBUS" => 7,
        "SIGFPE" => 8,
        "SIGKILL" => 9,
        "SIGSEGV" => 11,
        _ => return Ending::Stopped,
    })
}

/// Takes the closing status line off a persistent shell's text.
fn split_status(text: &str) -> (&str, Ending) {
    if text.starts_with("Your command timed out") {
        return (text.split_once('\n').map_or("", |(_, output)| output), Ending::Stopped);
    }
    let (output, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let code = ["[Command finished with exit code ", "[exit code: "]
        .into_iter()
        .find_map(|start| last.strip_prefix(start)?.strip_suffix(']'));
    code.map_or((text, Ending::Unknown), |code| (output, exited(code)))
}

/// Output in which DSH has joined both channels, without the line that it puts between them.
fn unmarked(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| *line != "[stderr]\n").collect()
}

/// The output in `text`, with a gap for each note of loss.
fn between_notes(mut text: &str) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    loop {
        let note = LOSS_NOTES.iter().filter_map(|(start, end)| {
            let (before, rest) = text.split_once(start)?;
            Some((before, rest.split_once(end)?.1))
        });
        let note = note.min_by_key(|(before, _)| before.len());
        let output = unmarked(note.map_or(text, |(before, _)| before));
        chunks.push(Chunk { text: output, channel: None, gap_before: !chunks.is_empty() });
        match note {
            Some((_, after)) => text = after,
            None => return chunks,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn ending(status: &str, detail: &str, cause: &str) -> Option<Ending> {
        let end = json!({"status": status, "detail": detail, "cause": cause});
        serde_json::from_value::<JobEnd>(end).unwrap().ending()
    }

    fn progress(value: Value) -> Progress {
        serde_json::from_value::<ShellResult>(value).unwrap().progress()
    }

    #[test]
    fn a_crash_is_told_from_a_stop() {
        assert_eq!(ending("completed", "exit code: 3; [x]", "producer"), Some(Ending::Code(3)));
        assert_eq!(ending("killed", "signal: SIGSEGV", "producer"), Some(Ending::Signal(11)));
        assert_eq!(ending("killed", "signal: SIGKILL; bored", "kill"), Some(Ending::Stopped));
        assert_eq!(ending("completed", "exit code: 0", "kill"), Some(Ending::Stopped));
        assert_eq!(ending("failed", "no such directory", "producer"), Some(Ending::Unknown));
        assert_eq!(ending("stopping", "", "kill"), None);
    }

    #[test]
    fn a_persistent_shells_notes_are_not_output() {
        let text = "head\n<response clipped><NOTE>Search the file.</NOTE>\n\
                    [Command finished with exit code 2]";
        let Progress { chunks, ending, .. } = progress(json!(text));
        let chunks: Vec<_> = chunks.iter().map(|it| (it.text.as_str(), it.gap_before)).collect();
        assert_eq!((chunks, ending), (vec![("head\n", false), ("", true)], Some(Ending::Code(2))));
        assert_eq!(progress(json!("Password:")).ending, Some(Ending::Unknown));
    }
}
