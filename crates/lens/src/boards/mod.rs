//! The projects' error boards inside DSH: capture, diagnosis and the `errors` tool.
//!
//! [`Boards`] is a handle. A thread of its own does the work in short slices, so a burst of output
//! never holds up the caller, and publishes each session's project as a [`Snapshot`].

mod channel;
mod commands;
mod diagnosis;
mod output;
mod project_board;
mod runs;
mod service;
mod session;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

pub use commands::Runner;
pub(crate) use diagnosis::CUT_NOTE;
pub use diagnosis::Diagnosis;
use dshlens_errors::{Capture, CardId, Exit, Secrets, UnixMillis, UnknownCard};
use dshlens_harness::SessionId;
use dshlens_harness::link::{Link, RequestId};
use dshlens_harness::protocol::{
    AttachBoards, Chunk, Notification, Route, ShellCommand, Spills, ToolAnswer, ToolCall,
};
use dshlens_harness::shell::Ending;
use runs::RunId;
use service::BoardService;
pub use settings::{SettingField, SettingValues, Settings};
pub use snapshot::{Snapshot, Storage};
use worker::{Published, Tasks};

/// The name under which the plugin offers the active cards to agents.
pub const TOOL: &str = "errors";
/// How long the end of the program waits for unsaved cards.
const FINAL_SAVE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Resolve(CardId),
    Reopen(CardId),
    Ignore(CardId),
    Unignore(CardId),
    ClearResolved,
    Clear,
    UndoClear,
    FilesSwapped,
}

/// Which cards of a project's board a view shows, and a clear removes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Project,
    /// Those that the session's commands have shown.
    Session,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("that card is not on the board")]
    UnknownCard,
    #[error("this session's board is not open yet")]
    NotOpen,
    #[error("the `diagnosis` setting is off")]
    DiagnosisOff,
}

impl From<UnknownCard> for Refusal {
    fn from(_: UnknownCard) -> Self {
        Self::UnknownCard
    }
}

/// Dropping it reads the output that is left, and saves the cards.
pub struct Boards {
    tasks: Tasks,
    published: Published,
    streams: AtomicU64,
}

impl Boards {
    /// `wake` is called, from another thread, after a snapshot or the settings have changed.
    pub fn new(state_folder: Option<PathBuf>, wake: impl Fn() + Send + 'static) -> Self {
        let (tasks, published) = worker::start(state_folder, wake);
        Self { tasks, published, streams: AtomicU64::new(0) }
    }

    /// Call after the handshake. No board opens until the settings have arrived.
    pub fn connect(&self, link: &Link) {
        let own = link.clone();
        self.tasks.post(move |service, _| service.connect(own));
        link.send(&AttachBoards {});
    }

    /// Notes that DSH has ended, and its commands with it. The boards stay.
    pub fn disconnect(&self) {
        self.tasks.post(BoardService::disconnect);
    }

    /// Handles a notification from the plugin.
    pub fn hear(&self, news: &Notification) {
        match news {
            Notification::ShellStarted(started) => {
                self.forward(&**started, BoardService::job_started)
            }
            Notification::JobOutput(output) => self.forward(&**output, BoardService::job_output),
            Notification::ShellEnded(ended) => self.forward(&**ended, BoardService::job_ended),
            Notification::ShellReturned(result) => {
                self.forward(&**result, BoardService::call_returned)
            }
            Notification::Configuration(it) => {
                self.forward(&Settings::of(it), BoardService::configure)
            }
            Notification::Environment(environment) => {
                self.published.lock().secrets = Secrets::from_env(&environment.variables);
            }
            _ => {}
        }
    }

    /// Opens the board of a session that works in `directory`. A command opens its board unasked.
    pub fn open(&self, session: &SessionId, directory: &str) {
        let session = session.clone();
        let directory = directory.to_owned();
        self.tasks.post(move |service, now| _ = service.open(&session, &directory, now));
    }

    /// `None` until the board is open and its saved cards are in. This never waits.
    pub fn snapshot(&self, session: &SessionId) -> Option<Arc<Snapshot>> {
        self.published.lock().snapshots.get(session).cloned()
    }

    /// `None` until the plugin has sent them. The call `ChangeSetting` changes one.
    pub fn settings(&self) -> Option<Arc<Settings>> {
        self.published.lock().settings.clone()
    }

    /// Redacts what a command printed, knowing the secrets in DSH's environment.
    pub fn secrets(&self) -> Secrets {
        self.published.lock().secrets.clone()
    }

    /// Calls `then`, on the boards' thread, once the board holds the cards of every command that
    /// has ended. Open it first.
    pub fn when_settled(
        &self,
        session: &SessionId,
        then: impl FnOnce(Arc<Snapshot>) + Send + 'static,
    ) {
        let session = session.clone();
        self.tasks.post(move |service, _| service.when_settled(&session, Box::new(then)));
    }

    /// Answers a call of [`TOOL`].
    pub fn answer_tool(&self, link: &Link, id: RequestId, call: &ToolCall) {
        let link = link.clone();
        self.open(&call.session, &call.directory);
        self.when_settled(&call.session, move |snapshot| {
            link.respond(id, &ToolAnswer { text: snapshot.for_agent(), meta: ().into() });
        });
    }

    /// The snapshot shows the change by the time that this returns.
    pub fn act(&self, session: &SessionId, action: Action, scope: Scope) -> Result<(), Refusal> {
        let session = session.clone();
        self.ask(move |service, now| service.act(&session, action, scope, now))
    }

    /// Sends a card to the model, unless that is under way; snapshots tell how it goes. Call this
    /// only when the user asks. Without a `route` it takes that of the session's latest request.
    pub fn diagnose(
        &self,
        session: &SessionId,
        card: CardId,
        route: Option<Route>,
    ) -> Result<(), Refusal> {
        let session = session.clone();
        self.ask(move |service, now| service.diagnose(&session, card, route, now))
    }

    /// Starts reading a command that does not run as a DSH job.
    pub fn stream(&self, command: ShellCommand, runner: Runner, capture: Capture) -> Stream {
        let id = RunId::Stream(self.streams.fetch_add(1, Ordering::Relaxed));
        let stream = Stream { tasks: self.tasks.clone(), id: id.clone(), exit: Exit::Interrupted };
        self.tasks.post(move |service, now| _ = service.start(id, &command, runner, capture, now));
        stream
    }

    fn forward<T: Clone + Send + 'static>(
        &self,
        news: &T,
        take: fn(&mut BoardService, &T, UnixMillis),
    ) {
        let news = news.clone();
        self.tasks.post(move |service, now| take(service, &news, now));
    }

    /// Waits for at most one slice of scanning.
    fn ask(
        &self,
        task: impl FnOnce(&mut BoardService, UnixMillis) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<(), Refusal> {
        let (answer, answered) = mpsc::channel();
        self.tasks.post(move |service, now| {
            let outcome = task(service, now);
            service.publish(now);
            let _ = answer.send(outcome);
        });
        answered.recv().unwrap_or(Err(Refusal::NotOpen))
    }
}

impl Drop for Boards {
    fn drop(&mut self) {
        let (done, ended) = mpsc::channel();
        self.tasks.post(move |service, now| service.close(done, now));
        let _ = ended.recv_timeout(FINAL_SAVE);
    }
}

/// One command's output on its way to a board. Dropped unfinished, it counts as interrupted.
pub struct Stream {
    tasks: Tasks,
    id: RunId,
    exit: Exit,
}

impl Stream {
    pub fn feed(&self, chunks: &[Chunk], spills: &Spills) {
        let id = self.id.clone();
        let chunks = chunks.to_vec();
        let spills = spills.clone();
        self.tasks.post(move |service, _| service.output(&id, &chunks, &spills));
    }

    pub fn finish(mut self, exit: Exit) {
        self.exit = exit;
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let id = self.id.clone();
        let exit = self.exit;
        self.tasks.post(move |service, now| service.end(&id, exit, now));
    }
}

pub fn exit_of(ending: Ending) -> Exit {
    match ending {
        Ending::Code(code) => Exit::Code(code),
        Ending::Signal(signal) => Exit::Signal(signal),
        Ending::Stopped => Exit::Interrupted,
        Ending::Unknown => Exit::Unknown,
    }
}
