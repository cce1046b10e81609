//! Each fix that is printed, applied: the real agent lacked the text before, and has it after.

#![allow(clippy::unwrap_used, reason = "a test's set-up")]

use std::fs;

use crate::project::{Project, each, lines, rig};
use crate::rig::Rig;

/// The text that is lost. It is a valid name for a skill, too.
const WANTED: &str = "wanted-text";
const SKILL: &str = "---\nname: wanted-text\ndescription: Does it\n---\nBody\n";

struct Trial<'a> {
    rig: &'a Rig,
    project: Project,
    agent: &'static str,
}

fn trial<'a>(rig: &'a Rig, agent: &'static str, files: &[(&str, &str)]) -> Trial<'a> {
    Trial { rig, project: Project::with(files), agent }
}

impl Trial<'_> {
    fn reading(mut self, file: &str) -> Self {
        self.project.write(file, "x\n");
        self.project.0.case.touch.push(format!("home/work/repo/{file}"));
        self
    }

    fn starting_in(mut self, dir: &str) -> Self {
        self.project.write(&format!("{dir}/x"), "");
        self.project.0.case.cwd = format!("home/work/repo/{dir}");
        self
    }

    fn arrives(&self) -> bool {
        let requests = self.rig.agents.run(&self.project.0, self.agent, &[]).unwrap();
        requests
            .is_ok_and(|requests| requests.iter().any(|it| it.body.to_string().contains(WANTED)))
    }

    /// The command prints `advice`, and `mend` follows it.
    #[track_caller]
    fn told_by(self, args: &[&str], advice: &str, mend: impl Fn(&Project)) {
        let printed = self.project.text(&[args, &["--agent", self.agent]].concat());
        assert!(printed.contains(advice), "{printed}");
        assert!(!self.arrives(), "it arrives before `{advice}`");
        mend(&self.project);
        assert!(self.arrives(), "it does not arrive after `{advice}`");
    }

    #[track_caller]
    fn told(self, advice: &str, changed: &[(&str, &str)]) {
        self.told_by(&["check", "--user-files"], advice, |project| change(project, changed));
    }

    #[track_caller]
    fn repaired(self, advice: &str) {
        self.told_by(&["check"], advice, |project| {
            assert!(project.run(&["check", "--fix"]).stderr.starts_with(b"Fixed "));
        });
    }
}

/// An empty text removes the file.
fn change(project: &Project, files: &[(&str, &str)]) {
    for (name, text) in files {
        let _ = fs::remove_file(project.path(name));
        if !text.is_empty() {
            project.write(name, text);
        }
    }
}

#[test]
fn the_repairs_of_fix_reach_claude_code() {
    let rig = rig();
    let claude = |files: &[(&str, &str)]| trial(&rig, "claude", files);
    claude(&[("CLAUDE.md", "a"), ("pkg/AGENTS.md", WANTED)])
        .reading("pkg/x.rs")
        .repaired("put a CLAUDE.md beside it");
    let shared = format!("For Codex and Claude Code: {WANTED}");
    claude(&[("CLAUDE.md", "a"), ("AGENTS.md", &shared)]).repaired("add the line `@AGENTS.md`");
    claude(&[("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", WANTED)])
        .repaired("put `@` before the name");
    claude(&[(".claude/skills/wanted-text.md", SKILL)]).repaired("a folder of its own");
    claude(&[(".claude/agents/wanted-text.md", "---\ndescription: Does it\n---\nBody\n")])
        .repaired("add `name:`");
}

#[test]
fn the_fixes_for_imports_work() {
    let rig = rig();
    let claude =
        |import: &str, file: &str| trial(&rig, "claude", &[("CLAUDE.md", import), (file, WANTED)]);
    claude("@AGENTS.md", "AGENTS.md")
        .starting_in("pkg")
        .told("remove the CLAUDE files", &[("CLAUDE.md", "")]);
    claude("@a.md", "a.md")
        .starting_in("pkg")
        .told("copy its text into the importing", &[("CLAUDE.md", WANTED)]);
    claude("@a.md", "docs/a.md").told("correct the path", &[("CLAUDE.md", "@docs/a.md")]);
    claude("@a.mdc", "a.mdc").told("ends in .md", &[("CLAUDE.md", "@a.md"), ("a.md", WANTED)]);
    claude("见 @a.md。", "a.md").told("with a space after it", &[("CLAUDE.md", "见 @./a.md 。")]);
    let chain = [("1.md", "@2.md"), ("2.md", "@3.md"), ("3.md", "@4.md"), ("4.md", "@5.md")];
    let deep = claude("@1.md", "5.md");
    change(&deep.project, &chain);
    deep.told("nearer the start of the chain", &[("CLAUDE.md", "@5.md @1.md")]);
    trial(&rig, "codex", &[("AGENTS.md", "@a.md"), ("a.md", WANTED)])
        .told("copy its text into the importing", &[("AGENTS.md", WANTED)]);
    trial(&rig, "codex", &[("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", WANTED)])
        .told("put the text itself in it", &[("AGENTS.md", WANTED)]);
}

#[test]
fn the_fixes_for_rules_and_settings_of_claude_code_work() {
    let rig = rig();
    let rule = |pattern: &str| format!("---\npaths:\n  - \"{pattern}\"\n---\n{WANTED}");
    let name = ".claude/rules/a.md";
    let scoped =
        |pattern: &str| trial(&rig, "claude", &[(name, &rule(pattern))]).reading("app/[id]/x.ts");
    scoped("app/[id]/**").told("write each bracket as `?`", &[(name, &rule("app/?id?/**"))]);
    scoped("./app/**").told("without `./`", &[(name, &rule("app/**"))]);
    scoped("old/**").told("correct the patterns", &[(name, &rule("app/**"))]);
    let denied = r#"{"permissions": {"deny": ["Read(**/*secret*)"]}}"#;
    trial(
        &rig,
        "claude",
        &[(".claude/rules/secrets.md", WANTED), (".claude/settings.json", denied)],
    )
    .told("rename the file", &[(".claude/rules/secrets.md", ""), (name, WANTED)]);
    let excluded = r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#;
    trial(&rig, "claude", &[("CLAUDE.md", WANTED), (".claude/settings.json", excluded)]).told_by(
        &["why", "CLAUDE.md"],
        "remove the pattern",
        |it| it.write(".claude/settings.json", "{}"),
    );
    let linked = trial(&rig, "claude", &[("a.md", WANTED)]).starting_in("pkg");
    linked.project.link(name, "../../a.md");
    linked.told("put the file itself in place of the link", &[(name, WANTED)]);
}

#[test]
fn the_fixes_for_budgets_and_configs_work() {
    let rig = rig();
    let long = lines(700) + WANTED;
    let config = "~/.codex/config.toml";
    trial(&rig, "codex", &[("AGENTS.md", &long)]).told(
        "project_doc_max_bytes in ~/.codex/config.toml",
        &[(config, "project_doc_max_bytes = 80000")],
    );
    let patch = "- id: agent-instructions\n  config:\n    maxBytes: 80000\n";
    trial(&rig, "dsh", &[("AGENTS.md", &long)])
        .told("raise maxBytes", &[("~/.dsh/cordis.patch.yml", patch)]);
    let partial = "- id: agent-instructions\n  config:\n    localInstructionFileCandidates: []\n";
    trial(&rig, "dsh", &[("AGENTS.md", WANTED), ("~/.dsh/cordis.patch.yml", partial)])
        .told("maxBytes must be repeated", &[("~/.dsh/cordis.patch.yml", patch)]);
    trial(&rig, "dsh", &[("AGENTS.md", WANTED), (".env", "A=1\nENV=development\n")])
        .told("take that line out", &[(".env", "A=1\n")]);
    trial(&rig, "codex", &[("AGENTS.md", WANTED), ("AGENTS.override.md", "\n")])
        .told("remove the one that comes first", &[("AGENTS.override.md", "")]);
    let garbled = trial(&rig, "dsh", &[]);
    garbled.project.write("AGENTS.md", [b"caf\xE9 ", WANTED.as_bytes()].concat());
    garbled.told("save it as UTF-8", &[("AGENTS.md", WANTED)]);

    let distrusted = trial(&rig, "codex", &[("AGENTS.md", WANTED)]);
    let trust = |project: &Project, level: &str| {
        project
            .write(config, format!("[projects.{:?}]\ntrust_level = \"{level}\"", project.path("")));
    };
    trust(&distrusted.project, "untrusted");
    distrusted
        .told_by(&["why", "AGENTS.md"], "tell Codex to trust", |project| trust(project, "trusted"));
}

#[test]
fn the_fixes_for_files_that_are_not_searched_work() {
    let rig = rig();
    let cursor = ".cursor/rules/a.mdc";
    for (agent, advice, file) in [
        ("dsh", "AGENTS.md", "AGENTS.md"),
        ("codex", "AGENTS.md", "AGENTS.md"),
        ("claude", "a .md file in .claude/rules", ".claude/rules/a.md"),
        ("copilot", "AGENTS.md", "AGENTS.md"),
        ("gemini", "GEMINI.md", "GEMINI.md"),
    ] {
        let advice = format!("copy its text into {advice}");
        trial(&rig, agent, &[(cursor, WANTED)])
            .told_by(&["why", cursor], &advice, |it| it.write(file, WANTED));
    }
    let skill = ".github/skills/wanted-text/SKILL.md";
    for (agent, folder) in [("codex", ".agents/skills"), ("claude", ".claude/skills")] {
        let copy = format!("{folder}/wanted-text/SKILL.md");
        let advice = format!("copy its folder into {folder}");
        trial(&rig, agent, &[(skill, SKILL)])
            .told_by(&["why", skill], &advice, |it| it.write(&copy, SKILL));
    }
    trial(&rig, "codex", &[(".agent/AGENTS.md", WANTED)])
        .told("move it out of .agent", &[("AGENTS.md", WANTED)]);
}

#[test]
fn the_fixes_for_skills_work() {
    let rig = rig();
    let path = ".agents/skills/wanted-text/SKILL.md";
    for (agent, text, advice) in [
        ("codex", "Body\n".to_owned(), "start it with `name:` and `description:`"),
        ("codex", format!("\u{FEFF}{SKILL}"), "save it without one"),
        ("codex", format!("<!-- note -->\n{SKILL}"), "move what is above the front matter"),
        ("dsh", SKILL.replace("name: ", "name: My "), "small letters, digits and hyphens"),
    ] {
        trial(&rig, agent, &[(path, &text)]).told(advice, &[(path, SKILL)]);
    }
    let colon = SKILL.replace("Does it", "Use when: asked");
    let quoted = SKILL.replace("Does it", "\"Use when: asked\"");
    trial(&rig, "dsh", &[(path, &colon)]).told("put each value in quotes", &[(path, &quoted)]);
    trial(&rig, "codex", &[(".agents/skills/wanted-text/skill.md", SKILL)])
        .told("rename it to SKILL.md", &[(path, SKILL)]);
}

#[test]
fn fix_scopes_rules_and_keeps_every_line_bom_and_line_end() {
    let project = Project::with(&[
        ("src/a.py", ""),
        (".claude/rules/a.md", "\u{FEFF}---\r\nglobs: \"*.py\"\r\n---\r\nA\r\n"),
        (".claude/rules/b.md", "<!-- generated -->\n# B\n---\npaths:\n  - **/*.py\n---\nB\n"),
        (".claude/rules/c.mdc", "---\nglobs: src/**\n---\nC\n"),
    ]);
    let preview = project.run(&["check", "--diff"]);
    assert_eq!(preview.status.code(), Some(1));
    project.write("~/fix.patch", preview.stdout);
    project.git(&["apply", "--check", project.path("~/fix.patch").to_str().unwrap()]);
    assert!(project.path(".claude/rules/c.mdc").exists());

    assert!(project.run(&["check", "--fix"]).status.success());
    let text =
        |name: &str| fs::read_to_string(project.path(&format!(".claude/rules/{name}"))).unwrap();
    assert_eq!(text("a.md"), "\u{FEFF}---\r\npaths: \"*.py\"\r\n---\r\nA\r\n");
    assert_eq!(text("b.md"), "---\npaths:\n  - \"**/*.py\"\n---\n<!-- generated -->\n# B\nB\n");
    assert_eq!(text("c.md"), "---\npaths: src/**\n---\nC\n");
    assert_eq!(each(&project.column("claude", &[])["skipped"], "reason"), ["deferred"; 3]);
    assert_eq!(project.run(&["check", "--diff"]).status.code(), Some(0));
}
