//! `cargo xtask dist`: a wheel and an archive that work with no Rust and no Node.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{self, command, printed, root, tools};

const LICENCES: &str = "THIRD-PARTY-LICENSES.md";
/// Zig links against an older glibc than the machine has.
const WHEEL_TOOLS: [&str; 2] = ["maturin==1.17.2", "ziglang==0.15.2"];
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "dshlens.bash"), ("zsh", "_dshlens"), ("fish", "dshlens.fish")];

pub(crate) fn run() -> Result<()> {
    let system = std::env::consts::OS;
    let machine = std::env::consts::ARCH;
    let name = format!("dshlens-{}-{system}-{machine}", env!("CARGO_PKG_VERSION"));
    let dist = root().join("target/dist");
    let folder = dist.join(&name);
    let _ = fs::remove_dir_all(&dist);
    fs::create_dir_all(folder.join("completions"))?;
    fs::write(dist.join(LICENCES), third_party_licences()?)?;
    fs::copy(dist.join(LICENCES), folder.join(LICENCES))?;

    let binary = build_wheel(&dist)?;
    fs::copy(&binary, folder.join("dshlens"))?;
    for (shell, file) in COMPLETIONS {
        fs::write(
            folder.join("completions").join(file),
            printed(&mut command(&binary, &["completions", shell]))?,
        )?;
    }
    shell::run(
        command("npm", &["pack", "--silent", "--ignore-scripts", "./plugin", "--pack-destination"])
            .arg(&folder),
    )?;
    shell::run(command("cp", &["-R", "LICENSE", "README.md", "docs"]).arg(&folder))?;

    let archive = format!("{name}.tar.gz");
    shell::run(command("tar", &["-czf", &archive, &name]).current_dir(&dist))?;
    println!("{}", dist.join(archive).display());
    Ok(())
}

/// Gives the path of the binary in it.
fn build_wheel(dist: &Path) -> Result<PathBuf> {
    let folder = tools().join("wheel-tools");
    shell::once(&folder, &WHEEL_TOOLS.join(" "), |folder| {
        shell::run(command("python3", &["-m", "venv", "--without-pip", "."]).current_dir(folder))?;
        let pip = ["-m", "pip", "--python", "bin/python", "install", "--quiet"];
        shell::run(command("python3", &pip).args(WHEEL_TOOLS).current_dir(folder))
    })?;
    let target = printed(&mut command("rustc", &["--print", "host-tuple"]))?;
    let target = target.trim();
    let build = ["build", "--release", "--locked", "--target", target, "--target-dir", "target"];
    let mut maturin = command(folder.join("bin/maturin"), &build);
    maturin.arg("--out").arg(dist).env("PATH", shell::path_with(&folder.join("bin"))?);
    if target.ends_with("linux-gnu") {
        maturin.args(["--zig", "--compatibility", "manylinux_2_28"]);
    }
    shell::run(&mut maturin)?;
    Ok(root().join("target").join(target).join("release/dshlens"))
}

/// The licence files of every crate in the binary, and of the grammars that one of them embeds.
fn third_party_licences() -> Result<String> {
    let tree = [
        "tree",
        "--locked",
        "--package",
        "dshlens",
        "--edges",
        "normal",
        "--prefix",
        "none",
        "--format",
        "{p}",
    ];
    let tree = printed(&mut command("cargo", &tree))?;
    let linked: BTreeSet<_> = tree
        .lines()
        .filter_map(|line| line.split_once(" v"))
        .map(|(name, rest)| (name, rest.split(' ').next()))
        .collect();
    let metadata =
        printed(&mut command("cargo", &["metadata", "--locked", "--format-version", "1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let mut text = "# Third-party licences\n".to_owned();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        if package["source"].is_null() || !linked.contains(&(field("name"), Some(field("version"))))
        {
            continue;
        }
        writeln!(text, "\n## {} {} ({})", field("name"), field("version"), field("license"))?;
        append_licence_files(
            Path::new(field("manifest_path")).parent().context("a manifest has no folder")?,
            1,
            &mut text,
        )?;
    }
    let grammars =
        ["run", "--locked", "--package", "dshlens-term", "--example", "grammar_licences"];
    Ok(text + "\n" + &printed(&mut command("cargo", &grammars))?)
}

/// A crate that builds a C library keeps that library's licence one folder down.
fn append_licence_files(folder: &Path, depth: u8, text: &mut String) -> Result<()> {
    let paths: BTreeSet<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_dir() && depth > 0 {
            append_licence_files(&path, depth - 1, text)?;
        } else if path.is_file()
            && ["LICENSE", "LICENCE", "COPYING", "NOTICE"]
                .iter()
                .any(|start| name.starts_with(start))
        {
            writeln!(
                text,
                "\n````text\n{}\n````",
                String::from_utf8_lossy(&fs::read(path)?).trim()
            )?;
        }
    }
    Ok(())
}
