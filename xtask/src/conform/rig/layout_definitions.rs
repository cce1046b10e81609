//! Skills and subagents in a random layout. Each is recognised by `offer<n>` in its name.

use super::layout::Builder;

const HOLDERS: [&str; 9] = [
    ".claude",
    ".claude",
    ".agents",
    ".agents",
    ".codex",
    ".dsh",
    ".github",
    ".gemini",
    ".opencode",
];
const HOME_HOLDERS: [&str; 7] =
    [".claude", ".agents", ".codex", ".dsh", ".copilot", ".gemini", ".config/opencode"];
/// `%` is the mark.
const SKILL_PATHS: [&str; 9] = [
    "%/SKILL.md",
    "%/SKILL.md",
    "%/SKILL.md",
    "%/SKILL.md",
    "%/SKILL.md",
    "%.md",
    "group/%/SKILL.md",
    "%/skill.md",
    ".%/SKILL.md",
];
const SUBAGENT_PATHS: [&str; 5] = ["%.md", "%.md", "%.md", "group/%.md", "%.toml"];
const SOUND: &str = "---\nname: %\ndescription: Does it\n---\nBody\n";
const ODD: [&str; 11] = [
    "---\ndescription: Does it\n---\nBody\n",
    "---\nname: %\n---\nBody\n",
    "Body\n",
    "\u{FEFF}---\r\nname: %\r\ndescription: Does it\r\n---\r\nBody\r\n",
    "---\nname: %\ndescription: Use when: asked\n---\nBody\n",
    "---\nname: My %\ndescription: Does it\n---\nBody\n",
    "---\nname: %\ndescription: >\n  Does\n  it\n---\nBody\n",
    "---\nname: %\ndescription: Does it\ndisable-model-invocation: true\n---\nBody\n",
    "<!-- note -->\n---\nname: %\ndescription: Does it\n---\nBody\n",
    "---\nname: %\ndescription: Does it\nargument-hint: [a] [b]\n---\nBody\n",
    "---\nname: %\ndescription: Does it\npaths: \"*.rs\"\n---\nBody\n",
];
const TOML: &str = "name = \"%\"\ndescription = \"Does it\"\ndeveloper_instructions = \"Body\"\n";

impl Builder {
    pub(super) fn definitions(&mut self) {
        for _ in 0..self.pick(&[0, 6, 12, 24]) {
            let holder = match self.rng.u32(..10) {
                0..2 => format!("home/{}", self.pick(&HOME_HOLDERS)),
                2..4 => format!("{}/{}", self.pick(&self.dirs()), self.pick(&HOLDERS)),
                _ => format!("{}/{}", self.somewhere(), self.pick(&HOLDERS)),
            };
            let path = match self.chance(65) {
                true => format!("{holder}/skills/{}", self.pick(&SKILL_PATHS)),
                false => format!("{holder}/agents/{}", self.pick(&SUBAGENT_PATHS)),
            };
            let text = match self.chance(60) {
                _ if path.ends_with(".toml") => TOML,
                true => SOUND,
                false => self.pick(&ODD),
            };
            self.last_mark += 1;
            let mark = format!("offer{}", self.last_mark);
            self.put(&path.replace('%', &mark), text.replace('%', &mark));
        }
    }
}
