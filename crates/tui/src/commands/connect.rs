//! `/connect`: keys and model routes. Both are Harness's, and so is the list of providers.

use dshlens_harness::protocol::{
    AddRoute, DiscoverModels, ImportRoutes, ListRoutes, RemoveRoute, RouteSetup, Secret, Server,
};

use super::sign_in;
use crate::context::{Action, Context};
use crate::setup;
use crate::views::{Dialog, Picker, TextInput};

/// DSH fails a request that has no key, even to a server that wants none.
const NO_KEY: &str = "none";

enum Step {
    StoreKey(String),
    SignIn(String),
    Remove(String),
    AddServer(Vec<RouteSetup>),
    AddKnown(Vec<RouteSetup>),
    Import,
}

pub(super) fn run(cx: &mut Context, _: &str) {
    cx.call("list the routes", &ListRoutes {}, |cx, routes| {
        let mut picker = Picker::new("Connect", |cx, step| match step {
            None => {}
            Some(Step::StoreKey(name)) => setup::ask_for_key(cx, name, "", |_| ()),
            Some(Step::SignIn(provider)) => sign_in::begin(cx, provider),
            Some(Step::Remove(provider)) => remove(cx, provider),
            Some(Step::AddServer(routes)) => name_server(cx, routes),
            Some(Step::AddKnown(routes)) => pick_known(cx, routes),
            Some(Step::Import) => import(cx),
        });
        let active = || routes.iter().filter(|route| route.active);
        for (route, key) in active().filter_map(|route| Some((route, route.key_name.clone()?))) {
            picker.add(format!("Store a key for {}", route.name), key.clone(), Step::StoreKey(key));
        }
        for route in active().filter(|route| route.sign_in.is_some() && route.key_name.is_none()) {
            picker.add(
                format!("Sign in to {} again", route.name),
                "",
                Step::SignIn(route.provider.clone()),
            );
        }
        picker.add("Add an OpenAI-compatible or local server", "", Step::AddServer(routes.clone()));
        picker.add("Add a provider that Harness knows", "", Step::AddKnown(routes.clone()));
        for route in active().filter(|route| route.optional) {
            picker.add(format!("Remove {}", route.name), "", Step::Remove(route.provider.clone()));
        }
        picker.add("Import the web profile's model settings", "", Step::Import);
        cx.open(picker);
    });
}

fn pick_known(cx: &mut Context, routes: Vec<RouteSetup>) {
    let mut picker = Picker::new("Add a provider", |cx, route: Option<RouteSetup>| {
        route.into_iter().for_each(|route| choose_way_in(cx, route));
    });
    for route in routes.into_iter().filter(|route| route.optional && !route.active) {
        picker.add(route.name.clone(), "", route);
    }
    cx.open(picker);
}

fn choose_way_in(cx: &mut Context, route: RouteSetup) {
    let provider = route.provider.clone();
    match route.sign_in {
        Some(_) if route.has_no_keys => sign_in::begin(cx, provider),
        Some(account) => {
            let dialog = Dialog::new(format!("Connect to {}", route.name))
                .choice('k', "Paste a key", |cx| paste_key(cx, route.provider))
                .choice('s', format!("Sign in: {account}"), |cx| sign_in::begin(cx, provider))
                .fallback('c', "Cancel", |_| ());
            cx.open(dialog);
        }
        None => paste_key(cx, provider),
    }
}

fn paste_key(cx: &mut Context, provider: String) {
    cx.open(TextInput::secret(format!("Paste the key for {provider}"), |cx, key| {
        if let Some(key) = key.filter(|key| !key.is_empty()) {
            add(cx, provider, Secret(key), None);
        }
    }));
}

fn name_server(cx: &mut Context, routes: Vec<RouteSetup>) {
    cx.open(TextInput::new("A name for the route", "local", |cx, name| {
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.chars().all(|letter| {
                letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-'
            });
        if !is_plain || routes.iter().any(|route| route.provider == name) {
            cx.flash("Use a new name, of lower-case letters, digits and hyphens.");
            return name_server(cx, routes);
        }
        locate_server(cx, name, "");
    }));
}

fn locate_server(cx: &mut Context, name: String, typed: &str) {
    cx.open(TextInput::new(
        "Its base URL, such as http://localhost:11434/v1",
        typed,
        |cx, base_url| {
            if !base_url.starts_with("http://") && !base_url.starts_with("https://") {
                cx.flash("The URL must start with http:// or https://");
                return locate_server(cx, name, &base_url);
            }
            cx.open(TextInput::secret("Its API key, or nothing if it needs none", |cx, key| {
                if let Some(key) = key {
                    choose_models(
                        cx,
                        name,
                        base_url,
                        Secret(if key.is_empty() { NO_KEY.to_owned() } else { key }),
                    );
                }
            }));
        },
    ));
}

fn choose_models(cx: &mut Context, name: String, base_url: String, key: Secret) {
    cx.flash("Asking the server for its models…");
    cx.try_call(&DiscoverModels { base_url: base_url.clone(), key: key.clone() }, |cx, found| {
        cx.push(Action::Flash(None));
        let found = found.unwrap_or_else(|error| {
            cx.warn(&format!("The server did not list its models: {error}"));
            Vec::new()
        });
        cx.open(TextInput::new(
            "The models to offer, separated by spaces",
            &found.join(" "),
            |cx, models| {
                let models: Vec<String> = models
                    .split([' ', ','])
                    .filter(|id| !id.is_empty())
                    .map(str::to_owned)
                    .collect();
                if models.is_empty() {
                    return cx.error("No route was added: it needs at least one model.");
                }
                add(cx, name, key, Some(Server { base_url, models }));
            },
        ));
    });
}

fn add(cx: &mut Context, provider: String, key: Secret, server: Option<Server>) {
    let key_name = format!(
        "{}_API_KEY",
        provider.to_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
    );
    let done =
        format!("Added {provider}, with its key stored as {key_name}. /model switches to it.");
    cx.call("add the route", &AddRoute { provider, key_name, key, server }, move |cx, ()| {
        cx.note(&done)
    });
}

fn remove(cx: &mut Context, provider: String) {
    if cx.session.as_ref().is_some_and(|session| session.route.provider == provider) {
        return cx.error(&format!("This session uses {provider}. Switch with /model first."));
    }
    let dialog = Dialog::new(format!("Remove the route {provider}?"))
        .text("Its key stays in Harness's credentials.")
        .choice('y', "Remove it", move |cx| {
            let done = format!("Removed {provider}.");
            cx.call("remove the route", &RemoveRoute { provider }, move |cx, ()| cx.note(&done));
        })
        .fallback('n', "Keep it", |_| ());
    cx.open(dialog);
}

fn import(cx: &mut Context) {
    cx.call("import the settings", &ImportRoutes { profile: "web".to_owned() }, |cx, rows| {
        match rows.as_slice() {
            [] => cx.note("The web profile has no model settings of its own."),
            rows => cx.note(&format!(
                "Imported {} from the web profile. /model lists the models.",
                rows.join(", ")
            )),
        }
    });
}
