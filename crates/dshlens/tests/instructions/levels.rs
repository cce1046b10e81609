//! Which findings fail a check, and how a project changes that.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use crate::project::{Project, each, lines};

/// Each finding as `level code path`.
fn findings(project: &Project) -> Vec<String> {
    let sweep = project.json(&["check"]);
    let brief = |it: &serde_json::Value| {
        ["level", "code", "path"].map(|key| it[key].as_str().unwrap()).join(" ")
    };
    let found: Vec<_> = sweep["findings"].as_array().unwrap().iter().map(brief).collect();
    let has_error = found.iter().any(|finding| finding.starts_with("error"));
    assert_eq!(project.run(&["check"]).status.code(), Some(has_error.into()));
    assert_eq!(project.run(&["check", "--strict"]).status.code(), Some((!found.is_empty()).into()));
    found
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(findings(&Project::with(files)), expected);
}

fn rules(range: std::ops::Range<usize>) -> String {
    range.map(|number| format!("Rule {number} is long enough to count.\n")).collect()
}

#[test]
fn only_an_agent_in_use_has_errors() {
    check(&[("CLAUDE.md", "a")], &["warning agent-gets-nothing CLAUDE.md"]);
    check(
        &[("CLAUDE.md", "a"), (".codex/config.toml", "")],
        &["error agent-gets-nothing CLAUDE.md"],
    );
    let named = ("dshlens.toml", "[instructions]\nagents = [\"claude\", \"gemini\"]");
    check(&[("CLAUDE.md", "a"), named], &["error agent-gets-nothing CLAUDE.md"]);
}

#[test]
fn a_loss_is_an_error_only_from_where_people_start() {
    let files =
        [("AGENTS.md", "a"), ("CLAUDE.md", "@AGENTS.md"), ("docs/x", ""), ("apps/web/x", "")];
    check(&files, &["warning import-dropped CLAUDE.md"]);
    let starts = ("dshlens.toml", "[instructions]\nstarts = [\".\", \"apps/*\"]");
    check(&[&files[..], &[starts]].concat(), &["error import-dropped CLAUDE.md"]);
    check(
        &[("AGENTS.md", &lines(200)), ("pkg/AGENTS.md", &lines(200))],
        &["error budget-cut pkg/AGENTS.md"],
    );
}

#[test]
fn fixtures_and_templates_raise_no_error() {
    for folder in ["tests/fixtures/a", "app-template", "src/__snapshots__"] {
        let path = format!("{folder}/CLAUDE.md");
        let project = Project::with(&[("AGENTS.md", "a"), ("CLAUDE.md", "a"), (&path, "@gone.md")]);
        assert_eq!(findings(&project), [format!("warning import-broken {path}")]);
    }
}

#[test]
fn one_cause_is_one_finding_with_its_files() {
    let project = Project::with(&[
        ("AGENTS.md", "a"),
        ("CLAUDE.md", "a"),
        ("a/AGENTS.md", "b"),
        ("b/AGENTS.md", "c"),
    ]);
    assert_eq!(findings(&project), ["error agents-md-off a/AGENTS.md"]);
    assert_eq!(
        each(&project.json(&["check"])["findings"][0]["files"], "path"),
        ["a/AGENTS.md", "b/AGENTS.md"]
    );
    assert!(
        project.text(&["check", "--format", "github"]).ends_with("\n1 error and 0 warnings.\n")
    );
    let sarif: serde_json::Value =
        serde_json::from_str(&project.text(&["check", "--format", "sarif"])).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&"agents-md-off".into(), &"error".into()));
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "b/AGENTS.md"
    );
}

#[test]
fn the_project_sets_levels_by_code_and_path() {
    let config = "\u{FEFF}[errors]\r\nignore = []\r\n[instructions]\r\nignore = [\"old/\"]\r\n\
        levels = { import-broken = \"warning\", agent-gets-nothing = \"off\" }\r\n\
        [[instructions.override]]\r\npaths = [\"core/**\"]\r\nlevels = { import-broken = \"error\" }\r\n";
    let broken = ["CLAUDE.md", "old/CLAUDE.md", "core/CLAUDE.md"].map(|name| (name, "@gone.md"));
    let expected = ["error import-broken core/CLAUDE.md", "warning import-broken CLAUDE.md"];
    check(&[&broken[..], &[("dshlens.toml", config)]].concat(), &expected);

    let project = Project::with(&[("dshlens.toml", "[instructions]\nagents = [\"cursor\"]")]);
    assert!(project.refusal(&["check"]).contains("dshlens.toml, line 2: unknown variant `cursor`"));
}

#[test]
fn copies_are_told_from_losses() {
    let (shared, more) = (rules(0..10), rules(0..12));
    check(&[("AGENTS.md", &shared), ("CLAUDE.md", &more)], &[]);
    check(&[("AGENTS.md", &more), ("CLAUDE.md", &shared)], &["warning copies-drifted CLAUDE.md"]);
    check(
        &[("AGENTS.md", &shared), ("CLAUDE.md", &more), (".dsh/x", "")],
        &["warning loaded-twice CLAUDE.md"],
    );
    check(&[("AGENTS.md", "See CLAUDE.md."), ("CLAUDE.md", &shared)], &[]);
    check(
        &[("AGENTS.md", &shared), ("CLAUDE.md", "Read AGENTS.md.")],
        &["warning agents-md-off AGENTS.md"],
    );
}

#[test]
fn finds_what_looks_right_and_does_not_work() {
    let agents_md = ("AGENTS.md", "a");
    let rule =
        |text| [agents_md, ("src/a.py", ""), ("docs/py.md", "b"), (".claude/rules/a.md", text)];
    check(&rule("---\npaths: []\n---\nx"), &["warning rule-scope-ignored .claude/rules/a.md"]);
    check(
        &rule("# Title\n---\npaths: src/**\n---\nx"),
        &["warning rule-scope-ignored .claude/rules/a.md"],
    );
    check(
        &rule("---\npaths: old/**\n---\nx"),
        &["warning rule-matches-no-file .claude/rules/a.md"],
    );
    let importing = rule("---\npaths: src/**\n---\n@../../docs/py.md");
    assert!(
        findings(&Project::with(&importing))
            .contains(&"warning import-unscoped .claude/rules/a.md".into())
    );
    check(&[("AGENTS.md", "@a.md"), ("a.md", "b")], &["error import-not-followed AGENTS.md"]);
    check(
        &[("AGENTS.md", "If in doubt, read @a.md"), ("a.md", "b")],
        &["warning import-not-followed AGENTS.md"],
    );
    check(&[agents_md, ("CLAUDE.md", "AGENTS.md")], &["error link-as-text CLAUDE.md"]);
    check(&[agents_md, ("AGENTS.override.md", "b")], &["warning override-hides AGENTS.md"]);
    check(&[(".agent/AGENTS.md", "a")], &["warning never-loaded .agent/AGENTS.md"]);
}

#[test]
fn a_path_that_git_once_had_is_stale() {
    let text = "Edit `src/old.rs`, add `src/new.rs` and see [the notes](docs/notes.md).";
    let project = Project::with(&[("AGENTS.md", text), ("src/old.rs", ""), ("docs/notes.md", "")]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "Start"]);
    assert_eq!(findings(&project), [""; 0]);
    project.git(&["rm", "src/old.rs"]);
    project.git(&["commit", "-m", "Remove"]);
    assert_eq!(findings(&project), ["warning stale-path AGENTS.md"]);
    assert!(
        project.text(&["check"]).contains("src/old.rs is named, and has been moved or deleted\n")
    );
}

#[test]
fn gits_own_formats_are_read_as_git_reads_them() {
    let project = Project::with(&[
        ("AGENTS.md", "a"),
        ("CLAUDE.md", "a"),
        (".gitignore", "v[[:digit:]]/\n"),
        ("v1/CLAUDE.md", "@../gone.md"),
        ("v2/CLAUDE.md", "@../gone.md"),
    ]);
    assert_eq!(findings(&project), [""; 0]);
    project.git(&["add", "--force", "."]);
    project.git(&["update-index", "--split-index"]);
    project.git(&["-c", "splitIndex.maxPercentChange=100", "rm", "--cached", "v1/CLAUDE.md"]);
    assert_eq!(findings(&project), ["error import-broken v2/CLAUDE.md"]);
}
