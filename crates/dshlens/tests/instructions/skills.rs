//! Skills, subagents, and the columns that appear only where an agent is used.

use std::io;
use std::path::{Path, PathBuf};

use dshlens_instructions::{DirEntry, Environment, FileSystem, LocalDisk, Metadata, Request};

use crate::project::{Project, each};

const SKILL: &str = "---\nname: review\ndescription: Reviews\n---\nBody\n";

#[test]
fn skills_are_in_the_matrix_and_explained() {
    let path = ".claude/skills/review/SKILL.md";
    let project = Project::with(&[(path, SKILL), (".agents/skills/review/SKILL.md", SKILL)]);
    let report = project.text(&[]);
    assert!(
        report.contains(".agents/skills/review/SKILL.md  listed     listed     absent\n"),
        "{report}"
    );
    assert_eq!(
        each(&project.json(&["why", path])["agents"], "state"),
        ["absent", "absent", "listed"]
    );
    assert_eq!(each(&project.column("claude", &[])["offered"], "name"), ["review"]);
}

#[test]
fn further_columns_appear_with_their_files_and_still_fit() {
    let project = Project::with(&[
        ("AGENTS.md", "a"),
        (".claude/skills/review/SKILL.md", SKILL),
        (".cursorrules", "b"),
    ]);
    let agents = |args| each(&project.json(args)["agents"], "agent").join(" ");
    assert_eq!(agents(&[]), "dsh codex claude");
    assert_eq!(agents(&["--agent", "gemini"]), "gemini");
    project.write("~/.copilot/config.json", "{}");
    project.write("opencode.json", "{}");
    project.write("GEMINI.md", "c");
    assert_eq!(agents(&[]), "dsh codex claude copilot opencode gemini");
    let report = project.text(&[]);
    assert!(report.lines().all(|line| line.len() <= 80), "{report}");
    assert!(report.contains(".cursorrules is for Cursor, which dshlens does not model"));
}

/// Opens a file by its name in any case, as the usual disks of macOS and Windows do.
struct CaseBlind;

fn as_stored(path: &Path) -> PathBuf {
    let entries = path.parent().and_then(|dir| dir.read_dir().ok()).into_iter().flatten().flatten();
    let mut paths = entries.map(|entry| entry.path());
    paths.find(|it| it.as_os_str().eq_ignore_ascii_case(path)).unwrap_or_else(|| path.to_owned())
}

impl FileSystem for CaseBlind {
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        LocalDisk.resolve(&as_stored(path))
    }
    fn stat(&self, path: &Path) -> io::Result<Metadata> {
        LocalDisk.stat(&as_stored(path))
    }
    fn lstat(&self, path: &Path) -> io::Result<Metadata> {
        LocalDisk.lstat(&as_stored(path))
    }
    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        LocalDisk.list_dir(path)
    }
    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        LocalDisk.read_range(&as_stored(path), offset, length)
    }
}

#[test]
fn a_disk_that_ignores_case_loads_a_file_in_small_letters() {
    let project = Project::with(&[("AGENTS.md", "a"), ("claude.md", "a")]);
    let request = Request::new(project.path(""), Environment::new(project.path("~/"), |_| None));
    let codes = |fs: &dyn FileSystem| {
        let report = dshlens_instructions::report(fs, &request).unwrap();
        report.findings.iter().map(|finding| finding.code.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(codes(&LocalDisk), ["never-loaded"]);
    assert_eq!(codes(&CaseBlind), [""; 0]);
}
