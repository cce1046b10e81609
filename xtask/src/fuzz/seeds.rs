//! Each target's first inputs, made from the repository's fixtures.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::Target;
use crate::shell::root;

/// A short input is quick, and a mutation is likelier to land where it matters.
const ROWS_PER_SEED: usize = 6;

pub(super) fn of(target: Target) -> Result<Vec<Vec<u8>>> {
    Ok(match target {
        Target::Scanner => files("crates/errors/tests/cases", "log")?,
        Target::CiLog => {
            let logs = files("crates/errors/tests/cases", "log")?;
            let around = fs::read_to_string(root().join("fuzz/samples/steps.txt"))?;
            let in_step = |(log, step): (&Vec<u8>, &str)| {
                step.replace("{output}\n", &String::from_utf8_lossy(log)).into()
            };
            logs.iter().zip(around.split("\n\n").cycle()).map(in_step).collect()
        }
        Target::Rules => {
            let files = files("crates/errors/src/matchers/data", "toml")?;
            files.iter().map(|file| as_users_rules(&String::from_utf8_lossy(file))).collect()
        }
        Target::Command => commands()?,
        Target::Keys => vec![b"a\x1b[1;5D\x1b[13;2u\x1b[200~b\r\n\x1b[201~\x1bOA\r".to_vec()],
        Target::Markdown => {
            let pages = files("docs", "md")?.concat();
            pages.chunks(1000).map(<[u8]>::to_vec).collect()
        }
        Target::Instructions => {
            let cases = files("crates/dshlens/tests/instructions/cases", "json")?;
            let trees = cases.iter().map(|case| tree(case));
            let records = fs::read(root().join("fuzz/samples/records.txt"))?;
            trees
                .chain([Ok(records)])
                .chain([2, 4].map(ignored_but_tracked).map(Ok))
                .collect::<Result<_>>()?
        }
        Target::SessionLog => {
            let plain: Vec<_> = logs()?.iter().flat_map(|log| excerpts(log)).collect();
            let compressed = plain.iter().take(4).map(|log| zstd::encode_all(&log[..], 1));
            [compressed.collect::<Result<_, _>>()?, plain].concat()
        }
        Target::Protocol => {
            let news = fs::read_to_string(root().join("fuzz/samples/news.jsonl"))?;
            let opened = news.lines().next().unwrap_or_default();
            let live = logs()?.into_iter().map(|log| as_news(opened, &log));
            let mut seeds: Vec<_> = live.flat_map(|news| excerpts(&news)).collect();
            seeds.push(news.into());
            seeds
        }
    })
}

fn files(folder: &str, extension: &str) -> Result<Vec<Vec<u8>>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(root().join(folder))? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths.iter().map(|path| Ok(fs::read(path)?)).collect()
}

/// A built-in file's matchers, with its examples as the log.
fn as_users_rules(file: &str) -> Vec<u8> {
    let (matchers, examples) = file.split_once("[[example]]").unwrap_or((file, ""));
    format!("{}\x0c{examples}", matchers.replace("[[matcher]]", "[[errors.matcher]]")).into()
}

/// What the stories of everyday work run, each with one of two project files.
fn commands() -> Result<Vec<Vec<u8>>> {
    const FILES: [&str; 2] = [
        "PY := python3\ncheck test: lint\n\t@$(PY) -m pytest $@\nlint:\n\t-ruff check .\n",
        r#"{"name": "api", "scripts": {"pretest": "tsc", "test": "npm run unit", "unit": "jest"}}"#,
    ];
    let stories = String::from_utf8(files("crates/dshlens/tests/stories", "toml")?.concat())?;
    let commands = stories.split("run = ").skip(1).filter_map(|rest| {
        serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok()
    });
    let with_file = |(command, file)| format!("{command}\x0c{file}").into();
    Ok(commands.zip(FILES.iter().cycle()).map(with_file).collect())
}

/// A case's text files, in the form that the `instructions` target reads.
fn tree(case: &[u8]) -> Result<Vec<u8>> {
    let case: Value = serde_json::from_slice(case)?;
    let files = case["files"].as_object().into_iter().flatten();
    let file = |(path, content): (&String, &Value)| {
        Some(format!("\x0c{path}\n{}", content.as_str()?.replace("{root}", "")))
    };
    Ok(files.filter_map(file).collect::<String>().into())
}

/// With one entry in this version of git's index.
fn ignored_but_tracked(version: u8) -> Vec<u8> {
    let texts = "\x0chome/work/repo/.gitignore\n[a-c]/\n!*.md\n\x0chome/work/repo/a/AGENTS.md\nText.\
        \x0chome/work/repo/.git/index\nDIRC";
    let name: &[u8] = if version == 4 { b"\0a/AGENTS.md" } else { b"a/AGENTS.md" };
    [texts.as_bytes(), &[0, 0, 0, version, 0, 0, 0, 1], &[0; 61], &[11], name, &[0; 8]].concat()
}

fn logs() -> Result<Vec<String>> {
    let folders =
        ["crates/dshlens/tests/instructions/records", "crates/dshlens/tests/terminal/logs"];
    let mut logs = vec![fs::read_to_string(root().join("fuzz/samples/work.jsonl"))?];
    for folder in folders {
        let texts = files(folder, "jsonl")?.into_iter().flat_map(String::from_utf8);
        logs.extend(texts.filter(|text| text.contains("\"seq\"")));
    }
    Ok(logs)
}

/// A few lines at a time, each time under the first line.
fn excerpts(text: &str) -> Vec<Vec<u8>> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let Some((first, rest)) = lines.split_first() else { return Vec::new() };
    rest.chunks(ROWS_PER_SEED).map(|rows| format!("{first}{}", rows.concat()).into()).collect()
}

/// A log's events as the plugin would send them.
fn as_news(opened: &str, log: &str) -> String {
    let news = log.lines().skip(1).map(|event| {
        let params = format!(r#"{{"session":"s","presented":{{"event":{event}}}}}"#);
        format!("{{\"method\":\"session/event\",\"params\":{params}}}\n")
    });
    format!("{opened}\n{}", news.collect::<String>())
}
