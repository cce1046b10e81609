//! The report for one directory.

use serde_json::json;

use crate::project::{Project, each, lines};

#[test]
fn prints_the_matrix_the_budgets_and_the_findings() {
    let project = Project::with(&[
        ("~/.codex/AGENTS.md", "Be brief.\n"),
        ("AGENTS.md", &lines(400)),
        ("CLAUDE.md", "@AGENTS.md\n"),
        (".claude/rules/rust.md", "---\npaths: \"*.rs\"\n---\nNo unsafe.\n"),
        ("pkg/x.rs", ""),
    ]);
    let expected = "\
Starting in ~/work/repo/pkg

                       DSH        Codex      Claude Code  tokens
                       predicted  predicted  predicted    (est.)
~/.codex/AGENTS.md     absent     1          absent       3
AGENTS.md              1          2 cut      absent       10,000
CLAUDE.md              2          absent     1            3
.claude/rules/rust.md  absent     absent     deferred

DSH          2 files, 40,011 bytes; 40,347 of its budget of 65,536 used
             about 10,003 tokens at the start
Codex        2 files, 32,778 bytes; 32,768 of its budget of 32,768 used
             about 8,195 tokens at the start
Claude Code  1 file, 10 bytes; no budget
             about 3 tokens at the start
             1 rule with `paths` loads only after a matching file is read [claude-path-scoped-rules-deferred]

AGENTS.md:328: error: budget-cut
  Codex cuts AGENTS.md at line 328, losing 7,232 bytes
  fix: shorten the files, or raise project_doc_max_bytes in ~/.codex/config.toml

CLAUDE.md:1: error: import-dropped
  Claude Code does not import AGENTS.md: it is outside the starting directory
  fix: remove the CLAUDE files that only import AGENTS.md, or copy its text into the importing file
";
    assert_eq!(project.text(&["-C", "pkg"]), expected);
    assert!(project.run(&["-C", "pkg"]).status.success(), "only check exits 1 on findings");
}

#[test]
fn json_has_the_published_shape() {
    let project = Project::with(&[("AGENTS.override.md", "abc"), ("AGENTS.md", "d")]);
    let finding = json!({
        "code": "override-hides", "level": "warning", "agents": ["codex"], "path": "AGENTS.md", "cwd": "~/work/repo",
        "message": "Codex drops AGENTS.md: Codex takes one file per directory, and AGENTS.override.md comes first",
        "fix": "merge the two files, or remove the one that comes first",
    });
    let expected = json!({"schema": 1, "cwd": "~/work/repo", "findings": [finding], "agents": [{
        "estimated_tokens": 1,
        "agent": "codex",
        "evidence": "predicted",
        "identity": "Codex discovery rules, measured against 0.177.3 on Linux",
        "budget": {"used": 3, "limit": 32768},
        "sources": [{
            "path": "AGENTS.override.md", "truncated": false, "bytes": 3, "reason": "project",
            "estimated_tokens": 1,
            "digest": "a9993e364706816aba3e25717850c26c9cd0d89d",
            "detail": "Codex takes one file from each directory between the project root and the start",
        }],
        "skipped": [{
            "path": "AGENTS.md", "reason": "shadowed",
            "detail": "Codex takes one file per directory, and AGENTS.override.md comes first",
        }],
        "diagnostics": [],
    }]});
    assert_eq!(project.json(&["--agent", "codex"]), expected);
}

#[test]
fn agents_come_once_each_in_the_usual_order() {
    let report = Project::with(&[]).json(&["--agent", "claude,dsh", "--agent", "claude"]);
    assert_eq!(each(&report["agents"], "agent"), ["dsh", "claude"]);
}

#[test]
fn touching_a_file_resolves_a_deferred_rule_and_says_so() {
    let project =
        Project::with(&[(".claude/rules/rust.md", "---\npaths: \"*.rs\"\n---\nNo unsafe.\n")]);
    let before = project.column("claude", &[]);
    assert_eq!(before["skipped"][0]["patterns"], json!(["*.rs"]));
    assert_eq!(each(&before["diagnostics"], "code"), ["claude-path-scoped-rules-deferred"]);
    // The file need not exist: writing one has the same effect.
    let after = project.column("claude", &["--touch", "src/new.rs"]);
    assert_eq!(each(&after["sources"], "after_reading"), ["src/new.rs"]);
    assert_eq!((&after["skipped"], &after["diagnostics"]), (&json!([]), &json!([])));
}

#[test]
fn says_that_the_order_of_rules_is_arbitrary() {
    let column = Project::with(&[(".claude/rules/b.md", "b"), (".claude/rules/a.md", "a")])
        .column("claude", &[]);
    assert_eq!(each(&column["sources"], "path"), [".claude/rules/a.md", ".claude/rules/b.md"]);
    assert_eq!(each(&column["diagnostics"], "code"), ["order-arbitrary"]);
}

#[test]
fn flags_outrank_the_configs() {
    let project = Project::with(&[
        (
            "~/.codex/config.toml",
            "project_doc_fallback_filenames = ['A.md']\nproject_doc_max_bytes = 1",
        ),
        (
            "~/.dsh/profiles/own/cordis.patch.yml",
            "- {id: agent-instructions, config: {maxBytes: 900, instructionFileCandidates: [A.md]}}",
        ),
        ("A.md", "aaaa"),
        ("B.md", "bbbb"),
    ]);
    let codex = project.column("codex", &["--codex-fallback", "B.md", "--codex-max-bytes", "3"]);
    assert_eq!(
        (&codex["sources"][0]["path"], &codex["sources"][0]["bytes"]),
        (&json!("B.md"), &json!(3))
    );
    assert_eq!(
        each(&project.column("dsh", &["--dsh-profile", "own"])["sources"], "path"),
        ["A.md"]
    );
}

#[test]
fn an_agent_that_would_not_start_is_unknown_not_absent() {
    let project = Project::with(&[("~/.codex/config.toml", "\nbroken ="), ("AGENTS.md", "a")]);
    let text = project.text(&[]);
    assert!(text.contains("AGENTS.md  1          unknown      1 "), "{text}");
    assert!(text.contains(
        "Codex would not start because of ~/.codex/config.toml: line 2 is not valid TOML"
    ));
}

#[test]
fn a_computed_patch_is_not_guessed_at() {
    let patch = "- id: agent-instructions\n  disabled: !!js process.env.QUIET\n";
    let column = Project::with(&[("~/.dsh/cordis.patch.yml", patch)]).column("dsh", &[]);
    assert_eq!(column["evidence"], "unavailable");
    assert_eq!(each(&column["diagnostics"], "code"), ["cannot-predict"]);
}

#[test]
fn bad_arguments_name_their_cause() {
    let project = Project::with(&[("pkg/x.rs", "")]);
    assert!(project.refusal(&["-C", "nowhere"]).contains("cannot start in nowhere: No such file"));
    assert!(project.refusal(&["-C", "pkg/x.rs"]).contains("not a directory"));
    assert!(project.refusal(&["--touch", "pkg"]).contains("pkg is a directory"));
    assert_eq!(project.column("dsh", &["--dsh-profile", "nope"])["evidence"], "unavailable");
    assert!(project.refusal(&["--session", "x"]).contains("--observed"));
    assert!(project.refusal(&["check", "--observed"]).contains("neither --observed nor --touch"));
    assert!(project.refusal(&["check", "--allow", "budget"]).contains("budget-cut"));
}

#[test]
fn gemini_does_not_start_beside_a_link_in_a_loop() {
    let project = Project::with(&[("pkg/a", "")]);
    project.link("GEMINI.md", "GEMINI.md");
    assert_eq!(project.column("gemini", &[])["diagnostics"][0]["code"], "agent-cannot-start");
    assert_eq!(project.column("gemini", &["-C", "pkg"])["evidence"], "predicted");
}
