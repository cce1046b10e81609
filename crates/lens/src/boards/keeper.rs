//! The state on the boards' thread: it routes news to runs and boards, and decides when to load,
//! save and publish. It is handed the time.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use dshlens_errors::{Capture, CardId, Exit, UnixMillis};
use dshlens_harness::SessionId;
use dshlens_harness::link::Link;
use dshlens_harness::protocol::{
    Chunk, JobOutput, LoadCards, Route, SaveCards, SettingValues, Settings, ShellCommand,
    ShellEnded, ShellReturned, ShellStarted, Spills,
};

use super::desk::{Desk, Waiter};
use super::run::Run;
use super::runs::{RunId, Runs};
use super::worker::{Published, Tasks};
use super::{Action, Diagnosis, Refusal, diagnosis, exit_of};

/// Beyond these, the idle board that was used longest ago leaves memory.
const MAX_BOARDS: usize = 32;
/// The least time between two snapshots that scanning causes.
const PUBLISH_PAUSE_MILLIS: u64 = 50;

pub(super) struct Keeper {
    tasks: Tasks,
    published: Published,
    wake: Box<dyn Fn()>,
    link: Option<Link>,
    settings: Option<SettingValues>,
    /// It has a desk for the session of every run.
    desks: HashMap<SessionId, Desk>,
    runs: Runs,
    revision: u64,
    last_published: UnixMillis,
    /// Whoever waits for the end learns of it when this is dropped.
    closing: Option<Sender<()>>,
}

impl Keeper {
    pub(super) fn new(tasks: Tasks, published: Published, wake: Box<dyn Fn()>) -> Self {
        Self {
            tasks,
            published,
            wake,
            link: None,
            settings: None,
            desks: HashMap::new(),
            runs: Runs::default(),
            revision: 0,
            last_published: UnixMillis(0),
            closing: None,
        }
    }

    pub(super) fn connect(&mut self, link: Link) {
        self.link = Some(link);
    }

    pub(super) fn disconnect(&mut self, now: UnixMillis) {
        self.link = None;
        self.runs.interrupt_all(now);
    }

    pub(super) fn configure(&mut self, settings: &Settings, now: UnixMillis) {
        self.settings = Some(settings.values);
        self.desks.values_mut().for_each(|desk| desk.configure(settings.values));
        if !settings.values.enabled {
            self.runs.interrupt_all(now);
        }
        self.published.lock().settings = Some(Arc::new(settings.clone()));
        self.publish(now);
        (self.wake)();
    }

    pub(super) fn open(&mut self, session: &SessionId, now: UnixMillis) {
        self.desk(session, now).ledger.want_load();
    }

    fn desk(&mut self, session: &SessionId, now: UnixMillis) -> &mut Desk {
        if self.desks.len() >= MAX_BOARDS && !self.desks.contains_key(session) {
            self.forget_a_board();
        }
        let desk = self.desks.entry(session.clone()).or_insert_with(|| {
            let mut desk = Desk::default();
            self.settings.into_iter().for_each(|settings| desk.configure(settings));
            desk
        });
        desk.last_used = now;
        desk
    }

    fn forget_a_board(&mut self) {
        let idle = self.desks.iter().filter(|(session, desk)| {
            desk.is_open()
                && desk.ledger.is_at_rest(&desk.board)
                && desk.waiters.is_empty()
                && desk.diagnoses.values().all(|state| *state != Diagnosis::Waiting)
                && self.runs.of(session).next().is_none()
        });
        if let Some(session) = idle.min_by_key(|(_, desk)| desk.last_used).map(|it| it.0.clone()) {
            self.desks.remove(&session);
            self.published.lock().snapshots.remove(&session);
        }
    }

    pub(super) fn start(
        &mut self,
        id: RunId,
        command: &ShellCommand,
        capture: Capture,
        now: UnixMillis,
    ) -> Option<&mut Run> {
        if self.settings.is_some_and(|settings| !settings.enabled) {
            return None;
        }
        self.desk(&command.session, now);
        let board = &mut self.desks.get_mut(&command.session)?.board;
        self.runs.start(id, command, capture, now, board)
    }

    pub(super) fn output(&mut self, id: &RunId, chunks: &[Chunk], spills: &Spills) {
        if let Some(run) = self.runs.running(id) {
            run.push(chunks, spills);
        }
    }

    pub(super) fn end(&mut self, id: &RunId, exit: Exit, now: UnixMillis) {
        if let Some(run) = self.runs.running(id) {
            run.end(exit, now);
        }
    }

    pub(super) fn job_started(&mut self, started: &ShellStarted, now: UnixMillis) {
        let id = RunId::Job(started.job.clone());
        if let Some(run) = self.start(id, &started.command, Capture::Stream, now)
            && started.joined_late
        {
            run.join_late();
        }
    }

    pub(super) fn job_output(&mut self, output: &JobOutput, _: UnixMillis) {
        self.output(&RunId::Job(output.job.clone()), &output.chunks, &output.spills);
    }

    pub(super) fn job_ended(&mut self, ended: &ShellEnded, now: UnixMillis) {
        let exit = ended.end.ending().map_or(Exit::Unknown, exit_of);
        self.end(&RunId::Job(ended.job.clone()), exit, now);
    }

    pub(super) fn call_returned(&mut self, returned: &ShellReturned, now: UnixMillis) {
        let progress = returned.result.progress();
        let id = progress.job.map_or(RunId::Call, RunId::Job);
        if !progress.continues {
            self.start(id.clone(), &returned.command, Capture::Result, now);
        }
        self.output(&id, &progress.chunks, &progress.spills);
        if let Some(ending) = progress.ending {
            self.end(&id, exit_of(ending), now);
        }
    }

    pub(super) fn when_settled(&mut self, session: &SessionId, then: Waiter, now: UnixMillis) {
        self.desk(session, now).waiters.push(then);
    }

    fn open_desk(&mut self, session: &SessionId) -> Result<&mut Desk, Refusal> {
        self.desks.get_mut(session).filter(|desk| desk.is_open()).ok_or(Refusal::NotOpen)
    }

    pub(super) fn act(
        &mut self,
        session: &SessionId,
        action: Action,
        now: UnixMillis,
    ) -> Result<(), Refusal> {
        let desk = self.open_desk(session)?;
        // No output will repeat what a person did, so it does not wait for the next save.
        desk.ledger.hurry();
        desk.act(action, now)
    }

    pub(super) fn diagnose(
        &mut self,
        session: &SessionId,
        id: CardId,
        route: Option<Route>,
    ) -> Result<(), Refusal> {
        if !self.settings.is_some_and(|settings| settings.diagnosis) {
            return Err(Refusal::DiagnosisOff);
        }
        let desk = self.open_desk(session)?;
        let card = desk.board.card(id).ok_or(Refusal::UnknownCard)?;
        let request = diagnosis::request(session, card, route);
        if desk.diagnoses.insert(id, Diagnosis::Waiting) != Some(Diagnosis::Waiting) {
            desk.touch();
            let session = session.clone();
            self.tasks.call(self.link.as_ref(), request, move |keeper, reply, now| {
                let secrets = keeper.published.lock().secrets.clone();
                let reply = reply.map(|answer| diagnosis::text(&answer, &secrets));
                keeper.desk(&session, now).diagnosed(id, reply, now);
            });
        }
        Ok(())
    }

    pub(super) fn close(&mut self, done: Sender<()>, now: UnixMillis) {
        self.runs.interrupt_all(now);
        self.desks.values_mut().for_each(|desk| desk.ledger.hurry());
        self.closing = Some(done);
    }

    pub(super) fn has_closed(&self) -> bool {
        let is_done = |(session, desk): (&SessionId, &Desk)| {
            let is_scanning = desk.is_open() && self.runs.of(session).next().is_some();
            !is_scanning && desk.ledger.is_at_rest(&desk.board)
        };
        self.closing.is_some() && (self.link.is_none() || self.desks.iter().all(is_done))
    }

    /// Does one slice of work, and returns when the next is due.
    pub(super) fn work(&mut self, now: UnixMillis) -> Option<UnixMillis> {
        let scan = self.runs.step(&mut self.desks, now);
        let save = self.load_and_save(now);
        let publish_at = UnixMillis(self.last_published.0 + PUBLISH_PAUSE_MILLIS);
        // A clock that was set back must not hold snapshots up.
        if publish_at <= now || now < self.last_published {
            self.publish(now);
        }
        self.answer_waiters(now);
        let publish = self.desks.values().any(Desk::has_news).then_some(publish_at);
        [scan, save, publish].into_iter().flatten().min()
    }

    /// Returns when a save is next due.
    fn load_and_save(&mut self, now: UnixMillis) -> Option<UnixMillis> {
        // Under the default caps, loading could drop cards that the settings have room for.
        let link = self.link.as_ref().filter(|_| self.settings.is_some())?;
        for (session, desk) in &mut self.desks {
            if desk.ledger.begin_load() {
                let (load, session) = (LoadCards { session: session.clone() }, session.clone());
                self.tasks.call(Some(link), load, move |keeper, reply, now| {
                    let desk = keeper.desk(&session, now);
                    desk.ledger.loaded(reply, &mut desk.board);
                    desk.touch();
                });
            } else if desk.ledger.due(&desk.board).is_some_and(|at| at <= now)
                && let Some(records) = desk.ledger.begin_save(&desk.board)
            {
                let save = SaveCards { session: session.clone(), records };
                self.tasks.call(Some(link), save.clone(), move |keeper, reply, now| {
                    let desk = keeper.desk(&save.session, now);
                    let before = desk.ledger.storage.clone();
                    desk.ledger.saved(save.records, reply, now);
                    if desk.ledger.storage != before {
                        desk.touch();
                    }
                });
            }
        }
        self.desks.values().filter_map(|desk| desk.ledger.due(&desk.board)).min()
    }

    pub(super) fn publish(&mut self, now: UnixMillis) {
        let Some(settings) = self.settings else { return };
        let before = self.revision;
        for (session, desk) in self.desks.iter_mut().filter(|(_, desk)| desk.has_news()) {
            self.revision += 1;
            if let Some(snapshot) = desk.snapshot(session, self.revision, settings) {
                self.published.lock().snapshots.insert(session.clone(), Arc::new(snapshot));
            }
        }
        if self.revision != before {
            self.last_published = now;
            (self.wake)();
        }
    }

    fn answer_waiters(&mut self, now: UnixMillis) {
        let mut answerable = Vec::new();
        for (session, desk) in self.desks.iter_mut().filter(|(_, desk)| !desk.waiters.is_empty()) {
            if desk.is_open() && self.runs.of(session).all(|run| run.ended_at().is_none()) {
                answerable.extend(desk.waiters.drain(..).map(|then| (session.clone(), then)));
            }
        }
        for (session, then) in answerable {
            self.publish(now);
            let snapshot = self.published.lock().snapshots.get(&session).cloned();
            if let Some(snapshot) = snapshot {
                then(snapshot);
            }
        }
    }
}
