//! Runs jobs on threads of their own, and their continuations back on the one that draws.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};

use super::App;
use crate::context::{Job, Then};

pub(super) struct Background {
    waiting: HashMap<u64, Then<()>>,
    started: u64,
    sender: Sender<u64>,
    finished: Receiver<u64>,
}

impl Default for Background {
    fn default() -> Self {
        let (sender, finished) = mpsc::channel();
        Self { waiting: HashMap::new(), started: 0, sender, finished }
    }
}

impl App {
    pub(super) fn start_job(&mut self, Job { work, then }: Job) {
        self.background.started += 1;
        let id = self.background.started;
        self.background.waiting.insert(id, then);
        let link = self.host.dsh.as_ref().map(|dsh| dsh.link.clone());
        let sender = self.background.sender.clone();
        let waker = self.host.waker.clone();
        std::thread::spawn(move || {
            work(link);
            let _ = sender.send(id);
            waker.wake();
        });
    }

    /// Returns whether any job had finished.
    pub(super) fn finish_background_work(&mut self) -> bool {
        let Ok(id) = self.background.finished.try_recv() else { return false };
        if let Some(then) = self.background.waiting.remove(&id) {
            self.run(|cx| then(cx, ()));
        }
        true
    }
}
