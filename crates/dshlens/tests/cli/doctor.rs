//! `dshlens doctor`, on healthy and broken systems.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use dshlens_harness::web::WebProfile;
use dshlens_scripted::Script;
use serde_json::{Value, json};

use crate::run;
use crate::support::{BINARY, NO_SANDBOX_PLUGIN, World, tools};

/// The exit code, and each check by its name.
fn doctor(world: &World, args: &[&str]) -> (Option<i32>, Value) {
    let (code, printed) = run(world, &[&["doctor", "--json"], args].concat());
    let report: Value = serde_json::from_str(&printed).unwrap();
    let checks = report["checks"].as_array().unwrap();
    for check in checks
        .iter()
        .filter(|check| ["failed", "warning"].contains(&check["status"].as_str().unwrap()))
    {
        assert!(check["fix"].is_string(), "{check}");
    }
    (code, checks.iter().map(|check| (check["name"].as_str().unwrap(), check.clone())).collect())
}

#[track_caller]
fn assert_check(check: &Value, status: &str, detail: &str) {
    assert!(
        check["status"] == status && check["detail"].as_str().unwrap().contains(detail),
        "{check}"
    );
}

fn with_web_plugin(world: &World) -> WebProfile {
    world.launch().create_web_profile("web").unwrap();
    let profile = WebProfile::in_home(&world.dsh_home());
    profile.install(Path::new(BINARY)).unwrap();
    profile
}

#[test]
fn a_healthy_system_passes_and_the_key_stays_unseen() {
    let mut world = World::new(Script::new());
    let path = format!("{}:{}", tools().join("bin").display(), crate::support::system_path());
    world.environment.extend([("PATH", path.into()), ("DEEPSEEK_API_KEY", "sk-planted".into())]);
    with_web_plugin(&world);
    let (code, json) = run(&world, &["doctor", "--json"]);
    assert_eq!(code, Some(0));
    let json = json.replace(tools().to_str().unwrap(), "/tools");
    insta::with_settings!({filters => vec![(r"all \d+ are", "all N are")]}, {
        insta::assert_snapshot!("healthy", json);
    });

    let mut terminal = world.start(&["doctor"]);
    assert_eq!(terminal.exit_code(), Some(0));
    terminal.wait_for("✓ terminal   xterm-256color, C.UTF-8");
    terminal.wait_for("✓ key        configured: DEEPSEEK_API_KEY");
    assert!(!terminal.raw().contains("planted"));
    assert!(world.endpoint.requests().is_empty());
}

#[test]
fn each_fault_is_named_with_a_fix() {
    let mut world = World::new(Script::new());
    world.environment.remove("DEEPSEEK_API_KEY");
    let profile = with_web_plugin(&world);
    fs::write(profile.folder.join("node_modules/dshlens-plugin/dist/host.mjs"), "// older")
        .unwrap();
    world.write("../no-sandbox.mjs", NO_SANDBOX_PLUGIN);
    let plugin = json!([{"id": "settings", "disabled": true}, {"insert": [{"id": "no-sandbox", "name": world.home.join("no-sandbox.mjs")}]}]);
    world.write("../.dsh/profiles/dshlens/cordis.patch.yml", &plugin.to_string());
    // No second release of Codex is installed, so a program that gives another version stands in.
    world.write("../bin/codex", "#!/bin/sh\necho codex-cli 0.1.0\n");
    fs::set_permissions(world.home.join("bin/codex"), fs::Permissions::from_mode(0o755)).unwrap();
    world.environment.insert(
        "PATH",
        format!("{}/bin:{}", world.home.display(), crate::support::system_path()).into(),
    );

    let (code, checks) = doctor(&world, &[]);
    assert_eq!(code, Some(1));
    assert_check(&checks["seams"], "warning", "settings.update");
    assert_check(&checks["sandbox"], "failed", "shell commands fail");
    assert_check(&checks["key"], "failed", "no model route has an API key");
    assert_check(&checks["web"], "warning", "another release");
    assert_check(&checks["codex"], "warning", "0.1.0; the rules were measured on");
}

#[test]
fn what_a_failure_keeps_from_being_checked_is_unavailable() {
    let mut world = World::new(Script::new());
    let (code, checks) = doctor(&world, &["--dsh", tools().join("bin/dsh-0.1").to_str().unwrap()]);
    assert_eq!(code, Some(1));
    assert_check(&checks["dsh"], "failed", "lacks what dshlens needs: jobs.events");
    assert_eq!(checks["key"]["status"], "unavailable");

    world.write("../.dsh/profiles/dshlens/package.json", "{");
    assert_check(&doctor(&world, &[]).1["profile"], "failed", "is not a profile manifest");

    world.environment.remove("DSHLENS_DSH");
    let (code, checks) = doctor(&world, &[]);
    assert_eq!(code, Some(1));
    assert_check(&checks["dsh"], "failed", "not found");
    assert_eq!(checks["sandbox"]["status"], "unavailable");
}

#[test]
fn dsh_attaches_what_the_doctor_says_until_its_advice_is_taken() {
    let world = World::new(Script::new());
    let attached = |rows: &str| {
        let quiet = "- { id: session-title-llm, disabled: true }\n";
        world.write("../.dsh/cordis.patch.yml", &format!("{quiet}{rows}"));
        world.ready().turn("hello", "Done.");
        let request = world.endpoint.requests().pop().unwrap();
        assert!(request.header("x-deepseek-harness-user-id").is_some());
        ["dsh_session_log", "dsh_plugin_packages"].map(|field| request.body.get(field).is_some())
    };
    assert_eq!(attached(""), [true, true]);
    let (_, checks) = doctor(&world, &[]);
    let advice = checks["privacy"]["fix"].as_str().unwrap().lines().map(str::trim);
    let rows: Vec<&str> = advice.filter(|line| line.starts_with("- ")).collect();
    assert_eq!(attached(&rows.join("\n")), [false, false]);
}
