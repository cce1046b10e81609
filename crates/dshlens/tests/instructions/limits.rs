//! Files that could hang, exhaust or mislead a reader.

use std::fs;
use std::process::Command;

use crate::project::{Project, each};

#[test]
fn a_fifo_in_any_place_is_reported_and_never_opened() {
    let project = Project::with(&[(".claude/CLAUDE.md", "@../pipe.md")]);
    let configs = ["~/.codex/config.toml", "~/.claude/settings.json"];
    let records =
        ["~/.dsh/sessions/--x--/s/session.jsonl", "~/.codex/sessions/1/2/3/rollout.jsonl"];
    for name in ["AGENTS.md", "pipe.md", ".claude/rules/r.md", ".gitignore"]
        .iter()
        .chain(&configs)
        .chain(&records)
    {
        assert!(Command::new("mkfifo").arg(project.room_for(name)).status().unwrap().success());
    }
    let expected = [
        "config-broken",
        "agent-cannot-start",
        "import-broken",
        "unreadable",
        "agent-gets-nothing",
        "unreadable",
    ];
    assert_eq!(each(&project.json(&[])["findings"], "code"), expected);
    assert_eq!(project.run(&["check"]).status.code(), Some(1));
    assert_eq!(
        each(&project.json(&["--observed", "--session", "s"])["agents"], "evidence"),
        ["unavailable"; 3]
    );
}

#[test]
fn link_loops_and_import_cycles_end_in_a_diagnostic() {
    let project = Project::with(&[
        ("CLAUDE.md", "@a.md"),
        ("a.md", "@CLAUDE.md"),
        (".claude/rules/r.md", "r"),
    ]);
    project.link("AGENTS.md", "AGENTS.md");
    project.link(".claude/rules/again", ".");
    project.link("loop", ".");
    let claude = project.column("claude", &[]);
    assert_eq!(each(&claude["sources"], "path"), ["CLAUDE.md", "a.md", ".claude/rules/r.md"]);
    assert_eq!(each(&claude["diagnostics"], "code"), ["import-cycle"]);
    assert!(project.text(&["check"]).contains("AGENTS.md cannot be read: its links form a loop"));
}

#[test]
fn a_huge_file_is_not_read_whole() {
    let project = Project::with(&[("AGENTS.md", "Start.\n")]);
    fs::OpenOptions::new()
        .write(true)
        .open(project.path("AGENTS.md"))
        .unwrap()
        .set_len(50 << 30)
        .unwrap();
    let report = project.json(&[]);
    assert_eq!(report["agents"][0]["skipped"][0]["reason"], "too-large");
    assert_eq!(report["agents"][1]["sources"][0]["cut"]["lost_bytes"], (50_u64 << 30) - 32_768);
    assert_eq!(report["agents"][1]["sources"][0].get("digest"), None);
    assert_eq!(report["agents"][2]["skipped"][0]["reason"], "too-large");
}

#[test]
fn nothing_from_a_broken_config_is_printed() {
    for (name, text) in [
        ("~/.codex/config.toml", "key = SECRET-1"),
        ("~/.codex/config.toml", "project_doc_max_bytes = 'SECRET-1'"),
        ("~/.claude/settings.json", r#"{"claudeMdExcludes": "SECRET-1"}"#),
        ("~/.claude.json", r#"{"key": SECRET-1}"#),
        ("~/.dsh/cordis.patch.yml", "- key: *SECRET-1"),
    ] {
        let output = Project::with(&[(name, text)]).text(&["--json"]);
        assert!(
            output.contains(name) && output.contains("line 1") && !output.contains("SECRET"),
            "{output}"
        );
    }
}

#[test]
fn names_cannot_drive_the_terminal() {
    let project = Project::with(&[(".claude/rules/\u{1B}[2J\u{9B}\u{202E}.md", "a")]);
    assert!(project.text(&[]).contains(".claude/rules/␛[2J\u{FFFD}\u{FFFD}.md"));
    assert_eq!(
        project.column("claude", &[])["sources"][0]["path"],
        ".claude/rules/\u{1B}[2J\u{9B}\u{202E}.md"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_unicode_does_not_fail_the_report() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let project = Project::with(&[]);
    fs::write(
        project.room_for(".claude/rules/x").with_file_name(OsStr::from_bytes(b"caf\xE9.md")),
        "a",
    )
    .unwrap();
    assert_eq!(project.column("claude", &[])["sources"][0]["path"], ".claude/rules/caf\u{FFFD}.md");
}

#[test]
fn markdown_built_to_be_slow_is_read_in_one_pass() {
    let pieces =
        ["> ", "[", "*a ", "<!--", "@a ", "- ", "a`", "@)"].map(|piece| piece.repeat(30_000));
    let project = Project::with(&[
        ("CLAUDE.md", &format!("{}\n\n@last.md", pieces.join("x\n\n-->\n\n"))),
        ("last.md", "a"),
    ]);
    assert_eq!(each(&project.column("claude", &[])["sources"], "path"), ["CLAUDE.md", "last.md"]);
}

fn with_files(files: impl IntoIterator<Item = (String, String)>) -> Project {
    let project = Project::with(&[]);
    files
        .into_iter()
        .for_each(|(name, text)| fs::write(project.room_for(&name), text).expect("room"));
    project
}

#[track_caller]
fn assert_cut(project: &Project, args: &[&str], note: &str) {
    let text = project.text(args);
    assert!(
        text.contains(note),
        "{}",
        &text[text.floor_char_boundary(text.len().saturating_sub(2000))..]
    );
}

#[test]
fn braces_cannot_multiply_a_list_of_patterns_without_end() {
    let patterns: Vec<_> = (0..3000).map(|n| format!("p{n}{}", "{a,b}".repeat(9))).collect();
    let rule = format!("---\npaths: {}\n---\nText.", patterns.join(","));
    let project = Project::with(&[(".claude/rules/r.md", &rule)]);
    assert_cut(&project, &[], "only the first 64 KiB of the patterns of .claude/rules/r.md");
    let settings = serde_json::json!({"claudeMdExcludes": patterns}).to_string();
    let project = Project::with(&[(".claude/settings.json", &settings)]);
    assert_cut(&project, &[], "only the first 64 KiB of claudeMdExcludes");
}

#[test]
fn files_that_each_keep_to_their_caps_are_capped_in_all() {
    let imports = |folder| (0..4500).map(|n| format!("@{folder}{n} ")).collect::<String>();
    let project = with_files((0..5).map(|n| (format!(".claude/rules/{n}.md"), imports(n))));
    assert_cut(&project, &[], "only the first 20,000 imports in all");

    let rule = format!("---\npaths: {}{}\n---\nText.", "p".repeat(200), "{a,b}".repeat(8));
    let project = with_files((10..40).map(|n| (format!(".claude/rules/{n}.md"), rule.clone())));
    assert_cut(&project, &[], "only the first 64 MiB of files and patterns");
    let reasons = project.column("claude", &[])["skipped"].clone();
    let reasons = each(&reasons, "reason");
    assert!(["deferred", "unconfirmed"].iter().all(|reason| reasons.iter().any(|it| it == reason)));
}

#[test]
fn a_config_too_large_to_parse_and_a_tree_too_deep_to_sweep_are_named() {
    let configs = [
        ("codex", "~/.codex/config.toml"),
        ("dsh", "~/.dsh/cordis.patch.yml"),
        ("claude", ".claude/settings.json"),
    ];
    for (agent, name) in configs {
        let column = Project::with(&[(name, &"\n".repeat(5 << 20))]).column(agent, &[]);
        assert_eq!(column["evidence"], "unavailable");
        assert_eq!(each(&column["diagnostics"], "code"), ["limit-reached"]);
    }
    let project = with_files([(format!("{}AGENTS.md", "d/".repeat(65)), "Deep.".to_owned())]);
    assert_cut(&project, &["check"], "no directory more than 64 levels deep was swept");
}
