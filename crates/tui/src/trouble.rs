//! Words for what went wrong: the cause, then the next step.

use std::process::ExitStatus;

use dshlens_harness::event::Failure;
use dshlens_harness::link::CallError;
use dshlens_harness::protocol::Origin;
use dshlens_term::text;

const STDERR_LINES: usize = 8;

/// A failed model request, in a few words.
pub(crate) fn cause(failure: &Failure) -> &str {
    explain(failure).0
}

pub(crate) fn failed_turn(failure: &Failure) -> String {
    let (cause, next_step) = explain(failure);
    let wait = failure
        .provider_retry_after_ms
        .map(|millis| format!(" It asks for a pause of {:.0} s.", millis / 1000.0));
    let code =
        if failure.code == "UNKNOWN" { String::new() } else { format!(" ({})", failure.code) };
    format!("{cause}{code}.{} {next_step}\n{}", wait.unwrap_or_default(), failure.message)
}

fn explain(failure: &Failure) -> (&'static str, &'static str) {
    const AGAIN: &str = "Press ↑ and enter to send the prompt again.";
    const SWITCH: &str = "Pick another with /model.";
    const CONNECT: &str = "Store another with /connect.";
    match failure.code.as_str() {
        "AUTH" => ("The provider rejected the API key", CONNECT),
        "INVALID_CREDENTIAL" => ("The stored key is not in a form that can be sent", CONNECT),
        "MISSING_CREDENTIAL" => ("There is no API key", "Store one with /connect."),
        "ACCOUNT_SIGN_IN_REQUIRED" | "ACCOUNT_TOKEN_INVALID" => (
            "This route needs a DeepSeek account that is signed in",
            "Sign in through `dshlens web`, or switch with /model.",
        ),
        "QUOTA" | "ACCOUNT_QUOTA" => {
            ("The account has no credit left", "Top it up, or switch with /model.")
        }
        "RATE_LIMIT" => {
            ("The provider is limiting requests", "Wait, then press ↑ and enter to try again.")
        }
        "CONTEXT_WINDOW_EXCEEDED" => (
            "The conversation no longer fits the model's window",
            "Shorten it with /compact, go back with /fork, or start anew with /new.",
        ),
        "IMAGE_OFFLOAD_REQUIRED" => (
            "The conversation holds more images than the provider takes",
            "Drop the older ones with /compact, or go back with /fork.",
        ),
        "UNSUPPORTED_CONTENT" => (
            "The model cannot take something in this conversation, such as an image",
            "Switch with /model, or go back before it with /fork.",
        ),
        "UNSUPPORTED_REASONING_EFFORT" => {
            ("The model does not have this reasoning effort", "Pick another with /reasoning.")
        }
        "UNSUPPORTED_OPTION" => ("The model does not take an option of the request", SWITCH),
        "UNKNOWN_MODEL" => ("The provider does not know this model", SWITCH),
        "NO_ADAPTER" | "REGISTRATION_DISPOSED" => {
            ("This session's provider is gone", "Add it with /connect, or switch with /model.")
        }
        "INVALID_REQUEST" => (
            "The provider refused the request as it is",
            "Sending it again will not help: switch with /model, or go back with /fork.",
        ),
        "INVALID_REPLAY_STATE" => (
            "An earlier reply cannot be sent back to this model",
            "Replace it with /compact, or go back with /fork.",
        ),
        "INVALID_CONFIG"
        | "INVALID_CATALOG"
        | "INVALID_MODEL_CONTEXT"
        | "INVALID_MODEL_INFO"
        | "INVALID_MODEL_MAX_TOKENS"
        | "INVALID_MODEL_REASONING"
        | "UNSTORABLE_PROVIDER_ID" => (
            "The route's settings are not valid",
            "Remove it and add it anew with /connect, or switch with /model.",
        ),
        "INVALID_ADAPTER" | "INVALID_PREPARED_CALL" | "REQUEST_EXTENSION" => {
            ("A plugin could not prepare the request", "/plugins lists them and turns them off.")
        }
        "SERVER" => ("The provider had an error", AGAIN),
        "TRANSPORT" => {
            ("The connection to the provider failed", "Check the network, then press ↑ and enter.")
        }
        "STREAM_CLOSED" => ("The reply ended early", AGAIN),
        "EMPTY_RESPONSE" => ("The model's reply was empty", AGAIN),
        "INVALID_RESPONSE" | "MALFORMED_RESPONSE" => {
            ("The provider's reply could not be read", "Try again, or check its URL in /connect.")
        }
        "TIMEOUT" => ("The provider went silent", AGAIN),
        "ABORTED" => ("The request was cancelled", AGAIN),
        "PI_AI_ERROR" => ("The provider's adapter failed", "Its own words follow."),
        _ => disk_fault(&failure.message).unwrap_or(("The turn failed", AGAIN)),
    }
}

/// DSH has no code of its own for these, and passes on the system's name for them.
fn disk_fault(message: &str) -> Option<(&'static str, &'static str)> {
    let names = |code: &str| message.contains(&format!("{code}: "));
    if names("ENOSPC") || names("EDQUOT") {
        Some(("The disk is full", "Free some space, then try again."))
    } else {
        names("EROFS").then_some(("The disk is read-only", "Make it writable, then try again."))
    }
}

pub(crate) fn cannot_open(origin: &Origin, error: &CallError) -> String {
    match (origin, error) {
        (Origin::New, _) => format!("Cannot start a session: {error}"),
        (Origin::Fork(..), _) => format!("Cannot fork the session: {error}"),
        (Origin::Resume(id), CallError::Refused { name, .. })
            if name == "SessionAlreadyOwnedError" =>
        {
            format!("Session {id} is open in another program. Close it there, then resume it here.")
        }
        (Origin::Resume(id), _) => {
            format!("Cannot resume {id}: {error}. `dshlens --resume` lists the sessions.")
        }
    }
}

/// How DSH ended and the end of its stderr, safe to print anywhere.
pub(crate) fn last_words(status: Option<ExitStatus>, stderr: &str) -> String {
    // A stack trace would push the message that it belongs to out of view.
    let lines: Vec<&str> =
        stderr.lines().filter(|line| !line.trim_start().starts_with("at ")).collect();
    let latest = lines[lines.len().saturating_sub(STDERR_LINES)..].iter();
    let safe = latest.map(|line| text::visible(&text::printed(line)).into_owned());
    status
        .map(|status| format!("({status})"))
        .into_iter()
        .chain(safe)
        .collect::<Vec<_>>()
        .join("\n")
}
