//! The lines with which servers say that they are up.

use super::Matcher;
use super::signs::{Scope, Sign, SignRule, Speaker};
use crate::card::Language;
use crate::text::contains_any;

pub(super) const MATCHER: Matcher = Matcher {
    name: "servers",
    priority: 0,
    triggers: &[],
    signs: &[
        SignRule {
            triggers: &["Started "],
            is_match: |line| {
                is_plain_news(line)
                    && regex!(r"Started [A-Za-z0-9]+ in [0-9.]+ seconds").is_match(line)
            },
            sign: Sign::Success(
                Scope::Server,
                Speaker::Languages(&[Language::Java, Language::Unknown]),
            ),
        },
        SignRule {
            triggers: &["startup complete", "Running on", "development server"],
            is_match: |line| {
                is_plain_news(line)
                    && regex!(
                        r"Application startup complete|Running on http|^Starting development server"
                    )
                    .is_match(line)
            },
            sign: Sign::Success(
                Scope::Server,
                Speaker::Languages(&[Language::Python, Language::Unknown]),
            ),
        },
        SignRule {
            triggers: &["ready in", "Ready in"],
            is_match: |line| is_plain_news(line) && regex!(r" [Rr]eady in [0-9]").is_match(line),
            sign: Sign::Success(
                Scope::Server,
                Speaker::Languages(&[
                    Language::JavaScript,
                    Language::TypeScript,
                    Language::Unknown,
                ]),
            ),
        },
        SignRule {
            triggers: &["stening"],
            is_match: |line| {
                is_plain_news(line) && regex!(r"(?-u)(?:^|[0-9:\]] +|(?i:server|app|api) (?:is )?)[Ll]istening (?:on|at)\b").is_match(line)
            },
            sign: Sign::Success(Scope::Server, Speaker::Any),
        },
    ],
    open: |_, _| None,
};

fn is_plain_news(line: &str) -> bool {
    !contains_any(
        line,
        &["Error", "error", "ERROR", "fail", "Fail", "not ", "already", "that's", "?"],
    )
}
