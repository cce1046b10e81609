//! `/status`.

use dshlens_term::{Line, Role};

use crate::context::Context;
use crate::views::heading;
use crate::{errors, format};

pub(super) fn print(cx: &mut Context, _: &str) {
    let Some(session) = &cx.state().session else { return };
    let known = &session.projections;
    let route = &session.route;
    let context = known.context.map(|it| {
        format!(
            "{} of {} tokens",
            format::short(it.projected_tokens),
            format::short(it.context_window)
        )
    });
    let facts = [
        ("Session", Some(session.id.to_string())),
        ("Title", known.title.clone()),
        ("Directory", Some(format::home_relative(&cx.working_directory()))),
        ("Branch", cx.branch.clone()),
        ("Model", Some(format!("{}/{}", route.provider, route.model))),
        ("Reasoning", route.reasoning_effort.clone()),
        ("Permission", cx.permission_preset().map(str::to_owned)),
        ("Mode", known.plan.filter(|plan| plan.active).map(|_| "plan".to_owned())),
        ("Context", context),
        ("Errors", errors::health(cx).map(|(_, text, _)| text.to_string())),
        ("Profile", Some(format::home_relative(&cx.options.launch.profile_folder()))),
    ];
    let width = cx.size.text_width();
    let row = |name: &str, value: String| {
        Line::muted(format!("{name:12}")).and(value, Role::Plain).split(width)
    };
    let rows = facts.into_iter().filter_map(|(name, value)| Some(row(name, value?))).flatten();
    cx.print([heading("Status")].into_iter().chain(rows));
}

#[cfg(test)]
mod tests {
    use crate::testing::Bench;

    #[test]
    fn only_what_is_known_is_listed() {
        let mut bench = Bench::new();
        bench.state.branch = Some("main".into());
        bench.command("/status");
        let printed = bench.printed.join("\n");
        assert!(printed.contains("Branch      main") && !printed.contains("Title"), "{printed}");
    }
}
