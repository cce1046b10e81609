//! `/image`, and an image that is dropped on the terminal.

use dshlens_lens::start_flags::save_image;

use crate::context::{Context, DraftEdit};
use crate::format::path_argument;

const MAX_PATH_BYTES: usize = 4096;

pub(super) fn attach(cx: &mut Context, argument: &str) {
    let Some(session) = cx.session_id() else { return };
    if argument.is_empty() {
        return cx.note("Name a file: /image PATH. Or drop one on the terminal.");
    }
    let path = path_argument(&cx.working_directory(), argument);
    match save_image(session, &path) {
        Ok(save) => {
            cx.call("attach the image", &save, |cx, image| cx.edit_draft(DraftEdit::Attach(image)))
        }
        Err(error) => cx.error(&format!("Cannot attach {}: {error}", path.display())),
    }
}

/// A terminal pastes a dropped file's absolute path. Returns whether this paste is an image's.
pub(crate) fn attach_dropped(cx: &mut Context, pasted: &str) -> bool {
    let is_path =
        pasted.len() <= MAX_PATH_BYTES && pasted.trim_start_matches(['\'', '"']).starts_with('/');
    let Some(session) = cx.session_id().filter(|_| is_path) else { return false };
    let path = path_argument(&cx.working_directory(), pasted.trim());
    let Ok(save) = save_image(session, &path) else { return false };
    let pasted = pasted.to_owned();
    cx.try_call(&save, |cx, saved| match saved {
        Ok(image) => cx.edit_draft(DraftEdit::Attach(image)),
        Err(error) => {
            cx.flash(format!("Not attached: {error}"));
            cx.edit_draft(DraftEdit::Insert(pasted));
        }
    });
    true
}
