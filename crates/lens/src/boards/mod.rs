//! The error boards of DSH's sessions: capture, storage, diagnosis and the `errors` tool.
//!
//! [`Boards`] is a handle. A thread of its own does the work in short slices, so a burst of output
//! never holds up the caller, and publishes each board as a [`Snapshot`].

mod channel;
mod desk;
mod diagnosis;
mod keeper;
mod ledger;
mod run;
mod runs;
mod snapshot;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

pub(crate) use diagnosis::CUT_NOTE;
pub use diagnosis::Diagnosis;
use dshlens_errors::{Capture, CardId, Exit, Secrets, UnixMillis, UnknownCard};
use dshlens_harness::SessionId;
use dshlens_harness::link::{Link, RequestId};
use dshlens_harness::protocol::{
    AttachBoards, Chunk, Notification, Route, Settings, ShellCommand, Spills, ToolAnswer,
};
use dshlens_harness::shell::Ending;
use keeper::Keeper;
pub use ledger::Storage;
use runs::RunId;
pub use snapshot::Snapshot;
use worker::{Published, Tasks};

/// The name under which the plugin offers the active cards to agents.
pub const TOOL: &str = "errors";
/// How long the end of the program waits for unsaved cards.
const FINAL_SAVE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Resolve(CardId),
    Ignore(CardId),
    Unignore(CardId),
    ClearResolved,
    Clear,
    UndoClear,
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

/// Dropping it saves what is unsaved, so drop it while the link still works.
pub struct Boards {
    tasks: Tasks,
    published: Published,
    streams: AtomicU64,
}

impl Boards {
    /// `wake` is called, from another thread, after a snapshot or the settings have changed.
    pub fn new(wake: impl Fn() + Send + 'static) -> Self {
        let (tasks, published) = worker::start(wake);
        Self { tasks, published, streams: AtomicU64::new(0) }
    }

    /// Starts on a DSH that has been greeted. No board opens before its settings have come.
    pub fn connect(&self, link: &Link) {
        let own = link.clone();
        self.tasks.post(move |keeper, _| keeper.connect(own));
        link.send(&AttachBoards {});
    }

    /// Notes that DSH has ended, and its commands with it. The boards stay.
    pub fn disconnect(&self) {
        self.tasks.post(Keeper::disconnect);
    }

    /// Takes any news from the plugin.
    pub fn hear(&self, news: &Notification) {
        match news {
            Notification::ShellStarted(started) => self.forward(&**started, Keeper::job_started),
            Notification::JobOutput(output) => self.forward(&**output, Keeper::job_output),
            Notification::ShellEnded(ended) => self.forward(&**ended, Keeper::job_ended),
            Notification::ShellReturned(result) => self.forward(&**result, Keeper::call_returned),
            Notification::Settings(settings) => self.forward(&**settings, Keeper::configure),
            Notification::Environment(environment) => {
                self.published.lock().secrets = Secrets::from_env(&environment.variables);
            }
            _ => {}
        }
    }

    /// Opens a session's board, or takes in what another process has saved of it since.
    /// A command opens its board unasked.
    pub fn open(&self, session: &SessionId) {
        self.forward(session, Keeper::open);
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

    /// Calls `then`, on the boards' thread, once the board is open and holds the cards of every
    /// command that has ended.
    pub fn when_settled(
        &self,
        session: &SessionId,
        then: impl FnOnce(Arc<Snapshot>) + Send + 'static,
    ) {
        let session = session.clone();
        self.tasks.post(move |keeper, now| keeper.when_settled(&session, Box::new(then), now));
    }

    /// Answers a call of [`TOOL`].
    pub fn answer_tool(&self, link: &Link, id: RequestId, session: &SessionId) {
        let link = link.clone();
        self.when_settled(session, move |snapshot| {
            link.respond(id, &ToolAnswer { text: snapshot.for_agent(), meta: ().into() });
        });
    }

    /// The snapshot shows the change by the time that this returns.
    pub fn act(&self, session: &SessionId, action: Action) -> Result<(), Refusal> {
        let session = session.clone();
        self.ask(move |keeper, now| keeper.act(&session, action, now))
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
        self.ask(move |keeper, _| keeper.diagnose(&session, card, route))
    }

    /// Starts on the output of a command that is no job of DSH's.
    pub fn stream(&self, command: ShellCommand, capture: Capture) -> Stream {
        let id = RunId::Stream(self.streams.fetch_add(1, Ordering::Relaxed));
        let stream = Stream { tasks: self.tasks.clone(), id: id.clone(), exit: Exit::Interrupted };
        self.tasks.post(move |keeper, now| _ = keeper.start(id, &command, capture, now));
        stream
    }

    fn forward<T: Clone + Send + 'static>(&self, news: &T, take: fn(&mut Keeper, &T, UnixMillis)) {
        let news = news.clone();
        self.tasks.post(move |keeper, now| take(keeper, &news, now));
    }

    /// Waits for at most one slice of scanning.
    fn ask(
        &self,
        task: impl FnOnce(&mut Keeper, UnixMillis) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<(), Refusal> {
        let (answer, answered) = mpsc::channel();
        self.tasks.post(move |keeper, now| {
            let outcome = task(keeper, now);
            keeper.publish(now);
            let _ = answer.send(outcome);
        });
        answered.recv().unwrap_or(Err(Refusal::NotOpen))
    }
}

impl Drop for Boards {
    fn drop(&mut self) {
        let (done, ended) = mpsc::channel();
        self.tasks.post(move |keeper, now| keeper.close(done, now));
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
        let (chunks, spills) = (chunks.to_vec(), spills.clone());
        self.tasks.post(move |keeper, _| keeper.output(&id, &chunks, &spills));
    }

    pub fn finish(mut self, exit: Exit) {
        self.exit = exit;
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let (id, exit) = (self.id.clone(), self.exit);
        self.tasks.post(move |keeper, now| keeper.end(&id, exit, now));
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
