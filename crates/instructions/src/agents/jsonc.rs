//! Config files in JSON with comments. No error quotes the file: it may hold keys and tokens.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use crate::agent::Agent;
use crate::files::MAX_CONFIG_BYTES;
use crate::report::Diagnostic;
use crate::start::Start;
use crate::text;

/// Null for a file that is missing. An error says that `agent` would not start.
pub(super) fn read(start: Start, agent: Agent, path: &Path) -> Result<Rc<Value>, Diagnostic> {
    start.check_config_size(path, MAX_CONFIG_BYTES)?;
    let parsed = start.workspace.caches.get(path, || {
        let bytes = start.files.read_config(path).and_then(Result::ok).unwrap_or_default();
        (parse(&String::from_utf8_lossy(text::without_bom(&bytes))), bytes.len())
    });
    parsed.map_err(|line| {
        start.refusal(agent, path, Some(line), format!("line {line} is not valid JSON"))
    })
}

/// An error is the line of the mistake.
fn parse(text: &str) -> Result<Rc<Value>, usize> {
    let options = jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..jsonc_parser::ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_serde_value(text, &options);
    parsed.map(Rc::new).map_err(|error| error.line_display())
}

/// A text, or the texts in a list.
pub(super) fn texts(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
