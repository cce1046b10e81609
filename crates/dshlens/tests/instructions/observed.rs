//! `--observed`, on records that the real agents wrote, moved into a scratch home and varied.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use serde_json::{Value, json};

use crate::project::{Project, each};

const DSH_0: &str = include_str!("records/dsh-format-0.jsonl");
const DSH_3: &str = include_str!("records/dsh-format-3.jsonl");
const DSH_4: &str = include_str!("records/dsh-format-4.jsonl");
const DSH_CHILD: &str = include_str!("records/dsh-child.jsonl");
const DSH_COMPACTED: &str = include_str!("records/dsh-compacted.jsonl");
const CODEX: &str = include_str!("records/codex.jsonl");
const CLAUDE: &str = include_str!("records/claude.jsonl");
const CODEX_RECORD: &str =
    "~/.codex/sessions/2026/12/25/rollout-2026-12-25T09-18-10-01a2ac7e.jsonl";
const CLAUDE_RECORD: &str = "~/.claude/projects/{root_slug}-home-work-repo/0bd50423.jsonl";

impl Project {
    fn adopt(&self, record: &str) -> String {
        let slug = |path: &str| path.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let home = self.path("~/").display().to_string();
        record
            .replace("/home/dev/project", "/home/dev/work/repo")
            .replace("/home/dev", &home)
            .replace("-home-dev", &slug(&home))
    }

    fn dsh_log(&self, session: &str, file: &str, bytes: impl AsRef<[u8]>) {
        let folder = self.path("").to_str().unwrap().replace('/', "-");
        self.write(&format!("~/.dsh/sessions/-{folder}--/{session}/{file}"), bytes);
    }

    fn observed(&self, agent: &str, args: &[&str]) -> Value {
        self.column(agent, &[&["--observed"], args].concat())
    }

    /// Why a column is unavailable.
    #[track_caller]
    fn absence(&self, agent: &str, args: &[&str]) -> String {
        let column = self.observed(agent, args);
        assert_eq!((&column["evidence"], &column["sources"]), (&json!("unavailable"), &json!([])));
        column["diagnostics"][0]["message"].as_str().unwrap().to_owned()
    }
}

fn with_dsh(log: &str) -> Project {
    let project = Project::with(&[("AGENTS.md", "Changed since.")]);
    project.dsh_log("session-1", "session.v4.jsonl", project.adopt(log));
    project
}

fn frames(log: &str) -> Vec<u8> {
    log.split_inclusive('\n').flat_map(|row| zstd::encode_all(row.as_bytes(), 1).unwrap()).collect()
}

fn without(record: &str, marker: &str) -> String {
    record.split_inclusive('\n').filter(|row| !row.contains(marker)).collect()
}

fn instruction_row(seq: u64, changes: Value) -> String {
    let source = json!({"kind": "agent-instructions", "changes": changes});
    format!(
        "{}\n",
        json!({"type": "user/message", "seq": seq, "surfaceOp": "append", "data": {"source": source}})
    )
}

#[test]
fn with_no_record_nothing_is_predicted_instead() {
    let project = Project::with(&[("AGENTS.md", "a")]);
    for agent in ["dsh", "codex", "claude"] {
        assert!(project.absence(agent, &[]).contains("no record of a prompted session"));
        assert!(project.absence(agent, &["--session", "abc"]).contains("no session with that id"));
    }
}

#[test]
fn reads_every_dsh_format_plain_compressed_and_half_written() {
    for (log, name) in
        [(DSH_0, "session.jsonl"), (DSH_3, "session.v3.jsonl"), (DSH_4, "session.v4.jsonl")]
    {
        for (suffix, lost) in [("", 0), ("", 9), (".zstd", 0), (".zstd", 9)] {
            let project = Project::with(&[("AGENTS.md", "Changed since.")]);
            let log = project.adopt(log);
            let bytes = if suffix.is_empty() { log.into_bytes() } else { frames(&log) };
            project.dsh_log("s", &format!("{name}{suffix}"), &bytes[..bytes.len() - lost]);
            let column = project.observed("dsh", &[]);
            assert_eq!(
                each(&column["sources"], "digest"),
                ["b973c01c90d31aeb529ee683749aa07488c61f93"],
                "{name}{suffix}"
            );
            assert_eq!(
                (&column["sources"][0]["changed"], column["sources"][0].get("bytes")),
                (&json!(true), None)
            );
        }
    }
}

#[test]
fn folds_set_replace_and_remove() {
    let later = [
        instruction_row(
            100,
            json!([{"action": "set", "path": "a/AGENTS.md", "digest": "1"}, {"action": "set", "path": "~/.dsh/AGENTS.md", "digest": "2"}]),
        ),
        instruction_row(
            101,
            json!([{"action": "replace", "path": "AGENTS.md", "digest": "3"}, {"action": "remove", "path": "a/AGENTS.md"}]),
        ),
    ];
    let sources = &with_dsh(&format!("{DSH_4}{}", later.concat())).observed("dsh", &[])["sources"];
    assert_eq!(
        (each(sources, "path"), each(sources, "digest")),
        (vec!["AGENTS.md", "~/.dsh/AGENTS.md"], vec!["3", "2"])
    );
}

#[test]
fn compaction_takes_instructions_off_the_surface() {
    assert!(with_dsh(DSH_COMPACTED).absence("dsh", &[]).contains("no typed record"));
    let resent =
        instruction_row(100, json!([{"action": "set", "path": "CLAUDE.md", "digest": "1"}]));
    assert_eq!(
        each(
            &with_dsh(&format!("{DSH_COMPACTED}{resent}")).observed("dsh", &[])["sources"],
            "path"
        ),
        ["CLAUDE.md"]
    );
}

#[test]
fn an_unusable_dsh_log_says_why() {
    let moved =
        json!({"type": "working-directory/change", "seq": 100, "data": {"cwd": "/elsewhere"}});
    for (log, cause) in [
        (DSH_4.replace(r#""version":4"#, r#""version":5"#), "format 5"),
        (DSH_4.replace(r#""action":"set""#, r#""action":"merge""#), "unknown shape"),
        (DSH_4.replacen('\n', "\nnot json\n", 1), "damaged at row 2"),
        (without(DSH_4, "agent-instructions"), "no typed record"),
        (without(DSH_4, r#""kind":"user""#), "never got a prompt"),
        (DSH_CHILD.to_owned(), "a child of another"),
        (format!("{DSH_4}{moved}\n"), "another directory"),
    ] {
        let absence = with_dsh(&log).absence("dsh", &["--session", "1"]);
        assert!(absence.contains(cause), "{absence}");
    }
}

#[test]
fn the_newest_dsh_session_is_the_last_active_one_of_the_users_own() {
    // No event may be later than the file that holds it, whatever this machine's clock says.
    let backdated = |log: &str| log.replace(r#""time":179"#, r#""time":169"#);
    let project = with_dsh(&backdated(DSH_4));
    // These files are written later, but hold an older run, a child and a session with no prompt.
    let idle = without(DSH_COMPACTED, r#""kind":"user""#);
    for (session, log) in [("old", DSH_3), ("child", DSH_CHILD), ("idle", &idle)] {
        project.dsh_log(session, "session.v4.jsonl", project.adopt(&backdated(log)));
    }
    let expected = |log: &str| {
        serde_json::from_str::<Value>(log.lines().next().unwrap()).unwrap()["id"].take()
    };
    assert_eq!(project.observed("dsh", &[])["run"]["id"], expected(DSH_4));
    assert_eq!(project.observed("dsh", &["--session", "old"])["run"]["id"], expected(DSH_3));
}

fn with_codex(record: &str) -> Project {
    let project = Project::with(&[
        ("~/.codex/AGENTS.md", "Answer briefly. CANARY-1\n"),
        ("AGENTS.md", "Run the tests before you finish. CANARY-2\n"),
        ("pkg/AGENTS.md", "This package uses tabs. CANARY-3\n"),
    ]);
    project.write(CODEX_RECORD, project.adopt(record));
    project
}

#[test]
fn codex_files_are_matched_by_content() {
    let column = with_codex(&format!("{CODEX}{{\"half")).observed("codex", &["-C", "pkg"]);
    assert_eq!(
        each(&column["sources"], "path"),
        ["~/.codex/AGENTS.md", "AGENTS.md", "pkg/AGENTS.md"]
    );
    assert_eq!(each(&column["diagnostics"], "code"), ["matched-by-content"]);
    assert_eq!(
        (&column["run"]["version"], &column["run"]["time"]),
        (&json!("0.177.3"), &json!("2026-12-25T09:18:11Z"))
    );
}

#[test]
fn codex_text_that_matches_no_file_leaves_that_file_unknown() {
    let project = with_codex(CODEX);
    project.write("AGENTS.md", "Rewritten.\n");
    let text = project.text(&["--observed", "-C", "pkg", "--agent", "codex"]);
    assert!(text.contains("\nAGENTS.md           unknown\npkg/AGENTS.md       2 "), "{text}");
    assert!(text.contains("42 bytes of the recorded text match no file"), "{text}");
}

#[test]
fn a_file_that_grew_since_codex_ran_is_changed_not_cut() {
    let project = with_codex(CODEX);
    project.write("pkg/AGENTS.md", "This package uses tabs. CANARY-3\nAnd more.\n");
    let source = &project.observed("codex", &["-C", "pkg"])["sources"][2];
    assert_eq!((&source["changed"], &source["truncated"]), (&json!(true), &json!(false)));
}

#[test]
fn an_unusable_codex_rollout_says_why() {
    assert!(
        with_codex(CODEX).absence("codex", &["--session", "01a2"]).contains("another directory")
    );
    for (record, cause) in [
        (
            CODEX.replace(r#""source":"exec""#, r#""source":{"subagent":"review"}"#),
            "a child of another",
        ),
        (without(CODEX, "UserMessage"), "never got a prompt"),
        (without(CODEX, "world_state"), "no typed record"),
        (CODEX.replace(r#"pkg","text":"#, r#"pkg","parts":"#), "unknown shape"),
    ] {
        let absence = with_codex(&record).absence("codex", &["-C", "pkg", "--session", "01a2"]);
        assert!(absence.contains(cause), "{absence}");
    }
}

fn with_claude(record: &str) -> Project {
    let project = Project::with(&[
        ("~/.claude/CLAUDE.md", "Answer briefly. CANARY-1\n"),
        ("CLAUDE.md", "Run the tests before you finish. CANARY-2\n@docs/style.md\n"),
        ("docs/style.md", "Use spaces.\n"),
        ("pkg/CLAUDE.md", "This package has no dependencies. CANARY-5\n"),
        (".claude/rules/rust.md", "---\npaths:\n  - \"**/*.rs\"\n---\nCANARY-4\n"),
    ]);
    project.write(CLAUDE_RECORD, project.adopt(record));
    project
}

#[test]
fn claude_shows_the_run_and_what_changed_since() {
    let expected = "\
Starting in ~/work/repo

                                       Claude Code  tokens
                                       observed     (est.)
~/.claude/CLAUDE.md                    1            7
~/.claude/projects/*/memory/MEMORY.md  4 changed
CLAUDE.md                              2            15
.claude/rules/rust.md                  6            3
docs/style.md                          3 changed
pkg/CLAUDE.md                          5            11

Claude Code  6 files, 177 bytes
             session 0bd50423-92ae-4e6e-91c7-2c9ed31ce906, version 2.1.358, last active 2026-12-25T09:18:13Z
             docs/style.md has changed since the session got it [changed-since]
             ~/.claude/projects/*/memory/MEMORY.md is gone since the session got it [changed-since]
             a session started today would not load ~/.claude/projects/*/memory/MEMORY.md [differs-from-prediction]
";
    assert_eq!(with_claude(CLAUDE).text(&["--observed", "--agent", "claude"]), expected);
}

#[test]
fn an_unusable_claude_transcript_says_why() {
    let compaction = json!({"type": "system", "subtype": "compact_boundary"});
    for (record, cause) in [
        (CLAUDE.replace(r#""isSidechain":false"#, r#""isSidechain":true"#), "a child of another"),
        (
            CLAUDE.replace(r#""cwd":"/home/dev/work/repo""#, r#""cwd":"/home/dev/work-repo""#),
            "another directory",
        ),
        (without(CLAUDE, r#""type":"user""#), "never got a prompt"),
        (CLAUDE.replace(r#""files":["#, r#""entries":["#), "unknown shape"),
        (format!("{CLAUDE}{compaction}\n"), "no typed record"),
    ] {
        let absence = with_claude(&record).absence("claude", &["--session", "0bd5"]);
        assert!(absence.contains(cause), "{absence}");
    }
}
