//! What the agent is told of a `!command`.

use std::fs::File;
use std::io::Read;

use dshlens_errors::Secrets;
use dshlens_harness::protocol::{ShellCommand, ShellExit, ShellOutput, TellOfShell};

/// An error often comes first, and then its consequences at length.
const START_BYTES: usize = 3000;
const END_BYTES: usize = 5000;
const MAX_SUMMARY_CHARACTERS: usize = 120;

/// Far more than is told, so that redaction sees the whole of a secret at the cut.
const KEPT_START_BYTES: usize = 32 * 1024;

/// The start of a command's output, which its tail may have lost.
#[derive(Default)]
pub struct OutputStart {
    text: String,
    has_gap: bool,
}

impl OutputStart {
    pub fn push(&mut self, output: &ShellOutput) {
        for chunk in &output.chunks {
            let room = KEPT_START_BYTES.saturating_sub(self.text.len());
            let is_stderr = chunk.channel.as_deref() == Some("stderr");
            let spill = if is_stderr { &output.spills.stderr } else { &output.spills.stdout };
            // After a burst, DSH has only the end in memory and the rest in a file.
            match spill.as_ref().filter(|_| chunk.gap_before && room > 0) {
                Some(path) => {
                    let mut bytes = Vec::new();
                    let _ = File::open(path)
                        .and_then(|it| it.take(room as u64).read_to_end(&mut bytes));
                    self.text += &String::from_utf8_lossy(&bytes);
                }
                None => self.text += &chunk.text[..chunk.text.floor_char_boundary(room)],
            }
            self.has_gap |= chunk.gap_before;
        }
    }
}

/// The command and both ends of its output, both redacted.
pub fn notice(
    command: &ShellCommand,
    exit: &ShellExit,
    start: &OutputStart,
    tail: &str,
    secrets: &Secrets,
) -> TellOfShell {
    let ending = match (&exit.signal, exit.code) {
        (Some(signal), _) => signal.clone(),
        (None, Some(code)) => format!("exit code {code}"),
        (None, None) => "stopped".to_owned(),
    };
    let line = secrets.redact(&command.line);
    // A colour code between a name and its value would keep the value from being redacted.
    let redacted =
        |text| secrets.redact(&anstream::adapter::strip_str(text).to_string()).into_owned();
    // Cutting comes last, since half a secret matches no rule.
    let mut output = redacted(tail);
    if start.has_gap || output.len() > START_BYTES + END_BYTES {
        output = both_ends(&redacted(&start.text), &output);
    }
    let summary = format!("The agent was told of: {line}");
    TellOfShell {
        session: command.session.clone(),
        summary: summary.chars().take(MAX_SUMMARY_CHARACTERS).collect(),
        text: format!("The user ran this command ({ending}):\n{line}\n\nIts output:\n{output}"),
    }
}

fn both_ends(start: &str, tail: &str) -> String {
    let start = &start[..start.floor_char_boundary(START_BYTES)];
    let end = &tail[tail.ceil_char_boundary(tail.len().saturating_sub(END_BYTES))..];
    format!("{start}\n[the middle is left out]\n{end}")
}
