//! What a feature can ask for. `app/actions.rs` carries each one out.

use std::time::Duration;

use dshlens_errors::CardId;
use dshlens_harness::SessionId;
use dshlens_harness::event::Event;
use dshlens_harness::link::{Link, RawReply, RequestId};
use dshlens_harness::protocol::{Image, Message, Origin, Route};
use dshlens_lens::undo::Plan;
use dshlens_lens::work::Work;
use dshlens_lens::{Session, boards};
use dshlens_term::editor::Editor;
use dshlens_term::{Line, Theme};
use serde_json::Value;

use super::{Context, View};
use crate::Ending;

/// What a feature does once a `T` has come: a reply, a result or the user's choice.
pub(crate) type Then<T> = Box<dyn FnOnce(&mut Context, T)>;

pub(crate) enum Action {
    Print(Print),
    /// Replaces the status line until the next key. `None` brings it back.
    Flash(Option<String>),
    Open(Box<dyn View>),
    /// Opens a view above everything else, with the plugin's request that it answers, if any.
    Ask(Option<RequestId>, Box<dyn View>),
    Answer(RequestId, Value),
    Call(PluginCall),
    Background(Job),
    EditDraft(DraftEdit),
    /// Sends the draft, as enter does.
    SubmitDraft,
    EditFollowUp(SessionId, Box<dyn FnOnce(&mut Editor)>),
    ChangeWork(Box<dyn FnOnce(&mut Work)>),
    ChangeSession(Box<dyn FnOnce(&mut Session)>),
    /// Sends a prompt or a command as if it had been typed.
    Send(String),
    ClearScreen,
    SetBranch(Option<String>),
    Board(BoardRequest),
    /// Records the route that DSH has switched the session to.
    SetRoute(Route),
    SetTheme(Theme),
    ShowThinking(bool),
    Copy(String),
    /// Runs `leave` at once if nothing is running, else once the user has agreed to `verb`.
    LeaveSession {
        verb: &'static str,
        leave: Then<()>,
    },
    OpenSession(Origin),
    /// With what was taken back for it, which `/redo` can then bring back.
    Fork {
        session: SessionId,
        before: u64,
        undone: Option<Plan>,
    },
    /// Images for the first prompt.
    AttachToUnsent(Vec<Image>),
    /// Prints the end of a log that DSH is still loading.
    ShowPreview(SessionId, Vec<Event>),
    /// Lets the waiting prompts through.
    BecomeReady,
    RestartDsh,
    End(Ending),
}

/// Something for the scrollback.
pub(crate) enum Print {
    Block(Vec<Line>),
    Note(String),
    Warning(String),
    Error(String),
}

pub(crate) struct PluginCall {
    pub(crate) method: &'static str,
    pub(crate) params: Value,
    pub(crate) deadline: Duration,
    pub(crate) then: Then<RawReply>,
}

/// Work that is too slow for the thread that draws.
pub(crate) struct Job {
    pub(crate) work: Box<dyn FnOnce(Option<Link>) + Send>,
    pub(crate) then: Then<()>,
}

#[derive(Debug)]
pub(crate) enum DraftEdit {
    /// Puts back what could not be sent, before whatever has been typed since.
    Restore(Message),
    /// Adds text as a paragraph of its own, folded like a paste.
    AddParagraph(String),
    Insert(String),
    /// A letter that an ask took for a choice, and that turned out to start a prompt.
    Type(char),
    Attach(Image),
    /// Shows an earlier prompt, and sets the draft aside.
    Recall(String),
    /// The paths that match a mention have been found.
    RefreshPaths,
}

/// Something for the project's error board.
pub(crate) enum BoardRequest {
    /// With the verb for a refusal.
    Change(&'static str, boards::Action, boards::Scope),
    Diagnose(CardId),
}
