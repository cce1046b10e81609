//! What the agent is told of a `!command`.

use dshlens_errors::Secrets;
use dshlens_harness::protocol::{ShellCommand, ShellExit, TellOfShell};

/// An error often comes first, and then its consequences at length.
const START_BYTES: usize = 3000;
const END_BYTES: usize = 5000;
const MAX_SUMMARY_CHARACTERS: usize = 120;

/// The command and both ends of its output, both redacted.
pub fn notice(
    command: &ShellCommand,
    exit: &ShellExit,
    output: &str,
    secrets: &Secrets,
) -> TellOfShell {
    let ending = match (&exit.signal, exit.code) {
        (Some(signal), _) => signal.clone(),
        (None, Some(code)) => format!("exit code {code}"),
        (None, None) => "stopped".to_owned(),
    };
    let line = secrets.redact(&command.line);
    // A colour code between a name and its value would keep the value from being redacted.
    let output = anstream::adapter::strip_str(output).to_string();
    // Cutting comes last, since half a secret matches no rule.
    let output = secrets.redact(&output);
    let output = both_ends(&output);
    let summary = format!("The agent was told of: {line}");
    TellOfShell {
        session: command.session.clone(),
        summary: summary.chars().take(MAX_SUMMARY_CHARACTERS).collect(),
        text: format!("The user ran this command ({ending}):\n{line}\n\nIts output:\n{output}"),
    }
}

fn both_ends(output: &str) -> String {
    if output.len() <= START_BYTES + END_BYTES {
        return output.to_owned();
    }
    let start = &output[..output.floor_char_boundary(START_BYTES)];
    let end = &output[output.ceil_char_boundary(output.len() - END_BYTES)..];
    let omitted = output.len() - start.len() - end.len();
    format!("{start}\n[{omitted} bytes left out]\n{end}")
}
