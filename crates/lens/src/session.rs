//! The state of the session that the user is in.

use dshlens_harness::SessionId;
use dshlens_harness::event::{Body, UserMessage, text_of};
use dshlens_harness::projection::Projections;
use dshlens_harness::protocol::{
    CommandInfo, Delivery, Message, Notification, Opened, Presented, Preset, Route, TurnChanges,
};

use crate::transcript::{Entry, Transcript};
use crate::undo::Plan;
use crate::work::Work;

const MAX_CHANGED_TURNS: usize = 200;

pub struct Session {
    pub id: SessionId,
    pub cwd: String,
    pub route: Route,
    pub running: bool,
    pub commands: Vec<CommandInfo>,
    pub presets: Vec<Preset>,
    pub projections: Projections,
    pub transcript: Transcript,
    /// The Markdown of the latest message that had any text.
    pub last_reply: String,
    pub work: Work,
    /// The latest turns that changed files, oldest first. Harness forgets them with the session.
    pub changes: Vec<TurnChanges>,
    /// What `/undo` has done and `/redo` can take back, oldest first.
    pub undone: Vec<Plan>,
    /// Prompts that are queued, or that a turn has taken and not logged yet.
    waiting: Vec<Queued>,
}

#[derive(Debug, Clone)]
pub struct Queued {
    pub id: String,
    pub message: Message,
    /// `None` once a turn has taken it.
    pub delivery: Option<Delivery>,
}

impl Session {
    /// Returns the session, and its history from the event numbered `unseen` on.
    pub fn open(opened: Opened, unseen: u64) -> (Self, Vec<Entry>) {
        let mut session = Self {
            work: Work::restore(opened.session.clone(), &opened.work),
            id: opened.session,
            cwd: opened.cwd,
            route: opened.route,
            running: opened.running,
            commands: opened.commands,
            presets: opened.presets,
            changes: Vec::new(),
            undone: Vec::new(),
            projections: Projections::default(),
            transcript: Transcript::default(),
            last_reply: String::new(),
            waiting: Vec::new(),
        };
        let mut history = Vec::new();
        for presented in opened.history {
            let entries = session.event(&presented);
            history.extend(entries.into_iter().filter(|_| presented.event.seq >= unseen));
        }
        for (key, value) in opened.projections {
            session.projections.set(&key, value);
        }
        session.follow_inbox();
        (session, history)
    }

    /// Handles a notification. A child's goes to [`Self::work`], and another session's is ignored.
    pub fn apply(&mut self, news: &Notification) -> Vec<Entry> {
        self.work.apply(news);
        match news {
            Notification::Event(news) if news.session == self.id => {
                return self.event(&news.presented);
            }
            Notification::Delta(delta) if delta.session == self.id => {
                return self.transcript.delta(delta);
            }
            Notification::JobOutput(output) if output.session == self.id => {
                self.transcript.job_output(output)
            }
            Notification::Changes(changes) if changes.session == self.id => {
                self.changes.retain(|earlier| earlier.turn != changes.turn);
                self.changes.drain(..(self.changes.len() + 1).saturating_sub(MAX_CHANGED_TURNS));
                self.changes.extend((changes.total > 0).then(|| (**changes).clone()));
            }
            Notification::Status(status) if status.session == self.id => {
                self.running = status.running
            }
            Notification::Projection(projection) if projection.session == self.id => {
                self.projections.set(&projection.key, projection.value.clone());
                if projection.key == "inbox" {
                    self.follow_inbox();
                }
            }
            _ => {}
        }
        Vec::new()
    }

    /// The turns whose changes have not been taken back, oldest first.
    pub fn standing_changes(&self) -> impl DoubleEndedIterator<Item = &TurnChanges> {
        self.changes
            .iter()
            .filter(|it| !self.undone.iter().any(|plan| plan.turns.contains(&it.turn)))
    }

    /// The user's prompts that are not in the transcript yet, oldest first.
    pub fn waiting(&self) -> &[Queued] {
        &self.waiting
    }

    /// Drops a prompt that the user has taken back.
    pub fn forget(&mut self, message: &str) {
        self.waiting.retain(|prompt| prompt.id != message);
    }

    /// Prompts that a turn took from the queue and ended without logging. DSH has dropped them.
    pub fn take_dropped(&mut self) -> Vec<Message> {
        let idle = !self.running;
        let dropped = self.waiting.extract_if(.., |prompt| idle && prompt.delivery.is_none());
        dropped.map(|prompt| prompt.message).collect()
    }

    /// Closes whatever was in progress when DSH ended.
    pub fn abandon(&mut self) -> Vec<Entry> {
        self.running = false;
        self.work.abandon();
        self.transcript.abandon()
    }

    fn event(&mut self, presented: &Presented) -> Vec<Entry> {
        match &presented.event.body {
            Body::UserMessage(message) => self.forget(&message.id),
            Body::AssistantMessage(said) => {
                if let Some(text) =
                    Some(text_of(&said.message.content)).filter(|text| !text.is_empty())
                {
                    self.last_reply = text;
                }
            }
            _ => {}
        }
        let mut entries = self.transcript.event(presented);
        self.work.name_agents(&mut entries);
        entries
    }

    fn follow_inbox(&mut self) {
        let inbox = &self.projections.inbox;
        let mut queued = prompts(&inbox.next_step, Delivery::Steer);
        queued.extend(prompts(&inbox.next_turn, Delivery::Queue));
        self.waiting.retain(|old| queued.iter().all(|new| new.id != old.id));
        self.waiting.iter_mut().for_each(|taken| taken.delivery = None);
        self.waiting.extend(queued);
    }
}

fn prompts(messages: &[UserMessage], delivery: Delivery) -> Vec<Queued> {
    let queued = |message: &UserMessage| Queued {
        id: message.id.clone(),
        message: Message::from_blocks(&message.content),
        delivery: Some(delivery),
    };
    messages.iter().filter(|message| message.is_from_user()).map(queued).collect()
}
