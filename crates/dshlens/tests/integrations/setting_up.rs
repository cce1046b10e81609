//! `dshlens integrate`, and what `doctor` says of it.

use std::fs;

use serde_json::Value;

use crate::rig::{AGENTS, CODEX_SETTINGS, integrated, succeeded, turn, world};
use crate::support::{BINARY, World};

fn settings(world: &World) -> [String; 2] {
    [".claude/settings.json", ".codex/config.toml"]
        .map(|path| fs::read_to_string(world.home.join(path)).unwrap())
}

#[test]
fn it_asks_first_can_be_repeated_and_is_taken_out_again() {
    let world = world();
    let before = settings(&world);
    let integrate = |flag: &[&str]| {
        AGENTS.map(|agent| {
            world.command(BINARY).args(["integrate", agent]).args(flag).output().unwrap()
        })
    };
    for unasked in integrate(&[]) {
        let said = String::from_utf8(unasked.stderr).unwrap();
        assert!(unasked.status.code() == Some(2) && said.contains("The model will get"), "{said}");
    }
    assert_eq!(settings(&world), before);

    integrate(&["--yes"]).iter().for_each(succeeded);
    let installed = settings(&world);
    assert!(installed[0].contains("cleanupPeriodDays") && installed[1].starts_with(CODEX_SETTINGS));
    assert!(
        installed.iter().all(|it| it.contains("dshlens@dshlens") && !it.contains("trusted_hash"))
    );
    integrate(&["--yes"]).iter().for_each(succeeded);
    assert_eq!(settings(&world), installed);

    for _ in 0..2 {
        integrate(&["--remove"]).iter().for_each(succeeded);
        let [claude, codex] = settings(&world);
        // Claude Code leaves the tables that it made, empty.
        let mut claude: Value = serde_json::from_str(&claude).unwrap();
        claude.as_object_mut().unwrap().retain(|_, value| *value != serde_json::json!({}));
        assert_eq!([format!("{claude:#}\n"), codex], before);
    }
}

#[test]
fn doctor_tells_whether_it_is_trusted_and_has_fired() {
    let world = integrated();
    let details = || {
        let output = world.command(BINARY).args(["doctor", "--json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let checks = report["checks"].as_array().unwrap();
        AGENTS.map(|agent| {
            checks.iter().find(|it| it["name"] == format!("{agent}-hooks")).unwrap()["detail"]
                .clone()
        })
    };
    assert_eq!(details(), ["installed, but no hook has fired", "installed, but not trusted"]);
    turn(&world, "claude", Vec::new());
    assert!(details()[0].as_str().unwrap().starts_with("installed and trusted; fired "));
}
