//! Both agents feed one board, and hear from it only what they do not know.

use std::sync::Mutex;

use dshlens_scripted::Reply;
use serde_json::json;

use crate::rig::{AGENTS, integrated, notes_in, shell, turn, turn_with};
use crate::support::BINARY;

#[test]
fn one_agent_breaks_a_test_and_the_other_fixes_it() {
    for [breaker, fixer] in [AGENTS, ["codex", "claude"]] {
        let world = integrated();
        world.write("shop/test_cart.py", "def test_total():\n    assert 1 + 1 == 3\n");
        let requests = turn(&world, breaker, vec![shell(breaker, "cd shop && pytest -x -q")]);
        assert_eq!(notes_in(&requests[1]), 0, "it was told of its own output");
        let card = &world.board()["cards"][0];
        assert_eq!(
            (&card["status"], &card["location"]["file"]),
            (&json!("active"), &json!("shop/test_cart.py")),
            "{}",
            requests[1]
        );

        let fix = "sed -i s/3/2/ shop/test_cart.py; cd shop && python3 -m pytest";
        let requests = turn(&world, fixer, vec![shell(fixer, fix)]);
        assert!(
            requests[0].contains("> AssertionError: assert (1 + 1) == 3"),
            "{fixer} was not told at its start"
        );
        assert_eq!(notes_in(&requests[1]), 1);
        let board = world.board();
        assert_eq!(
            (&board["cards"][0]["status"], &board["health"]),
            (&json!("resolved"), &json!("healthy")),
            "{board}"
        );
    }
}

#[test]
fn a_servers_crash_reaches_the_next_request_once_and_without_its_secret() {
    for agent in AGENTS {
        let world = integrated();
        world.write(
            "serve.py",
            "import os\nraise ConnectionError('no database for ' + os.environ['DB_PASSWORD'])\n",
        );
        let mut server = world.command(BINARY);
        server
            .args(["errors", "run", "--", "python3", "serve.py"])
            .env("DB_PASSWORD", "planted-w0rd");
        let server = Mutex::new(server);
        let crash = move |step| drop((step == 0).then(|| server.lock().unwrap().output().unwrap()));
        let requests =
            turn_with(&world, agent, vec![shell(agent, "true"), shell(agent, "true")], crash);
        assert_eq!(
            requests.iter().map(|it| notes_in(it)).collect::<Vec<_>>(),
            [0, 1, 1],
            "{agent}"
        );
        assert!(
            requests[1].contains("> ConnectionError: no database for [REDACTED]")
                && requests[1].contains("run by errors run")
        );
        assert!(!requests.concat().contains("planted-w0rd"));
    }
}

#[test]
fn a_cause_that_was_cut_from_the_output_is_told() {
    for agent in AGENTS {
        let world = integrated();
        let noise = "yes 'compiling one more module' | head -n 1000";
        world.write(
            "build.sh",
            &format!("{noise}; echo 'a.ts(3,7): error TS2304: No seats.'; {noise}"),
        );
        let requests = turn(&world, agent, vec![shell(agent, "sh build.sh")]);
        assert!(requests[1].contains("> TS2304: No seats."), "{agent}: {}", world.board());
    }
}

#[test]
fn a_failure_whose_middle_was_cut_resolves_nothing() {
    let world = integrated();
    world.write("build.sh", "echo 'a.ts(3,7): error TS2304: No seats.'; exit 2");
    let longer = "echo \"echo 'b.ts(1,1): error TS2304: No deck.'; seq 20000; exit 2\" > build.sh";
    turn(
        &world,
        "claude",
        ["sh build.sh", longer, "sh build.sh"].map(|it| shell("claude", it)).into(),
    );
    let board = world.board();
    assert_eq!(
        (&board["counts"]["active"], &board["dropped"]["gaps"]),
        (&json!(2), &json!(1)),
        "{board}"
    );
}

#[test]
fn background_commands_feed_the_board() {
    for agent in AGENTS {
        let world = integrated();
        world.write(
            "job.py",
            "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)\n{}['pear']\n",
        );
        let job = "python3 job.py; touch ended; exit 1";
        let start = match agent {
            "claude" => {
                Reply::new().call("Bash", json!({"command": job, "run_in_background": true}))
            }
            _ => Reply::new()
                .call("exec_command", json!({"cmd": job, "login": false, "yield_time_ms": 250})),
        };
        let wait = shell(agent, "touch go; until [ -e ended ]; do sleep 0.05; done");
        turn(&world, agent, vec![start, wait, shell(agent, "true")]);
        assert_eq!(world.board()["cards"][0]["root_cause"]["type"], "KeyError", "{agent}");
    }
}

#[test]
fn a_subagents_command_feeds_the_board() {
    let world = integrated();
    world.write("job.py", "{}['pear']\n");
    let task = json!({"description": "Try it", "prompt": "Run it.", "subagent_type": "general-purpose", "run_in_background": false});
    turn(
        &world,
        "claude",
        vec![Reply::new().call("Agent", task), shell("claude", "python3 job.py")],
    );
    assert_eq!(world.board()["cards"][0]["source"]["name"], "Claude Code");
}

#[test]
fn inside_codexs_sandbox_the_board_can_be_read_and_a_command_still_runs() {
    let mut world = integrated();
    // The sandbox lets a command write to the temporary folder, in which the scratch home is.
    let settings = std::fs::read_to_string(world.home.join(".codex/config.toml")).unwrap();
    world.write(
        "../.codex/config.toml",
        &(settings + "\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n"),
    );
    world.environment.insert("LENS", BINARY.into());
    world.write("job.py", "{}['pear']\n");
    world.command(BINARY).args(["errors", "run", "python3", "job.py"]).output().unwrap();
    let steps = ["$LENS errors list", "$LENS errors run -- python3 job.py; echo status $?"];
    let requests = turn(&world, "codex", steps.map(|it| shell("codex", it)).into());
    assert!(requests[1].contains("Broken: 1 active."), "{}", requests[1]);
    assert!(requests[2].contains("board cannot be saved") && requests[2].contains("status 1"));
}
