//! `instructions why`.

use crate::project::{Project, each, lines};

#[test]
fn gives_the_rule_the_chain_the_cut_and_the_fix() {
    let project = Project::with(&[
        ("AGENTS.md", &lines(400)),
        ("CLAUDE.md", "# Rules\n@docs/index.md\n"),
        ("docs/index.md", "@../AGENTS.md\n"),
    ]);
    let expected = "\
AGENTS.md, starting in ~/work/repo

DSH          loaded, number 1 in order (predicted)
             why: DSH takes all of its names from each directory between the project root and the start

Codex        cut, number 1 in order (predicted)
             why: Codex takes one file from each directory between the project root and the start
             cut: at line 328, losing 7,232 bytes
             fix: shorten the files, or raise project_doc_max_bytes in ~/.codex/config.toml

Claude Code  loaded, number 3 in order (predicted)
             why: docs/index.md imports it
             imports: CLAUDE.md:2 → docs/index.md:1 → AGENTS.md
";
    assert_eq!(project.text(&["why", "AGENTS.md"]), expected);
}

#[test]
fn a_file_below_the_start_is_deferred_or_needs_another_start() {
    let verdicts =
        &Project::with(&[("pkg/AGENTS.md", "a")]).json(&["why", "pkg/AGENTS.md"])["agents"];
    assert_eq!(each(verdicts, "state"), ["deferred", "absent", "deferred"]);
    assert!(verdicts[1]["fix"].as_str().unwrap().starts_with("start Codex in pkg"));
}

#[test]
fn names_the_file_that_switches_agents_md_off() {
    let project = Project::with(&[("AGENTS.md", "a"), ("CLAUDE.local.md", "b")]);
    let verdict = project.column("claude", &["why", "AGENTS.md"]);
    assert_eq!(verdict["reason"], "switched-off");
    assert!(verdict["detail"].as_str().unwrap().ends_with("it finds CLAUDE.local.md"));
}

#[test]
fn follows_links_to_the_file() {
    let project = Project::with(&[("docs/rules.md", "a")]);
    project.link("AGENTS.md", "docs/rules.md");
    assert_eq!(
        each(&project.json(&["why", "docs/rules.md"])["agents"], "found_as"),
        ["AGENTS.md"; 3]
    );
}

#[test]
fn a_rule_that_loads_by_mistake_gets_its_fix() {
    let project = Project::with(&[(".claude/rules/py.md", "---\nglobs: \"*.py\"\n---\na")]);
    let verdict = project.column("claude", &["why", ".claude/rules/py.md"]);
    assert_eq!(
        (&verdict["state"], &verdict["fix"]),
        (&"loaded".into(), &"rename the key to `paths`".into())
    );
}

#[test]
fn a_missing_file_is_an_error_unless_something_imports_it() {
    let project = Project::with(&[("CLAUDE.md", "@gone.md")]);
    assert_eq!(project.column("claude", &["why", "gone.md"])["reason"], "missing");
    assert!(project.refusal(&["why", "other.md"]).contains("there is no file"));
}
