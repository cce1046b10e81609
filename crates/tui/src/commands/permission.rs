//! `/permission` and shift-tab. Harness's own commands make the change.

use dshlens_harness::protocol::{Preset, RunCommand};

use crate::context::{Action, Context, State};
use crate::views::{Dialog, Picker};

pub(super) fn choose(cx: &mut Context, argument: &str) {
    if !argument.is_empty() {
        return set(cx, argument);
    }
    let mut picker = Picker::new("Permissions", |cx, preset: Option<Preset>| match preset {
        Some(preset) if preset.is_sandboxed => set(cx, &preset.name),
        Some(preset) => confirm(cx, preset),
        None => {}
    });
    for preset in cx.session.iter().flat_map(|session| &session.presets) {
        let is_current = cx.permission_preset() == Some(&preset.name);
        picker.add_marked(&preset.name, &preset.description, is_current, preset.clone());
    }
    cx.open(picker);
}

fn confirm(cx: &mut Context, preset: Preset) {
    let dialog = Dialog::new(format!("Switch to {}?", preset.name))
        .text("The agent can then do anything that you can, without asking.")
        .deliberate()
        .choice('y', "Switch", move |cx| set(cx, &preset.name))
        .fallback('n', "Stay in the sandbox", |_| ());
    cx.open(dialog);
}

fn set(cx: &mut Context, preset: &str) {
    let Some(session) = cx.session_id() else { return };
    let command = RunCommand { session, line: format!("/permission {preset}") };
    cx.call("change the permissions", &command, |_, _| ());
}

pub(super) fn arguments(state: &State) -> Vec<(String, String)> {
    let presets = state.session.iter().flat_map(|session| &session.presets);
    presets.map(|preset| (preset.name.clone(), preset.description.clone())).collect()
}

/// Through the sandboxed presets, then plan mode. It never reaches full access.
pub(crate) fn cycle(cx: &mut Context) {
    let Some(session) = &cx.state().session else { return };
    let mut sandboxed =
        session.presets.iter().filter(|it| it.is_sandboxed).map(|it| it.name.as_str());
    let first = sandboxed.clone().next();
    let current = cx.state().permission_preset();
    let mut send = |line: String| cx.push(Action::Send(line));
    let next = if session.projections.plan.is_some_and(|plan| plan.active) {
        send("/plan off".to_owned());
        first
    } else if sandboxed.any(|name| Some(name) == current) {
        sandboxed.next().or_else(|| {
            send("/plan".to_owned());
            None
        })
    } else {
        first
    };
    next.filter(|next| Some(*next) != current)
        .into_iter()
        .for_each(|next| send(format!("/permission {next}")));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    fn bench(current: &str, is_planning: bool) -> Bench {
        let mut bench = Bench::new();
        let preset = |name: &str| Preset {
            name: name.into(),
            description: String::new(),
            is_sandboxed: name != "full",
        };
        bench.session().presets = ["read", "write", "full"].map(preset).to_vec();
        bench.session().projections.set("permissions", json!({"currentValue": current}));
        bench.session().projections.set("plan", json!({"active": is_planning}));
        bench
    }

    #[test]
    fn shift_tab_never_reaches_full_access() {
        for (current, is_planning, expected) in [
            ("read", false, &["/permission write"][..]),
            ("write", false, &["/plan"]),
            ("write", true, &["/plan off", "/permission read"]),
            ("full", false, &["/permission read"]),
        ] {
            let mut bench = bench(current, is_planning);
            bench.run(cycle);
            let sent =
                bench.actions.iter().map(|it| if let Action::Send(line) = it { line } else { "" });
            assert_eq!(sent.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn picking_full_access_asks_again() {
        let mut bench = bench("write", false);
        bench.command("/permission");
        bench.enter("full");
        assert!(bench.screen().contains("Switch to full?") && bench.has_no_calls());
    }
}
