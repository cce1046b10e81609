//! `/model` and `/reasoning`.

use dshlens_harness::protocol::{ListModels, Route, SelectModel};

use crate::context::{Action, Context};
use crate::views::Picker;

pub(super) fn switch(cx: &mut Context, wanted: &str) {
    let wanted = wanted.to_owned();
    cx.call("list the models", &ListModels {}, move |cx, providers| {
        let current = cx.session.as_ref().map(|session| session.route.clone());
        let mut picker = Picker::new("Switch the model", |cx, route| {
            route.into_iter().for_each(|route| select(cx, route))
        });
        for provider in &providers {
            for model in &provider.models {
                let effort = current.as_ref().and_then(|route| route.reasoning_effort.clone());
                let route = Route {
                    provider: provider.id.clone(),
                    model: model.id.clone(),
                    reasoning_effort: effort
                        .filter(|effort| model.reasoning_efforts.contains(effort)),
                };
                if wanted == model.id || wanted == format!("{}/{}", provider.id, model.id) {
                    return select(cx, route);
                }
                picker.add_marked(
                    &model.id,
                    &provider.name,
                    current.as_ref() == Some(&route),
                    route,
                );
            }
        }
        if providers.iter().all(|provider| provider.models.is_empty()) {
            return cx.error(
                "No provider lists a model, which usually means that none has a key. Use /connect.",
            );
        }
        if !wanted.is_empty() {
            cx.error(&format!("No provider lists a model {wanted}."));
        }
        cx.open(picker);
    });
}

pub(super) fn set_reasoning(cx: &mut Context, wanted: &str) {
    let (wanted, Some(route)) =
        (wanted.to_owned(), cx.session.as_ref().map(|session| session.route.clone()))
    else {
        return;
    };
    cx.call("list the models", &ListModels {}, move |cx, providers| {
        let provider = providers.into_iter().find(|provider| provider.id == route.provider);
        let model = provider
            .and_then(|provider| provider.models.into_iter().find(|model| model.id == route.model));
        let efforts = model.map(|model| model.reasoning_efforts).unwrap_or_default();
        if efforts.is_empty() {
            return cx.note(&format!("{} has no reasoning setting.", route.model));
        }
        let mut picker = Picker::new("Reasoning effort", |cx, route| {
            route.into_iter().for_each(|route| select(cx, route))
        });
        for effort in [None].into_iter().chain(efforts.into_iter().map(Some)) {
            let name = effort.clone().unwrap_or_else(|| "default".to_owned());
            let choice = Route { reasoning_effort: effort, ..route.clone() };
            if name == wanted {
                return select(cx, choice);
            }
            picker.add_marked(name, "", choice == route, choice);
        }
        if !wanted.is_empty() {
            cx.error(&format!("{} has no reasoning effort {wanted}.", route.model));
        }
        cx.open(picker);
    });
}

fn select(cx: &mut Context, route: Route) {
    let Some(session) = cx.session_id() else { return };
    cx.call(
        "switch the model",
        &SelectModel { session, route: route.clone(), as_default: true },
        |cx, unsaved| {
            let effort =
                route.reasoning_effort.as_ref().map(|effort| format!(", reasoning {effort}"));
            cx.note(&format!("Now using {}{}.", route.model, effort.unwrap_or_default()));
            if let Some(reason) = unsaved {
                cx.warn(&format!("It is not the default for new sessions: {reason}"));
            }
            cx.push(Action::SetRoute(route));
        },
    );
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::context::Action;
    use crate::testing::Bench;

    fn listed(command: &str) -> Bench {
        let mut bench = Bench::new();
        bench.command(command);
        let model = |id| json!({"id": id, "name": id, "reasoningEfforts": ["low", "high"]});
        let models = [model("small"), model("large")];
        bench.reply("models/list", json!([{"id": "lab", "name": "Lab", "models": models}]));
        bench
    }

    #[test]
    fn the_route_changes_once_dsh_has_switched() {
        let mut bench = listed("/model");
        assert!(bench.screen().contains("❯ small  Lab · current"), "{}", bench.screen());
        bench.enter("lar");
        assert!(bench.actions.is_empty());
        assert_eq!(bench.reply("model/select", json!(null))["route"]["model"], "large");
        assert!(matches!(&bench.actions[..], [Action::SetRoute(route)] if route.model == "large"));
    }

    #[test]
    fn a_refused_switch_changes_nothing() {
        let mut bench = listed("/reasoning high");
        bench.refuse("model/select", "no such route");
        assert_eq!(bench.printed, ["Cannot switch the model: no such route"]);
        assert!(bench.actions.is_empty() && bench.has_no_calls());
    }
}
