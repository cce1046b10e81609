//! `/new`, `/clear` and `/rename`.

use dshlens_harness::protocol::Origin;

use crate::context::{Action, Context};
use crate::session_browser::{ask_for_title, set_title};

pub(super) fn start_new(cx: &mut Context, _: &str) {
    cx.leave_session("Start anew", |cx| cx.push(Action::OpenSession(Origin::New)));
}

pub(super) fn clear(cx: &mut Context, _: &str) {
    cx.leave_session("Start anew", |cx| {
        cx.push(Action::ClearScreen);
        cx.push(Action::OpenSession(Origin::New));
    });
}

pub(super) fn rename(cx: &mut Context, title: &str) {
    let Some(session) = &cx.session else { return };
    let id = session.id.clone();
    let current = session.projections.title.clone().unwrap_or_default();
    let announce =
        |cx: &mut Context, title: String| cx.note(&format!("The session is now called {title}"));
    if title.is_empty() {
        ask_for_title(cx, id, &current, announce)
    } else {
        set_title(cx, id, title.to_owned(), announce)
    }
}
