//! `/image`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use dshlens_harness::protocol::SaveImage;

use crate::context::{Context, DraftEdit};
use crate::format::path_argument;

/// Harness's own limit. It checks the pixels itself, but only after reading the whole file.
const MAX_BYTES: u64 = 20 << 20;

pub(super) fn attach(cx: &mut Context, argument: &str) {
    let Some(session) = cx.session_id() else { return };
    if argument.is_empty() {
        return cx.note("Name a file: /image PATH. Dragging one onto the terminal types its path.");
    }
    let path = path_argument(&cx.working_directory(), argument);
    let media_type = match media_type(&path) {
        Ok(media_type) => media_type.to_owned(),
        Err(error) => {
            return cx.error(&format!("Cannot attach {}: {error}", path.display()));
        }
    };
    let save = SaveImage { session, path: path.to_string_lossy().into_owned(), media_type };
    cx.call("attach the image", &save, |cx, image| cx.edit_draft(DraftEdit::Attach(image)));
}

/// By content, since a screenshot's name often lies.
fn media_type(path: &Path) -> io::Result<&'static str> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(io::Error::other(format!(
            "it is not a file of at most {} MiB",
            MAX_BYTES >> 20
        )));
    }
    let mut head = Vec::new();
    File::open(path)?.take(12).read_to_end(&mut head)?;
    match head.as_slice() {
        [0x89, b'P', b'N', b'G', ..] => Ok("image/png"),
        [0xff, 0xd8, ..] => Ok("image/jpeg"),
        [b'G', b'I', b'F', ..] => Ok("image/gif"),
        [b'R', b'I', b'F', b'F', .., b'W', b'E', b'B', b'P'] => Ok("image/webp"),
        _ => Err(io::Error::other("it is not a PNG, JPEG, GIF or WebP image")),
    }
}
