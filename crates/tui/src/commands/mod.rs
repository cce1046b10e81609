//! Slash commands. dshlens's own names win, then Harness's; an unknown one never reaches the model.

mod connect;
mod copy;
mod export;
mod help;
pub(crate) mod image;
mod insight;
mod instructions;
pub(crate) mod mcp;
mod model;
pub(crate) mod permission;
mod plugins;
mod sessions;
mod settings;
pub(crate) mod sign_in;
mod status;
mod tasks;
pub(crate) mod theme;
mod thinking;
mod turns;
pub(crate) mod worktrees;

use dshlens_harness::protocol::CommandInfo;

use crate::Ending;
use crate::context::{Action, Context, State};

pub(crate) struct Command {
    name: &'static str,
    description: &'static str,
    /// Such a command waits, like a prompt, until a session is open.
    pub(crate) needs_session: bool,
    /// Given the trimmed text after the name.
    pub(crate) run: fn(&mut Context, &str),
}

const fn in_session(
    name: &'static str,
    description: &'static str,
    run: fn(&mut Context, &str),
) -> Command {
    Command { name, description, needs_session: true, run }
}

const fn anytime(
    name: &'static str,
    description: &'static str,
    run: fn(&mut Context, &str),
) -> Command {
    Command { name, description, needs_session: false, run }
}

const COMMANDS: &[Command] = &[
    anytime("help", "List the commands and keys", help::print),
    in_session("instructions", "Compare the files that each agent loads", instructions::print),
    in_session("work", "Show subagents, background jobs and workflows", crate::work::open),
    in_session("errors", "Show what is broken", crate::errors::browse),
    in_session("model", "Switch the model", model::switch),
    in_session("diff", "Page through a turn's file changes", crate::changes::diff::open),
    in_session("undo", "Take the last turn's file changes back", crate::changes::undo::undo),
    in_session("redo", "Bring back what /undo took", crate::changes::undo::redo),
    in_session("review", "Have the agent review the changes", tasks::review),
    in_session("init", "Have the agent write an AGENTS.md", tasks::init),
    in_session("permission", "Choose what the agent may do", permission::choose),
    in_session("reasoning", "Set how hard the model thinks", model::set_reasoning),
    in_session("connect", "Store keys, add and remove model routes", connect::run),
    in_session("mcp", "List, add and remove MCP servers", mcp::run),
    in_session("plugins", "Switch Harness's plugins on and off", plugins::run),
    in_session("worktrees", "Work in another checkout, or a new one", worktrees::run),
    in_session("status", "Show the session, model and permissions", status::print),
    in_session("clear", "Clear the screen and start a new session", sessions::clear),
    in_session("new", "Start a new session", sessions::start_new),
    in_session("sessions", "Browse, search and resume sessions", crate::session_browser::open),
    in_session("resume", "The same as /sessions", crate::session_browser::open),
    in_session("rename", "Give this session a title", sessions::rename),
    in_session("turns", "Outline the conversation and read any turn", turns::read),
    in_session("fork", "Branch off before an earlier turn", turns::fork),
    in_session("export", "Write the conversation as Markdown", export::run),
    in_session("copy", "Copy the last reply", copy::run),
    in_session("image", "Attach an image to the next prompt", image::attach),
    in_session("context", "Show what fills the model's window", insight::context),
    in_session("usage", "Show tokens, cache share and where the time went", insight::usage),
    in_session("cost", "The same as /usage", insight::usage),
    in_session("todos", "Show the agent's todo list and goal", insight::todos),
    in_session("skills", "Pick a skill to invoke", insight::skills),
    anytime("thinking", "Print reasoning in full, or fold it", thinking::switch),
    anytime("theme", "Choose the colours", theme::choose),
    in_session("settings", "Change the error board's settings", settings::run),
    anytime("exit", "Quit", |cx, _| quit(cx)),
    anytime("quit", UNLISTED, |cx, _| quit(cx)),
    // Lets the tests see what a bug does to the terminal.
    #[cfg(debug_assertions)]
    anytime("debug-panic", UNLISTED, |_, _| panic!("asked for")),
];

const UNLISTED: &str = "";

pub(crate) fn quit(cx: &mut Context) {
    cx.leave_session("Quit", |cx| cx.push(Action::End(Ending::Quit)));
}

/// The name and argument of a command line. A path such as `/etc/hosts` is none.
pub(crate) fn parse(text: &str) -> Option<(&str, &str)> {
    let line = text.strip_prefix('/')?;
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (!name.contains('/')).then_some((name, argument.trim()))
}

pub(crate) fn find_own(text: &str) -> Option<(&'static Command, &str)> {
    let (name, argument) = parse(text)?;
    Some((COMMANDS.iter().find(|command| command.name == name)?, argument))
}

pub(crate) fn all(state: &State) -> Vec<CommandInfo> {
    let own = COMMANDS.iter().filter(|command| command.description != UNLISTED).map(|command| {
        CommandInfo {
            name: command.name.to_owned(),
            description: command.description.to_owned(),
            hint: None,
        }
    });
    let harness = state.session.iter().flat_map(|session| &session.commands);
    own.chain(
        harness.filter(|theirs| COMMANDS.iter().all(|ours| ours.name != theirs.name)).cloned(),
    )
    .collect()
}

/// The words that may follow a command, each with a description.
pub(crate) fn arguments(state: &State, name: &str) -> Vec<(String, String)> {
    let fixed: &[(&str, &str)] = match name {
        "permission" => return permission::arguments(state),
        "settings" => return settings::arguments(state),
        "diff" => &[("session", "Every turn's changes")],
        "mcp" => &[("add", "NAME, then a command or a URL"), ("remove", "NAME")],
        "plan" => &[("off", "Leave plan mode")],
        "plugins" => &[("add", "PACKAGE"), ("remove", "NAME")],
        "worktrees" => &[("new", "NAME")],
        _ => &[],
    };
    fixed.iter().map(|&(word, description)| (word.to_owned(), description.to_owned())).collect()
}

pub(crate) fn unknown(state: &State, name: &str) -> String {
    let commands = all(state);
    let distance = |command: &&CommandInfo| strsim::damerau_levenshtein(&command.name, name);
    match commands.iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 2) {
        Some(nearest) => {
            format!("There is no command /{name}. Did you mean /{}?", nearest.name)
        }
        None => format!(
            "There is no command /{name}. /help lists them; a leading space sends it as text."
        ),
    }
}
