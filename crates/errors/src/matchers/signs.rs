//! Lines that say something about earlier failures: that they are over, or about to be repeated.

use crate::card::{Category, Language};
use crate::finding::Tool;

pub(crate) struct SignRule {
    /// Each line that it matches has one of these.
    pub(crate) triggers: &'static [&'static str],
    /// It is given the line without its indentation.
    pub(crate) is_match: fn(&str) -> bool,
    pub(crate) sign: Sign,
}

#[derive(Clone, Copy)]
pub(crate) enum Sign {
    Success(Scope, Speaker),
    /// `tsc --watch` has shown all its errors again.
    FailedRound,
    /// What follows repeats failures that may have been reported already.
    Recap,
    /// `#8 [2/3] RUN make`, whose output comes behind `#8`.
    StepStarted,
    /// `#8 DONE 1.2s`.
    StepPassed,
}

/// What a success line vouches for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// The code compiles.
    Compilation,
    /// A bundler took a change, which checks no types.
    Bundle,
    /// A whole test run passed.
    Tests,
    /// One of possibly many suites passed, which says nothing of the others.
    SomeTests,
    /// A server came up, which checks no types either.
    Server,
    /// All that its tool checks.
    Everything,
}

/// Whose faults a success line can answer.
#[derive(Clone, Copy)]
pub(crate) enum Speaker {
    Tool(&'static str),
    Languages(&'static [Language]),
    Any,
}

impl Scope {
    pub(crate) fn covers(self, stage: Category) -> bool {
        match self {
            Self::Compilation => matches!(stage, Category::Compile | Category::Build),
            Self::Bundle => stage == Category::Build,
            Self::Tests => stage == Category::Test,
            Self::SomeTests => false,
            Self::Server => !matches!(stage, Category::Test | Category::Compile),
            Self::Everything => true,
        }
    }
}

impl Speaker {
    pub(crate) fn speaks_for(self, tool: Tool) -> bool {
        match self {
            Self::Tool(name) => tool.name == name,
            Self::Languages(languages) => languages.contains(&tool.language),
            Self::Any => true,
        }
    }
}
