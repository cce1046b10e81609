//! What a search of cards covers: all the text that any view shows of a card.

use dshlens_errors::{Card, explanation_in_chinese};

/// Whether the card holds every word of `search`, in any case.
pub fn matches(card: &Card, search: &str) -> bool {
    if search.trim().is_empty() {
        return true;
    }
    let text = search_text(card);
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// In lower case.
pub(crate) fn search_text(card: &Card) -> String {
    let mut parts = vec![card.tool.clone(), card.language.to_string(), card.category.to_string()];
    for cause in card.chain.iter().chain([&card.root_cause]) {
        parts.extend(cause.kind.iter().chain(&cause.code).cloned());
        parts.push(cause.message.clone());
    }
    let texts = [&card.test, &card.service, &card.command, &card.explanation, &card.diagnosis];
    parts.extend(texts.into_iter().flatten().cloned());
    parts.extend(card.explanation.as_deref().and_then(explanation_in_chinese).map(String::from));
    parts.extend(card.location.iter().map(ToString::to_string));
    parts.extend(card.resolution.iter().map(|resolution| resolution.evidence.to_string()));
    parts.extend(card.context.iter().cloned());
    parts.join("\n").to_lowercase()
}
