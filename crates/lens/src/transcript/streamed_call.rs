//! A call whose arguments are still arriving. Only their size and the file that they name are kept.

/// Longer than a path, so that one split between two deltas is still found.
const WINDOW_BYTES: usize = 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StreamedCall {
    pub tool: String,
    pub path: Option<String>,
    /// Of the arguments so far.
    pub bytes: usize,
    pub(super) block: usize,
    window: String,
}

impl StreamedCall {
    pub(super) fn new(block: usize) -> Self {
        Self { block, ..Self::default() }
    }

    pub(super) fn push(&mut self, arguments: &str) {
        self.bytes += arguments.len();
        if self.path.is_none() {
            self.window.push_str(arguments);
            self.path = path_in(&self.window);
            let excess = self.window.len().saturating_sub(WINDOW_BYTES);
            self.window.drain(..self.window.floor_char_boundary(excess));
        }
    }
}

/// The value of a field whose name ends in `path`. Inside a string its quote would be escaped.
fn path_in(json: &str) -> Option<String> {
    json.match_indices("path\"").find_map(|(at, name)| {
        let value = json[at + name.len()..].trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
    })
}

#[test]
fn the_path_is_found_wherever_it_stands_and_never_in_the_content() {
    let content = r#"{\"path\": \"decoy\"} "#.repeat(200);
    let json = format!(r#"{{"content": "{content}", "file_path" : "src/a b.rs"}}"#);
    let mut call = StreamedCall::new(0);
    json.as_bytes().chunks(7).for_each(|piece| call.push(str::from_utf8(piece).unwrap()));
    assert_eq!(call.path.as_deref(), Some("src/a b.rs"));
    assert_eq!(call.bytes, json.len());
}
