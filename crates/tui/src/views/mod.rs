//! Things that take the keys for a while, drawn in the live region in place of the composer.

mod cursor;
mod dialog;
mod pager;
mod picker;
mod scroll;
mod text_input;

pub(crate) use cursor::Cursor;
pub(crate) use dialog::Dialog;
use dshlens_term::{Frame, Line, Role};
pub(crate) use pager::{Page, Pager};
pub(crate) use picker::Picker;
pub(crate) use scroll::Scroll;
pub(crate) use text_input::{TextInput, edit_line};

pub(crate) use crate::context::{Area, Flow, View};

/// The cells that the prompt mark takes.
pub(crate) const MARGIN: usize = 2;

pub(crate) fn heading(title: &str) -> Line {
    Line::styled(title, Role::Accent.bold())
}

/// Indents an editor's rows behind the prompt mark.
pub(crate) fn with_mark(mut frame: Frame) -> Frame {
    for (index, row) in frame.rows.iter_mut().enumerate() {
        let mark =
            if index == 0 { Line::styled("› ", Role::Accent.bold()) } else { Line::plain("  ") };
        *row = mark.then(row);
    }
    frame.caret.iter_mut().for_each(|caret| caret.column += MARGIN);
    frame
}
