//! Finding or installing DSH, the profile, and the first moments.

use std::fs;

use dshlens_scripted::Script;
use rustix::process::Signal;
use serde_json::json;

use crate::support::{BINARY, World, bash, keys, processes, say, tools};

#[test]
fn the_composer_takes_keys_while_dsh_boots_and_an_early_prompt_waits() {
    let world = World::new(Script::new());
    let terminal = world.start(&[]);
    let dsh = terminal.dsh_pid();
    processes::signal(dsh, Signal::STOP);
    terminal.submit("early");
    terminal.send("next");
    terminal.wait_for("waiting › early");
    terminal.wait_draft("next");
    assert!(terminal.status().starts_with("starting DSH"));
    processes::signal(dsh, Signal::CONT);
    terminal.wait_for("› early\n\nDone.");
}

#[test]
fn what_is_entered_while_dsh_boots_can_be_taken_back_and_runs_in_order() {
    let world = World::new(Script::new());
    let terminal = world.start(&[]);
    let dsh = terminal.dsh_pid();
    processes::signal(dsh, Signal::STOP);
    terminal.submit("oops");
    terminal.wait_for("waiting › oops");
    terminal.send(keys::CTRL_C);
    terminal.wait_draft("oops");
    terminal.send(keys::CTRL_U);
    terminal.submit("/model deepseek-v4-pro");
    terminal.submit("hello");
    terminal.wait_for("waiting › hello");
    processes::signal(dsh, Signal::CONT);
    terminal.wait_for("Done.");
    let requests = world.endpoint.requests();
    assert_eq!((requests.len(), requests[0].body["model"].as_str()), (1, Some("deepseek-v4-pro")));
}

#[test]
fn it_works_in_the_named_directory_with_the_dsh_on_path() {
    let mut world = World::new(Script::new().on("error", [bash("pwd")]));
    world.environment.remove("DSHLENS_DSH");
    world.environment.insert(
        "PATH",
        format!("{}:{}", tools().join("bin").display(), crate::support::system_path()).into(),
    );
    world.write("a b é/file", "");
    let mut terminal = world.start(&["-C", "a b é", "--", "error"]);
    terminal.wait_for("/project/a b é\n\nDone.");
    terminal.wait_idle();
    terminal.quit();
    terminal.wait_for(&format!(" -C '{}/a b é'", world.project.display()));
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let world = World::new(Script::new());
    for (args, message) in [
        (&["error"][..], "Did you mean `dshlens errors`?"),
        (&["-C", ".", "doctor"], "flags go after the command"),
        (&["-C", "\x1b[31m"], "cannot work in ␛[31m"),
        (&["-C", "nowhere"], "cannot work in nowhere"),
        (&["--patch", "gone.yml"], "cannot read the patch gone.yml"),
        (&["--dsh", "./gone"], "--dsh names ./gone, which is not a program"),
        (&["--resume", "session-unknown"], "Cannot resume session-unknown"),
    ] {
        let mut terminal = world.start(args);
        assert_eq!(terminal.exit_code(), Some(2));
        terminal.wait_for_words(message);
    }
}

#[test]
fn without_a_terminal_it_refuses() {
    let output = World::new(Script::new()).command(BINARY).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard input is not a terminal"));
}

/// A world with no DSH, whose pip finds wheels only in `wheels`.
fn world_without_dsh(wheels: &std::path::Path) -> World {
    let mut world = World::new(Script::new());
    let python = std::process::Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .output()
        .unwrap();
    let python = std::path::PathBuf::from(String::from_utf8(python.stdout).unwrap().trim());
    world.environment.remove("DSHLENS_DSH");
    world.environment.extend([
        (
            "PATH",
            format!("{}:{}", python.parent().unwrap().display(), crate::support::system_path())
                .into(),
        ),
        ("PIP_NO_INDEX", "1".into()),
        ("PIP_FIND_LINKS", wheels.into()),
    ]);
    world
}

#[test]
fn with_no_dsh_it_asks_once_and_installs_the_pinned_wheel() {
    let mut world = world_without_dsh(&tools().join("wheels"));
    world.environment.extend([("PIP_REQUIRE_VIRTUALENV", "1".into()), ("PIP_USER", "1".into())]);
    let mut declined = world.start(&[]);
    declined.wait_for("Install it? [Y/n]");
    declined.send("n\r");
    assert_eq!(declined.exit_code(), Some(2));
    declined.wait_for_words("pass --yes to install it");

    let mut accepted = world.start(&["hello"]);
    accepted.wait_for("Install it? [Y/n]");
    accepted.send(keys::ENTER);
    accepted.wait_for("Successfully installed");
    accepted.wait_for("Done.");
    accepted.wait_idle();
    accepted.quit();
    assert!(!world.ready().text().contains("Install it?"));
}

#[test]
fn a_wrong_dsh_on_path_is_passed_over_for_our_own() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut world = World::new(Script::new());
    world.environment.remove("DSHLENS_DSH");
    let own_copy = dshlens_harness::install::own_copy;
    let data = world.home.join(".local/share/dshlens");
    fs::create_dir_all(&data).unwrap();
    symlink(own_copy(&tools()), own_copy(&data)).unwrap();
    let path = format!("{}:{}", world.project.display(), crate::support::system_path());
    world.environment.insert("PATH", path.into());
    let dsh = world.project.join("dsh");

    symlink(tools().join("bin/dsh-0.1"), &dsh).unwrap();
    world.ready().wait_for_words("which is too old");
    fs::remove_file(&dsh).unwrap();
    world.write("dsh", "#!/bin/sh\necho Distributed Shell version 0.25.10\n");
    fs::set_permissions(&dsh, fs::Permissions::from_mode(0o755)).unwrap();
    world.ready().wait_for_words("it is not DeepSeek Harness");
}

#[test]
fn a_wheel_with_another_hash_is_not_installed() {
    let forged = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(tools().join("wheels")).unwrap() {
        fs::write(forged.path().join(entry.unwrap().file_name()), "forged").unwrap();
    }
    let world = world_without_dsh(forged.path());
    let mut terminal = world.start(&["--yes"]);
    assert_eq!(terminal.exit_code(), Some(2));
    terminal.wait_for("DO NOT MATCH THE HASHES");
    terminal.wait_for("pip could not install DSH");
}

#[test]
fn with_neither_uv_nor_pip_it_says_what_to_install() {
    let mut world = world_without_dsh(&tools());
    world.environment.insert("PATH", world.project.clone().into());
    let mut terminal = world.start(&["--yes"]);
    assert_eq!(terminal.exit_code(), Some(2));
    terminal.wait_for_words("needs uv or pip");
}

#[test]
fn settings_and_other_profiles_are_left_alone() {
    let world = World::new(Script::new());
    let files = [
        ("settings.yaml", "agent-default-model:\n  model: mine\n"),
        ("profiles/web/cordis.patch.yml", "# mine\n[]\n"),
        ("profiles/dshlens/cordis.patch.yml", "# mine too\n[]\n"),
    ];
    for (path, text) in files {
        world.write(&format!("../.dsh/{path}"), text);
    }
    let mut terminal = world.ready();
    terminal.turn("hello", "Done.");
    terminal.quit();
    for (path, text) in files {
        assert_eq!(fs::read_to_string(world.dsh_home().join(path)).unwrap(), text);
    }
    assert_eq!(fs::read_dir(world.dsh_home().join("profiles/web")).unwrap().count(), 1);

    let terminal = world.start(&["/settings maxActive 7"]);
    terminal.wait_for("maxActive is now 7.");
    assert!(world.dsh_home().join("settings.yaml").exists());
}

#[test]
fn two_copies_run_at_once_even_when_one_replaces_the_plugin() {
    let world = World::new(Script::new().on("left", [say("Left.")]).on("right", [say("Right.")]));
    let (first, second) = (world.start(&[]), world.start(&[]));
    first.wait_idle();
    second.wait_idle();
    world.write(
        "../.dsh/profiles/dshlens/node_modules/dshlens-plugin/dist/host.mjs",
        "// another release",
    );
    world.ready().turn("hello", "Done.");
    first.turn("left", "Left.");
    second.turn("right", "Right.");
}

#[test]
fn with_no_key_it_offers_to_store_one_and_never_shows_it() {
    const KEY: &str = "sk-0123456789abcdef";
    let mut world = World::new(Script::new());
    world.environment.remove("DEEPSEEK_API_KEY");
    let mut terminal = world.start(&["hello"]);
    terminal.wait_selected("Store DEEPSEEK_API_KEY");
    terminal.paste(KEY);
    terminal.wait_for("Paste the key for DEEPSEEK_API_KEY\n› •••");
    terminal.turn("", "Done.");
    assert_eq!(world.endpoint.requests()[0].header("x-api-key"), Some(KEY));
    terminal.quit();
    assert!(!terminal.raw().contains("0123456789"));
    let holders =
        world.command("grep").args(["-rl", KEY]).arg(&world.home).output().unwrap().stdout;
    assert_eq!(
        String::from_utf8(holders).unwrap().trim(),
        world.dsh_home().join(".credentials.yaml").to_str().unwrap()
    );
}

#[test]
fn patches_are_handed_on() {
    let mut world = World::new(Script::new());
    world.patch(
        &json!([{"id": "system-prompt", "config": {"personaPrefix": "You are a patched agent."}}]),
    );
    world.ready().turn("hello", "Done.");
    assert!(world.last_request().contains("You are a patched agent."));
}
