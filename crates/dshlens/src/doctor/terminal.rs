//! Whether the terminal and the locale can show what dshlens draws.

use dshlens_term::tty;

use super::{Check, Status};

pub(super) fn check() -> Check {
    let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set).unwrap_or_default();
    if let Some(reason) = tty::unusable() {
        Check::new("terminal", Status::Note, format!("not checked: {reason}"))
            .fix("Run this in the terminal that you work in.")
    } else if !locale.to_uppercase().replace('-', "").contains("UTF8") {
        Check::new("terminal", Status::Warning, "the locale is not UTF-8, so marks may be garbled")
            .fix("export LANG=C.UTF-8")
    } else {
        Check::new(
            "terminal",
            Status::Ok,
            format!("{}, {locale}", set("TERM").as_deref().unwrap_or("TERM is unset")),
        )
    }
}
