//! Writes a board to a file, as JSON or Markdown. No file is ever replaced.

use std::io;
use std::sync::Arc;

use dshlens_lens::boards::Snapshot;

use crate::context::Context;
use crate::format;
use crate::new_file::NewFile;
use crate::views::{Dialog, TextInput};

pub(super) fn offer(cx: &mut Context, snapshot: &Arc<Snapshot>) {
    let json = Arc::clone(snapshot);
    let markdown = Arc::clone(snapshot);
    let title = format!("Export the board's {}", format::count(snapshot.cards().len(), "card"));
    let dialog = Dialog::new(title)
        .choice('m', "As Markdown", move |cx| ask_where(cx, "md", markdown.to_markdown()))
        .choice('j', "As JSON", move |cx| ask_where(cx, "json", json.to_json() + "\n"));
    cx.open(dialog);
}

fn ask_where(cx: &mut Context, extension: &str, text: String) {
    let numbered = (2..1000).map(|number| format!("errors-{number}.{extension}"));
    let mut names = [format!("errors.{extension}")].into_iter().chain(numbered);
    let free = names.find(|name| !cx.cwd().join(name).exists());
    ask_with(cx, &free.unwrap_or_default(), text);
}

fn ask_with(cx: &mut Context, suggestion: &str, text: String) {
    cx.open(TextInput::new("Export to which file?", suggestion, move |cx, name| {
        if name.is_empty() {
            return;
        }
        let path = format::path_argument(&cx.cwd(), &name);
        let written = NewFile::start(&path, &text).and_then(NewFile::finish);
        match written {
            Ok(()) => cx.note(&format!("Exported to {}", format::home_relative(&path))),
            Err(error) => {
                cx.flash(match error.kind() {
                    io::ErrorKind::AlreadyExists => format!("{name} exists. Choose another name."),
                    _ => format!("Cannot write {name}: {error}"),
                });
                ask_with(cx, &name, text);
            }
        }
    }));
}
