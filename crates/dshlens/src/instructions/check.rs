//! `dshlens instructions check`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dshlens_instructions::{Code, Level, LocalDisk, Request, Sweep, SweepScope};

use super::{fix, github, json, sarif, text};

/// A repair can uncover another, as when a renamed rule turns out to have `globs`.
const MAX_FIX_ROUNDS: usize = 3;

#[derive(clap::Args)]
#[group(id = "check")]
pub(super) struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Make the safe repairs, then report what is left
    #[arg(long)]
    fix: bool,
    /// Print the safe repairs as a patch and change nothing; exit 1 if there are any
    #[arg(long, conflicts_with_all = ["format", "json"])]
    diff: bool,
    /// Do not report findings with this code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = finding_code())]
    allow: Vec<Code>,
    /// Also use your home files and settings, and the files that git ignores
    #[arg(long)]
    user_files: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

fn finding_code() -> impl TypedValueParser<Value = Code> {
    let names = Code::ALL.iter().filter(|code| code.is_finding()).map(|code| code.as_str());
    PossibleValuesParser::new(names).try_map(|name| Code::named(&name).ok_or("no such code"))
}

impl Args {
    /// The output, and whether the check has failed.
    pub(super) fn run(&self, request: &Request, as_json: bool) -> Result<(String, bool)> {
        let (mut sweep, mut allowed) = self.sweep(request)?;
        if self.diff {
            return Ok((fix::patch(&sweep), !sweep.repairs.is_empty()));
        }
        for _ in 0..MAX_FIX_ROUNDS {
            if self.fix && !sweep.repairs.is_empty() {
                fix::apply(&sweep)?;
                (sweep, allowed) = self.sweep(request)?;
            }
        }
        let output = match if as_json { Format::Json } else { self.format } {
            Format::Text => text::sweep(&sweep, allowed),
            Format::Json => json(&sweep)?,
            Format::Github => github::annotations(&sweep),
            Format::Sarif => json(&sarif::document(&sweep))?,
        };
        let fails =
            sweep.findings.iter().any(|finding| self.strict || finding.level == Level::Error);
        Ok((output, fails))
    }

    /// Without what `--allow` names, and the number of those findings.
    fn sweep(&self, request: &Request) -> Result<(Sweep, usize)> {
        let scope =
            if self.user_files { SweepScope::WithUserFiles } else { SweepScope::Repository };
        let mut sweep = dshlens_instructions::check(&LocalDisk, request, scope)?;
        sweep.repairs.retain(|(code, _)| !self.allow.contains(code));
        let allowed =
            sweep.findings.extract_if(.., |finding| self.allow.contains(&finding.code)).count();
        Ok((sweep, allowed))
    }
}
