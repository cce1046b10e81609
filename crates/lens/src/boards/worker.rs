//! The boards' thread, and the only place where they read the clock.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use dshlens_errors::{Secrets, UnixMillis};
use dshlens_harness::SessionId;
use dshlens_harness::link::{CallError, Link};
use dshlens_harness::protocol::Call;

use super::service::BoardService;
use super::{Settings, Snapshot};

type Task = Box<dyn FnOnce(&mut BoardService, UnixMillis) + Send>;

/// Sends tasks to the thread, which runs them in order.
#[derive(Clone)]
pub(super) struct Tasks(Sender<Task>);

impl Tasks {
    pub(super) fn post(&self, task: impl FnOnce(&mut BoardService, UnixMillis) + Send + 'static) {
        // A reply that arrives after the boards have closed is dropped.
        let _ = self.0.send(Box::new(task));
    }

    /// Calls the plugin, and posts `then` when the reply or the deadline comes.
    pub(super) fn call<C: Call<Reply: Send> + Send + 'static>(
        &self,
        link: Option<&Link>,
        params: C,
        then: impl FnOnce(&mut BoardService, Result<C::Reply, CallError>, UnixMillis) + Send + 'static,
    ) {
        let tasks = self.clone();
        let link = link.cloned();
        thread::spawn(move || {
            let reply = link.map_or(Err(CallError::Closed), |link| link.call(&params));
            tasks.post(move |service, now| then(service, reply, now));
        });
    }
}

/// What other threads may read. The lock is held only to copy a pointer.
#[derive(Clone, Default)]
pub(super) struct Published(Arc<Mutex<Latest>>);

#[derive(Default)]
pub(super) struct Latest {
    pub(super) snapshots: HashMap<SessionId, Arc<Snapshot>>,
    pub(super) settings: Option<Arc<Settings>>,
    pub(super) secrets: Secrets,
}

impl Published {
    pub(super) fn lock(&self) -> MutexGuard<'_, Latest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn start(
    state_folder: Option<PathBuf>,
    wake: impl Fn() + Send + 'static,
) -> (Tasks, Published) {
    let (sender, inbox) = mpsc::channel();
    let handles = (Tasks(sender), Published::default());
    let (tasks, published) = handles.clone();
    thread::spawn(move || {
        serve(BoardService::new(tasks, published, Box::new(wake), state_folder), &inbox);
    });
    handles
}

fn serve(mut service: BoardService, inbox: &Receiver<Task>) {
    let now = || UnixMillis::from(SystemTime::now());
    loop {
        let due = service.work(now());
        if service.try_to_close(now()) {
            return;
        }
        let first = match due {
            Some(due) => {
                inbox.recv_timeout(Duration::from_millis(due.0.saturating_sub(now().0))).ok()
            }
            None => inbox.recv().ok(),
        };
        for task in first.into_iter().chain(inbox.try_iter()) {
            task(&mut service, now());
        }
    }
}
