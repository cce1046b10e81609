//! A scratch home and project, a scripted endpoint, and an environment that holds nothing else.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use dshlens_harness::launch::Launch;
use dshlens_harness::log::{Log, Store};
use dshlens_scripted::{Endpoint, Script};
use serde_json::Value;
use tempfile::TempDir;

use super::Terminal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dshlens");

/// The folder that `cargo xtask setup` fills.
pub fn tools() -> PathBuf {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools");
    assert!(tools.join("bin/dsh").exists(), "DSH is not installed: run `cargo xtask setup`");
    tools.canonicalize().unwrap()
}

/// A PATH with the system's programs, but no dshlens, DSH or other agent that is installed there.
pub fn system_path() -> String {
    tools().join("system").display().to_string()
}

pub struct World {
    _scratch: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub endpoint: Endpoint,
    pub environment: BTreeMap<&'static str, OsString>,
    patches: Vec<PathBuf>,
}

impl World {
    pub fn new(script: Script) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let project = home.join("project");
        fs::create_dir_all(project.join(".git")).unwrap();
        let endpoint = Endpoint::start(move |request| script.answer(request)).unwrap();
        let environment = BTreeMap::from([
            ("HOME", home.clone().into()),
            ("PATH", system_path().into()),
            ("TERM", "xterm-256color".into()),
            ("LANG", "C.UTF-8".into()),
            ("DSHLENS_DSH", tools().join("bin/dsh").into()),
            ("DSH_TELEMETRY_DISABLED", "1".into()),
            ("DEEPSEEK_API_KEY", "dummy".into()),
            ("DEEPSEEK_BASE_URL", endpoint.url().into()),
        ]);
        let world =
            Self { _scratch: scratch, home, project, endpoint, environment, patches: Vec::new() };
        // A patch in DSH's home applies to every profile.
        write(
            &world.dsh_home().join("cordis.patch.yml"),
            include_str!("../../src/demo/quiet.patch.json"),
        );
        world
    }

    pub fn dsh_home(&self) -> PathBuf {
        self.home.join(".dsh")
    }

    pub fn state_folder(&self) -> PathBuf {
        let is_mac = cfg!(target_os = "macos");
        self.home
            .join(if is_mac { "Library/Application Support" } else { ".local/state" })
            .join("dshlens")
    }

    /// Passes these rows with `--patch` at every start.
    pub fn patch(&mut self, rows: &Value) {
        let path = self.home.join(format!("patch-{}.json", self.patches.len()));
        write(&path, &rows.to_string());
        self.patches.push(path);
    }

    /// Loads a plugin with this source at every start.
    pub fn add_plugin(&mut self, name: &str, source: &str) {
        let path = self.home.join(format!("{name}.mjs"));
        write(&path, source);
        self.patch(&serde_json::json!([{"insert": [{"id": name, "name": path}]}]));
    }

    /// Writes a file in the project.
    pub fn write(&self, path: &str, text: &str) {
        write(&self.project.join(path), text);
    }

    pub fn arguments(&self, args: &[&str]) -> Vec<OsString> {
        let patches = self.patches.iter().flat_map(|patch| ["--patch".into(), patch.into()]);
        patches.chain(args.iter().map(OsString::from)).collect()
    }

    /// Any program, with this world's environment and no terminal.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(&self.project);
        command
    }

    /// What `dshlens errors list --all --json` prints in the project.
    pub fn board(&self) -> Value {
        let listed =
            self.command(BINARY).args(["errors", "list", "--all", "--json"]).output().unwrap();
        serde_json::from_slice(&listed.stdout).unwrap_or_else(|_| panic!("{listed:?}"))
    }

    /// Every row that DSH has written to the logs of the project's sessions.
    pub fn logged(&self) -> String {
        let mut rows = String::new();
        for entry in Store::in_home(&self.dsh_home()).sessions_in(&self.project) {
            let Ok(mut log) = Log::open(&entry.path) else { continue };
            while let Ok(Some(row)) = log.next_row() {
                rows += row;
                rows += "\n";
            }
        }
        rows
    }

    /// Any program, in an 80×24 terminal.
    pub fn run(&self, program: &str, args: Vec<OsString>) -> Terminal {
        let command = pty_process::blocking::Command::new(program).args(args);
        Terminal::spawn(command.env_clear().envs(&self.environment).current_dir(&self.project))
    }

    /// DSH with the plugin, and no frontend.
    pub fn launch(&self) -> Launch {
        let environment = self.environment.iter().map(|(name, value)| (name.into(), value.clone()));
        Launch {
            profile: "dshlens".to_owned(),
            program: tools().join("bin/dsh"),
            home: self.dsh_home(),
            cwd: self.project.clone(),
            patches: self.patches.clone(),
            environment: Some(environment.collect()),
        }
    }

    pub fn start(&self, args: &[&str]) -> Terminal {
        self.run(BINARY, self.arguments(args))
    }

    /// Starts dshlens and waits until it has a session.
    pub fn ready(&self) -> Terminal {
        let terminal = self.start(&[]);
        terminal.wait_idle();
        terminal
    }

    /// The body of the model's latest request, as text.
    pub fn last_request(&self) -> String {
        self.endpoint.requests().last().expect("no request reached the model").body.to_string()
    }

    /// Whether the model's latest request holds exactly this text from the user.
    pub fn model_got(&self, text: &str) -> bool {
        self.endpoint.requests().last().is_some_and(|request| request.user_texts().contains(&text))
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
