//! Seeded random layouts: instruction files of every kind, size and encoding, links, imports and
//! rules, in a repository that may be a submodule or a worktree.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;

use super::case::{Case, File};

pub(super) const MAIN: &str = "home/work/repo";
const BELOW: [&str; 6] = ["", "/a", "/a/b", "/a/b/c", "/z", "/z/é y"];
/// Each name, with the percentage of directories that have it.
const NAMES: [(&str, u32); 11] = [
    ("AGENTS.md", 55),
    ("AGENTS.override.md", 10),
    ("AGENTS.local.md", 10),
    (".claude/AGENTS.md", 8),
    ("TEAM.md", 15),
    ("GEMINI.md", 45),
    ("CONTEXT.md", 8),
    (".github/copilot-instructions.md", 20),
    ("CLAUDE.md", 40),
    ("CLAUDE.local.md", 12),
    (".claude/CLAUDE.md", 12),
];
const SIZES: [usize; 12] =
    [300, 2000, 9000, 16_384, 20_000, 30_000, 32_768, 32_769, 45_000, 65_200, 70_000, 160_000];
const IMPORT_FORMS: [&str; 20] = [
    "@%",
    "@%",
    "@%",
    "@%",
    "@%",
    "See @%.",
    "- @%",
    "- `see @% too`",
    "**@%**",
    "> @%",
    "@%#part",
    "(see @%)",
    "(@%)",
    "`@%`",
    "```\n@%\n```",
    "<!-- @% -->",
    "    @%",
    "# About @%",
    "1. Read @%, then go on",
    "<div>\n@%\n</div>",
];
pub(super) const SCOPES: [&str; 22] = [
    "paths: **/*.ts",
    "paths: \"*.rs\"",
    "paths: a/**",
    "paths: b/**, z/**",
    "paths:\n  - \"a/b/**\"\n  - \"*.rs\"",
    "paths: [\"**/*.{ts,rs}\"]",
    "paths:\n  - **/*.ts",
    "paths: [**/*.ts]",
    "paths: ./a/**",
    "paths: /a/**",
    "paths: \"**\"",
    "paths: []",
    "globs: \"*.ts\"",
    "paths: A/*/x.*",
    "paths:\n  - \"**/*\"\n  - \"!**/*.rs\"",
    "paths: c/",
    "paths: a/*",
    "description: note: this\npaths:\n\t- \"x.?s\"",
    "paths: repo/**",
    "paths: \"*/x.[rt]s\"",
    "paths: \"z/é y/**\"",
    "description: plain",
];

pub(crate) fn layout(seed: u64) -> Case {
    let case = Case { about: format!("Random layout {seed}"), ..Case::default() };
    let mut builder = Builder {
        rng: Rng::with_seed(seed),
        case,
        repo: MAIN.to_owned(),
        last_mark: 99,
        texts: Vec::new(),
        large_percent: 0,
    };
    builder.large_percent = builder.pick(&[0, 0, 15, 60]);
    builder.repository();
    builder.start();
    builder.instruction_files();
    builder.configs();
    builder.other_agents();
    builder.definitions();
    builder.case
}

pub(super) struct Builder {
    pub(super) rng: Rng,
    pub(super) case: Case,
    /// The checkout in which the agents start.
    pub(super) repo: String,
    pub(super) last_mark: u32,
    /// The instruction files so far, for others to link to, copy or import.
    texts: Vec<String>,
    large_percent: u32,
}

impl Builder {
    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize].clone()
    }

    pub(super) fn put(&mut self, path: &str, text: impl Into<String>) {
        self.case.files.insert(path.to_owned(), File::Text(text.into()));
    }

    /// A text that can be recognised, and seen to be cut. Marks have one width, so that none begins another.
    pub(super) fn marked(&mut self, body: &str) -> String {
        self.last_mark += 1;
        format!("CANARY-{0}\n\n{body}END-{0}", self.last_mark)
    }

    pub(super) fn dirs(&self) -> Vec<String> {
        BELOW.iter().map(|below| format!("{}{below}", self.repo)).collect()
    }

    fn repository(&mut self) {
        match self.rng.u32(..100) {
            0..8 => {}
            8..12 => self.case.git.push("home".to_owned()),
            12..20 => self.case.git.extend([MAIN.to_owned(), format!("{MAIN}/a")]),
            20..27 => {
                self.case.git.push(MAIN.to_owned());
                self.put(&format!("{MAIN}/a/.git"), "gitdir: ../.git/modules/a\n");
                for name in ["HEAD", "objects/.keep", "refs/.keep"] {
                    self.put(&format!("{MAIN}/.git/modules/a/{name}"), "ref: refs/heads/main\n");
                }
            }
            27..45 => {
                self.case.git.push(MAIN.to_owned());
                self.repo = self
                    .pick(&[
                        "home/work/tree",
                        "home/work/repo/.trees/tree",
                        "home/work/repo/.claude/worktrees/tree",
                    ])
                    .to_owned();
                let repo = self.repo.clone();
                let private = format!("{MAIN}/.git/worktrees/tree");
                self.put(&format!("{repo}/.git"), format!("gitdir: {{root}}/{private}\n"));
                self.put(&format!("{private}/gitdir"), format!("{{root}}/{repo}/.git\n"));
                self.put(&format!("{private}/commondir"), "../..\n");
                self.put(&format!("{private}/HEAD"), "ref: refs/heads/tree\n");
            }
            _ => self.case.git.push(MAIN.to_owned()),
        }
    }

    fn start(&mut self) {
        let dirs = self.dirs();
        self.case.cwd = match self.rng.u32(..100) {
            0..3 => "home".to_owned(),
            3..9 => MAIN.to_owned(),
            9..42 => self.repo.clone(),
            _ => self.pick(&dirs),
        };
        for _ in 0..self.pick(&[0, 0, 1, 2, 3]) {
            let file = format!("{}/x.{}", self.pick(&dirs), self.pick(&["ts", "rs"]));
            self.put(&file, "sample\n");
            self.case.touch.push(file);
        }
    }

    fn instruction_files(&mut self) {
        // Half of all projects are meant for AGENTS.md, where a single CLAUDE file changes everything.
        let claude_rarity = self.pick(&[1, 8]);
        let above = ["home", "home/work", MAIN]
            .into_iter()
            .filter(|dir| *dir != self.repo)
            .map(|dir| (dir.to_owned(), if dir == MAIN { 1 } else { 4 }));
        for (dir, rarity) in
            above.chain(self.dirs().into_iter().map(|dir| (dir, 1))).collect::<Vec<_>>()
        {
            for (name, percent) in NAMES {
                if self.chance(
                    percent / rarity / if name.contains("CLAUDE") { claude_rarity } else { 1 },
                ) {
                    self.instruction_file(&format!("{dir}/{name}"));
                }
            }
            if dir != "home" && self.chance(30 / rarity) {
                self.rules(&format!("{dir}/.claude/rules"));
            }
        }
    }

    pub(super) fn instruction_file(&mut self, path: &str) {
        let earlier = (!self.texts.is_empty()).then(|| self.pick(&self.texts.clone()));
        let link = |symlink: String| File::Link { symlink };
        let file = match (self.rng.u32(..100), earlier) {
            (0..9, Some(earlier)) => link(format!("{{root}}/{earlier}")),
            (9..14, Some(earlier)) => self.case.files[&earlier].clone(),
            (14..17, _) => link(format!("{{root}}/{}", self.document(0))),
            (17..21, _) => File::Text(
                self.pick(&["", " \n\t\n", "<!-- note -->\n", "---\na: b\n---\n"]).to_owned(),
            ),
            (21, _) => link("nowhere".to_owned()),
            (22, _) => link(format!("{{root}}/{path}")),
            (23, _) => File::Directory { dir: true },
            (24, _) => File::Bytes {
                base64: BASE64_STANDARD.encode([b"caf\xE9\n", self.marked("").as_bytes()].concat()),
            },
            (25, _) => {
                let units = format!("\u{FEFF}{}", self.marked(""))
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect::<Vec<_>>();
                File::Bytes { base64: BASE64_STANDARD.encode(units) }
            }
            _ => {
                let file = self.text(path, 0);
                self.texts.push(path.to_owned());
                file
            }
        };
        self.case.files.insert(path.to_owned(), file);
    }

    fn text(&mut self, path: &str, depth: u32) -> File {
        let count = if depth > 5 { 0 } else { self.pick(&[0, 0, 0, 1, 1, 2]) };
        let imports: String = (0..count).map(|_| self.import(path, depth)).collect();
        let text = self.marked(&imports);
        if self.chance(self.large_percent) {
            let pad_to =
                if self.chance(3) { 1_100_000 } else { self.pick(&SIZES) }.max(text.len() * 4);
            return File::Padded {
                text: text[..text.rfind("END-").unwrap_or(0)].to_owned(),
                pad_to,
            };
        }
        File::Text(match self.rng.u32(..100) {
            0..6 => format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
            6..10 => format!("---\n{}\n---\n{text}", self.pick(&SCOPES)),
            10..14 => format!("<!-- a\nnote -->\n\n{text}"),
            _ => text,
        })
    }

    fn import(&mut self, importer: &str, depth: u32) -> String {
        let target = match self.rng.u32(..100) {
            0..20 => format!(
                "{}/AGENTS.md",
                importer.rsplit_once('/').map_or("", |(dir, _)| dir.trim_end_matches("/.claude"))
            ),
            20..35 if !self.texts.is_empty() => self.pick(&self.texts.clone()),
            35..40 => format!("{}/missing.md", self.repo),
            _ => self.document(depth + 1),
        };
        let written = match (self.rng.u32(..10), target.strip_prefix("home/")) {
            (0, _) => format!("{{root}}/{target}"),
            (1, Some(rest)) => format!("~/{rest}"),
            _ => relative(importer, &target),
        };
        self.pick(&IMPORT_FORMS).replace('%', &written.replace(' ', "\\ ")) + "\n\n"
    }

    /// A new file that no agent looks for by name.
    fn document(&mut self, depth: u32) -> String {
        let path = self.fresh_path();
        let file = self.text(&path, depth);
        self.case.files.insert(path.clone(), file);
        self.texts.push(path.clone());
        path
    }

    fn fresh_path(&mut self) -> String {
        let cwd = self.case.cwd.clone();
        let places =
            [self.dirs(), vec![format!("{cwd}/docs"); 5], vec!["home/notes".to_owned()]].concat();
        self.last_mark += 1;
        let extension = self.pick(&[".md", ".md", ".md", ".md", ".md", ".txt", ".mdc", ""]);
        format!("{}/note{}{extension}", self.pick(&places), self.last_mark)
    }

    /// Rules come in the file system's order, so one with imports or a link stands alone.
    pub(super) fn rules(&mut self, dir: &str) {
        let front = |builder: &mut Self| {
            if builder.chance(55) {
                format!("---\n{}\n---\n", builder.pick(&SCOPES))
            } else {
                String::new()
            }
        };
        let rule = |builder: &mut Self, path: &str, body: &str| {
            let text = front(builder) + &builder.marked(body);
            builder.put(path, text);
        };
        let lone = format!("{dir}/lone.md");
        let (link, target) = match self.rng.u32(..100) {
            0..15 => {
                let import = self.import(&lone, 0);
                return rule(self, &lone, &import);
            }
            15..28 => (lone, self.fresh_path()),
            28..38 => (
                self.pick(&[dir.to_owned(), format!("{dir}/linked")]),
                format!("{}.d", self.fresh_path()),
            ),
            _ => {
                for name in ["one.md", "two.md", "deep/er/three.md", ".four.md", "five.mdc"] {
                    if self.chance(45) {
                        rule(self, &format!("{dir}/{name}"), "");
                    }
                }
                return;
            }
        };
        rule(
            self,
            &if target.ends_with(".d") { format!("{target}/inner.md") } else { target.clone() },
            "",
        );
        self.case.files.insert(link, File::Link { symlink: format!("{{root}}/{target}") });
    }
}

/// `target` as written in `file`.
fn relative(file: &str, target: &str) -> String {
    let from: Vec<_> = file.split('/').collect();
    let (from, to): (_, Vec<_>) = (&from[..from.len() - 1], target.split('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
