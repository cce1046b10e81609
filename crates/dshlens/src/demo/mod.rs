//! `--demo`: real DSH in a scratch home and a sample repository, against the scripted model.

mod story;

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use dshlens_harness::launch::Launch;
use dshlens_scripted::Endpoint;
use dshlens_tui::{Options, Start};
use tempfile::TempDir;

macro_rules! samples {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("sample/", $path, ".txt")))),*] };
}

/// Stored with a `.txt` ending, so that no agent or linter here takes them for this project's own.
const SAMPLE: &[(&str, &str)] =
    samples!["AGENTS.md", "CLAUDE.local.md", "cart.py", "soak.py", "test_cart.py"];

/// Switches off everything that DSH would send anywhere but to the model.
const QUIET_PATCH: &str = include_str!("quiet.patch.json");

/// The scratch folder and the endpoint both end when this is dropped.
pub(crate) struct Demo {
    _scratch: TempDir,
    root: PathBuf,
    endpoint: Endpoint,
}

impl Demo {
    pub(crate) fn prepare() -> Result<Self> {
        which::which("python3").context("its sample project needs python3 on PATH")?;
        let scratch = tempfile::Builder::new().prefix("dshlens-demo-").tempdir()?;
        let root = scratch.path().canonicalize()?;
        fs::create_dir_all(root.join("shop/.git"))?;
        for (path, text) in SAMPLE {
            fs::write(root.join("shop").join(path), text)?;
        }
        fs::write(root.join("quiet.patch.json"), QUIET_PATCH)?;
        let script = story::script();
        Ok(Self {
            _scratch: scratch,
            root,
            endpoint: Endpoint::start(move |request| script.answer(request))?,
        })
    }

    /// Keeps the user's DSH and flags, and none of their home, keys or environment.
    pub(crate) fn options(&self, usual: Options) -> Options {
        let mut environment: Vec<(OsString, OsString)> = vec![
            ("HOME".into(), self.root.clone().into()),
            ("TMPDIR".into(), self.root.clone().into()),
            ("DEEPSEEK_BASE_URL".into(), self.endpoint.url().into()),
            ("DEEPSEEK_API_KEY".into(), "scripted".into()),
            ("DSH_TELEMETRY_DISABLED".into(), "1".into()),
        ];
        environment
            .extend(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LANG"));
        let patches = [self.root.join("quiet.patch.json")].into_iter().chain(usual.launch.patches);
        Options {
            launch: Launch {
                program: usual.launch.program,
                home: self.root.join("dsh"),
                profile: usual.launch.profile,
                cwd: self.root.join("shop"),
                patches: patches.collect(),
                environment: Some(environment),
            },
            start: Start::New,
            prompt: usual.prompt.or_else(|| Some(story::PROMPT.to_owned())),
            state_folder: Some(self.root.join("state")),
            demo: true,
            ..usual
        }
    }
}
