//! The sidecar of DSH's Web UI: it keeps the boards, and answers the routes and the tools.
//!
//! One thread drains the plugin's messages and never waits for DSH. A request that needs a board
//! which is not open yet, or a change that has not happened yet, is parked until it can be answered.

mod markdown;
mod page;
mod route;

use std::collections::HashMap;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use dshlens_harness::link::{CallError, Incoming, Link, RequestId};
use dshlens_harness::protocol::{
    Call, FindBoard, NextUpdate, Request, SidecarHello, SidecarReady, ToolCall, Update, VERSION,
    WebRequest, WebResponse,
};
use dshlens_harness::{Pending, SessionId};
use page::BoardMessage;
use route::{Failure, Route};

use crate::boards::{self, Boards, Snapshot};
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
    /// Before `link`, since it saves its cards when dropped.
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
    board_of: HashMap<SessionId, SessionId>,
    parked: HashMap<RequestId, Parked>,
    /// Each report under way holds a clone.
    reports: Arc<()>,
}

struct Parked {
    /// `None` while the plugin looks for the session.
    board: Option<SessionId>,
    wish: Wish,
}

enum Wish {
    Route(SessionId, Route),
    Update(NextUpdate),
}

impl Server {
    pub fn new(input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let waker = || {
            let wake = wake.clone();
            move || _ = wake.try_send(())
        };
        let (link, inbox) = Link::start(input, output, waker());
        Self {
            boards: Boards::new(waker()),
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
        let (stopping, wake) = (Arc::clone(&self.stopping), self.wake.clone());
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
        // A full inbox would hold up the replies to the boards' last save.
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
            Request::Web(request) => self.route(id, &request),
            Request::NextUpdate(next) => match route::check_id(&next.session) {
                Ok(()) => self.park(id, next.session.clone(), Wish::Update(*next)),
                Err(failure) => self.link.refuse(id, &failure.message),
            },
            _ => self.link.refuse(id, "only the terminal answers this"),
        }
    }

    fn answer_tool(&self, id: RequestId, call: &ToolCall) {
        match call.tool.as_str() {
            boards::TOOL => self.boards.answer_tool(&self.link, id, &call.session),
            instructions::TOOL => instructions::answer_tool(&self.link, id, &call.session),
            other => self.link.refuse(id, &format!("dshlens has no tool {other}")),
        }
    }

    fn route(&mut self, id: RequestId, request: &WebRequest) {
        match route::parse(request) {
            Ok((session, route)) => self.park(id, session.clone(), Wish::Route(session, route)),
            Err(failure) => self.link.respond(id, &failure.response()),
        }
    }

    /// Only a session that exists gets a board, so a request cannot make storage grow.
    fn park(&mut self, id: RequestId, session: SessionId, wish: Wish) {
        self.parked.insert(id, Parked { board: None, wish });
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

    fn found(&mut self, id: RequestId, board: Result<SessionId, Failure>) {
        let Some(Parked { wish, .. }) = self.parked.remove(&id) else { return };
        match (board, wish) {
            (Err(failure), Wish::Update(_)) => self.link.refuse(id, &failure.message),
            (Err(failure), Wish::Route(..)) => self.link.respond(id, &failure.response()),
            (Ok(_), Wish::Route(session, Route::Instructions)) => self.report(id, session),
            (Ok(_), Wish::Route(session, Route::Events)) => {
                self.link.respond(id, &WebResponse::Events { session });
            }
            (Ok(board), Wish::Route(_, Route::Snapshot)) => {
                let link = self.link.clone();
                self.boards.when_settled(&board, move |snapshot| {
                    link.respond(id, &route::document(200, &*snapshot));
                });
            }
            (Ok(board), wish) => {
                let is_new_client = matches!(wish, Wish::Update(NextUpdate { after: None, .. }));
                if is_new_client || self.boards.snapshot(&board).is_none() {
                    self.boards.open(&board);
                }
                self.parked.insert(id, Parked { board: Some(board), wish });
            }
        }
    }

    fn report(&self, id: RequestId, session: SessionId) {
        if Arc::strong_count(&self.reports) > MAX_REPORTS {
            let busy = Failure::new(429, "busy", "too many reports are under way");
            return self.link.respond(id, &busy.response());
        }
        let (link, under_way) = (self.link.clone(), Arc::clone(&self.reports));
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
        parked.retain(|&id, Parked { board, wish }| {
            let snapshot = board.as_ref().and_then(|board| self.boards.snapshot(board));
            match (snapshot, wish) {
                (None, _) => return true,
                (Some(now), Wish::Update(next)) if next.after == Some(now.revision) => return true,
                (Some(now), Wish::Update(next)) => self.link.respond(id, &update(&now, next)),
                (Some(now), Wish::Route(_, route)) => {
                    let response = self.act(&now, *route).unwrap_or_else(Failure::response);
                    self.link.respond(id, &response);
                }
            }
            false
        });
        self.parked = parked;
    }

    fn act(&self, before: &Snapshot, route: Route) -> Result<WebResponse, Failure> {
        let board = &before.session;
        let status = match route {
            Route::Act(action) => self.boards.act(board, action).map(|()| 200)?,
            Route::Diagnose(card) => self.boards.diagnose(board, card, None).map(|()| 202)?,
            Route::Snapshot | Route::Instructions | Route::Events => 200,
        };
        Ok(route::document(status, self.boards.snapshot(board).as_deref().unwrap_or(before)))
    }
}

fn update(snapshot: &Snapshot, next: &NextUpdate) -> Update {
    let text = match next.for_page {
        true => route::json_line(&BoardMessage::of(snapshot)),
        false => route::json_line(snapshot),
    };
    Update { revision: snapshot.revision, text }
}
