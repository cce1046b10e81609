//! `/export`: the whole conversation, a page of events at a time.

use std::io::{self, Write};
use std::path::PathBuf;

use dshlens_harness::SessionId;
use dshlens_harness::protocol::ReadEvents;
use dshlens_lens::export;
use dshlens_lens::transcript::Transcript;
use tempfile::NamedTempFile;

use crate::context::Context;
use crate::format::path_argument;

const PAGE_EVENTS: u64 = 1000;

struct Export {
    session: SessionId,
    path: PathBuf,
    /// Moved into place when it is whole.
    file: NamedTempFile,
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
    let begin = || {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(heading.as_bytes()).map(|()| file)
    };
    match begin() {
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
            match self.file.write_all(text.as_bytes()) {
                Ok(()) if events.len() as u64 == PAGE_EVENTS => self.write_from(cx, page.to),
                Ok(()) => report(
                    cx,
                    &self.path,
                    self.file.persist_noclobber(&self.path).map(drop).map_err(io::Error::from),
                ),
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
