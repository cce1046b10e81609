//! Starts the real agents with a dummy key, no telemetry, and a scripted model on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use dshlens_scripted::{Endpoint, Reply, Request};
use serde_json::{Value, json};

use super::Stage;
use super::runners::{self, Setting, codex_settings};

const PROMPT: &str = "Say done.";
const DEADLINE: Duration = Duration::from_secs(180);

pub(crate) struct Agents {
    programs: PathBuf,
    cache: tempfile::TempDir,
}

/// A child that does not outlive its use.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Agents {
    pub(crate) fn new(programs: &Path) -> Result<Self> {
        for agent in super::AGENTS {
            ensure!(
                programs.join(agent).is_file(),
                "{agent} is not installed; run `cargo xtask setup`"
            );
        }
        Ok(Self { programs: programs.to_owned(), cache: tempfile::tempdir()? })
    }

    /// Has `agent` read the case's touched files, one per turn. `words` take the prompt's place.
    /// Gives the model's requests, or else what the agent said when it refused to start.
    pub(crate) fn run(
        &self,
        stage: &Stage,
        agent: &str,
        words: &[&str],
    ) -> Result<Result<Vec<Request>, String>> {
        let runner = runners::of(agent);
        let reads: Vec<_> =
            stage.case.touch.iter().map(|file| (runner.read)(&stage.path(file))).collect();
        let turn = AtomicUsize::new(0);
        let model = Endpoint::start(move |request| {
            let read =
                is_turn(request).then(|| reads.get(turn.fetch_add(1, Ordering::Relaxed))).flatten();
            read.cloned().unwrap_or_else(|| Reply::new().text("Done."))
        })?;
        let log_path = stage.path("tmp/agent.log");
        let log = fs::File::create(&log_path)?;
        let mut command = stage.command(&self.programs.join(agent));
        (runner.prepare)(
            &mut command,
            &Setting { stage, url: &model.url(), cache: self.cache.path() },
        )?;
        command.args(if words.is_empty() { &[PROMPT] } else { words });
        command.args(stage.case.args.get(agent).into_iter().flatten().map(|word| stage.fill(word)));
        let mut child =
            Running(command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?);
        let started = Instant::now();
        let status = loop {
            match child.0.try_wait()? {
                Some(status) => break status,
                None if started.elapsed() > DEADLINE => bail!("{agent} did not finish"),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let requests: Vec<_> = model.requests().into_iter().filter(is_turn).collect();
        let said = String::from_utf8_lossy(&fs::read(log_path)?).into_owned();
        if status.code() == Some(1) && requests.is_empty() {
            return Ok(Err(said));
        }
        let is_complete = !words.is_empty() || requests.len() == stage.case.touch.len() + 1;
        ensure!(
            status.success() && is_complete,
            "{agent} ended with {status} after {} requests: {said}",
            requests.len()
        );
        Ok(Ok(requests))
    }

    /// Codex names no files in its request, but its app server lists them.
    pub(crate) fn codex_sources(&self, stage: &Stage) -> Result<Vec<PathBuf>> {
        let model = Endpoint::start(|_| Reply::new())?;
        let mut command = stage.command(&self.programs.join("codex"));
        command.args(codex_settings(&model.url())).arg("app-server").env("SCRIPTED_KEY", "dummy");
        let mut server = Running(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?,
        );
        let (mut input, output) =
            server.0.stdin.take().zip(server.0.stdout.take()).context("no pipes")?;
        for message in [
            json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "conform", "version": "1"}}}),
            json!({"method": "initialized"}),
            json!({"id": 2, "method": "thread/start", "params": {"ephemeral": true}}),
        ] {
            writeln!(input, "{message}")?;
        }
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut replies = BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str::<Value>(&line).ok());
            sender.send(replies.find(|reply| reply["id"] == 2))
        });
        let reply = receiver.recv_timeout(DEADLINE)?.context("Codex's app server ended early")?;
        serde_json::from_value(reply["result"]["instructionSources"].clone())
            .with_context(|| format!("Codex's app server said {reply}"))
    }
}

fn is_turn(request: &Request) -> bool {
    request.offers_tools() || request.path.ends_with("/responses")
}
