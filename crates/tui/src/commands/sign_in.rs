//! Signing in to a provider with an account. Harness runs the flow; this shows and asks for it.

use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{SignIn, SignInNotice, SignInPrompt};
use dshlens_term::{Line, Role};

use crate::context::{Action, Context, View};
use crate::views::{Picker, TextInput};

pub(super) fn begin(cx: &mut Context, provider: String) {
    let done = format!("Signed in to {provider}. /model switches to it.");
    cx.call("sign in", &SignIn { provider }, move |cx, has_signed_in| {
        cx.note(if has_signed_in { &done } else { "You did not sign in." });
    });
}

pub(crate) fn show(cx: &mut Context, notice: &SignInNotice) {
    cx.note(&notice.message);
    let width = cx.size.text_width();
    let url = notice.url.iter().flat_map(|url| Line::styled(url, Role::Link).split(width));
    cx.print(url.chain(notice.code.iter().map(|code| Line::styled(code, Role::Accent.bold()))));
    if let Some(url) = &notice.url {
        cx.push(Action::Copy(url.clone()));
        cx.note("The address was sent to your clipboard.");
    }
}

pub(crate) fn ask(cx: &mut Context, request: RequestId, prompt: SignInPrompt) {
    let answer = move |cx: &mut Context, answer: Option<String>| cx.answer(request, &answer);
    let view: Box<dyn View> = if prompt.options.is_empty() {
        Box::new(TextInput::secret(prompt.message, answer))
    } else {
        let mut picker = Picker::new(prompt.message, answer);
        prompt.options.into_iter().for_each(|option| picker.add(option.label, "", option.id));
        Box::new(picker)
    };
    cx.push(Action::Ask(Some(request), view));
}
