//! The YAML between two `---` lines at the top of a file, read as strictly or as loosely as an agent does.

use std::path::Path;
use std::rc::Rc;

use crate::start::Start;
use crate::text::is_js_space;
use crate::yaml::{self, Value};

#[derive(Default)]
pub(crate) struct FrontMatter {
    pub(crate) has_bom: bool,
    /// `None` if the file does not open with one.
    pub(crate) yaml: Option<String>,
    /// `None` if there is none, or it is not valid YAML.
    pub(crate) strict: Option<Value>,
    /// The same after [`repair`].
    pub(crate) repaired: Option<Value>,
    /// Whether there is one further down, below a comment, a heading or blank lines.
    pub(crate) is_misplaced: bool,
}

impl FrontMatter {
    pub(crate) fn of(start: Start, path: &Path) -> Rc<Self> {
        start.workspace.caches.get(path, || {
            let parsed = start.files.content(path).map(|content| Self {
                has_bom: content.bytes.starts_with("\u{FEFF}".as_bytes()),
                ..Self::parse(&content.text())
            });
            let parsed = parsed.unwrap_or_default();
            let held = parsed.yaml.as_ref().map_or(0, |yaml| yaml.len() * 3);
            (Rc::new(parsed), held)
        })
    }

    /// What follows `key:` on its line, which some agents take where the YAML is broken.
    pub(crate) fn line_value(&self, key: &str) -> Option<&str> {
        let mut lines = self.yaml.as_ref()?.lines().rev();
        let value = lines.find_map(|line| line.trim().strip_prefix(key)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches(['"', '\'']))
    }

    fn parse(text: &str) -> Self {
        let Some((yaml, _)) = split(text) else {
            return Self { is_misplaced: misplaced(text).is_some(), ..Self::default() };
        };
        let strict = yaml::parse(yaml).ok();
        let repaired = strict.clone().or_else(|| yaml::parse(&repair(yaml, is_special)).ok());
        Self { yaml: Some(yaml.to_owned()), strict, repaired, ..Self::default() }
    }
}

/// The YAML and the body.
pub(crate) fn split(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.split_once('\n')?;
    if first.trim_end() != "---" {
        return None;
    }
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            return Some((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// The offset of front matter that has only comments, headings and blank lines above it.
pub(crate) fn misplaced(text: &str) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = rest.trim_start();
        rest = match rest.strip_prefix("<!--") {
            Some(comment) => comment.split_once("-->")?.1,
            None if rest.starts_with('#') => rest.split_once('\n')?.1,
            None => break,
        };
    }
    let starts_with_key =
        |yaml: &str| yaml.split_once(':').is_some_and(|(key, _)| is_key(key.trim_start()));
    let is_front_matter = split(rest).is_some_and(|(yaml, _)| starts_with_key(yaml));
    Some(text.len() - rest.len()).filter(|&offset| offset > 0 && is_front_matter)
}

/// An agent's second try: tabs become indents, and the top-level values that `needs_quotes`
/// picks are quoted. List items are left as they are.
pub(crate) fn repair(yaml: &str, needs_quotes: fn(&str) -> bool) -> String {
    let repaired = yaml.lines().map(|line| {
        let unindented = line.trim_start_matches('\t');
        let indented = || "  ".repeat(line.len() - unindented.len()) + unindented;
        quote_value(line, needs_quotes).unwrap_or_else(indented)
    });
    repaired.collect::<Vec<_>>().join("\n")
}

/// Whether a value has characters that mean something in YAML.
pub(crate) fn is_special(value: &str) -> bool {
    value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c))
}

fn is_key(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'))
}

fn quote_value(line: &str, needs_quotes: fn(&str) -> bool) -> Option<String> {
    let (key, rest) = line.split_once(':')?;
    let value = rest.strip_prefix(is_js_space)?.trim_start_matches(is_js_space);
    let is_quoted =
        ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_list = value.starts_with('[') && matches!(yaml::parse(value), Ok(Value::List(_)));
    (is_key(key) && needs_quotes(value) && !is_quoted && !is_list)
        .then(|| format!("{key}: \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")))
}
