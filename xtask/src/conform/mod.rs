//! `cargo xtask conform`: sets `dshlens instructions` against the real, pinned agents.

mod rig;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{self, root, tools};
use crate::{setup, suite};
use rig::{AGENTS, Case, Rig};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Case files to run in place of random layouts
    cases: Vec<PathBuf>,
    /// How many random layouts to run
    #[arg(long, default_value_t = 300, conflicts_with = "cases")]
    count: u64,
    /// The first layout's seed
    #[arg(long, default_value_t = 0, conflicts_with = "cases")]
    seed: u64,
    /// Only this agent; repeatable
    #[arg(long = "agent", value_parser = AGENTS)]
    agents: Vec<String>,
    /// Write what the agents loaded into the case files
    #[arg(long, requires = "cases")]
    record: bool,
    /// Test this binary, here and now, instead of building one and leaving the network
    #[arg(long)]
    binary: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let Some(binary) = &args.binary else { return build_and_rerun_offline() };
    let rig = Rig::new(&binary.canonicalize()?, &tools().join("bin"))?;
    let agents: Vec<&str> = AGENTS
        .into_iter()
        .filter(|agent| args.agents.is_empty() || args.agents.iter().any(|wanted| wanted == agent))
        .collect();
    let mut tally = Tally {
        agents: agents.iter().map(|&agent| (agent, Score::default())).collect(),
        layouts: 0,
    };
    for path in &args.cases {
        let case = tally.run(&rig, Case::read(path)?, &path.display().to_string())?.0;
        if args.record {
            case.write(path)?;
        }
    }
    for seed in
        (args.seed..).take(if args.cases.is_empty() { usize::try_from(args.count)? } else { 0 })
    {
        let (case, differs) = tally.run(&rig, rig::layout(seed), &format!("seed {seed}"))?;
        if differs {
            println!("  kept as {}", keep(&case, seed)?.display());
        }
    }
    tally.conclude()
}

fn build_and_rerun_offline() -> Result<()> {
    setup::run()?;
    let dshlens = shell::build_dshlens("dev")?;
    let this = std::env::current_exe()?;
    let mut rerun = suite::offline(this.to_str().context("xtask's path is not Unicode")?);
    rerun.args(std::env::args_os().skip(1)).arg("--binary").arg(dshlens);
    shell::run(rerun.current_dir(std::env::current_dir()?))
}

fn keep(case: &Case, seed: u64) -> Result<PathBuf> {
    let folder = Path::new("target/conform");
    fs::create_dir_all(root().join(folder))?;
    let path = folder.join(format!("seed-{seed}.json"));
    case.write(&root().join(&path))?;
    Ok(path)
}

struct Tally<'a> {
    agents: Vec<(&'a str, Score)>,
    layouts: usize,
}

#[derive(Default)]
struct Score {
    predicted: usize,
    observed: usize,
    files: usize,
    offered: usize,
    cuts: usize,
    refusals: usize,
}

impl Tally<'_> {
    /// Gives the case with what the agents loaded, and whether dshlens got anything wrong.
    fn run(&mut self, rig: &Rig, mut case: Case, name: &str) -> Result<(Case, bool)> {
        let mut differs = false;
        self.layouts += 1;
        for (agent, score) in &mut self.agents {
            let trial = rig.trial(&case, agent).with_context(|| format!("{name}, {agent}"))?;
            score.predicted += usize::from(trial.prediction_fault.is_none());
            score.observed += usize::from(trial.observation_fault.is_none());
            score.refusals += usize::from(trial.loaded.is_none());
            score.files += trial.loaded.iter().flatten().count();
            score.offered += trial.offered;
            score.cuts += trial.loaded.iter().flatten().filter(|file| file.truncated).count();
            for fault in trial.prediction_fault.iter().chain(&trial.observation_fault) {
                println!("{name}, {agent}: {fault}");
                differs = true;
            }
            case.expect.remove(*agent);
            case.expect.extend(trial.loaded.map(|loaded| (agent.to_string(), loaded)));
        }
        if self.layouts.is_multiple_of(25) {
            eprintln!("{} layouts done", self.layouts);
        }
        Ok((case, differs))
    }

    fn conclude(&self) -> Result<()> {
        let layouts = self.layouts;
        println!(
            "\n| Agent | Predicted right | Observed right | Files loaded | Skills and subagents | Cut | Refused to start |\n|---|---|---|---|---|---|---|"
        );
        for (agent, Score { predicted, observed, files, offered, cuts, refusals }) in &self.agents {
            println!(
                "| {agent} | {predicted}/{layouts} | {observed}/{layouts} | {files} | {offered} | {cuts} | {refusals} |"
            );
        }
        ensure!(
            self.agents
                .iter()
                .all(|(_, score)| score.predicted == layouts && score.observed == layouts),
            "dshlens differs from the real agents"
        );
        Ok(())
    }
}
