//! `/export`: the whole conversation, a page of events at a time.

use std::io;
use std::path::PathBuf;

use dshlens_harness::SessionId;
use dshlens_harness::protocol::ReadEvents;
use dshlens_lens::export;
use dshlens_lens::transcript::Transcript;

use crate::context::Context;
use crate::format::path_argument;
use crate::new_file::NewFile;

const PAGE_EVENTS: u64 = 1000;

struct Export {
    session: SessionId,
    path: PathBuf,
    file: NewFile,
    transcript: Transcript,
}

pub(super) fn run(cx: &mut Context, argument: &str) {
    let Some(session) = &cx.session else { return };
    let short_id: String = session.id.0.trim_start_matches("session-").chars().take(8).collect();
    let mut path = path_argument(&cx.cwd(), argument);
    if path.is_dir() {
        path.push(format!("session-{short_id}.md"));
    }
    let heading = export::heading(session.projections.title.as_deref().unwrap_or("Session"));
    match NewFile::start(&path, &heading) {
        Ok(file) => {
            Export { session: session.id.clone(), path, file, transcript: Transcript::default() }
                .write_from(cx, 0)
        }
        Err(error) => report(cx, &path, Err(error)),
    }
}

impl Export {
    fn write_from(mut self, cx: &mut Context, from: u64) {
        let page = ReadEvents { session: self.session.clone(), from, to: from + PAGE_EVENTS };
        cx.call("export the session", &page, move |cx, events| {
            let entries = events.iter().flat_map(|event| self.transcript.event(event));
            let text: String = entries.map(|entry| export::markdown(&entry)).collect();
            match self.file.append(&text) {
                Ok(()) if events.len() as u64 == PAGE_EVENTS => self.write_from(cx, page.to),
                Ok(()) => report(cx, &self.path, self.file.finish()),
                Err(error) => report(cx, &self.path, Err(error)),
            }
        });
    }
}

fn report(cx: &mut Context, path: &std::path::Path, outcome: io::Result<()>) {
    match outcome {
        Ok(()) => cx.note(&format!("Exported to {}", path.display())),
        Err(error) => cx.error(&format!(
            "Cannot write {}: {}. /export PATH names another file.",
            path.display(),
            error.kind()
        )),
    }
}
