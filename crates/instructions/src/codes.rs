//! The stable names that appear in JSON and on the command line.

/// Declares an enum whose variants each have one public name.
macro_rules! named {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* #[cfg_attr(feature = "typescript", ts(rename = $text))] $variant,)*
        }

        impl $name {
            /// Every value, in the order in which reports list them.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The stable name.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The value with this stable name.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == name)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let name = <String as serde::Deserialize>::deserialize(deserializer)?;
                Self::named(&name).ok_or_else(|| serde::de::Error::unknown_variant(&name, &[$($text),*]))
            }
        }
    };
}

pub(crate) use named;

named! {
    /// How a column is known.
    Evidence {
        /// Worked out from the files and the agent's measured rules.
        Predicted = "predicted",
        /// Read from the agent's own record of a session.
        Observed = "observed",
        /// Not known; a diagnostic says why.
        Unavailable = "unavailable",
    }
}

named! {
    /// How serious a finding is.
    Level {
        /// Worth a look, but nothing is certainly lost.
        Warning = "warning",
        /// An agent that the project uses certainly loses text, from a place where people start it.
        Error = "error",
    }
}

named! {
    /// What a file defines that the model may ask for by name.
    Kind {
        /// A skill.
        Skill = "skill",
        /// A subagent.
        Subagent = "subagent",
    }
}

named! {
    /// The rule that loads or skips a file.
    Reason {
        /// Loaded: named by Codex's `model_instructions_file`.
        BasePrompt = "base-prompt",
        /// Loaded: in a managed-policy location. Unmeasured.
        Managed = "managed",
        /// Loaded: in the agent's home directory.
        Global = "global",
        /// Loaded: one of the agent's names, in a directory that it searches.
        Project = "project",
        /// Loaded: a name or an AGENTS.md that stands in for the agent's usual file.
        Fallback = "fallback",
        /// Loaded: a Claude Code rule.
        Rule = "rule",
        /// Loaded: imported by another file.
        Import = "import",
        /// Loaded: Claude Code's auto memory.
        Memory = "memory",
        /// Loaded: the agent's config lists it.
        Configured = "configured",
        /// Listed: a skill or subagent, whose text loads when the model asks for it.
        Offered = "offered",
        /// Loaded: the agent's record lists it.
        Recorded = "recorded",
        /// Loaded: its text is in the agent's record, which names no files.
        MatchedByContent = "matched-by-content",
        /// Deferred: loads once a file that it applies to is read.
        Deferred = "deferred",
        /// Unknown: the record holds text that matches no file, and this file may have been it;
        /// or dshlens had reached a cap.
        Unconfirmed = "unconfirmed",
        /// Skipped: predicted today, but not in the agent's record.
        NotRecorded = "not-recorded",
        /// Skipped: the agent does not look for this name in this place.
        NotSearched = "not-searched",
        /// Skipped: another name wins its directory.
        Shadowed = "shadowed",
        /// Skipped: the same file or text is loaded already.
        Duplicate = "duplicate",
        /// Skipped: it holds no text.
        Blank = "blank",
        /// Skipped: the budget has no room for it.
        OverBudget = "over-budget",
        /// Skipped: it is larger than the agent reads.
        TooLarge = "too-large",
        /// Skipped: it is not UTF-8 text.
        NotText = "not-text",
        /// Skipped: a broken link, a FIFO, or a file that may not be read.
        Unreadable = "unreadable",
        /// Skipped: another file's fault takes it along.
        Collateral = "collateral",
        /// Skipped: the agent does not trust the project.
        Untrusted = "untrusted",
        /// Skipped: a setting or variable turns it off.
        Disabled = "disabled",
        /// Skipped: it matches `claudeMdExcludes`.
        Excluded = "excluded",
        /// Skipped: a permission rule denies reading it.
        Denied = "denied",
        /// Skipped: the agent does not accept its front matter.
        Invalid = "invalid",
        /// Skipped: a CLAUDE file switches AGENTS.md off.
        SwitchedOff = "switched-off",
        /// Skipped: an import or linked rule outside the starting directory.
        External = "external",
        /// Skipped: an import of a file that is not there.
        Missing = "missing",
        /// Skipped: Claude Code does not know its extension.
        UnknownExtension = "unknown-extension",
        /// Skipped: an import that punctuation follows.
        Punctuation = "punctuation",
        /// Skipped: an import more than four hops away.
        TooDeep = "too-deep",
    }
}

named! {
    /// What a finding or a diagnostic is about.
    Code {
        /// The agent would refuse to start.
        AgentCannotStart = "agent-cannot-start",
        /// The agent gets no project instructions while another does.
        AgentGetsNothing = "agent-gets-nothing",
        /// A CLAUDE file keeps Claude Code from reading an AGENTS.md.
        AgentsMdOff = "agents-md-off",
        /// A budget cuts a file short.
        BudgetCut = "budget-cut",
        /// A budget or size limit drops a whole file.
        BudgetDropped = "budget-dropped",
        /// An import names a file that exists but is not loaded.
        ImportDropped = "import-dropped",
        /// An import names no readable file.
        ImportBroken = "import-broken",
        /// A linked rule is not loaded.
        LinkDropped = "link-dropped",
        /// No agent loads an instruction file.
        NeverLoaded = "never-loaded",
        /// A rule has `globs:` where `paths:` was meant.
        GlobsNotPaths = "globs-not-paths",
        /// A rule's `paths` is not understood, so it always loads.
        RuleScopeIgnored = "rule-scope-ignored",
        /// A rule has a pattern that no file can match.
        RuleNeverMatches = "rule-never-matches",
        /// A file is not UTF-8.
        GarbledEncoding = "garbled-encoding",
        /// An instruction file cannot be read.
        Unreadable = "unreadable",
        /// A file holds the name of another, as a link does in a checkout that has no links.
        LinkAsText = "link-as-text",
        /// An agent does not follow an import in a file that it loads.
        ImportNotFollowed = "import-not-followed",
        /// An override hides the AGENTS.md beside it.
        OverrideHides = "override-hides",
        /// A permission rule keeps an instruction file out.
        ReadDenied = "read-denied",
        /// A skill is not offered to the model.
        SkillNotLoaded = "skill-not-loaded",
        /// A subagent is not offered to the model.
        SubagentNotLoaded = "subagent-not-loaded",
        /// No file of the repository is in a rule's scope.
        RuleMatchesNoFile = "rule-matches-no-file",
        /// A scoped rule's import loads at the start, without the rule.
        ImportUnscoped = "import-unscoped",
        /// Two agents' copies of one text have come to differ.
        CopiesDrifted = "copies-drifted",
        /// An agent gets much the same text twice.
        LoadedTwice = "loaded-twice",
        /// The text names a path that git once had, and has no more.
        StalePath = "stale-path",
        /// The files fit only the budget of a config that counts once the project is trusted.
        BudgetNeedsTrust = "budget-needs-trust",
        /// A broken config is ignored, or turns the agent's instructions off.
        ConfigBroken = "config-broken",
        /// Diagnostic: a config is not in effect.
        ConfigInactive = "config-inactive",
        /// Diagnostic: a setting or variable keeps files out.
        TurnedOff = "turned-off",
        /// Diagnostic: there are files for an agent that dshlens does not model.
        NotModelled = "not-modelled",
        /// Diagnostic: the agent's record leaves out some of what it loads.
        PartialRecord = "partial-record",
        /// Diagnostic: the answer depends on something that cannot be worked out from files.
        CannotPredict = "cannot-predict",
        /// Diagnostic: rules with `paths` wait for a matching file.
        PathScopedRulesDeferred = "claude-path-scoped-rules-deferred",
        /// Diagnostic: the agent's own order varies, and the files are shown sorted.
        OrderArbitrary = "order-arbitrary",
        /// Diagnostic: imports lead back to a file that is being loaded.
        ImportCycle = "import-cycle",
        /// Diagnostic: the rule comes from the vendor's docs and was not measured.
        Unmeasured = "unmeasured",
        /// Diagnostic: one of dshlens's own caps was reached.
        LimitReached = "limit-reached",
        /// Diagnostic: there is no usable record of a session.
        NoRecord = "no-record",
        /// Diagnostic: the record names no files.
        MatchedByContent = "matched-by-content",
        /// Diagnostic: the record holds text that matches no file.
        UnmatchedText = "unmatched-text",
        /// Diagnostic: a file is no longer what the session was given.
        ChangedSince = "changed-since",
        /// Diagnostic: a session started today would load something else.
        DiffersFromPrediction = "differs-from-prediction",
    }
}

impl Code {
    /// Whether this is a fault that [`check`](crate::check) reports, rather than a note.
    pub fn is_finding(self) -> bool {
        self <= Self::ConfigBroken
    }
}
