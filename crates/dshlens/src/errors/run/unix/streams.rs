//! What the command writes to: a pseudo-terminal in place of a terminal, else a pipe.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use super::terminal::Terminal;

pub(super) struct Streams {
    pub(super) ends: Ends,
    pub(super) outputs: Vec<Output>,
    pub(super) terminal: Option<Arc<Terminal>>,
}

/// The command's side.
pub(super) struct Ends {
    /// Only for a command with a session of its own. Any other reads the caller's input directly.
    pub(super) stdin: Option<OwnedFd>,
    pub(super) stdout: OwnedFd,
    pub(super) stderr: OwnedFd,
}

/// The relay's side of one stream.
pub(super) struct Output {
    pub(super) from: File,
    pub(super) to: File,
    pub(super) terminal: Option<Arc<Terminal>>,
    /// Whether it goes where dshlens's own notes go.
    pub(super) is_stderr: bool,
}

impl Streams {
    pub(super) fn open(is_shell: bool) -> io::Result<Self> {
        let stdout = io::stdout();
        let stderr = io::stderr();
        // One stream keeps the order of the two.
        let is_merged = is_same_file(stdout.as_fd(), stderr.as_fd())?;
        let has_own_session = is_shell && is_merged;
        let (first, stdout_end) = divert(stdout.as_fd(), is_merged, has_own_session)?;
        let stdin_end = match has_own_session && first.terminal.is_some() {
            true => Some(stdout_end.try_clone()?),
            false => None,
        };
        let mut outputs = vec![first];
        let stderr_end = if is_merged {
            stdout_end.try_clone()?
        } else {
            let (second, end) = divert(stderr.as_fd(), true, false)?;
            outputs.push(second);
            end
        };
        Ok(Self {
            ends: Ends { stdin: stdin_end, stdout: stdout_end, stderr: stderr_end },
            terminal: outputs.iter().rev().find_map(|output| output.terminal.clone()),
            outputs,
        })
    }
}

fn divert(to: BorrowedFd, is_stderr: bool, has_own_session: bool) -> io::Result<(Output, OwnedFd)> {
    // A sandbox may have no pseudo-terminal to give. The command then runs behind a pipe.
    let opened = to.is_terminal().then(|| Terminal::open(to, has_own_session).ok()).flatten();
    let (from, end, terminal) = match opened {
        Some((terminal, end)) => (terminal.master.try_clone()?, end, Some(Arc::new(terminal))),
        None => {
            let (reader, writer) = io::pipe()?;
            (OwnedFd::from(reader).into(), writer.into(), None)
        }
    };
    Ok((Output { from, to: to.try_clone_to_owned()?.into(), terminal, is_stderr }, end))
}

fn is_same_file(one: BorrowedFd, other: BorrowedFd) -> io::Result<bool> {
    let one = rustix::fs::fstat(one)?;
    let other = rustix::fs::fstat(other)?;
    Ok(one.st_dev == other.st_dev && one.st_ino == other.st_ino)
}
