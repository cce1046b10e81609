//! The stable names that appear in JSON and on the command line.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// How a column is known.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Evidence {
    /// Worked out from the files and the agent's measured rules.
    Predicted,
    /// Read from the agent's own record of a session.
    Observed,
    /// Not known; a diagnostic says why.
    Unavailable,
}

stable_names!(Evidence);

/// How serious a finding is.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Level {
    /// Worth a look, but nothing is certainly lost.
    Warning,
    /// An agent that the project uses certainly loses text, from a place where people start it.
    Error,
}

/// What a file defines that the model may ask for by name.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A skill.
    Skill,
    /// A subagent.
    Subagent,
}

/// The rule that loads or skips a file.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Loaded: named by Codex's `model_instructions_file`.
    BasePrompt,
    /// Loaded: in a managed-policy location. Unmeasured.
    Managed,
    /// Loaded: in the agent's home directory.
    Global,
    /// Loaded: one of the agent's names, in a directory that it searches.
    Project,
    /// Loaded: a name or an AGENTS.md that stands in for the agent's usual file.
    Fallback,
    /// Loaded: a Claude Code rule.
    Rule,
    /// Loaded: imported by another file.
    Import,
    /// Loaded: Claude Code's auto memory.
    Memory,
    /// Loaded: the agent's config lists it.
    Configured,
    /// Listed: a skill or subagent, whose text loads when the model asks for it.
    Offered,
    /// Loaded: the agent's record lists it.
    Recorded,
    /// Loaded: its text is in the agent's record, which names no files.
    MatchedByContent,
    /// Deferred: loads once a file that it applies to is read.
    Deferred,
    /// Unknown: the record holds text that matches no file, and this file may have been it;
    /// or dshlens had reached a cap.
    Unconfirmed,
    /// Skipped: predicted today, but not in the agent's record.
    NotRecorded,
    /// Skipped: the agent does not look for this name in this place.
    NotSearched,
    /// Skipped: another name wins its directory.
    Shadowed,
    /// Skipped: the same file or text is loaded already.
    Duplicate,
    /// Skipped: it holds no text.
    Blank,
    /// Skipped: the budget has no room for it.
    OverBudget,
    /// Skipped: it is larger than the agent reads.
    TooLarge,
    /// Skipped: it is not UTF-8 text.
    NotText,
    /// Skipped: a broken link, a FIFO, or a file that may not be read.
    Unreadable,
    /// Skipped: another file's fault takes it along.
    Collateral,
    /// Skipped: the agent does not trust the project.
    Untrusted,
    /// Skipped: a setting or variable turns it off.
    Disabled,
    /// Skipped: it matches `claudeMdExcludes`.
    Excluded,
    /// Skipped: a permission rule denies reading it.
    Denied,
    /// Skipped: the agent does not accept its front matter.
    Invalid,
    /// Skipped: a CLAUDE file switches AGENTS.md off.
    SwitchedOff,
    /// Skipped: an import or linked rule outside the starting directory.
    External,
    /// Skipped: an import of a file that is not there.
    Missing,
    /// Skipped: Claude Code does not know its extension.
    UnknownExtension,
    /// Skipped: an import that punctuation follows.
    Punctuation,
    /// Skipped: an import more than four hops away.
    TooDeep,
}

stable_names!(Reason);

/// What a finding or a diagnostic is about.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// The agent would refuse to start.
    AgentCannotStart,
    /// The agent gets no project instructions while another does.
    AgentGetsNothing,
    /// A CLAUDE file keeps Claude Code from reading an AGENTS.md.
    AgentsMdOff,
    /// A budget cuts a file short.
    BudgetCut,
    /// A budget or size limit drops a whole file.
    BudgetDropped,
    /// An import names a file that exists but is not loaded.
    ImportDropped,
    /// An import names no readable file.
    ImportBroken,
    /// A linked rule is not loaded.
    LinkDropped,
    /// No agent loads an instruction file.
    NeverLoaded,
    /// A rule has `globs:` where `paths:` was meant.
    GlobsNotPaths,
    /// A rule's `paths` is not understood, so it always loads.
    RuleScopeIgnored,
    /// A rule has a pattern that no file can match.
    RuleNeverMatches,
    /// A file is not UTF-8.
    GarbledEncoding,
    /// An instruction file cannot be read.
    Unreadable,
    /// A file holds the name of another, as a link does in a checkout that has no links.
    LinkAsText,
    /// An agent does not follow an import in a file that it loads.
    ImportNotFollowed,
    /// An override hides the AGENTS.md beside it.
    OverrideHides,
    /// A permission rule keeps an instruction file out.
    ReadDenied,
    /// A skill is not offered to the model.
    SkillNotLoaded,
    /// A subagent is not offered to the model.
    SubagentNotLoaded,
    /// No file of the repository is in a rule's scope.
    RuleMatchesNoFile,
    /// A scoped rule's import loads at the start, without the rule.
    ImportUnscoped,
    /// Two agents' copies of one text have come to differ.
    CopiesDrifted,
    /// An agent gets much the same text twice.
    LoadedTwice,
    /// The text names a path that git once had, and has no more.
    StalePath,
    /// The files fit only the budget of a config that counts once the project is trusted.
    BudgetNeedsTrust,
    /// A broken config is ignored, or turns the agent's instructions off.
    ConfigBroken,
    /// Diagnostic: a config is not in effect.
    ConfigInactive,
    /// Diagnostic: a setting or variable keeps files out.
    TurnedOff,
    /// Diagnostic: there are files for an agent that dshlens does not model.
    NotModelled,
    /// Diagnostic: the agent's record leaves out some of what it loads.
    PartialRecord,
    /// Diagnostic: the answer depends on something that cannot be worked out from files.
    CannotPredict,
    /// Diagnostic: rules with `paths` wait for a matching file.
    #[serde(rename = "claude-path-scoped-rules-deferred")]
    #[strum(serialize = "claude-path-scoped-rules-deferred")]
    PathScopedRulesDeferred,
    /// Diagnostic: the agent's own order varies, and the files are shown sorted.
    OrderArbitrary,
    /// Diagnostic: imports lead back to a file that is being loaded.
    ImportCycle,
    /// Diagnostic: the rule comes from the vendor's docs and was not measured.
    Unmeasured,
    /// Diagnostic: one of dshlens's own caps was reached.
    LimitReached,
    /// Diagnostic: there is no usable record of a session.
    NoRecord,
    /// Diagnostic: the record names no files.
    MatchedByContent,
    /// Diagnostic: the record holds text that matches no file.
    UnmatchedText,
    /// Diagnostic: a file is no longer what the session was given.
    ChangedSince,
    /// Diagnostic: a session started today would load something else.
    DiffersFromPrediction,
}

stable_names!(Code);

impl Code {
    /// Whether this is a fault that [`check`](crate::check) reports, rather than a note.
    pub fn is_finding(self) -> bool {
        self <= Self::ConfigBroken
    }
}
