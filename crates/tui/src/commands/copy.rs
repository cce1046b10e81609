//! `/copy`.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::context::{Action, Context};
use crate::format;

/// Not every terminal lets a program set the clipboard, so where a variable shows that one of
/// these would work, it gets the text too.
const HELPERS: [(&str, &str, &[&str]); 4] = [
    ("TMUX", "tmux", &["load-buffer", "-w", "-"]),
    ("WAYLAND_DISPLAY", "wl-copy", &[]),
    ("DISPLAY", "xclip", &["-selection", "clipboard"]),
    ("TERM_PROGRAM", "pbcopy", &[]),
];

pub(super) fn run(cx: &mut Context, _: &str) {
    let reply = cx.session.as_ref().map(|session| session.last_reply.clone());
    let Some(reply) = reply.filter(|reply| !reply.is_empty()) else {
        return cx.note("There is no reply to copy yet.");
    };
    cx.note(&format!(
        "Sent the last reply ({}) to the clipboard.",
        format::count(reply.lines().count(), "line")
    ));
    cx.push(Action::Copy(reply.clone()));
    std::thread::spawn(move || {
        for (_, program, args) in
            HELPERS.iter().filter(|(variable, ..)| std::env::var_os(variable).is_some())
        {
            let mut command = Command::new(program);
            if let Ok(mut helper) = command
                .args(*args)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
            {
                let _ = helper.stdin.take().map(|mut input| input.write_all(reply.as_bytes()));
                let _ = helper.wait();
            }
        }
    });
}
