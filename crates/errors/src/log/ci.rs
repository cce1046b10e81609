//! The lines with which CI systems mark their steps.

use std::ops::Range;

use crate::text::{Line, line_start, without_escapes};

pub(super) enum Marker {
    /// An earlier step that has not failed has passed.
    Start {
        name: String,
        command: String,
    },
    /// The step's last line, which had no line feed of its own before the marker.
    Output(String),
    EndOfOutput,
    Status(i32),
    /// The step's output stops, and nothing says how it ended.
    CutOff,
    /// A line of output that the system calls an error.
    Error(String),
    /// A line that is neither output nor news.
    Skip,
}

#[derive(Default)]
enum State {
    #[default]
    Searching,
    /// In the Travis step with this id. A script may time parts of its own with the same marks.
    Travis(String),
    /// GitHub Actions lists a step's script and environment before its output.
    GitHubHeader,
    GitLab {
        is_in_script: bool,
    },
    Jenkins {
        stage: String,
        awaits_command: bool,
    },
}

pub(super) struct Splitter {
    state: State,
    /// Whether the text is known to be one command's, in which Travis's marks are the script's own.
    is_one_command: bool,
}

impl Splitter {
    pub(super) fn new(is_one_command: bool) -> Self {
        Self { state: State::Searching, is_one_command }
    }

    /// The next line of `text` that may be a marker.
    pub(super) fn next_candidate(&self, text: &str) -> Option<Range<usize>> {
        let hit = match self.state {
            State::Searching | State::Travis(_) => {
                let marks = regex!(
                    r#"travis_time:|:start:worker_info|xited with |##\[|Post job cleanup|gitlab-runner|"step_script"|\[Pipeline\]"#
                );
                marks.find(text)?.start()
            }
            _ if text.is_empty() => return None,
            _ => 0,
        };
        let start = line_start(text, hit);
        Some(start..text[hit..].find('\n').map_or(text.len(), |end| hit + end + 1))
    }

    /// Nothing for a line of ordinary output.
    pub(super) fn read(&mut self, raw: &str) -> Vec<Marker> {
        if raw.contains("travis_time:") {
            return if self.is_one_command { Vec::new() } else { self.travis_time(raw) };
        }
        // The next job, in logs that were joined. The last was cut off in this step.
        if matches!(self.state, State::Travis(_)) && raw.contains("travis_fold:start:worker_info") {
            self.state = State::Searching;
            return vec![Marker::CutOff];
        }
        let whole = without_escapes(raw.trim_end().rsplit('\r').next().unwrap_or_default());
        // These marks look like the prefixes that splitting takes off.
        let mark = whole.find("##[").or_else(|| whole.find("[Pipeline]"));
        let line = mark.map_or_else(|| Line::split(&whole).text, |start| &whole[start..]);
        let marker = match &mut self.state {
            State::GitHubHeader => self.github_header(line),
            State::GitLab { .. } => self.gitlab(line),
            State::Jenkins { .. } => self.jenkins(line),
            State::Travis(_) => None,
            State::Searching => self.anywhere(line, &whole),
        };
        marker.into_iter().collect()
    }

    fn anywhere(&mut self, line: &str, whole: &str) -> Option<Marker> {
        if let Some(name) = line.strip_prefix("##[group]").filter(|name| name.starts_with("Run ")) {
            // `gh run view --log` puts the job and the step before each line.
            let columns = regex!(r"^([^\t]+)\t([^\t]+)\t").captures(whole);
            let step = columns.as_ref().map(|it| &it[2]).filter(|step| *step != "UNKNOWN STEP");
            let job = columns.as_ref().map(|it| format!("{} / ", &it[1])).unwrap_or_default();
            self.state = State::GitHubHeader;
            let is_action = regex!(r"^Run (?:[^ ]+/[^ ]+@[^ ]+|\./\.github/[^ ]+)$").is_match(name);
            let command = if is_action { "" } else { &name["Run ".len()..] };
            return Some(Marker::Start {
                name: job + step.unwrap_or(name),
                command: command.to_owned(),
            });
        }
        if let Some(name) = line
            .strip_prefix("##[section]Starting: ")
            .or((line == "Post job cleanup.").then_some(line))
        {
            return Some(Marker::Start { name: name.to_owned(), command: String::new() });
        }
        if let Some(said) = line.strip_prefix("##[error]") {
            let status = regex!(
                r"^(?:Process completed with exit code |[A-Za-z.]+ exited with code ')(-?[0-9]+)'?\.$"
            );
            let code = status.captures(said).and_then(|found| found[1].parse().ok());
            return Some(code.map_or_else(|| Marker::Error(said.to_owned()), Marker::Status));
        }
        if line.starts_with("Running with gitlab-runner")
            || line.starts_with("Executing \"step_script\"")
        {
            self.state = State::GitLab { is_in_script: line.starts_with("Executing") };
            return Some(Marker::Skip);
        }
        if line.starts_with("[Pipeline]") {
            self.state = State::Jenkins { stage: String::new(), awaits_command: false };
            return self.jenkins(line);
        }
        travis_status(line).filter(|_| !self.is_one_command)
    }

    fn travis_time(&mut self, raw: &str) -> Vec<Marker> {
        let mut markers = Vec::new();
        if let State::Travis(id) = &self.state {
            let Some(end) = raw.find(&format!("travis_time:end:{id}")) else { return markers };
            markers.extend([Marker::Output(format!("{}\n", &raw[..end])), Marker::EndOfOutput]);
            self.state = State::Searching;
            markers.extend(travis_status(&without_escapes(raw[end..].trim_end())));
        }
        let start = regex!(r"travis_time:start:([0-9A-Za-z_]+)\r*(?:\x1b?\[0K)?\$ ([^\r\n]*)");
        if let Some(found) = start.captures(raw) {
            self.state = State::Travis(found[1].to_owned());
            let command = without_escapes(&found[2]);
            markers.push(Marker::Start { name: command.clone(), command });
        }
        markers
    }

    fn github_header(&mut self, line: &str) -> Option<Marker> {
        if line.starts_with("##[") {
            self.state = State::Searching;
        }
        if line.starts_with("##[") && line != "##[endgroup]" {
            return self.anywhere(line, line);
        }
        Some(Marker::Skip)
    }

    /// The script stops at the first command that fails, and only the job's last line says so.
    fn gitlab(&mut self, line: &str) -> Option<Marker> {
        let State::GitLab { is_in_script } = &mut self.state else { return None };
        let is_after_script =
            regex!(r"^(?:Running after[_ ]script|Uploading artifacts|Saving cache|Cleaning up)");
        if line.starts_with("Executing \"") {
            *is_in_script = true;
            return Some(Marker::Skip);
        }
        if is_after_script.is_match(line) {
            *is_in_script = false;
            return Some(Marker::EndOfOutput);
        }
        if let Some(command) = line.strip_prefix("$ ").filter(|_| *is_in_script) {
            return Some(Marker::Start { name: command.to_owned(), command: command.to_owned() });
        }
        let failed = regex!(r"^ERROR: Job failed: .*exit (?:code|status) ([0-9]+)").captures(line);
        let code = failed.and_then(|found| found[1].parse().ok());
        code.or((line == "Job succeeded").then_some(0)).map(Marker::Status)
    }

    /// As with GitLab, the last command that ran is the one that failed.
    fn jenkins(&mut self, line: &str) -> Option<Marker> {
        let State::Jenkins { stage, awaits_command } = &mut self.state else { return None };
        if let Some(event) = line.strip_prefix("[Pipeline] ") {
            if let Some(name) = event.strip_prefix("{ (") {
                name.trim_end_matches(')').clone_into(stage);
            }
            *awaits_command =
                matches!(event, "sh" | "bat" | "powershell") && !stage.ends_with("Post Actions");
            return Some(Marker::EndOfOutput);
        }
        if std::mem::take(awaits_command) {
            let command = line.trim_start_matches("+ ");
            let name = if stage.is_empty() { command } else { stage };
            return Some(Marker::Start { name: name.to_owned(), command: command.to_owned() });
        }
        let failed = regex!(r"^ERROR: script returned exit code ([0-9]+)").captures(line);
        let code = failed.and_then(|found| found[1].parse().ok());
        code.or((line == "Finished: SUCCESS").then_some(0)).map(Marker::Status)
    }
}

fn travis_status(line: &str) -> Option<Marker> {
    let status = regex!(r#"" (?:failed and )?exited with ([0-9]+)(?:\.| during .*)$"#);
    status.captures(line)?[1].parse().ok().map(Marker::Status)
}
