//! Codex: one global file, then one file for each directory from the project root down, within
//! one budget that is spent from the top. It has no imports and loads nothing later.

mod config;
mod definitions;
mod rollout;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::agent::Agent;
use crate::agents::{Advice, Descriptor};
use crate::codes::{Code, Level, Reason};
use crate::files::{Content, MAX_READ_BYTES, ReadError};
use crate::paths;
use crate::report::{AgentReport, Budget, Diagnostic, Fault, Skipped, Source};
use crate::start::Start;
use crate::text::{self, BadEncoding};
use config::Config;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    title: "Codex",
    measured_version: "0.177.3",
    record: "rollout",
    variables: &["CODEX_HOME"],
    names: &NAMES,
    folders: &[".codex"],
    signs: &[".codex", "AGENTS.md", "AGENTS.override.md"],
    home: None,
    loads_on_demand: false,
    predict,
    observe: |start| Some(rollout::observe(start, start.request.records.as_ref()?)),
    advice: Advice {
        over_budget: "shorten the files, or raise project_doc_max_bytes in ~/.codex/config.toml",
        main_file: "AGENTS.md",
        skills: ".agents/skills",
    },
};

/// In order of preference.
const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

fn predict(start: Start) -> Result<AgentReport, Diagnostic> {
    let mut report = AgentReport::predicted(Agent::Codex);
    let config = Config::load(start, &mut report)?;
    if let Some(path) = &config.base_prompt {
        report.sources.push(base_prompt(start, path)?);
    }
    load_global(start, &config.home, &mut report);
    load_project(start, &config, &mut report);
    definitions::offer(start, &config, &mut report);
    Ok(report)
}

/// The names besides its own that Codex would look for when started here.
pub(crate) fn fallback_names(start: Start) -> Vec<String> {
    Config::load(start, &mut AgentReport::predicted(Agent::Codex))
        .map(|config| config.fallbacks)
        .unwrap_or_default()
}

fn base_prompt(start: Start, path: &Path) -> Result<Source, Diagnostic> {
    let cause = match start.files.read(path) {
        None => "there is no such file".to_owned(),
        Some(Err(fault)) => fault.to_string(),
        Some(Ok(content)) if is_blank(&content.bytes) => "it is blank".to_owned(),
        Some(Ok(content))
            if content.size <= MAX_READ_BYTES && str::from_utf8(&content.bytes).is_err() =>
        {
            "it is not UTF-8".to_owned()
        }
        Some(Ok(content)) => {
            let detail = "model_instructions_file names it, so it replaces Codex's own prompt";
            return Ok(Source::new(path, Reason::BasePrompt, detail).holding(&content));
        }
    };
    Err(start.refusal(
        Agent::Codex,
        path,
        None,
        format!("model_instructions_file names it, and {cause}"),
    ))
}

fn load_global(start: Start, home: &Path, report: &mut AgentReport) {
    let mut winner: Option<PathBuf> = None;
    for path in NAMES.map(|name| home.join(name)) {
        match (start.files.read(&path), &winner) {
            (None, _) => {}
            (Some(_), Some(winner)) => shadow(start, &path, winner, report),
            (Some(Err(fault)), None) => report.skip(&path, Reason::Unreadable, fault.to_string()),
            (Some(Ok(content)), None) if is_blank(&content.bytes) => {
                report.skip(&path, Reason::Blank, "it is blank")
            }
            (Some(Ok(content)), None) => {
                let source = Source::new(
                    &path,
                    Reason::Global,
                    "it is Codex's global file, outside the budget",
                );
                send(start, source.holding(&content), &content, report);
                winner = Some(path);
            }
        }
    }
}

fn load_project(start: Start, config: &Config, report: &mut AgentReport) {
    let (winners, broken) = winners(start, config, report);
    let mut room = config.max_bytes;
    for (path, content) in winners {
        let kept = content.size.min(room);
        let head =
            &content.bytes[..content.bytes.len().min(usize::try_from(kept).unwrap_or(usize::MAX))];
        if config.is_untrusted {
            report.skip(&path, Reason::Untrusted, "Codex's config marks this project as untrusted");
        } else if config.max_bytes == 0 {
            report.skip(&path, Reason::Disabled, "project_doc_max_bytes is 0");
        } else if let Some(broken) = &broken {
            let detail = format!(
                "Codex drops every project file because it cannot read {}",
                start.name(broken)
            );
            report.skip(&path, Reason::Collateral, detail);
        } else if is_blank(&content.bytes) {
            report.skip(&path, Reason::Blank, "it is blank, yet wins its directory");
        } else if is_blank(head) {
            let detail = format!(
                "the files above it use up the budget of {} bytes",
                text::grouped(config.max_bytes)
            );
            report.skip(&path, Reason::OverBudget, detail);
        } else {
            let mut source = project_source(&path).holding(&content);
            if kept < content.size {
                source = source.cut_to(
                    kept,
                    (kept <= MAX_READ_BYTES).then(|| text::line_at(head, head.len())),
                );
            }
            room -= kept;
            send(start, source, &content, report);
        }
    }
    let used = config.max_bytes - room;
    report.budget = Some(Budget { used, limit: config.max_bytes });
    if let Some(path) = config.assumed_budget.as_ref().filter(|_| used > config::DEFAULT_MAX_BYTES)
    {
        let message = format!(
            "the files fit only the budget in {}, which Codex ignores until it trusts the project",
            start.name(path)
        );
        let note = Diagnostic::new(Code::BudgetNeedsTrust, message).at(path, None);
        report.note(note.with_fix("shorten the files to 32,768 bytes in all"));
    }
}

type Winners = Vec<(PathBuf, Rc<Content>)>;

/// Each directory's file, root first, and a candidate whose fault makes Codex give up on them all.
fn winners(start: Start, config: &Config, report: &mut AgentReport) -> (Winners, Option<PathBuf>) {
    let mut winners = Winners::new();
    let mut broken = None;
    for dir in paths::chain(&config.root, start.cwd) {
        let mut winner: Option<PathBuf> = None;
        for path in config.names().map(|name| dir.join(name)) {
            match (start.files.read(&path), &winner) {
                (None, _) => {}
                (Some(_), Some(winner)) => shadow(start, &path, winner, report),
                (Some(Err(fault)), None) => {
                    report.skip(&path, Reason::Unreadable, fault.to_string());
                    if !matches!(fault, ReadError::Dangling | ReadError::NotRegular) {
                        broken.get_or_insert(path);
                    }
                }
                (Some(Ok(content)), None) => {
                    winners.push((path.clone(), content));
                    winner = Some(path);
                }
            }
        }
    }
    (winners, broken)
}

fn project_source(path: &Path) -> Source {
    if NAMES.contains(&paths::file_name(path)) {
        Source::new(
            path,
            Reason::Project,
            "Codex takes one file from each directory between the project root and the start",
        )
    } else {
        Source::new(
            path,
            Reason::Fallback,
            "project_doc_fallback_filenames lists it, and its directory has no AGENTS.md",
        )
    }
}

fn shadow(start: Start, path: &Path, winner: &Path, report: &mut AgentReport) {
    let detail =
        format!("Codex takes one file per directory, and {} comes first", start.name(winner));
    let text = |path| start.files.content(path).map(|it| it.text().trim().to_owned());
    let hidden = text(path).unwrap_or_default();
    let shown = text(winner).unwrap_or_default();
    // An override with text of its own may be meant to replace the file.
    let level = if shown.is_empty() { Level::Error } else { Level::Warning };
    let is_hidden = path.ends_with("AGENTS.md") && !shown.contains(&hidden);
    report.skipped.push(Skipped {
        fault: is_hidden.then_some(Fault { code: Code::OverrideHides, level }),
        ..Skipped::new(path, Reason::Shadowed, detail)
    });
}

fn send(start: Start, source: Source, content: &Content, report: &mut AgentReport) {
    // A file that was read only in part may end in half a character.
    if let Some(bad_encoding) =
        BadEncoding::of(&content.bytes).filter(|_| content.size <= MAX_READ_BYTES)
    {
        report.note(start.garbled(&source.path, bad_encoding));
    }
    report.sources.push(source);
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes
        .utf8_chunks()
        .all(|chunk| chunk.invalid().is_empty() && chunk.valid().trim_start().is_empty())
}
