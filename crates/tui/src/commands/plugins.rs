//! `/plugins`: the bundles of the terminal's profile.

use dshlens_harness::profile::is_app;
use dshlens_harness::protocol::{ChangePlugin, ListPlugins, Plugin, PluginChange};

use crate::context::{Action, Context};
use crate::views::Picker;

/// Without it there is no terminal.
const OWN_PLUGIN: &str = "dshlens-plugin";

pub(super) fn run(cx: &mut Context, argument: &str) {
    match argument.split_once(' ') {
        None if argument.is_empty() => pick(cx),
        Some(("add", name)) => change(cx, name.trim(), PluginChange::Install),
        Some(("remove", name)) if name.trim() != OWN_PLUGIN => {
            change(cx, name.trim(), PluginChange::Remove)
        }
        _ => cx.warn("Use /plugins to switch one, /plugins add PACKAGE or /plugins remove NAME."),
    }
}

fn pick(cx: &mut Context) {
    cx.call("list the plugins", &ListPlugins {}, |cx, plugins| {
        let mut picker =
            Picker::new("Switch a plugin on or off", |cx, plugin: Option<Plugin>| match plugin {
                Some(plugin) if plugin.enabled => change(cx, &plugin.name, PluginChange::Disable),
                Some(plugin) => change(cx, &plugin.name, PluginChange::Enable),
                None => {}
            });
        let is_switchable = |it: &Plugin| it.optional && it.name != OWN_PLUGIN && !is_app(&it.name);
        for plugin in plugins.into_iter().filter(is_switchable) {
            let state = if plugin.enabled { "on" } else { "off" };
            let detail = plugin
                .failure
                .as_ref()
                .map_or(state.to_owned(), |code| format!("{state} · {code}"));
            picker.add(plugin.name.trim_start_matches("@deepseek-ai/").to_owned(), detail, plugin);
        }
        cx.open(picker);
    });
}

fn change(cx: &mut Context, name: &str, change: PluginChange) {
    let done = match change {
        PluginChange::Enable | PluginChange::Install => {
            format!("{name} is on from the next start.")
        }
        PluginChange::Disable | PluginChange::Remove => {
            format!("{name} is off from the next start.")
        }
    };
    cx.flash("Harness is changing the profile…");
    cx.call("change the plugin", &ChangePlugin { name: name.to_owned(), change }, move |cx, ()| {
        cx.push(Action::Flash(None));
        cx.note(&done);
    });
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Bench;

    #[test]
    fn what_the_terminal_needs_cannot_be_switched() {
        let mut bench = Bench::new();
        bench.command("/plugins");
        let plugin =
            |name| json!({"name": name, "enabled": true, "optional": true, "failure": null});
        bench.reply(
            "plugins/list",
            json!(["dshlens-plugin", "@deepseek-ai/dsh-web-app", "extra"].map(plugin)),
        );
        bench.enter("");
        assert_eq!(
            bench.reply("plugin/change", json!(null)),
            json!({"name": "extra", "change": "disable"})
        );
    }
}
