//! `/thinking`.

use crate::context::{Action, Context};

pub(super) fn switch(cx: &mut Context, argument: &str) {
    let shows = match argument {
        "" => !cx.shows_thinking,
        "on" => true,
        "off" => false,
        _ => return cx.error("/thinking takes on, off, or nothing to switch."),
    };
    cx.push(Action::ShowThinking(shows));
    cx.note(if shows {
        "Reasoning is printed in full from now on."
    } else {
        "Reasoning shows live and folds to one line. /turns has all of it."
    });
    if let Err(error) = cx.store.change_preferences(|saved| saved.thinking = shows) {
        cx.error(&format!("Cannot save that: {error}"));
    }
}
