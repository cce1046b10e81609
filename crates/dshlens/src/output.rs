//! Results go to stdout and messages to stderr, and a reader who has gone is no error.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use dshlens_term::text;

/// The job could not be done. 0 is success and 1 means findings.
pub(crate) const EXIT_TROUBLE: u8 = 2;

/// A reader that has seen enough must not turn findings into success.
pub(crate) fn deliver(mut to: impl Write, result: &str, has_findings: bool) -> Result<ExitCode> {
    match to.write_all(result.as_bytes()).and_then(|()| to.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the result")
        }
        _ => Ok(ExitCode::from(u8::from(has_findings))),
    }
}

/// Unlike `eprintln!`, it shows control characters as marks and survives a hang-up.
pub(crate) fn tell(message: &str) {
    let lines: Vec<_> = message.trim_end().lines().map(text::visible).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// Enter means yes; without a terminal to ask on, the answer is no.
pub(crate) fn confirm(question: &str) -> io::Result<bool> {
    if !io::IsTerminal::is_terminal(&io::stdin()) {
        return Ok(false);
    }
    eprint!("{question} [Y/n] ");
    let mut answer = String::new();
    let answered = io::stdin().read_line(&mut answer)? > 0;
    Ok(answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
}
