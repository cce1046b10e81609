//! Reads a story, and holds the project's board against it after each command.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{World, system_path, tools};

type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Story {
    pub(crate) name: String,
    project: Option<String>,
    #[serde(default)]
    files: Files,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Step {
    Edit { edit: [String; 3] },
    Run { run: String, active: Option<Vec<String>>, health: Option<String> },
}

fn read<T: for<'a> Deserialize<'a>>(file: &str) -> T {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stories").join(file);
    toml::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

impl Story {
    pub(crate) fn all_in(file: &str) -> Vec<Self> {
        read::<BTreeMap<String, Vec<Self>>>(file).remove("story").unwrap()
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Run { run, .. } => Some(run.as_str()),
            Step::Edit { .. } => None,
        })
    }

    pub(crate) fn prepare(&self, world: &mut World) {
        let projects: BTreeMap<String, Files> = read("projects.toml");
        let shared = self.project.iter().flat_map(|name| &projects[name]);
        shared.chain(&self.files).for_each(|(path, text)| world.write(path, text));

        let installed = tools().join("stories");
        // Rustup's own `cargo` would look for its toolchains in the scratch home.
        let cargo = PathBuf::from(env!("CARGO")).with_file_name("");
        let node = which::which("node").unwrap().with_file_name("");
        let folders = [
            installed.join("bin"),
            installed.join("node_modules/.bin"),
            cargo,
            system_path().into(),
            node,
        ];
        world.environment.extend([
            ("PATH", std::env::join_paths(folders).unwrap()),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go").into()),
            ("npm_config_update_notifier", "false".into()),
            ("npm_config_offline", "true".into()),
        ]);
        assert!(world.command("git").args(["init", "-q"]).output().unwrap().status.success());
        // Node looks for packages in the folders above a project.
        std::os::unix::fs::symlink(
            tools().join("stories/node_modules"),
            world.home.join("node_modules"),
        )
        .unwrap();
    }

    /// `run` carries out a command and returns its output. The error is the story's first fault.
    pub(crate) fn play(
        &self,
        world: &World,
        mut run: impl FnMut(&str) -> String,
    ) -> Result<(), String> {
        for step in &self.steps {
            match step {
                Step::Edit { edit: [path, old, new] } => {
                    let text = fs::read_to_string(world.project.join(path)).unwrap();
                    assert!(text.contains(old), "{}: no {old:?} in {path}", self.name);
                    world.write(path, &text.replacen(old, new, 1));
                }
                Step::Run { run: command, active, health } => {
                    let output = run(command);
                    check(&world.board(), active.as_deref(), health.as_deref()).map_err(
                        |fault| format!("FAIL {}, after `{command}`: {fault}\n{output}", self.name),
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn check(board: &Value, active: Option<&[String]>, health: Option<&str>) -> Result<(), String> {
    let cards = board["cards"].as_array().unwrap().iter();
    let found: Vec<String> = cards.filter(|card| card["status"] == "active").map(summary).collect();
    if let Some(wanted) = active.filter(|wanted| !match_one_to_one(wanted, &found)) {
        return Err(format!("want {wanted:?}, got {found:?}"));
    }
    let actual = board["health"].as_str().unwrap();
    match health {
        Some(wanted) if !wanted.split('|').any(|it| it == actual) => {
            Err(format!("want {wanted}, got {actual} {found:?}"))
        }
        _ => Ok(()),
    }
}

fn summary(card: &Value) -> String {
    let text = |pointer| card.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let [kind, message, test, file] =
        ["/root_cause/type", "/root_cause/message", "/test", "/location/file"].map(text);
    format!("{kind} {message} {test} {file}:{}", card["location"]["line"])
}

fn match_one_to_one(patterns: &[String], texts: &[String]) -> bool {
    let Some((first, rest)) = patterns.split_first() else { return texts.is_empty() };
    let pattern = Regex::new(&format!("(?s){first}")).unwrap();
    (0..texts.len()).any(|index| {
        pattern.is_match(&texts[index])
            && match_one_to_one(rest, &[&texts[..index], &texts[index + 1..]].concat())
    })
}
