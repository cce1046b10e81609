//! Lines that say something about earlier failures: that they are over, or about to be repeated.

use std::sync::LazyLock;

use crate::card::{Category, Language};
use crate::finding::Tool;
use crate::text::{Words, contains_any, starts_with_any};

/// What Vite prints for each change that it takes.
const UPDATES: [&str; 2] = ["hmr update", "page reload"];

#[rustfmt::skip]
pub(crate) const TRIGGERS: &[&str] = &[
    UPDATES[0], UPDATES[1], "Watching for", "piled", "built in", "Finished", "passed", "passing", "SUCCESS", "FAILURE",
    "Errors: 0", "Started ", "startup complete", "stening", "Running on", "development server",
    "eady in", "ailing", "# fail 0", "ℹ fail", "ok  \t", "Ran ", "did not complete", "below.",
    "pilation failure",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sign {
    Success(Scope),
    /// `tsc --watch` has shown all its errors again.
    FailedRound,
    /// What follows repeats failures that may have been reported already.
    Recap,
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
}

impl Scope {
    pub(crate) fn covers(self, stage: Category) -> bool {
        match self {
            Self::Compilation => matches!(stage, Category::Compile | Category::Build),
            Self::Bundle => stage == Category::Build,
            Self::Tests => stage == Category::Test,
            Self::SomeTests => false,
            Self::Server => !matches!(stage, Category::Test | Category::Compile),
        }
    }
}

/// Whether a success line can come from the tool that reported a fault, or from its ecosystem.
pub(crate) fn speaks_for(line: &str, scope: Scope, tool: Tool) -> bool {
    let is_web = matches!(tool.language, Language::JavaScript | Language::TypeScript);
    let line = line.trim_ascii_start();
    match scope {
        Scope::Compilation if line.contains("Watching for") => tool.name == "tsc",
        Scope::Compilation if line.starts_with("Finished") => tool.language == Language::Rust,
        Scope::Compilation if line.contains("BUILD SUCCESS") => tool.language == Language::Java,
        Scope::Compilation | Scope::Bundle => is_web,
        Scope::Tests if line.starts_with("Tests:") => tool.name == "jest",
        Scope::Tests if line.starts_with("Tests") => tool.name == "vitest",
        Scope::Tests if line.ends_with("fail 0") => tool.name == "node:test",
        Scope::Tests => tool.name == "pytest",
        Scope::SomeTests => false,
        Scope::Server if tool.language == Language::Unknown => true,
        Scope::Server if line.contains(" seconds") => tool.language == Language::Java,
        Scope::Server
            if contains_any(line, &["startup complete", "Running on", "development server"]) =>
        {
            tool.language == Language::Python
        }
        Scope::Server => is_web || !line.contains("eady in"),
    }
}

pub(crate) fn starts_update(bytes: &[u8]) -> bool {
    UPDATES.iter().any(|update| bytes.starts_with(update.as_bytes()))
}

pub(crate) fn sign(line: &str) -> Option<Sign> {
    static SIGNS: LazyLock<Words> = LazyLock::new(|| Words::new(TRIGGERS));
    if !SIGNS.is_in(line) {
        return None;
    }
    let line = line.trim_ascii_start();
    if contains_any(line, &UPDATES) {
        return Some(Sign::Success(Scope::Bundle));
    }
    if matches!(line, "✖ failing tests:" | "Summary of all failing tests" | "[INFO] BUILD FAILURE")
        || line.ends_with("see the compiler output below.")
        || line.starts_with("[ERROR] Failed to execute") && line.contains("Compilation failure")
        || line.starts_with("ERROR: process ") && line.contains(" did not complete successfully")
    {
        return Some(Sign::Recap);
    }
    if line.contains(". Watching for file changes") && !line.contains("Found 0 ") {
        return Some(Sign::FailedRound);
    }
    let success = regex!(
        r"(?x-u)
          (?<compiled> Found\ 0\ errors\.\ Watching | [Cc]ompiled\ successfully
            | ^Finished\ (?u:.*)\ target\(s\)\ in\ | BUILD\ SUCCESS )
        | (?<bundled> ^(?u:✓\ )?built\ in\ [0-9] | ^(?u:✓)\ Compiled\  )
        | (?<tests> ^Tests:?\ +(?:[0-9]+\ (?:skipped|todo),\ )*[0-9]+\ passed
            | ^(?:=+\ )?[0-9]+\ passed(?:,\ [0-9]+\ (?:skipped|deselected|x[a-z]+|warnings?))*\ in\ [0-9]
            | ^(?:\#|(?u:ℹ))\ fail\ 0$ )
        | (?<some> ^test\ result:\ ok\. | ^ok\ \ \t | ^[0-9]+\ passing\  | ^Ran\ [0-9]+\ tests?\ in
            | Failures:\ 0,\ Errors:\ 0 )
        | (?<server> Started\ [A-Za-z0-9]+\ in\ [0-9.]+\ seconds | Application\ startup\ complete
            | (?:^|[0-9:\]]\ +|(?i:server|app|api)\ (?:is\ )?)[Ll]istening\ (?:on|at)\b | Running\ on\ http | ^Starting\ development\ server
            | \ [Rr]eady\ in\ [0-9] )"
    );
    if !success.is_match(line) || starts_with_any(line, &["{", "at "]) {
        return None;
    }
    let found = success.captures(line)?;
    let scopes = [Scope::Compilation, Scope::Bundle, Scope::Tests, Scope::SomeTests, Scope::Server];
    let scope = scopes.into_iter().zip(found.iter().skip(1)).find(|(_, group)| group.is_some())?.0;
    let denied = scope == Scope::Server
        && contains_any(line, &["rror", "ERROR", "fail", "Fail", "not ", "already", "that's", "?"]);
    (!denied).then_some(Sign::Success(scope))
}
