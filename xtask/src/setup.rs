//! Installs what the tests need. Each step is skipped once it is done.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use dshlens_harness::{install, pin};

use crate::shell::{self, command, root, tool, tools};

/// Programs, and the Debian packages that hold them.
const SYSTEM_PACKAGES: &[(&str, &str)] = &[
    #[cfg(target_os = "linux")]
    ("bwrap", "bubblewrap"),
    #[cfg(target_os = "linux")]
    ("chromium", "chromium"),
    ("git", "git"),
    ("gcc", "gcc"),
    ("go", "golang-go"),
    ("javac", "default-jdk-headless"),
    ("less", "less"),
    ("make", "make"),
    ("ps", "procps"),
    ("tmux", "tmux"),
];

/// Tests expect these to be absent unless they provide them.
const HIDDEN_PROGRAMS: [&str; 8] =
    ["dshlens", "dsh", "claude", "codex", "copilot", "gemini", "opencode", "uv"];

/// A real release that dshlens must refuse.
const OLD_DSH: &str = "deepseek-harness-runtime-bin==0.1.5rc1 \
    --hash=sha256:c94e6b7f6339a79fea47cba2d841976d87faabab1fb35e7bb9609d8cde9238d5 \
    --hash=sha256:ad877237382baff4628969a9ebdbfe38486d971b7987c032d0e29775759b5229 \
    --hash=sha256:32b7bb7887ea89f12462274d1b21acfafb00d38d94e11a5d7122492f185e4f85 \
    --hash=sha256:65f20c541a499f08c36ac3bfdafce350ca8c7cc23488c1faf4d9b9524b547156";

pub(crate) fn run() -> Result<()> {
    keep_tools_out_of_tmp()?;
    fs::create_dir_all(tools().join("bin"))?;
    system_packages(SYSTEM_PACKAGES)?;
    link_system_programs()?;
    dsh()?;
    // The browser tests take Playwright and pnpm from there.
    crate::plugin::install_dependencies()?;
    crate::providers::install()?;
    story_tools()?;
    other_agents()
}

/// DSH's sandbox hides /tmp, so from there DSH could not start itself for a workflow.
fn keep_tools_out_of_tmp() -> Result<()> {
    if tools().exists() || !root().canonicalize()?.starts_with("/tmp") {
        return Ok(());
    }
    let folder = tempfile::Builder::new().prefix("dshlens-tools-").tempdir_in("/var/tmp")?.keep();
    eprintln!(
        "The checkout is in /tmp, which DSH's sandbox hides, so its tools go in {}.",
        folder.display()
    );
    // A link to a folder that has since been deleted may be there.
    let _ = fs::remove_file(tools());
    Ok(std::os::unix::fs::symlink(folder, tools())?)
}

/// Fills the folder that is the tests' PATH, so that what a machine has installed changes no result.
fn link_system_programs() -> Result<()> {
    let folder = tools().join("system");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder)?;
    for directory in ["/usr/local/bin", "/usr/bin", "/bin"] {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let link = folder.join(entry.file_name());
            if !HIDDEN_PROGRAMS.iter().any(|name| entry.file_name() == *name) && !link.is_symlink()
            {
                std::os::unix::fs::symlink(entry.path(), link)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn system_packages(wanted: &[(&str, &str)]) -> Result<()> {
    let absent = wanted.iter().filter(|(program, _)| which::which(program).is_err());
    let packages: Vec<&str> = absent.map(|(_, package)| *package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let names = packages.join(" ");
    if which::which("apt-get").is_err() {
        bail!("this needs {names}; install that with the system's package manager");
    }
    if !rustix::process::geteuid().is_root() {
        bail!("this needs system packages; run: sudo apt-get install {names}");
    }
    shell::run(&mut command("apt-get", &["update", "-qq"]))?;
    shell::run(
        command("apt-get", &["install", "-qq", "--yes", "--no-install-recommends"])
            .args(packages)
            .env("DEBIAN_FRONTEND", "noninteractive"),
    )
}

fn dsh() -> Result<()> {
    let pinned = ("dsh", install::own_copy(&tools()), pin::requirement());
    let old = ("dsh-0.1", tools().join("dsh-0.1"), OLD_DSH.to_owned());
    for (name, folder, requirement) in [pinned, old] {
        let program = match install::program_in(&folder) {
            Some(program) => program,
            None => install::install(&requirement, &folder)?,
        };
        link(&program, name)?;
    }
    // The test of dshlens's own installer takes the wheel from here, as it has no network.
    shell::once(&tools().join("wheels"), &pin::requirement(), |folder| {
        fs::write(folder.join("pin.txt"), pin::requirement())?;
        let download = ["-m", "pip", "download", "--quiet", "--no-deps", "-r", "pin.txt"];
        shell::run(command("python3", &download).current_dir(folder))
    })
}

/// The test runners, compilers and linters that the stories of everyday work use.
fn story_tools() -> Result<()> {
    let manifest = fs::read_to_string(root().join("xtask/stories/package.json"))?;
    let requirements = fs::read_to_string(root().join("xtask/stories/requirements.txt"))?;
    shell::once(&tools().join("stories"), &format!("{manifest}{requirements}"), |folder| {
        fs::write(folder.join("package.json"), &manifest)?;
        fs::write(folder.join("requirements.txt"), &requirements)?;
        shell::run(command("python3", &["-m", "venv", "--without-pip", "."]).current_dir(folder))?;
        let pip =
            ["-m", "pip", "--python", "bin/python", "install", "--quiet", "-r", "requirements.txt"];
        shell::run(command("python3", &pip).current_dir(folder))?;
        shell::run(command("npm", &["install", "--no-audit", "--no-fund"]).current_dir(folder))
    })
}

fn other_agents() -> Result<()> {
    let manifest = fs::read_to_string(root().join("xtask/agents/package.json"))?;
    shell::once(&tools().join("agents"), &manifest, |folder| {
        fs::write(folder.join("package.json"), &manifest)?;
        let install = ["install", "--no-audit", "--no-fund", "--ignore-scripts"];
        shell::run(command("npm", &install).current_dir(folder))
    })?;
    let modules = tools().join("agents/node_modules");
    for (scope, name) in [
        ("@openai", "codex"),
        ("@anthropic-ai", "claude"),
        ("@github", "copilot"),
        ("", "opencode"),
    ] {
        let program = native_program(&modules.join(scope), name)
            .with_context(|| format!("npm installed no native {name} for this system"))?;
        link(&program, name)?;
    }
    link(&modules.join("@google/gemini-cli/bundle/gemini.js"), "gemini")
}

/// The npm launchers need Node and add its start-up; the platform packages hold the real thing.
fn native_program(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !path.ends_with(".bin") && !path.ends_with("opencode-ai"));
    paths.sort();
    paths.into_iter().find_map(|path| match path.is_dir() {
        true => native_program(&path, name),
        false => path.ends_with(name).then_some(path),
    })
}

fn link(program: &Path, name: &str) -> Result<()> {
    let program = program.canonicalize()?;
    if fs::read_link(tool(name)).is_ok_and(|target| target == program) {
        return Ok(());
    }
    let _ = fs::remove_file(tool(name));
    Ok(std::os::unix::fs::symlink(program, tool(name))?)
}
