//! `dshlens` with no subcommand: the terminal.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use dshlens_harness::launch::Launch;
use dshlens_harness::log::Store;
use dshlens_harness::protocol::{Call, Hello};
use dshlens_harness::{SessionId, profile};
use dshlens_lens::start_flags::StartFlags;
use dshlens_term::tty;
use dshlens_tui::{Draft, Ending, Options, Report, Start};

use crate::demo::Demo;
use crate::dsh;
use crate::output::tell;
use dshlens_project::folders;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The first prompt
    pub(crate) prompt: Option<String>,

    /// The first prompt, whatever it looks like
    #[arg(last = true, value_name = "WORDS", conflicts_with = "prompt")]
    words: Vec<String>,

    /// Work in this directory
    #[arg(short = 'C', value_name = "DIR")]
    directory: Option<PathBuf>,

    /// Continue a session; without ID, pick one from a list
    #[arg(long, value_name = "ID", num_args = 0..=1)]
    resume: Option<Option<String>>,

    /// Continue the last session in this directory
    #[arg(short = 'c', long = "continue", conflicts_with = "resume")]
    continues: bool,

    /// Use this model, as MODEL or PROVIDER/MODEL, and leave the default as it is
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,

    /// Start with this preset, such as read-only
    #[arg(long, value_name = "PRESET")]
    permission: Option<String>,

    /// Attach an image to the first prompt; may be repeated
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,

    /// Work in a new git worktree; --worktree=NAME names its branch
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true)]
    worktree: Option<Option<String>>,

    /// The DSH profile that holds the settings, routes and plugins
    #[arg(long, value_name = "NAME", default_value = profile::NAME, value_parser = profile_name)]
    profile: String,

    /// Run one task and print the reply; what is piped in is added to the prompt
    #[arg(short = 'p', long)]
    print: bool,

    /// With --print, print JSON
    #[arg(long, requires = "print")]
    json: bool,

    /// Try dshlens without a key: real DSH and a scripted model, in a scratch folder
    #[arg(long, conflicts_with_all = ["resume", "continues", "directory", "print", "worktree"])]
    demo: bool,

    #[command(flatten)]
    dsh: dsh::Args,
}

fn profile_name(name: &str) -> Result<String, &'static str> {
    let is_plain =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_plain.then(|| name.to_owned()).ok_or("use letters, digits and hyphens")
}

impl Args {
    pub(crate) fn run(self) -> Result<ExitCode> {
        if self.print {
            return crate::print::run(self.options()?, self.json);
        }
        if let Some(reason) = tty::unusable() {
            bail!(
                "{reason}, and dshlens is interactive. Run it in a terminal (over ssh, add -t); for \
                 one unattended task there is --print"
            );
        }
        let options = self.options()?;
        if self.demo {
            return run_demo(options);
        }
        let report = dshlens_tui::run(options.clone())?;
        let wants_demo = matches!(report.ending, Ending::Demo);
        let code = self.conclude(report, &options);
        if wants_demo { run_demo(Options { prompt: None, ..options }) } else { code }
    }

    fn options(&self) -> Result<Options> {
        let directory = self.directory.clone().unwrap_or_else(|| ".".into());
        let cwd = (directory.canonicalize())
            .with_context(|| format!("cannot work in {}", directory.display()))?;
        ensure!(cwd.is_dir(), "cannot work in {}: it is not a directory", directory.display());
        let handshake_deadline = match std::env::var("DSHLENS_HANDSHAKE_SECONDS") {
            Ok(seconds) => Duration::from_secs(
                seconds
                    .parse::<u32>()
                    .context("DSHLENS_HANDSHAKE_SECONDS must be a whole number")?
                    .into(),
            ),
            Err(_) => Hello::DEADLINE,
        };
        let launch = Launch { profile: self.profile.clone(), ..self.dsh.launch(cwd)? };
        Ok(Options {
            flags: StartFlags {
                model: self.model.clone(),
                permission: self.permission.clone(),
                images: self.image.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
                worktree: self.worktree.clone(),
            },
            handshake_deadline,
            start: match &self.resume {
                None if self.continues => Start::Resume(last_session(&launch)?),
                None => Start::New,
                Some(None) => Start::Browse,
                Some(Some(id)) => Start::Resume(SessionId(id.clone())),
            },
            prompt: self
                .prompt
                .clone()
                .or_else(|| (!self.words.is_empty()).then(|| self.words.join(" "))),
            state_folder: folders::state(),
            demo: false,
            yes: self.dsh.yes,
            launch,
        })
    }

    /// Tells what became of the draft and how to come back.
    fn conclude(&self, report: Report, options: &Options) -> Result<ExitCode> {
        match report.draft {
            Draft::Empty => {}
            Draft::Saved => {
                tell("Your draft is saved, and returns at the next start in this directory.")
            }
            Draft::Unsaved(draft, cause) => {
                tell(&format!("Your draft could not be saved: {cause}. It was:\n{draft}"))
            }
        }
        if let Some(session) = report.session {
            tell(&format!("To resume: {}", self.resume_command(&options.launch, &session)));
        }
        exit_code(report.ending)
    }

    fn resume_command(&self, launch: &Launch, session: &SessionId) -> String {
        let directory = self.directory.as_ref().map(|_| ("-C", &launch.cwd));
        let program = self.dsh.dsh.as_ref().map(|_| ("--dsh", &launch.program));
        let patches = launch.patches.iter().map(|patch| ("--patch", patch));
        let flags = directory.into_iter().chain(program).chain(patches);
        let words =
            flags.flat_map(|(flag, path)| [flag.to_owned(), path.to_string_lossy().into_owned()]);
        let profile =
            (self.profile != profile::NAME).then(|| format!("--profile={}", self.profile));
        let start = ["dshlens", "--resume", &session.0].map(str::to_owned);
        shell_words::join(start.into_iter().chain(words).chain(profile))
    }
}

fn last_session(launch: &Launch) -> Result<SessionId> {
    let last = Store::last_active(Store::in_home(&launch.home).sessions_in(&launch.cwd))?;
    Ok(last.context("there is no session to continue in this directory")?.0.header.id)
}

fn run_demo(options: Options) -> Result<ExitCode> {
    let demo = Demo::prepare().context("cannot prepare the demo")?;
    exit_code(dshlens_tui::run(demo.options(options))?.ending)
}

fn exit_code(ending: Ending) -> Result<ExitCode> {
    match ending {
        Ending::Quit | Ending::Demo => Ok(ExitCode::SUCCESS),
        Ending::Signal(signal) => Ok(ExitCode::from(128 + signal)),
        Ending::Failed(cause) => bail!(cause),
    }
}
