//! How a tool presents a call or a result, in Harness's generic terms.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::event::Block;
use crate::projection::Todo;

#[derive(Debug, Clone)]
pub struct Card {
    pub title: Option<String>,
    /// What sort of thing the tool does: `read`, `search`, `execute`, `fetch` and so on.
    pub kind: Option<String>,
    /// The file, or else the input, that the call is about.
    pub subject: Option<String>,
    pub body: CardBody,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "card", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum CardBody {
    Terminal {
        output: Option<String>,
        exit_code: Option<i32>,
        signal: Option<String>,
    },
    Diff {
        diffs: Vec<FileDiff>,
    },
    Read {
        path: String,
        lines: Vec<NumberedLine>,
        total_lines: Option<u64>,
    },
    Search {
        #[serde(default)]
        files: Vec<FileMatches>,
        #[serde(default)]
        paths: Vec<String>,
        total: u64,
    },
    Generic {
        #[serde(default)]
        content: Vec<Block>,
    },
    /// A generic card whose input has the shape of the `todos` projection.
    #[serde(skip)]
    Checklist(Vec<Todo>),
    /// A kind of card, or a shape of a known one, that dshlens does not know.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    pub path: String,
    pub old_text: Option<String>,
    pub new_text: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct NumberedLine {
    #[serde(alias = "lineNumber")]
    pub number: u64,
    #[serde(alias = "line")]
    pub text: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct FileMatches {
    pub path: String,
    pub matches: Vec<NumberedLine>,
}

impl<'de> Deserialize<'de> for Card {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let card = Value::deserialize(deserializer)?;
        let text = |key: &str| card.get(key).and_then(Value::as_str).map(str::to_owned);
        let title = text("title");
        let kind = text("kind");
        let path = card.pointer("/locations/0/path").and_then(Value::as_str).map(str::to_owned);
        let subject = path.or_else(|| text("rawInput"));
        let body = match Vec::deserialize(&card["rawInput"]) {
            Ok(todos) if !todos.is_empty() => CardBody::Checklist(todos),
            _ => CardBody::deserialize(card).unwrap_or(CardBody::Unknown),
        };
        Ok(Self { title, kind, subject, body })
    }
}
