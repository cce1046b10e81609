//! Cards for calls that put questions to the user, to which Harness gives none. Such a call is
//! known by the shape of the user-questions contract, not by its tool's name.

use serde::Deserialize;

use crate::card::{Card, CardBody};
use crate::event::{Block, ToolCall, ToolResult};

pub const KIND: &str = "question";

#[derive(Deserialize)]
struct Asked {
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    id: String,
    question: String,
}

#[derive(Deserialize)]
struct Answered {
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    id: String,
    selected: Vec<String>,
    custom: Option<String>,
}

pub fn for_call(call: &ToolCall) -> Option<Card> {
    let Asked { questions } = serde_json::from_str(&call.arguments).ok()?;
    let title = match questions.as_slice() {
        [only] => only.question.clone(),
        several => format!("{} questions", several.len()),
    };
    Some(Card {
        title: Some(title),
        kind: Some(KIND.to_owned()),
        subject: None,
        body: CardBody::Unknown,
    })
}

pub fn for_result(call: &ToolCall, result: &ToolResult) -> Option<Card> {
    let Asked { questions } = serde_json::from_str(&call.arguments).ok()?;
    let Answered { answers } = serde_json::from_str(&result.text).ok()?;
    let line = |answer: Answer| {
        let given = answer.selected.into_iter().chain(answer.custom).collect::<Vec<_>>().join(", ");
        // A lone question is the title.
        let asked = questions.iter().find(|asked| asked.id == answer.id && questions.len() > 1);
        let text = asked.map(|asked| format!("{} → {given}", asked.question)).unwrap_or(given);
        Block::Text { text }
    };
    Some(Card {
        title: None,
        kind: None,
        subject: None,
        body: CardBody::Generic { content: answers.into_iter().map(line).collect() },
    })
}
