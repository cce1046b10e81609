//! What is checked before the first prompt goes out: the flags, the sandbox, then the key.

use dshlens_harness::protocol::{CheckKey, CheckSandbox, RunCommand, Secret, StoreKey};

use dshlens_lens::start_flags::StartFlags;

use crate::Ending;
use crate::context::{Action, Context};
use crate::views::{Dialog, TextInput};

const UNCONFINED: &str = "danger-full-access";
const NO_SANDBOX: &str = "This system has no sandbox that DSH can use";

pub(crate) fn check(cx: &mut Context) {
    crate::commands::mcp::warn_of_failures(cx);
    let flags = cx.options.flags.clone();
    let Some(session) = cx.session.as_ref().filter(|_| flags != StartFlags::default()) else {
        return check_sandbox(cx);
    };
    let id = session.id.clone();
    let presets = session.presets.clone();
    cx.in_background(
        move |link| link.map(|link| flags.apply(&link, &id, &presets)),
        |cx, applied| match applied {
            None => {}
            Some(Err(cause)) => cx.push(Action::End(Ending::Failed(cause))),
            Some(Ok(applied)) => {
                applied.route.into_iter().for_each(|route| cx.push(Action::SetRoute(route)));
                applied
                    .worktree
                    .iter()
                    .for_each(|path| crate::commands::worktrees::announce(cx, path));
                cx.push(Action::AttachToUnsent(applied.images));
                check_sandbox(cx);
            }
        },
    );
}

fn check_sandbox(cx: &mut Context) {
    cx.try_call(&CheckSandbox {}, |cx, confines| {
        let wanted = cx.permission_preset() != Some(UNCONFINED);
        match confines {
            Ok(false) if wanted && cx.options.demo => return offer_unconfined_demo(cx),
            Ok(false) if wanted => cx.warn(&format!(
                "{NO_SANDBOX}, so shell commands will fail. Install bubblewrap, or run them \
                 unconfined with /permission {UNCONFINED}"
            )),
            _ => {}
        }
        check_key(cx);
    });
}

fn offer_unconfined_demo(cx: &mut Context) {
    cx.warn(&format!("{NO_SANDBOX}. Installing bubblewrap gives it one."));
    let run_unconfined = |cx: &mut Context| {
        let Some(session) = cx.session_id() else {
            return;
        };
        let command = RunCommand { session, line: format!("/permission {UNCONFINED}") };
        cx.call("leave the sandbox", &command, |cx, _| become_ready(cx));
    };
    if cx.options.yes {
        return run_unconfined(cx);
    }
    let dialog = Dialog::new("Run the demo's fixed commands unconfined?")
        .text("They work only on the sample repository.")
        .deliberate()
        .choice('y', "Run them", run_unconfined)
        .fallback('n', "Quit", |cx| cx.push(Action::End(Ending::Quit)));
    cx.interrupt(dialog);
}

fn check_key(cx: &mut Context) {
    let Some(provider) = cx.session.as_ref().map(|session| session.route.provider.clone()) else {
        return;
    };
    cx.try_call(&CheckKey { provider: provider.clone() }, move |cx, key| match key {
        Ok(Some(key)) if !key.configured => {
            let name = key.name.clone();
            let dialog = Dialog::new(format!("There is no API key for {provider}"))
                .on_paste(|cx, pasted| ask_for_key(cx, name, &pasted, become_ready))
                .choice('k', format!("Store {} with Harness", key.name), |cx| {
                    ask_for_key(cx, key.name, "", become_ready);
                })
                .choice('d', "Run the demo, which needs no key", |cx| {
                    cx.push(Action::End(Ending::Demo))
                })
                .fallback('l', "Later, with /connect", become_ready);
            cx.interrupt(dialog);
        }
        _ => become_ready(cx),
    });
}

fn become_ready(cx: &mut Context) {
    cx.push(Action::BecomeReady);
}

/// Runs `then` whether or not a key was stored.
pub(crate) fn ask_for_key(cx: &mut Context, name: String, pasted: &str, then: fn(&mut Context)) {
    let title = format!("Paste the key for {name}");
    let input = TextInput::secret(title, move |cx, key| {
        let Some(key) = key.filter(|key| !key.is_empty()) else { return then(cx) };
        cx.try_call(&StoreKey { name: name.clone(), value: Secret(key) }, move |cx, stored| {
            match stored {
                Ok(()) => cx.note(&format!("Stored {name} with Harness's credentials.")),
                Err(error) => cx.error(&format!("Cannot store the key: {error}")),
            }
            then(cx);
        });
    });
    cx.open(input.filled(pasted));
}
