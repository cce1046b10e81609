//! Lays a case out, runs a real agent on it against a scripted model, and compares what the model
//! was sent with what dshlens says. Self-contained, because the binary's tests include it too.

mod agents;
mod case;
mod layout;
mod layout_configs;
mod layout_definitions;
mod layout_others;
mod runners;
mod sightings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::Value;

pub(crate) use agents::Agents;
pub(crate) use case::{Case, Expected, Stage};
pub(crate) use layout::layout;

pub(crate) const AGENTS: [&str; 6] = ["dsh", "codex", "claude", "copilot", "opencode", "gemini"];

pub(crate) struct Rig {
    binary: PathBuf,
    pub(crate) agents: Agents,
}

pub(crate) struct Trial {
    /// `None` if the agent would not start.
    pub(crate) loaded: Option<Vec<Expected>>,
    /// How many skills and subagents the model was told of.
    pub(crate) offered: usize,
    pub(crate) prediction_fault: Option<String>,
    pub(crate) observation_fault: Option<String>,
}

impl Rig {
    /// `programs` is the folder that holds the agents.
    pub(crate) fn new(binary: &Path, programs: &Path) -> Result<Self> {
        Ok(Self { binary: binary.to_owned(), agents: Agents::new(programs)? })
    }

    pub(crate) fn trial(&self, case: &Case, agent: &str) -> Result<Trial> {
        let stage = Stage::lay(&runners::within_reach(case, agent))?;
        // Before the run, because the agents write into their homes.
        let predicted = column(&self.binary, &stage, agent, &stage.prediction_flags())?;
        let requests = self.agents.run(&stage, agent, &[])?.ok();
        let sighted =
            requests.as_ref().map(|it| sightings::loaded(&self.agents, &stage, agent, it));
        let loaded = sighted.transpose()?;
        let offered = requests.iter().flatten().flat_map(sightings::offered).collect();
        let observed = column(
            &self.binary,
            &stage,
            agent,
            &[stage.profile_flags(), vec!["--observed".to_owned()]].concat(),
        )?;
        // A record with no instructions in it may say nothing at all, which is no observation.
        let recorded = loaded
            .as_deref()
            .filter(|files| !files.is_empty() || observed["evidence"] == "observed");
        let recorded = recorded.map(|files| without_unconfirmed(&stage, &observed, files));
        Ok(Trial {
            prediction_fault: fault(&stage, &predicted, "predicted", loaded.as_deref())
                .or_else(|| offer_fault(&predicted, &offered)),
            offered: offered.len(),
            observation_fault: fault(&stage, &observed, "observed", recorded.as_deref())
                .or_else(|| size_fault(&predicted, &observed)),
            loaded,
        })
    }
}

/// One agent's part of `dshlens instructions --json`.
pub(crate) fn column(binary: &Path, stage: &Stage, agent: &str, flags: &[String]) -> Result<Value> {
    let output = stage
        .command(binary)
        .args(["instructions", "--json", "--agent", agent])
        .args(flags)
        .stdin(Stdio::null())
        .output()?;
    ensure!(output.status.success(), "dshlens failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice::<Value>(&output.stdout)?["agents"][0].take())
}

/// What is wrong with a column, given what the agent really loaded.
pub(crate) fn fault(
    stage: &Stage,
    column: &Value,
    evidence: &str,
    real: Option<&[Expected]>,
) -> Option<String> {
    let due = if real.is_some() { evidence } else { "unavailable" };
    if column["evidence"] != due {
        return Some(format!(
            "the column is {}, not {due}: {}",
            column["evidence"], column["diagnostics"]
        ));
    }
    let real = real?;
    let mut reported: Vec<Expected> =
        sources(column).filter_map(|source| visible(stage, column, source)).collect();
    let mut start = 0;
    for group in real.chunk_by(|a, b| a.any_order.is_some() && a.any_order == b.any_order) {
        if let Some(same_places) = reported.get_mut(start..start + group.len()) {
            same_places.sort_by(|a, b| a.path.cmp(&b.path));
        }
        start += group.len();
    }
    let real = describe(real);
    let reported = describe(&reported);
    (real != reported).then(|| format!("\n  real:      {real}\n  {evidence}: {reported}"))
}

/// The records hold exact sizes, so they also test where a budget cuts.
fn size_fault(predicted: &Value, observed: &Value) -> Option<String> {
    sources(observed)
        .filter(|seen| seen["changed"] == true || seen.get("bytes").is_some())
        .find_map(|seen| {
            // A file may arrive twice, and be cut in two ways.
            let foreseen: Vec<_> = sources(predicted)
                .filter(|source| {
                    source["path"] == seen["path"] && source["truncated"] == seen["truncated"]
                })
                .collect();
            let differs = |it: &&Value| {
                ["bytes", "digest", "cut", "changed"].iter().any(|key| it[key] != seen[key])
            };
            let foreseen = foreseen.first().filter(|_| foreseen.iter().all(differs));
            foreseen.map(|foreseen| format!("\n  predicted: {foreseen}\n  observed:  {seen}"))
        })
}

fn sources(column: &Value) -> impl Iterator<Item = &Value> {
    column["sources"].as_array().into_iter().flatten()
}

/// A source as it would show in the model's request: only by its marks.
fn visible(stage: &Stage, column: &Value, source: &Value) -> Option<Expected> {
    let path = Path::new(source["path"].as_str()?);
    let mark = sightings::Mark::in_file(path)?;
    let is_cut = source["truncated"] == true;
    (!is_cut || source["bytes"].as_u64().is_none_or(|bytes| bytes >= mark.end as u64)).then(|| {
        Expected {
            path: name(stage, column, path),
            truncated: is_cut && mark.has_end,
            any_order: None,
        }
    })
}

/// Where the request names no files, all that hold one mark go by the first one's name.
fn name(stage: &Stage, column: &Value, path: &Path) -> String {
    let names_files = runners::of(column["agent"].as_str().unwrap_or_default()).names_files;
    let mark = sightings::Mark::in_file(path).filter(|_| !names_files);
    let first = mark.and_then(|mark| sightings::first_holder(stage, &mark.number));
    stage.relative(first.as_deref().unwrap_or(path))
}

/// The real files, less those of which the column says that its record cannot show them.
fn without_unconfirmed(stage: &Stage, column: &Value, real: &[Expected]) -> Vec<Expected> {
    let notes = column["diagnostics"].as_array().into_iter().flatten();
    if !notes.into_iter().any(|note| note["code"] == "partial-record") {
        return real.to_vec();
    }
    let names = |files: &Value, reason: Option<&str>| -> Vec<String> {
        let files = files.as_array().into_iter().flatten();
        let wanted = files.filter(|file| reason.is_none_or(|reason| file["reason"] == reason));
        wanted
            .filter_map(|file| Some(name(stage, column, Path::new(file["path"].as_str()?))))
            .collect()
    };
    let unconfirmed = names(&column["skipped"], Some("unconfirmed"));
    let observed = names(&column["sources"], None);
    // A file may arrive twice, and be in the record once.
    let mut rest =
        observed.iter().filter(|name| real.iter().any(|file| file.path == **name)).peekable();
    let is_due = |file: &&Expected| {
        rest.next_if(|next| **next == file.path).is_some()
            || !(unconfirmed.contains(&file.path) || observed.contains(&file.path))
    };
    real.iter().filter(is_due).cloned().collect()
}

/// What is wrong with the skills and subagents of a column, given the marks that the model saw.
fn offer_fault(column: &Value, real: &BTreeSet<String>) -> Option<String> {
    let names = column["offered"].as_array().into_iter().flatten();
    let predicted: BTreeSet<_> =
        names.flat_map(|it| sightings::offer_marks(&it["name"].to_string())).collect();
    let missed: Vec<_> = real.difference(&predicted).collect();
    let invented: Vec<_> = predicted.difference(real).collect();
    (predicted != *real)
        .then(|| format!("offered but not predicted: {missed:?}; predicted only: {invented:?}"))
}

fn describe(files: &[Expected]) -> String {
    let names: Vec<_> = files
        .iter()
        .map(|file| format!("{}{}", file.path, if file.truncated { " [cut]" } else { "" }))
        .collect();
    names.join(", ")
}
