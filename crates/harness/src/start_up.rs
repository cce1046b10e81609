//! What DSH says on stderr while it starts, with the remedy where one is known.

use std::fs;

const MAX_WARNING_LINES: usize = 12;

pub(crate) fn warnings(stderr: &str) -> Vec<String> {
    let is_noise = |line: &str| {
        let line = line.trim_start();
        line.is_empty()
            || line.starts_with("at ")
            || line.starts_with("(node:")
            || line.starts_with("(Use `")
    };
    let lines: Vec<&str> =
        stderr.lines().filter(|line| !is_noise(line)).take(MAX_WARNING_LINES).collect();
    if lines.is_empty() {
        return Vec::new();
    }
    let said = format!("DSH warns: {}", lines.join("\n").trim_start_matches("dsh: "));
    let remedy = stderr.contains("dsh-subagent-").then(|| {
        "As published, the providers for other agents import `resolveChildCwd`, which DSH 0.2.1 \
         dropped. They load once that call is replaced with `request.cwd`: see docs/providers.md."
            .to_owned()
    });
    [said].into_iter().chain(remedy).collect()
}

/// If DSH stopped over a variable in a `.env` file: the file, the line and the remedy.
pub fn refusal_of_env_file(stderr: &str) -> Option<String> {
    let (before, after) = stderr.split_once(".env sets \"")?;
    let path = format!("{}.env", before.rsplit_once("dsh: ")?.1);
    let (name, _) = after.split_once('"')?;
    let sets_it = |line: &str| {
        let line = line.trim_start();
        line.strip_prefix("export ")
            .unwrap_or(line)
            .split_once('=')
            .is_some_and(|(key, _)| key.trim() == name)
    };
    let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
    let line =
        text.lines().position(sets_it).map(|index| format!(":{}", index + 1)).unwrap_or_default();
    Some(format!(
        "{path}{line} sets {name}, and DSH does not start where a .env file does. Take that line \
         out and export {name} in your shell, or keep it in a file of another name, such as .env.local."
    ))
}
