//! `/worktrees`: moves the agent to another checkout of the repository, or to a new one.

use std::path::{Path, PathBuf};

use dshlens_harness::protocol::{CreateWorktree, MoveAgent};
use dshlens_lens::git;

use crate::context::Context;
use crate::format;
use crate::views::{Picker, TextInput};

pub(super) fn run(cx: &mut Context, argument: &str) {
    match argument.split_whitespace().collect::<Vec<_>>().as_slice() {
        _ if cx.turn_is_running() => cx.warn("The agent is still working. Stop it with esc first."),
        [] => {
            let directory = cx.working_directory();
            cx.in_background(move |_| git::worktrees(&directory), pick);
        }
        ["new"] => ask_for_name(cx),
        ["new", name] => create(cx, (*name).to_owned()),
        _ => cx.warn("Use /worktrees to pick one, or /worktrees new NAME."),
    }
}

fn pick(cx: &mut Context, checkouts: Option<Vec<(PathBuf, String)>>) {
    let Some(checkouts) = checkouts else {
        return cx.error("The agent works in no git repository.");
    };
    let mut picker = Picker::new("Work in", |cx, choice: Option<Option<PathBuf>>| match choice {
        Some(Some(path)) => enter(cx, &path),
        Some(None) => ask_for_name(cx),
        None => {}
    });
    for (path, branch) in checkouts {
        let is_current = cx.working_directory() == path;
        picker.add_marked(branch, &format::home_relative(&path), is_current, Some(path));
    }
    picker.add("A new worktree", "", None);
    cx.open(picker);
}

fn ask_for_name(cx: &mut Context) {
    cx.open(TextInput::new("A name for its branch", "", create));
}

fn create(cx: &mut Context, name: String) {
    let Some(session) = cx.session_id() else { return };
    let name = Some(name).filter(|name| !name.is_empty());
    cx.call("make the worktree", &CreateWorktree { session, name }, |cx, path| announce(cx, &path));
}

fn enter(cx: &mut Context, path: &Path) {
    let Some(session) = cx.session_id() else { return };
    let directory = path.to_string_lossy().into_owned();
    let call = MoveAgent { session, directory: directory.clone() };
    cx.call("move the agent", &call, move |cx, ()| announce(cx, &directory));
}

pub(crate) fn announce(cx: &mut Context, path: &str) {
    cx.note(&format!("The agent now works in {}", format::home_relative(Path::new(path))));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Bench;

    #[test]
    fn picking_a_checkout_moves_the_agent() {
        let mut bench = Bench::new();
        bench.run(|cx| {
            pick(cx, Some(vec![("/p".into(), "main".into()), ("/q".into(), "fix".into())]))
        });
        bench.enter("fix");
        assert_eq!(bench.reply("agent/move", json!(null))["directory"], "/q");
        assert_eq!(bench.printed, ["The agent now works in /q"]);
    }
}
