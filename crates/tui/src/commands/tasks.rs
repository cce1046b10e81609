//! `/init` and `/review`, which are prompts.

use dshlens_harness::protocol::RunCommand;

use crate::context::{Action, Context};

const INIT: &str = "Write an AGENTS.md at the root of this repository for the coding agents that \
    work in it. Read the project first. Say how to build, test and lint it, how it is laid out, \
    and the conventions that the code alone would not teach. Keep it short, and check each command \
    that you name. If the file exists, improve it and keep what it says.";
const REVIEW: &str = "Review the changes named below, or else the uncommitted ones, or else this \
    branch against the main one. Change no file. Report bugs, risks and missing tests, the most \
    serious first, each with its file and line. Say so if you find none.";

pub(super) fn init(cx: &mut Context, argument: &str) {
    send(cx, "init", INIT, argument);
}

pub(super) fn review(cx: &mut Context, argument: &str) {
    send(cx, "review", REVIEW, argument);
}

/// The project's own skill of the same name knows better.
fn send(cx: &mut Context, name: &str, prompt: &str, argument: &str) {
    let Some(session) = &cx.state().session else { return };
    if session.commands.iter().any(|command| command.name == name) {
        let command =
            RunCommand { session: session.id.clone(), line: format!("/{name} {argument}") };
        return cx.call("run the skill", &command, |_, _| ());
    }
    cx.push(Action::Send(format!("{prompt}\n\n{argument}").trim_end().to_owned()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Bench;

    #[test]
    fn review_sends_its_prompt_with_the_argument() {
        let mut bench = Bench::new();
        bench.command("/review HEAD~2");
        assert!(
            matches!(&bench.actions[..], [Action::Send(text)] if *text == format!("{REVIEW}\n\nHEAD~2"))
        );
    }
}
