//! Stops one child or job, once the user has confirmed it.

use dshlens_harness::protocol::{StopChild, StopJob};
use dshlens_harness::{JobId, SessionId};
use dshlens_lens::work::{Id, Item, Kind};

use super::rows;
use crate::context::{Context, State};
use crate::views::Dialog;

pub(super) fn offer(cx: &mut Context, id: &Id) {
    match cx.work_item(id).filter(|item| item.is_active()).map(|item| stop_dialog(cx, item)) {
        Some(Some(dialog)) => cx.open(dialog.fallback('n', "Leave it running", |_| ())),
        Some(None) => cx.flash("It is part of a turn; stop that with ctrl-c."),
        None => cx.flash("It has finished already.".to_owned()),
    }
}

/// `None` for a workflow in the foreground, which has no handle of its own.
fn stop_dialog(state: &State, item: &Item) -> Option<Dialog> {
    let owner = item.owner.clone().or_else(|| Some(state.session.as_ref()?.id.clone()))?;
    let id = item.id.clone();
    let dialog = Dialog::new(format!("Stop “{}”?", rows::label(item)));
    let job = match (&item.id, &item.kind) {
        (Id::Child(child), _) => {
            let stop = StopChild { parent: owner, child: child.clone() };
            return Some(stop_child_dialog(state, dialog, item, stop));
        }
        (Id::Job(job), _) => job.clone(),
        (_, Kind::Workflow(workflow)) => workflow.job.clone()?,
        _ => return None,
    };
    Some(dialog.choice('y', "Stop it", move |cx| stop_job(cx, &id, owner, job)))
}

fn stop_child_dialog(state: &State, mut dialog: Dialog, item: &Item, stop: StopChild) -> Dialog {
    if item.agent().is_some_and(|agent| agent.queued().next().is_some()) {
        dialog = dialog.text("The follow-ups that it has not taken yet are dropped.");
    }
    let below = state.work().map(|work| work.under(&item.id)).unwrap_or_default();
    if below.iter().any(|item| item.is_active()) {
        dialog = dialog.text("The work that it started stops with it.");
    }
    dialog.choice('y', "Stop it", move |cx| {
        let id = Id::Child(stop.child.clone());
        let stopping = id.clone();
        super::change(cx, move |work| work.set_stopping(&stopping, true));
        cx.try_call(&stop, move |cx, stopped| {
            if let Err(error) = stopped {
                cx.error(&format!("Cannot stop the subagent: {error}"));
                super::change(cx, move |work| work.set_stopping(&id, false));
            }
        });
    })
}

/// Harness itself reports a job as stopping.
fn stop_job(cx: &mut Context, id: &Id, owner: SessionId, job: JobId) {
    if cx.work_item(id).is_some_and(Item::is_active) {
        cx.call("stop the job", &StopJob { owner, job }, |_, ()| ());
    }
}
