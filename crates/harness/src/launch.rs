//! Starts DSH as a child that cannot touch the terminal and does not outlive dshlens.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::link::{Incoming, Link};
pub use crate::start_up::refusal_of_env_file;
use crate::{profile, start_up, sys};

const KEPT_STDERR_BYTES: usize = 4096;
/// DSH needs some 0.3 s to flush its logs and end its jobs, and allows itself 5 s.
const EXIT_GRACE: Duration = Duration::from_secs(6);
/// For a DSH that is not in the disk's cache yet, on a busy machine.
const FIRST_START: Duration = Duration::from_secs(30);
/// Tells the plugin what its input is: the terminal's link, or only a pipe that closes with dshlens.
const LIFELINE: &str = "DSHLENS_LIFELINE";
/// Where the wheel's DSH unpacks its native modules, in place of `~/.cache`.
const NATIVE_CACHE: &str = "PKG_NATIVE_CACHE_PATH";

#[derive(Debug, Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub home: PathBuf,
    /// The terminal's profile.
    pub profile: String,
    pub cwd: PathBuf,
    /// Absolute paths.
    pub patches: Vec<PathBuf>,
    /// DSH's whole environment, where it should not inherit dshlens's.
    pub environment: Option<Vec<(OsString, OsString)>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Profile(#[from] profile::Error),
    #[error("cannot start {}: {cause}", .program.display())]
    Spawn { program: PathBuf, cause: io::Error },
    #[error("DSH could not create its web profile: {0}")]
    NoWebProfile(String),
}

/// A running DSH. Dropping it ends the process.
pub struct Dsh {
    pub link: Link,
    pub inbox: Receiver<Incoming>,
    child: Child,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: thread::JoinHandle<()>,
}

/// DSH serving its Web UI. Dropping it ends the process.
pub struct WebUi {
    child: Child,
}

impl Launch {
    /// Call this from a thread that lives as long as DSH should: Linux ties the child to it.
    pub fn start(&self, wake: impl Fn() + Send + 'static) -> Result<Dsh, Error> {
        let own_patches = profile::prepare(&self.home, &self.profile)?;
        let command = self.in_profile(&self.profile, &own_patches);
        tracing::debug!(
            "starting {} {:?}",
            self.program.display(),
            command.get_args().collect::<Vec<_>>()
        );
        let spawn = || {
            let ((stdin, to_dsh), (from_dsh, stdout)) = (io::pipe()?, io::pipe()?);
            let (complaints, stderr) = io::pipe()?;
            let mut command = command;
            command.env(LIFELINE, "terminal");
            let child = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn()?;
            Ok((child, to_dsh, from_dsh, complaints))
        };
        let (child, to_dsh, from_dsh, complaints) = spawn().map_err(|cause| self.failed(cause))?;
        let (link, inbox) = Link::start(from_dsh, to_dsh, wake);
        let stderr = Arc::default();
        let tail = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || keep_tail(complaints, &tail));
        Ok(Dsh { link, inbox, child, stderr, stderr_reader })
    }

    /// DSH prints its address itself. As with [`Self::start`], the calling thread must live on.
    pub fn start_web(
        &self,
        profile: &str,
        port: Option<u16>,
        open_browser: bool,
    ) -> Result<WebUi, Error> {
        profile::ensure_writable(&self.home, profile)?;
        let mut command = self.in_profile(profile, &[]);
        command.args(port.iter().flat_map(|port| ["--port".to_owned(), port.to_string()]));
        command.args((!open_browser).then_some("--no-open"));
        let child = command.env(LIFELINE, "stdin").stdin(Stdio::piped()).spawn();
        Ok(WebUi { child: child.map_err(|cause| self.failed(cause))? })
    }

    /// Has DSH make the profile as its first `dsh web` would.
    pub fn create_web_profile(&self, profile: &str) -> Result<(), Error> {
        profile::ensure_writable(&self.home, profile)?;
        let mut command = self.command();
        command.args(["--profile", profile, "--dump-default-config"]).stdout(Stdio::null());
        let output = command.output().map_err(|cause| self.failed(cause))?;
        let complaint = || String::from_utf8_lossy(output.stderr.trim_ascii()).into_owned();
        output.status.success().then_some(()).ok_or_else(|| Error::NoWebProfile(complaint()))
    }

    pub fn profile_folder(&self) -> PathBuf {
        self.home.join("profiles").join(&self.profile)
    }

    /// What `dsh --version` prints, for a DSH that never reached the handshake.
    pub fn version(&self) -> Option<String> {
        self.version_within(EXIT_GRACE)
    }

    pub fn version_within(&self, deadline: Duration) -> Option<String> {
        printed_version(self.command(), deadline)
    }

    fn in_profile(&self, name: &str, own_patches: &[PathBuf]) -> Command {
        let mut command = self.command();
        command.args(["--profile", name]);
        for patch in own_patches.iter().chain(&self.patches) {
            command.arg("--patch").arg(patch);
        }
        // So that a writable DSH_HOME is all that a read-only home needs.
        let usual = self.variable("HOME").map(|home| Path::new(&home).join(".cache/pkg"));
        if self.variable(NATIVE_CACHE).is_none()
            && usual.is_some_and(|cache| profile::try_writing(&cache).is_err())
        {
            command.env(NATIVE_CACHE, self.home.join("dshlens-cache"));
        }
        command
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        match &self.environment {
            Some(all) => all.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.clone()),
            None => std::env::var_os(name),
        }
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Spawn { program: self.program.clone(), cause }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if let Some(environment) = &self.environment {
            command.env_clear().envs(environment.iter().cloned());
        }
        command.env("DSH_HOME", &self.home).current_dir(&self.cwd);
        sys::detach(&mut command);
        command
    }
}

impl Dsh {
    /// Asks DSH to exit, kills it if it does not, and returns its status.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        self.link.close();
        // A full inbox would keep DSH from flushing.
        self.inbox = std::sync::mpsc::channel().1;
        terminate(&mut self.child).inspect(|status| tracing::debug!("DSH ended: {status}"))
    }

    /// What DSH has written to stderr so far, without stack traces. Ask after the handshake.
    pub fn warnings(&self) -> Vec<String> {
        let mut tail = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        start_up::warnings(&String::from_utf8_lossy(tail.make_contiguous()))
    }

    /// The end of what DSH wrote to stderr. Complete once it has stopped.
    pub fn complaints(&self) -> String {
        wait_until(Duration::from_millis(200), || self.stderr_reader.is_finished());
        let mut tail = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(tail.make_contiguous()).trim().to_owned()
    }
}

impl Drop for Dsh {
    fn drop(&mut self) {
        self.stop();
    }
}

impl WebUi {
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }
}

impl Drop for WebUi {
    fn drop(&mut self) {
        terminate(&mut self.child);
    }
}

/// The version that any program gives for `--version`.
pub fn version_of(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    sys::detach(&mut command);
    printed_version(command, EXIT_GRACE)
}

/// The same for DSH, which prints its version and nothing else. Debian's `dsh` is another program.
pub(crate) fn harness_version(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    sys::detach(&mut command);
    let printed = version_output(command, FIRST_START)?;
    Some(printed.trim().to_owned())
        .filter(|text| is_version(text) && !text.contains(char::is_whitespace))
}

fn is_version(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

fn printed_version(command: Command, deadline: Duration) -> Option<String> {
    version_output(command, deadline)?
        .split_whitespace()
        .find(|word| is_version(word))
        .map(str::to_owned)
}

fn version_output(mut command: Command, deadline: Duration) -> Option<String> {
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    end(&mut child, deadline).filter(ExitStatus::success)?;
    let mut printed = String::new();
    child.stdout.take()?.take(64).read_to_string(&mut printed).ok()?;
    Some(printed)
}

fn terminate(child: &mut Child) -> Option<ExitStatus> {
    if let Ok(None) = child.try_wait() {
        // Until the plugin has loaded, nothing notices a closed pipe.
        sys::ask_to_stop(child);
    }
    end(child, EXIT_GRACE)
}

/// Waits for `child` to exit, and kills its whole group once `grace` is over.
fn end(child: &mut Child, grace: Duration) -> Option<ExitStatus> {
    if !wait_until(grace, || !matches!(child.try_wait(), Ok(None))) {
        sys::kill_group(child);
    }
    child.wait().ok()
}

fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() >= limit {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

fn keep_tail(mut stream: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; KEPT_STDERR_BYTES];
    while let Ok(count @ 1..) = stream.read(&mut chunk) {
        tracing::debug!("DSH said: {}", String::from_utf8_lossy(&chunk[..count]).trim_end());
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(KEPT_STDERR_BYTES);
        tail.drain(..excess);
    }
}
