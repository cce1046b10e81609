//! The state on the boards' thread: the open projects and sessions, and when to read output,
//! look for other processes' changes and publish. It is handed the time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use dshlens_errors::{CardId, Change, Report, UnixMillis};
use dshlens_harness::SessionId;
use dshlens_harness::link::Link;
use dshlens_harness::protocol::{LoadCards, Route};
use dshlens_project::{Project, SharedBoard};

use super::project_board::ProjectBoard;
use super::runs::Runs;
use super::session::{Import, SessionState, Waiter};
use super::worker::{Published, Tasks};
use super::{Action, Diagnosis, Refusal, Scope, Settings, Snapshot, diagnosis};

/// Beyond this many sessions or projects, the idle one that was used longest ago leaves memory.
const MAX_OPEN: usize = 32;
/// The least time between two snapshots that scanning causes.
const PUBLISH_PAUSE_MILLIS: u64 = 50;
/// How often the stores are checked for what other processes have saved.
const POLL_MILLIS: u64 = 250;

pub(super) struct BoardService {
    tasks: Tasks,
    pub(super) published: Published,
    wake: Box<dyn Fn()>,
    state_folder: Option<PathBuf>,
    link: Option<Link>,
    pub(super) settings: Option<Arc<Settings>>,
    projects: HashMap<Project, ProjectBoard>,
    /// It has the session of every run.
    sessions: HashMap<SessionId, SessionState>,
    pub(super) runs: Runs,
    revision: u64,
    last_published: UnixMillis,
    last_polled: UnixMillis,
    /// Dropping this wakes the thread that waits for the shutdown.
    closing: Option<Sender<()>>,
}

impl BoardService {
    pub(super) fn new(
        tasks: Tasks,
        published: Published,
        wake: Box<dyn Fn()>,
        state_folder: Option<PathBuf>,
    ) -> Self {
        Self {
            tasks,
            published,
            wake,
            state_folder,
            link: None,
            settings: None,
            projects: HashMap::new(),
            sessions: HashMap::new(),
            runs: Runs::default(),
            revision: 0,
            last_published: UnixMillis(0),
            last_polled: UnixMillis(0),
            closing: None,
        }
    }

    pub(super) fn connect(&mut self, link: Link) {
        self.link = Some(link);
        let failed = self.sessions.values_mut().filter(|it| it.import_failure.is_some());
        failed.for_each(|session| session.import = Import::Due);
    }

    pub(super) fn disconnect(&mut self, now: UnixMillis) {
        self.link = None;
        self.runs.interrupt_all(now);
    }

    pub(super) fn configure(&mut self, settings: &Settings, now: UnixMillis) {
        self.settings = Some(Arc::new(settings.clone()));
        self.projects.values_mut().for_each(ProjectBoard::mark_changed);
        if !settings.values.enabled {
            self.runs.interrupt_all(now);
        }
        self.published.lock().settings.clone_from(&self.settings);
        self.publish(now);
        (self.wake)();
    }

    pub(super) fn open(
        &mut self,
        id: &SessionId,
        directory: &str,
        now: UnixMillis,
    ) -> &mut SessionState {
        if self.sessions.len() >= MAX_OPEN && !self.sessions.contains_key(id) {
            self.forget_a_session();
        }
        let new = || SessionState::new(Project::containing(Path::new(directory)));
        let session = self.sessions.entry(id.clone()).or_insert_with(new);
        session.last_used = now;
        session
    }

    /// Returns the project of a session that works in `directory` now, which may be another worktree.
    pub(super) fn follow(&mut self, id: &SessionId, directory: &str, now: UnixMillis) -> Project {
        let session = self.open(id, directory, now);
        let project = session.project.or_worktree_of(Path::new(directory));
        if project != session.project {
            session.project = project.clone();
            self.project(&project, now).mark_changed();
        }
        project
    }

    fn forget_a_session(&mut self) {
        let idle = self.sessions.iter().filter(|(id, session)| {
            session.is_open() && session.waiters.is_empty() && self.runs.of(id).next().is_none()
        });
        if let Some(id) = idle.min_by_key(|(_, session)| session.last_used).map(|it| it.0.clone()) {
            self.sessions.remove(&id);
            self.published.lock().snapshots.remove(&id);
        }
    }

    /// Call it only once the settings have come, as they say whether cards are saved.
    pub(super) fn project(&mut self, project: &Project, now: UnixMillis) -> &mut ProjectBoard {
        if self.projects.len() >= MAX_OPEN && !self.projects.contains_key(project) {
            self.forget_a_project();
        }
        let has_storage = self.settings.as_ref().is_some_and(|settings| settings.has_storage);
        let board = self.projects.entry(project.clone()).or_insert_with(|| {
            let shared = match &self.state_folder {
                Some(folder) if has_storage => SharedBoard::open(folder, project, now),
                Some(folder) => SharedBoard::read_only(folder, project, now),
                None => SharedBoard::in_memory(),
            };
            ProjectBoard::new(shared, project.files())
        });
        board.last_used = now;
        board
    }

    fn forget_a_project(&mut self) {
        let idle = self.projects.iter().filter(|(project, board)| {
            board.is_idle() && self.sessions.values().all(|session| session.project != **project)
        });
        if let Some(project) = idle.min_by_key(|(_, board)| board.last_used).map(|it| it.0.clone())
        {
            self.projects.remove(&project);
        }
    }

    pub(super) fn apply(&mut self, project: &Project, report: Report, now: UnixMillis) {
        let Some(limits) = self.settings.as_ref().map(|it| it.values.limits()) else { return };
        if !report.is_empty() {
            // A report names no card that could be unknown.
            let _ = self.project(project, now).change(Change::Report(report), limits, now);
        }
    }

    pub(super) fn when_settled(&mut self, id: &SessionId, then: Waiter) {
        if let Some(session) = self.sessions.get_mut(id) {
            session.waiters.push(then);
        }
    }

    fn project_of(&self, id: &SessionId) -> Result<Project, Refusal> {
        let session = self.sessions.get(id).filter(|session| session.is_open());
        session.map(|session| session.project.clone()).ok_or(Refusal::NotOpen)
    }

    pub(super) fn act(
        &mut self,
        id: &SessionId,
        action: Action,
        scope: Scope,
        now: UnixMillis,
    ) -> Result<(), Refusal> {
        let project = self.project_of(id)?;
        let limits = self.settings.as_ref().ok_or(Refusal::NotOpen)?.values.limits();
        let cleared = &mut self.sessions.get_mut(id).ok_or(Refusal::NotOpen)?.cleared;
        let session = (scope == Scope::Session).then(|| id.0.clone());
        let change = match action {
            Action::Resolve(card) => Change::Resolve(card),
            Action::Reopen(card) => Change::Reopen(card),
            Action::Ignore(card) => Change::Ignore(card),
            Action::Unignore(card) => Change::Unignore(card),
            Action::ClearResolved => Change::Clear { session, only_resolved: true },
            Action::Clear => Change::Clear { session, only_resolved: false },
            Action::FilesSwapped => Change::FilesSwapped,
            Action::UndoClear => Change::Restore(std::mem::take(cleared)),
        };
        let removed = self.project(&project, now).change(change, limits, now)?.removed;
        if let Some(session) = self.sessions.get_mut(id).filter(|_| !removed.is_empty()) {
            session.cleared = removed;
        }
        Ok(())
    }

    pub(super) fn diagnose(
        &mut self,
        session: &SessionId,
        id: CardId,
        route: Option<Route>,
        now: UnixMillis,
    ) -> Result<(), Refusal> {
        if !self.settings.as_ref().is_some_and(|settings| settings.values.diagnosis) {
            return Err(Refusal::DiagnosisOff);
        }
        let project = self.project_of(session)?;
        let board = self.project(&project, now);
        let card = board.shared.board().card(id).ok_or(Refusal::UnknownCard)?;
        let request = diagnosis::request(session, card, route);
        if board.diagnoses.insert(id, Diagnosis::Waiting) != Some(Diagnosis::Waiting) {
            board.mark_changed();
            self.tasks.call(self.link.as_ref(), request, move |service, reply, now| {
                let secrets = service.published.lock().secrets.clone();
                let reply = reply.map(|answer| diagnosis::text(&answer, &secrets));
                service.project(&project, now).finish_diagnosis(id, reply, now);
            });
        }
        Ok(())
    }

    pub(super) fn close(&mut self, done: Sender<()>, now: UnixMillis) {
        self.runs.interrupt_all(now);
        self.closing = Some(done);
    }

    /// Once it is closing and all output is read, saves what a busy store has not taken yet.
    pub(super) fn try_to_close(&mut self, now: UnixMillis) -> bool {
        let is_done = self.closing.is_some() && self.runs.is_empty();
        if is_done {
            self.projects.values_mut().for_each(|board| _ = board.shared.flush(now));
        }
        is_done
    }

    /// Does one slice of work, and returns when the next is due.
    pub(super) fn work(&mut self, now: UnixMillis) -> Option<UnixMillis> {
        self.settings.as_ref()?;
        self.start_imports();
        let step = self.runs.step(|id| self.sessions.get(id).is_some_and(|it| it.is_open()), now);
        if let Some(read) = step.read {
            self.apply(&read.project, read.report, read.at);
        }
        if has_passed(POLL_MILLIS, self.last_polled, now) {
            self.poll(now);
        }
        if has_passed(PUBLISH_PAUSE_MILLIS, self.last_published, now) {
            self.publish(now);
        }
        self.answer_waiters(now);
        let publish = self.projects.values().any(ProjectBoard::has_news);
        let publish = publish.then_some(UnixMillis(self.last_published.0 + PUBLISH_PAUSE_MILLIS));
        let poll =
            (!self.projects.is_empty()).then_some(UnixMillis(self.last_polled.0 + POLL_MILLIS));
        [step.next, publish, poll].into_iter().flatten().min()
    }

    fn poll(&mut self, now: UnixMillis) {
        self.projects.values_mut().for_each(|board| _ = board.shared.refresh(now));
        self.last_polled = now;
    }

    fn start_imports(&mut self) {
        for (id, session) in self.sessions.iter_mut().filter(|(_, it)| it.import == Import::Due) {
            session.import = Import::UnderWay;
            let id = id.clone();
            let load = LoadCards { session: id.clone() };
            self.tasks.call(self.link.as_ref(), load, move |service, reply, now| {
                let Some(mut session) = service.sessions.remove(&id) else { return };
                let board = service.project(&session.project, now);
                session.finish_import(&id.0, reply, &mut board.shared, now);
                board.mark_changed();
                service.sessions.insert(id, session);
            });
        }
    }

    pub(super) fn publish(&mut self, now: UnixMillis) {
        let Some(settings) = self.settings.as_ref().map(|it| it.values) else { return };
        let before = self.revision;
        for (project, board) in self.projects.iter_mut().filter(|(_, board)| board.has_news()) {
            self.revision += 1;
            let cards = board.publish(settings);
            let sessions = self.sessions.iter();
            for (id, session) in sessions.filter(|(_, it)| it.is_open() && it.project == *project) {
                let snapshot = Snapshot::new(id, session, board, &cards, self.revision, settings);
                self.published.lock().snapshots.insert(id.clone(), Arc::new(snapshot));
            }
        }
        if self.revision != before {
            self.last_published = now;
            (self.wake)();
        }
    }

    fn answer_waiters(&mut self, now: UnixMillis) {
        let mut answerable = Vec::new();
        for (id, session) in self.sessions.iter_mut().filter(|(_, it)| !it.waiters.is_empty()) {
            if session.is_open() && self.runs.of(id).all(|run| run.ended_at().is_none()) {
                answerable.extend(session.waiters.drain(..).map(|then| (id.clone(), then)));
            }
        }
        for (id, then) in answerable {
            self.poll(now);
            self.publish(now);
            let snapshot = self.published.lock().snapshots.get(&id).cloned();
            if let Some(snapshot) = snapshot {
                then(snapshot);
            }
        }
    }
}

/// A clock that was set back must not hold anything up.
fn has_passed(millis: u64, since: UnixMillis, now: UnixMillis) -> bool {
    now.0.abs_diff(since.0) >= millis
}
