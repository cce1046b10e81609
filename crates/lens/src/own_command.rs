//! What the agent is told of a `!command`.

use dshlens_errors::Secrets;
use dshlens_harness::protocol::{ShellCommand, ShellExit, TellOfShell};

const MAX_OUTPUT_CHARACTERS: usize = 8000;
const MAX_SUMMARY_CHARACTERS: usize = 120;

/// The command and the end of its output, both redacted.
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
    let cut = output.char_indices().nth_back(MAX_OUTPUT_CHARACTERS - 1).map_or(0, |(at, _)| at);
    let end = &output[cut..];
    let summary = format!("The agent was told of: {line}");
    TellOfShell {
        session: command.session.clone(),
        summary: summary.chars().take(MAX_SUMMARY_CHARACTERS).collect(),
        text: format!("The user ran this command ({ending}):\n{line}\n\nIts output ended:\n{end}"),
    }
}
