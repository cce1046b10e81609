//! The library as a host uses it: over its own file system, with provenance that it hands in.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use dshlens_instructions::{
    Action, Agent, Cell, Change, Code, DirEntry, Environment, Evidence, FileKind, FileSystem,
    Metadata, Portable, Provenance, Reason, Report, Request, report,
};

const LOCKED: &str = "(may not be read)";

/// Files that are not on this machine.
struct Elsewhere {
    files: BTreeMap<PathBuf, &'static str>,
    read: RefCell<Vec<PathBuf>>,
}

impl Elsewhere {
    fn with(files: &[(&str, &'static str)]) -> Self {
        let files = files
            .iter()
            .chain(&[("/home/dev/repo/.git/HEAD", "")])
            .map(|&(path, text)| (path.into(), text))
            .collect();
        Self { files, read: RefCell::default() }
    }

    fn report(&self, provenance: Option<Result<Provenance, String>>) -> Report {
        let mut request = Request::new("/home/dev/repo", Environment::new("/home/dev", |_| None));
        request.dsh_provenance = provenance;
        report(self, &request).unwrap()
    }
}

impl FileSystem for Elsewhere {
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.stat(path).map(|_| path.to_owned())
    }

    fn stat(&self, path: &Path) -> io::Result<Metadata> {
        match self.files.get(path) {
            Some(text) => Ok(Metadata::new(FileKind::File, text.len() as u64)),
            None if self.files.keys().any(|file| file.starts_with(path)) => {
                Ok(Metadata::new(FileKind::Directory, 0))
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn lstat(&self, path: &Path) -> io::Result<Metadata> {
        self.stat(path)
    }

    fn list_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let mut names: Vec<_> = self
            .files
            .keys()
            .filter_map(|file| file.strip_prefix(path).ok()?.iter().next())
            .collect();
        names.dedup();
        names
            .into_iter()
            .map(|name| Ok(DirEntry::new(name, self.stat(&path.join(name))?.kind)))
            .collect()
    }

    fn read_range(&self, path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        self.read.borrow_mut().push(path.to_owned());
        match self.files[path] {
            LOCKED => Err(io::ErrorKind::PermissionDenied.into()),
            text => Ok(text.bytes().skip(offset as usize).take(length as usize).collect()),
        }
    }
}

#[test]
fn dsh_is_observed_beside_the_others_predicted() {
    let host = Elsewhere::with(&[("/home/dev/repo/AGENTS.md", "abc")]);
    let set = Change::new(
        Action::Set,
        "AGENTS.md",
        Some("a9993e364706816aba3e25717850c26c9cd0d89d".to_owned()),
    );
    let matrix = host.report(Some(Ok(Provenance::new("s", "/home/dev/repo", vec![set])))).matrix();
    let evidence: Vec<_> = matrix.columns.iter().map(|column| column.evidence).collect();
    assert_eq!(evidence, [Evidence::Observed, Evidence::Predicted, Evidence::Predicted]);
    assert_eq!(
        (matrix.rows[0].name.as_str(), &matrix.rows[0].cells[..]),
        ("AGENTS.md", &[Cell::Loaded { order: 1 }; 3][..])
    );

    for none in
        [Ok(Provenance::new("s", "/home/dev/repo", Vec::new())), Err("no session yet".to_owned())]
    {
        assert_eq!(host.report(Some(none)).matrix().rows[0].cells[0], Cell::Unknown);
    }
}

#[test]
fn the_portable_form_holds_no_absolute_path_and_no_file_text() {
    let host = Elsewhere::with(&[
        ("/home/CLAUDE.md", "PRIVATE @/home/dev/notes.md"),
        ("/home/dev/.codex/config.toml", "PRIVATE"),
        ("/home/dev/.claude/projects/-home-dev-repo/memory/MEMORY.md", "PRIVATE"),
        ("/home/dev/repo/.claude/rules/r.md", "---\npaths: ./PRIVATE\n---\nPRIVATE"),
        ("/home/dev/repo/AGENTS.md", "PRIVATE too"),
    ]);
    let portable = host.report(None).portable();
    let json = serde_json::to_string(&portable).unwrap();
    assert!(!["PRIVATE", "home", "\"/", " /"].iter().any(|leak| json.contains(leak)), "{json}");
    assert_eq!(portable.findings.len(), 4);
    assert_eq!(serde_json::from_str::<Portable>(&json).unwrap(), portable);
}

#[test]
fn a_portable_report_of_a_later_release_is_refused() {
    let mut stored: serde_json::Value =
        serde_json::from_str(include_str!("records/portable-1.json")).unwrap();
    stored["schema"] = 2.into();
    let refusal = serde_json::from_value::<Portable>(stored).unwrap_err();
    assert!(refusal.to_string().contains("has schema 2"), "{refusal}");
}

#[test]
fn a_portable_report_of_the_first_release_still_opens() {
    let stored: Portable = serde_json::from_str(include_str!("records/portable-1.json")).unwrap();
    assert_eq!(
        stored.matrix.rows[0].cells,
        [Cell::Changed { order: 1 }, Cell::Cut { order: 1 }, Cell::Unknown]
    );
    assert_eq!(
        stored.matrix.rows[1].cells,
        [Cell::Loaded { order: 2 }, Cell::Absent, Cell::Deferred]
    );
    assert_eq!(stored.findings[0].line, Some(328));
}

#[test]
fn reads_nothing_but_what_decides_discovery_and_that_once() {
    let secrets = [
        "/home/dev/.codex/auth.json",
        "/home/dev/.claude/.credentials.json",
        "/home/dev/.dsh/.credentials.yaml",
        "/home/dev/repo/.env.local",
    ];
    let host = Elsewhere::with(
        &[&secrets.map(|path| (path, "key"))[..], &[("/home/dev/repo/AGENTS.md", "a")]].concat(),
    );
    host.report(None);
    assert_eq!(*host.read.borrow(), [Path::new("/home/dev/repo/AGENTS.md")]);
}

#[test]
fn a_file_that_may_not_be_read_is_a_finding() {
    let report = Elsewhere::with(&[("/home/dev/repo/AGENTS.md", LOCKED)]).report(None);
    assert_eq!(
        (report.findings[0].code, &report.findings[0].agents[..]),
        (Code::Unreadable, &Agent::ALL[..3])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn managed_policy_comes_first_and_is_marked_unmeasured() {
    let report = Elsewhere::with(&[
        ("/etc/claude-code/CLAUDE.md", "a"),
        ("/etc/claude-code/managed-settings.json", r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#),
        ("/etc/codex/managed_config.toml", "project_doc_max_bytes = 1"),
        ("/home/dev/.codex/config.toml", "project_doc_max_bytes = 100"),
        ("/home/dev/repo/CLAUDE.md", "b"),
        ("/home/dev/repo/AGENTS.md", "cd"),
    ])
    .report(None);
    let [_, codex, claude] = &report.agents[..] else { panic!("three columns") };
    assert!(codex.sources[0].truncated);
    assert_eq!(
        claude.sources.iter().map(|source| source.reason).collect::<Vec<_>>(),
        [Reason::Managed, Reason::Fallback]
    );
    assert!([codex, claude].iter().all(|column| column.diagnostics[0].code == Code::Unmeasured));
}

#[test]
fn the_manual_lists_every_code_and_reason() {
    let manual = include_str!("../../../../docs/instructions.md");
    for name in Code::ALL
        .iter()
        .map(|code| code.as_str())
        .chain(Reason::ALL.iter().map(|reason| reason.as_str()))
    {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
