//! Every command's help, and the completions made from it.

use dshlens_scripted::Script;

use crate::run;
use crate::support::{BINARY, World};

/// The help of `command` and of each one that it lists.
fn helps(world: &World, command: &[&str]) -> Vec<(String, String)> {
    let (code, help) = run(world, &[command, &["--help"]].concat());
    assert_eq!(code, Some(0));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    let mut all = vec![([&["dshlens"], command].concat().join(" "), help.clone())];
    all.extend(names.flat_map(|name| helps(world, &[command, &[name]].concat())));
    all
}

#[test]
fn every_help_has_an_example_and_is_as_released() {
    let mut manual = String::new();
    for (command, help) in helps(&World::new(Script::new()), &[]) {
        let (_, examples) = help.split_once("Examples:").expect(&command);
        assert!(examples.contains(&command), "{command}");
        manual += &format!("$ {command} --help\n{help}\n");
    }
    insta::assert_snapshot!("help", manual);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let world = World::new(Script::new());
    let script = r#"source <("$0" completions bash); COMP_WORDS=(dshlens "$@"); COMP_CWORD=$#
        _dshlens dshlens "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        (&["doc"][..], "doctor"),
        (&["se"], ""),
        (&["--dem"], "--demo"),
        (&["errors", "scan", "--ma"], "--markdown --max-cards --max-context-lines"),
        (&["instructions", "--agent", "c"], "codex claude copilot"),
    ] {
        let output =
            world.command("bash").args(["-c", script, BINARY]).args(typed).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), offered);
    }
}
