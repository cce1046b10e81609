//! Entering a session: a new one, an earlier one, or a fork.

use dshlens_harness::SessionId;
use dshlens_harness::event::Event;
use dshlens_harness::link::CallError;
use dshlens_harness::log::{Log, Store};
use dshlens_harness::protocol::{CloseSession, OpenSession, Opened, Origin, Presented};
use dshlens_lens::Session;
use dshlens_lens::transcript::Transcript;
use dshlens_lens::undo::Plan;
use dshlens_term::Line;

use super::App;
use crate::context::{Action, Phase};
use crate::{Ending, Start, format, setup, trouble};

/// DSH resumes a shorter session about as fast as it boots, and then with proper tool cards.
const PREVIEW_FROM_EVENTS: u64 = 5000;
const PREVIEW_ROWS: usize = 300;

impl App {
    /// The session in use stays open until the new one has opened.
    pub(super) fn open_session(&mut self, origin: Origin) {
        if self.host.dsh.is_none() {
            return self.offer_restart();
        }
        // At the start, the preview is under way already.
        if let (Origin::Resume(id), None, Start::Browse) =
            (&origin, &self.state.session, &self.state.options.start)
        {
            self.preview(id.clone());
        }
        let cwd = self.state.cwd().to_string_lossy().into_owned();
        let before = std::mem::replace(&mut self.state.phase, Phase::Opening);
        // Otherwise a fork would use the preset of the earlier turn, and a restart perhaps the default.
        let carries_on = matches!(origin, Origin::Fork(..)) || before != Phase::Ready;
        let preset = self.state.permission_preset().filter(|_| carries_on).map(str::to_owned);
        self.try_call(
            &OpenSession { cwd, origin: origin.clone() },
            move |app, opened| match opened {
                Ok(()) => {
                    app.created = app.state.session_id().filter(|_| origin == Origin::New);
                    if let Some(preset) =
                        preset.filter(|it| app.state.permission_preset() != Some(it))
                    {
                        app.unsent.put_first(format!("/permission {preset}"));
                    }
                    if before == Phase::Ready {
                        app.become_ready()
                    } else {
                        app.state.phase = Phase::Checking;
                        app.run(setup::check)
                    }
                }
                Err(CallError::Closed) => {}
                Err(error) if before == Phase::Ready => {
                    app.printer.error(&trouble::cannot_open(&origin, &error));
                    app.become_ready();
                }
                Err(error) => {
                    app.ending = Some(Ending::Failed(trouble::cannot_open(&origin, &error)))
                }
            },
        );
    }

    pub(super) fn become_ready(&mut self) {
        if self.host.dsh.is_some() {
            self.state.phase = Phase::Ready;
            // They are for the first session, once.
            self.state.options.flags = Default::default();
            self.run(crate::status::find_branch);
            self.send_next();
        }
    }

    pub(super) fn enter_session(&mut self, opened: Opened) {
        let copy_of = opened.copy_of.clone();
        let origin = copy_of.as_ref().unwrap_or(&opened.session);
        let previewed = self.previewed.take().filter(|(id, _)| id == origin);
        let (mut session, history) =
            Session::open(opened, previewed.map_or(0, |(_, unseen)| unseen));
        // The fork numbers its turns anew from here, so the plan names none.
        session
            .undone
            .extend(self.undone_for_fork.take().map(|plan| Plan { turns: Vec::new(), ..plan }));
        let id = session.id.clone();
        let has_turns = session.transcript.has_turns();
        let cwd_before = self.state.cwd();
        self.printer.set_cwd(&session.cwd);
        let moved = session.projections.working_directory.as_ref();
        self.host.boards.open(&id, moved.unwrap_or(&session.cwd));
        match self.state.session.replace(session) {
            // Its history is still on the screen.
            Some(same) if same.id == id => {
                return self.printer.note("DSH restarted and the session resumed.");
            }
            Some(mut left) => {
                self.printer.entries(left.abandon());
                // Closing a session empties its queue.
                for prompt in left.waiting().iter().rev() {
                    self.composer.restore_message(prompt.message.clone());
                }
                if let (Some(command), Some(dsh)) = (&self.own_command, &self.host.dsh) {
                    dsh.link.cancel(command.call);
                }
                if left.transcript.has_turns() {
                    self.printer.note(&format!("To return: dshlens --resume {}", left.id));
                }
                self.printer.block([Line::muted(if has_turns {
                    "── another session ──"
                } else {
                    "── new session ──"
                })]);
                // It is gone already if DSH was restarted.
                let is_unused = self.is_unused(&left);
                self.try_call(&CloseSession { session: left.id.clone() }, move |app, _| {
                    if is_unused {
                        Store::in_home(&app.state.options.launch.home)
                            .remove_if_unprompted(&left.id);
                    }
                });
            }
            None => {}
        }
        self.printer.entries(history);
        if let Some(original) = copy_of {
            self.printer.warn(&format!(
                "{original} is in an older log format, which this DSH reads but cannot resume. It \
                 continues here as a copy; the original is unchanged."
            ));
        }
        let place = format::home_relative(&self.state.cwd());
        if !self.state.cwd().is_dir() {
            self.printer.warn(&format!(
                "This session works in {place}, which is gone. It can be read and exported; to go \
                 on with it, put the folder back or make that path a link to it."
            ));
        } else if self.state.cwd() != cwd_before {
            self.printer.note(&format!("This session works in {place}"));
        }
    }

    /// Whether this run made the session and nothing has come of it. DSH writes a log as soon as it
    /// makes a session, and has no call that removes one.
    fn is_unused(&self, session: &Session) -> bool {
        self.created.as_ref() == Some(&session.id)
            && !session.transcript.has_turns()
            && session.projections.title.is_none()
            && session.projections.goal.is_none()
    }

    /// Ends DSH, and returns the session if it has anything to resume.
    pub(super) fn shut_down(mut self) -> Option<SessionId> {
        let session = self.state.session.take()?;
        let is_unused = self.is_unused(&session);
        drop(self.host);
        if is_unused {
            Store::in_home(&self.state.options.launch.home).remove_if_unprompted(&session.id);
        }
        session.transcript.has_turns().then_some(session.id)
    }

    pub(super) fn preview_resumed_session(&mut self) {
        if let Start::Resume(id) = self.state.options.start.clone() {
            self.preview(id);
        }
    }

    /// Shows the end of a long session from its log, while DSH is still loading it.
    fn preview(&mut self, id: SessionId) {
        let store = Store::in_home(&self.state.options.launch.home);
        let wanted = id.clone();
        let read = move |_| {
            let entry = store
                .sessions_named(&wanted.0)
                .into_iter()
                .find(|entry| entry.header.id == wanted)?;
            // An older format is renumbered when DSH reads it, and a faulty log is for DSH to report.
            let log = Log::open(&entry.path).ok().filter(|log| log.header().version >= 4)?;
            log.latest_turns(PREVIEW_ROWS).ok()
        };
        self.run(|cx| {
            cx.in_background(read, |cx, events| {
                cx.push(Action::ShowPreview(id, events.unwrap_or_default()));
            });
        });
    }

    pub(super) fn show_preview(&mut self, id: SessionId, events: Vec<Event>) {
        let unseen = events.last().map_or(0, |last| last.seq + 1);
        if unseen < PREVIEW_FROM_EVENTS || self.state.session.is_some() {
            return;
        }
        let mut transcript = Transcript::default();
        for event in events {
            self.printer.entries(transcript.event(&Presented { event, card: None }));
        }
        self.previewed = Some((id, unseen));
    }
}
