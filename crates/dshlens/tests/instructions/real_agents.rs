//! The real, pinned agents: a few random layouts, and the observers on records just written.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use crate::project::{Project, each, lines, rig};
use crate::rig::{self, AGENTS, Rig};

fn converse(rig: &Rig, project: &Project, agent: &str, words: &[&str]) {
    rig.agents.run(&project.0, agent, words).unwrap().unwrap();
}

#[test]
fn random_layouts_are_predicted_and_observed_right() {
    let rig = rig();
    let mut files = 0;
    for seed in 0..4 {
        for agent in &AGENTS[..if seed == 2 { 6 } else { 3 }] {
            let trial = rig.trial(&rig::layout(seed), agent).unwrap();
            assert_eq!(
                (trial.prediction_fault, trial.observation_fault),
                (None, None),
                "seed {seed}, {agent}"
            );
            files += trial.loaded.iter().flatten().count();
        }
    }
    assert!(files >= 12, "the layouts load too little to show anything");
}

#[test]
fn a_session_shows_what_it_got_and_what_has_changed_since() {
    let mut project = Project::with(&[
        ("AGENTS.md", "Use tabs.\n"),
        ("pkg/AGENTS.md", "No unsafe.\n"),
        ("pkg/x.rs", ""),
    ]);
    project.0.case.touch.push("home/work/repo/pkg/x.rs".to_owned());
    let rig = rig();
    AGENTS[..3].iter().for_each(|agent| converse(&rig, &project, agent, &[]));

    let fresh = project.json(&["--observed"]);
    assert_eq!(each(&fresh["agents"], "evidence"), ["observed"; 3]);
    assert_eq!(each(&fresh["agents"][0]["sources"], "path"), ["AGENTS.md", "pkg/AGENTS.md"]);
    assert_eq!(each(&fresh["agents"][1]["sources"], "path"), ["AGENTS.md"]);
    assert_eq!(each(&fresh["agents"][2]["sources"], "path"), ["AGENTS.md", "pkg/AGENTS.md"]);
    // The pinned releases are the ones whose rules the report claims.
    for column in &fresh["agents"].as_array().unwrap()[1..] {
        assert!(
            column["identity"]
                .as_str()
                .unwrap()
                .contains(column["run"]["version"].as_str().unwrap())
        );
    }
    assert!(
        fresh["agents"][0]["identity"].as_str().unwrap().contains(dshlens_harness::pin::VERSION)
    );

    project.write("AGENTS.md", "Use spaces.\n");
    project.write("CLAUDE.md", "New.\n");
    let later = project.json(&["--observed"]);
    let codes = |index: usize| each(&later["agents"][index]["diagnostics"], "code");
    assert_eq!(codes(0), ["changed-since", "differs-from-prediction"]);
    assert_eq!(codes(1), ["matched-by-content", "unmatched-text"]);
    assert_eq!(codes(2), ["changed-since", "differs-from-prediction", "differs-from-prediction"]);
    assert_eq!(
        each(&project.json(&["--observed", "-C", "pkg"])["agents"], "evidence"),
        ["unavailable"; 3]
    );
}

#[test]
fn cuts_are_observed_at_the_predicted_line() {
    let project = Project::with(&[
        ("AGENTS.md", &lines(700)),
        ("~/.claude/projects/{root_slug}-home-work-repo/memory/MEMORY.md", &lines(210)),
    ]);
    let rig = rig();
    for (agent, line) in [("dsh", 652), ("codex", 328), ("claude", 201)] {
        let last = |args| {
            project.column(agent, args)["sources"].as_array().unwrap().last().unwrap().clone()
        };
        let predicted = last(&[]);
        converse(&rig, &project, agent, &[]);
        let observed = last(&["--observed"]);
        assert_eq!(observed["cut"]["line"], line, "{agent}");
        assert_eq!(
            (&observed["cut"], &observed["bytes"]),
            (&predicted["cut"], &predicted["bytes"]),
            "{agent}"
        );
    }
}

#[test]
fn a_resumed_session_is_observed_as_it_now_stands() {
    let project = Project::with(&[
        ("AGENTS.md", "One.\n"),
        ("CLAUDE.md", "Two.\n"),
        ("CLAUDE.local.md", "Three.\n"),
    ]);
    let rig = rig();
    converse(&rig, &project, "codex", &[]);
    converse(&rig, &project, "claude", &[]);
    project.write("AGENTS.md", "Four.\n");
    project.write("CLAUDE.md", "Five.\n");
    std::fs::remove_file(project.path("CLAUDE.local.md")).unwrap();
    converse(&rig, &project, "codex", &["resume", "--last", "Again."]);
    converse(&rig, &project, "claude", &["--continue", "Again."]);
    // A command that asks the model nothing writes a transcript, but is no session.
    converse(&rig, &project, "claude", &["/context"]);

    for (agent, file, codes) in
        [("codex", "AGENTS.md", &["matched-by-content"][..]), ("claude", "CLAUDE.md", &[])]
    {
        let column = project.column(agent, &["--observed"]);
        assert_eq!(each(&column["sources"], "path"), [file]);
        assert_eq!(each(&column["diagnostics"], "code"), codes);
    }
}

#[test]
fn records_are_found_for_a_path_too_long_to_name_a_folder() {
    let mut project = Project::with(&[("AGENTS.md", "One.\n")]);
    project.0.case.cwd = format!("home/work/repo/{}/{}", "a".repeat(150), "é b".repeat(40));
    std::fs::create_dir_all(project.0.path(&project.0.case.cwd)).unwrap();
    let rig = rig();
    for agent in ["dsh", "claude"] {
        converse(&rig, &project, agent, &[]);
        assert_eq!(each(&project.column(agent, &["--observed"])["sources"], "path"), ["AGENTS.md"]);
    }
}

#[test]
fn a_fork_of_codex_is_observed_through_its_archived_and_compressed_parent() {
    let project = Project::with(&[("AGENTS.md", "One.\n")]);
    let rig = rig();
    converse(&rig, &project, "codex", &[]);
    let parent = project.column("codex", &["--observed"])["run"].take();
    let id = parent["id"].as_str().unwrap();
    converse(&rig, &project, "codex", &["fork", id, "Again."]);
    let record = project.path(parent["record"].as_str().unwrap());
    let name = record.file_name().unwrap().to_str().unwrap();
    let packed = zstd::encode_all(std::fs::File::open(&record).unwrap(), 0).unwrap();
    project.write(&format!("~/.codex/archived_sessions/{name}.zst"), packed);
    std::fs::remove_file(&record).unwrap();

    let fork = project.column("codex", &["--observed"]);
    assert_ne!(fork["run"]["id"], id);
    let archived = project.column("codex", &["--observed", "--session", id]);
    assert_eq!(archived["run"]["id"], id);
    for column in [fork, archived] {
        assert_eq!(each(&column["sources"], "path"), ["AGENTS.md"]);
    }
}

#[test]
fn what_a_record_cannot_show_is_unknown_and_not_absent() {
    let mut project = Project::with(&[
        ("~/.gemini/GEMINI.md", "Mine.\n"),
        ("AGENTS.md", "One.\n"),
        ("GEMINI.md", "Two.\n"),
        ("pkg/AGENTS.md", "Three.\n"),
        ("pkg/x.rs", "fn main() {}\n"),
    ]);
    project.0.case.touch.push("home/work/repo/pkg/x.rs".to_owned());
    let rig = rig();
    for (agent, seen, unknown) in
        [("gemini", "GEMINI.md", "~/.gemini/GEMINI.md"), ("opencode", "pkg/AGENTS.md", "AGENTS.md")]
    {
        converse(&rig, &project, agent, &[]);
        let column = project.column(agent, &["--observed"]);
        assert_eq!(each(&column["sources"], "path"), [seen]);
        assert_eq!(each(&column["skipped"], "path"), [unknown]);
        assert_eq!(each(&column["skipped"], "reason"), ["unconfirmed"]);
        assert_eq!(each(&column["diagnostics"], "code"), ["partial-record"]);
    }
}
