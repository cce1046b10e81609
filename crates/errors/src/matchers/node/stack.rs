//! The lines of a JavaScript stack trace, as V8 and the test runners print them.

use crate::card::{Cause, Location};
use crate::text::{Place, split_once, starts_with_any, strip_any};

/// What Deno and Node's REPL put before an error.
const UNCAUGHT: &[&str] = &["error: Uncaught (in promise) ", "error: Uncaught ", "Uncaught "];
/// Before Node 15 its own modules had no `node:` in frames.
const OLD_CORE: &[&str] =
    &["net.js", "events.js", "fs.js", "dns.js", "vm.js", "module.js", "child_process.js"];

/// What follows `at` in a frame, without the brace that opens an error's properties.
pub(in crate::matchers) fn frame(line: &str) -> Option<&str> {
    let call = line.trim_ascii_start().strip_prefix("at ")?;
    let call = call.strip_suffix(" {").or(call.strip_suffix(',')).unwrap_or(call);
    let is_frame = call.ends_with(')') && split_once(call, " (").is_some()
        || call.ends_with("<anonymous>")
        || call.contains(':') && call.ends_with(|c: char| c.is_ascii_digit());
    // Rust's backtraces say `at` too.
    (is_frame && !call.trim_end_matches(|c: char| c == ':' || c.is_ascii_digit()).ends_with(".rs"))
        .then_some(call)
}

/// The project's own place in `name (path:1:2)` or `path:1:2`.
pub(in crate::matchers) fn own_place(call: &str) -> Option<Location> {
    let place = match call.strip_suffix(')') {
        Some(inner) => split_once(inner, " (")?.1,
        None => call.strip_prefix("async ").unwrap_or(call),
    };
    if place.starts_with("node:") {
        return None;
    }
    let mut place = Place::parse(place)?;
    if starts_with_any(place.file, &["webpack-internal:", "webpack:"]) {
        place.file = split_once(place.file, "/./").map_or(place.file, |(_, file)| file);
    }
    // Loaders add a query to a module's address.
    place.file = place.file.split('?').next()?;
    let is_runtime = starts_with_any(
        place.file,
        &["internal/", "eval at", "[", "evalmachine", "_http_", "_stream_"],
    ) || OLD_CORE.contains(&place.file);
    if is_runtime || place.file.starts_with("Error: ") || !place.file.contains(['.', '/', '\\']) {
        None
    } else {
        place.own()
    }
}

/// `Type: message`, `Type [CODE]: message`, or either in the brackets of an error with no stack.
pub(in crate::matchers) fn heading(text: &str) -> Option<Cause> {
    let text = text.trim_ascii_start();
    let text = strip_any(text, UNCAUGHT).unwrap_or(text);
    let text = match text.strip_prefix('[') {
        Some(inner) => inner.trim_end_matches([' ', '{', ',']).strip_suffix(']')?,
        None => text,
    };
    let length = text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
    let (kind, mut rest) = text.split_at(length);
    let mut code = None;
    if let Some(coded) = rest.strip_prefix(" [") {
        let (inner, after) = coded.split_once(']')?;
        code = Some(inner.to_owned());
        rest = after;
    }
    let message = rest.strip_prefix(':').or(rest.is_empty().then_some(""))?;
    let is_type = kind.starts_with(|c: char| c.is_ascii_uppercase()) || kind == "error"
        // A minifier renames classes: `r [Error]: message`.
        || code.as_deref().is_some_and(|code| code.ends_with("Error"));
    (is_type && crate::text::is_blank_or_indented(message))
        .then(|| Cause { code, ..Cause::new(Some(kind), message) })
}

/// A heading whose type says that it is an error.
pub(in crate::matchers) fn error_heading(text: &str) -> Option<Cause> {
    let is_error = |kind: &str| kind.ends_with("Error") || kind.ends_with("Exception");
    let cause = heading(text)?;
    (cause.kind.as_deref().is_some_and(is_error)
        || starts_with_any(text, UNCAUGHT)
        || cause.code.as_deref().is_some_and(is_error))
    .then_some(cause)
}
