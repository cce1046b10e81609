//! The agents' homes in a random layout: global files, configs, trust, settings and patches.

use serde_json::json;

use super::layout::{Builder, MAIN};

const EXCLUDES: [&str; 10] = [
    "**/CLAUDE.md",
    "**/a/CLAUDE.md",
    "**/AGENTS.md",
    "**/CLAUDE.local.md",
    "**/.claude/**",
    "**/rules/{one,lone}.md",
    "**/docs/*",
    "CLAUDE.md",
    "{root}/home/work/*.md",
    "**/a/**",
];

const DENIED: [&str; 10] = [
    "CLAUDE.md",
    "./AGENTS.md",
    "/CLAUDE.md",
    "**/note*",
    "docs/**",
    "rules/**",
    ".claude/rules/*O*",
    "~/work/*.md",
    "//**/a/*.md",
    "a/b/*.md",
];
const CLAUDE_SWITCHES: [&str; 4] = [
    "CLAUDE_CODE_DISABLE_ATTACHMENTS",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
    "CLAUDE_CODE_SAFE_MODE",
];

impl Builder {
    pub(super) fn configs(&mut self) {
        if self.chance(25) {
            let dir = self.somewhere();
            self.put(&format!("{dir}/.workspace"), "");
        }
        self.codex();
        self.claude();
        self.dsh();
    }

    /// A directory on the way to the start, or near it.
    pub(super) fn somewhere(&mut self) -> String {
        self.pick(&[
            self.repo.clone(),
            self.repo.clone(),
            self.case.cwd.clone(),
            MAIN.to_owned(),
            format!("{}/a", self.repo),
            "home/work".to_owned(),
        ])
    }

    pub(super) fn agent_home(
        &mut self,
        variable: &str,
        usual: &str,
        files: &[(&str, u32)],
    ) -> String {
        let mut home = format!("home/{usual}");
        if self.chance(12) {
            home = format!("moved/{}", &usual[1..]);
            self.case.env.insert(variable.to_owned(), format!("{{root}}/{home}"));
            self.put(&format!("{home}/.keep"), "");
        }
        for (name, percent) in files {
            let path = format!("{home}/{name}");
            if self.chance(*percent) && !self.case.files.contains_key(&path) {
                self.instruction_file(&path);
            }
        }
        home
    }

    fn codex(&mut self) {
        let home = self.agent_home(
            "CODEX_HOME",
            ".codex",
            &[("AGENTS.md", 35), ("AGENTS.override.md", 12)],
        );
        let mut config = self.codex_layer(&home);
        for dir in std::collections::BTreeSet::from([self.somewhere(), self.somewhere()]) {
            if self.chance(55) {
                let level = self.pick(&["trusted", "trusted", "trusted", "untrusted"]);
                config += &format!("[projects.\"{{root}}/{dir}\"]\ntrust_level = \"{level}\"\n");
            }
        }
        self.put(&format!("{home}/config.toml"), config);
        if self.chance(12) {
            let layer = self.codex_layer(&home);
            self.put(&format!("{home}/wide.config.toml"), layer);
            self.case
                .args
                .insert("codex".to_owned(), vec!["--profile".to_owned(), "wide".to_owned()]);
        }
        for _ in 0..self.pick(&[0, 1, 2]) {
            let folder = format!("{}/.codex", self.somewhere());
            if folder != home {
                let layer = self.codex_layer(&folder);
                self.put(&format!("{folder}/config.toml"), layer);
            }
        }
    }

    fn codex_layer(&mut self, folder: &str) -> String {
        let mut lines = Vec::new();
        if self.chance(30) {
            lines.push(format!(
                "project_doc_max_bytes = {}",
                self.pick(&[0, 40, 150, 1000, 20_000, 100_000])
            ));
        }
        if self.chance(35) {
            let names = self.pick(&[
                r#""TEAM.md""#,
                r#""CLAUDE.md", "TEAM.md""#,
                r#"".claude/CLAUDE.md", " AGENTS.local.md""#,
                "",
            ]);
            lines.push(format!("project_doc_fallback_filenames = [{names}]"));
        }
        if self.chance(12) {
            lines.push(format!(
                "project_root_markers = [{}]",
                self.pick(&["", r#"".workspace""#, r#"".workspace", ".git""#])
            ));
        }
        if self.chance(6) {
            let text = self.marked("");
            self.put(&format!("{folder}/base.md"), text);
            lines.push(r#"model_instructions_file = "base.md""#.to_owned());
        }
        if self.chance(3) {
            lines.push(self.pick(&["broken =", r#"profile = "old""#]).to_owned());
        }
        lines.join("\n") + "\n"
    }

    fn claude(&mut self) {
        let home = self.agent_home("CLAUDE_CONFIG_DIR", ".claude", &[("CLAUDE.md", 35)]);
        if self.chance(25) {
            self.rules(&format!("{home}/rules"));
        }
        for folder in [
            home.clone(),
            format!("{}/.claude", self.somewhere()),
            format!("{}/.claude", self.somewhere()),
        ] {
            let name = if folder == home {
                "settings.json"
            } else {
                self.pick(&["settings.json", "settings.local.json"])
            };
            let settings = self.claude_settings();
            self.put(&format!("{folder}/{name}"), settings);
        }
        if self.chance(30) {
            let state = json!({"projects": {format!("{{root}}/{}", self.somewhere()): {"hasClaudeMdExternalIncludesApproved": true}}});
            let dir = if home.starts_with("moved") { &home } else { "home" };
            self.put(&format!("{dir}/.claude.json"), state.to_string());
        }
        for _ in 0..self.pick(&[0, 0, 1, 2]) {
            let slug = self.somewhere().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let notes = self.pick(&[
                "- note\n".to_owned(),
                "- note\n".repeat(197),
                "- note\n".repeat(198),
                format!("{}\n", "é".repeat(13_000)).repeat(2),
            ]);
            let text = self.marked(&notes);
            self.put(&format!("{home}/projects/{{root_slug}}-{slug}/memory/MEMORY.md"), text);
        }
        if self.chance(10) {
            let name = self.pick(&CLAUDE_SWITCHES);
            self.case.env.insert(name.to_owned(), "1".to_owned());
        }
        if self.chance(if home.starts_with("moved") { 40 } else { 3 }) {
            self.case.env.insert("CLAUDE_CODE_PROJECT_DIR_NAME".to_owned(), "mine".to_owned());
            let text = self.marked("");
            self.put(&format!("{home}/projects/mine/memory/MEMORY.md"), text);
        }
        if self.chance(10) {
            for name in ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"] {
                self.instruction_file(&format!("home/lib/{name}"));
            }
            self.rules("home/lib/.claude/rules");
            let args = ["--add-dir", "{root}/home/lib"].map(str::to_owned);
            self.case.args.insert("claude".to_owned(), args.to_vec());
            let switch = self.pick(&["1", "1", "0"]).to_owned();
            self.case.env.insert("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".to_owned(), switch);
        }
    }

    fn claude_settings(&mut self) -> String {
        let mut settings = json!({});
        if self.chance(15) {
            settings["claudeMdExcludes"] = json!([self.pick(&EXCLUDES)]);
        }
        if self.chance(12) {
            settings["permissions"] =
                json!({"deny": ["Bash(rm:*)", format!("Read({})", self.pick(&DENIED))]});
        }
        if self.chance(25) {
            let mode = self.pick(&[
                "claude-md-and-agents-md",
                "claude-md-and-agents-md",
                "claude-md-and-agents-md",
                "claude-md",
                "managed-only",
            ]);
            settings["pluginConfigs"] =
                json!({"agents-md@builtin": {"options": {"instructionFiles": mode}}});
        }
        if self.chance(6) {
            settings["autoMemoryEnabled"] = self.chance(40).into();
        }
        if self.chance(3) {
            let text = self.marked("");
            self.put("home/brain/MEMORY.md", text);
            settings["autoMemoryDirectory"] = "~/brain".into();
        }
        settings.to_string() + if self.chance(4) { "," } else { "\n" }
    }

    fn dsh(&mut self) {
        let home = self.agent_home("DSH_HOME", ".dsh", &[("AGENTS.md", 30)]);
        self.agent_home("DSH_AGENTS_HOME", ".agents", &[("AGENTS.md", 20)]);
        if self.chance(10) {
            let dir = self.pick(&[self.case.cwd.clone(), self.repo.clone(), home.clone()]);
            let line = self.pick(&[
                "ENV=dev",
                "export PYTHONPATH=src",
                "# PATH=x",
                "PORT=1",
                "KEY=\"a\nENV=b\"",
                "dsh_x=1",
            ]);
            self.put(&format!("{dir}/.env"), format!("DEBUG=1\n{line}\n"));
        }
        if !self.chance(35) {
            return;
        }
        let mut keys = vec![format!(
            "maxBytes: {}",
            self.pick(&[0, 200, 330, 500, 900, 10_000, 65_536, 65_536, 200_000])
        )];
        for key in [
            "instructionFileCandidates: [TEAM.md, AGENTS.md]",
            "localInstructionFileCandidates: []",
            "projectRootMarkers: [.workspace]",
            "maxSourceBytes: 10000",
        ] {
            if self.chance(20) {
                keys.push(key.to_owned());
            }
        }
        let patch = match self.rng.u32(..100) {
            0..4 => "  disabled: true".to_owned(),
            4..8 => "  config: [".to_owned(),
            8..12 => "  config:\n    localInstructionFileCandidates: []".to_owned(),
            _ => format!("  config:\n    {}", keys.join("\n    ")),
        };
        let folder = self.pick(&["", "/profiles/headless"]);
        self.put(
            &format!("{home}{folder}/cordis.patch.yml"),
            format!("- id: agent-instructions\n{patch}\n"),
        );
    }
}
