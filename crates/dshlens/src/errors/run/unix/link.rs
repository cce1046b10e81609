//! What the supervisor and the relay tell each other. They use pipes, since agents' sandboxes
//! forbid sockets.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use dshlens_errors::Exit;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

pub(super) enum Message {
    Started(Pid),
    /// The relay answers when the command's output so far has been passed on.
    Stopped,
    /// The relay answers after the summary.
    Ended(Exit),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    CaughtUp,
    Finished,
    OutputLost,
}

pub(super) struct ToRelay {
    messages: PipeWriter,
    pub(super) answers: PipeReader,
}

pub(super) struct ToSupervisor {
    pub(super) messages: Messages,
    pub(super) answers: Answers,
}

pub(super) struct Messages(PipeReader);

pub(super) struct Answers(PipeWriter);

pub(super) fn pair() -> io::Result<(ToRelay, ToSupervisor)> {
    let (message_reader, message_writer) = io::pipe()?;
    let (answer_reader, answer_writer) = io::pipe()?;
    Ok((
        ToRelay { messages: message_writer, answers: answer_reader },
        ToSupervisor { messages: Messages(message_reader), answers: Answers(answer_writer) },
    ))
}

impl ToRelay {
    /// A relay that has been killed is not the command's concern.
    pub(super) fn send(&mut self, message: &Message) {
        let (kind, number) = match *message {
            Message::Started(pid) => (b'P', pid.as_raw_nonzero().get()),
            Message::Stopped => (b'Z', 0),
            Message::Ended(Exit::Code(code)) => (b'C', code),
            Message::Ended(Exit::Signal(signal)) => (b'S', signal),
            Message::Ended(_) => (b'I', 0),
        };
        let [a, b, c, d] = number.to_le_bytes();
        let _ = self.messages.write_all(&[kind, a, b, c, d]);
    }

    pub(super) fn answer(&mut self) -> Answer {
        let mut byte = [0];
        match self.answers.read_exact(&mut byte) {
            Ok(()) if byte[0] == Answer::CaughtUp as u8 => Answer::CaughtUp,
            Ok(()) if byte[0] == Answer::OutputLost as u8 => Answer::OutputLost,
            _ => Answer::Finished,
        }
    }
}

impl Iterator for Messages {
    type Item = Message;

    fn next(&mut self) -> Option<Message> {
        let mut bytes = [0; 5];
        self.0.read_exact(&mut bytes).ok()?;
        let [kind, number @ ..] = bytes;
        let number = i32::from_le_bytes(number);
        Some(match kind {
            b'P' => Message::Started(Pid::from_raw(number)?),
            b'Z' => Message::Stopped,
            b'C' => Message::Ended(Exit::Code(number)),
            b'S' => Message::Ended(Exit::Signal(number)),
            _ => Message::Ended(Exit::Interrupted),
        })
    }
}

impl Answers {
    /// The supervisor may have stopped waiting.
    pub(super) fn send(&mut self, answer: Answer) {
        let _ = self.0.write_all(&[answer as u8]);
    }
}

/// Waits until one of `fds` is ready, a signal is caught or the time is up.
pub(super) fn wait(fds: &mut [PollFd], timeout: Option<Duration>) {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    // After a failure no descriptor counts as ready, and the callers try again.
    let _ = poll(fds, timeout.as_ref());
}

pub(super) fn is_readable(fd: &impl AsFd, timeout: Duration) -> bool {
    let mut fds = [PollFd::new(fd, PollFlags::IN)];
    wait(&mut fds, Some(timeout));
    !fds[0].revents().is_empty()
}
