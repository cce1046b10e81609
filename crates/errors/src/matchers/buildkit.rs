//! The steps of `docker build`, whose output comes mixed, each line behind its step's number.

use super::Matcher;
use super::signs::{Sign, SignRule};

pub(super) const MATCHER: Matcher = Matcher {
    name: "buildkit",
    priority: 0,
    triggers: &[],
    signs: &[
        SignRule {
            triggers: &["] RUN "],
            is_match: |line| regex!(r"^#[0-9]+ \[[^\]]*\] RUN ").is_match(line),
            sign: Sign::StepStarted,
        },
        SignRule {
            triggers: &[" DONE "],
            is_match: |line| regex!(r"^#[0-9]+ DONE [0-9]").is_match(line),
            sign: Sign::StepPassed,
        },
        SignRule {
            triggers: &["did not complete"],
            is_match: |line| {
                line.starts_with("ERROR: process ")
                    && line.contains(" did not complete successfully")
            },
            sign: Sign::Recap,
        },
    ],
    open: |_, _| None,
};
