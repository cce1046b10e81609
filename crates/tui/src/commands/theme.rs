//! `/theme`.

use dshlens_term::Theme;

use crate::context::{Action, Context};
use crate::views::Picker;

const THEMES: [(&str, &str, Theme); 3] = [
    ("ansi", "Your terminal's own 16 colours", Theme::Ansi),
    ("dark", "For a dark background", Theme::Dark),
    ("light", "For a light background", Theme::Light),
];

pub(crate) fn at_start(saved: Option<&str>) -> Theme {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return Theme::Colorless;
    }
    saved.and_then(named).unwrap_or_default()
}

pub(super) fn choose(cx: &mut Context, wanted: &str) {
    if let Some(theme) = named(wanted) {
        return apply(cx, wanted, theme);
    }
    if !wanted.is_empty() {
        cx.error(&format!("There is no theme {wanted}."));
    }
    let mut picker = Picker::new("Theme", |cx, picked: Option<(&str, Theme)>| {
        picked.into_iter().for_each(|(name, theme)| apply(cx, name, theme));
    });
    for (name, description, theme) in THEMES {
        picker.add_marked(name, description, theme == cx.theme, (name, theme));
    }
    cx.open(picker);
}

fn named(wanted: &str) -> Option<Theme> {
    THEMES.iter().find(|(name, ..)| *name == wanted).map(|(.., theme)| *theme)
}

fn apply(cx: &mut Context, name: &str, theme: Theme) {
    if cx.theme == Theme::Colorless {
        cx.note(&format!("The theme is {name}, and stays unused while NO_COLOR is set."));
    } else {
        cx.push(Action::SetTheme(theme));
        cx.note(&format!("The theme is {name}. What is already printed keeps its colours."));
    }
    if let Err(error) = cx.store.change_preferences(|saved| saved.theme = Some(name.to_owned())) {
        cx.error(&format!("Cannot save the theme: {error}"));
    }
}
