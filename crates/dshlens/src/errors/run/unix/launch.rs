//! Starts the command with what it would have inherited from the caller.

use std::ffi::{OsString, c_int};
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::os::fd::RawFd;
use std::path::Path;
use std::process::Command;

use rustix::process::Pid;

use super::streams::Ends;
use super::{supervisor, sys};

pub(super) struct Inherited {
    pub(super) ignored_signals: Vec<c_int>,
    /// Those beyond stdin, stdout and stderr.
    pub(super) descriptors: Vec<RawFd>,
}

impl Inherited {
    /// Call it before opening a file or catching a signal.
    pub(super) fn read() -> Self {
        let changed = supervisor::CAUGHT.into_iter().chain([libc::SIGPIPE]);
        let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let open = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        Self {
            ignored_signals: changed.filter(|&signal| sys::was_ignored(signal)).collect(),
            descriptors: open.filter(|&fd| fd > 2 && sys::is_inheritable(fd)).collect(),
        }
    }

    /// Leaves the command as the only holder of its input, its locks and its other pipes, so that
    /// their far ends notice when it closes them. Stderr stays, for messages.
    pub(super) fn close_descriptors(self) {
        self.descriptors.into_iter().for_each(sys::close_inherited);
        if let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
            let _ = rustix::stdio::dup2_stdin(&null);
            let _ = rustix::stdio::dup2_stdout(&null);
        }
    }
}

/// Whether the command is an interactive shell of the kind that controls its jobs through stderr.
/// That has to be its controlling terminal, so it gets a session of its own.
pub(super) fn is_shell(program: &OsString, arguments: &[OsString]) -> bool {
    let name = Path::new(program).file_name().unwrap_or_default();
    let mut arguments = arguments.iter().map(|argument| argument.to_string_lossy());
    let options: Vec<_> = arguments.clone().take_while(|word| word.starts_with('-')).collect();
    let has_flag = |flag| options.iter().any(|it| !it.starts_with("--") && it.contains(flag));
    let has_no_script = arguments.all(|word| word.starts_with('-') && word != "--version");
    ["bash", "ksh", "sh"].iter().any(|shell| name == *shell)
        && (has_no_script || has_flag('i'))
        && io::stdin().is_terminal()
}

pub(super) fn start(
    program: &OsString,
    arguments: &[OsString],
    ends: Ends,
    inherited: &Inherited,
) -> io::Result<Pid> {
    let mut command = Command::new(program);
    command.args(arguments).stdout(ends.stdout).stderr(ends.stderr);
    let has_own_session = ends.stdin.is_some();
    if let Some(stdin) = ends.stdin {
        command.stdin(stdin);
    }
    let ignored_signals = inherited.ignored_signals.clone();
    // This also makes the standard library use `execvp`, which gives a script with no `#!` to `sh`.
    sys::before_exec(&mut command, move || {
        ignored_signals.iter().copied().for_each(sys::ignore);
        if has_own_session {
            rustix::process::setsid()?;
            rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
        }
        Ok(())
    });
    Ok(Pid::from_child(&command.spawn()?))
}
