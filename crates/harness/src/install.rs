//! Finding DSH, and installing the pinned wheel when there is none.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{fs, io};

use crate::protocol::refusal_of_old;
use crate::{launch, pin, profile, sys};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{origin} names {}, which is not a program; correct it, or leave it out to let dshlens find or install DSH", .named.display())]
    NotAProgram { origin: &'static str, named: PathBuf },
    #[error(
        "installing DSH needs uv or pip, and neither was found; install uv, or Python \
         with pip (on Debian and Ubuntu: `sudo apt-get install python3-pip`)"
    )]
    NoInstaller,
    #[error("{installer} could not install DSH ({status}); its own message is above")]
    InstallerFailed { installer: &'static str, status: ExitStatus },
    #[error("the installed wheel holds no DSH program for this system; pass one with --dsh")]
    NoProgramInWheel,
    #[error(
        "DeepSeek publishes no DSH program for {0}. It needs Linux with glibc 2.28, or macOS 14, or later; on another system, install DSH with Node and pass it with --dsh"
    )]
    NoWheel(String),
    #[error("DSH needs about {} MB in {}, and {free_mb} MB are free; free some space, or name a DSH with --dsh", pin::INSTALLED_MB, .folder.display())]
    NoRoom { folder: PathBuf, free_mb: u64 },
    #[error("cannot install DSH into {}", .folder.display())]
    Io { folder: PathBuf, source: io::Error },
}

pub struct Found {
    pub program: Option<PathBuf>,
    /// One line on a `dsh` on PATH that is of no use.
    pub passed_over: Option<String>,
}

/// Looks at `--dsh`, `DSHLENS_DSH`, PATH and then the copy under `data_folder`.
pub fn find(flag: Option<&Path>, data_folder: &Path) -> Result<Found, Error> {
    let variable = std::env::var_os("DSHLENS_DSH").filter(|value| !value.is_empty());
    let named = (flag.map(|path| ("--dsh", path)))
        .or(variable.as_ref().map(|path| ("DSHLENS_DSH", Path::new(path))));
    if let Some((origin, named)) = named {
        let program = which::which(named)
            .map_err(|_| Error::NotAProgram { origin, named: named.to_owned() })?;
        return Ok(Found { program: Some(program), passed_over: None });
    }
    let on_path = which::which("dsh").ok();
    let passed_over = on_path.as_ref().and_then(|program| {
        let what = match remembered_version(program, data_folder) {
            None => "is not DeepSeek Harness".to_owned(),
            Some(version) => {
                refusal_of_old(&version).map(|_| format!("is DSH {version}, which is too old"))?
            }
        };
        Some(format!("Passing over {}: it {what}.", program.display()))
    });
    let program =
        on_path.filter(|_| passed_over.is_none()).or_else(|| program_in(&own_copy(data_folder)));
    Ok(Found { program, passed_over })
}

/// Asking takes about as long as a start, so the answer is kept until the program changes.
fn remembered_version(program: &Path, data_folder: &Path) -> Option<String> {
    let real = program.canonicalize().ok()?;
    let file = real.metadata().ok()?;
    let identity = format!("{real:?} {} {:?}\n", file.len(), file.modified().ok());
    let note = data_folder.join("dsh-on-path");
    if let Some(version) = fs::read_to_string(&note).unwrap_or_default().strip_prefix(&identity) {
        return Some(version.to_owned());
    }
    let version = launch::harness_version(program)?;
    // Without the note it is asked again, which is only slower.
    let _ = profile::write_if_changed(&note, &format!("{identity}{version}"));
    Some(version)
}

/// Where dshlens keeps its own copy of DSH.
pub fn own_copy(data_folder: &Path) -> PathBuf {
    data_folder.join(format!("dsh-{}", pin::VERSION))
}

/// Installs the wheel that `requirement` pins by hash as `folder`, whole or not at all, and
/// returns its program. The installer's progress goes to stderr.
pub fn install(requirement: &str, folder: &Path) -> Result<PathBuf, Error> {
    let failed = |source| Error::Io { folder: folder.to_owned(), source };
    if let Some(system) = system_without_wheel() {
        return Err(Error::NoWheel(system));
    }
    let (installer, mut command) = installer().ok_or(Error::NoInstaller)?;
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent).map_err(failed)?;
    if let Some(free_mb) = sys::free_mb(parent).filter(|free| *free < pin::INSTALLED_MB) {
        return Err(Error::NoRoom { folder: parent.to_owned(), free_mb });
    }
    let staging = tempfile::tempdir_in(parent).map_err(failed)?;
    let requirements = staging.path().join("pin.txt");
    let target = staging.path().join("wheel");
    fs::write(&requirements, requirement).map_err(failed)?;
    let status = command
        .args(["--no-deps", "--require-hashes", "--only-binary", ":all:", "--requirement"])
        .args([requirements.as_os_str(), OsStr::new("--target"), target.as_os_str()])
        // `python -m` would import from the user's project otherwise.
        .current_dir(staging.path())
        .env("PIP_ROOT_USER_ACTION", "ignore")
        // The wheel is only unpacked into a folder, so the user's rules for environments do not apply.
        .env("PIP_REQUIRE_VIRTUALENV", "0")
        .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status()
        .map_err(failed)?;
    if !status.success() {
        return Err(Error::InstallerFailed { installer, status });
    }
    program_in(&target).ok_or(Error::NoProgramInWheel)?;
    // Another dshlens may have finished the same installation meanwhile.
    if program_in(folder).is_none() {
        let _ = fs::remove_dir_all(folder);
        fs::rename(&target, folder).map_err(failed)?;
    }
    program_in(folder).ok_or(Error::NoProgramInWheel)
}

fn system_without_wheel() -> Option<String> {
    let ask = |program: &str, argument: &str| {
        let output = Command::new(program).arg(argument).stdin(Stdio::null()).output().ok()?;
        Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    };
    match std::env::consts::OS {
        "macos" => too_old("macOS", &ask("sw_vers", "-productVersion")?, [14, 0]),
        _ => match ask("ldd", "--version")? {
            said if said.starts_with("musl") => Some("Linux with musl".to_owned()),
            said => too_old("glibc", said.lines().next()?.rsplit(' ').next()?, [2, 28]),
        },
    }
}

fn too_old(name: &str, version: &str, least: [u32; 2]) -> Option<String> {
    let mut numbers = version.trim().split('.').map(|number| number.parse::<u32>().ok());
    let found = [numbers.next()??, numbers.next().flatten().unwrap_or(0)];
    (found < least).then(|| format!("{name} {}", version.trim()))
}

/// pip comes first, because uv does not read its settings. Only the wheel's native program is
/// used, so neither is held to the Python that the wheel asks for.
fn installer() -> Option<(&'static str, Command)> {
    const PIP: &[&str] = &["--no-user", "--ignore-requires-python", "--no-compile"];
    let mut candidates: [(&str, &str, &[&str], &[&str]); 4] = [
        ("pip", "python3", &["-m", "pip"], PIP),
        ("pip", "pip3", &[], PIP),
        ("pip", "pip", &[], PIP),
        ("uv", "uv", &["pip"], &["--python-version", "3.12"]),
    ];
    let has_uv_index =
        ["UV_DEFAULT_INDEX", "UV_INDEX_URL"].iter().any(|it| std::env::var_os(it).is_some());
    if has_uv_index {
        candidates.rotate_right(1);
    }
    candidates.into_iter().find_map(|(name, program, prefix, flags)| {
        let mut probe = Command::new(program);
        probe.args(prefix).arg("--help").current_dir("/");
        probe.output().ok().filter(|run| run.status.success())?;
        let mut command = Command::new(program);
        command.args(prefix).arg("install").args(flags);
        let pip_index = std::env::var_os("PIP_INDEX_URL").filter(|_| !has_uv_index);
        command.envs(pip_index.map(|index| ("UV_DEFAULT_INDEX", index)));
        Some((name, command))
    })
}

/// The native program of an unpacked wheel. Its `dsh` script would only add Python's start-up.
pub fn program_in(folder: &Path) -> Option<PathBuf> {
    let system = std::env::consts::OS;
    let machine = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let name = format!("deepseek-harness-sdk-runtime-{system}-{machine}");
    Some(folder.join("deepseek_harness_runtime/runtime").join(name)).filter(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        assert_eq!(too_old("glibc", "2.9\n", [2, 28]).as_deref(), Some("glibc 2.9"));
        assert_eq!(too_old("glibc", "2.28", [2, 28]), None);
        assert_eq!(too_old("macOS", "13.6.1", [14, 0]).as_deref(), Some("macOS 13.6.1"));
        assert_eq!(too_old("macOS", "26", [14, 0]), None);
    }
}
