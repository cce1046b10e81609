//! The homes, configs and rules of Copilot CLI, OpenCode and Gemini CLI in a random layout.

use serde_json::json;

use super::layout::{Builder, SCOPES};

const OPENCODE_SWITCHES: [&str; 4] = [
    "OPENCODE_DISABLE_CLAUDE_CODE",
    "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
];

impl Builder {
    pub(super) fn other_agents(&mut self) {
        self.copilot();
        self.opencode();
        self.gemini();
    }

    fn copilot(&mut self) {
        let home = self.agent_home("COPILOT_HOME", ".copilot", &[("copilot-instructions.md", 35)]);
        let folders = self.dirs().into_iter().map(|dir| format!("{dir}/.github/instructions"));
        for folder in folders.chain([format!("{home}/instructions")]).collect::<Vec<_>>() {
            for name in ["one.instructions.md", "deep/two.instructions.md", "three.md"] {
                if self.chance(12) {
                    let scope = self.pick(&SCOPES).replace("paths", "applyTo");
                    let text = format!("---\n{scope}\n---\n{}", self.marked(""));
                    self.put(&format!("{folder}/{name}"), text);
                }
            }
        }
    }

    fn opencode(&mut self) {
        if self.chance(35) {
            self.instruction_file("home/.config/opencode/AGENTS.md");
        }
        for _ in 0..self.pick(&[0, 0, 1, 2]) {
            let dir = self.somewhere();
            let config = self.pick(&[
                format!("{dir}/opencode.json"),
                format!("{dir}/opencode.jsonc"),
                format!("{dir}/.opencode/opencode.json"),
                "home/.config/opencode/opencode.json".to_owned(),
            ]);
            let listed = self.pick(&[
                "TEAM.md",
                "a/GEM*.md",
                "~/work/TEAM.md",
                "**/c/CLAUDE.md",
                "AGENTS.md",
            ]);
            self.put(&config, format!("// A note\n{}", json!({"instructions": [listed]})));
        }
        if self.chance(12) {
            let name = self.pick(&OPENCODE_SWITCHES);
            self.case.env.insert(name.to_owned(), "true".to_owned());
        }
    }

    fn gemini(&mut self) {
        for (name, percent) in [("GEMINI.md", 35), ("AGENTS.md", 15)] {
            if self.chance(percent) {
                self.instruction_file(&format!("home/.gemini/{name}"));
            }
        }
        for dir in ["home".to_owned(), self.somewhere()] {
            let mut context = json!({});
            if self.chance(35) {
                context["fileName"] =
                    self.pick(&[json!("AGENTS.md"), json!(["TEAM.md", "GEMINI.md", "CLAUDE.md"])]);
            }
            if self.chance(10) {
                context["memoryBoundaryMarkers"] =
                    self.pick(&[json!([]), json!([".workspace", ".git"])]);
            }
            self.put(
                &format!("{dir}/.gemini/settings.json"),
                json!({"context": context}).to_string(),
            );
        }
    }
}
