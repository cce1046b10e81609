//! `/work`: what the agents are doing, what has finished, and the means to look in or stop it.

mod body;
mod detail;
mod list;
mod rows;
mod stop;

use dshlens_harness::SessionId;
use dshlens_lens::work::{Counts, Id, Work};

use crate::context::{Action, Context, State};
use crate::format;

pub(crate) fn open(cx: &mut Context, _: &str) {
    cx.open(list::List::default());
}

/// As in "2 subagents, 1 job". `None` if nothing runs.
pub(crate) fn running(state: &State) -> Option<String> {
    let Counts { children, jobs, workflows } = state.work_counts();
    let kinds = [(workflows, "workflow"), (children, "subagent"), (jobs, "job")];
    let running = kinds.into_iter().filter(|(count, _)| *count > 0);
    let counted: Vec<String> = running.map(|(count, noun)| format::count(count, noun)).collect();
    (!counted.is_empty()).then(|| counted.join(", "))
}

pub(crate) fn child_label(state: &State, child: &SessionId) -> Option<String> {
    state.work_item(&Id::Child(child.clone())).map(rows::label)
}

fn change(cx: &mut Context, change: impl FnOnce(&mut Work) + 'static) {
    cx.push(Action::ChangeWork(Box::new(change)));
}
