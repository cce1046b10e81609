//! The commands that need no DSH, with the system's own paths and shell. `cargo xtask cross` runs
//! these on the Windows build too.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{MAIN_SEPARATOR_STR, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const FAULT: &str = "(1,9): error TS2304: Cannot find name 'seats'.";

struct Project {
    _folder: tempfile::TempDir,
    home: PathBuf,
    root: PathBuf,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        let project = Self { _folder: folder, root: home.join("My Shop"), home };
        project.write(".git/HEAD", "ref: refs/heads/main\n");
        project.write("src/Cart.ts", "let n = seats;\n");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name.replace('/', MAIN_SEPARATOR_STR))
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Makes `name` a program on PATH.
    fn script(&self, name: &str, lines: &[&str]) {
        if cfg!(windows) {
            self.write(
                &format!("bin/{name}.cmd"),
                &format!("@echo off\r\n{}\r\n", lines.join("\r\n")),
            );
        } else {
            let name = format!("bin/{name}");
            self.write(&name, &format!("#!/bin/sh\n{}\n", lines.join("\n")));
            assert!(
                Command::new("chmod").arg("+x").arg(self.path(&name)).status().unwrap().success()
            );
        }
    }

    /// Makes `tsc` print `text`, and fail unless that is empty.
    fn tsc_prints(&self, text: &str) {
        self.write("bin/said.txt", text);
        let show = if cfg!(windows) { "type" } else { "cat" };
        let show = format!("{show} \"{}\"", self.path("bin/said.txt").display());
        self.script("tsc", &[&show, if text.is_empty() { "exit 0" } else { "exit 2" }]);
    }

    fn command(&self, args: &[&str]) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let path = [self.path("bin")].into_iter().chain(std::env::split_paths(&path));
        let mut command = Command::new(env!("CARGO_BIN_EXE_dshlens"));
        command.args(args).current_dir(&self.root).env("PATH", std::env::join_paths(path).unwrap());
        for name in ["HOME", "USERPROFILE", "XDG_STATE_HOME", "XDG_CONFIG_HOME"] {
            command.env(name, &self.home);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &[&str], input: &str) -> Output {
        let mut child = self.command(args).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    fn json(&self, args: &[&str]) -> Value {
        let output = self.run(args, "");
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    /// The files of the active cards.
    fn board(&self) -> Vec<Value> {
        let board = self.json(&["errors", "list", "--json"]);
        let cards = board["cards"].as_array().unwrap().iter();
        cards.map(|card| card["location"]["file"].clone()).collect()
    }

    fn ignores_case(&self) -> bool {
        self.path("SRC").exists()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}

#[test]
fn one_fault_is_one_card_however_its_path_is_spelled_and_a_clean_run_resolves_it() {
    let project = Project::new();
    let whole = project.path("src/Cart.ts").display().to_string();
    let mut spellings = vec![format!("src{MAIN_SEPARATOR_STR}Cart.ts"), whole.clone()];
    if project.ignores_case() {
        spellings.extend([whole.to_lowercase(), "SRC/cart.ts".to_owned()]);
    }
    for path in spellings {
        let printed = format!("{path}{FAULT}\r\n");
        project.tsc_prints(&printed);
        let output = project.run(&["errors", "run", "tsc"], "");
        assert_eq!(output.stdout, printed.as_bytes());
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("TS2304"), "{output:?}");
        assert_eq!(project.board(), ["src/Cart.ts"], "{path}");
    }
    project.tsc_prints("");
    assert!(project.run(&["errors", "run", "tsc"], "").status.success());
    assert!(project.board().is_empty());
}

#[test]
fn a_command_keeps_its_streams_its_order_and_its_status() {
    let project = Project::new();
    let status = if cfg!(windows) { 9009 } else { 9 };
    project.script("job", &["echo one", ">&2 echo two", "echo three", &format!("exit {status}")]);
    let output = project.run(&["errors", "run", "job"], "");
    assert_eq!(text(&output.stdout), "one\nthree\n");
    assert!(text(&output.stderr).starts_with("two\n"), "{output:?}");
    assert_eq!(output.status.code(), Some(status));

    let log = fs::File::create(project.path("job.log")).unwrap();
    let mut both = project.command(&["errors", "run", "job"]);
    both.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
    assert!(text(&fs::read(project.path("job.log")).unwrap()).starts_with("one\ntwo\nthree\n"));

    assert_eq!(project.run(&["errors", "run", "no-such-job"], "").status.code(), Some(127));
}

#[test]
fn a_log_as_powershell_saves_it_is_scanned() {
    let project = Project::new();
    let log = format!("\u{feff}{}{FAULT}\r\n", project.path("src/Cart.ts").display());
    let bytes: Vec<u8> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(project.path("build.log"), bytes).unwrap();
    let output = project.run(&["errors", "scan", "--format", "quickfix", "build.log"], "");
    let place = format!("{}:1:9:", project.path("src/Cart.ts").display());
    assert!(text(&output.stdout).starts_with(&place), "{output:?}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn instructions_are_named_by_their_place_in_the_project() {
    let project = Project::new();
    project.write("CLAUDE.md", "See @docs/style.md\r\n");
    project.write("docs/style.md", "Be brief.\r\n");
    project.write(".claude/rules/code.md", "---\r\npaths: [\"src/**\"]\r\n---\r\nNo any.\r\n");
    project.write("src/AGENTS.md", "Test it.\r\n");
    let touched = project.path("src/Cart.ts");
    let loaded = |args: &[&str]| -> Vec<PathBuf> {
        let report = project.json(&[&["instructions", "--json"], args].concat());
        let sources = report["agents"][0]["sources"].as_array().unwrap().iter();
        sources.map(|source| source["path"].as_str().unwrap().into()).collect()
    };
    let claude = loaded(&["--agent", "claude", "--touch", touched.to_str().unwrap()]);
    assert_eq!(
        claude,
        ["CLAUDE.md", "docs/style.md", ".claude/rules/code.md"].map(|it| project.path(it))
    );
    assert_eq!(loaded(&["--agent", "codex", "-C", "src"]), [project.path("src/AGENTS.md")]);

    let shown = text(&project.run(&["instructions"], "").stdout);
    assert!(shown.contains("docs/style.md") && !shown.contains(r"\\?\"), "{shown}");
    let check = text(&project.run(&["instructions", "check"], "").stdout);
    assert!(check.contains("agents-md-off") && check.contains("src/AGENTS.md"), "{check}");
}

#[test]
fn a_name_in_the_wrong_case_loads_only_where_the_disk_ignores_case() {
    let project = Project::new();
    project.write("claude.md", "Be brief.\n");
    let report = project.json(&["instructions", "--json", "--agent", "claude"]);
    let loaded = report["agents"][0]["sources"].as_array().unwrap().len();
    assert_eq!(loaded, usize::from(project.ignores_case()));
    let check = text(&project.run(&["instructions", "check"], "").stdout);
    assert_eq!(check.contains("never-loaded"), !project.ignores_case(), "{check}");
}

#[test]
fn a_hook_feeds_the_board_and_mcp_reads_it() {
    let project = Project::new();
    let payload = json!({
        "session_id": "one", "hook_event_name": "PostToolUseFailure", "cwd": project.path("src"),
        "tool_name": "Bash", "tool_input": {"command": "npx tsc"},
        "error": format!("Exit code 2\nCart.ts{FAULT}"),
    });
    assert!(project.run(&["hook", "claude"], &payload.to_string()).status.success());
    assert_eq!(project.board(), ["src/Cart.ts"]);
    let start =
        json!({"session_id": "two", "hook_event_name": "SessionStart", "cwd": project.root});
    let news = project.run(&["hook", "codex"], &start.to_string());
    assert!(text(&news.stdout).contains("src/Cart.ts:1"), "{news:?}");

    let mut server = project.command(&["mcp"]).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
        replies.next().unwrap().unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    let board = ask("tools/call", json!({"name": "errors", "arguments": {}}));
    assert!(board.contains("src/Cart.ts:1"), "{board}");
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[cfg(windows)]
#[test]
fn the_commands_that_run_dsh_refuse_and_say_what_works() {
    let project = Project::new();
    for args in [&[][..], &["--demo"], &["-p", "review it"], &["web", "--yes"]] {
        let output = project.run(args, "");
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("do not run on Windows"), "{output:?}");
    }
}
