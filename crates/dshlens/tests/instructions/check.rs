//! `instructions check`.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use crate::project::{Project, each, lines};

/// Each file of each finding as `code path[:line]`.
fn findings(project: &Project, args: &[&str]) -> Vec<String> {
    let sweep = project.json(&[&["check"], args].concat());
    let brief = |finding: &serde_json::Value| {
        assert!(!finding["fix"].as_str().unwrap().is_empty());
        let files =
            finding["files"].as_array().map_or(std::slice::from_ref(finding), Vec::as_slice);
        let place = |file: &serde_json::Value| {
            let line = file["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!(
                "{} {}{line}",
                finding["code"].as_str().unwrap(),
                file["path"].as_str().unwrap()
            )
        };
        files.iter().map(place).collect::<Vec<_>>()
    };
    let mut found: Vec<_> = sweep["findings"].as_array().unwrap().iter().flat_map(brief).collect();
    found.sort_by_key(|finding| finding.split_once(' ').unwrap().1.to_owned());
    found
}

/// In a repository whose AGENTS.md reaches every agent.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let config = "[instructions.levels]\nimport-not-followed = \"off\"";
    let project = Project::with(&[("AGENTS.md", "Run the tests.\n"), ("dshlens.toml", config)]);
    project.link("CLAUDE.md", "AGENTS.md");
    files.iter().for_each(|(name, text)| project.write(name, text));
    assert_eq!(findings(&project, &[]), expected);
    assert_eq!(
        project.run(&["check", "--strict"]).status.code(),
        Some(i32::from(!expected.is_empty()))
    );
}

#[test]
fn a_sound_repository_has_no_findings() {
    check(
        &[
            (
                "AGENTS.md",
                "Ask @alice about @types/node and @pytest.fixture, or write to me@example.com.\n",
            ),
            (".claude/rules/rust.md", "---\npaths: \"*.rs\"\n---\nNo unsafe.\n"),
            ("docs/agents.md", "A page about agents."),
            ("pkg/AGENTS.md", "Same."),
            ("pkg/CLAUDE.md", "Same."),
            ("pkg/src/x.rs", ""),
        ],
        &[],
    );
}

#[test]
fn finds_a_budget_that_bites_only_in_a_deep_directory() {
    let (big, small) = (lines(200), lines(1));
    let files = [
        ("a/AGENTS.md", &*big),
        ("a/CLAUDE.md", &big),
        ("a/b/AGENTS.md", &big),
        ("a/b/CLAUDE.md", &big),
        ("a/b/c/AGENTS.md", &small),
        ("a/b/c/CLAUDE.md", &small),
    ];
    check(&files, &["budget-cut a/b/AGENTS.md:128", "budget-dropped a/b/c/AGENTS.md"]);
}

#[test]
fn honours_the_budget_that_the_repository_sets_for_codex() {
    check(
        &[("AGENTS.md", &lines(400)), (".codex/config.toml", "project_doc_max_bytes = 50000")],
        &["budget-needs-trust .codex/config.toml"],
    );
}

#[test]
fn an_import_that_vanishes_in_subdirectories_is_reported_once() {
    let project = Project::with(&[
        ("AGENTS.md", "a"),
        ("CLAUDE.md", "\n@AGENTS.md"),
        ("one/x", ""),
        ("two/deep/x", ""),
    ]);
    assert_eq!(findings(&project, &[]), ["import-dropped CLAUDE.md:2"]);
    assert!(project.text(&["check"]).contains("(when started in one)"));
}

#[test]
fn looks_beyond_the_directory_that_holds_the_imported_file() {
    check(&[("AGENTS.md", "@docs/style.md"), ("docs/style.md", "a")], &[]);
    for elsewhere in ["docs/deep/x", "src/x"] {
        check(
            &[("AGENTS.md", "@docs/style.md"), ("docs/style.md", "a"), (elsewhere, "")],
            &["import-dropped CLAUDE.md:1"],
        );
    }
}

#[test]
fn finds_each_way_in_which_an_import_fails() {
    let chain =
        [("1.md", "@2.md"), ("2.md", "@3.md"), ("3.md", "@4.md"), ("4.md", "@5.md"), ("5.md", "a")];
    let files = [
        ("AGENTS.md", "@gone.md\n@a.mdc\nSee @b.json.\n@~/mine.md\n@1.md"),
        ("a.mdc", "a"),
        ("b.json", "{}"),
    ];
    let expected = [
        "import-dropped 4.md:1",
        "import-broken CLAUDE.md:1",
        "import-dropped CLAUDE.md:2",
        "import-dropped CLAUDE.md:3",
        "import-dropped CLAUDE.md:4",
    ];
    check(&[&files[..], &chain].concat(), &expected);
}

#[test]
fn finds_files_that_no_agent_loads() {
    let names = [
        ".claude/CLAUDE.local.md",
        ".claude/rules/a.mdc",
        ".codex/AGENTS.md",
        "AGENT.md",
        "pkg/agents.md",
    ];
    let files = [&names.map(|name| (name, "a"))[..], &[("pkg/package.json", "{}")]].concat();
    check(&files, &names.map(|name| format!("never-loaded {name}")).each_ref().map(String::as_str));
}

#[test]
fn finds_an_agents_md_that_is_switched_off() {
    check(&[("pkg/AGENTS.md", "a")], &["agents-md-off pkg/AGENTS.md"]);
}

#[test]
fn finds_rules_that_do_not_do_what_they_say() {
    let files = [
        (".claude/rules/a.md", "---\nglobs: \"*.py\"\n---\na"),
        (".claude/rules/b.md", "---\npaths:\n  - **/*.py\n---\nb"),
        ("pkg/.claude/rules/c.md", "---\npaths: ./src/**\n---\nc"),
    ];
    check(
        &files,
        &[
            "globs-not-paths .claude/rules/a.md:2",
            "rule-scope-ignored .claude/rules/b.md:2",
            "rule-never-matches pkg/.claude/rules/c.md:2",
        ],
    );
}

#[test]
fn finds_a_linked_rule_that_vanishes_in_subdirectories() {
    let project = Project::with(&[("AGENTS.md", "a"), ("rule.md", "b"), ("src/x", "")]);
    project.link(".claude/rules/rule.md", "../../rule.md");
    assert_eq!(findings(&project, &[]), ["link-dropped .claude/rules/rule.md"]);
}

#[test]
fn finds_broken_configs() {
    let files = [(".claude/settings.json", "{\n,}"), (".codex/config.toml", "=")];
    check(
        &files,
        &["config-broken .claude/settings.json:2", "agent-cannot-start .codex/config.toml:1"],
    );
}

#[test]
fn a_garbled_file_is_one_finding_for_all_agents() {
    let project = Project::with(&[]);
    project.write("AGENTS.md", b"ok\ncaf\xE9\n");
    let found = &project.json(&["check", "--allow", "agent-gets-nothing"])["findings"];
    assert_eq!(each(found, "code"), ["garbled-encoding"]);
    assert_eq!(
        (&found[0]["line"], &found[0]["agents"]),
        (&2.into(), &serde_json::json!(["dsh", "codex", "claude"]))
    );
}

#[test]
fn finds_an_agent_that_gets_nothing() {
    let project = Project::with(&[("CLAUDE.md", "a"), ("pkg/CLAUDE.md", "b"), ("other/x", "")]);
    assert_eq!(findings(&project, &[]), ["agent-gets-nothing CLAUDE.md"]);
    assert_eq!(findings(&project, &["--agent", "claude,dsh"]), [""; 0]);
}

#[test]
fn an_empty_file_is_not_rules_that_others_lack() {
    for text in ["", "\n"] {
        assert_eq!(findings(&Project::with(&[("AGENTS.md", text)]), &[]), [""; 0]);
    }
}

#[test]
fn allowed_codes_are_counted_but_do_not_fail() {
    let project = Project::with(&[("CLAUDE.md", "@gone.md")]);
    let args = ["check", "--allow", "import-broken,agent-gets-nothing"];
    assert_eq!(project.text(&args), "No findings from 1 starting directory, 2 allowed.\n");
    assert!(project.run(&args).status.success());
}

#[test]
fn the_users_own_files_count_only_when_asked_for() {
    for (own, ignore_file) in [
        ("~/work/CLAUDE.md", ".gitignore"),
        ("CLAUDE.local.md", ".gitignore"),
        ("CLAUDE.local.md", ".git/info/exclude"),
        ("CLAUDE.local.md", "~/.config/git/ignore"),
    ] {
        let project =
            Project::with(&[("AGENTS.md", "a"), (own, "b"), (ignore_file, "*.local.md\n")]);
        assert_eq!(findings(&project, &[]), [""; 0], "{own}");
        assert_eq!(findings(&project, &["--user-files"]), ["agents-md-off AGENTS.md"], "{own}");
    }
    check(&[("~/.codex/config.toml", "project_doc_max_bytes = 1"), ("~/.claude.json", "{")], &[]);
}

#[test]
fn a_tracked_file_counts_whatever_pattern_matches_it() {
    let long = format!("build/{}/CLAUDE.md", "long".repeat(40));
    for (hash, version) in [("sha1", "2"), ("sha1", "4"), ("sha256", "2"), ("sha256", "4")] {
        let project = Project::with(&[
            ("AGENTS.md", "a"),
            (".gitignore", ".claude/\nbuild/"),
            (".claude/rules/tracked.md", "---\nglobs: x\n---\na"),
            (".claude/rules/private.md", "---\nglobs: x\n---\na"),
            (&long, "@gone.md"),
            ("build/private/CLAUDE.md", "@gone.md"),
            ("planned", ""),
        ]);
        std::fs::remove_dir_all(project.path(".git")).unwrap();
        for command in [
            &["init", "--quiet", "--object-format", hash][..],
            &["add", "--force", ".claude/rules/tracked.md", &long],
            &["update-index", "--index-version", version],
            // This makes version 2 into 3.
            &["add", "--intent-to-add", "planned"],
        ] {
            assert!(project.0.command("git".as_ref()).args(command).status().unwrap().success());
        }
        let switched_off = "agents-md-off AGENTS.md";
        let expected = ["globs-not-paths .claude/rules/tracked.md:2", switched_off];
        assert_eq!(findings(&project, &[]), expected, "{hash}, {version}");
    }
}

#[test]
fn an_import_that_its_spelling_spoils_is_found() {
    for spoiled in
        ["参见 @docs/g.md。", "见 @docs/g.md里的说明", r"@docs\g.md", r"See @.\docs\g.md."]
    {
        check(&[("AGENTS.md", spoiled), ("docs/g.md", "g")], &["import-dropped CLAUDE.md:1"]);
    }
    check(&[("AGENTS.md", "@规范.md"), ("规范.md", "g")], &["import-dropped CLAUDE.md:1"]);
}

#[test]
fn importing_a_file_that_git_ignores_is_no_fault() {
    check(&[("AGENTS.md", "@private.md"), (".gitignore", "private.md")], &[]);
}

#[test]
fn other_peoples_trees_are_not_swept() {
    let files = [
        (".gitignore", "/build/"),
        ("build/AGENTS.md", "a"),
        ("node_modules/p/AGENTS.md", "a"),
        ("lib/.git", "gitdir: x"),
        ("lib/CLAUDE.md", "@gone.md"),
    ];
    check(&files, &[]);
}

#[test]
fn annotations_cannot_be_broken_out_of() {
    let project = Project::with(&[
        ("AGENTS.md", "a"),
        ("a,b:%\n::warning::x/.claude/rules/r.md", "---\nglobs: x\n---\na"),
    ]);
    let expected = "::warning file=a%2Cb%3A%25␊%3A%3Awarning%3A%3Ax/.claude/rules/r.md,line=2,title=globs-not-paths::\
        a,b:%25␊::warning::x/.claude/rules/r.md always loads: only the key `paths` scopes a rule \
        (when started in a,b:%25␊::warning::x)%0AFix: rename the key to `paths`\n0 errors and 1 warning.\n";
    assert_eq!(project.text(&["check", "--format", "github"]), expected);
}

#[test]
fn a_closed_pipe_does_not_hide_findings() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::with(&[("CLAUDE.md", "a")]);
    let output = project.command(&["check", "--strict"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}
