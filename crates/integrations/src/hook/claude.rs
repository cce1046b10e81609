//! Reads Claude Code's payloads, and the files in which it keeps long and background output.

use dshlens_errors::{Exit, Secrets};

use super::memory::{Job, MAX_READ_BYTES, Memory, read_from};
use super::{Execution, Payload};

/// Of output that it moves to a file, the model sees this much.
const PREVIEW_BYTES: usize = 2000;
const MAX_JOBS: usize = 32;

pub(super) fn executions(payload: &Payload, memory: &mut Memory) -> Vec<Execution> {
    let mut executions = Vec::new();
    memory.jobs.retain_mut(|job| {
        let Ok(news) = read_job(job) else { return false };
        let has_ended = news.as_ref().is_some_and(|it| it.exit.is_some());
        executions.extend(news);
        !has_ended
    });
    let before = memory.last_directory.clone();
    if payload.agent_id.is_none() {
        memory.last_directory = Some(payload.cwd.clone());
    }
    let Some(command) = payload.command() else { return executions };
    // After a success, `cwd` is where the command ended up.
    let has_moved = payload.hook_event_name == "PostToolUse"
        && (command.contains("cd ") || command.contains("pushd "));
    let directory = before.filter(|_| has_moved).unwrap_or_else(|| payload.cwd.clone());

    if let Some(path) = payload.text("/tool_response/backgroundOutputPath") {
        let command = Secrets::from_env(std::env::vars_os()).redact(command).into_owned();
        memory.jobs.drain(..(memory.jobs.len() + 1).saturating_sub(MAX_JOBS));
        memory.jobs.push(Job { command, directory, output_path: path.to_owned(), bytes_read: 0 });
    } else {
        let command = command.to_owned();
        let blank = Execution {
            command,
            directory,
            output: String::new(),
            has_gap: false,
            exit: None,
            shown: None,
        };
        executions.extend(match payload.text("/error") {
            Some(error) => failure(payload, error, blank),
            None => success(payload, blank),
        });
    }
    executions
}

fn success(payload: &Payload, blank: Execution) -> Option<Execution> {
    let response = &payload.rest["tool_response"];
    let stdout = response["stdout"].as_str()?;
    let exit = Some(if response["interrupted"] == true {
        Exit::Interrupted
    } else {
        // It explains a status of 1 that is an answer, as that of `grep` with no match.
        Exit::Code(response["returnCodeInterpretation"].is_string().into())
    });
    let Some(path) = response["persistedOutputPath"].as_str() else {
        let output = format!("{stdout}\n{}", response["stderr"].as_str().unwrap_or_default());
        return Some(Execution { output, exit, ..blank });
    };
    let whole = read_from(path, 0).ok();
    Some(Execution {
        has_gap: whole.as_ref().is_none_or(|bytes| bytes.len() as u64 == MAX_READ_BYTES),
        output: whole
            .map_or_else(|| stdout.to_owned(), |it| String::from_utf8_lossy(&it).into_owned()),
        shown: Some(stdout[..stdout.floor_char_boundary(PREVIEW_BYTES)].to_owned()),
        exit,
        ..blank
    })
}

/// A call that was refused has an error too, and no status.
fn failure(payload: &Payload, error: &str, blank: Execution) -> Option<Execution> {
    let (first, output) = error.split_once('\n').unwrap_or((error, ""));
    let code = first.strip_prefix("Exit code ")?.parse().ok()?;
    let exit =
        if payload.rest["is_interrupt"] == true { Exit::Interrupted } else { Exit::Code(code) };
    let has_gap = output.contains(" characters truncated] ...");
    Some(Execution { output: output.to_owned(), has_gap, exit: Some(exit), ..blank })
}

/// All of a job's output once it has ended, and until then the lines that are new.
fn read_job(job: &mut Job) -> std::io::Result<Option<Execution>> {
    let mut bytes = read_from(&job.output_path, job.bytes_read)?;
    let exit = exit_in(&String::from_utf8_lossy(&bytes));
    if exit.is_some() {
        bytes = read_from(&job.output_path, 0)?;
    } else {
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        job.bytes_read += bytes.len() as u64;
    }
    let output = String::from_utf8_lossy(&bytes);
    let ending = output.rfind("[exited with code ").filter(|_| exit.is_some());
    Ok((!bytes.is_empty()).then(|| Execution {
        command: job.command.clone(),
        directory: job.directory.clone(),
        output: output[..ending.unwrap_or(output.len())].to_owned(),
        has_gap: exit.is_some() && bytes.len() as u64 == MAX_READ_BYTES,
        exit,
        shown: Some(String::new()),
    }))
}

fn exit_in(output: &str) -> Option<Exit> {
    let (_, code) = output.trim_end().strip_suffix(']')?.rsplit_once("[exited with code ")?;
    code.parse().ok().map(Exit::Code)
}
