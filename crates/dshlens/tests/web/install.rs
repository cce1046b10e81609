//! Both ways of installing, taking it out again, and who ends with whom.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Output;

use dshlens_scripted::Script;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::browser::{BADGE, Browser};
use crate::support::{BINARY, World, keys, processes, tools};
use crate::ui::{Ui, key_error, plugin_source, profile, world};

pub(crate) fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(tree(&path));
        }
        files.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    files
}

pub(crate) fn web(world: &World, args: &[&str]) -> (Option<i32>, String) {
    let output = world.command(BINARY).arg("web").args(args).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn succeeded(output: std::io::Result<Output>) -> Vec<u8> {
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
fn it_asks_once_serves_a_plain_dsh_too_and_uninstalls_without_a_trace() {
    let world = world(Script::new());
    let mut dsh = world.command(tools().join("bin/dsh"));
    succeeded(dsh.args(["--profile", "web", "--dump-default-config"]).output());
    let manifest = profile(&world).join("package.json");
    let as_saved = fs::read_to_string(&manifest).unwrap().replace("  ", "\t").replace('\n', "\r\n");
    fs::write(&manifest, as_saved).unwrap();
    let before = tree(&profile(&world));

    let (code, said) = web(&world, &["--no-open"]);
    assert!(code == Some(2) && said.contains("pass --yes"), "{said}");
    assert_eq!(tree(&profile(&world)), before);

    let arguments = [vec!["web".into()], world.arguments(&["--no-open", "--port", "0"])].concat();
    for is_first in [true, false] {
        let mut terminal = world.run(BINARY, arguments.clone());
        if is_first {
            terminal.wait_for("Add it? [Y/n]");
            terminal.send(keys::ENTER);
        }
        terminal.wait_for_words("wheel does not load as shipped, so this run adds the patch");
        terminal.wait_for("http://127.0.0.1:");
        let started = processes::descendants(terminal.pid());
        terminal.send(keys::CTRL_C);
        assert_eq!(terminal.exit_code(), Some(130));
        processes::assert_all_end(&started);
    }

    let mut plain = Ui::plain(&world);
    let sidecar = plain.sidecar();
    plain.stop(Signal::KILL);
    processes::assert_all_end(&[sidecar]);

    assert_eq!(web(&world, &["--uninstall"]).0, Some(0));
    assert_eq!(tree(&profile(&world)), before);
    assert!(web(&world, &["--uninstall"]).1.contains("The plugin is not in"));
}

#[test]
fn a_taken_port_is_named_and_nothing_outlives_a_killed_dshlens() {
    let world = world(Script::new());
    let mut ui = Ui::start(&world);
    ui.sidecar();
    let (code, said) = web(&world, &["--no-open", "--port", ui.host.rsplit_once(':').unwrap().1]);
    assert!(code == Some(2) && said.contains("EADDRINUSE"), "{code:?} {said}");

    let started = processes::descendants(ui.pid());
    ui.stop(Signal::KILL);
    processes::assert_all_end(&started);
}

#[test]
fn an_old_dsh_or_a_broken_manifest_is_refused_before_anything_is_written() {
    let world = world(Script::new());
    let old = tools().join("bin/dsh-0.1");
    let (code, said) = web(&world, &["--yes", "--dsh", old.to_str().unwrap()]);
    assert!(code == Some(2) && said.contains("lacks what dshlens needs"), "{said}");
    assert!(!profile(&world).exists());

    world.write("../.dsh/profiles/web/package.json", "{\"dsh\": ");
    let (code, said) = web(&world, &["--yes"]);
    assert!(code == Some(2) && said.contains("is not a profile manifest"), "{said}");
    assert_eq!(tree(&profile(&world)).len(), 1);
}

#[test]
fn the_tarball_holds_only_the_plugin_and_finds_dshlens_on_path() {
    let mut world = world(Script::new().on("go", key_error("packed")));
    let bin = world.home.join("bin");
    fs::create_dir(&bin).unwrap();
    let pnpm = plugin_source().join("node_modules/pnpm/bin/pnpm.cjs");
    for name in ["node", "npm"] {
        symlink(which::which(name).unwrap(), bin.join(name)).unwrap();
    }
    symlink(pnpm, bin.join("pnpm")).unwrap();
    // A workspace's own folder comes first on PATH, as with npx.
    let in_workspace = world.project.join("node_modules/.bin");
    fs::create_dir_all(&in_workspace).unwrap();
    for folder in [&in_workspace, &world.project] {
        fs::copy(BINARY, folder.join("dshlens")).unwrap();
    }
    let path =
        format!("{}:.:{}:{}", in_workspace.display(), bin.display(), crate::support::system_path());
    world.environment.insert("PATH", path.into());
    world.environment.insert("npm_config_offline", "true".into());
    world.environment.insert("npm_config_update_notifier", "false".into());

    let pack = |flag: &str| {
        let mut npm = world.command(bin.join("npm"));
        let printed = succeeded(npm.args(["pack", "--json", flag]).arg(plugin_source()).output());
        serde_json::from_slice::<Value>(&printed).unwrap()[0].take()
    };
    let dry_run = pack("--dry-run");
    let files: Vec<&Value> =
        dry_run["files"].as_array().unwrap().iter().map(|it| &it["path"]).collect();
    assert_eq!(
        json!(files),
        json!(["LICENSE", "cordis.patch.yml", "dist/client.js", "dist/host.mjs", "package.json"])
    );
    assert_eq!(dry_run["version"], env!("CARGO_PKG_VERSION"));

    let tarball = world.project.join(pack("--ignore-scripts")["filename"].as_str().unwrap());
    let mut dsh = world.command(tools().join("bin/dsh"));
    succeeded(dsh.args(["plugin", "--profile", "web", "add"]).arg(tarball).output());
    let (ui, browser) = (Ui::plain(&world), Browser::new(&world));
    let status = ui.wait("status", "/sidecar/state", "down");
    assert!(
        status["sidecar"]["reason"]
            .as_str()
            .unwrap()
            .contains("not on PATH outside the workspaces")
    );

    symlink(BINARY, bin.join("dshlens")).unwrap();
    let page = browser.open(&ui);
    ui.sidecar();
    page.turn("go", "Failed on packed.");
    page.wait_text(BADGE, "1 error");
    let (code, said) = web(&world, &["--uninstall"]);
    assert!(code == Some(2) && said.contains("dsh plugin --profile web remove"), "{said}");
}
