//! The sidecar of DSH's Web UI: it keeps the boards, and answers the routes and the tools.
//!
//! One thread drains the plugin's messages and never waits for DSH. A request that needs a board
//! which is not open yet, or a change that has not happened yet, is parked until it can be answered.

mod markdown;
mod page;
mod route;

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use dshlens_harness::link::{CallError, Incoming, Link, RequestId};
use dshlens_harness::protocol::{
    Call, FindBoard, NextUpdate, Request, RootSession, SidecarHello, SidecarReady, ToolCall,
    Update, VERSION, WebRequest, WebResponse,
};
use dshlens_harness::{Pending, SessionId};
use page::BoardMessage;
use route::{Failure, Route, RouteRequest};

use crate::boards::{self, Boards, Refusal, Scope, Settings, Snapshot};
use crate::instructions;
use crate::terminal_runs::TerminalRuns;

/// Reports on instructions that routes may have under way, each on a thread.
const MAX_REPORTS: usize = 8;
const MAX_REMEMBERED_SESSIONS: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Handshake(#[from] CallError),
    #[error("{0}")]
    Unsupported(String),
}

pub struct Server {
    boards: Boards,
    link: Link,
    inbox: Receiver<Incoming>,
    wake: SyncSender<()>,
    woken: Receiver<()>,
    stopping: Arc<AtomicBool>,
    failure: Option<Error>,
    pending: Pending<Self>,
    runs: TerminalRuns,
    /// The board of each session that is known to exist.
    board_of: HashMap<SessionId, RootSession>,
    parked: HashMap<RequestId, Parked>,
    /// Each report under way holds a clone.
    reports: Arc<()>,
}

struct Parked {
    /// `None` while the plugin looks for the session.
    board: Option<SessionId>,
    request: BoardRequest,
}

enum BoardRequest {
    Route(RouteRequest),
    Update(NextUpdate),
}

impl Server {
    pub fn new(
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        state_folder: Option<PathBuf>,
    ) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let waker = || {
            let wake = wake.clone();
            move || _ = wake.try_send(())
        };
        let (link, inbox) = Link::start(input, output, waker());
        Self {
            boards: Boards::new(state_folder, waker()),
            link,
            inbox,
            wake,
            woken,
            stopping: Arc::default(),
            failure: None,
            pending: Pending::default(),
            runs: TerminalRuns::default(),
            board_of: HashMap::new(),
            parked: HashMap::new(),
            reports: Arc::default(),
        }
    }

    /// A way to end [`Self::run`] from another thread.
    pub fn stopper(&self) -> impl Fn() + Send + 'static {
        let stopping = Arc::clone(&self.stopping);
        let wake = self.wake.clone();
        move || {
            stopping.store(true, Ordering::Relaxed);
            let _ = wake.try_send(());
        }
    }

    /// Serves until the plugin has gone.
    pub fn run(mut self) -> Result<(), Error> {
        self.greet();
        while !self.stopping.load(Ordering::Relaxed) && self.failure.is_none() {
            if let Ok(incoming) = self.inbox.try_recv() {
                self.receive(incoming);
            } else if let Some((then, error)) =
                self.pending.take_overdue(&self.link, Instant::now())
            {
                then(&mut self, Err(error));
            } else {
                let due = self.pending.next_deadline().map(|at| at.duration_since(Instant::now()));
                let _ = self.woken.recv_timeout(due.unwrap_or(Duration::MAX));
            }
            self.answer_parked();
        }
        // A full inbox would hold up the replies that the boards wait for before they close.
        drop(self.inbox);
        self.failure.map_or(Ok(()), Err)
    }

    fn call<C: Call>(
        &mut self,
        params: &C,
        then: impl FnOnce(&mut Self, Result<C::Reply, CallError>) + 'static,
    ) {
        self.pending.send(&self.link, params, C::DEADLINE, then);
    }

    fn greet(&mut self) {
        let hello = SidecarHello { version: env!("CARGO_PKG_VERSION").into(), protocol: VERSION };
        self.call(&hello, |server, greeting| match greeting.map(|it| it.refusal_in_web()) {
            Ok(None) => {
                server.boards.connect(&server.link);
                server.link.send(&SidecarReady {});
            }
            Ok(Some(refusal)) => server.failure = Some(Error::Unsupported(refusal)),
            Err(error) => server.failure = Some(error.into()),
        });
    }

    fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Notification(news) => {
                self.boards.hear(&news);
                self.runs.hear(&news);
            }
            Incoming::Request(id, request) => self.serve(id, request),
            Incoming::Withdrawn(id) => drop(self.parked.remove(&id)),
            Incoming::Reply(id, reply) => {
                if let Some(then) = self.pending.take(id) {
                    then(self, reply);
                }
            }
            Incoming::Unreadable(_) => {}
            Incoming::Closed => {
                self.boards.disconnect();
                self.stopping.store(true, Ordering::Relaxed);
            }
        }
    }

    fn serve(&mut self, id: RequestId, request: Request) {
        match request {
            Request::Tool(call) => self.answer_tool(id, &call),
            Request::RunStarted(run) => self.runs.start(&self.link, id, &self.boards, *run),
            Request::RunEnded(run) => self.runs.end(&self.link, id, &self.boards, *run),
            Request::CheckSettings(configuration) => {
                let fields = Settings::of(&configuration).fields.into_iter();
                let complaints = fields.filter_map(|field| Some((field.key, field.complaint?)));
                self.link.respond(id, &complaints.collect::<BTreeMap<_, _>>());
            }
            Request::Web(request) => self.route(id, &request),
            Request::NextUpdate(next) => match route::check_id(&next.session) {
                Ok(()) => self.park(id, next.session.clone(), BoardRequest::Update(*next)),
                Err(failure) => self.link.refuse(id, &failure.message),
            },
            _ => self.link.refuse(id, "only the terminal answers this"),
        }
    }

    fn answer_tool(&self, id: RequestId, call: &ToolCall) {
        match call.tool.as_str() {
            boards::TOOL => self.boards.answer_tool(&self.link, id, call),
            instructions::TOOL => instructions::answer_tool(&self.link, id, &call.session),
            other => self.link.refuse(id, &format!("dshlens has no tool {other}")),
        }
    }

    fn route(&mut self, id: RequestId, request: &WebRequest) {
        match route::parse(request) {
            Ok(request) => self.park(id, request.session.clone(), BoardRequest::Route(request)),
            Err(failure) => self.link.respond(id, &failure.response()),
        }
    }

    /// Only a session that exists gets a board, so a request cannot make storage grow.
    fn park(&mut self, id: RequestId, session: SessionId, request: BoardRequest) {
        self.parked.insert(id, Parked { board: None, request });
        if let Some(board) = self.board_of.get(&session) {
            return self.found(id, Ok(board.clone()));
        }
        self.call(&FindBoard { session: session.clone() }, move |server, reply| {
            let unknown = || Failure::new(404, "unknown-session", "there is no such session");
            let board = reply.map_err(Failure::unavailable).and_then(|it| it.ok_or_else(unknown));
            if server.board_of.len() >= MAX_REMEMBERED_SESSIONS {
                server.board_of.clear();
            }
            server.board_of.extend(board.iter().map(|board| (session.clone(), board.clone())));
            server.found(id, board);
        });
    }

    fn found(&mut self, id: RequestId, root: Result<RootSession, Failure>) {
        let Some(Parked { request, .. }) = self.parked.remove(&id) else { return };
        let root = match (root, &request) {
            (Ok(root), _) => root,
            (Err(failure), BoardRequest::Update(_)) => {
                return self.link.refuse(id, &failure.message);
            }
            (Err(failure), BoardRequest::Route(_)) => {
                return self.link.respond(id, &failure.response());
            }
        };
        self.boards.open(&root.session, &root.directory);
        match request {
            BoardRequest::Route(RouteRequest { session, route: Route::Instructions, .. }) => {
                self.report(id, session);
            }
            BoardRequest::Route(RouteRequest { session, route: Route::Events, scope }) => {
                let whole_project = scope == Scope::Project;
                self.link.respond(id, &WebResponse::Events { session, whole_project });
            }
            BoardRequest::Route(RouteRequest { route: Route::Snapshot, scope, .. }) => {
                let link = self.link.clone();
                self.boards.when_settled(&root.session, move |snapshot| {
                    link.respond(id, &route::document(200, &snapshot.narrowed(scope)));
                });
            }
            request => drop(self.parked.insert(id, Parked { board: Some(root.session), request })),
        }
    }

    fn report(&self, id: RequestId, session: SessionId) {
        if Arc::strong_count(&self.reports) > MAX_REPORTS {
            let busy = Failure::new(429, "busy", "too many reports are under way");
            return self.link.respond(id, &busy.response());
        }
        let link = self.link.clone();
        let under_way = Arc::clone(&self.reports);
        std::thread::spawn(move || {
            let response = match instructions::inspect(&link, &session) {
                Ok(report) => route::document(200, &report),
                Err(error) => Failure::unavailable(error).response(),
            };
            drop(under_way);
            link.respond(id, &response);
        });
    }

    fn answer_parked(&mut self) {
        let mut parked = std::mem::take(&mut self.parked);
        parked.retain(|&id, Parked { board, request }| {
            let Some(snapshot) = board.as_ref().and_then(|it| self.boards.snapshot(it)) else {
                return true;
            };
            match request {
                BoardRequest::Update(next) if next.after == Some(snapshot.revision) => return true,
                BoardRequest::Update(next) => self.link.respond(id, &update(&snapshot, next)),
                BoardRequest::Route(request) => {
                    let response = self.act(&snapshot, request).unwrap_or_else(Failure::response);
                    self.link.respond(id, &response);
                }
            }
            false
        });
        self.parked = parked;
    }

    fn act(&self, before: &Snapshot, request: &RouteRequest) -> Result<WebResponse, Failure> {
        let RouteRequest { route, scope, .. } = *request;
        if route.card().is_some_and(|card| before.narrowed(scope).card(card).is_none()) {
            return Err(Refusal::UnknownCard.into());
        }
        let session = &before.session;
        let status = match route {
            Route::Act(action) => self.boards.act(session, action, scope).map(|()| 200)?,
            Route::Diagnose(card) => self.boards.diagnose(session, card, None).map(|()| 202)?,
            Route::Snapshot | Route::Instructions | Route::Events => 200,
        };
        let after = self.boards.snapshot(session);
        Ok(route::document(status, &after.as_deref().unwrap_or(before).narrowed(scope)))
    }
}

fn update(snapshot: &Snapshot, next: &NextUpdate) -> Update {
    let snapshot =
        snapshot.narrowed(if next.whole_project { Scope::Project } else { Scope::Session });
    let text = match next.for_page {
        true => route::json_line(&BoardMessage::of(&snapshot)),
        false => route::json_line(&snapshot),
    };
    Update { revision: snapshot.revision, text }
}
