//! Finding a card by the words that a view shows of it.

use crate::card::Card;
use crate::explain::explanation_in_chinese;

impl Card {
    /// Whether the card holds every word of `search`, in any case.
    pub fn matches(&self, search: &str) -> bool {
        if search.trim().is_empty() {
            return true;
        }
        let text = self.search_text();
        search.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// All the text that any view shows of the card, in lower case.
    pub fn search_text(&self) -> String {
        let mut parts =
            vec![self.tool.clone(), self.language.to_string(), self.category.to_string()];
        for cause in self.chain.iter().chain([&self.root_cause]) {
            parts.extend(cause.kind.iter().chain(&cause.code).cloned());
            parts.push(cause.message.clone());
        }
        let texts = [
            &self.test,
            &self.service,
            &self.command,
            &self.directory,
            &self.explanation,
            &self.diagnosis,
            &self.settling_command,
        ];
        parts.extend(texts.into_iter().flatten().cloned());
        parts
            .extend(self.explanation.as_deref().and_then(explanation_in_chinese).map(String::from));
        parts.extend(self.source.iter().map(|source| source.name.clone()));
        parts.extend(self.location.iter().map(ToString::to_string));
        parts.extend(self.resolution.iter().map(|resolution| resolution.evidence.to_string()));
        parts.extend(self.context.iter().cloned());
        parts.join("\n").to_lowercase()
    }
}
